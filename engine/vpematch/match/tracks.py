"""What a sequence moves along: the words of a sentence, or the children of a node.

A position lies between two words or two sisters. Each tree has its own run of positions.
"""

import numpy as np

from vpematch.arrays import NONE, Ints, only, ranks
from vpematch.corpus import moves
from vpematch.language import patterns as p
from vpematch.match.links import Links
from vpematch.match.relax import relaxed
from vpematch.match.sieve import Sieve


class Track:
    tree_start: Ints
    """Each tree's first position, and then the number of positions."""

    def __init__(self, sieve: Sieve, leftwards: bool) -> None:
        self.sieve, self.shard, self.leftwards = sieve, sieve.shard, leftwards

    def __len__(self) -> int:
        return int(self.tree_start[-1])

    def beyond(self, nodes: Ints) -> Ints:
        """The position on the far side of each node."""
        raise NotImplementedError

    def unit(self, positions: Ints) -> Ints:
        """The word or child that lies ahead, or NONE at the edge."""
        raise NotImplementedError

    def ahead(self, step: p.Step, positions: Ints) -> tuple[Ints, Ints]:
        """Rows, and the nodes ahead of them that pass the sieve, highest first."""
        nodes = self.unit(positions)
        rows = np.flatnonzero(nodes != NONE)
        rows = rows.compress(self.sieve.fits(relaxed(step.node), nodes.take(rows)))
        return rows, nodes.take(rows)


class WordTrack(Track):
    def __init__(self, sieve: Sieve, leftwards: bool) -> None:
        super().__init__(sieve, leftwards)
        shard = self.shard
        self.tree_start = shard.tree_word_start + np.arange(shard.tree_count + 1)
        self._units = np.full(len(self), NONE, np.int32)
        self._units[self._side(shard.words, far=False)] = shard.words
        self._entries: dict[p.Node, tuple[Ints, Ints]] = {}

    def _side(self, nodes: Ints, far: bool) -> Ints:
        shard = self.shard
        boundary = shard.end.take(nodes) if far != self.leftwards else nodes
        positions: Ints = shard.words_before.take(boundary) + shard.tree_of.take(nodes)
        return positions

    def beyond(self, nodes: Ints) -> Ints:
        return self._side(nodes, far=True)

    def unit(self, positions: Ints) -> Ints:
        return self._units.take(positions)

    def ahead(self, step: p.Step, positions: Ints) -> tuple[Ints, Ints]:
        if step.unit or (
            isinstance(step.node.description.test, p.Words | p.Attribute)
            and not step.node.description.negated
        ):
            return super().ahead(step, positions)
        entries, nodes = self._entries_of(relaxed(step.node))
        low, high = ranks(entries, np.concatenate([positions, positions + 1]), len(self)).reshape(
            2, -1
        )
        return Links.between(nodes, low, high).pairs()

    def _entries_of(self, pattern: p.Node) -> tuple[Ints, Ints]:
        if pattern not in self._entries:
            nodes = self.sieve.nodes(pattern)
            entries = self._side(nodes, far=False)
            has_words = np.flatnonzero(entries != self.beyond(nodes))
            order = has_words.take(np.argsort(entries.take(has_words), kind="stable"))
            self._entries[pattern] = entries.take(order).astype(np.intp), nodes.take(order)
        return self._entries[pattern]


class SisterTrack(Track):
    """Position 2n has node n ahead of it; 2n + 1 is the edge beyond node n."""

    def __init__(self, sieve: Sieve, leftwards: bool) -> None:
        super().__init__(sieve, leftwards)
        self.tree_start = 2 * self.shard.tree_start

    def beyond(self, nodes: Ints) -> Ints:
        move = moves.previous_sister if self.leftwards else moves.next_sister
        return _facing(move(self.shard, nodes), nodes)

    def inside(self, nodes: Ints) -> Ints:
        return _facing(moves.first_child(self.shard, nodes), nodes)

    def unit(self, positions: Ints) -> Ints:
        return only(positions >> 1, positions & 1 == 0)


def _facing(ahead: Ints, behind: Ints) -> Ints:
    return np.where(ahead != NONE, 2 * ahead, 2 * behind + 1)
