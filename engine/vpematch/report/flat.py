"""Matches as a table: a row a match, with the words on either side of it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from vpematch.arrays import NONE
from vpematch.corpus.strings import Strings
from vpematch.errors import VpematchError
from vpematch.escapes import in_html, printable
from vpematch.match.rows import Found, Spans
from vpematch.report.batch import Batch, Text, context_of, spans_of, take_rows
from vpematch.report.fields import (
    CHARACTER_FIELDS,
    Field,
    Ids,
    Names,
    flatten,
    match_fields,
    python_values,
)
from vpematch.report.text_columns import Escape, Piece, Texts, of_array, of_strings, texts

CONTEXT = ("before", "after")


def text(batch: Batch) -> str:
    words = Text(batch.shard, batch.trees, printable)
    return lines(batch, lambda _, field: [cells(field, words, printable)], "\t")


def html(batch: Batch) -> str:
    words = Text(batch.shard, batch.trees, in_html)
    row = "<tr><td>", "</td></tr>\n"
    return lines(batch, lambda _, field: [cells(field, words, in_html)], "</td><td>", *row)


def lines(
    batch: Batch,
    cell: Callable[[str, Field], list[Piece]],
    between: str,
    start: str = "",
    end: str = "\n",
) -> str:
    """`cell` is given each column with its name."""
    names = column_names(batch)

    def row(found: Found) -> list[Piece]:
        fields, missing = columns(found), np.full(len(found.rows), NONE)
        parts = (cell(name, fields.get(name, missing)) for name in names)
        return [start, *[piece for part in parts for piece in (between, *part)][1:], end]

    return batch.lines(row)


def cells(field: Field, words: Text, escape: Escape) -> Texts:
    """`words` come with their own escapes."""
    if isinstance(field, Strings):
        return of_strings(field, escape)
    if isinstance(field, Spans):
        return words.of(field)
    if isinstance(field, Names):
        return texts(escape(" ".join(names)) for names in field.lists())
    assert isinstance(field, np.ndarray)
    return of_array(field)


def values(batch: Batch, names: Sequence[str] = ()) -> dict[str, list[Any]]:
    """The same table in Python's own types, with None for what is missing."""
    known, words = column_names(batch), Text(batch.shard, batch.trees)
    check_columns(names, known)
    parts = [(len(found.rows), columns(found)) for found in batch.founds]

    def column(name: str) -> list[Any]:
        pieces = [python_values(own.get(name, np.full(size, NONE)), words) for size, own in parts]
        return list(np.concatenate(pieces).take(batch.order).tolist())

    return {name: column(name) for name in names or known}


def check_columns(names: Sequence[str], known: Sequence[str]) -> None:
    if unknown := [name for name in names if name not in known]:
        raise VpematchError(f"there is no column {unknown[0]}; there are {', '.join(known)}")


def column_names(batch: Batch) -> list[str]:
    """The same for every shard, whatever its input format."""
    if batch.look.columns:
        return list(batch.look.columns)
    none = np.empty(0, int)
    fields = (pair for found in batch.founds for pair in columns(take_rows(found, none)).items())
    shown = (name for name, own in fields if name in batch.look.ids or not isinstance(own, Ids))
    return list(dict.fromkeys(shown))


def columns(found: Found) -> dict[str, Field]:
    match = spans_of(found.rows.shard, found.rows.nodes)
    context = context_of(found.rows.shard, match)
    fields = flatten(match_fields(found))
    flat = {name: field for name, field in fields.items() if not name.endswith(CHARACTER_FIELDS)}
    flat = {f"emit_{name}" if name in CONTEXT else name: field for name, field in flat.items()}
    flat["before"] = Spans(match.tree, context.start, match.start)
    flat["after"] = Spans(match.tree, match.stop, context.stop)
    missing = np.full(len(found.rows), NONE)
    flat |= {name: fields.get(name, missing) for name in CHARACTER_FIELDS}
    return dict(sorted(flat.items(), key=lambda column: isinstance(column[1], Ids)))
