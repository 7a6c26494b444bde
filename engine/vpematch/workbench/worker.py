"""The processes that do the page's work, so that any of it can be killed and the server live."""

import multiprocessing
import os
import signal
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from threading import Event, Lock, Thread
from typing import Any

from vpematch import Model
from vpematch.errors import LimitError, VpematchError
from vpematch.workbench.workspace import Workspace

GLANCE = 0.05
"""Seconds between looks at whether an errand is still wanted."""


@dataclass
class Errand:
    """`work` is called in a worker, on the `Workspace` that `make` gives and the arguments."""

    work: Callable[..., Any]
    arguments: Sequence[Any]
    make: Callable[[], Workspace]
    model: Model | None
    seconds: float
    unwanted: Event = field(default_factory=Event)
    started: float = field(default_factory=time.monotonic)
    progress: tuple[int, int] = (0, 0)


class Worker:
    """One process, which is replaced if it has to be stopped. `make` is pickled at each start."""

    def __init__(self, make: Callable[[], Workspace]) -> None:
        self._make = make
        self._model: Model | None = None
        """The one that the process has been sent."""
        self._pipe: Connection
        self._start()

    def do(self, errand: Errand) -> Any:
        if errand.make is not self._make:
            self.close()
            self._make = errand.make
            self._start()
        while self._loading.is_alive() and not errand.unwanted.is_set():
            self._loading.join(GLANCE)  # Loading the corpus does not count against the time.
        if errand.unwanted.is_set():
            raise LimitError("stopped")
        try:
            failure, answer = self._exchange(errand)
        except (EOFError, OSError) as cause:
            self.close()
            self._start()
            late = f" after {errand.seconds:g} seconds" if isinstance(cause, TimeoutError) else ""
            hint = "" if errand.unwanted.is_set() else "; the command line runs long jobs"
            raise LimitError(f"stopped{late}{hint}") from None
        if failure:
            raise failure
        return answer

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._loading.join()
        self._pipe.close()

    def _exchange(self, errand: Errand) -> Any:
        news = [errand.model] * (errand.model is not self._model)
        self._pipe.send((errand.work, errand.arguments, news))
        self._model, deadline = errand.model, time.monotonic() + errand.seconds
        while not errand.unwanted.is_set():
            if self._pipe.poll(GLANCE):
                is_done, content = self._pipe.recv()
                if is_done:
                    return content
                errand.progress = content
            if time.monotonic() > deadline:
                raise TimeoutError
        raise InterruptedError

    def _start(self) -> None:
        # Forking a server that has threads could copy a held lock.
        context = multiprocessing.get_context("spawn")
        self._model = None
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()
        self._loading = Thread(target=self._load, daemon=True)
        self._loading.start()

    def _load(self) -> None:
        with suppress(EOFError, OSError):  # The next errand finds the process gone.
            self._pipe.send(self._make)
            self._pipe.recv()


class Workers:
    """Mostly there is one. A long job takes it away, and a search meanwhile starts a second."""

    def __init__(self, make: Callable[[], Workspace]) -> None:
        self._turn = Lock()
        self._idle: Worker | None = Worker(make)

    def do(self, errand: Errand) -> Any:
        with self._turn:
            self._idle = self._idle or Worker(errand.make)
            return self._idle.do(errand)

    def do_aside(self, errand: Errand) -> Any:
        with self._turn:
            worker, self._idle = self._idle or Worker(errand.make), None
        try:
            return worker.do(errand)
        finally:
            if self._turn.acquire(blocking=False):
                self._idle = self._idle or worker
                self._turn.release()
            if self._idle is not worker:
                worker.close()

    def close(self) -> None:
        if self._idle:
            self._idle.close()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_parent, daemon=True).start()
    try:
        space = pipe.recv()()
        space.progress = lambda done, total: pipe.send((False, (done, total)))
        pipe.send("ready")
        while True:
            work, arguments, news = pipe.recv()
            for model in news:
                space.use(model)
            pipe.send((True, _outcome(work, space, *arguments)))
    except (EOFError, ConnectionError):
        return


def _outcome(work: Callable[..., Any], *arguments: Any) -> tuple[Exception | None, Any]:
    try:
        return None, work(*arguments)
    except (VpematchError, OSError) as error:
        return error, None
    except Exception:
        return RuntimeError(traceback.format_exc()), None


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(0)
