"""Reading captures off the edges that lie on some complete match."""

from collections.abc import Sequence

import numpy as np

from vpematch.arrays import (
    NONE,
    Ints,
    distinct,
    end_to_end,
    number_rows,
    offsets,
    only,
    run_starts,
    spread,
)
from vpematch.match.batches import check_rows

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
    # Each vertex's edges in a row. A finished route waits on the first, from DONE to itself.
    order = sources.argsort(kind="stable")
    order = order.compress(run_starts(sources.take(order))) if first_only else order
    counts = np.bincount(end_to_end(DONE, sources.take(order)))
    ends, notes = _shortened(
        counts,
        end_to_end(DONE, ends.take(order)),
        [end_to_end(NONE, note.take(order)) for note in notes],
    )
    # Rows that start at one vertex have the same routes, so those are followed once.
    firsts = distinct(starts)
    owners, held = _followed(firsts, counts, ends, notes)
    bounds, own = offsets(np.bincount(owners, minlength=len(firsts))), firsts.searchsorted(starts)
    rows, rank = _listed(bounds.take(own + 1) - bounds.take(own))
    chosen = bounds.take(own.take(rows)) + rank
    return rows, [column.take(chosen) for column in held]


def _shortened(counts: Ints, ends: Ints, notes: list[Ints]) -> tuple[Ints, list[Ints]]:
    """The edges, each going on as far as there is no choice: by doubling, as routes may be long."""
    has_no_choice = counts == 1
    has_no_choice[DONE] = False
    onward = only(offsets(counts)[:-1], has_no_choice).take(ends)
    while len(edges := (onward != NONE).nonzero()[0]):
        following = onward.take(edges)
        for note in notes:
            note[edges] = _latest(note.take(edges), note.take(following))
        ends[edges], onward[edges] = ends.take(following), onward.take(following)
    return ends, notes


def _followed(at: Ints, counts: Ints, ends: Ints, notes: list[Ints]) -> tuple[Ints, list[Ints]]:
    """For each distinct route from these vertices: its row among them, and its notes."""
    rows, first_edge = np.arange(len(at)), offsets(counts)
    starts = known_apart = len(at)
    held = [np.full(len(at), NONE) for _ in notes]
    while at.any():
        old, rank = _listed(counts.take(at))
        edges = first_edge.take(at.take(old)) + rank
        rows, at = rows.take(old), ends.take(edges)
        held = [
            _latest(own.take(old), new.take(edges)) for own, new in zip(held, notes, strict=True)
        ]
        # Routes that have come together are dropped now and then, which takes a sort.
        if len(at) > 2 * known_apart or (len(at) > starts and not at.any()):
            kept = np.sort(number_rows([rows, at, *held])[0])
            rows, at, *held = (column.take(kept) for column in (rows, at, *held))
            known_apart = len(at)
    return rows, held


def _listed(counts: Ints) -> tuple[Ints, Ints]:
    check_rows(int(counts.sum()))
    return spread(counts)


def _latest(earlier: Ints, later: Ints) -> Ints:
    return np.where(later != NONE, later, earlier)
