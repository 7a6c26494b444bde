"""Choosing a short sentence on which a rule fires, and one on which it does not."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from zlib import crc32

import numpy as np

from vpematch.arrays import Ints, Mask, marks, offsets
from vpematch.corpus.labels import passing
from vpematch.corpus.shard import Shard
from vpematch.escapes import encoded, printable
from vpematch.language import patterns as p
from vpematch.language.expressions import Call
from vpematch.language.term import Term
from vpematch.readers.examples import example_text

BEST_LENGTH = 6
TRIED = 12
ORDINARY = re.compile(r"[^\W\d_]{1,12}|n?'\w{1,2}|[.,?!]")


class Illustration(NamedTuple):
    tree: str
    sentence: str
    """Its words, with the candidate's between double stars."""


class Illustrator:
    def __init__(self, shard: Shard, nodes: Ints, right: Mask) -> None:
        """The candidates, and which of them are right."""
        self.shard, self.nodes, self.right = shard, nodes, right
        self.trees = shard.tree_of.take(nodes)
        lengths = np.diff(shard.tree_word_start).take(self.trees)
        self.awkwardness = np.abs(lengths - BEST_LENGTH)
        is_odd = passing(shard.forms, lambda word: not ORDINARY.fullmatch(word))
        self.awkwardness += 3 * np.diff(offsets(is_odd).take(shard.tree_word_start)).take(
            self.trees
        )
        self.are_simple = (shard.end.take(nodes) <= nodes + 2).all()
        """Whether they are words or tags, which a tree without phrases can show."""
        # With one candidate in it, it is plain which is meant.
        self.awkwardness += 3 * np.bincount(self.trees).take(self.trees)
        # Ties go by the words, so that the order of the files makes no difference.
        lots = np.array([crc32(encoded(word)) >> 1 for word in shard.forms.vocabulary], np.int32)
        sums = np.diff(offsets(lots.take(shard.forms.codes)).take(shard.tree_word_start))
        self._ties = nodes - shard.tree_start.take(self.trees), sums.take(self.trees)

    def choices(
        self, fires: Mask, wanted: bool, right: bool, terms: list[Term], phrases: bool
    ) -> Iterator[Illustration]:
        """The best first, where the rule fires as `wanted`; if possible, with that label.

        `terms` say which annotation the tree needs, and `phrases` whether it needs those.
        """
        is_quiet = ~marks(self.trees[fires], self.shard.tree_count).take(self.trees)
        rows = np.flatnonzero(fires if wanted else is_quiet)
        keys = *self._ties, self.awkwardness, self.right != right
        order = np.lexsort([key.take(rows) for key in keys])
        is_wanted = _wanted_by(terms)
        for row in rows.take(order[:TRIED]).tolist():
            # A sentence that has been shown is less likely to be shown again.
            self.awkwardness[row] += BEST_LENGTH
            for flat in (False,) if phrases or not self.are_simple else (True, False):
                tree = example_text(self.shard, int(self.trees[row]), flat, is_wanted)
                if tree == printable(tree):
                    yield Illustration(tree, self._marked(row))

    def _marked(self, row: int) -> str:
        first, stop = self.shard.tree_word_start[self.trees[row] :][:2]
        [start], [end] = self.shard.word_span(self.nodes[row : row + 1])
        runs = [np.arange(*bounds) for bounds in ((first, start), (start, end), (end, stop))]
        before, own, after = (" ".join(self.shard.forms.take(run).tolist()) for run in runs)
        return f"{before} **{own}** {after}".strip()


def _wanted_by(terms: list[Term]) -> Callable[[str, str], bool]:
    """A value that no pattern lists is as good as none, unless a regex or an expression asks."""
    whole, listed = set[str](), set[tuple[str, str]]()
    for term in (part for own in terms for part in own.walk()):
        match term:
            case p.Attribute(test=p.Labels(members=members) | p.Words(members=members)):
                listed |= {(term.key or term.name, p.fold(member)) for member in members}
            case p.Attribute():
                whole.add(term.key or term.name)
            case Call(function=name):
                whole.add("dep" if name == "governor" else name)
        whole |= {"dep"} if p.follows_arcs(term) else set()
    return lambda name, value: name in whole or (name, p.fold(value)) in listed
