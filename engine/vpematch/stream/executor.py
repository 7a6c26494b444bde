"""The one way to run work side by side: in this process, on its cores, or on a Dask cluster."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Self, TypeVar

if TYPE_CHECKING:
    from vpematch.stream.pools import Pool

T = TypeVar("T")
Item = TypeVar("Item")


class Executor:
    """Runs calls on `jobs` cores, or on the cluster at `scheduler`, until its `with` block ends.

    With one job, calls run in this thread. With more they run on threads, which share our memory,
    unless `forked` names the function that most of them call. Then, where a fork is safe, the
    workers are forks that inherit that function.
    """

    def __init__(
        self, jobs: int | None = None, scheduler: str | None = None, forked: object = None
    ) -> None:
        jobs = jobs or usable_cores()
        self._exits = ExitStack()
        self.pool: Pool | None = None
        if scheduler or jobs > 1:
            # These imports would be a twentieth of a small search.
            from vpematch.stream.pools import open_pool

            self.pool = open_pool(jobs, scheduler, forked, self._exits)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def submit(self, function: Callable[..., T], *arguments: object) -> Callable[[], T]:
        """Set a call going. The result is a function, to be called once, that waits for it."""
        if self.pool is None:
            return partial(function, *arguments)
        return self.pool.submit(function, *arguments).result

    def submit_apart(self, function: Callable[..., T], *arguments: object) -> Callable[[], T]:
        """The same for a call that would gain nothing from a thread, as a parser's would not."""
        if self.pool is None:
            return partial(function, *arguments)
        return self.pool.submit_apart(function, *arguments).result

    def ahead(self, submissions: Iterable[T]) -> Iterator[T]:
        """Run an iterator that submits calls, just far enough ahead to keep the workers busy."""
        return iter(submissions) if self.pool is None else self.pool.ahead(submissions)

    def map(self, function: Callable[[Item], T], items: Iterable[Item]) -> Iterator[T]:
        return (wait() for wait in self.ahead(self.submit(function, item) for item in items))


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
