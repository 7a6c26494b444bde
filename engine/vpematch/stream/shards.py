"""A corpus as a stream of shards, with work done on all of them at once and returned in order."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from vpematch.corpus.build import concatenate, last_trees
from vpematch.corpus.shard import Shard
from vpematch.readers.base import ReadOptions
from vpematch.stream.cache import Cache
from vpematch.stream.decoding import Pipe
from vpematch.stream.inputs import Listing, list_inputs
from vpematch.stream.loading import Loading
from vpematch.stream.workers import Ahead, Workers, usable_cores

T = TypeVar("T")
Loaded = tuple[Shard, int]
"""A shard, and how many bytes of the corpus have been read by its end."""

NODES_KEPT_ANYWAY = 8_000_000
"""A corpus this small is not read again for a second pass."""


class ShardStream:
    """With `keep`, the shards stay in memory after the first pass, with all that they have derived."""

    def __init__(
        self,
        paths: Sequence[str | os.PathLike[str]],
        options: ReadOptions = ReadOptions(),  # noqa: B008
        cache: bool = True,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Callable[[int, int], None] | None = None,
        keep: bool = False,
    ) -> None:
        self.progress = progress
        self._options, self._uses_cache, self._keep = options, cache, keep
        self._jobs, self._scheduler = jobs or usable_cores(), scheduler
        self._paths = [os.fspath(path) for path in paths]
        self._pipes: dict[str, Pipe] = {}
        self._listing = list_inputs(self._paths, options, self._pipes)
        self._passes = 0
        self._kept: dict[int, list[Loaded]] = {}
        """By lead."""
        self._started: tuple[ExitStack, Workers, Iterable[Loaded]] | None = None
        self.files = [found.source.name for found in self._listing.inputs]

    @classmethod
    def of(cls, shards: Sequence[Shard], jobs: int | None = None) -> "ShardStream":
        """Over shards that are already in memory."""
        stream = cls([], jobs=jobs, keep=True)
        stream._kept[0] = [(shard, 0) for shard in shards]
        stream.files = list(dict.fromkeys(file for shard in shards for file in shard.files))
        return stream

    def start(self) -> None:
        """Begin reading in the background, for the next call of `map`."""
        self._started = self._started or self._begin_pass()

    def close(self) -> None:
        """Give up a pass that was started and never mapped."""
        if self._started:
            self._started[0].close()
            self._started = None

    def map(self, work: Callable[[Shard], T], lead: int = 0) -> Generator[T, None, None]:
        """Results in corpus order. Closing the generator stops the work.

        Where a file runs on from the shard before, up to `lead` of its earlier trees stand in front.
        """
        (exits, workers, loaded), self._started = self._started or self._begin_pass(), None
        with exits:
            shards = self._with_lead(loaded, lead)
            tasks = ((workers.submit(partial(work, shard)), done) for shard, done in shards)
            total = self._listing.size
            for task, done in exits.enter_context(closing(Ahead(tasks, workers.width + 1))):
                result = task.result()
                if self.progress:
                    self.progress(done, total)
                yield result

    def shards(self, lead: int = 0) -> list[Shard]:
        """All of them, kept in memory from now on."""
        self._keep = True
        for _ in self.map(len, lead):
            pass
        return [shard for shard, _ in self._kept[lead]]

    def _begin_pass(self) -> tuple[ExitStack, Workers, Iterable[Loaded]]:
        if self._passes and 0 not in self._kept:
            self._listing = list_inputs(self._paths, self._options, self._pipes)
        self._passes += 1
        exits = ExitStack()
        cache = Cache(mapped=not self._keep) if self._uses_cache else None
        workers = exits.enter_context(closing(Workers(self._jobs, self._scheduler)))
        if 0 in self._kept:
            return exits, workers, self._kept[0]
        loading = exits.enter_context(
            closing(Loading(self._listing, self._options, cache, workers))
        )
        return exits, workers, self._keeping(_with_notes(loading, self._listing))

    def _keeping(self, loaded: Iterable[Loaded]) -> Iterator[Loaded]:
        kept, nodes = [], 0
        for entry in loaded:
            nodes += len(entry[0])
            kept.append(entry)
            if nodes > NODES_KEPT_ANYWAY and not self._keep:
                kept.clear()
            yield entry
        if self._keep or nodes <= NODES_KEPT_ANYWAY:
            self._kept[0] = kept

    def _with_lead(self, loaded: Iterable[Loaded], lead: int) -> Iterator[Loaded]:
        if self._keep and lead in self._kept:
            yield from self._kept[lead]
            return
        kept, before = [], None
        for shard, done in loaded:
            if lead and before is not None and shard.first_sentence > 1:
                shard = _led(shard, last_trees(before, lead))
            before = shard
            if self._keep:
                kept.append((shard, done))
            # A copy takes its derived columns with it when the work is done.
            yield (shard if self._keep else replace(shard)), done
        if self._keep:
            self._kept[lead] = kept


def _with_notes(loaded: Iterable[Loaded], listing: Listing) -> Iterator[Loaded]:
    for number, (shard, done) in enumerate(loaded):
        if number == 0:
            shard.notes = {**listing.notes, **shard.notes}
        yield shard, done


def _led(shard: Shard, earlier: Shard) -> Shard:
    joined = concatenate([earlier, shard])
    joined.file_start = np.array([0, joined.tree_count], np.int32)
    joined.first_sentence = shard.first_sentence - earlier.tree_count
    joined.lead = earlier.tree_count
    return joined
