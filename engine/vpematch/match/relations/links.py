"""What a relation must be able to do, and the ways of listing related nodes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vpematch.arrays import Ints, Mask, distinct, marks, offsets, spread
from vpematch.corpus.moves import Move
from vpematch.corpus.shard import Shard
from vpematch.match.batches import check_rows


class Links(NamedTuple):
    """For each of some nodes: how many targets it is related to, and which, in Tregex's order."""

    counts: Ints
    nth: Callable[[Ints, Ints], Ints]
    """From rows, and a rank for each, to targets."""

    @classmethod
    def between(cls, targets: Ints, low: Ints, high: Ints, backwards: bool = False) -> "Links":
        def nth(rows: Ints, rank: Ints) -> Ints:
            return targets.take(high.take(rows) - 1 - rank if backwards else low.take(rows) + rank)

        return cls(np.maximum(high - low, 0), nth)

    @classmethod
    def of_pairs(cls, size: int, rounds: list[tuple[Ints, Ints]]) -> "Links":
        """Each round has some rows and a target for each; earlier rounds come first."""
        empty = np.zeros(0, np.intp)
        rows, targets = (np.concatenate(part) for part in zip((empty, empty), *rounds, strict=True))
        bounds = offsets(np.bincount(rows, minlength=size))
        return cls.between(targets.take(np.argsort(rows, kind="stable")), bounds[:-1], bounds[1:])

    @classmethod
    def keyed(cls, target_keys: Ints, targets: Ints) -> Callable[[Ints], "Links"]:
        """From keys to the targets that have them, in the order given. NONE has no targets."""
        order = np.argsort(target_keys, kind="stable")
        ordered, targets = target_keys.take(order).astype(np.intp), targets.take(order)

        def links(keys: Ints) -> "Links":
            low = ordered.searchsorted(keys)
            return cls.between(
                targets, low, np.where(keys >= 0, ordered.searchsorted(keys, "right"), low)
            )

        return links

    def pairs(self) -> tuple[Ints, Ints]:
        check_rows(int(self.counts.sum()))
        rows, rank = spread(self.counts)
        return rows, self.nth(rows, rank)


class TreeRelation:
    """`nodes` come in any order, with repeats; `targets` are sorted and distinct."""

    forward: Move | None = None
    """Where a node has at most one target: the move to it."""
    backward: Move | None = None
    """Where a target has at most one node: the move to it."""

    def links(self, shard: Shard, nodes: Ints, targets: Ints) -> Links:
        raise NotImplementedError

    def firsts(self, shard: Shard, nodes: Ints, targets: Ints) -> Links:
        """The links, of which all but each node's first may be left out."""
        return self.links(shard, nodes, targets)

    def holds(self, shard: Shard, nodes: Ints, targets: Ints) -> Mask:
        """Which nodes have a target, in time linear in the two sets."""
        return self.links(shard, nodes, targets).counts > 0

    def joins(self, shard: Shard, nodes: Ints, others: Ints) -> Mask:
        """Whether each node is related to the other on its own row."""
        rows, targets = self.links(shard, nodes, distinct(others)).pairs()
        return marks(rows.compress(targets == others.take(rows)), len(nodes))[:-1]

    def around(self, shard: Shard, nodes: Ints) -> "Ints | None":
        """At least every node that these are related to, where that is few and quick to list."""
        return None

    def near(self, shard: Shard, nodes: Ints, targets: Ints) -> Mask:
        """A quick test that passes at least those targets that some node is related to."""
        trees = np.zeros(shard.tree_count, bool)
        trees[shard.tree_of.take(nodes)] = True
        return trees.take(shard.tree_of.take(targets))
