"""One pass over a corpus's files: each shard from the cache or else from a reader, in order."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import islice

from vpematch.corpus.build import concatenate
from vpematch.corpus.shard import Shard
from vpematch.readers.base import Block, ReadOptions
from vpematch.readers.formats import reader_for
from vpematch.stream.cache import Cache, content_key, recipe, status_key
from vpematch.stream.inputs import Input, Listing
from vpematch.stream.parts import Batch, Part, batches, parts
from vpematch.stream.workers import Ahead, Workers

WORTH_PROCESSES = 100_000
"""Bytes to parse, below which starting a parser in each process takes longer than it saves."""
ONE_PARSE_AT_A_TIME = threading.Lock()


@dataclass
class _Pending:
    part: Part
    shard: Shard | Future[Shard]
    files: tuple[str, ...]
    bytes_done: int


class Loading:
    """Begins at once, in the background. Gives each shard with the bytes read by its end."""

    def __init__(
        self, listing: Listing, options: ReadOptions, cache: Cache | None, workers: Workers
    ) -> None:
        self._options, self._cache, self._workers = options, cache, workers
        self._size, self._listed_at = listing.size, listing.time
        self._chars_parsed = 0
        self._pending = Ahead(self._begin_all(listing.inputs), 2 * workers.width + 2)

    def __iter__(self) -> Iterator[tuple[Shard, int]]:
        waiting: list[Shard] = []
        next_sentence = 1
        for pending in self._pending:
            waiting.append(self._finish(pending))
            if pending.part.ends_shard:
                shard, waiting = concatenate(waiting), []
                shard.first_sentence = next_sentence if pending.part.continues else 1
                next_sentence = shard.first_sentence + shard.tree_count
                yield shard, pending.bytes_done

    def close(self) -> None:
        self._pending.close()

    def _finish(self, pending: _Pending) -> Shard:
        shard = pending.shard
        if isinstance(shard, Future):
            shard = shard.result()
            if self._cache and pending.part.key:
                self._cache.store(pending.part.key, shard)
        shard.files = pending.files
        return shard

    def _begin_all(self, inputs: Sequence[Input]) -> Iterator[_Pending]:
        bytes_before = 0
        for batch in batches(inputs):
            for part, shard in self._begin(batch):
                sources = batch.sources[part.first_file : part.first_file + part.file_count]
                files = tuple(source.name for source in sources)
                yield _Pending(part, shard, files, bytes_before + part.bytes_done)
            bytes_before += sum(source.size for source in batch.sources)

    def _begin(self, batch: Batch) -> Iterator[tuple[Part, Shard | Future[Shard]]]:
        cache, options = self._cache, self._options
        unread = parts(batch, options.encoding)
        is_piped = any(source.pipe for source in batch.sources)
        if not cache or (is_piped and not reader_for(batch.format).parser_version):
            yield from ((part, self._submit(batch, blocks)) for part, blocks in unread)
            return
        how = recipe(batch.format, options)
        key = status_key(how, batch, self._listed_at)
        listed = cache.load_list(key) if key else []
        done: list[Part] = []
        for part in listed:
            if (shard := cache.load(part.key)) is None:
                break
            done.append(part)
            yield part, shard
        if listed and len(done) == len(listed):
            return
        for part, blocks in islice(unread, len(done), None):
            part.key = content_key(how, blocks, options)
            done.append(part)
            shard = cache.load(part.key)
            yield part, self._submit(batch, blocks) if shard is None else shard
        if key:
            cache.store_list(key, done)

    def _submit(self, batch: Batch, blocks: list[Block]) -> Future[Shard]:
        task = partial(_read, batch.format, blocks, self._options)
        if reader_for(batch.format).parser_version:
            self._chars_parsed += sum(len(block.text) for block in blocks)
            if max(self._chars_parsed, self._size) >= WORTH_PROCESSES:
                return self._workers.submit_parse(task)
        return self._workers.submit(task)


def _read(format_name: str, blocks: list[Block], options: ReadOptions) -> Shard:
    reader = reader_for(format_name)
    with ONE_PARSE_AT_A_TIME if reader.parser_version else nullcontext():
        return reader.read(blocks, options)
