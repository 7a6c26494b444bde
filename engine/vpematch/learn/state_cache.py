"""What an encoder has worked out, kept in the cache so that no window is read twice.

An entry holds many windows: a line of JSON that lists them, and then their numbers. It never
changes once it is written, so runs that share the folder need no lock.
"""

import hashlib
import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

import numpy as np

from vpematch.learn.matrix import Matrix
from vpematch.stream.cache import STATES, Cache

T = TypeVar("T")
Stored = tuple[str, int, int, int]
"""A window's entry, and the start, size and checksum of its numbers."""
WINDOWS_AN_ENTRY = 256
"""A few seconds of work, which is all that an interrupted fit loses."""


class StateCache:
    """Without `cache`, nothing is kept. `progress` is told the windows done, and their total."""

    def __init__(
        self, cache: Cache | None = None, progress: Callable[[int, int], None] | None = None
    ) -> None:
        self._cache, self._progress = cache, progress

    def map(
        self, work: Callable[[list[T]], Iterable[Matrix]], inputs: Sequence[T], maker: str
    ) -> Iterator[Matrix]:
        """The flat array that `work` gives for each input. `maker` names all else that it reads."""
        for first in range(0, len(inputs), WINDOWS_AN_ENTRY):
            some = inputs[first : first + WINDOWS_AN_ENTRY]
            keys = [_digest(f"{maker} {own}") for own in some]
            found = {key: kept for key in keys if (kept := self._load(key))}
            if missing := {k: own for k, own in zip(keys, some, strict=True) if k not in found}:
                made = zip(missing, work(list(missing.values())), strict=True)
                found |= self._store({key: numbers.tobytes() for key, numbers in made})
            if self._progress:
                self._progress(first + len(some), len(inputs))
            yield from (np.frombuffer(found[key], np.float32) for key in keys)

    @cached_property
    def _places(self) -> dict[str, Stored]:
        """Where two entries hold a window, the one used last wins."""
        cache = self._cache
        names = [path.name for path, _ in cache.entries() if path.suffix == STATES] if cache else []
        return dict(pair for name in names if cache for pair in _listed(cache, name))

    def _load(self, key: str) -> bytes | None:
        if self._cache and key in self._places:
            name, start, size, checksum = self._places[key]
            with suppress(OSError), self._cache.opened(name) as file:
                file.seek(start)
                if zlib.crc32(content := file.read(size)) == checksum:
                    return content
        return None

    def _store(self, made: dict[str, bytes]) -> dict[str, bytes]:
        if self._cache:
            listing = [(key, len(own), zlib.crc32(own)) for key, own in made.items()]
            line = json.dumps(listing) + "\n"
            parts = line.encode(), *made.values()
            self._cache.write(_digest(line) + STATES, lambda stream: stream.writelines(parts))
        return made


def _listed(cache: Cache, name: str) -> Iterator[tuple[str, Stored]]:
    """An entry is named by the digest of its first line, so a damaged one lists nothing."""
    with suppress(OSError), cache.opened(name, is_use=False) as file:
        line, start = file.readline().decode(errors="replace"), file.tell()
        for key, size, checksum in json.loads(line) if _digest(line) + STATES == name else ():
            yield key, (name, start, size, checksum)
            start += size


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
