"""Passing a value from each job to the next, while the jobs run side by side."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any


class Relay:
    """One job's link in such a chain. It stays in this process, wherever the job runs."""

    def __init__(self, before: "Relay | None", note: Callable[[Any], object]) -> None:
        """`note` is shown the job's value before the next job is."""
        self._note = note
        self._received: Future[Any] | None = before._given if before else None
        self._given: Future[Any] = Future()

    def __call__(self, value: Any = None) -> Any:
        """With a value, leave that for the next job. Without, wait for the one before's."""
        if value is not None:
            self._note(value)
            return self._given.set_result(value)
        return self._received and self._received.result()

    def when_given(self, act: Callable[[], object]) -> None:
        self._given.add_done_callback(lambda own: own.cancelled() or act())

    def close(self) -> None:
        """The job has ended. If it left nothing, the next one must not wait for ever."""
        self._given.cancel()
