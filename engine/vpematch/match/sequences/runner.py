"""Running an automaton from all starting points in step. No state is at one position twice."""

from functools import partial
from typing import NamedTuple

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, distinct, ranges
from vpematch.bits import Bits, bits_of, flooded, moved, packed, slots_of, unpacked
from vpematch.language import patterns as p
from vpematch.match.binder import FIRST, Binder
from vpematch.match.sequences.automaton import State, Transition, first_state
from vpematch.match.sequences.edges import Arrows, Jumps, Shifts
from vpematch.match.sequences.tracks import Track
from vpematch.match.sequences.trellis import MANY_ROUNDS, Passage, Trellis
from vpematch.match.ways import Bindings, Ways, take_bindings
from vpematch.once import once, once_each


class Lanes(NamedTuple):
    """Where a sequence uses names, each row runs on its own copy of its tree's positions."""

    row: Ints
    position: Ints
    bindings: Bindings
    start: Ints
    """Each row's first slot, and then the number of slots."""


class Runner:
    """Runs sequences over slots, which are a track's positions or, with lanes, copies of them."""

    def __init__(
        self, binder: Binder, track: Track, skips: "Skips | None", lanes: Lanes | None = None
    ) -> None:
        self.binder, self.track, self.skips, self.lanes = binder, track, skips, lanes
        self._tree_start = lanes.start if lanes else track.tree_start
        self.size = int(self._tree_start[-1])
        self._looks: dict[p.Item, Bits] = {}
        self._last_listed: tuple[Bits, Ints] = 0, np.zeros(0, np.intp)

    def run(self, item: p.Item, slots: Ints) -> tuple[Trellis, Ints]:
        """The trellis, and where in it each slot starts, which is past any asides."""
        starts = self._landed(slots)
        return self._run(item, bits_of(starts, self.size)), starts

    def matches(self, item: p.Item, slots: Ints) -> Mask:
        trellis, starts = self.run(item, slots)
        return unpacked(trellis.matched(), self.size).take(starts)

    def whole_trees(self, slots: Ints) -> Ints:
        """All the slots of the trees that these are in."""
        following = distinct(self._tree_start.searchsorted(slots, "right"))
        return ranges(self._tree_start.take(following - 1), self._tree_start.take(following))

    def _widened(self, slots: Bits) -> Bits:
        """For a repeat that goes on and on. A slot that it never gets to changes no match."""
        return bits_of(self.whole_trees(slots_of(slots)), self.size)

    def _run(self, item: p.Item, starts: Bits) -> Trellis:
        trellis = Trellis(self.size, first_state(item), starts)
        while state := trellis.next_state():
            if trellis.rounds.get(state, 0) >= MANY_ROUNDS:
                trellis.arrive(state, self._widened(trellis.waiting_at(state)))
            elif state.loop:
                trellis.arrive(state, self._along_loop(state.loop, trellis.waiting_at(state)))
            self._leave(state, trellis)
        return trellis

    def _leave(self, state: State, trellis: Trellis) -> None:
        slots = trellis.leave(state)
        for transition in state.transitions:
            here = slots
            for guard in transition.guards:
                here = here and self._allowed(guard, here)
            if not here:
                continue
            if transition.step is None:
                trellis.finish(transition, here)
            elif self._shifts(transition):
                self._shift(transition, here, trellis)
            else:
                self._jump(transition, here, trellis)

    def _shifts(self, transition: Transition) -> bool:
        """Whether it always leads to the next slot."""
        return not (self.skips or self.lanes) and self.track.takes_one_position(transition)

    def _shift(self, transition: Transition, slots: Bits, trellis: Trellis) -> None:
        if (slots := self.track.fitting(transition, slots)) and transition.most_words != 0:
            passage = Passage(transition, transition.after_word)
            if (edges := trellis.edges.get(passage)) is None:
                edges = trellis.edges[passage] = Shifts(
                    self.track.stride, partial(self._arrows, transition)
                )
            assert isinstance(edges, Shifts)
            trellis.arrive(passage.after, edges.add(slots))

    def _jump(self, transition: Transition, slots: Bits, trellis: Trellis) -> None:
        arrows = self._arrows(transition, self._listed(slots))
        if transition.most_words is None:
            parts = {Passage(transition, transition.next): arrows} if len(arrows.ends) else {}
        else:
            first, stop = self.track.shard.word_span(arrows.via)
            widths = stop - first
            parts = {
                Passage(transition, transition.after(width), width): arrows.where(widths == width)
                for width in distinct(widths[widths <= transition.most_words]).tolist()
            }
        for passage, part in parts.items():
            edges = trellis.edges.setdefault(passage, Jumps(self.size))
            assert isinstance(edges, Jumps)
            trellis.arrive(passage.after, edges.add(part))

    def _listed(self, slots: Bits) -> Ints:
        """A state's transitions mostly ask for the same."""
        if slots != self._last_listed[0]:
            self._last_listed = slots, slots_of(slots)
        return self._last_listed[1]

    def _arrows(self, transition: Transition, slots: Ints) -> Arrows:
        rows, nodes = self._ahead(transition, slots)
        sources = slots.take(rows)
        reached = sources + self.track.strides(transition, self._positions(sources), nodes)
        return Arrows(sources, self._landed(reached), nodes)

    def _positions(self, slots: Ints) -> Ints:
        return self.lanes.position.take(slots) if self.lanes else slots

    def _landed(self, slots: Ints) -> Ints:
        return slots if self.skips is None else slots + self.skips.jumps(self._positions(slots))

    def _along_loop(self, loop: Transition, slots: Bits) -> Bits:
        """At least the slots that a loop reaches, so that the state's other ways are tried once."""
        if self._shifts(loop):
            track, fresh = self.track, slots
            for _ in range(MANY_ROUNDS):
                if not (fresh := moved(track.fitting(loop, fresh), track.stride)):
                    return slots
                both = slots | flooded(fresh, track.known_to_fit(loop), track.stride)
                slots, fresh = both, both ^ slots
            return slots | self._widened(fresh)
        seen, frontier = unpacked(slots, self.size), self._listed(slots)
        for _ in range(MANY_ROUNDS):
            ends = self._arrows(loop, frontier).ends
            if not len(frontier := distinct(ends.compress(~seen.take(ends)))):
                return packed(seen)
            seen[frontier] = True
        seen[self.whole_trees(frontier)] = True
        return packed(seen)

    def _allowed(self, guard: p.Look | p.Edge, slots: Bits) -> Bits:
        if isinstance(guard, p.Edge):
            return slots & (self._lanes_edges if self.lanes else self.track.edges)
        if not _may_run_far(guard.item):
            found = self._run(guard.item, slots).matched()
        else:
            # It is decided for all slots at once, or time would be quadratic.
            if guard.item not in self._looks:
                self._looks[guard.item] = self._run(guard.item, (1 << self.size) - 1).matched()
            found = slots & self._looks[guard.item]
        return slots ^ found if guard.negated else found

    @once
    def _lanes_edges(self) -> Bits:
        return packed(self.track.unit(self._positions(np.arange(self.size))) == NONE)

    def _ahead(self, transition: Transition, slots: Ints) -> tuple[Ints, Ints]:
        step, positions = transition.step, self._positions(slots)
        if not (self.lanes and step and step.uses):
            return self.track.ahead(transition, positions)
        lanes = self.lanes.row.take(slots)
        if step.node.same_as:
            nodes = Ways.of(lanes, self.lanes.bindings).column(step.node.same_as)
            rows = ((nodes != NONE) & self.track.start_at(nodes, positions)).nonzero()[0]
            nodes = nodes.take(rows)
        else:
            rows, nodes = self.track.ahead(transition, positions)
        bindings = take_bindings(self.lanes.bindings, lanes.take(rows))
        kept = self.binder.match(step.node, nodes, bindings, FIRST).origin
        return rows.take(kept), nodes.take(kept)


@once_each
def _may_run_far(item: p.Item) -> bool:
    return any(isinstance(term, p.Repeat | p.Look) for term in item.walk())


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
            self._find(self._runner.whole_trees(positions.compress(~known)))
        return self._jumps.take(positions)

    def _find(self, positions: Ints) -> None:
        self._known[positions] = True
        trellis, starts = self._runner.run(self._aside, positions)
        rows, (ends,) = trellis.routes(starts, [None], first_only=True)
        positions = positions.take(rows)
        self._jumps[positions] = ends - positions
        while (further := self._jumps.take(positions + self._jumps.take(positions))).any():
            self._jumps[positions] += further
