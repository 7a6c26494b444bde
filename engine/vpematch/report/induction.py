"""What `induce` prints: what it found, and how the pack does on unseen documents."""

from collections.abc import Iterator, Mapping, Sequence

from vpematch.report import scores
from vpematch.report.scores import Data, aligned

FOR_TREEBANKS = (
    "The corpus has empty elements, which no parser gives. For plain text, induce with --reparse.\n"
)


def text(
    rules: Sequence[Data],
    features: Mapping[str, float],
    report: Data,
    before: Data | None,
    neural_gain: float | None,
) -> str:
    rows = [
        [own["name"], f"{own['gain']:.1f}", "for" if own["speaks_for"] else "against"]
        + [f"{own['right']:,}", f"{own['wrong']:,}"]
        for own in rules
    ]
    ranked = sorted(features.items(), key=lambda own: -own[1])
    rows += [[name, f"{gain:.1f}", "", "", ""] for name, gain in ranked]
    table = aligned([["", "gain", "speaks", "right", "wrong"], *rows])
    lines = [*map(str.rstrip, table)] if rows else ["No further rule or feature would help."]
    lines += ["", scores.text(report).rstrip(), *_notes(report, before, neural_gain)]
    return "\n".join(lines) + "\n"


def _notes(report: Data, before: Data | None, neural_gain: float | None) -> Iterator[str]:
    yield "A gain is the percentage of the log loss that one column removes, by cross-validation."
    yield "The scores are of documents that trials set aside before choosing rules in this way."
    if before:
        old, new = (own["stages"][0]["lines"][-1]["f1"] for own in (before, report))
        advice = ", so it was better as it was" if old > new else ""
        yield f"Refitted without the additions, the pack's F1 on them is {100 * old:.1f}{advice}."
    if neural_gain is not None:
        yield f"The neural pass adds {100 * neural_gain:.1f} to the F1 of the fit's own folds."
