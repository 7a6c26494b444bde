"""CSV and TSV: a record in each row, below a header that names the column of the text."""

from collections.abc import Iterator

from vpematch.errors import InputError
from vpematch.readers.base import Block, ReadOptions
from vpematch.readers.header import Header, find_header
from vpematch.readers.lines import after_last_line
from vpematch.readers.records.record import (
    ID,
    TEXT,
    RawRecord,
    column_called,
    lacking_column,
    reader_of,
)


def records_header(opening: str, options: ReadOptions) -> Header:
    wanted = options.text_column or TEXT
    return find_header(opening, lambda names: column_called(wanted, names) is not None)


def entries(block: Block, options: ReadOptions) -> Iterator[RawRecord]:
    if not block.opening.strip():
        return
    header = records_header(block.opening, options)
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
    header, whole, cut = records_header(opening, options), text[: after_last_line(text)], 0
    is_first = text.startswith(opening[: header.stop])
    for row in header.rows(whole, header.stop if is_first else 0):
        if row.is_open:
            break
        cut = row.stop
    return cut


READER = reader_of(entries, _after_last_row)
