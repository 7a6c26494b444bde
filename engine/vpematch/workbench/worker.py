"""The process that answers the page, so that a runaway query can be killed and the server live."""

import multiprocessing
import os
import signal
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from threading import Lock, Thread
from typing import Any

from vpematch.errors import LimitError, VpematchError


class Worker:
    """Calls the methods of what `make()` gives, one at a time. `make` is pickled at each start."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self.make = make
        self._calling, self._stopping = Lock(), Lock()
        self._may_stop = False
        self._start()

    def call(self, method: str, *arguments: Any, seconds: float, may_stop: bool = False) -> Any:
        with self._calling:
            self._loading.join()  # Loading the corpus does not count against the time.
            try:
                failure, answer = self._exchange((method, arguments), seconds, may_stop)
            except (EOFError, OSError) as cause:
                self.close()
                self._start()
                late = f" after {seconds:g} seconds" if isinstance(cause, TimeoutError) else ""
                raise LimitError(f"stopped{late}; the command line runs long jobs") from None
        if failure:
            raise failure
        return answer

    def stop(self) -> None:
        """End the call that is running, if it allows that."""
        with self._stopping:
            if self._may_stop:
                self._may_stop = False
                self._process.kill()

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._loading.join()
        self._pipe.close()

    def _exchange(self, request: object, seconds: float, may_stop: bool) -> Any:
        self._may_stop = may_stop
        try:
            self._pipe.send(request)
            if not self._pipe.poll(seconds):
                raise TimeoutError
            outcome = self._pipe.recv()
        finally:
            with self._stopping:
                was_stopped, self._may_stop = may_stop != self._may_stop, False
        if was_stopped:  # The answer came just ahead of the kill.
            raise EOFError
        return outcome

    def _start(self) -> None:
        # Forking a server that has threads could copy a held lock.
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()
        self._loading = Thread(target=self._load, daemon=True)
        self._loading.start()

    def _load(self) -> None:
        with suppress(EOFError, OSError):  # The next call finds the process gone.
            self._pipe.send(self.make)
            self._pipe.recv()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_parent, daemon=True).start()
    try:
        answers = pipe.recv()()
        pipe.send("ready")
        while True:
            method, arguments = pipe.recv()
            pipe.send(_outcome(getattr(answers, method), arguments))
    except (EOFError, ConnectionError):
        return


def _outcome(
    method: Callable[..., Any], arguments: tuple[Any, ...]
) -> tuple[Exception | None, Any]:
    try:
        return None, method(*arguments)
    except VpematchError as error:
        return error, None
    except Exception:
        return RuntimeError(traceback.format_exc()), None


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(0)
