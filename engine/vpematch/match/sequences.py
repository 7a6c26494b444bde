"""Sequences, run from all starting points in step. No state is visited twice at one position."""

from typing import NamedTuple

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, distinct, offsets, spread
from vpematch.language import patterns as p
from vpematch.match.automaton import State, Transition, check_size, transitions
from vpematch.match.binder import FIRST, Binder
from vpematch.match.links import check_rows
from vpematch.match.tracks import SisterTrack, Track, WordTrack
from vpematch.match.trellis import DONE, Trellis
from vpematch.match.ways import Bindings, Ways, take_bindings


class Lanes(NamedTuple):
    """Where a sequence uses names, each row runs on its own copy of its tree's positions."""

    row: Ints
    position: Ints
    bindings: Bindings


class Runner:
    """Runs sequences over slots, which are a track's positions or, with lanes, copies of them."""

    def __init__(
        self, binder: Binder, track: Track, skips: "Ints | None", lanes: Lanes | None = None
    ) -> None:
        self.binder, self.track, self.skips, self.lanes = binder, track, skips, lanes
        self.size = len(lanes.row if lanes else track)
        self._looks: dict[p.Item, Mask] = {}

    def run(self, item: p.Item, slots: Ints) -> tuple[Trellis, Ints]:
        """The trellis, and the vertex at which each slot starts."""
        trellis = Trellis()
        vertices: dict[State, Ints] = {}
        waiting: dict[State, list[Ints]] = {}

        def arrive(state: State, slots: Ints) -> Ints:
            if state not in vertices:
                vertices[state] = np.zeros(self.size, np.int32)
                check_size(len(vertices))
            if self.skips is not None:
                slots = slots + self.skips.take(self._positions(slots))
            new = distinct(slots.compress(vertices[state].take(slots) == 0))
            if len(new):
                vertices[state][new] = trellis.new_vertices(len(new))
                waiting.setdefault(state, []).append(new)
            return vertices[state].take(slots)

        starts = arrive((item,), slots)
        while waiting:
            state = next(iter(waiting))
            slots = np.concatenate(waiting.pop(state))
            for rank, transition in enumerate(transitions(state)):
                here = self._guarded(transition, slots)
                if transition.step is None:
                    ends = np.full(len(here), DONE)
                    trellis.connect(vertices[state].take(here), ends, here, None, rank)
                    continue
                for after, came_from, nodes in self._consumed(transition, here):
                    reached = came_from + self.track.beyond(nodes) - self._positions(came_from)
                    sources = vertices[state].take(came_from)
                    trellis.connect(sources, arrive(after, reached), nodes, transition.step, rank)
        return trellis, starts

    def matches(self, item: p.Item, slots: Ints) -> Mask:
        trellis, starts = self.run(item, slots)
        return trellis.alive().take(starts)

    def _positions(self, slots: Ints) -> Ints:
        return self.lanes.position.take(slots) if self.lanes else slots

    def _guarded(self, transition: Transition, slots: Ints) -> Ints:
        for guard in transition.guards:
            if isinstance(guard, p.Edge):
                slots = slots.compress(self.track.unit(self._positions(slots)) == NONE)
                continue
            if guard.item not in self._looks:
                self._looks[guard.item] = self.matches(guard.item, np.arange(self.size))
            slots = slots.compress(self._looks[guard.item].take(slots) != guard.negated)
        return slots

    def _consumed(self, transition: Transition, slots: Ints) -> list[tuple[State, Ints, Ints]]:
        """For each state that comes next: the slots that get there, and the nodes they consume."""
        step = transition.step
        assert step
        rows, nodes = self.track.ahead(step, self._positions(slots))
        slots = slots.take(rows)
        if self.lanes and step.uses:
            bindings = take_bindings(self.lanes.bindings, self.lanes.row.take(slots))
            rows = self.binder.bind(step.node, nodes, bindings, FIRST).origin
            slots, nodes = slots.take(rows), nodes.take(rows)
        if transition.most_words is None:
            return [(transition.rest, slots, nodes)] if len(slots) else []
        first, stop = self.track.shard.word_span(nodes)
        widths = stop - first
        return [
            (transition.after(width), slots[widths == width], nodes[widths == width])
            for width in distinct(widths[widths <= transition.most_words]).tolist()
        ]


