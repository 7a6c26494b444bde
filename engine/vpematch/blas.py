"""Keeping NumPy's matrix products to one thread, for work that makes many small ones.

More threads gain nothing there, and on a busy machine they take ten times as long.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock
from typing import Any

_LOCK = Lock()
_limits: list[ExitStack] = []


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The setting is the process's, so the last thread to leave restores what the first found.

    In threadpoolctl 3.8, a thread that sets a limit shuts out all others until its `with` ends.
    """
    with _LOCK, ExitStack() as limit:
        limit.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
        _limits.append(limit.pop_all())
    try:
        yield
    finally:
        with _LOCK:
            _limits.pop().close()


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
