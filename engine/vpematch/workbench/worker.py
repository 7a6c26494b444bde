"""A process that holds the Desk, so that a runaway query can be killed and the server live on."""

import multiprocessing
import os
import signal
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from threading import Lock, Thread
from typing import Any

from vpematch.errors import LimitError, VpematchError


class Worker:
    """Calls the methods of what `make()` gives, one at a time. `make` is pickled at each start."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self.make = make
        self._lock = Lock()
        self._may_stop = False
        self._start()

    def call(self, method: str, *arguments: Any, seconds: float, may_stop: bool = False) -> Any:
        with self._lock:
            try:
                self._wait_until_ready()
                self._may_stop = may_stop
                self._pipe.send((method, arguments))
                if not self._pipe.poll(seconds):
                    raise TimeoutError
                failure, answer = self._pipe.recv()
            except (EOFError, OSError) as cause:
                self.close()
                self._start()
                late = f" after {seconds:g} seconds" if isinstance(cause, TimeoutError) else ""
                raise LimitError(f"stopped{late}; the command line runs long jobs") from None
            finally:
                self._may_stop = False
        if failure:
            raise failure
        return answer

    def stop(self) -> None:
        """End the call that is running, if it allows that."""
        if self._may_stop:
            self._process.kill()

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()

    def _start(self) -> None:
        # Forking a server that has threads could copy a held lock.
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()
        self._sending: Thread | None = Thread(
            target=self._pipe.send, args=(self.make,), daemon=True
        )
        self._sending.start()

    def _wait_until_ready(self) -> None:
        """Loading the corpus does not count against a call's time."""
        if self._sending:
            self._sending.join()
            self._pipe.recv()
            self._sending = None


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_parent, daemon=True).start()
    try:
        desk = pipe.recv()()
        pipe.send("ready")
        while True:
            method, arguments = pipe.recv()
            pipe.send(_outcome(getattr(desk, method), arguments))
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
