"""Where the work runs: in forks, on threads, in a parser's own processes, or on Dask."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from vpematch.errors import VpematchError

if TYPE_CHECKING:
    from vpematch.stream.forks import Forks

T = TypeVar("T")
THREAD_NAME = "vpematch"
CONNECT_SECONDS = 10


class Workers:
    """The executors of one pass. Given objects to inherit, they are forks where that is safe."""

    def __init__(self, jobs: int, scheduler: str | None, inherited: Sequence[object]) -> None:
        self.width = jobs
        """How many tasks run at once."""
        self._exits = ExitStack()
        self._lock = threading.Lock()
        self.forks = self._forks(inherited) if inherited and not scheduler and _may_fork() else None
        self._executor = self._cluster(scheduler) if scheduler else self._threads()
        self._parsers = self._executor if scheduler or jobs == 1 else None

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        if self.forks:
            return self._executor.submit(self.forks.call, function, *arguments)
        return self._executor.submit(function, *arguments)

    def submit_parse(self, task: Callable[[], T], is_long: bool) -> Future[T]:
        """Parsers get fresh processes, if there is enough to do to repay loading one in each."""
        with self._lock:
            if is_long:
                self._parsers = self._parsers or self._processes()
            return (self._parsers or self._executor).submit(task)

    def close(self) -> None:
        with self._lock:
            self._parsers = self._executor
            self._exits.close()

    def _forks(self, inherited: Sequence[object]) -> "Forks":
        from vpematch.stream.forks import Forks

        return self._exits.enter_context(closing(Forks(self.width, inherited)))

    def _threads(self) -> Executor:
        pool = ThreadPoolExecutor(self.width, THREAD_NAME)
        self._exits.callback(pool.shutdown, wait=False, cancel_futures=True)
        return pool

    def _processes(self) -> Executor:
        # Unlike the standard pool, loky does not run the user's script again in each process.
        from joblib.externals.loky import ProcessPoolExecutor

        one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
        pool: Executor = ProcessPoolExecutor(
            self.width, timeout=30, env=one_thread, initializer=_serve, initargs=(os.getpid(),)
        )
        self._exits.callback(partial(pool.shutdown, kill_workers=True))  # type: ignore[call-arg]
        return pool

    def _cluster(self, address: str) -> Executor:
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
        self._exits.callback(client.close)
        self.width = max(self.width, sum(client.nthreads().values()))
        executor: Executor = client.get_executor(pure=False)
        self._exits.callback(executor.shutdown, wait=False)
        return executor


def _may_fork() -> bool:
    """A fork copies the locks that other threads hold, and the libraries of macOS forbid one."""
    others = [
        t for t in threading.enumerate() if not t.daemon and not t.name.startswith(THREAD_NAME)
    ]
    return sys.platform == "linux" and others == [threading.current_thread()]


def _serve(parent: int) -> None:
    """In a worker process: leave Ctrl-C to the parent, and do not outlive it."""
    import signal
    import time

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class Ahead(Generic[T]):
    """Runs an iterator on a thread of its own, at most `depth` items ahead of their use."""

    def __init__(self, items: Iterable[T], depth: int) -> None:
        self._ready: SimpleQueue[tuple[T] | BaseException | None] = SimpleQueue()
        self._room = threading.Semaphore(depth - 1)
        self._closed = False
        threading.Thread(target=self._fill, args=(items,), daemon=True).start()

    def __iter__(self) -> Iterator[T]:
        while (entry := self._ready.get()) is not None:
            if isinstance(entry, BaseException):
                raise entry
            self._room.release()
            yield entry[0]

    def close(self) -> None:
        self._closed = True
        self._room.release()
        self._ready.put(CancelledError())

    def _fill(self, items: Iterable[T]) -> None:
        try:
            for item in items:
                self._ready.put((item,))
                self._room.acquire()
                if self._closed:
                    return
            self._ready.put(None)
        except BaseException as error:
            self._ready.put(error)
