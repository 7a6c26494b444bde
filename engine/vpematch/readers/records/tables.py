"""CSV and TSV: a record in each row, below a header that names the column of the text."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from vpematch import limits
from vpematch.errors import InputError
from vpematch.readers.base import Block, ReadOptions
from vpematch.readers.lines import LINE, after_last_line
from vpematch.readers.records.record import (
    ID,
    TEXT,
    RawRecord,
    column_called,
    lacking_column,
    reader_of,
)

ONE_COLUMN = "\x1f"
"""The separator of a table that needs none, so that its commas are text."""
SEPARATORS = ONE_COLUMN + "\t,;|"
TITLE_LINES = 30
UNCLOSED = "a quotation mark opens a cell here, and nothing closes it"
MISQUOTED = 'a cell that starts with a quotation mark must end with one, and have "" for any inside'
_line = re.compile(LINE)


class Row(NamedTuple):
    start: int
    stop: int
    cells: list[str]
    quoting: str
    fault: str = ""
    is_open: bool = False
    """Whether more text could change how it is read."""


class Header(NamedTuple):
    separator: str
    is_spaced: bool = False
    """Whether a space follows each separator."""
    names: tuple[str, ...] = ()
    stop: int = 0

    def rows(self, text: str, start: int) -> Iterator[Row]:
        while start < len(text):
            row = self._row(text, start)
            yield row
            start = row.stop

    def _row(self, text: str, start: int) -> Row:
        """A bad row is taken to be one line long."""
        lines: list[str] = []

        def more() -> Iterator[str]:
            for line in _line.finditer(text, start):
                lines.append(line[0])
                yield line[0]
            lines.append("")

        cells, fault = [], ""
        dialect = {"delimiter": self.separator, "skipinitialspace": self.is_spaced}
        try:
            cells = next(csv.reader(more(), strict=True, **dialect))  # type: ignore[arg-type]
        except csv.Error:
            fault = MISQUOTED if lines[-1] else UNCLOSED
        if self._quotes_nothing(lines, fault):
            cells = lines[0].rstrip("\r\n").split(self.separator)
            is_open = fault == UNCLOSED and not lines[1].strip()
            return Row(start, start + len(lines[0]), cells, "", "", is_open)
        stop = start + sum(map(len, lines[:1] if fault else lines))
        quoting = self.separator.replace(ONE_COLUMN, ",")
        return Row(start, stop, cells, quoting, fault, fault == UNCLOSED)

    def _quotes_nothing(self, lines: list[str], fault: str) -> bool:
        """In plain TSV a quotation mark is text, and each line has all its tabs."""
        if self.separator != "\t" or (len(lines) == 1 and not fault):
            return self.separator == ONE_COLUMN and fault == MISQUOTED
        whole = [line for line in lines[:2] if line.strip()]
        return all(line.count("\t") == len(self.names) - 1 for line in whole) and (
            len(whole) > 1 or bool(fault)
        )

    def place(self, text: str, row: Row, column: int) -> tuple[int, int]:
        """Where a cell is spelt."""
        start = stop = row.start - 1
        for cell in row.cells[: column + 1]:
            start = stop + 1
            while self.is_spaced and row.quoting and text.startswith(" ", start):
                start += 1
            is_quoted = bool(row.quoting) and text.startswith('"', start)
            stop = start + len(cell) + is_quoted * (2 + cell.count('"'))
        return start, stop


def find_header(opening: str, options: ReadOptions) -> Header:
    """The first row that names the text's column, if only titles stand above it.

    Failing that it is the widest of the first rows, for a message to list.
    """
    csv.field_size_limit(max(csv.field_size_limit(), limits.UNBROKEN_CHARS))
    widest, widths = Header(ONE_COLUMN), dict.fromkeys(SEPARATORS, 0)
    for line in islice(_line.finditer(opening), TITLE_LINES):
        for separator in SEPARATORS:
            is_spaced = line[0].count(f"{separator} ") == line[0].count(separator) > 0
            header = Header(separator, is_spaced)
            row = next(header.rows(opening, line.start()))
            header = header._replace(names=tuple(map(str.strip, row.cells)), stop=row.stop)
            width = sum(map(bool, header.names))
            is_named = column_called(options.text_column or TEXT, header.names) is not None
            if is_named and (widths[separator] <= 1 or widths[separator] < width):
                return header
            if width and not header.names[0].startswith("#") and header.names[0][-1:] != ":":
                widths[separator] = max(widths[separator], width)
                widest = max(widest, header, key=lambda own: sum(map(bool, own.names)))
    return widest


def entries(block: Block, options: ReadOptions) -> Iterator[RawRecord]:
    if not block.opening.strip():
        return
    header = find_header(block.opening, options)
    if fault := lacking_column(header.names, options):
        raise InputError(f"{block.file}: {fault}")
    name = column_called(options.text_column or TEXT, header.names) or ""
    if header.names.count(name) > 1:
        raise InputError(f"{block.file}: two columns are called {name!r}")
    column = header.names.index(name)
    is_numbered = column_called(options.id_column or ID, header.names) is None
    for row in header.rows(block.text, 0 if block.first_char else header.stop):
        cells = tuple(cell.strip().removeprefix("\ufeff") for cell in row.cells)
        # Spreadsheets and pandas count a row of empty cells, which is "" if there is one column.
        is_row = len(cells) == len(header.names) and (
            len(cells) > 1 or block.text[row.start] == '"'
        )
        is_blank = not any(cells) and not (is_row and is_numbered)
        if fault := row.fault or ("" if is_blank else _misfit(cells, header, column)):
            yield RawRecord(row.start, fault=fault)
        elif not is_blank and (cells != header.names or len(cells) == 1):
            others = {key: cell for key, cell in zip(header.names, cells, strict=False) if key}
            del others[name]
            place = header.place(block.text, row, column)
            yield RawRecord(row.start, row.cells[column], *place, row.quoting, others)


def _misfit(cells: tuple[str, ...], header: Header, column: int) -> str:
    """Rows may stop short, as some programs leave out the empty cells at their ends."""
    named = max(place for place, name in enumerate(header.names, 1) if name)
    if len(cells) <= column:
        return f"this row stops before {header.names[column]!r}; a line end in a cell needs quotes"
    if any(cells[len(header.names) :]) or (named == column + 1 and any(cells[named:])):
        return f"this row has too many cells; a {header.separator!r} in a cell needs quotes"
    return ""


def _after_last_row(options: ReadOptions, text: str, opening: str) -> int:
    """The end of the last row that is read the same however the text goes on."""
    header, whole, cut = find_header(opening, options), text[: after_last_line(text)], 0
    is_first = text.startswith(opening[: header.stop])
    for row in header.rows(whole, header.stop if is_first else 0):
        if row.is_open:
            break
        cut = row.stop
    return cut


READER = reader_of(entries, _after_last_row)
