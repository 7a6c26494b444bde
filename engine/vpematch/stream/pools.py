"""Where an executor's workers come from."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from contextlib import ExitStack, closing
from functools import partial
from queue import SimpleQueue
from typing import Any, NamedTuple, TypeVar

from vpematch.errors import VpematchError
from vpematch.stream.forks import ONE_THREAD, Forks

T = TypeVar("T")
Submit = Callable[..., futures.Future[Any]]
CONNECT_SECONDS = 10
ENDING_SECONDS = 0.1

_own_threads: set[int] = set()


class Pool(NamedTuple):
    width: int
    submit: Submit
    submit_apart: Submit
    exits: ExitStack
    is_forked: bool = False

    def ahead(self, items: Iterable[T]) -> Iterator[T]:
        """On a thread of its own, so that results are not held up by a pipe that is silent."""
        ready: SimpleQueue[tuple[T] | BaseException | None] = SimpleQueue()
        room, closed = threading.Semaphore(2 * self.width - 1), threading.Event()

        def fill() -> None:
            _enrol()
            try:
                for item in items:
                    ready.put((item,))
                    if room.acquire() and closed.is_set():
                        return
                ready.put(None)
            except BaseException as error:
                ready.put(error)

        @self.exits.callback
        def close() -> None:
            closed.set()
            room.release()
            ready.put(futures.CancelledError())

        threading.Thread(target=fill, daemon=True).start()
        try:
            while (entry := ready.get()) is not None:
                if isinstance(entry, BaseException):
                    raise entry
                room.release()
                yield entry[0]
        finally:
            close()


def open_pool(jobs: int, scheduler: str | None, forked: object, exits: ExitStack) -> Pool:
    if scheduler:
        return _cluster(scheduler, jobs, exits)
    forks = exits.enter_context(closing(Forks(jobs, forked))) if forked and _may_fork() else None
    threads = futures.ThreadPoolExecutor(jobs, initializer=_enrol)
    exits.callback(threads.shutdown, wait=False, cancel_futures=True)
    if forks:
        submit = partial(forks.submit, threads)
        return Pool(jobs, submit, submit, exits, is_forked=True)
    processes = exits.enter_context(closing(_FreshProcesses(jobs)))
    return Pool(jobs, threads.submit, processes.submit, exits)


def _enrol() -> None:
    _own_threads.add(threading.get_native_id())


def _may_fork() -> bool:
    """Only with no other thread, a library's included, since a fork copies the locks they hold.

    The threads of an executor that has just closed are given a moment to end. The libraries of
    macOS allow no fork at all.
    """
    deadline = time.monotonic() + ENDING_SECONDS
    while sys.platform == "linux" and os.path.isdir("/proc/self/task"):  # noqa: PTH112
        threads = set(map(int, os.listdir("/proc/self/task")))  # noqa: PTH208
        _own_threads.intersection_update(threads)
        if len(threads) == 1:
            return True
        if len(threads - _own_threads) > 1 or time.monotonic() > deadline:
            break
        time.sleep(0.0002)
    return False


class _FreshProcesses:
    """They are started by the first call, since a run that finds its parses cached makes none."""

    def __init__(self, count: int) -> None:
        self._count, self._lock = count, threading.Lock()
        self._pool: Any = None
        self._is_closed = False

    def submit(self, *call: object) -> Any:
        # Unlike the standard pool, loky does not run the user's script again in each process.
        from joblib.externals.loky import ProcessPoolExecutor

        with self._lock:
            if self._is_closed:
                raise futures.CancelledError
            self._pool = self._pool or ProcessPoolExecutor(
                self._count, timeout=30, env=ONE_THREAD, initializer=_follow, initargs=[os.getpid()]
            )
            return self._pool.submit(*call)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._pool:
                self._pool.shutdown(kill_workers=True)


def _follow(parent: int) -> None:
    """In a fresh process: leave Ctrl-C to the parent, and do not outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _cluster(address: str, jobs: int, exits: ExitStack) -> Pool:
    try:
        import dask
        from distributed import Client
        from distributed.comm.addressing import resolve_address
    except ImportError:
        raise VpematchError("--scheduler needs Dask: install vpematch[cluster]") from None
    # A shard is meant to travel whole.
    dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"})
    try:
        resolve_address(address)  # A client takes long to give up on a malformed one.
        client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise VpematchError(f"--scheduler {address}: {error}") from None
    exits.callback(client.close)
    cluster = client.get_executor(pure=False)
    exits.callback(cluster.shutdown, wait=False)
    return Pool(max(jobs, sum(client.nthreads().values())), cluster.submit, cluster.submit, exits)
