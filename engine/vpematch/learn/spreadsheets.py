"""Tables as people type them or save them from a spreadsheet, with each row's file and line."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from vpematch.errors import InputError
from vpematch.files import read_text
from vpematch.readers.header import Header

PlacedRow = tuple[str, list[str]]
"""A file and line, and the cells there."""


def body_of(rows: Iterable[PlacedRow], titles: list[str]) -> Iterator[PlacedRow]:
    """Without blank rows, comments and repeated headers, and each as wide as the header."""
    for origin, row in rows:
        is_comment = row and row[0].startswith("#") and not any(row[1:])
        if not any(row) or is_comment or row == titles:
            continue
        if any(row[len(titles) :]):
            raise InputError(f"{origin}: this row has more columns than the header")
        yield origin, (row + [""] * len(titles))[: len(titles)]


def read_lines(path: Path) -> list[str]:
    return read_text(path).split("\n")


def read_rows(lines: Sequence[str], header: Header, path: Path) -> Iterator[PlacedRow]:
    """The header's first."""
    top, separator = header.line, header.separator
    body = (line + "\n" for line in lines[top:])
    if separator == "\t":  # Plain TSV quotes nothing, and a quotation mark can be the word.
        body = (re.sub(r'(?<=\t)"(?=\t|$)', '""""', line) for line in body)
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    start = top + 1
    try:
        for row in reader:
            yield f"{path}:{start}", [cell.strip() for cell in row]
            start = top + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}:{start}: a badly quoted cell ({error})") from None
