"""Relations that hold over whole ranges of the preorder: dominance and precedence."""

import numpy as np

from vpematch.arrays import Ints, Mask, end_to_end, ranks
from vpematch.corpus import moves
from vpematch.corpus.shard import Shard
from vpematch.match.relations.links import Links, TreeRelation


def tree_end(shard: Shard, nodes: Ints) -> Ints:
    return shard.tree_start.take(shard.tree_of.take(nodes) + 1)


def window_start(shard: Shard, nodes: Ints, earlier: int) -> Ints:
    """The first node of the sentence that many before each node's own, within its document."""
    trees = shard.tree_of.take(nodes)
    if earlier:
        trees = np.maximum(trees - earlier, shard.document_start.take(trees))
    return shard.tree_start.take(trees)


class InRange(TreeRelation):
    def bounds(self, shard: Shard, nodes: Ints) -> tuple[Ints, Ints]:
        raise NotImplementedError

    def joins(self, shard: Shard, nodes: Ints, others: Ints) -> Mask:
        low, high = self.bounds(shard, nodes)
        return np.less_equal(low, others) & np.less(others, high)

    def links(self, shard: Shard, nodes: Ints, targets: Ints) -> Links:
        low, high = (ranks(targets, bound, len(shard)) for bound in self.bounds(shard, nodes))
        return Links.between(targets, low, high)

    def holds(self, shard: Shard, nodes: Ints, targets: Ints) -> Mask:
        low, high = self.bounds(shard, nodes)
        following: Mask = (
            end_to_end(targets, len(shard)).take(ranks(targets, low, len(shard))) < high
        )
        return following


class Dominates(InRange):
    def bounds(self, shard: Shard, nodes: Ints) -> tuple[Ints, Ints]:
        return nodes + 1, shard.end.take(nodes)

    def near(self, shard: Shard, nodes: Ints, targets: Ints) -> Mask:
        return lies_within(shard, targets, np.sort(nodes))


class DominatesLeaf(Dominates):
    def joins(self, shard: Shard, nodes: Ints, others: Ints) -> Mask:
        return super().joins(shard, nodes, others) & shard.is_leaf.take(others)

    def links(self, shard: Shard, nodes: Ints, targets: Ints) -> Links:
        return super().links(shard, nodes, targets.compress(shard.is_leaf.take(targets)))

    def holds(self, shard: Shard, nodes: Ints, targets: Ints) -> Mask:
        return super().holds(shard, nodes, targets.compress(shard.is_leaf.take(targets)))


def lies_within(shard: Shard, nodes: Ints, ancestors: Ints) -> Mask:
    reach = np.maximum.accumulate(end_to_end(0, shard.end.take(ancestors)))
    within: Mask = reach.take(ranks(ancestors, nodes, len(shard))) > nodes
    return within


class DominatedBy(TreeRelation):
    def joins(self, shard: Shard, nodes: Ints, others: Ints) -> Mask:
        return Dominates().joins(shard, others, nodes)

    def holds(self, shard: Shard, nodes: Ints, targets: Ints) -> Mask:
        return lies_within(shard, nodes, targets)

    def around(self, shard: Shard, nodes: Ints) -> Ints:
        return moves.trail(moves.parent, shard, shard.parent.take(nodes))

    def near(self, shard: Shard, nodes: Ints, targets: Ints) -> Mask:
        return Dominates().holds(shard, targets, np.sort(nodes))

    def links(self, shard: Shard, nodes: Ints, targets: Ints) -> Links:
        size, ends = np.int64(len(shard)), np.sort(shard.end.take(targets))

        def targets_above(below: Ints) -> Ints:
            counts: Ints = np.searchsorted(targets, below) - np.searchsorted(ends, below, "right")
            return counts

        # A node's ancestor with k targets above it is the last such target before the node.
        keys = np.sort(targets_above(targets) * size + targets)
        counts = targets_above(nodes)

        def nth(rows: Ints, rank: Ints) -> Ints:
            wanted = (counts.take(rows) - 1 - rank) * size + nodes.take(rows)
            found: Ints = keys.take(np.searchsorted(keys, wanted) - 1) % size
            return found

        return Links(counts, nth)