class Sequences:
    def __init__(self, binder: Binder) -> None:
        self.binder = binder
        self._tracks: dict[str, Track] = {}
        self._runners: dict[tuple[str, p.Item | None], Runner] = {}

    def holds(self, sequence: p.Sequence, nodes: Ints) -> Mask:
        runner = self._runner(sequence.operator, sequence.skipping)
        return runner.matches(sequence.body, _starts(runner.track, sequence, nodes))

    def ways(self, sequence: p.Sequence, nodes: Ints, bindings: Bindings, first_only: bool) -> Ways:
        runner = self._runner(sequence.operator, sequence.skipping)
        slots = _starts(runner.track, sequence, nodes)
        if sequence.uses:
            runner, slots = self._in_lanes(runner, nodes, slots, bindings)
        named = list(dict.fromkeys(_named_steps(sequence.body)))
        if not named:
            return Ways.of(np.flatnonzero(runner.matches(sequence.body, slots)), bindings)
        trellis, starts = runner.run(sequence.body, slots)
        rows, consumed = trellis.routes(starts, [*named], first_only)
        ways = Ways.of(rows, bindings)
        for step, column in zip(named, consumed, strict=True):
            used, unused = np.flatnonzero(column != NONE), np.flatnonzero(column == NONE)
            bound = self.binder.bind(step.node, column.take(used), ways.take(used).bindings, FIRST)
            ways = ways.continued(Ways.merged([bound.traced(used), Ways.of(unused, ways.bindings)]))
        return ways

    def _in_lanes(
        self, runner: Runner, nodes: Ints, starts: Ints, bindings: Bindings
    ) -> tuple[Runner, Ints]:
        track, trees = runner.track, self.binder.shard.tree_of.take(nodes)
        first, sizes = track.tree_start.take(trees), np.diff(track.tree_start).take(trees)
        check_rows(int(sizes.sum()))
        row, place = spread(sizes)
        lanes = Lanes(row, first.take(row) + place, bindings)
        return Runner(self.binder, track, runner.skips, lanes), offsets(sizes)[:-1] + starts - first

    def _runner(self, operator: str, skipping: p.Item | None) -> Runner:
        operator = "$+" if operator == "<" else operator
        if operator not in self._tracks:
            kind = SisterTrack if operator[0] == "$" else WordTrack
            self._tracks[operator] = kind(self.binder.sieve, operator in (",", "$-"))
        if (operator, skipping) not in self._runners:
            skips = _skips(self._runner(operator, None), skipping) if skipping else None
            self._runners[operator, skipping] = Runner(self.binder, self._tracks[operator], skips)
        return self._runners[operator, skipping]


def _starts(track: Track, sequence: p.Sequence, nodes: Ints) -> Ints:
    inside = sequence.operator == "<" and isinstance(track, SisterTrack)
    return track.inside(nodes) if inside else track.beyond(nodes)  # type: ignore[attr-defined]


def _skips(runner: Runner, aside: p.Item) -> Ints:
    """How far to jump from each position, to get past all the asides that start there."""
    positions = np.arange(runner.size)
    trellis, starts = runner.run(aside, positions)
    rows, (ends,) = trellis.routes(starts, [None], first_only=True)
    landing = positions.copy()
    landing[rows] = ends
    while not np.array_equal(further := landing.take(landing.take(rows)), landing.take(rows)):
        landing[rows] = further
    return landing - positions


def _named_steps(item: p.Item) -> list[p.Step]:
    if isinstance(item, p.Step):
        return [item] if item.declares else []
    parts = () if isinstance(item, p.Look) else item.parts
    return [step for part in parts for step in _named_steps(part)]  # type: ignore[arg-type]
