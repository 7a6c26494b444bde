"""The cache of corpora that have been read, as users see it."""

from pathlib import Path
from typing import NamedTuple

from vpematch.errors import VpematchError
from vpematch.stream.cache import PARSED, SHARD, Cache


class CacheState(NamedTuple):
    folder: Path
    shards: int
    size: int
    limit: int
    """These two are in bytes."""


def cache(*, clear: bool = False) -> CacheState:
    """Where the cache is and how much it holds. With `clear`, it is emptied first.

    >>> state = vpematch.cache()
    >>> state.size <= state.limit
    True
    """
    store = Cache()
    for path, _ in store.entries() if clear else ():
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise VpematchError(f"{path}: {error.strerror}") from None
    entries = store.entries()
    shards = sum(path.suffix in (SHARD, PARSED) for path, _ in entries)
    return CacheState(store.folder, shards, sum(own.st_size for _, own in entries), store.limit)