class Window(TreeRelation):
    """A relation that may reach into earlier sentences."""

    def __init__(self, earlier: int) -> None:
        self.earlier = earlier

    def near(self, shard: Shard, nodes: Ints, targets: Ints) -> Mask:
        trees = np.zeros(shard.tree_count, bool)
        for back in range(self.earlier + 1):
            trees[np.maximum(shard.tree_of.take(nodes) - back, 0)] = True
        return trees.take(shard.tree_of.take(targets))


class Anywhere(Window, InRange):
    def bounds(self, shard: Shard, nodes: Ints) -> tuple[Ints, Ints]:
        return window_start(shard, nodes, self.earlier), tree_end(shard, nodes)


def fork(shard: Shard, nodes: Ints, others: Ints) -> Ints:
    """The highest node that is, or is above, each node, but is not above its other."""
    found = nodes.astype(np.int32)
    rows = np.arange(len(nodes))
    while len(rows):
        above, other = shard.parent.take(found.take(rows)), others.take(rows)
        apart = (above > other) | (shard.end.take(above) <= other)
        rows = rows.compress(apart)
        found[rows] = above.compress(apart)
    return found


def mirrored(targets: Ints, places: Ints, start: Ints, stop: Ints) -> Ints:
    """Each place's mirror image among the targets that lie from `start` up to `stop`."""
    image: Ints = np.searchsorted(targets, start) + np.searchsorted(targets, stop) - 1 - places
    return image


class Precedes(InRange):
    def bounds(self, shard: Shard, nodes: Ints) -> tuple[Ints, Ints]:
        return shard.end.take(nodes), tree_end(shard, nodes)

    def links(self, shard: Shard, nodes: Ints, targets: Ints) -> Links:
        high = ranks(targets, tree_end(shard, nodes), len(shard))

        def nth(rows: Ints, rank: Ints) -> Ints:
            # Tregex takes the levels from the top, which is from the right, but each in preorder.
            places = high.take(rows) - 1 - rank
            branch = fork(shard, nodes.take(rows), targets.take(places))
            level = shard.end.take(branch), shard.end.take(shard.parent.take(branch))
            return targets.take(mirrored(targets, places, *level))

        return Links(super().links(shard, nodes, targets).counts, nth)


class Follows(Window):
    def holds(self, shard: Shard, nodes: Ints, targets: Ints) -> Mask:
        ends = end_to_end(shard.end.take(targets), len(shard))
        earliest_end = np.minimum.accumulate(ends[::-1])[::-1]
        first = ranks(targets, window_start(shard, nodes, self.earlier), len(shard))
        found: Mask = earliest_end.take(first) <= nodes
        return found

    def links(self, shard: Shard, nodes: Ints, targets: Ints) -> Links:
        by_end = targets.take(np.lexsort((-targets, shard.end.take(targets))))
        ends = shard.end.take(by_end)
        low = np.searchsorted(ends, window_start(shard, nodes, self.earlier), "right")
        high = np.searchsorted(ends, nodes, "right")
        if self.earlier:
            return Links.between(by_end, low, high, backwards=True)

        def nth(rows: Ints, rank: Ints) -> Ints:
            # Tregex takes the levels from the top, the sisters from the right, each in preorder.
            places = low.take(rows) + rank
            branch = fork(shard, nodes.take(rows), by_end.take(places))
            level = shard.parent.take(branch)
            within_level = places - np.searchsorted(ends, level, "right")
            places = np.searchsorted(targets, branch) - 1 - within_level
            sister = moves.child_towards(shard, level, targets.take(places))
            return targets.take(mirrored(targets, places, sister, shard.end.take(sister)))

        return Links(high - low, nth)
