"""Dependency trees as an array of each word's head, which is NONE for a root."""

import numpy as np

from vpematch.arrays import NONE, Ints, only, pick, run_starts


def depths(head: Ints) -> Ints:
    """How many arcs lead from each word up to its root; NONE if they go round in a circle."""
    depth, above = (head >= 0).astype(np.int64), head.copy()
    climbing = (above >= 0).nonzero()[0]
    for _ in range(len(head).bit_length()):
        reached = above.take(climbing)
        depth[climbing] += depth.take(reached)
        above[climbing] = above.take(reached)
        climbing = climbing[above.take(climbing) >= 0]
    depth[climbing] = NONE
    return depth


def first_of_run(values: Ints) -> Ints:
    """For each place: where its run of equal values starts."""
    return np.maximum.accumulate(np.where(run_starts(values), np.arange(len(values)), 0))


def with_one_root(head: Ints, sentence: Ints) -> Ints:
    """With each sentence's further roots hung from its first."""
    roots, joined = (head < 0).nonzero()[0], head.copy()
    first = roots.take(first_of_run(sentence.take(roots)))
    joined[roots] = only(first, first != roots)
    return joined


def extents(head: Ints) -> tuple[Ints, Ints]:
    """The first and the last word under each word, itself included."""
    first, last, above = np.arange(len(head)), np.arange(len(head)), head.copy()
    climbing = (above >= 0).nonzero()[0]
    while len(climbing):
        reached = above.take(climbing)
        np.minimum.at(first, reached, first.take(climbing))
        np.maximum.at(last, reached, last.take(climbing))
        above[climbing] = above.take(reached)
        climbing = climbing[above.take(climbing) >= 0]
    return first, last


def projective(head: Ints) -> Ints:
    """Each word hung from its lowest ancestor that dominates all the words between the two."""
    depth = depths(head)
    lifted, unsure = head.copy(), (head >= 0).nonzero()[0]
    joins = Minima(_depths_of_joins(head, depth))
    while len(unsure):
        above = lifted.take(unsure)
        highest = joins.within(np.minimum(unsure, above), np.maximum(unsure, above))
        unsure = unsure[highest < depth.take(above)]
        lifted[unsure] = head.take(lifted.take(unsure))
    return lifted


class Minima:
    """The least of any run of values in constant time, so that long arcs are cheap too."""

    def __init__(self, values: Ints) -> None:
        self.table = values.astype(np.int32)[np.newaxis]
        """Row r has the least of the 2**r values from each place on."""

    def within(self, start: Ints, stop: Ints) -> Ints:
        row = np.frexp(stop - start)[1] - 1
        rows = list(self.table)
        while len(rows) <= row.max(initial=0):
            rows.append(np.minimum(rows[-1], np.roll(rows[-1], -(1 << len(rows) - 1))))
        if len(rows) > len(self.table):
            self.table = np.stack(rows)
        least: Ints = np.minimum(self.table[row, start], self.table[row, stop - (1 << row)])
        return least


def _depths_of_joins(head: Ints, depth: Ints) -> Ints:
    """For each word but the last: the depth of the lowest word over both it and the next."""
    joins = np.full(max(len(head) - 1, 0), NONE)
    pairs = np.arange(len(joins))
    left, right = pairs, pairs + 1
    while len(pairs):
        met = left == right
        joins[pairs[met]] = pick(depth, left[met])
        pairs, left, right = pairs[~met], left[~met], right[~met]
        lower = depth.take(left) - depth.take(right)
        left = np.where(lower >= 0, head.take(left), left)
        right = np.where(lower <= 0, head.take(right), right)
    return joins
