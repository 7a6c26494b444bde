"""The header row of a table, which shows how to read the others."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from vpematch import limits
from vpematch.readers.lines import LINE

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
    line: int = 0
    """How many lines stand above it."""

    @property
    def width(self) -> int:
        return sum(map(bool, self.names))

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


def find_header(text: str, is_header: Callable[[tuple[str, ...]], bool]) -> Header:
    """The first row with the right names, if only titles stand above it.

    Failing that it is the first row of several cells, by the separator that divides the most rows.
    """
    csv.field_size_limit(max(csv.field_size_limit(), limits.UNBROKEN_CHARS))
    divided: dict[str, list[Header]] = {separator: [] for separator in SEPARATORS}
    first = Header(ONE_COLUMN)
    for number, line in enumerate(islice(_line.finditer(text), TITLE_LINES)):
        for separator, above in divided.items():
            is_spaced = line[0].count(f"{separator} ") == line[0].count(separator) > 0
            row = next(Header(separator, is_spaced).rows(text, line.start()))
            names = tuple(map(str.strip, row.cells))
            header = Header(separator, is_spaced, names, row.stop, number)
            if is_header(names) and all(
                own.width < header.width or _is_title(own) for own in above
            ):
                return header
            if header.width and not names[0].startswith("# "):
                first = first if first.names else header
                above += [header] * (header.width > 1)
    rows = max(divided.values(), key=len)
    return rows[0] if rows else first


def _is_title(row: Header) -> bool:
    """Whether it may stand above a header, however wide it is."""
    return row.names[0].startswith("#") or row.names[0].endswith(":")
