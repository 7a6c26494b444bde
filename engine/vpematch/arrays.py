"""Array types and the few array idioms that every stage uses."""

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Any, TypeAlias

import numpy as np

# Quoted, so that start-up does not pay for numpy.typing.
Ints: TypeAlias = "np.ndarray[Any, np.dtype[Any]]"
Floats: TypeAlias = "np.ndarray[Any, np.dtype[np.float64]]"
Mask: TypeAlias = "np.ndarray[Any, np.dtype[np.bool_]]"

NONE = -1
"""In an array of nodes, words or codes: there is none."""
FEW_ROWS = 100
"""Up to so many, packing columns into one key takes longer than sorting by each."""
# NumPy takes longer to convert a Python number than to work on a sentence's array.
_ONE, _SIGN_BIT = np.array(1, np.int8), np.array(63, np.intp)


def spread(counts: Ints) -> tuple[Ints, Ints]:
    """Give row i `counts[i]` places; return each place's row, and its rank within that row."""
    rows = np.arange(len(counts)).repeat(counts)
    return rows, np.arange(len(rows)) - (counts.cumsum() - counts).take(rows)


def ranges(starts: Ints, stops: Ints) -> Ints:
    """The numbers from each start up to its stop, one run after another."""
    sizes = stops - starts
    numbers: Ints = (stops - sizes.cumsum(dtype=np.intp)).repeat(sizes)
    numbers += np.arange(len(numbers))
    return numbers


def end_to_end(*parts: Any) -> Ints:
    """Arrays and single values as one array. A Python number takes the arrays' type."""
    return np.concatenate(parts, axis=None)


def run_starts(values: Ints) -> Mask:
    """Which values differ from the one before."""
    starts = np.empty(len(values), bool)
    starts[:1] = True
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def distinct(values: Ints) -> Ints:
    """Sorted, without repeats; several times quicker than `np.unique`, which hashes."""
    ordered = values.copy()
    ordered.sort()
    return ordered.compress(run_starts(ordered))


def offsets(counts: Ints) -> Ints:
    """Running totals from 0, one longer than `counts`."""
    totals = np.zeros(len(counts) + 1, np.int32)
    np.add.accumulate(counts, dtype=totals.dtype, out=totals[1:])
    return totals


def pick(values: Ints, places: Ints) -> Ints:
    """`values[places]`, with NONE wherever the place is NONE."""
    if not len(values):
        return np.full(len(places), NONE)
    # NONE has every bit set. This is five times as quick as `np.where`, which branches.
    picked: Ints = values.take(places) | places >> _SIGN_BIT
    return picked


def marks(places: Ints, size: int) -> Mask:
    """A table that is true at these places. It has a last, false entry for NONE to land on."""
    table = np.zeros(size + 1, bool)
    table[places] = True
    table[NONE] = False
    return table


def places_in(rows: Ints, size: int) -> Ints:
    """For each number below `size`, its place among these rows, or NONE."""
    places = np.full(size, NONE)
    places[rows] = np.arange(len(rows))
    return places


def only(values: Ints, wanted: Mask) -> Ints:
    """The values, with NONE wherever they are not wanted."""
    kept: Ints = values | wanted - _ONE
    return kept


def ranks(ordered: Ints, values: Ints, size: int) -> Ints:
    """How many of `ordered` are below each value; all lie in 0..size."""
    if len(values) * 16 < size:
        return ordered.searchsorted(values)
    gaps = np.diff(ordered, prepend=-1, append=size)
    return np.repeat(np.arange(len(gaps), dtype=np.int32), gaps).take(values)


def number_rows(columns: Sequence[Ints]) -> tuple[Ints, Ints]:
    """Group equal rows: each group's first row, in sorted order, and each row's group."""
    keys = _packed(columns) if len(columns[0]) > FEW_ROWS else columns
    order = keys[0].argsort(kind="stable") if len(keys) == 1 else np.lexsort(keys[::-1])
    starts = reduce(or_, [run_starts(key.take(order)) for key in keys])
    groups = np.empty(len(order), np.intp)
    groups[order] = starts.cumsum() - 1
    return order.compress(starts), groups


def _packed(columns: Sequence[Ints]) -> list[Ints]:
    """Fewer columns that sort the same way, since each costs a pass of the sort."""
    keys: list[Ints] = []
    room = 0
    for column in columns:
        whole = column.dtype.kind == "i" and len(column) > 0
        low = int(column.min()) if whole else 0
        span = int(column.max()) - low + 1 if whole else 2**63
        if span <= room:
            keys[-1], room = keys[-1] * span + (column.astype(np.int64) - low), room // span
        else:
            keys.append(column.astype(np.int64) - low if whole else column)
            room = 2**62 // span
    return keys
