"""The running text of spans, with some of their words replaced."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from vpematch.arrays import NONE, Ints, places_in
from vpematch.corpus.strings import Strings
from vpematch.match.rows import Spans
from vpematch.match.running_text import RunningText

OPENING = re.compile(r" \W+")
Change = tuple[int, int, str]
"""The first word, one past the last, and what stands in their place."""


class Replaced(NamedTuple):
    """What one `replace` line asks for, in each way that its rule matches."""

    rows: Ints
    old: Spans
    new: Strings


def reworded(running: RunningText, spans: Spans, lines: Iterable[Replaced]) -> Strings:
    present = (spans.tree != NONE).nonzero()[0]
    changes: dict[int, list[Change]] = {row: [] for row in present.tolist()}
    for rows, old, new in lines:
        first, stop = spans.start.take(rows), spans.stop.take(rows)
        inside = (old.tree == spans.tree.take(rows)) & (first <= old.start) & (old.stop <= stop)
        kept = (inside & (old.tree != NONE) & (new.codes != NONE)).nonzero()[0]
        places = (own.take(kept).tolist() for own in (rows, old.start - first, old.stop - first))
        for row, start, end, text in zip(*places, new.take(kept).tolist(), strict=True):
            changes[row].append((start, end, text))
    texts = map(
        _changed, running.of(Spans(*(own.take(present) for own in spans))), changes.values()
    )
    return Strings.of(texts).take(places_in(present, len(spans.tree)))


def _changed(words: list[str], changes: list[Change]) -> str:
    """Of changes that overlap, the first is made."""
    taken: set[int] = set()
    for start, stop, text in changes:
        if taken.isdisjoint(range(start, stop)):
            taken.update(range(start, stop))
            space = " " * words[start].startswith(" ")
            words[start:stop] = [text and space + text] + [""] * (stop - start - 1)
            # What follows an opening bracket or quote must still touch it.
            if not (text or space) and stop < len(words) and OPENING.fullmatch(words[start - 1]):
                words[stop] = words[stop].lstrip(" ")
    return "".join(words).strip(" ")
