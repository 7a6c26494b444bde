"""What a sequence moves along: the words of a sentence, or the children of a node.

A position lies between two words or two sisters. Each tree has its own run of positions.
"""

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, end_to_end, only, ranks
from vpematch.corpus import moves
from vpematch.language import patterns as p
from vpematch.match.relations.links import Links
from vpematch.match.sequences.automaton import Transition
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

    def start_at(self, nodes: Ints, positions: Ints) -> Mask:
        """Whether each node lies just ahead of its position."""
        return np.equal(self.unit(positions), nodes)

    def ahead(self, transition: Transition, positions: Ints) -> tuple[Ints, Ints]:
        """Rows, and the nodes ahead of them that pass the sieve, highest first."""
        nodes = self.unit(positions)
        rows = np.flatnonzero(nodes != NONE)
        rows = rows.compress(self.sieve.fits(transition.pattern, nodes.take(rows)))
        return rows, nodes.take(rows)

    def strides(self, transition: Transition, positions: Ints, nodes: Ints) -> "Ints | int":
        """How far consuming these nodes moves each position."""
        strides: Ints = self.beyond(nodes) - positions
        return strides

    def runs(self, loop: Transition, positions: Ints) -> "Ints | None":
        """How far repeating a word class gets from each position, where that is quick to tell."""
        return None


class WordTrack(Track):
    def __init__(self, sieve: Sieve, leftwards: bool) -> None:
        super().__init__(sieve, leftwards)
        shard = self.shard
        self.tree_start = shard.tree_word_start + np.arange(shard.tree_count + 1)
        self._has_word = np.ones(len(self), bool)
        self._has_word[self.tree_start[:-1] if leftwards else self.tree_start[1:] - 1] = False
        self._word_ahead = np.full(len(self), NONE, np.int32)
        self._word_ahead[self._has_word] = np.arange(len(shard.words), dtype=np.int32)
        self._word_nodes = end_to_end(shard.words, NONE)
        self._entries: dict[p.Node, tuple[Ints, Ints]] = {}
        self._stops: dict[p.Node, Ints] = {}

    def _side(self, nodes: Ints, far: bool) -> Ints:
        shard = self.shard
        boundary = shard.end.take(nodes) if far != self.leftwards else nodes
        positions: Ints = shard.words_before.take(boundary) + shard.tree_of.take(nodes)
        return positions

    def beyond(self, nodes: Ints) -> Ints:
        return self._side(nodes, far=True)

    def unit(self, positions: Ints) -> Ints:
        return self._word_nodes.take(self._word_ahead.take(positions))

    def start_at(self, nodes: Ints, positions: Ints) -> Mask:
        starting: Mask = self._side(nodes, far=False) == positions
        starting &= self.beyond(nodes) != positions
        return starting

    def strides(self, transition: Transition, positions: Ints, nodes: Ints) -> "Ints | int":
        if transition.takes_unit:
            return -1 if self.leftwards else 1
        return super().strides(transition, positions, nodes)

    def runs(self, loop: Transition, positions: Ints) -> Ints:
        if loop.pattern not in self._stops:
            is_stop = np.ones(len(self), bool)
            is_stop[self._has_word] = ~self.sieve.words.mask(loop.pattern)
            self._stops[loop.pattern] = np.flatnonzero(is_stop)
        stops = self._stops[loop.pattern]
        if self.leftwards:
            return stops.take(stops.searchsorted(positions, "right") - 1)
        return stops.take(stops.searchsorted(positions))

    def ahead(self, transition: Transition, positions: Ints) -> tuple[Ints, Ints]:
        if transition.is_word_class and len(self.shard.words):
            words = self._word_ahead.take(positions)
            rows = (
                self.sieve.words.mask(transition.pattern).take(words) & (words != NONE)
            ).nonzero()[0]
            return rows, self._word_nodes.take(words.take(rows))
        if transition.takes_unit:
            return super().ahead(transition, positions)
        entries, nodes = self._entries_of(transition.pattern)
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
