"""Running an automaton from all starting points in step. No state is at one position twice."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, distinct, marks, spread
from vpematch.language import patterns as p
from vpematch.match.binder import FIRST, Binder
from vpematch.match.sequences.automaton import State, Transition, first_state
from vpematch.match.sequences.tracks import Track
from vpematch.match.sequences.trellis import Trellis
from vpematch.match.ways import Bindings, Ways, take_bindings


class Lanes(NamedTuple):
    """Where a sequence uses names, each row runs on its own copy of its tree's positions."""

    row: Ints
    position: Ints
    bindings: Bindings


class Runner:
    """Runs sequences over slots, which are a track's positions or, with lanes, copies of them."""

    def __init__(
        self, binder: Binder, track: Track, skips: "Skips | None", lanes: Lanes | None = None
    ) -> None:
        self.binder, self.track, self.skips, self.lanes = binder, track, skips, lanes
        self.size = len(lanes.row if lanes else track)
        self._looks: dict[p.Item, Mask] = {}

    def run(self, item: p.Item, slots: Ints) -> tuple[Trellis, Ints]:
        """The trellis, and the vertex at which each slot starts."""
        trellis = Trellis(self.size)
        starts = trellis.arrive(first_state(item), self._landed(slots))
        while state := trellis.next_state():
            if state.loop:
                trellis.arrive(state, self._along_loop(state.loop, trellis.waiting_at(state)))
            self._leave(state, trellis)
        return trellis, starts

    def matches(self, item: p.Item, slots: Ints) -> Mask:
        trellis, starts = self.run(item, slots)
        return trellis.alive().take(starts)

    def openings(self, item: p.Item, slots: Ints) -> Ints:
        """At least all of these slots from which a match starts."""
        transitions = first_state(item).transitions
        if self.skips is not None or not all(each.step for each in transitions):
            return slots
        opening = [self.track.ahead(each, self._positions(slots))[0] for each in transitions]
        return slots.take(distinct(np.concatenate(opening)))

    def _leave(self, state: State, trellis: Trellis) -> None:
        slots, vertices = trellis.leave(state)
        # The loop goes first, so that a sweep backwards comes to it after its exits.
        for rank, transition in sorted(
            enumerate(state.transitions), key=lambda t: t[1] is not state.loop
        ):
            here, sources = slots, vertices
            for guard in transition.guards:
                allowed = self._allows(guard, here)
                here, sources = here.compress(allowed), sources.compress(allowed)
            if transition.step is None:
                trellis.finish(sources, here, rank)
                continue
            for after, width, rows, nodes in self._consumed(transition, here):
                start = here.take(rows)
                reached = start + self.track.strides(transition, self._positions(start), nodes)
                ends = trellis.arrive(after, self._landed(reached))
                trellis.connect(
                    sources.take(rows), ends, nodes, transition.step, (rank, -width), after is state
                )

    def _positions(self, slots: Ints) -> Ints:
        return self.lanes.position.take(slots) if self.lanes else slots

    def _landed(self, slots: Ints) -> Ints:
        return slots if self.skips is None else slots + self.skips.jumps(self._positions(slots))

    def _along_loop(self, loop: Transition, slots: Ints) -> Ints:
        """The slots that a loop would otherwise reach one round at a time."""
        positions = self._positions(slots)
        furthest = self.track.runs(loop, positions)
        if furthest is None:
            return slots
        ends = slots + furthest - positions
        first, last = np.minimum(slots, ends), np.maximum(slots, ends)
        # Runs that overlap are listed once.
        first[1:] = np.maximum(first[1:], last[:-1] + 1)
        rows, offset = spread(np.maximum(last - first + 1, 0))
        return self._landed(first.take(rows) + offset)

    def _allows(self, guard: p.Look | p.Edge, slots: Ints) -> Mask:
        if isinstance(guard, p.Edge):
            at_edge: Mask = self.track.unit(self._positions(slots)) == NONE
            return at_edge
        if guard.item not in self._looks:
            if not any(isinstance(term, p.Repeat | p.Look) for term in guard.item.walk()):
                return np.not_equal(self.matches(guard.item, slots), guard.negated)
            # One that can run far is decided for all slots at once, or time would be quadratic.
            openings = self.openings(guard.item, np.arange(self.size))
            self._looks[guard.item] = marks(openings[self.matches(guard.item, openings)], self.size)
        return np.not_equal(self._looks[guard.item].take(slots), guard.negated)

    def _consumed(
        self, transition: Transition, slots: Ints
    ) -> Iterator[tuple[State, int, Ints, Ints]]:
        """Each state that comes next, with the width, the rows and the nodes that lead there."""
        rows, nodes = self._ahead(transition, slots)
        if transition.most_words is None:
            if len(rows):
                yield transition.next, 0, rows, nodes
            return
        first, stop = self.track.shard.word_span(nodes)
        widths = stop - first
        for width in distinct(widths[widths <= transition.most_words]).tolist():
            yield transition.after(width), width, rows[widths == width], nodes[widths == width]

    def _ahead(self, transition: Transition, slots: Ints) -> tuple[Ints, Ints]:
        step, positions = transition.step, self._positions(slots)
        if not (self.lanes and step and step.uses):
            return self.track.ahead(transition, positions)
        lanes = self.lanes.row.take(slots)
        if step.node.same_as:
            nodes = Ways.of(lanes, self.lanes.bindings).column(step.node.same_as)
            rows = np.flatnonzero((nodes != NONE) & self.track.start_at(nodes, positions))
            nodes = nodes.take(rows)
        else:
            rows, nodes = self.track.ahead(transition, positions)
        bindings = take_bindings(self.lanes.bindings, lanes.take(rows))
        kept = self.binder.match(step.node, nodes, bindings, FIRST).origin
        return rows.take(kept), nodes.take(kept)


class Skips:
    """How far to jump from a position to get past all the asides that start there.

    A tree's asides are found when a sequence first enters it.
    """

    def __init__(self, runner: Runner, aside: p.Item) -> None:
        self._runner, self._aside = runner, aside
        self._jumps = np.zeros(runner.size, np.int32)
        self._known = np.zeros(runner.size, bool)

    def jumps(self, positions: Ints) -> Ints:
        known = self._known.take(positions)
        if not known.all():
            bounds = self._runner.track.tree_start
            trees = distinct(bounds.searchsorted(positions.compress(~known), "right") - 1)
            rows, offset = spread(bounds.take(trees + 1) - bounds.take(trees))
            self._find(bounds.take(trees).take(rows) + offset)
        return self._jumps.take(positions)

    def _find(self, positions: Ints) -> None:
        self._known[positions] = True
        positions = self._runner.openings(self._aside, positions)
        trellis, starts = self._runner.run(self._aside, positions)
        rows, (ends,) = trellis.routes(starts, [None], first_only=True)
        positions = positions.take(rows)
        self._jumps[positions] = ends - positions
        while (further := self._jumps.take(positions + self._jumps.take(positions))).any():
            self._jumps[positions] += further
