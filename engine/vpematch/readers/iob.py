"""Chunks as in CoNLL-2000: a word, its tag and its chunk tag on each line."""

import re
from collections.abc import Sequence

import numpy as np

from vpematch.arrays import Ints, Mask, run_starts
from vpematch.corpus.build import unescape_word
from vpematch.corpus.labels import passing, without
from vpematch.corpus.shard import Shard
from vpematch.corpus.spans import NO_TAG, Phrases, flat_shard
from vpematch.corpus.strings import Strings
from vpematch.readers.base import Block, Reader, ReadOptions
from vpematch.readers.lines import Lines, after_last_blank_line, refuse

_is_chunk_tag = re.compile(r"O|[BIESLU]-\S+").fullmatch
_is_comment = re.compile(r"#(?!\s+#(?!\S))").match  # The word # has the tag #.


def read(blocks: Sequence[Block], options: ReadOptions) -> Shard:
    lines = Lines(blocks)
    text = Strings.of(lines.text)  # Rows repeat, so each distinct one is split only once.
    cells = list(map(_cells, text.vocabulary))
    width = np.array(list(map(len, cells)), int).take(text.codes)
    table = [(row[0], NO_TAG, row[1]) if len(row) == 2 else (*row, "", "", "") for row in cells]
    word, tag, chunk = (Strings.of(row[n] for row in table).take(text.codes) for n in range(3))
    has_chunk_tag = passing(chunk, _is_chunk_tag)
    is_remark = passing(text, _is_comment) & ~has_chunk_tag
    is_remark |= word.codes == word.code("-DOCSTART-")
    is_row = (width > 0) & ~is_remark
    paragraph = lines.paragraphs(width == 0)
    all_rows = np.flatnonzero(is_row)
    first_lines = all_rows[run_starts(paragraph.take(all_rows))]
    is_short = width < _usual_widths(lines, all_rows, width)

    def read_rows(sound: Mask) -> Shard:
        rows = np.flatnonzero(is_row & sound)
        malformed = rows[is_short.take(rows) | ~has_chunk_tag.take(rows)]
        refuse(malformed, "an IOB row needs a word, a tag, and a chunk tag such as B-NP, I-NP or O")
        tree_word_start = np.append(rows.searchsorted(first_lines), len(rows))
        words, tags, chunks = (column.take(rows).compact() for column in (word, tag, chunk))
        file_start = first_lines.searchsorted(lines.block_start)
        shard = chunked_shard(words, tags, chunks, tree_word_start, file_start)
        shard.word_table.row = text.take(rows)
        return shard

    return lines.read_sound(read_rows, paragraph, options)


def chunked_shard(
    words: Strings, tags: Strings, chunk_tags: Strings, tree_word_start: Ints, file_start: Ints
) -> Shard:
    """Any of the usual schemes will do: IOB1, IOB2, IOBES or BILOU."""
    label = without(chunk_tags.map(lambda tag: tag[2:]), "")
    opens = run_starts(label.codes) | _opens(chunk_tags, "B", "S", "U")
    opens[1:] |= _opens(chunk_tags, "E", "L", "S", "U")[:-1]
    opens[tree_word_start[tree_word_start < len(opens)]] = True
    chunks = Phrases.chunks(label, opens & (label.codes >= 0))
    shard = flat_shard(words.map(unescape_word), tags, [chunks], tree_word_start, file_start)
    shard.word_table.chunk = chunk_tags
    return shard


def _cells(line: str) -> list[str]:
    """Where tabs split three columns or more, a word may hold spaces."""
    cells = [cell.strip() for cell in line.split("\t") if cell.strip()] if "\t" in line else []
    return cells if len(cells) > 2 else line.split()


def _opens(strings: Strings, *prefixes: str) -> Mask:
    return passing(strings, lambda string: string.startswith(prefixes))


def _usual_widths(lines: Lines, rows: Ints, width: Ints) -> Ints:
    """For each line: 2 if its file gives no word a tag, else 3."""
    usual = np.full(len(lines.blocks), 2)
    usual[lines.block_of.take(rows[width.take(rows) > 2])] = 3
    return usual.take(lines.block_of)


READER = Reader(read, after_last_blank_line)
