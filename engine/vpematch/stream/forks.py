"""Forked workers. Threads share Python's lock, and on small arrays two gain little over one.

A fork has its parent's imports and rules for nothing, and is ready in a millisecond or two;
`multiprocessing` takes longer than that just to import.
"""

import gc
import os
import pickle
import signal
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, BinaryIO, NoReturn

from vpematch.errors import VpematchError
from vpematch.stream.memory import keep_freed_memory

PIPE_BYTES = 1 << 20
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
"""For the libraries that a worker loads, since there is a worker for each core."""


class Forks:
    """`inherited` is a function that the workers have already, so a call need not send it."""

    def __init__(self, count: int, inherited: object) -> None:
        self._inherited = inherited
        self._children: dict[int, tuple[BinaryIO, BinaryIO]] = {}
        self._idle: SimpleQueue[int] = SimpleQueue()
        try:
            for _ in range(count):
                self._idle.put(self._fork())
        except OSError:
            self.close()
            raise

    def submit(
        self, threads: ThreadPoolExecutor, function: Callable[..., Any], *arguments: object
    ) -> Future[Any]:
        """One of the threads waits for the next free worker, and then for its reply."""
        # Pickled at once, since the caller may go on to derive more from a shard.
        request = None if function is self._inherited else function, arguments
        return threads.submit(self._exchange, pickle.dumps(request, pickle.HIGHEST_PROTOCOL))

    def _exchange(self, request: bytes) -> Any:
        child = self._idle.get()
        requests, replies = self._children[child]
        try:
            requests.write(request)
            requests.flush()
            result, error = pickle.load(replies)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            raise VpematchError("a worker was killed; if memory ran out, try --jobs 1") from None
        finally:
            self._idle.put(child)
        if error:
            raise error
        return result

    def close(self) -> None:
        for child in self._children:
            os.kill(child, signal.SIGTERM)
        for child, pipes in self._children.items():
            with suppress(ChildProcessError):
                os.waitpid(child, 0)
            for pipe in pipes:
                with suppress(OSError):
                    pipe.close()

    def _fork(self) -> int:
        (their_requests, requests), (replies, their_replies) = _pipe(), _pipe()
        with their_requests, their_replies:
            if not (child := os.fork()):
                ours = [requests, replies, *sum(self._children.values(), ())]
                _serve(their_requests, their_replies, self._inherited, ours)
        self._children[child] = requests, replies
        return child


def _pipe() -> tuple[BinaryIO, BinaryIO]:
    import fcntl

    reading, writing = os.pipe()
    with suppress(OSError):
        fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
    return os.fdopen(reading, "rb"), os.fdopen(writing, "wb")


def _reply(message: object, pipe: BinaryIO) -> None:
    """Whole or not at all, so that a result that cannot be pickled can still be reported."""
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def _serve(
    requests: BinaryIO, replies: BinaryIO, inherited: Any, parents: list[BinaryIO]
) -> NoReturn:
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # So that a draft is removed.
        for pipe in parents:
            pipe.close()  # With no other writer, the parent's death ends the requests.
        os.environ.update(ONE_THREAD)
        keep_freed_memory()
        gc.freeze()
        while True:
            function, arguments = pickle.load(requests)
            try:
                _reply(((function or inherited)(*arguments), None), replies)
            except Exception as error:
                import traceback

                error.add_note(traceback.format_exc())
                _reply((None, error), replies)
            gc.collect()  # One cycle can hold a whole shard, and the collector counts only objects.
    finally:
        os._exit(0)
