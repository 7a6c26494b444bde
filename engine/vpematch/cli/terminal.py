"""Standard output for results, standard error for all else, and the progress bar."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from vpematch.escapes import encoded, printable
from vpematch.files import STANDARD_OUTPUT, File, refuse_inputs

if TYPE_CHECKING:
    import rich.progress

PATIENCE_SECONDS = 1.0
"""Shorter work shows no bar, and so never imports rich."""


def write(text: str | bytes) -> None:
    if not text:
        return
    if sys.stdout.isatty():
        Progress.hide()
    sys.stdout.buffer.write(encoded(text) if isinstance(text, str) else text)
    sys.stdout.buffer.flush()


def writer(inputs: Iterable[File]) -> AbstractContextManager[Callable[[bytes], object]]:
    """Standard output, unless the shell has pointed it at an input, as `>> corpus.mrg` does."""
    refuse_inputs([STANDARD_OUTPUT], inputs)
    return nullcontext(write)


def note(text: str, kind: str = "note") -> None:
    Progress.hide()
    lines = "\n".join(printable(line.expandtabs()) for line in text.split("\n"))
    print(f"vpematch: {kind}: {lines}", file=sys.stderr, flush=True)


def in_colour() -> bool:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    return bool(os.environ.get("FORCE_COLOR")) or sys.stdout.isatty()


class Progress:
    """Called with the work done and its total. It gives way to anything else that is printed."""

    _bar: rich.progress.Progress | None = None
    _quiet_since = time.monotonic()

    @classmethod
    def on_terminal(cls) -> Progress | None:
        return cls() if sys.stderr.isatty() else None

    @classmethod
    def hide(cls) -> None:
        if cls._bar:
            cls._bar.stop()
        cls._bar, cls._quiet_since = None, time.monotonic()

    def __call__(self, done: int, total: int | None) -> None:
        if total and done >= total:
            self.hide()
        elif time.monotonic() - Progress._quiet_since > PATIENCE_SECONDS:
            bar = Progress._bar = Progress._bar or _start_bar()
            bar.update(bar.task_ids[0], completed=done, total=total or None, refresh=True)


def _start_bar() -> rich.progress.Progress:
    from rich.console import Console
    from rich.progress import Progress

    # Refreshing itself would take a thread, and no worker is forked beside one.
    console = Console(stderr=True)
    bar = Progress(console=console, auto_refresh=False, transient=True, redirect_stdout=False)
    bar.add_task("vpematch", total=None)
    bar.start()
    return bar
