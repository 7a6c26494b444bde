"""A batch's shards, each from the cache or else from a reader, and each given its place."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from vpematch.corpus.schema import DocumentTable
from vpematch.corpus.select import concatenate, last_trees
from vpematch.corpus.shard import Shard
from vpematch.readers.base import Block, FileText, ReadOptions
from vpematch.readers.formats import flat_reader_for
from vpematch.stream import memory
from vpematch.stream.cache import PARSED, SHARD, Cache, content_key, recipe, status_key
from vpematch.stream.executor import Executor
from vpematch.stream.parts import FileGroup, Part, parts

SHARDS_BETWEEN_TRIMS = 20
PLACE = ("files", "serial", "first_sentence", "open_document", "notes")
"""What a shard has from its place in a corpus, and so not from the cache."""
Begun = tuple[FileGroup, Part, Shard | Callable[[], Shard], Sequence[Block]]
"""A part's shard, or a way to wait for it; and its text, if the shard is to quote that."""


class Loaded(NamedTuple):
    shard: Shard
    bytes_done: int = 0
    """How much of the corpus has been read by its end."""
    key: str = ""
    """Where the cache should have it."""
    earlier: Shard | None = None
    """The trees that are to stand in front of it."""

    def led(self) -> Shard:
        if self.earlier is None:
            return self.shard
        joined = concatenate([self.earlier, self.shard])
        joined.file_start = np.array([0, joined.tree_count], np.int32)
        joined.file_table = self.shard.file_table
        joined.first_sentence = self.shard.first_sentence - self.earlier.tree_count
        joined.lead, joined.serial = self.earlier.tree_count, self.shard.serial
        return joined


class CachedShard(NamedTuple):
    """Stands for a Loaded, for a fork, which maps a shard faster than it could be sent one."""

    key: str
    place: dict[str, Any]
    bytes_done: int
    earlier: Shard | None

    @classmethod
    def of(cls, loaded: Loaded) -> "CachedShard":
        place = {name: getattr(loaded.shard, name) for name in PLACE}
        return cls(loaded.key, place, loaded.bytes_done, loaded.earlier)


def with_lead(run: Iterable[Loaded], lead: int) -> Iterator[Loaded]:
    before = None
    for loaded in run:
        if lead and before is not None and loaded.shard.first_sentence > 1:
            loaded = loaded._replace(earlier=last_trees(before, lead))
        # Only a shard of very few trees needs to pass on those in front of it.
        before = loaded.led() if loaded.shard.tree_count < lead else loaded.shard
        yield loaded


class Loader(NamedTuple):
    options: ReadOptions
    cache: Cache | None
    listed_at: int
    flat: bool = False
    """Whether the work will do without the phrases that a reader would have to make."""
    quotes: bool = False
    """Whether a shard is to come with the text that it was read from."""
    descriptions: Sequence[Callable[[Shard], Shard]] = ()
    """What adds metadata from outside the corpus."""

    def load(self, batches: Sequence[FileGroup], executor: Executor) -> Iterator[Loaded]:
        """Cut here, read by the executor, and brought back to have their sentences numbered."""
        begun = (part for batch in batches for part in self._begin(batch, executor))
        for number, loaded in enumerate(self._finish(executor.ahead(begun)), 1):
            yield loaded
            if not number % SHARDS_BETWEEN_TRIMS:
                memory.return_unused_memory()

    def fetch(self, job: FileGroup | Loaded | CachedShard, lead: int) -> Iterator[Loaded]:
        """A job's shards, for the worker that has it. A cached one may have gone meanwhile."""
        if isinstance(job, FileGroup):
            yield from with_lead(self._finish(self._begin(job, Executor(jobs=1))), lead)
        elif isinstance(job, Loaded):
            yield job
        elif self.cache and (shard := self.cache.load(job.key)) is not None:
            yield Loaded(
                self._described(replace(shard, **job.place)), job.bytes_done, job.key, job.earlier
            )

    def _begin(self, batch: FileGroup, executor: Executor) -> Iterator[Begun]:
        cache = self.cache if batch.is_parsed or not batch.is_piped else None
        how = recipe(batch, self.options) if cache else b""
        read, (list_key, listed) = batch.reader.read, self._listed(cache, how, batch)
        # Cached shards with phrases serve any work, and flat ones have keys of their own.
        if self.flat and not listed and (flat := flat_reader_for(batch.format)):
            read, how = flat.read, how + b"flat"
            list_key, listed = self._listed(cache, how, batch)
        done: list[Part] = []
        for part in () if self.quotes else listed:
            if not cache or (shard := cache.load(part.key)) is None:
                break
            done.append(part)
            yield batch, part, shard, ()
        if listed and len(done) == len(listed):
            return
        kind = PARSED if batch.is_parsed else SHARD
        submit = partial(executor.submit, apart=batch.is_parsed)
        for part, blocks in islice(parts(batch, self.options), len(done), None):
            part.key = content_key(how, blocks, self.options) + kind if cache else ""
            done.append(part)
            shard = cache.load(part.key) if cache else None
            promised = submit(read, blocks, self.options) if shard is None else shard
            yield batch, part, promised, blocks if self.quotes else ()
        if cache and list_key:
            cache.store_list(list_key, done)

    def _listed(
        self, cache: Cache | None, how: bytes, batch: FileGroup
    ) -> tuple[str | None, list[Part]]:
        key = status_key(how, batch, self.options, self.listed_at) if cache else None
        return key, cache.load_list(key) if cache and key else []

    def _finish(self, begun: Iterable[Begun]) -> Iterator[Loaded]:
        waiting: list[Shard] = []
        next_sentence, document = 1, DocumentTable()
        for batch, part, promised, blocks in begun:
            shard = promised if isinstance(promised, Shard) else promised()
            is_stored = shard is promised
            if self.cache and part.key and not is_stored:
                is_stored = self.cache.store(part.key, shard)
            if blocks:
                texts = tuple(FileText(block, batch.format, self.options) for block in blocks)
                shard, is_stored = replace(shard, texts=texts), False
            sources = batch.sources[part.first_file : part.first_file + part.file_count]
            shard.files = tuple(source.name for source in sources)
            if not part.first_file and not part.continues:
                shard.notes = {**batch.notes, **shard.notes}
            waiting.append(shard)
            if part.ends_shard:
                key = part.key if is_stored and len(waiting) == 1 else ""
                shard, waiting = concatenate(waiting), []
                shard.serial = batch.files_before + part.first_file
                if part.continues:
                    shard.first_sentence, shard.open_document = next_sentence, document
                document = shard.document_before(shard.tree_count)
                next_sentence = shard.first_sentence + shard.tree_count
                yield Loaded(self._described(shard), batch.bytes_before + part.bytes_done, key)

    def _described(self, shard: Shard) -> Shard:
        for describe in self.descriptions:
            shard = describe(shard)
        return shard
