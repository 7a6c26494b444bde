"""The graph of a sequence's run: a vertex for each state reached at each position."""

from typing import NamedTuple

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, distinct, end_to_end, number_rows, offsets, pick
from vpematch.language import patterns as p
from vpematch.match.relations.links import Links
from vpematch.match.sequences.automaton import State

DONE = 0
"""The vertex that every complete match ends in."""


class Edges(NamedTuple):
    sources: Ints
    ends: Ints
    via: Ints
    """The node consumed or, with no step, the slot where the match ends."""
    step: p.Step | None
    rank: tuple[int, int]
    """Among the edges from one vertex, the lower is preferred."""
    loops: bool


class Trellis:
    def __init__(self, slots: int) -> None:
        self.size = 1
        self._slots = slots
        self._vertices: dict[State, Ints] = {}
        self._order: dict[State, int] = {}
        self._waiting: dict[State, list[Ints]] = {}
        self._edges: list[Edges] = []

    def arrive(self, state: State, slots: Ints) -> Ints:
        """The vertex of the state at each slot; new ones wait to be left."""
        if state not in self._vertices:
            self._vertices[state], self._order[state] = (
                np.zeros(self._slots, np.int32),
                len(self._order),
            )
        vertices = self._vertices[state]
        found = vertices.take(slots)
        new = slots.compress(found == 0)
        if not len(new):
            return found
        new = distinct(new)
        vertices[new] = np.arange(self.size, self.size + len(new), dtype=np.int32)
        self.size += len(new)
        self._waiting.setdefault(state, []).append(new)
        return vertices.take(slots)

    def next_state(self) -> State | None:
        """The oldest, so that a loop is done before what follows it starts."""
        return min(self._waiting, key=self._order.__getitem__, default=None)

    def waiting_at(self, state: State) -> Ints:
        parts = self._waiting[state]
        return parts[0] if len(parts) == 1 else np.sort(np.concatenate(parts))

    def leave(self, state: State) -> tuple[Ints, Ints]:
        """The slots that wait at a state, and their vertices."""
        slots = self.waiting_at(state)
        del self._waiting[state]
        return slots, self._vertices[state].take(slots)

    def connect(
        self,
        sources: Ints,
        ends: Ints,
        nodes: Ints,
        step: p.Step,
        rank: tuple[int, int],
        loops: bool,
    ) -> None:
        self._edges.append(Edges(sources, ends, nodes, step, rank, loops))

    def finish(self, sources: Ints, slots: Ints, rank: int) -> None:
        self._edges.append(
            Edges(sources, np.full_like(sources, DONE), slots, None, (rank, 0), False)
        )

    def alive(self) -> Mask:
        """The vertices from which a match can be completed."""
        alive = np.zeros(self.size, bool)
        alive[DONE] = True
        # Edges mostly lead to later vertices, so one sweep backwards settles nearly all.
        for edges in reversed(self._edges):
            alive[edges.sources.compress(alive.take(edges.ends))] = True
            if edges.loops:
                _along_chains(edges, alive)
        sources = _joined([edges.sources for edges in self._edges])
        ends = _joined([edges.ends for edges in self._edges])
        frontier = distinct(sources.compress(alive.take(ends) > alive.take(sources)))
        if len(frontier):
            sources = sources.take(np.argsort(ends, kind="stable"))
            bounds = offsets(np.bincount(ends, minlength=self.size))
        while len(frontier):
            alive[frontier] = True
            _, earlier = Links.between(
                sources, bounds.take(frontier), bounds.take(frontier + 1)
            ).pairs()
            frontier = distinct(earlier.compress(~alive.take(earlier)))
        return alive

    def routes(
        self, starts: Ints, noted: list[p.Step | None], first_only: bool
    ) -> tuple[Ints, list[Ints]]:
        """Rows of `starts` that match, and for each noted step the last node that it consumed.

        A row comes once for each distinct choice of those nodes, the preferred one first.
        """
        alive = self.alive()
        ranked = sorted(self._edges, key=lambda edges: edges.rank)
        ends = _joined([edges.ends for edges in ranked])
        live = np.flatnonzero(alive.take(ends))
        sources = _joined([edges.sources for edges in ranked]).take(live)
        notes = [
            _joined([e.via if e.step == step else np.full(len(e.via), NONE) for e in ranked]).take(
                live
            )
            for step in noted
        ]
        rows = np.flatnonzero(alive.take(starts))
        # Rows that start at one vertex have the same routes, so those are followed once.
        firsts, start_of = number_rows([starts.take(rows)])
        follow = self._follow_one if first_only else self._follow_all
        owners, held = follow(
            np.arange(len(firsts)), starts.take(rows.take(firsts)), sources, ends.take(live), notes
        )
        bounds = offsets(np.bincount(owners, minlength=len(firsts)))
        shared = Links.between(
            np.arange(len(owners)), bounds.take(start_of), bounds.take(start_of + 1)
        )
        sharers, routes = shared.pairs()
        return rows.take(sharers), [column.take(routes) for column in held]

    def _follow_one(
        self, rows: Ints, starts: Ints, sources: Ints, ends: Ints, notes: list[Ints]
    ) -> tuple[Ints, list[Ints]]:
        """By doubling, so that rows which share a long route do not each walk it."""
        edge_from = np.full(self.size, NONE)
        # Of several values for one place, NumPy keeps the last.
        edge_from[sources[::-1].copy()] = np.arange(len(sources) - 1, -1, -1)
        onward = edge_from.take(ends)
        while onward.max(initial=NONE) != NONE:
            notes = [_latest(note, pick(note, onward)) for note in notes]
            onward = pick(onward, onward)
        return rows, [note.take(edge_from.take(starts)) for note in notes]

    def _follow_all(
        self, rows: Ints, at: Ints, sources: Ints, ends: Ints, notes: list[Ints]
    ) -> tuple[Ints, list[Ints]]:
        # A finished route waits on a last edge, from DONE to itself, and so keeps its place.
        bounds = offsets(np.bincount(sources, minlength=self.size) + (np.arange(self.size) == DONE))
        order = np.argsort(sources, kind="stable")
        ends = end_to_end(DONE, ends.take(order))
        notes = [end_to_end(NONE, note.take(order)) for note in notes]
        all_edges, held = np.arange(len(ends)), [np.full(len(rows), NONE) for _ in notes]
        while at.any():
            routes, edges = Links.between(all_edges, bounds.take(at), bounds.take(at + 1)).pairs()
            held = [
                _latest(old.take(routes), new.take(edges))
                for old, new in zip(held, notes, strict=True)
            ]
            columns = [rows.take(routes), ends.take(edges), *held]
            kept = np.sort(number_rows(columns)[0])
            rows, at, *held = (column.take(kept) for column in columns)
        return rows, held


def _joined(parts: list[Ints]) -> Ints:
    return np.concatenate([np.zeros(0, np.intp), *parts])


def _along_chains(edges: Edges, alive: Mask) -> None:
    """Where each edge leads to the next one's source, life passes back along the whole chain."""
    for sources, ends in ((edges.sources, edges.ends), (edges.sources[::-1], edges.ends[::-1])):
        linked = end_to_end(False, ends[1:] == sources[:-1])
        if linked.any():
            places = np.arange(1, len(sources) + 1)
            last_alive = np.maximum.accumulate(places * alive.take(sources))
            alive[sources.compress(last_alive >= np.maximum.accumulate(places * ~linked))] = True


def _latest(earlier: Ints, later: Ints) -> Ints:
    return np.where(later != NONE, later, earlier)
