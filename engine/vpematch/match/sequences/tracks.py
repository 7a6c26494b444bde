"""What a sequence moves along: the words of a sentence, or the children of a node.

A position lies between two words or two sisters. Each tree has its own run of positions.
"""

from typing import NamedTuple

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, only, ranks
from vpematch.bits import Bits, bits_of, packed, slots_of, unpacked
from vpematch.corpus import moves
from vpematch.language import patterns as p
from vpematch.match.relations.links import Links
from vpematch.match.sequences.automaton import Transition
from vpematch.match.sequences.word_classes import WordClasses, word_class_around
from vpematch.match.sieve import Sieve
from vpematch.once import once


class Entries(NamedTuple):
    """The nodes that match a step, in the order of the positions that have them ahead."""

    positions: Ints
    nodes: Ints
    are_words: bool
    """Whether none has more than one word."""


class StepFindings:
    """The positions at which a step fits, and those at which it has yet to be tried."""

    fitting: Bits = 0
    untried: Bits = 0


class Track:
    tree_start: Ints
    """Each tree's first position, and then the number of positions."""

    def __init__(self, sieve: Sieve, leftwards: bool) -> None:
        self.sieve, self.shard, self.leftwards = sieve, sieve.shard, leftwards
        self.stride = -1 if leftwards else 1

    def __len__(self) -> int:
        return int(self.tree_start[-1])

    def beyond(self, nodes: Ints) -> Ints:
        """The position on the far side of each node."""
        raise NotImplementedError

    def unit(self, positions: Ints) -> Ints:
        """The word or child that lies ahead, or NONE at the edge."""
        raise NotImplementedError

    @once
    def edges(self) -> Bits:
        """The positions that have nothing ahead."""
        raise NotImplementedError

    def start_at(self, nodes: Ints, positions: Ints) -> Mask:
        """Whether each node lies just ahead of its position."""
        return np.equal(self.unit(positions), nodes)

    def ahead(self, transition: Transition, positions: Ints) -> tuple[Ints, Ints]:
        """Rows, and the nodes ahead of them that pass the sieve, highest first."""
        nodes = self.unit(positions)
        rows = (nodes != NONE).nonzero()[0]
        rows = rows.compress(self.sieve.fits(transition.pattern, nodes.take(rows)))
        return rows, nodes.take(rows)

    def strides(self, transition: Transition, positions: Ints, nodes: Ints) -> "Ints | int":
        """How far consuming these nodes moves each position."""
        strides: Ints = self.beyond(nodes) - positions
        return strides

    def takes_one_position(self, transition: Transition) -> bool:
        """Whether each node that it could consume lies between neighbouring positions."""
        return False

    def known_to_fit(self, transition: Transition) -> Bits:
        """For one that takes one position: where it has been found to fit, so far."""
        raise NotImplementedError

    def fitting(self, transition: Transition, positions: Bits) -> Bits:
        """For one that takes one position: those of the positions at which it fits."""
        raise NotImplementedError


