"""The rows of files that share a layout: their cells, and the sentences that they make up."""

import re
from collections.abc import Callable, Sequence
from html import unescape
from itertools import groupby

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, end_to_end, only, run_starts
from vpematch.corpus.labels import constant, filled, masked, passing, without
from vpematch.corpus.metadata import as_comments
from vpematch.corpus.schema import DocumentTable
from vpematch.corpus.select import concatenate
from vpematch.corpus.shard import Shard
from vpematch.corpus.spans import NO_TAG
from vpematch.corpus.strings import Strings
from vpematch.corpus.tables import load_table
from vpematch.readers.base import Block, Reader, ReadOptions
from vpematch.readers.columns.layout import Layout, cells, is_chunk_tag, sure_layout
from vpematch.readers.lines import Lines, after_stops, before_last_sentence, is_markup, refuse

NO_LEMMA = ("", "_", "--", "<unknown>", "@card@", "@ord@")
_is_comment = re.compile(r"#(?:\s(?!\s*#(?!\S))|$|end document)").match
"""The word # has the tag #, and a hashtag is a word."""
_may_be_comment = re.compile(r"#(?!\s+#(?!\S))").match
"""Where there are chunk tags, they tell a hashtag's row from a comment."""
ATTRIBUTE = r"""\s([\w:.-]++)=("[^"]*+"|'[^']*+'|[^\s>]++)"""


class ColumnRows:
    """Every array and column here has an entry for each line, whether or not it is a row."""

    def __init__(self, lines: Lines, layout: Layout) -> None:
        self.lines, self.layout = lines, layout
        # Rows repeat, so each distinct one is split only once.
        self.text = Strings.of(lines.text)
        self._cells = [cells(line, layout.separator) for line in self.text.vocabulary]
        self.width = np.array(list(map(len, self._cells)), int).take(self.text.codes)
        self.words = self.column(layout.word)
        markup = passing(self.text, is_markup) if "<" in "".join(self.text.vocabulary) else None
        self._opening = re.compile(load_table("columns")["documents"]["opening"])
        is_heading = passing(self.text, self._opening.match)
        ends = (self.width == 0) | is_heading
        self.is_row = ~ends & ~self._remarks()
        if markup is not None:
            self.is_row &= ~markup
            elements = "|".join(load_table("columns")["sentences"]["elements"])
            ends |= markup & passing(self.text, re.compile(rf"(?i)\s*</?(?:{elements})\b").match)
        rows = np.flatnonzero(self.is_row)
        ends[rows[self._unmarked_starts(rows)]] = True
        self.sentence = lines.paragraphs(ends)
        self.first_lines = rows[run_starts(self.sentence.take(rows))]
        self.file_start = self.first_lines.searchsorted(lines.block_start)
        # Of several headings with no sentence between them, the last counts.
        last = np.maximum.accumulate(only(np.arange(len(ends)), is_heading)).take(self.first_lines)
        is_own = run_starts(last) & (lines.block_of[last] == lines.block_of[self.first_lines])
        self.headings = only(last, is_own)
        """For each sentence that opens a document, the line that says so."""

    def column(self, place: int | None) -> Strings:
        """Empty where a line has no such cell."""
        if place is None:
            return constant("", len(self.text))
        values = (row[place] if place < len(row) else "" for row in self._cells)
        return Strings.of(values).take(self.text.codes)

    def tags(self, rows: Ints) -> Strings:
        return filled(without(self.column(self.layout.tag).take(rows), ""), NO_TAG).compact()

    def lemmas(self, rows: Ints) -> Strings | None:
        if self.layout.lemma is None:
            return None
        lemmas = self.column(self.layout.lemma).take(rows)
        if self.layout.has_lempos:
            lemmas = lemmas.map(lambda lemma: re.sub(r"-[a-z]$", "", lemma))
        return masked(lemmas, passing(lemmas, lambda lemma: lemma not in NO_LEMMA)).compact()

    def tree_word_start(self, rows: Ints) -> Ints:
        return end_to_end(rows.searchsorted(self.first_lines), len(rows))

    def breaks(self) -> Ints:
        """The line before which each sentence may be cut off from the others."""
        return np.where(self.headings == NONE, self.first_lines, self.headings)

    def with_documents(self, shard: Shard) -> Shard:
        if (is_opener := self.headings != NONE).any():
            headings = self.text.take(self.headings[is_opener]).map(str.strip)
            columns = zip(*map(self._described, headings.tolist()), strict=True)
            ids, comments = (without(Strings.of(own), "") for own in columns)
            shard.document_table = DocumentTable(ids, comments, headings)
            shard.sentence_table.opens_document = np.where(is_opener, 1, NONE)
        return shard

    def _described(self, heading: str) -> tuple[str, str]:
        """A document's id, and the other attributes of its element as metadata."""
        pairs = re.findall(ATTRIBUTE, heading) if is_markup(heading) else []
        values = {name.lower(): unescape(value.strip("\"'")) for name, value in pairs}
        named = self._opening.match(heading)
        assert named
        return values.pop("id", "".join(named.groups(""))).strip(), as_comments(values)

    def _remarks(self) -> Mask:
        layout = self.layout
        is_remark = passing(self.text, _is_comment if layout.chunk is None else _may_be_comment)
        if layout.chunk is not None:
            is_remark &= ~passing(self.column(layout.chunk), is_chunk_tag)
        elif layout.word == 0 and is_remark.any():
            is_tabbed = passing(self.text, re.compile("#\t" if layout.separator else "#").match)
            is_remark &= ~(is_tabbed & (self.width == layout.width))
        is_remark |= passing(self.text, re.compile("%% |%%$").match)  # As the tagger TnT has them.
        if layout.header is not None:
            is_remark |= self.text.codes == self.text.code(layout.header)
        return is_remark

    def _unmarked_starts(self, rows: Ints) -> Mask:
        """The rows that begin a sentence though no blank line or markup says so."""
        if self.layout.sentence is not None:
            return run_starts(self.column(self.layout.sentence).codes.take(rows))
        if self.layout.number is not None:
            numbers = self.column(self.layout.number).map(lambda number: number.zfill(9))
            return np.diff(numbers.codes.take(rows), prepend=-1) <= 0
        if self.layout.ends_at_stops:
            return after_stops(self.words.take(rows))
        return np.zeros(len(rows), bool)


def reader_of(
    layout_of: Callable[[str], Layout], build: Callable[[ColumnRows, Ints], Shard], column: str
) -> Reader:
    """For files that have this column of a `Layout`.

    `build` makes a shard from the lines that it is given, or refuses some of them.
    """

    def recognises(opening: str) -> bool:
        return getattr(sure_layout(opening), column, None) is not None

    def read_alike(blocks: Sequence[Block], layout: Layout, options: ReadOptions) -> Shard:
        rows = ColumnRows(Lines(blocks), layout)

        def read_rows(sound: Mask) -> Shard:
            used = np.flatnonzero(rows.is_row & sound)
            refuse(used[rows.words.codes.take(used) == rows.words.code("")], "this row has no word")
            return rows.with_documents(build(rows, used))

        return rows.lines.read_sound(read_rows, rows.sentence, options)

    def read(blocks: Sequence[Block], options: ReadOptions) -> Shard:
        runs = groupby(blocks, lambda block: layout_of(block.opening))
        return concatenate([read_alike(list(run), layout, options) for layout, run in runs])

    def last_break(text: str, opening: str = "") -> int:
        layout = layout_of(opening or text)
        return before_last_sentence(text, lambda lines: ColumnRows(lines, layout).breaks(), opening)

    return Reader(read, last_break, recognises=recognises)
