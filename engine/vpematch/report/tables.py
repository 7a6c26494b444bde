"""Small tables, such as frequencies and types, in each output format."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from vpematch.escapes import csv_cell, is_changed_in_csv, printable, tsv_cell
from vpematch.report.text_columns import plain_number


class Summary(NamedTuple):
    title: str
    names: Sequence[str]
    rows: Sequence[Mapping[str, Any]]

    def cells(self) -> list[list[str]]:
        return [[_cell(row.get(name)) for name in self.names] for row in self.rows]


def text(table: Summary) -> str:
    return "".join("\t".join(map(printable, line)) + "\n" for line in table.cells())


def jsonl(table: Summary) -> str:
    return "".join(printable(json.dumps(row, ensure_ascii=False)) + "\n" for row in table.rows)


def csv(table: Summary) -> tuple[str, int]:
    """With the number of cells that it had to change."""
    lines = [table.names, *table.cells()]
    changed = sum(is_changed_in_csv(cell) for line in lines for cell in line)
    return "".join(",".join(map(csv_cell, line)) + "\n" for line in lines), changed


def tsv(table: Summary) -> str:
    lines = ("\t".join(map(tsv_cell, line)) for line in [table.names, *table.cells()])
    return "".join((line or '""') + "\n" for line in lines)


def html(table: Summary) -> str:
    from vpematch.report.page import whole

    return whole(table.title, html_table(table.names, table.cells()))


def html_table(names: Sequence[str], lines: Sequence[Sequence[str]]) -> str:
    from vpematch.report.page import TABLE, html_row

    body = "".join(html_row("td", line) for line in lines)
    return TABLE[0] + html_row("th", names) + body + TABLE[1]


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return " ".join(map(_cell, value))
    return "" if value is None else str(plain_number(value) if isinstance(value, float) else value)
