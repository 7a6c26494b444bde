"""Whether a fork is safe. It copies the locks that other threads hold, a library's too."""

import os
import sys
import threading
import time
from contextlib import suppress

ENDING_SECONDS = 0.1
_lasting: set[str] = set()
"""Threads that outlasted one wait, and are not waited for again."""


def is_only_thread(ending: str) -> bool:
    """A library's threads, and those whose names start with `ending`, get a moment to end."""
    others = set(threading.enumerate()) - {threading.current_thread()}
    if sys.platform != "linux" or not all(other.name.startswith(ending) for other in others):
        return False
    deadline = time.monotonic() + ENDING_SECONDS
    with suppress(OSError):
        while ids := set(os.listdir("/proc/self/task")) - {str(threading.get_native_id())}:  # noqa: PTH208
            if ids & _lasting or time.monotonic() > deadline:
                _lasting.update(ids)
                return False
            if threading.active_count() == 1:
                _end_blas_threads()
            time.sleep(0.0002)
        return True
    return False


def _end_blas_threads() -> None:
    """Importing NumPy starts them. OpenBLAS ends them like this at any fork, and restarts them.

    The build in NumPy 2.6 hides this function, so there the threads stay and nothing is forked.
    """
    from threadpoolctl import ThreadpoolController

    for library in ThreadpoolController().select(internal_api="openblas").lib_controllers:
        with suppress(AttributeError):
            library.dynlib.blas_thread_shutdown_()
