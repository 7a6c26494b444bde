"""The graph of a sequence's run: a vertex for each state reached at each position."""

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, distinct, number_rows, offsets, pick, run_starts
from vpematch.language import patterns as p
from vpematch.match.links import Links

DONE = 0
"""The vertex that every complete match ends in."""


class Trellis:
    def __init__(self) -> None:
        self.size = 1
        self.steps: list[p.Step | None] = []
        self._batches: list[tuple[Ints, Ints, Ints, int]] = []

    def new_vertices(self, count: int) -> Ints:
        self.size += count
        return np.arange(self.size - count, self.size)

    def connect(self, sources: Ints, ends: Ints, via: Ints, step: p.Step | None, rank: int) -> None:
        """`via` is the node consumed or, with no step, the position where the match ends."""
        self._batches.append((sources, ends, via, rank))
        self.steps.append(step)

    def _column(self, which: int) -> Ints:
        return np.concatenate([np.zeros(0, np.intp), *(batch[which] for batch in self._batches)])

    def alive(self) -> Mask:
        """The vertices from which a match can be completed."""
        alive = np.zeros(self.size, bool)
        alive[DONE] = True
        # Edges mostly lead to later vertices, so one sweep backwards settles nearly all.
        for sources, ends, _, _ in reversed(self._batches):
            alive[sources.compress(alive.take(ends))] = True
        sources, ends = self._column(0), self._column(1)
        unsettled = np.flatnonzero(~alive.take(sources))
        sources, ends = sources.take(unsettled), ends.take(unsettled)
        frontier = distinct(sources.compress(alive.take(ends)))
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
        sources, ends, via = self._column(0), self._column(1), self._column(2)
        batch = np.repeat(np.arange(len(self.steps)), [len(each[0]) for each in self._batches])
        live = np.flatnonzero(alive.take(ends))
        rank = np.array([each[3] for each in self._batches], np.intp).take(batch.take(live))
        live = live.take(np.lexsort((via.take(live), rank, sources.take(live))))
        if first_only:
            live = live.compress(run_starts(sources.take(live)))
        sources, ends, via, batch = (column.take(live) for column in (sources, ends, via, batch))
        notes = [
            np.where(np.array([step == each for each in self.steps], bool).take(batch), via, NONE)
            for step in noted
        ]
        rows = np.flatnonzero(alive.take(starts))
        follow = self._follow_one if first_only else self._follow_all
        return follow(rows, starts.take(rows), sources, ends, notes)

    def _follow_one(
        self, rows: Ints, starts: Ints, sources: Ints, ends: Ints, notes: list[Ints]
    ) -> tuple[Ints, list[Ints]]:
        """By doubling, so that rows which share a long route do not each walk it."""
        edge_from = np.full(self.size, NONE)
        edge_from[sources] = np.arange(len(sources))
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
        ends, notes = np.append(DONE, ends), [np.append(NONE, note) for note in notes]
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


def _latest(earlier: Ints, later: Ints) -> Ints:
    return np.where(later != NONE, later, earlier)
