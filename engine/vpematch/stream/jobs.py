"""What a worker is asked to do: fetch some shards in the cheapest way, and work on them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from vpematch.corpus.shard import Shard
from vpematch.stream.loading import Loaded, Loader, with_lead
from vpematch.stream.parts import FileGroup


class CachedShard(NamedTuple):
    """A loaded shard, for a worker that can map it from the cache instead of being sent it."""

    key: str
    place: dict[str, Any]
    bytes_done: int
    earlier: Shard | None

    @classmethod
    def to(cls, loaded: Loaded) -> "CachedShard":
        place = {name: getattr(loaded.shard, name) for name in ("files", "first_sentence", "notes")}
        return cls(loaded.key, place, loaded.bytes_done, loaded.earlier)


Job = FileGroup | Loaded | CachedShard
Results = list[tuple[Any, int]]
"""For each shard: what the work gave, and how many bytes of the corpus were read by its end."""


@dataclass
class Task:
    """The same for every job of a pass."""

    work: Callable[[Shard], Any]
    loader: Loader
    lead: int

    def __call__(self, job: Job) -> Results:
        """Gives no results for a reference to an entry that has gone."""
        return [(self.work(loaded.led()), loaded.bytes_done) for loaded in self._fetch(job)]

    def _fetch(self, job: Job) -> Iterator[Loaded]:
        if isinstance(job, FileGroup):
            yield from with_lead(self.loader.load(job), self.lead)
        elif isinstance(job, Loaded):
            yield job
        elif self.loader.cache and (shard := self.loader.cache.load(job.key)) is not None:
            yield Loaded(replace(shard, **job.place), job.bytes_done, job.key, job.earlier)
