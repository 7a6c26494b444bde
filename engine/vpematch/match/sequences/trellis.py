"""The graph of a sequence's run: the slots at which each state is reached, and its edges."""

from typing import NamedTuple

import numpy as np

from vpematch.arrays import NONE, Ints, distinct, end_to_end
from vpematch.bits import Bits, bits_of, slots_of, unpacked
from vpematch.language import patterns as p
from vpematch.match.sequences.automaton import State, Transition
from vpematch.match.sequences.edges import Jumps, Shifts, leading_to
from vpematch.match.sequences.routes import DONE, routes

MANY_ROUNDS = 16
"""A round of a repeat takes time in proportion to the shard, so their number must be bounded."""


class Passage(NamedTuple):
    """A transition, with the state that it leads to when it takes so many words of a budget."""

    transition: Transition
    after: State
    width: int = 0


class Trellis:
    def __init__(self, size: int, first: State, starts: Bits) -> None:
        self._size, self._first, self._starts = size, first, starts
        self.edges: dict[Passage, Shifts | Jumps] = {}
        self._reached, self._waiting, self._order = {first: starts}, {first: starts}, {first: 0}
        self._finished: dict[Transition, Bits] = {}
        self.rounds: dict[State, int] = {}
        """How often each state has been left."""

    def arrive(self, state: State, slots: Bits) -> None:
        """Those at which the state is new wait to be left."""
        old = self._reached.get(state)
        if old is None:
            self._order[state] = len(self._order)
            self._reached[state] = self._waiting[state] = slots
        elif (both := old | slots) != old:
            self._reached[state] = both
            self._waiting[state] = self._waiting.get(state, 0) | both ^ old

    def next_state(self) -> State | None:
        """The oldest, so that a loop is done before what follows it starts."""
        return min(self._waiting, key=self._order.__getitem__) if self._waiting else None

    def waiting_at(self, state: State) -> Bits:
        return self._waiting[state]

    def leave(self, state: State) -> Bits:
        self.rounds[state] = self.rounds.get(state, 0) + 1
        return self._waiting.pop(state)

    def finish(self, transition: Transition, slots: Bits) -> None:
        self._finished[transition] = self._finished.get(transition, 0) | slots

    def matched(self) -> Bits:
        """The starts from which a match can be completed."""
        return self._alive().get(self._first, 0) & self._starts

    def routes(
        self, starts: Ints, noted: list[p.Step | None], first_only: bool
    ) -> tuple[Ints, list[Ints]]:
        """Rows of `starts` that match, and for each noted step the last node that it consumed.

        None stands for the slot where the match ends. A row comes once for each distinct choice of
        those nodes, the preferred one first.
        """
        alive = self._alive()
        rows = unpacked(alive.get(self._first, 0), self._size).take(starts).nonzero()[0]
        if not len(rows):
            return rows, [rows] * len(noted)
        live = []
        for (transition, after, width), edges in self.edges.items():
            if after in alive and (arrows := edges.into(alive[after], transition.step in noted)):
                ends = self._vertices(after, arrows.ends)
                live.append(
                    ((transition.rank, -width), transition, arrows.sources, ends, arrows.via)
                )
        for transition, bits in self._finished.items():
            slots = slots_of(bits)
            live.append(((transition.rank, 0), transition, slots, np.full_like(slots, DONE), slots))
        _, transitions, sources, targets, via = zip(
            *sorted(live, key=lambda own: own[0]), strict=True
        )
        sizes, consumed = list(map(len, sources)), np.concatenate(via)
        notes = [
            np.where(np.repeat([own.step == step for own in transitions], sizes), consumed, NONE)
            for step in noted
        ]
        states = np.repeat([self._vertices(own.state, 0) for own in transitions], sizes)
        firsts = self._vertices(self._first, starts.take(rows))
        vertices = states + np.concatenate(sources), np.concatenate(targets)
        sharers, held = routes(firsts, *vertices, notes, first_only)
        return rows.take(sharers), held

    def _vertices(self, state: State, slots: "Ints | int") -> Ints:
        vertices: Ints = np.add(slots, DONE + 1 + self._order[state] * self._size, dtype=np.int64)
        return vertices

    def _alive(self) -> dict[State, Bits]:
        """For each state, the slots from which a match can be completed."""
        alive: dict[State, Bits] = {}
        for transition, slots in self._finished.items():
            alive[transition.state] = alive.get(transition.state, 0) | slots
        arriving: dict[State, list[tuple[State, Shifts | Jumps]]] = {}
        for (transition, after, _), edges in self.edges.items() if alive else ():
            own = arriving.setdefault(after, [])
            own.insert(0 if transition.state is after else len(own), (transition.state, edges))
        waiting = dict(alive)
        for _ in range(MANY_ROUNDS * len(self._order)):
            if not waiting:
                return alive
            # Edges mostly lead to later states, so going backwards visits most of them once.
            fresh = waiting.pop(state := max(waiting, key=self._order.__getitem__))
            for place, (source, edges) in enumerate(arriving.get(state, ())):
                old = alive.get(source, 0)
                if (both := old | edges.before(fresh, source is state)) != old:
                    alive[source] = both
                    if source is state and not place:
                        fresh |= both ^ old
                    else:
                        waiting[source] = waiting.get(source, 0) | both ^ old
        return self._alive_by_listing(alive) if waiting else alive

    def _alive_by_listing(self, alive: dict[State, Bits]) -> dict[State, Bits]:
        """From those known so far: the rest at once, however often a repeat goes round."""
        sources = [self._vertices(state, slots_of(slots)) for state, slots in alive.items()]
        ends = [np.full_like(own, DONE) for own in sources]
        for (transition, after, _), edges in self.edges.items():
            if arrows := edges.into(self._reached[after]):
                sources.append(self._vertices(transition.state, arrows.sources))
                ends.append(self._vertices(after, arrows.ends))
        vertices = distinct(end_to_end(DONE, *sources, *ends))
        numbered = (vertices.searchsorted(np.concatenate(own)) for own in (sources, ends))
        vertices = vertices.compress(leading_to(vertices == DONE, *numbered))
        numbers, slots = np.divmod(vertices - self._vertices(self._first, 0), self._size)
        return {
            state: bits_of(slots.compress(numbers == number), self._size)
            for state, number in self._order.items()
        }
