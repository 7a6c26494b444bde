"""Array types and the few array idioms that every stage uses."""

from typing import Any, TypeAlias

import numpy as np

# Quoted, so that start-up does not pay for numpy.typing.
Ints: TypeAlias = "np.ndarray[Any, np.dtype[Any]]"
Floats: TypeAlias = "np.ndarray[Any, np.dtype[np.float64]]"
Mask: TypeAlias = "np.ndarray[Any, np.dtype[np.bool_]]"

NONE = -1
"""In an array of nodes, words or codes: there is none."""


def spread(counts: Ints) -> tuple[Ints, Ints]:
    """Give row i `counts[i]` places; return each place's row, and its rank within that row."""
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) - (np.cumsum(counts) - counts).take(rows)


def run_starts(values: Ints) -> Mask:
    """Which values differ from the one before."""
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def distinct(values: Ints) -> Ints:
    """Sorted, without repeats; several times quicker than `np.unique`, which hashes."""
    ordered = np.sort(values)
    return ordered.compress(run_starts(ordered))


def offsets(counts: Ints) -> Ints:
    """Running totals from 0, one longer than `counts`."""
    totals = np.zeros(len(counts) + 1, np.int32)
    np.cumsum(counts, out=totals[1:])
    return totals


def pick(values: Ints, places: Ints) -> Ints:
    """`values[places]`, with NONE wherever the place is NONE."""
    if not len(values):
        return np.full(len(places), NONE)
    return np.where(places >= 0, values.take(places), np.intp(NONE))
