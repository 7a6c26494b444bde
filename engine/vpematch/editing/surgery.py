"""Tsurgeon's operations. Each is a splice of the nodes in preorder, in many trees at once."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, end_to_end, number_rows, offsets, pick, ranges
from vpematch.corpus import moves
from vpematch.corpus.build import from_depths
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.editing.editor import Editor
from vpematch.editing.label_table import LabelTable, final_index
from vpematch.language import edits as e
from vpematch.once import once

OLD_PARENT = " "
"""A name that no pattern can give."""


class EditedNodes(NamedTuple):
    """In preorder. The last three columns let each be written as it was."""

    label: Ints
    """Its number in the `LabelTable`."""
    depth: Ints
    origin: Ints
    """The node of the input that it is, or is a copy of; NONE for a new one."""
    seat: Ints
    """The node of the input whose place among its sisters it has, if any."""
    is_moved: Mask

    def take(self, rows: Ints) -> "EditedNodes":
        return EditedNodes(*(column.take(rows) for column in self))

    @classmethod
    def join(cls, parts: Sequence["EditedNodes"]) -> "EditedNodes":
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))


class Graft(NamedTuple):
    """For each row: a run of nodes to put somewhere, and how much deeper they will lie there."""

    start: Ints
    stop: Ints
    deeper: Ints


class Surgery(Editor):
    """What leaves a tree is kept after the last one, since names still stand for those nodes."""

    def __init__(
        self,
        trees: Ints,
        names: Mapping[str, Ints],
        variables: Mapping[str, Strings],
        nodes: EditedNodes,
        shape: Shard,
        table: LabelTable,
    ) -> None:
        super().__init__(trees, names, variables)
        self.nodes, self.bounds, self._table = nodes, shape.tree_start, table
        self._new: list[EditedNodes] = []
        """What the next splice may put in. It is numbered on from `nodes`."""
        vars(self)["shape"] = shape

    @once
    def shape(self) -> Shard:
        """For its `parent` and `end`."""
        return from_depths(Strings.missing(0), self.nodes.depth, self.bounds, self.bounds[:1])

    def finish(self) -> None:
        """Let go of what has left the trees."""
        if len(self.nodes.label) > self.bounds[-1]:
            self.nodes = EditedNodes(*(column[: self.bounds[-1]] for column in self.nodes))
            vars(self).pop("shape", None)

    def labels(self, nodes: Ints) -> Strings:
        return Strings(self.nodes.label.take(nodes), self._table.texts)

    def apply(self, edit: e.Operation | e.Assignment, rows: Ints) -> None:
        self.refuse(rows, isinstance(edit, e.Assignment), "this is for CoNLL-U; use relabel")
        assert isinstance(edit, e.Operation)
        is_each = edit.verb in ("delete", "prune")
        for arguments in zip(edit.arguments) if is_each else [edit.arguments]:
            # A tree that has been removed skips all that is left.
            if len(rows := rows.compress(self.bounds.take(rows + 1) > self.bounds.take(rows))):
                OPERATIONS[edit.verb](self, rows, *arguments)

    def delete(self, rows: Ints, name: str) -> None:
        self._remove(rows, self._in_tree(name, rows))

    def prune(self, rows: Ints, name: str) -> None:
        self._remove(rows, self._emptied(self._in_tree(name, rows), 0))

    def excise(self, rows: Ints, top_name: str, low_name: str) -> None:
        top, low = self._in_tree(top_name, rows), self.named(low_name, rows)
        end, depth = self.shape.end, self.nodes.depth
        is_outside = (low < top) | (low >= end.take(top))
        self.refuse(rows, is_outside, f"`{low_name}` is not under `{top_name}`")
        has_several = end.take(low + 1, mode="clip") < end.take(low)
        self.refuse(rows, (depth.take(top) == 0) & has_several, "the tree would have several roots")
        children = Graft(low + 1, end.take(low), depth.take(top) - depth.take(low) - 1)
        self._splice(rows, top, end.take(top), children)

    def relabel(self, rows: Ints, name: str, new: e.NewLabel) -> None:
        nodes = self.named(name, rows)
        labels, which = self.new_labels(new, nodes, rows)
        is_spaced = np.array([" " in label or "\t" in label for label in labels]).take(which)
        self.refuse(rows, is_spaced, "a label in brackets cannot hold a space")
        self.nodes.label[nodes] = self._table.numbers(labels).take(which)

    def coindex(self, rows: Ints, *names: str) -> None:
        indices = self._table.measured(final_index).take(self.nodes.label[: self.bounds[-1]])
        present = np.flatnonzero(np.diff(self.bounds))
        highest = np.maximum.reduceat(indices, self.bounds.take(present))
        index = highest.take(present.searchsorted(rows)) + 1
        for nodes in (self.named(name, rows) for name in names):
            old = self.nodes.label.take(nodes)
            firsts, which = number_rows([old, index])
            pairs = zip(old.take(firsts).tolist(), index.take(firsts).tolist(), strict=True)
            labels = [f"{self._table.texts[label]}-{number}" for label, number in pairs]
            self.check_lengths(labels, rows.take(firsts))
            self.nodes.label[nodes] = self._table.numbers(labels).take(which)

    def insert(self, rows: Ints, what: str | e.NewTree, position: e.Position) -> None:
        place, depth = self._place(position, rows)
        if isinstance(what, str):
            self._splice(rows, place, place, self._copied(rows, what, depth))
        else:
            self._splice(rows, place, place, self._planted(rows, [what], depth))

    def move(self, rows: Ints, name: str, position: e.Position) -> None:
        nodes, target = self._in_tree(name, rows), self.named(position.name, rows)
        is_inside = (nodes <= target) & (target < self.shape.end.take(nodes))
        self.refuse(rows, self.nodes.depth.take(nodes) == 0, f"`{name}` is the root")
        self.refuse(rows, is_inside, f"`{position.name}` is inside `{name}`, or is that node")
        self._remove(rows, nodes)
        nodes, (place, depth) = self.named(name, rows), self._place(position, rows)
        ends = self.shape.end.take(nodes)
        self.nodes.is_moved[ranges(nodes, ends)] = True
        self._splice(rows, place, place, Graft(nodes, ends, depth))

    def moveprune(self, rows: Ints, name: str, position: e.Position) -> None:
        self._bind(OLD_PARENT, rows, self.shape.parent.take(self._in_tree(name, rows)))
        self.move(rows, name, position)
        old = self.named(OLD_PARENT, rows)
        if (is_empty := (self.shape.end.take(old) == old + 1) & (self.nodes.depth[old] > 0)).any():
            self._remove(rows.compress(is_empty), self._emptied(old.compress(is_empty), 1))

    def replace(self, rows: Ints, name: str, *new: str | e.NewTree) -> None:
        is_root = self.nodes.depth.take(self._in_tree(name, rows)) == 0
        self.refuse(rows, is_root & (len(new) > 1), "the tree would have several roots")
        if isinstance(new[0], str) and is_root.any():
            # Tsurgeon makes no copy here, so names follow the new root's nodes.
            roots, rows = rows.compress(is_root), rows.compress(~is_root)
            nodes, tops, end = self.named(name, roots), self.named(new[0], roots), self.shape.end
            self.nodes.is_moved[ranges(tops, end.take(tops))] = True
            graft = Graft(tops, end.take(tops), -self.nodes.depth.take(tops))
            self._splice(roots, nodes, end.take(nodes), graft)
        if len(rows):
            nodes = self.named(name, rows)
            depth = self.nodes.depth.take(nodes)
            if isinstance(new[0], str):
                graft = self._copied(rows, new[0], depth, nodes)
            else:
                graft = self._planted(rows, new, depth)
            self._splice(rows, nodes, self.shape.end.take(nodes), graft)

    def create_subtree(self, rows: Ints, tree: e.NewTree, *names: str) -> None:
        one, other = (self._in_tree(name, rows) for name in (names[0], names[-1]))
        are_apart = self.shape.parent.take(one) != self.shape.parent.take(other)
        self.refuse(rows, are_apart, f"`{names[0]}` and `{names[-1]}` are not sisters")
        start, stop = np.minimum(one, other), self.shape.end.take(np.maximum(one, other))
        before, foot, below, after = self._around_foot(rows, tree, start)
        sisters = Graft(start, stop, np.full(len(rows), below + 1))
        self._splice(rows, start, stop, before, foot, sisters, after)

    def adjoin(self, rows: Ints, tree: e.NewTree, name: str, stays_as: str = "") -> None:
        """The node may stay as the new tree's `top`, or as its `foot`."""
        nodes = self._in_tree(name, rows)
        ends = self.shape.end.take(nodes)
        before, foot, below, after = self._around_foot(rows, tree, nodes)
        deeper, top, stand_in = np.full(len(rows), below), [], tree
        if stays_as == "top" and tree.children:
            top = [Graft(nodes, nodes + 1, np.zeros_like(nodes))]
            before = before._replace(start=before.start + 1)
        elif stays_as:
            foot = Graft(nodes, nodes + 1, deeper)
            stand_in = next(node for node, _ in tree.preorder() if node.is_foot)
        if stays_as and stand_in.name:
            self._bind(stand_in.name, rows, nodes)
        self._splice(rows, nodes, ends, *top, before, foot, Graft(nodes + 1, ends, deeper), after)

    def _in_tree(self, name: str, rows: Ints) -> Ints:
        nodes = self.named(name, rows)
        self.refuse(rows, nodes >= self.bounds[-1], f"`{name}` has already left the tree")
        return nodes

    def _bind(self, name: str, rows: Ints, nodes: Ints) -> None:
        self.names[name] = self.bound(name).copy()
        self.names[name][rows] = nodes

    def _emptied(self, nodes: Ints, least_depth: int) -> Ints:
        """The highest ancestor that has nothing but each node under it."""
        while True:
            above = moves.parent_of_only(self.shape, nodes)
            if not (climbs := (above != NONE) & (self.nodes.depth[nodes] > least_depth)).any():
                return nodes
            nodes = np.where(climbs, above, nodes)

    def _place(self, position: e.Position, rows: Ints) -> tuple[Ints, Ints]:
        """The node before which the new ones go, and their depth."""
        name, number, end = position.name, position.number, self.shape.end
        if not number:
            nodes = self._in_tree(name, rows)
            depth = self.nodes.depth.take(nodes)
            self.refuse(rows, depth == 0, f"`{name}` is the root, which can have no sister")
            return nodes if position.relation == "$+" else end.take(nodes), depth
        nodes = self.named(name, rows)
        place = nodes + 1 if number > 0 else end.take(nodes)
        if abs(number) > 1:
            neighbour = moves.nth_child(number - 1 if number > 0 else number + 1, self.shape, nodes)
            self.refuse(rows, neighbour == NONE, f"`{name}` has too few children for >{number}")
            place = end.take(neighbour) if number > 0 else neighbour
        return place, self.nodes.depth.take(nodes) + 1

    def _copied(self, rows: Ints, name: str, depth: Ints, replaced: "Ints | int" = NONE) -> Graft:
        """As in Tsurgeon, a copy that is to replace one of its own descendants lacks that."""
        tops, end = self.named(name, rows), self.shape.end
        ends = end.take(tops)
        is_inside = (tops < replaced) & (replaced < ends)
        cut, rest = (np.where(is_inside, own, ends) for own in (replaced, end[replaced]))
        starts, stops = np.column_stack([tops, rest]), np.column_stack([cut, ends])
        new = self.nodes.take(ranges(starts.ravel(), stops.ravel()))
        bounds = offsets((stops - starts).sum(1))
        new.is_moved[:], new.seat[bounds[:-1]] = True, NONE
        self._new, bounds = [new], bounds + len(self.nodes.label)
        return Graft(bounds[:-1], bounds[1:], depth - self.nodes.depth.take(tops))

    def _planted(self, rows: Ints, trees: Sequence[Any], depth: Ints) -> Graft:
        """New trees, whose names are bound."""
        nodes, depths = zip(*(own for tree in trees for own in tree.preorder()), strict=True)
        labels = np.tile(self._table.numbers([node.label for node in nodes]), len(rows))
        levels, nothing = np.tile(np.array(depths, np.int32), len(rows)), np.full_like(labels, NONE)
        self._new = [EditedNodes(labels, levels, nothing, nothing, np.zeros(len(labels), bool))]
        starts = len(self.nodes.label) + np.arange(len(rows)) * len(nodes)
        for place, node in enumerate(nodes):
            if node.name:
                self._bind(node.name, rows, starts + place)
        return Graft(starts, starts + len(nodes), depth)

    def _around_foot(
        self, rows: Ints, tree: e.NewTree, nodes: Ints
    ) -> tuple[Graft, Graft, int, Graft]:
        """A new tree in the nodes' place: what precedes its foot, that, its depth, and the rest."""
        start, stop, depth = self._planted(rows, [tree], self.nodes.depth.take(nodes))
        feet = ((at, below) for at, (node, below) in enumerate(tree.preorder()) if node.is_foot)
        place, below = next(feet, (0, 0))
        foot = start + place
        return (
            Graft(start, foot, depth),
            Graft(foot, foot + 1, depth),
            below,
            Graft(foot + 1, stop, depth),
        )

    def _remove(self, rows: Ints, nodes: Ints) -> None:
        self._splice(rows, nodes, self.shape.end.take(nodes))

    def _splice(self, rows: Ints, start: Ints, stop: Ints, *grafts: Graft) -> None:
        """In each row, put the grafts in the place of the sisters from `start` up to `stop`."""
        old, size = EditedNodes.join([self.nodes, *self._new]), len(self.nodes.label)
        growth = np.zeros(len(self.trees), np.int32)
        growth[rows] = (sum(own.stop - own.start for own in grafts) - (stop - start)) * (
            start <= self.bounds[-1]
        )
        # Only what has left a tree can be out of order.
        order = start.argsort(kind="stable")
        start, stop = start.take(order), stop.take(order)
        kept = Graft(end_to_end(0, stop[:-1]), start, np.zeros_like(start))
        runs = np.array([kept, *(np.take(own, order, 1) for own in grafts)]).transpose(1, 2, 0)
        gone = [start, stop, -old.depth.take(start, mode="clip")]
        starts, stops, deeper = np.hstack([runs.reshape(3, -1), [[stop[-1]], [size], [0]], gone])
        sources = ranges(starts, stops)
        new = old.take(sources)
        new.depth[:] += deeper.astype(new.depth.dtype).repeat(stops - starts)
        # Where a node now occurs twice, names go with the first, which is the one in the tree.
        places = np.empty(len(old.label), np.int32)
        places[sources[::-1]] = np.arange(len(sources), dtype=np.int32)[::-1]
        self.names = {name: pick(places, nodes) for name, nodes in self.names.items()}
        new.seat[places.take(start.compress(start < stop))] = NONE
        run_starts = offsets(stops - starts)[: runs[0].size + 1]
        firsts, afters = run_starts[1 :: 1 + len(grafts)], run_starts[:: 1 + len(grafts)][1:]
        takes_over = (start < stop) & (firsts < afters)
        new.seat[firsts[takes_over]] = old.seat.take(start[takes_over])
        self.nodes, self.bounds, self._new = new, self.bounds + offsets(growth), []
        vars(self).pop("shape", None)


OPERATIONS: dict[str, Any] = {
    **{verb: getattr(Surgery, verb) for verb in ("delete", "prune", "excise", "relabel")},
    **{verb: getattr(Surgery, verb) for verb in ("insert", "move", "moveprune", "replace")},
    "coindex": Surgery.coindex,
    "createSubtree": Surgery.create_subtree,
    "adjoin": Surgery.adjoin,
    "adjoinH": partial(Surgery.adjoin, stays_as="top"),
    "adjoinF": partial(Surgery.adjoin, stays_as="foot"),
}
