"""What `induce` prints: the rules that it found, and how the pack does on unseen documents."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from vpematch.report import scores


class Listed(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def gain(self) -> float: ...
    @property
    def right(self) -> int: ...
    @property
    def wrong(self) -> int: ...
    @property
    def speaks_for(self) -> bool: ...


def text(
    rules: Sequence[Listed], report: scores.Data, before: float | None, neural: float | None
) -> str:
    rows = [
        [own.name, "for" if own.speaks_for else "against"]
        + [f"{own.gain:.1f}", f"{own.right:,}", f"{own.wrong:,}"]
        for own in rules
    ]
    table = scores.aligned([["rule", "speaks", "gain", "right", "wrong"], *rows])
    listed = "\n".join(table) if rows else "No further rule would help."
    return "\n".join([listed, "", scores.text(report) + "\n".join(_notes(before, neural)), ""])


def _notes(before: float | None, neural: float | None) -> Iterator[str]:
    yield "The figures are of documents that trials set aside before choosing rules in this way."
    if before is not None:
        yield f"Without the additions, the reranker's F1 on them is {100 * before:.1f}."
    if neural is not None:
        yield f"The neural pass adds {100 * neural:.1f} to the F1 of the model's cross-validation."
    yield "A gain is the percentage of the log loss that a rule removes alone, by cross-validation."
