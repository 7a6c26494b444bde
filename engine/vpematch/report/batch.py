"""One shard's matches from every rule: their order, their places and their words."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from vpematch.arrays import Ints, offsets
from vpematch.corpus.shard import Shard
from vpematch.match.columns import take
from vpematch.match.rows import Found, Spans
from vpematch.once import once
from vpematch.report.text_columns import Escape, Piece, Texts, join_lines, of_strings

CONTEXT_WORDS = 60
RESOLVED = "resolved"
"""The field in which a pack gives a match's whole sentence, reworded."""


def spans_of(shard: Shard, nodes: Ints) -> Spans:
    """The words under each node, which are numbered alike in every view."""
    known = nodes.clip(0)
    start, stop = shard.word_span(known)
    tree = shard.tree_start.searchsorted(known, "right") - 1
    return Spans(np.where(nodes >= 0, tree, -1), start, np.where(nodes >= 0, stop, start))


def context_of(shard: Shard, spans: Spans) -> Spans:
    """The sentence around each span, cut short where it is very long."""
    first, last = shard.tree_word_start.take(spans.tree), shard.tree_word_start.take(spans.tree + 1)
    start = np.maximum(first, spans.start - CONTEXT_WORDS)
    return Spans(spans.tree, start, np.minimum(last, spans.stop + CONTEXT_WORDS))


def take_rows(found: Found, rows: Ints) -> Found:
    return replace(
        found,
        rows=found.rows.take(rows),
        fields={name: take(column, rows) for name, column in found.fields.items()},
        score=None if found.score is None else found.score.take(rows),
        fired={name: fired.take(rows) for name, fired in found.fired.items()},
    )


def span_fields(found: Found) -> dict[str, Spans]:
    return {name: field for name, field in found.fields.items() if isinstance(field, Spans)}


class Presentation(NamedTuple):
    title: str = ""
    named: bool = False
    """Whether the concordance names each match's rule."""
    colour: bool = False
    among_files: bool = False
    """Whether the corpus has more than one file."""
    ids: Collection[str] = ()
    """Which of `document` and `sentence_id` the corpus may have, for a table's header."""
    columns: Sequence[str] = ()
    """The only ones to show, if the user has chosen."""


@dataclass(frozen=True, eq=False)
class Batch:
    shard: Shard
    """As it was read, whatever view the rules saw."""
    founds: Sequence[Found]
    look: Presentation = Presentation()
    earlier: int = 0
    """How many matches come before these, for a format that is written in turn."""

    def __len__(self) -> int:
        return sum(len(found.rows) for found in self.founds)

    def after(self, earlier: int) -> "Batch":
        return replace(self, earlier=earlier)

    @once
    def order(self) -> Ints:
        """Corpus order, over the rows of all rules laid end to end."""
        if len(self.founds) == 1:
            return np.arange(len(self))
        nodes = [found.rows.shard.original(found.rows.nodes)[1] for found in self.founds]
        return np.argsort(np.concatenate([np.empty(0, int), *nodes]), kind="stable")

    @once
    def _starts(self) -> Ints:
        return offsets(np.array([len(found.rows) for found in self.founds], int))

    @once
    def places(self) -> list[tuple[int, int]]:
        """Each match in corpus order, as the number of its `Found` and its row there."""
        starts = self._starts
        owners = starts.searchsorted(self.order, "right") - 1
        return list(zip(owners.tolist(), (self.order - starts[owners]).tolist(), strict=True))

    @once
    def trees(self) -> Ints:
        """The trees that a match, a capture or a field lies in."""
        used = np.zeros(self.shard.tree_count + 1, bool)
        for found in self.founds:
            for nodes in (found.rows.nodes, *found.rows.captures.values()):
                used[spans_of(found.rows.shard, nodes).tree] = True
            for spans in span_fields(found).values():
                used[spans.tree] = True
        return np.flatnonzero(used[:-1])

    def slice(self, start: int, stop: int) -> "Batch":
        """Some of the matches, by their places in corpus order."""
        return replace(self.take(self.order[start:stop]), earlier=self.earlier + start)

    def take(self, rows: Ints) -> "Batch":
        """Some of the rows of all rules laid end to end."""
        chosen = np.sort(rows)
        parts = np.split(chosen, chosen.searchsorted(self._starts[1:-1]))
        triples = zip(self.founds, parts, self._starts, strict=False)
        return replace(self, founds=[take_rows(found, own - top) for found, own, top in triples])

    def lines(self, pieces: Callable[[Found], Sequence[Piece]]) -> str:
        parts = [(len(found.rows), pieces(found)) for found in self.founds if len(found.rows)]
        return join_lines(parts, self.order if len(parts) > 1 else None)


class Text:
    """The words of some trees as one string, so that any run of them is a slice."""

    def __init__(self, shard: Shard, trees: Ints, escape: Escape = str) -> None:
        shown = np.zeros(shard.tree_count, bool)
        shown[trees] = True
        places = np.flatnonzero(shown.repeat(np.diff(shard.tree_word_start)))
        words = of_strings(shard.forms.take(places), escape).tolist()
        widths = np.zeros(len(shard.words), np.int32)
        widths[places] = np.fromiter(map(len, words), np.int32, len(words)) + 1
        self._string = " ".join(words)
        self._starts = offsets(widths)

    def bounds(self, start: Ints, stop: Ints) -> tuple[Ints, Ints]:
        """Where runs of words begin and end in the string."""
        first = self._starts.take(start, mode="clip")
        return first, np.maximum(self._starts.take(stop, mode="clip") - 1, first)

    def between(self, first: Ints, last: Ints) -> Texts:
        string = self._string
        slices = [string[a:b] for a, b in zip(first.tolist(), last.tolist(), strict=True)]
        return np.fromiter(slices, object, len(slices))

    def of(self, spans: Spans) -> Texts:
        return self.between(*self.bounds(spans.start, np.where(spans.tree < 0, 0, spans.stop)))


def sentences_around(shard: Shard, tree: int, distance: int) -> dict[int, str]:
    """A tree's words and those of its neighbours in the same document, by sentence number."""
    trees = np.arange(max(tree - distance, 0), min(tree + distance + 1, shard.tree_count))
    trees = trees[shard.document_start.take(trees) == shard.document_start[tree]]
    spans = Spans(trees, shard.tree_word_start.take(trees), shard.tree_word_start.take(trees + 1))
    return dict(
        zip(shard.sentence_of.take(trees).tolist(), Text(shard, trees).of(spans), strict=True)
    )
