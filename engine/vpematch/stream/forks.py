"""Forked workers. Threads share Python's lock, and on small arrays two gain little over one.

A fork has its parent's imports and rules for nothing, and is ready in a millisecond or two;
`multiprocessing` takes longer than that just to import.
"""

import gc
import os
import pickle
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, BinaryIO, NoReturn

from vpematch.errors import VpematchError
from vpematch.stream.memory import keep_freed_memory

PIPE_BYTES = 1 << 20


class Forks:
    """`inherited` are objects that the workers have already, so a call sends only their ids."""

    def __init__(self, count: int, inherited: Sequence[object]) -> None:
        self._inherited = {id(shared): shared for shared in inherited}
        self._children: dict[int, tuple[BinaryIO, BinaryIO]] = {}
        self._idle: SimpleQueue[int] = SimpleQueue()
        try:
            for _ in range(count):
                self._idle.put(self._fork())
        except OSError:
            self.close()
            raise

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Run in the next free worker, and wait."""
        child = self._idle.get()
        requests, replies = self._children[child]
        try:
            request = [
                (id(x), None if id(x) in self._inherited else x) for x in (function, *arguments)
            ]
            pickle.dump(request, requests, pickle.HIGHEST_PROTOCOL)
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
    requests: BinaryIO, replies: BinaryIO, inherited: dict[int, Any], parents: list[BinaryIO]
) -> NoReturn:
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # So that a draft is removed.
        for pipe in parents:
            pipe.close()  # With no other writer, the parent's death ends the requests.
        keep_freed_memory()
        gc.freeze()
        while True:
            function, *arguments = (inherited.get(*sent) for sent in pickle.load(requests))
            try:
                _reply((function(*arguments), None), replies)
            except Exception as error:
                import traceback

                error.add_note(traceback.format_exc())
                _reply((None, error), replies)
            gc.collect()  # One cycle can hold a whole shard, and the collector counts only objects.
    finally:
        os._exit(0)
