"""Dividing a corpus into the parts that become shards. Nothing but the corpus decides where."""

import os
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, groupby
from operator import attrgetter
from typing import NamedTuple
from zlib import crc32

from vpematch.readers.base import Block, Reader, ReadOptions
from vpematch.readers.formats import reader_for
from vpematch.stream.decoding import ByteRange, InputFile, blocks, byte_ranges, has_byte_ranges
from vpematch.stream.inputs import Listing

SMALLEST_BATCH = 2_000_000
LARGEST_BATCH = 6_000_000
USUAL_COMPRESSION = 6
GUESS_FOR_PIPE = 20_000_000
MANY_FILES = 50
RUNS_A_SHARD = 47
"""A run of tiny files is about so many times smaller than a shard."""


class FileGroup(NamedTuple):
    """Neighbouring files of one format, grouped without reading them."""

    format: str
    sources: list[InputFile]
    weight: int
    """About how many bytes of text it holds."""
    bytes_before: int
    files_before: int
    notes: Mapping[str, int]
    """The listing's, for the first batch."""
    options: ReadOptions

    @property
    def reader(self) -> Reader:
        reader = reader_for(self.format)
        if self.options.reparse:
            from vpematch.readers.parsers.reparse import reparsing

            reader = reparsing(reader)
        if reader.parser_version:
            from vpematch.readers.parsers.choice import sized_for

            reader = sized_for(reader, self.options)
        return reader

    @property
    def is_parsed(self) -> bool:
        return self.reader.parser_version is not None

    @property
    def is_piped(self) -> bool:
        return any(source.pipe for source in self.sources)

    @property
    def is_quick(self) -> bool:
        """Whether one worker may as well do all of it."""
        return self.weight <= LARGEST_BATCH and not self.is_parsed

    @property
    def most_shards(self) -> int:
        """Roughly: there is no use for more workers."""
        return 1 if self.is_quick else self.weight // self.reader.shard_chars + 1


@dataclass
class Part:
    """What a reader is given at one time: some whole files, or a stretch of a long one."""

    first_file: int
    """Counted within the batch."""
    file_count: int
    continues: bool
    """Whether it takes up a file that the part before left off."""
    bytes_done: int
    """How much of the batch has been read by its end."""
    ends_shard: bool = True
    key: str = ""
    """Its name in the cache."""


Placed = list[tuple[Part, Block]]


def batches(listing: Listing, options: ReadOptions) -> Iterator[FileGroup]:
    """Of the places that give a good size, cut at the one whose file's name has the lowest hash.

    So a file that is edited, added or removed moves the cuts near it only.
    """
    bytes_before, files_before, notes = 0, 0, dict(listing.notes)
    for format_name, run in groupby(listing.sources, attrgetter("format")):
        sources = list(run)
        ends = [0, *accumulate(map(_weight, sources))]
        start = 0
        while start < len(sources):
            stop = max(bisect_right(ends, ends[start] + LARGEST_BATCH) - 1, start + 1)
            if stop < len(sources):
                earliest = min(bisect_left(ends, ends[start] + SMALLEST_BATCH), stop)
                stop = min(range(earliest, stop + 1), key=lambda cut: _rank(sources[cut].name))
            weight = ends[stop] - ends[start]
            own = sources[start:stop]
            yield FileGroup(format_name, own, weight, bytes_before, files_before, notes, options)
            bytes_before += sum(source.size for source in own)
            files_before += len(own)
            start, notes = stop, {}


def _weight(source: InputFile) -> int:
    if source.pipe:
        return source.size or GUESS_FOR_PIPE
    return source.size * USUAL_COMPRESSION if source.compression else source.size


def _rank(name: str) -> int:
    return crc32(os.fsencode(name.rpartition(os.sep)[2]))


def parts(batch: FileGroup) -> Iterator[tuple[Part, Sequence[Block | ByteRange]]]:
    reader, source, options = batch.reader, batch.sources[0], batch.options
    is_long = not batch.is_quick and not batch.is_parsed  # Such a file has its batch to itself.
    if is_long and reader.cuts_bytes and has_byte_ranges(source, options.encoding):
        for own, position in byte_ranges(source, reader):
            yield Part(0, 1, own.block.first_char > 0, position), [own]
        return
    if reader.last_break_with:
        reader = replace(reader, last_break=partial(reader.last_break_with, options))
    for group in _groups(batch, reader, options.encoding):
        runs = _parsed_at_once(group, reader, batch) if reader.parser_version else [group]
        for run in runs:
            first, last, ends_shard = run[0][0], run[-1][0], run is runs[-1]
            part = Part(first.first_file, len(run), first.continues, last.bytes_done, ends_shard)
            yield part, [block for _, block in run]


def _parsed_at_once(group: Placed, reader: Reader, batch: FileGroup) -> list[Placed]:
    """Parsing is slow, so each file is parsed and cached by itself, and joined later.

    But a call of the parser costs as much as a hundred words, so of many files the tiny ones go in
    runs. A file's own text says whether it ends a run, and a longer one does so more often. So a
    change to one file leaves the other runs alone, and a new name leaves them all.
    """
    usual = reader.shard_chars // RUNS_A_SHARD
    runs: list[Placed] = []
    is_open = False
    for part, block in group:
        is_tiny = len(batch.sources) >= MANY_FILES and 2 * len(block.text) < usual
        if not (is_open and is_tiny):
            runs.append([])
        runs[-1].append((part, block))
        is_open = is_tiny and crc32(ascii(block.text).encode()) % usual >= len(block.text)
    return runs


def _groups(batch: FileGroup, reader: Reader, encoding: str) -> Iterator[Placed]:
    """The blocks of each shard. A stretch of a long file has a shard to itself."""
    group: Placed = []
    chars = bytes_before = 0
    for number, source in enumerate(batch.sources):
        for block, position, is_whole in blocks(source, reader, encoding):
            chars += len(block.text)
            if group and (not is_whole or chars > reader.shard_chars * 3 // 2):
                yield group
                group, chars = [], len(block.text)
            group.append((Part(number, 1, block.first_char > 0, bytes_before + position), block))
            if not is_whole:
                yield group
                group, chars = [], 0
        bytes_before += source.size
    if group:
        yield group
