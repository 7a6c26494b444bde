"""What a pass over a corpus has to tell the user besides its results."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

NEAR_LABELS = 5


class ShardNotes(NamedTuple):
    notes: Mapping[str, int]
    missing: set[str]
    """The pattern's labels that the shard lacks."""
    vocabulary: Sequence[str]


class Notes:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._missing: dict[str, set[str]] | None = None
        self._vocabulary: Sequence[str] = ()

    def add(self, shard: ShardNotes) -> None:
        self._counts.update(shard.notes)
        if self._missing is None:
            self._missing = {label: set() for label in shard.missing}
        self._missing = {
            label: near | _extensions(label, shard.vocabulary)
            for label, near in self._missing.items()
            if label in shard.missing
        }
        self._vocabulary = max(self._vocabulary, shard.vocabulary, key=len)

    def messages(self) -> Iterator[str]:
        for note, count in self._counts.items():
            yield f"{note}: {count:,}"
        for label, extensions in sorted((self._missing or {}).items()):
            yield f"the label {label} occurs nowhere in the corpus{self._hint(label, extensions)}"

    def _hint(self, label: str, extensions: set[str]) -> str:
        if extensions:
            near = ", ".join(sorted(extensions, key=lambda near: (len(near), near))[:NEAR_LABELS])
            return f"; @{label} matches {near}"
        from difflib import get_close_matches

        recased = [known for known in self._vocabulary if known.lower() == label.lower()]
        near = ", ".join(recased or get_close_matches(label, self._vocabulary, NEAR_LABELS))
        return f"; near it are {near}" if near else ""


def _extensions(label: str, vocabulary: Sequence[str]) -> set[str]:
    """The label with function tags or an index."""
    start = bisect_left(vocabulary, label + "-")
    following = vocabulary[start : bisect_left(vocabulary, label + ".")]
    return set(following)
