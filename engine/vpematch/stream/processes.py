"""Worker processes: forks where that is safe, and otherwise fresh ones, started when needed.

The standard library's pool was measured in this one's place, on two cores: it made a cached search
7% slower, and one that prints every node 14% slower.
"""

import gc
import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import LifoQueue
from typing import IO, Any, NamedTuple, NoReturn

from vpematch.errors import VpematchError
from vpematch.files import remove_drafts
from vpematch.stream.memory import keep_freed_memory

Pipes = tuple[IO[bytes], IO[bytes]]
"""For a worker's requests and its replies."""
Answer = Callable[..., object]
PIPE_BYTES = 1 << 20
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")

_pickled = partial(pickle.dumps, protocol=pickle.HIGHEST_PROTOCOL)


class _Question(NamedTuple):
    """What a worker sends in the middle of a call, to be answered by the parent."""

    arguments: tuple[object, ...]


class Processes:
    """With `inherited` they are forks, so a call of that function need not send it."""

    def __init__(self, count: int, inherited: object) -> None:
        self._inherited = inherited
        self.are_forks = self._inherited is not None
        self._waits: dict[int, Callable[[], object]] = {}
        self._pipes: list[IO[bytes]] = []
        self._idle: LifoQueue[Pipes | None] = LifoQueue()
        try:
            for _ in range(count):
                self._idle.put(self._fork() if self.are_forks else None)
        except OSError:
            self.close()
            raise

    def prepare(
        self, function: Callable[..., Any], *arguments: object, answer: Answer | None = None
    ) -> Callable[[], Any]:
        """Pickles the call now, since the caller may go on to derive more from a shard.

        With `answer`, the call gets a last argument: a function that calls `answer` here.
        """
        request = None if function is self._inherited else function, arguments, bool(answer)
        return partial(self._exchange, _pickled(request), answer)

    def close(self) -> None:
        kills = [partial(os.kill, child, signal.SIGTERM) for child in self._waits]
        steps: list[Any] = [*kills, *(pipe.close for pipe in self._pipes), *self._waits.values()]
        for step in steps:
            with suppress(OSError):
                step()

    def _exchange(self, request: bytes, answer: Answer | None) -> Any:
        requests, replies = worker = self._idle.get() or self._spawn()
        try:
            _send(request, requests)
            while isinstance(reply := pickle.load(replies), _Question) and answer:
                _send(_outcome(answer, reply.arguments), requests)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            raise VpematchError("a worker was killed; if memory ran out, try --jobs 1") from None
        finally:
            self._idle.put(worker)
        return _result(*reply)

    def _fork(self) -> Pipes:
        (their_requests, requests), (replies, their_replies) = _pipe(), _pipe()
        self._pipes += requests, replies
        with their_requests, their_replies:
            if not (child := os.fork()):
                serve(their_requests, their_replies, self._inherited, *self._pipes)
        self._waits[child] = partial(os.waitpid, child, 0)
        return requests, replies

    def _spawn(self) -> Pipes:
        """Unlike `multiprocessing`, this does not run the user's script again."""
        from subprocess import PIPE, Popen

        script = (
            f"import os, sys; sys.path = {list(map(str, sys.path))!a}; "
            "replies = open(os.dup(1), 'wb'); os.dup2(2, 1); "
            f"from {__name__} import serve; serve(sys.stdin.buffer, replies)"
        )
        command, env = [sys.executable, "-c", script], os.environ | ONE_THREAD
        child: Any = Popen(command, stdin=PIPE, stdout=PIPE, env=env, start_new_session=True)
        self._waits[child.pid] = child.wait
        self._pipes += child.stdin, child.stdout
        return child.stdin, child.stdout


def serve(
    requests: IO[bytes], replies: IO[bytes], inherited: Any = None, *parents: IO[bytes]
) -> NoReturn:
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, _end)
        for pipe in parents:
            pipe.close()  # With no other writer, the parent's death ends the requests.
        os.environ.update(ONE_THREAD)
        os.environ["CUDA_VISIBLE_DEVICES"] = ""  # A GPU has no room for a model from each core.
        keep_freed_memory()
        gc.freeze()
        is_settled = False
        while True:
            function, arguments, asks = pickle.load(requests)
            arguments += (partial(_ask, requests, replies),) * asks
            _send(_outcome(function or inherited, arguments), replies)
            if not function:
                # What the first job left will last, so it need not be walked. After that, one cycle
                # could hold a searched shard, and the collector counts only objects.
                (gc.collect if is_settled else gc.freeze)()
                is_settled = True
    finally:
        os._exit(0)


def _end(*_: object) -> NoReturn:
    """Without an exception, which a finalizer would print and a library might catch."""
    try:
        remove_drafts()
    finally:
        os._exit(0)


def _ask(requests: IO[bytes], replies: IO[bytes], *arguments: object) -> Any:
    _send(_pickled(_Question(arguments)), replies)
    return _result(*pickle.load(requests))


def _outcome(function: Callable[..., object], arguments: tuple[object, ...]) -> bytes:
    try:
        return _pickled((function(*arguments), None))
    except Exception as error:
        import traceback

        error.add_note(traceback.format_exc())
        return _pickled((None, error))


def _result(result: object, error: Exception | None) -> Any:
    if error:
        raise error
    return result


def _pipe() -> Pipes:
    import fcntl

    reading, writing = os.pipe()
    with suppress(OSError):
        fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
    return os.fdopen(reading, "rb"), os.fdopen(writing, "wb")


def _send(message: bytes, pipe: IO[bytes]) -> None:
    pipe.write(message)
    pipe.flush()
