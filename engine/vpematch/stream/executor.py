"""The one way to run work side by side: in this process, on its cores, or on a Dask cluster."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from vpematch.stream.relay import Relay

T = TypeVar("T")
THREAD_NAME = "vpematch"


class Executor(ExitStack):
    """Runs calls on `jobs` cores, or on the cluster at `scheduler`, until its `with` block ends.

    With one job, calls run in this thread. With more they run on threads, which share our memory,
    unless `forked` names the function that most of them call. Then, where a fork is safe, the
    workers are forks that inherit that function.
    """

    def __init__(
        self, jobs: int | None = None, scheduler: str | None = None, forked: object = None
    ) -> None:
        super().__init__()
        self._width = jobs or usable_cores()
        self._pool: Any = None
        self._processes = None
        # The pools are imported only here, as a small search needs none.
        if scheduler:
            from vpematch.stream.cluster import connect

            client = connect(scheduler)
            self.callback(client.close)
            self._width = max(self._width, sum(client.nthreads().values()))
            self._pool = client.get_executor(pure=False)
            self.callback(self._pool.shutdown, wait=False)
        elif self._width > 1:
            from concurrent.futures import ThreadPoolExecutor

            from vpematch.stream.processes import Processes
            from vpematch.stream.threads import is_only_thread

            may_fork = forked is not None and is_only_thread(ending=THREAD_NAME)
            self._processes = Processes(self._width, forked if may_fork else None)
            self.callback(self._processes.close)
            self._pool = ThreadPoolExecutor(self._width, THREAD_NAME)
            self.callback(self._pool.shutdown, wait=False, cancel_futures=True)
        self.has_forks = self._processes is not None and self._processes.are_forks

    def submit(
        self,
        function: Callable[..., T],
        *arguments: object,
        apart: bool = False,
        relay: "Relay | None" = None,
    ) -> Callable[[], T]:
        """Set a call going. The result is a function, to be called once, that waits for it.

        `apart` asks for a process even where the others get threads: a parser gains nothing there.
        With a `relay`, the call's last argument is a function that calls it. A cluster takes none.
        """
        if self._processes and (apart or self.has_forks):
            function, arguments = self._processes.prepare(function, *arguments, answer=relay), ()
        elif relay:
            arguments += (relay,)
        if self._pool is None:
            return partial(function, *arguments)
        future = self._pool.submit(function, *arguments)
        if relay:
            future.add_done_callback(lambda _: relay.close())
        wait: Callable[[], T] = future.result
        return wait

    def map(self, function: Callable[[Any], T], items: Iterable[Any]) -> Iterator[T]:
        return (wait() for wait in self.ahead(self.submit(function, item) for item in items))

    def ahead(self, submissions: Iterable[T]) -> Iterator[T]:
        """Run an iterator that submits calls, just far enough ahead to keep the workers busy.

        It has a thread of its own, so that a pipe that falls silent holds up no result.
        """
        if self._pool is None:
            yield from submissions
            return
        from queue import SimpleQueue

        ready: SimpleQueue[tuple[T] | BaseException | None] = SimpleQueue()
        room, closed = threading.Semaphore(2 * self._width - 1), threading.Event()

        def fill() -> None:
            try:
                for submission in submissions:
                    ready.put((submission,))
                    if room.acquire() and closed.is_set():
                        return
                ready.put(None)
            except BaseException as error:
                ready.put(error)

        @self.callback
        def close() -> None:
            closed.set()
            room.release()
            ready.put(RuntimeError("the executor has closed"))

        threading.Thread(target=fill, name=THREAD_NAME, daemon=True).start()
        try:
            while (entry := ready.get()) is not None:
                if isinstance(entry, BaseException):
                    raise entry
                room.release()
                yield entry[0]
        finally:
            close()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
