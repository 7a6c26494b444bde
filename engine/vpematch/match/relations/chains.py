"""Relations made of one or more steps: paths of first children or heads, and Tregex's chains."""

from collections.abc import Callable, Iterator

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, distinct, marks, number_rows
from vpematch.corpus.moves import Move
from vpematch.corpus.shard import Shard
from vpematch.match.batches import check_rows
from vpematch.match.relations.links import Links, TreeRelation
from vpematch.match.relations.local import Meeting

Passable = Callable[[Ints], Mask]


class Path(TreeRelation):
    """The target is reached by repeating a move, through passable nodes only.

    One of the two moves may be lacking: a node has one parent, but several children.
    """

    def __init__(
        self, onward: Move | None, back: Move | None, passable: Passable | None = None
    ) -> None:
        self.onward, self.back, self.passable = onward, back, passable

    def holds(self, shard: Shard, nodes: Ints, targets: Ints) -> Mask:
        if self.back and (not self.onward or len(targets) < len(nodes)):
            reached = np.zeros(len(shard), bool)
            for _, found, goes_on in self._walk(self.back, shard, targets):
                goes_on &= ~reached.take(found)
                reached[found] = True
            return reached.take(nodes)
        assert self.onward
        is_target, holds = marks(targets, len(shard)), np.zeros(len(nodes), bool)
        for rows, found, goes_on in self._walk(self.onward, shard, nodes):
            holds[rows] = arrived = is_target.take(found)
            goes_on &= ~arrived
        return holds

    def links(self, shard: Shard, nodes: Ints, targets: Ints) -> Links:
        if self.onward:
            return Links.of_pairs(len(nodes), self._meetings(self.onward, shard, nodes, targets))
        assert self.back
        sources = Links.of_pairs(len(targets), self._meetings(self.back, shard, targets, nodes))
        rows, found = sources.pairs()
        return Links.keyed(found, targets.take(rows))(nodes)

    def around(self, shard: Shard, nodes: Ints) -> "Ints | None":
        if not self.onward:
            return None
        return distinct(
            np.concatenate([found for _, found, _ in self._walk(self.onward, shard, nodes)])
        )

    def _meetings(
        self, move: Move, shard: Shard, starts: Ints, goals: Ints
    ) -> list[tuple[Ints, Ints]]:
        is_goal = marks(goals, len(shard))
        rounds, total = [], 0
        for rows, found, _ in self._walk(move, shard, starts):
            met = is_goal.take(found).nonzero()[0]
            rounds.append((rows.take(met), found.take(met)))
            check_rows(total := total + len(met))
        return rounds

    def _walk(self, move: Move, shard: Shard, nodes: Ints) -> Iterator[tuple[Ints, Ints, Mask]]:
        """Each round's rows and nodes, with a mask in which the caller may stop some of them."""
        rows = np.arange(len(nodes))
        while len(rows):
            nodes = move(shard, nodes)
            moved = (nodes != NONE).nonzero()[0]
            rows, nodes = rows.take(moved), nodes.take(moved)
            goes_on = self.passable(nodes) if self.passable else np.ones(len(nodes), bool)
            yield rows, nodes, goes_on
            rows, nodes = rows.compress(goes_on), nodes.compress(goes_on)


class Hops(TreeRelation):
    """`.+(C)` and `,+(C)`: from one boundary between words to another, over passable nodes."""

    def __init__(self, adjacent: Meeting, passable: Callable[[], Ints]) -> None:
        self.leave, self.enter, self.passable = adjacent.from_node, adjacent.from_target, passable

    def holds(self, shard: Shard, nodes: Ints, targets: Ints) -> Mask:
        between = self.passable()
        hops_back = Links.keyed(self.leave(shard, between), self.enter(shard, between))
        good = marks(self.enter(shard, targets), len(shard))
        frontier = good.nonzero()[0]
        while len(frontier):
            _, earlier = hops_back(frontier).pairs()
            frontier = distinct(earlier.compress((earlier != NONE) & ~good.take(earlier)))
            good[frontier] = True
        return good.take(self.leave(shard, nodes))

    def links(self, shard: Shard, nodes: Ints, targets: Ints) -> Links:
        between = self.passable()
        between = between.compress(self.near(shard, nodes, between))
        hops = Links.keyed(self.enter(shard, between), self.leave(shard, between))
        rows, places = np.arange(len(nodes)), self.leave(shard, nodes)
        rounds, total = [(rows, places)], 0
        while len(rows):
            hopped, places = hops(places).pairs()
            kept, _ = number_rows([rows := rows.take(hopped), places])
            rounds.append((rows := rows.take(kept), places := places.take(kept)))
            check_rows(total := total + len(rows))
        rows, places = (np.concatenate(part) for part in zip(*rounds, strict=True))
        nearest_first, _ = number_rows([rows, abs(places - nodes.take(rows)), places])
        rows, places = rows.take(nearest_first), places.take(nearest_first)
        arrived, found = Links.keyed(self.enter(shard, targets), targets)(places).pairs()
        return Links.of_pairs(len(nodes), [(rows.take(arrived), found)])
