"""Advice to glibc's allocator; with any other, these do nothing.

Left alone, it returns each large array to the system, and a third of the time that reading takes
goes on faulting pages in again.
"""

import ctypes
import sys
from contextlib import suppress

import numpy as np

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
HEAP_BYTES = 128 << 20
LARGEST_ADAPTIVE_THRESHOLD = 31 << 20


def keep_freed_memory() -> None:
    """For a process of our own, as the settings last."""
    _call("mallopt", M_MMAP_THRESHOLD, 2 * HEAP_BYTES)
    _call("mallopt", M_TRIM_THRESHOLD, 2 * HEAP_BYTES)
    with suppress(MemoryError):
        np.empty(HEAP_BYTES, np.uint8)  # NumPy asks for huge pages here, and the heap keeps them.


def reuse_large_blocks() -> None:
    """Having once freed a block, glibc keeps any smaller one for reuse."""
    np.empty(LARGEST_ADAPTIVE_THRESHOLD, np.uint8)


def return_unused_memory() -> None:
    """Blocks of ever-changing sizes leave holes that no later one fits."""
    _call("malloc_trim", 0)


def _call(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
