"""A batch's shards, each from the cache or else from a reader, and each given its place."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, replace
from functools import partial
from itertools import islice, starmap, takewhile
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from vpematch.corpus.schema import DocumentTable
from vpematch.corpus.select import concatenate, last_trees
from vpematch.corpus.shard import Shard
from vpematch.readers.base import Block, FileText, ReadOptions
from vpematch.readers.formats import flat_reader_for
from vpematch.stream import memory
from vpematch.stream.cache import PARSED, SHARD, Cache, content_key, recipe, status_key
from vpematch.stream.decoding import ByteRange, changed_meanwhile
from vpematch.stream.executor import Executor
from vpematch.stream.parts import FileGroup, Part, parts

if TYPE_CHECKING:
    from vpematch.stream.relay import Relay

SHARDS_BETWEEN_TRIMS = 20
PLACE = ("files", "serial", "first_sentence", "open_document", "notes")
"""What a shard has from its place in a corpus, and so not from the cache."""


class Piece(NamedTuple):
    """A part, with all that is needed to get its shard."""

    batch: FileGroup
    part: Part
    number: int
    texts: Sequence[Block | ByteRange]
    """Empty where the cache's list says that the shard is there."""
    read: Callable[[Sequence[Block], ReadOptions], Shard]
    how: bytes
    """The recipe for its key; empty if it is not to be cached."""
    list_key: str | None = None
    """Where the batch's parts are to be listed, if they are not yet."""


Begun = tuple[Piece, Shard | Callable[[], Shard], Sequence[Block]]
"""With its shard, or a way to wait for that; and its text, if the shard is to quote that."""


