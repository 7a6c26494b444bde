"""What the formats of records share: finding a column, bad rows, and parsing each text apart."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from vpematch.arrays import NONE, marks, offsets
from vpematch.corpus.build import with_empty_trees
from vpematch.corpus.labels import without
from vpematch.corpus.metadata import as_comments
from vpematch.corpus.schema import DocumentTable
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.errors import InputError
from vpematch.readers.base import Block, Reader, ReadOptions, count_line_ends
from vpematch.readers.lines import after_last_line
from vpematch.readers.parsers import choice as parsers
from vpematch.readers.parsers import text as prose
from vpematch.readers.source import Excerpt, with_source

TEXT, ID = "text", "id"
"""The columns that are read where no option names others."""
NAMES_LISTED = 12
WIDEST_SHARD = 3_000_000
"""So many characters make a shard, however few of them are text."""


class RawRecord(NamedTuple):
    """A record, with its places in its block."""

    start: int
    text: str = ""
    text_start: int = 0
    text_end: int = 0
    quoting: str = ""
    cells: Mapping[str, str] = {}
    """Its other columns."""
    fault: str = ""
    """Why it cannot be read, if so."""


Splitter = Callable[[Block, ReadOptions], Iterable[RawRecord]]
Cutter = Callable[[ReadOptions, str, str], int]


def reader_of(entries: Splitter, after_last_row: Cutter | None = None) -> Reader:
    """Without `after_last_row`, each record has one line."""
    return Reader(
        partial(_read, entries),
        after_last_line,
        parsers.SHARD_CHARS,
        parsers.parser_version,
        last_break_with=partial(_last_break, entries, after_last_row),
    )


def _last_break(
    entries: Splitter, after_last_row: Cutter | None, options: ReadOptions, text: str, opening: str
) -> int:
    """No cut while there is little to parse, as other columns may take up most of the room."""
    cut = after_last_row(options, text, opening) if after_last_row else after_last_line(text)
    try:
        found = entries(Block("", text[:cut], first_char=1, file_opening=opening), options)
        worths = accumulate((len(record.text) for record in found), initial=0)
        is_enough = any(3 * worth >= min(cut, parsers.SHARD_CHARS) for worth in worths)
    except InputError:  # Reading it will report that, with the file's name.
        return cut
    return cut if is_enough or len(text) >= WIDEST_SHARD else 0


def column_called(wanted: str, names: Iterable[str]) -> str | None:
    """In any letter case, unless one is spelt exactly so."""
    alike = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
    return wanted if wanted in alike else next(iter(alike), None)


def lacking_column(names: Sequence[str], options: ReadOptions) -> str:
    """What is wrong with these columns, if anything."""
    asked = {"text": options.text_column or TEXT, "id": options.id_column}
    for role, wanted in asked.items():
        if wanted and column_called(wanted, names) is None:
            listed = ", ".join(repr(name[:40]) for name in names[:NAMES_LISTED] if name)
            return (
                f"no column is called {wanted!r}; "
                f"name the one that holds the {role} with --{role}-column ({listed or 'none'})"
            )
    return ""


def readable(text: str) -> str:
    """As long as it was, without what JSON or Python can hold but no text has.

    Those are halves of characters, which a text that was cut short leaves, NULs, and a byte-order
    mark at the start.
    """
    if text.isascii() and "\0" not in text:
        return text
    return re.sub("\0|^\ufeff", " ", re.sub(r"[\ud800-\udfff]", "\ufffd", text))


def parse_apart(texts: Iterable[str], options: ReadOptions) -> Shard:
    """A file for each text, with offsets into that text. They are parsed in one batch."""
    return prose.read([Block("", readable(text)) for text in texts], options)


def _read(entries: Splitter, blocks: Sequence[Block], options: ReadOptions) -> Shard:
    """A record without words has one empty sentence, so that the others keep their numbers."""
    found = [list(entries(block, options)) for block in blocks]
    notes = sum(map(partial(_faults, options), blocks, found), Counter[str]())
    records = list(chain(*found))
    shard = parse_apart((record.text for record in records), options)
    sentences = np.diff(shard.file_start)
    starts = offsets(sentences.clip(1))
    file_start = starts.take(offsets(np.array(list(map(len, found)), int)))
    shard = with_empty_trees(shard, (sentences > 0).repeat(sentences.clip(1)), file_start)
    shard = with_source(shard, blocks, list(chain(*map(_excerpts, blocks, found))), starts)
    shard.sentence_table.opens_document = np.where(marks(starts[:-1], starts[-1])[:-1], 1, NONE)
    table = _documents(records, options.id_column or ID)
    return replace(shard, document_table=table, notes=shard.notes | notes)


def _faults(options: ReadOptions, block: Block, entries: Sequence[RawRecord]) -> Counter[str]:
    bad = [entry for entry in entries if entry.fault]
    if bad and not options.skip_bad:
        line = block.first_line + count_line_ends(block.text[: bad[0].start])
        raise InputError(f"{block.file}:{line}: {bad[0].fault} (--skip-bad leaves such rows out)")
    return Counter(f"bad rows skipped in {block.file}" for _ in bad)


def _excerpts(block: Block, entries: Sequence[RawRecord]) -> list[Excerpt]:
    """The first takes in the header, and each the blank rows after it."""
    source, shift = block.mark + block.text, len(block.mark)
    cuts = [-shift, *(entry.start for entry in entries[1:]), len(block.text)]
    return [
        Excerpt(
            source[top + shift : end + shift], own.text_start - top, own.text_end - top, own.quoting
        )
        for own, top, end in zip(entries, cuts, cuts[1:], strict=False)
    ]


def _documents(records: Sequence[RawRecord], id_column: str) -> DocumentTable:
    ids, comments = [], []
    for record in records:
        cells = dict(record.cells)
        ids.append(readable(cells.pop(column_called(id_column, cells) or "", "")).strip())
        comments.append(readable(as_comments(cells)))
    return DocumentTable(without(Strings.of(ids), ""), without(Strings.of(comments), ""))