class WordTrack(Track):
    def __init__(self, sieve: Sieve, leftwards: bool, classes: WordClasses) -> None:
        super().__init__(sieve, leftwards)
        self._classes, self.tree_start = classes, classes.tree_start
        self._entries: dict[p.Node, Entries] = {}
        self._found: dict[tuple[p.Node, bool], StepFindings] = {}
        self._masks: dict[p.Node, Mask] = {}

    def _side(self, nodes: Ints, far: bool) -> Ints:
        shard = self.shard
        boundary = shard.end.take(nodes) if far != self.leftwards else nodes
        positions: Ints = shard.words_before.take(boundary) + shard.tree_of.take(nodes)
        return positions

    def beyond(self, nodes: Ints) -> Ints:
        return self._side(nodes, far=True)

    def unit(self, positions: Ints) -> Ints:
        # Going left from the first position leads to the last, which has no word either.
        return self._word_nodes.take(positions - 1 if self.leftwards else positions)

    @once
    def _word_nodes(self) -> Ints:
        return self._classes.by_position(self.shard.words)

    @once
    def edges(self) -> Bits:
        return ((1 << len(self)) - 1) ^ self._before(p.ANYTHING)

    def start_at(self, nodes: Ints, positions: Ints) -> Mask:
        starting: Mask = self._side(nodes, far=False) == positions
        starting &= self.beyond(nodes) != positions
        return starting

    def strides(self, transition: Transition, positions: Ints, nodes: Ints) -> "Ints | int":
        if transition.takes_unit:
            return self.stride
        return super().strides(transition, positions, nodes)

    def takes_one_position(self, transition: Transition) -> bool:
        return transition.takes_unit or self._entries_of(transition.pattern).are_words

    def known_to_fit(self, transition: Transition) -> Bits:
        return self._findings(transition).fitting

    def fitting(self, transition: Transition, positions: Bits) -> Bits:
        found = self._findings(transition)
        if asked := positions & found.untried:
            some = slots_of(asked)
            found.fitting |= bits_of(some.take(self.ahead(transition, some)[0]), len(self))
            found.untried ^= asked
        return positions & found.fitting

    def _findings(self, transition: Transition) -> StepFindings:
        pattern, _ = key = transition.pattern, transition.takes_unit
        if (found := self._found.get(key)) is None:
            found = StepFindings()
            if transition.is_word_class:
                found.fitting = self._before(pattern)
            elif transition.takes_unit:
                found.untried = self._before(word_class_around(pattern))
            else:
                found.fitting = bits_of(self._entries_of(pattern).positions, len(self))
            self._found[key] = found
        return found

    def _before(self, word_class: p.Node) -> Bits:
        """The positions that have such a word ahead."""
        return self._classes.of(word_class) << self.leftwards

    def ahead(self, transition: Transition, positions: Ints) -> tuple[Ints, Ints]:
        if transition.is_word_class:
            if (mask := self._masks.get(transition.pattern)) is None:
                mask = unpacked(self._before(transition.pattern), len(self))
                self._masks[transition.pattern] = mask
            rows = mask.take(positions).nonzero()[0]
            return rows, self.unit(positions.take(rows))
        if transition.takes_unit:
            return super().ahead(transition, positions)
        entries, nodes, _ = self._entries_of(transition.pattern)
        low, high = ranks(entries, np.concatenate([positions, positions + 1]), len(self)).reshape(
            2, -1
        )
        return Links.between(nodes, low, high).pairs()

    def _entries_of(self, pattern: p.Node) -> Entries:
        if pattern not in self._entries:
            nodes = self.sieve.nodes(pattern)
            entries = self._side(nodes, far=False)
            widths = abs(self.beyond(nodes) - entries)
            has_words = widths.nonzero()[0]
            order = has_words.take(np.argsort(entries.take(has_words), kind="stable"))
            self._entries[pattern] = Entries(
                entries.take(order).astype(np.intp), nodes.take(order), widths.max(initial=0) <= 1
            )
        return self._entries[pattern]


class SisterTrack(Track):
    """Position n has node n ahead of it. A root is never ahead, so its position is every edge."""

    def __init__(self, sieve: Sieve, leftwards: bool) -> None:
        super().__init__(sieve, leftwards)
        self.tree_start = self.shard.tree_start

    def beyond(self, nodes: Ints) -> Ints:
        move = moves.previous_sister if self.leftwards else moves.next_sister
        return self._facing(move(self.shard, nodes), nodes)

    def inside(self, nodes: Ints) -> Ints:
        return self._facing(moves.first_child(self.shard, nodes), nodes)

    def unit(self, positions: Ints) -> Ints:
        return only(positions, self.shard.parent.take(positions) != NONE)

    @once
    def edges(self) -> Bits:
        return packed(self.shard.parent == NONE)

    def _facing(self, ahead: Ints, behind: Ints) -> Ints:
        at_edge = (ahead == NONE).nonzero()[0]
        ahead[at_edge] = moves.root(self.shard, behind.take(at_edge))
        return ahead
