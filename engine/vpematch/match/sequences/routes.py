"""Reading captures off the edges that lie on some complete match."""

from collections.abc import Sequence

import numpy as np

from vpematch.arrays import NONE, Ints, distinct, end_to_end, number_rows, offsets, pick
from vpematch.match.relations.links import Links

DONE = 0
"""The vertex that every complete match ends in."""


def routes(
    starts: Ints, sources: Ints, ends: Ints, notes: Sequence[Ints], first_only: bool
) -> tuple[Ints, list[Ints]]:
    """Rows of `starts`, and the last of each of the edges' notes on the way from there to DONE.

    A row comes once for each distinct choice of notes. Earlier edges are preferred, and come first.
    """
    vertices = distinct(end_to_end(DONE, sources))
    starts, sources, ends = map(vertices.searchsorted, (starts, sources, ends))
    # Rows that start at one vertex have the same routes, so those are followed once.
    firsts = distinct(starts)
    follow = _follow_one if first_only else _follow_all
    owners, held = follow(len(vertices), np.arange(len(firsts)), firsts, sources, ends, [*notes])
    bounds, start_of = (
        offsets(np.bincount(owners, minlength=len(firsts))),
        firsts.searchsorted(starts),
    )
    shared = Links.between(np.arange(len(owners)), bounds.take(start_of), bounds.take(start_of + 1))
    sharers, chosen = shared.pairs()
    return sharers, [column.take(chosen) for column in held]


def _follow_one(
    size: int, rows: Ints, starts: Ints, sources: Ints, ends: Ints, notes: list[Ints]
) -> tuple[Ints, list[Ints]]:
    """By doubling, so that rows which share a long route do not each walk it."""
    edge_from = np.full(size, NONE)
    # Of several values for one place, NumPy keeps the last.
    edge_from[sources[::-1].copy()] = np.arange(len(sources) - 1, -1, -1)
    onward = edge_from.take(ends)
    while onward.max(initial=NONE) != NONE:
        notes = [_latest(note, pick(note, onward)) for note in notes]
        onward = pick(onward, onward)
    return rows, [note.take(edge_from.take(starts)) for note in notes]


def _follow_all(
    size: int, rows: Ints, at: Ints, sources: Ints, ends: Ints, notes: list[Ints]
) -> tuple[Ints, list[Ints]]:
    # A finished route waits on a last edge, from DONE to itself, and so keeps its place.
    bounds = offsets(np.bincount(sources, minlength=size) + (np.arange(size) == DONE))
    order = np.argsort(sources, kind="stable")
    ends = end_to_end(DONE, ends.take(order))
    notes = [end_to_end(NONE, note.take(order)) for note in notes]
    all_edges, held = np.arange(len(ends)), [np.full(len(rows), NONE) for _ in notes]
    while at.any():
        ways, edges = Links.between(all_edges, bounds.take(at), bounds.take(at + 1)).pairs()
        held = [
            _latest(old.take(ways), new.take(edges)) for old, new in zip(held, notes, strict=True)
        ]
        columns = [rows.take(ways), ends.take(edges), *held]
        kept = np.sort(number_rows(columns)[0])
        rows, at, *held = (column.take(kept) for column in columns)
    return rows, held


def _latest(earlier: Ints, later: Ints) -> Ints:
    return np.where(later != NONE, later, earlier)
