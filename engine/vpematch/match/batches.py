"""Working on a few rows at a time, so that memory does not grow with the ways that are tried."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from itertools import chain
from typing import TypeVar

import numpy as np

from vpematch import limits
from vpematch.arrays import Ints, distinct, run_starts
from vpematch.errors import LimitError
from vpematch.match.rows import Rows

Result = TypeVar("Result")

WAYS_AT_ONCE = 250_000
MOST_PIECES = 8

_can_split: ContextVar[bool] = ContextVar("can_split", default=False)


class TooManyRows(LimitError):
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(
            f"the pattern matches in more ways than the limit of {limits.BINDINGS:,};"
            " describe its nodes more narrowly, or name fewer of them"
        )


def check_rows(count: int, shrinks: bool = False) -> None:
    """Call before listing so many. `shrinks` says that a smaller batch would list fewer."""
    if count > limits.BINDINGS or (shrinks and count > WAYS_AT_ONCE and _can_split.get()):
        raise TooManyRows(count)


def batches(site: Ints, size: int) -> list[Ints]:
    """All rows, about so many at a time, without parting a run of equal `site`."""
    starts = run_starts(site).nonzero()[0]
    cuts = starts.take(starts.searchsorted(np.arange(size, len(site), size)), mode="clip")
    return np.split(np.arange(len(site)), distinct(cuts[cuts > 0]))


def in_batches(work: Callable[[Ints], Result], site: Ints) -> Iterator[Result]:
    """Do the work on all rows, in order, in as few batches as `check_rows` allows."""
    waiting = [(np.arange(len(site)), 1)]
    while waiting:
        rows, parts = waiting.pop()
        can_split = len(rows) > 1 and site[rows[0]] != site[rows[-1]]
        before = _can_split.set(bool(can_split))
        try:
            result = work(rows)
        except TooManyRows as error:
            if not can_split or (error.count > limits.BINDINGS and parts >= limits.BINDING_PARTS):
                raise
            count = min(max(error.count // WAYS_AT_ONCE + 1, 2), MOST_PIECES)
            pieces = batches(site.take(rows), -(-len(rows) // count))
            waiting += [(rows.take(piece), parts * len(pieces)) for piece in reversed(pieces)]
            continue
        finally:
            _can_split.reset(before)
        yield result


def joined(found_in_parts: Iterable[tuple[Ints, Rows]]) -> tuple[Ints, Rows]:
    origins, parts, total = [], [], 0
    for origin, found in found_in_parts:
        origins.append(origin)
        parts.append(found)
        check_rows(total := total + len(origin))
    return np.concatenate(origins), Rows.join(parts)


def regrouped(parts: Iterable[tuple[Ints, Rows]], size: int) -> Iterator[tuple[Ints, Rows]]:
    """The same matches about so many at a time. Those of one origin stay together."""
    waiting, total = [], 0
    for part in chain(parts, [None]):
        if part:
            waiting.append(part)
            total += len(part[0])
        if waiting and (part is None or total >= size):
            (origin, rows), waiting, total = joined(waiting), [], 0
            yield from ((origin.take(some), rows.take(some)) for some in batches(origin, size))
