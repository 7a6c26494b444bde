"""A corpus as a stream of shards, with work done on all of them at once and returned in order."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import filterfalse, groupby, repeat
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from vpematch.corpus.shard import Shard
from vpematch.files import STANDARD_OUTPUT, File
from vpematch.readers import FORMAT_IDS
from vpematch.readers.base import ReadOptions
from vpematch.stream.cache import Cache
from vpematch.stream.decoding import STANDARD_INPUT, InputFile, Pipe
from vpematch.stream.executor import Executor, usable_cores
from vpematch.stream.inputs import list_inputs, may_have_ids
from vpematch.stream.loading import CachedShard, Loaded, Loader, Piece, with_lead
from vpematch.stream.memory import reuse_large_blocks
from vpematch.stream.parts import FileGroup, batches

if TYPE_CHECKING:
    from vpematch.stream.relay import Relay

T = TypeVar("T")
Job = FileGroup | Piece | Loaded | CachedShard

PARSED_NODES_KEPT = 8_000_000
"""Up to this size, text is not parsed again for a second pass, even with no cache."""
CHARS_A_NODE = 30
"""About so much of a record's source takes the room of one node."""


class ShardStream:
    """With `keep`, shards stay in memory after the first pass, with all that they have derived."""

    def __init__(
        self,
        paths: Sequence[str | os.PathLike[str] | Pipe],
        options: ReadOptions = ReadOptions(),  # noqa: B008
        cache: bool = True,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Callable[[int, int], None] | None = None,
        keep: bool = False,
    ) -> None:
        self.progress = progress
        self.cache = Cache(mapped=not keep) if cache else None
        self._options, self._keep = options, keep
        self._is_lasting = keep
        """Whether its pipes may be read again after any pass."""
        self._jobs, self._scheduler = jobs or usable_cores(), scheduler
        self._paths = [own.name if isinstance(own, Pipe) else os.fspath(own) for own in paths]
        self.folders = [path.resolve() for path in map(Path, self._paths) if path.is_dir()]
        self._pipes = {own.name: own for own in paths if isinstance(own, Pipe)}
        self._kept: dict[int, list[Loaded]] = {}
        """By lead."""
        self._has_run = self._quotes = False
        self._members: Sequence[Shard | ShardStream] = ()
        """What it was made of, if not of paths."""
        self._descriptions: list[Callable[[Shard], Shard]] = []
        self._tables: list[Path] = []
        self.inputs: list[File] = []
        self._list()

    @classmethod
    def of(cls, members: Sequence["Shard | ShardStream"], jobs: int | None = None) -> "ShardStream":
        """Over shards, and those of other streams, all in memory."""
        stream = cls([], cache=False, jobs=jobs, keep=True)
        stream._members = members
        runs = ([own] if isinstance(own, Shard) else own.shards() for own in members)
        shards = [shard for run in runs for shard in run]
        stream._kept[0] = [
            Loaded(replace(own, serial=n) if n or own.serial else own)
            for n, own in enumerate(shards)
        ]
        stream.files = list(dict.fromkeys(file for shard in shards for file in shard.files))
        stream.inputs = _located(stream.files)
        stream.ids = {"document" for shard in shards if shard.has_documents}
        stream.ids |= {"sentence_id" for shard in shards if shard.sentence_table.id}
        stream.has_brackets = any(shard.word_table.default_number is not None for shard in shards)
        return stream

    def map(
        self, work: Callable[[Shard], T], lead: int = 0, last: bool = False, flat: bool = False
    ) -> Generator[T, None, None]:
        """Results in corpus order. Closing the generator stops the work.

        `work` may run in another process, so it and its results must be picklable. Where a file
        runs on from the shard before, up to `lead` of its earlier trees stand in front. `last` says
        that no pass will follow, so neither a long pipe nor a parse need be held. `flat` says that
        the work is blind to phrases, so shards that will not be kept need have none.
        """
        if self._has_run and not self._kept:
            self._list()
        self._has_run = True
        for pipe in self._pipes.values():
            pipe.is_copying &= self._is_lasting or not last
        cache = self.cache and Cache(mapped=not self._keep)
        loader = Loader(
            self._options,
            cache,
            self._listing.time,
            flat and not self._may_keep,
            self._quotes,
            self._descriptions,
        )
        task = partial(_work_on, work, loader, lead)
        most = len(self._kept[0]) if self._kept else sum(b.most_shards for b in self._batches)
        if most > 1:
            reuse_large_blocks()
        # What a fork derives from a kept shard would be lost with it.
        forked = None if self._keep else task
        with Executor(min(self._jobs, most or 1), self._scheduler, forked) as executor:
            sent = (
                (job, executor.submit(task, _light(job, executor), relay=relay))
                for job, relay in self._plan(loader, executor, lead, last)
            )
            for job, wait in executor.ahead(sent):
                for result, bytes_done in wait() or task(job):
                    if self.progress:
                        self.progress(bytes_done, self._size)
                    yield result

    def shards(self, lead: int = 0) -> list[Shard]:
        """All of them, kept in memory from now on."""
        self._keep = self._is_lasting = True
        for _ in self.map(len, lead):
            pass
        return [loaded.shard for loaded in self._kept[lead]]

    def describe(self, description: Callable[[Shard], Shard], table: Path) -> None:
        """Give every shard the metadata of this table, which is an input from now on."""
        self._descriptions.append(description)
        self._tables.append(table.absolute())
        self.inputs = [*self.inputs, table.absolute()]
        if self._kept:
            self._kept = {0: [own._replace(shard=description(own.shard)) for own in self._kept[0]]}

    def quoting(self) -> "ShardStream":
        """The same corpus, with the text of each shard. For that its files are read again."""
        if self._paths:
            stream = copy(self)
            stream._quotes, stream._kept, stream._keep = True, {}, False
            return stream
        members = [own if isinstance(own, Shard) else own.quoting() for own in self._members]
        return self._described_alike(ShardStream.of(members, self._jobs))

    def reparsing(self) -> "ShardStream | None":
        """The same files with their words parsed afresh, if it is made of files."""
        if not self._paths:
            return None
        self._is_lasting = True  # Both streams read the pipes.
        stream = copy(self)
        stream._options = replace(self._options, reparse=True)
        stream._kept, stream._keep = {}, False
        stream._list()
        return stream

    def with_contents(self, files: Sequence[tuple[Pipe, ReadOptions]]) -> "ShardStream":
        """A corpus of other files, with this one's cores and tables of metadata."""
        runs = [
            ShardStream([pipe for pipe, _ in run], options, False, self._jobs, keep=True)
            for options, run in groupby(files, itemgetter(1))
        ]
        return self._described_alike(runs[0] if len(runs) == 1 else self.of(runs, self._jobs))

    @property
    def is_shared(self) -> bool:
        """Whether each pass works on the same shards, in this process."""
        return self._keep and not self._scheduler

    @property
    def formats(self) -> dict[str, str]:
        """By file, without reading any. Trees that came as Python objects have none."""
        formats = {source.name: source.format for source in self._listing.sources}
        for own in self._members:
            if isinstance(own, ShardStream):
                formats |= own.formats
            else:
                formats |= zip(own.files, (text.format for text in own.texts), strict=False)
        return formats

    def _described_alike(self, stream: "ShardStream") -> "ShardStream":
        for description, table in zip(self._descriptions, self._tables, strict=True):
            stream.describe(description, table)
        return stream

    def _list(self) -> None:
        self._listing = list_inputs(self._paths, self._options, self._pipes, self.cache)
        if self.folders:
            self._listing.sources[:] = filterfalse(_is_new_output, self._listing.sources)
        self._batches = list(batches(self._listing, self._options))
        self._size = sum(source.size for source in self._listing.sources)
        self.files = [source.name for source in self._listing.sources]
        self.inputs = [*_located(self.files), *self._tables]
        """What no output may replace."""
        self.ids = {name for batch in self._batches for name in FORMAT_IDS.get(batch.format, ())}
        """Which of `document` and `sentence_id` the corpus may have."""
        bracketed = [batch for batch in self._batches if batch.format == "brackets"]
        self.has_brackets = bool(bracketed)
        if any(may_have_ids(batch.sources, self._options) for batch in bracketed):
            self.ids.add("sentence_id")

    @property
    def _may_keep(self) -> bool:
        return self._keep or any(batch.is_parsed for batch in self._batches)

    def _plan(
        self, loader: Loader, executor: Executor, lead: int, last: bool
    ) -> "Iterator[tuple[Job, Relay | None]]":
        # A cluster's workers may not see our files.
        if self._kept or self._may_keep or self._scheduler:
            yield from zip(self._loaded_here(loader, executor, lead, last), repeat(None))
        else:
            for batch in self._batches:
                yield from [(batch, None)] if batch.is_quick else loader.relayed(batch)

    def _loaded_here(
        self, loader: Loader, executor: Executor, lead: int, last: bool
    ) -> Iterable[Loaded]:
        if self._keep and lead in self._kept:
            return self._kept[lead]
        if self._kept:
            return self._led(self._kept[0], lead)
        run = loader.load(self._batches, executor)
        if self._keep or (self._may_keep and not last):
            return self._led(self._keeping(run), lead)
        return with_lead(run, lead)

    def _keeping(self, run: Iterable[Loaded]) -> Iterator[Loaded]:
        kept, nodes = [], 0
        for loaded in run:
            source = loaded.shard.sentence_table.source
            nodes += len(loaded.shard)
            nodes += sum(map(len, source.vocabulary)) // CHARS_A_NODE if source else 0
            kept.append(loaded)
            if nodes > PARSED_NODES_KEPT and not self._keep:
                kept.clear()
            yield loaded
        if self._keep or nodes <= PARSED_NODES_KEPT:
            self._kept[0] = kept

    def _led(self, run: Iterable[Loaded], lead: int) -> Iterator[Loaded]:
        kept = []
        for loaded in with_lead(run, lead):
            if self._keep:
                kept.append(Loaded(loaded.led(), loaded.bytes_done))
            # A copy takes its derived columns with it when the work is done.
            yield kept[-1] if self._keep else loaded._replace(shard=replace(loaded.shard))
        if self._keep:
            self._kept[lead] = kept


def _work_on(
    work: Callable[[Shard], T], loader: Loader, lead: int, job: Job, relay: "Relay | None" = None
) -> list[tuple[T, int]]:
    """Each result, with how many bytes of the corpus had been read by the end of its shard."""
    return [(work(loaded.led()), loaded.bytes_done) for loaded in loader.fetch(job, lead, relay)]


def _light(job: Job, executor: Executor) -> Job:
    return (
        CachedShard.of(job) if executor.has_forks and isinstance(job, Loaded) and job.key else job
    )


def _located(names: Iterable[str]) -> list[File]:
    """So that they name the same files after a change of folder."""
    try:
        here = os.getcwd()  # noqa: PTH109
    except FileNotFoundError:  # It has been removed, so the names are absolute already.
        here = ""
    return [0 if name == STANDARD_INPUT else os.path.join(here, name) for name in names]  # noqa: PTH118


def _is_new_output(source: InputFile) -> bool:
    """In `vpematch . -e NP > hits.txt`, the shell has made that file before the folder is read."""
    with suppress(OSError):
        return not source.size and os.path.samefile(source.name, STANDARD_OUTPUT)  # noqa: PTH121
    return False
