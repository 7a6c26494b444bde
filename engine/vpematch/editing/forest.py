"""Bracketed trees under edit, and how the matcher is shown them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vpematch import limits
from vpematch.arrays import NONE, Ints, offsets, only, pick, places_in, ranges
from vpematch.corpus.schema import WordTable
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.editing.label_table import LabelTable
from vpematch.editing.surgery import EditedNodes, Surgery
from vpematch.language import patterns as p
from vpematch.language.program import Rule
from vpematch.match.index import LabelIndex, index_of
from vpematch.match.matcher import Matcher
from vpematch.match.rows import Rows
from vpematch.readers.brackets.families import divide_leaves


@dataclass
class SharedState:
    """What all forests of one shard share."""

    shard: Shard
    table: LabelTable
    last_shown: tuple[Rule, LabelIndex, Ints] | None = None
    """With the code that each label had then."""


@dataclass(frozen=True)
class Forest:
    """Some of a shard's trees, in order."""

    shared: SharedState
    trees: Ints
    """Their numbers in the shard."""
    bounds: Ints
    nodes: EditedNodes
    parent: Ints
    end: Ints

    @classmethod
    def of(cls, shard: Shard) -> "Forest":
        numbers = np.arange(len(shard), dtype=np.int32)
        depth = numbers - offsets(np.bincount(shard.end, minlength=len(shard) + 1))[1:-1]
        label = shard.label.codes.astype(np.int32)
        nodes = EditedNodes(label, depth, numbers, numbers, np.zeros(len(shard), bool))
        shared, trees = (
            SharedState(shard, LabelTable(shard.label.vocabulary)),
            np.arange(shard.tree_count),
        )
        return cls(shared, trees, shard.tree_start, nodes, shard.parent, shard.end)

    @property
    def sizes(self) -> Ints:
        return np.diff(self.bounds)

    @property
    def input_size(self) -> int:
        return len(self.shared.shard)

    @property
    def patience(self) -> int:
        return limits.GROWING_ROUNDS

    def made(self) -> Ints:
        return np.diff(offsets((self.nodes.origin == NONE) | self.nodes.is_moved).take(self.bounds))

    def take(self, rows: Ints) -> "Forest":
        starts, stops = self.bounds.take(rows), self.bounds.take(rows + 1)
        sources, bounds = ranges(starts, stops), offsets(stops - starts)
        shift = (bounds[:-1] - starts).repeat(stops - starts)
        parent, end = self.parent.take(sources) + shift, self.end.take(sources) + shift
        parent[bounds[:-1].compress(starts < stops)] = NONE
        return Forest(
            self.shared, self.trees.take(rows), bounds, self.nodes.take(sources), parent, end
        )

    def updated(self, parts: Sequence["Forest"]) -> "Forest":
        """For all of a shard's trees: with those of the parts in their places."""
        every = [self, *parts]
        placed = list(zip(every, offsets(np.array([len(own.end) for own in every])), strict=False))
        joined = Forest(
            self.shared,
            np.concatenate([own.trees for own in every]),
            offsets(np.concatenate([own.sizes for own in every])),
            EditedNodes.join([own.nodes for own in every]),
            np.concatenate([own.parent + at for own, at in placed]),
            np.concatenate([own.end + at for own, at in placed]),
        )
        return joined.take(places_in(joined.trees, len(self.trees)))

    def shard(self, rule: Rule) -> Shard:
        """The other trees are empty, so that these keep their numbers, ids and metadata."""
        shared, known = self.shared, self.shared.table.sorted
        sizes = np.zeros(shared.shard.tree_count, np.int32)
        sizes[self.trees] = self.sizes
        shard = replace(
            shared.shard,
            label=known.at(self.nodes.label),
            parent=self.parent,
            end=self.end,
            tree_start=offsets(sizes),
            word_table=WordTable(),
        )
        if _asks_about_words(rule.query):
            self._describe_words(shard)
        if shared.last_shown and shared.last_shown[0] is rule:
            _, index, codes = shared.last_shown
            recoding = np.empty(len(codes), np.intp)
            recoding[codes] = known.codes[: len(codes)]
            index_of(shard).inherit(index, recoding)
        shared.last_shown = rule, index_of(shard), known.codes
        return shard

    def _describe_words(self, shard: Shard) -> None:
        """A word that has changed is read as the file's conventions would read it."""
        source, origin = self.shared.shard, self.nodes.origin.take(shard.words)
        is_same = pick(source.label.codes, origin) == self.nodes.label.take(shard.words)
        is_same &= source.is_word.take(origin)
        shard.word_table = source.word_table.take(only(source.words_before.take(origin), is_same))
        for table, is_own in shard.families:
            words = np.flatnonzero(~is_same & is_own.take(shard.tree_of.take(shard.words)))
            divide_leaves(shard, words, table)

    def origins(self, shard: Shard, nodes: Ints) -> Ints:
        return pick(self.nodes.origin, nodes)

    def edited(self, rows: Ints, rule: Rule, matcher: Matcher, found: Rows) -> "Forest":
        """These of its trees, each with the edits made at its match."""
        own = self.take(rows)
        shift = own.bounds[:-1] - self.bounds.take(rows)
        captures = {name: found.shard.original(nodes)[1] for name, nodes in found.captures.items()}
        names = {name: only(nodes + shift, nodes != NONE) for name, nodes in captures.items()}
        shape = Shard(Strings.missing(0), own.parent, own.end, own.bounds, own.bounds[:1])
        surgery = Surgery(own.trees, names, found.variables, own.nodes, shape, self.shared.table)
        surgery.run(rule.edits, np.arange(len(rows)))
        surgery.finish()
        shape = surgery.shape
        return Forest(
            self.shared, own.trees, surgery.bounds, surgery.nodes, shape.parent, shape.end
        )

    def states(self) -> list[tuple[int, int, int]]:
        lengths = self.shared.table.measured(len).take(self.nodes.label) + 1
        columns = self.nodes.label, self.nodes.depth, lengths
        trees = zip(*(np.split(column, self.bounds[1:-1]) for column in columns), strict=True)
        return [
            (hash((label.tobytes(), depth.tobytes())), int(length.sum()), int(depth.max(initial=0)))
            for label, depth, length in trees
        ]


def _asks_about_words(query: p.Query) -> bool:
    """Tregex's own patterns need labels alone, and most scripts have no others."""
    return any(
        isinstance(term, p.Words | p.Attribute) or (isinstance(term, p.Query) and term.where)
        for term in query.walk()
    )