class Handover(NamedTuple):
    """What a shard's place in its file owes to the shard before."""

    sentence: int
    document: DocumentTable
    earlier: Shard | None = None
    key: str = ""
    """Of the shard before."""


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

    def last_trees(self, count: int) -> Shard:
        # Only a shard of very few trees needs to pass on those in front of it.
        return last_trees(self.led() if self.shard.tree_count < count else self.shard, count)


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
            loaded = loaded._replace(earlier=before.last_trees(lead))
        before = loaded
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

    def relayed(self, batch: FileGroup) -> "Iterator[tuple[Piece, Relay]]":
        """A long file's pieces. Each is read and searched by one worker, so no shard travels."""
        from vpematch.stream.relay import Relay

        relay, done = None, []
        # A pipe cannot be sent to a worker, which is given its text anyway.
        sent = batch._replace(sources=[source._replace(pipe=None) for source in batch.sources])
        for piece in self._pieces(batch):
            relay = Relay(relay, partial(_note_key, piece.part))
            done.append(piece.part)
            yield piece._replace(batch=sent), relay
        if relay:
            relay.when_given(partial(self._store_list, piece, done))

    def fetch(
        self,
        job: FileGroup | Piece | Loaded | CachedShard,
        lead: int,
        relay: Callable[..., Handover] | None = None,
    ) -> Iterator[Loaded]:
        """A job's shards, for the worker that has it. A cached one may have gone meanwhile."""
        if isinstance(job, FileGroup):
            yield from with_lead(self._finish(self._begin(job, Executor(jobs=1))), lead)
        elif isinstance(job, Piece):
            assert relay
            yield self._in_its_turn(job, lead, relay)
        elif isinstance(job, Loaded):
            yield job
        elif self.cache and (shard := self.cache.load(job.key)) is not None:
            yield Loaded(
                self._described(replace(shard, **job.place)), job.bytes_done, job.key, job.earlier
            )

    def _in_its_turn(self, piece: Piece, lead: int, relay: Callable[..., Handover]) -> Loaded:
        """It is read first, so that the wait for the piece before is short."""
        ((loaded, continues),) = self._gathered([self._begun(piece, Executor(jobs=1))])
        loaded, after = self._placed(loaded, relay() if continues else None)
        relay(after._replace(earlier=loaded.last_trees(lead) if lead else None, key=piece.part.key))
        return loaded

    def _pieces(self, batch: FileGroup) -> Iterator[Piece]:
        """At least one. No file is opened for those that the cache has listed and still holds."""
        cache = self.cache if batch.is_parsed or not batch.is_piped else None
        how = recipe(batch.reader, batch.format, self.options) if cache else b""
        read, (list_key, listed) = batch.reader.read, self._listed(cache, how, batch)
        # Cached shards with phrases serve any work, and flat ones have keys of their own.
        if self.flat and not listed and (flat := flat_reader_for(batch.format)):
            read, how = flat.read, how and how + b"flat"
            list_key, listed = self._listed(cache, how, batch)
        held = 0
        for part in takewhile(lambda own: cache and not self.quotes and cache.has(own.key), listed):
            yield Piece(batch, part, held, (), read, how)
            held += 1
        if not listed or held < len(listed):
            for number, (part, texts) in islice(enumerate(parts(batch)), held, None):
                yield Piece(batch, part, number, texts, read, how, list_key)

    def _listed(
        self, cache: Cache | None, how: bytes, batch: FileGroup
    ) -> tuple[str | None, list[Part]]:
        key = status_key(how, batch.sources, self.options, self.listed_at) if cache else None
        return key, list(starmap(Part, cache.load_list(key))) if cache and key else []

    def _store_list(self, last: Piece, done: Sequence[Part]) -> None:
        if self.cache and last.list_key:
            self.cache.store_list(last.list_key, list(map(astuple, done)))

    def _begin(self, batch: FileGroup, executor: Executor) -> Iterator[Begun]:
        done = []
        for piece in self._pieces(batch):
            done.append(piece.part)
            yield self._begun(piece, executor)
        self._store_list(piece, done)

    def _begun(self, piece: Piece, executor: Executor) -> Begun:
        cache, batch, part = self.cache if piece.how else None, piece.batch, piece.part
        if cache and not piece.texts and (shard := cache.load(part.key)) is not None:
            return piece, shard, ()
        texts = piece.texts or self._cut_again(piece)
        blocks = [own.decoded() if isinstance(own, ByteRange) else own for own in texts]
        kind = PARSED if batch.is_parsed else SHARD
        part.key = content_key(piece.how, blocks, self.options) + kind if cache else ""
        quoted = blocks if self.quotes else ()
        if cache and (shard := cache.load(part.key)) is not None:
            return piece, shard, quoted
        wait = executor.submit(piece.read, blocks, self.options, apart=batch.is_parsed)
        return piece, wait, quoted

    def _cut_again(self, piece: Piece) -> Sequence[Block | ByteRange]:
        """For a listed shard that proves damaged, or has just been removed."""
        for _, texts in islice(parts(piece.batch), piece.number, None):
            return texts
        raise changed_meanwhile(piece.batch.sources[-1])

    def _finish(self, begun: Iterable[Begun]) -> Iterator[Loaded]:
        before = None
        for loaded, continues in self._gathered(begun):
            placed, before = self._placed(loaded, before if continues else None)
            yield placed

    def _gathered(self, begun: Iterable[Begun]) -> Iterator[tuple[Loaded, bool]]:
        """Whole shards, stored and named, each with whether it takes up a file."""
        waiting: list[Shard] = []
        for (batch, part, *_), promised, blocks in begun:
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
                yield Loaded(shard, batch.bytes_before + part.bytes_done, key), part.continues

    def _placed(self, loaded: Loaded, before: Handover | None) -> tuple[Loaded, Handover]:
        shard = loaded.shard
        if before:
            shard.first_sentence, shard.open_document = before.sentence, before.document
        trees = shard.tree_count
        document = shard.document_before(trees) if shard.has_documents else DocumentTable()
        after = Handover(shard.first_sentence + trees, document)
        earlier = before.earlier if before and before.sentence > 1 else None
        return loaded._replace(shard=self._described(shard), earlier=earlier), after

    def _described(self, shard: Shard) -> Shard:
        for describe in self.descriptions:
            shard = describe(shard)
        return shard


def _note_key(part: Part, handover: Handover) -> None:
    part.key = handover.key
