"""Relations between words by their dependencies. A tag or a phrase stands for one of its words."""

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, distinct, marks, only, pick
from vpematch.corpus import moves
from vpematch.corpus.governors import Minima, depths
from vpematch.corpus.shard import Shard
from vpematch.language import patterns as p
from vpematch.match.batches import check_rows
from vpematch.match.dependencies import Dependencies
from vpematch.match.relations.links import Links, TreeRelation
from vpematch.once import once


class WordRelation(TreeRelation):
    def __init__(self, dependencies: Dependencies) -> None:
        self.word_of = dependencies.word_of

    def pairs(self, words: Ints) -> tuple[Ints, Ints]:
        """Rows of `words`, each with a word that it is related to: once, and in the right order."""
        raise NotImplementedError

    def links(self, shard: Shard, nodes: Ints, targets: Ints) -> Links:
        rows, words = self.pairs(self.word_of(shard, nodes))
        arrived, found = Links.keyed(self.word_of(shard, targets), targets)(words).pairs()
        return Links.of_pairs(len(nodes), [(rows.take(arrived), found)])


class Governs(WordRelation):
    """By one arc or a chain of them, from head to dependent or the other way."""

    def __init__(
        self, dependencies: Dependencies, label: p.ArcLabel, downward: bool, repeated: bool
    ) -> None:
        super().__init__(dependencies)
        dependent, head, _ = self._arcs = dependencies.arcs(label)
        self.start, self.goal = (head, dependent) if downward else (dependent, head)
        self.downward, self.repeated, self.is_tree = downward, repeated, not label.enhanced

    def holds(self, shard: Shard, nodes: Ints, targets: Ints) -> Mask:
        return self._nearest(shard, nodes, targets) >= 0

    def firsts(self, shard: Shard, nodes: Ints, targets: Ints) -> Links:
        nearest = self._nearest(shard, nodes, targets)
        return Links.keyed(self.word_of(shard, targets), targets)(nearest)

    def joins(self, shard: Shard, nodes: Ints, others: Ints) -> Mask:
        """In a tree the lower word climbs to the other's depth, by strides that double."""
        if not (self.repeated and self.is_tree):
            return super().joins(shard, nodes, others)
        upper, lower = self.word_of(shard, nodes), self.word_of(shard, others)
        upper, lower = (upper, lower) if self.downward else (lower, upper)
        above = np.full(len(shard.words), NONE)
        above[self._arcs.dependent] = self._arcs.head
        depth = depths(above)
        steps = (pick(depth, lower) - pick(depth, upper)).clip(0)
        is_below = (steps > 0) & (upper != NONE)
        while steps.any():
            lower = np.where(steps & 1, pick(above, lower), lower)
            above, steps = pick(above, above), steps >> 1
        joined: Mask = is_below & (lower == upper)
        return joined

    def _nearest(self, shard: Shard, nodes: Ints, targets: Ints) -> Ints:
        """For each node, the first of its `pairs` that has a target. No arc is followed twice."""
        size = len(shard.words)
        is_target = marks(self.word_of(shard, targets), size)
        arriving = is_target.take(self.goal).nonzero()[0]
        words, found = self.start.take(arriving), self.goal.take(arriving)
        nearest = np.full(size + 1, size)
        np.minimum.at(nearest, words, found)
        if self.repeated:
            back = Links.keyed(self.goal, self.start)
            while len(frontier := distinct(words.compress(~is_target.take(words)))):
                rows, words = back(frontier).pairs()
                is_new = nearest.take(words) == size
                words, found = words.compress(is_new), nearest.take(frontier.take(rows[is_new]))
                np.minimum.at(nearest, words, found)
        nearest = nearest.take(self.word_of(shard, nodes))
        return only(nearest, nearest < size)

    def around(self, shard: Shard, nodes: Ints) -> "Ints | None":
        if self.repeated:
            return None
        is_start = marks(self.word_of(shard, nodes), len(shard.words))
        return moves.trail(moves.parent, shard, shard.words.take(self.goal[is_start[self.start]]))

    def pairs(self, words: Ints) -> tuple[Ints, Ints]:
        """The nearest by arcs come first, and those equally near go from left to right."""
        onward, size = Links.keyed(self.start, self.goal), self.goal.max(initial=0) + 1
        rows, rounds, total = np.arange(len(words)), list[Ints](), 0
        seen = np.array([NONE])
        while not rounds or (self.repeated and len(rows)):
            moved, words = onward(words).pairs()
            found = distinct(rows.take(moved) * size + words)
            # Enhanced arcs may go round in a circle, or reach one word by several paths.
            if not self.is_tree:
                found = found[seen.take(seen.searchsorted(found, "right") - 1) != found]
                seen = np.insert(seen, seen.searchsorted(found), found)
            rounds.append(found)
            check_rows(total := total + len(found))
            rows, words = np.divmod(found, size)
        return np.divmod(np.concatenate(rounds), size)


class Crosses(WordRelation):
    """The arcs into the two words cross: each has just one end strictly within the other."""

    def __init__(self, dependencies: Dependencies) -> None:
        super().__init__(dependencies)
        self.arcs = dependencies.arcs(p.ArcLabel())

    @once
    def _crossed(self) -> tuple[Ints, Ints, Ints]:
        """The dependent, left end and right end of each arc that some other crosses. Few are."""
        dependent, head, _ = self.arcs
        left, right = np.minimum(dependent, head), np.maximum(dependent, head)
        size = right.max(initial=0) + 1
        leftmost, rightmost = np.arange(size), np.arange(size)
        np.minimum.at(leftmost, right, left)
        np.maximum.at(rightmost, left, right)
        long = (right - left > 1).nonzero()[0]
        dependent, left, right = dependent.take(long), left.take(long), right.take(long)
        crossed = Minima(leftmost).within(left + 1, right) < left
        crossed |= -Minima(-rightmost).within(left + 1, right) > right
        return dependent[crossed], left[crossed], right[crossed]

    def pairs(self, words: Ints) -> tuple[Ints, Ints]:
        dependent, left, right = self._crossed
        rows, own = Links.keyed(dependent, np.arange(len(dependent)))(words).pairs()
        ends, low, high = np.concatenate([left, right]), left.take(own), right.take(own)
        order = np.argsort(ends)
        start, stop = (ends.take(order).searchsorted(bound) for bound in (low + 1, high))
        within, other = Links.between(order % max(len(left), 1), start, stop).pairs()
        leaves = (left.take(other) < low.take(within)) | (right.take(other) > high.take(within))
        rows, found = rows.take(within[leaves]), dependent.take(other[leaves])
        ordered = np.lexsort((found, rows))
        return rows.take(ordered), found.take(ordered)
