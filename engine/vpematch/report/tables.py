"""Small tables, such as frequencies and types, in each output format."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from vpematch.report.escapes import csv_cell, in_html, printable
from vpematch.report.text_columns import plain_number

Row = Mapping[str, Any]


def render(rows: Sequence[Row], to: str, title: str = "") -> str:
    names = list(dict.fromkeys(name for row in rows for name in row))
    if to == "jsonl":
        return "".join(printable(json.dumps(row, ensure_ascii=False)) + "\n" for row in rows)
    cells = [[_cell(row.get(name)) for name in names] for row in rows]
    if to == "html":
        from vpematch.report.page import whole

        return whole(title, html_table(names, cells))
    if to == "csv":
        return "".join(",".join(map(csv_cell, line)) + "\n" for line in [names, *cells] if line)
    return "".join("\t".join(map(printable, line)) + "\n" for line in cells)


def html_table(names: Sequence[str], lines: Sequence[Sequence[str]]) -> str:
    def row(tag: str, cells: Sequence[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{in_html(cell)}</{tag}>' for cell in cells)}</tr>\n"

    body = "".join(row("td", line) for line in lines)
    return f'<div class="scroll"><table>{row("th", names)}{body}</table></div>\n'


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return " ".join(map(_cell, value))
    return "" if value is None else str(plain_number(value) if isinstance(value, float) else value)
