"""Relations between near nodes: parents, children, sisters and neighbours."""

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, marks
from vpematch.corpus import moves
from vpematch.corpus.moves import Move
from vpematch.corpus.shard import Shard
from vpematch.match.relations.links import Links, TreeRelation


class Meeting(TreeRelation):
    """A move from the node and a move from the target arrive at the same place."""

    def __init__(self, from_node: Move, from_target: Move) -> None:
        self.from_node, self.from_target = from_node, from_target

    def holds(self, shard: Shard, nodes: Ints, targets: Ints) -> Mask:
        places = marks(self.from_target(shard, targets), len(shard))
        return places.take(self.from_node(shard, nodes))

    def near(self, shard: Shard, nodes: Ints, targets: Ints) -> Mask:
        return Meeting(self.from_target, self.from_node).holds(shard, targets, nodes)

    def joins(self, shard: Shard, nodes: Ints, others: Ints) -> Mask:
        places = self.from_node(shard, nodes)
        meet: Mask = (places == self.from_target(shard, others)) & (places != NONE)
        return meet

    def around(self, shard: Shard, nodes: Ints) -> "Ints | None":
        places = self.from_node(shard, nodes)
        if self.from_target is moves.parent:
            return moves.trail(
                moves.next_sister, shard, moves.then(moves.first_child, shard, places)
            )
        if self.from_target is moves.start_of:
            return moves.trail(moves.first_child, shard, places)
        if self.from_target is moves.end_of:
            before = moves.then(moves.previous_sister, shard, places)
            return moves.trail(moves.last_child, shard, before)
        return None

    def links(self, shard: Shard, nodes: Ints, targets: Ints) -> Links:
        return Links.keyed(self.from_target(shard, targets), targets)(self.from_node(shard, nodes))


class OneMove(Meeting):
    def __init__(self, forward: Move | None, backward: Move | None) -> None:
        self.forward, self.backward = forward, backward
        if backward:
            super().__init__(moves.stay, backward)
        elif forward:
            super().__init__(forward, moves.stay)


class SelfOrChild(TreeRelation):
    def links(self, shard: Shard, nodes: Ints, targets: Ints) -> Links:
        keys = np.concatenate([targets, shard.parent.take(targets)])
        return Links.keyed(keys, np.tile(targets, 2))(nodes)

    def holds(self, shard: Shard, nodes: Ints, targets: Ints) -> Mask:
        keys = np.concatenate([targets, shard.parent.take(targets)])
        return marks(keys, len(shard)).take(nodes)


class Sisters(Meeting):
    def __init__(self, earlier: bool, later: bool) -> None:
        super().__init__(moves.parent, moves.parent)
        self.earlier, self.later = earlier, later

    def joins(self, shard: Shard, nodes: Ints, others: Ints) -> Mask:
        in_order: Mask = (self.earlier & (others < nodes)) | (self.later & (others > nodes))
        return in_order & super().joins(shard, nodes, others)

    def holds(self, shard: Shard, nodes: Ints, targets: Ints) -> Mask:
        above, above_targets = shard.parent.take(nodes), shard.parent.take(targets)
        found = np.zeros(len(nodes), bool)
        # Only a root is numbered 0, so 0 is free to mean that a parent has no target.
        extreme = np.zeros(len(shard) + 1, np.int32)
        # Of several values for one place, NumPy keeps the last.
        if self.later:
            extreme[above_targets] = targets
            found |= extreme.take(above) > nodes
        if self.earlier:
            extreme[above_targets[::-1].astype(np.intp)] = targets[::-1].astype(np.int32)
            eldest = extreme.take(above)
            found |= (eldest > 0) & (eldest < nodes)
        found &= above != NONE
        return found

    def links(self, shard: Shard, nodes: Ints, targets: Ints) -> Links:
        size = np.int64(len(shard))
        targets = targets.compress(shard.parent.take(targets) != NONE)
        keys = np.sort(shard.parent.take(targets) * size + targets)
        family = shard.parent.take(nodes) * size
        low, own, after, high = (
            np.searchsorted(keys, family + k) for k in (0, nodes, nodes + 1, size)
        )
        ordered = keys % size
        if not self.later:
            return Links.between(ordered, low, own)
        if not self.earlier:
            return Links.between(ordered, after, high, backwards=True)

        def nth(rows: Ints, rank: Ints) -> Ints:
            place = low.take(rows) + rank
            place += (place >= own.take(rows)) * (after - own).take(rows)
            return np.take(ordered, place)

        return Links(high - low - (after - own), nth)
