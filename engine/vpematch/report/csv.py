"""CSV: a row a match, with the words on either side of it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vpematch.arrays import NONE
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.errors import VpematchError
from vpematch.escapes import FORMULA, csv_cell, in_csv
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
from vpematch.report.text_columns import Piece, Texts, of_array, of_strings, texts, when

CONTEXT = ("before", "after")


def header(batch: Batch) -> str:
    return ",".join(map(csv_cell, column_names(batch))) + "\n"


def render(batch: Batch) -> str:
    names, text = column_names(batch), Text(batch.shard, batch.trees, in_csv)

    def row(found: Found) -> list[Piece]:
        fields = columns(found)
        cells = [
            _cells(fields[name], batch.shard, text) if name in fields else [] for name in names
        ]
        return [*[piece for cell in cells for piece in (",", *cell)][1:], "\n"]

    return batch.lines(row)


def values(batch: Batch, names: Sequence[str] = ()) -> dict[str, list[Any]]:
    """The same table in Python's own types, with None for what is missing."""
    known, text = column_names(batch), Text(batch.shard, batch.trees)
    if unknown := [name for name in names if name not in known]:
        raise VpematchError(f"there is no column {unknown[0]}; there are {', '.join(known)}")
    parts = [(len(found.rows), columns(found)) for found in batch.founds]

    def column(name: str) -> list[Any]:
        pieces = [python_values(own.get(name, np.full(size, NONE)), text) for size, own in parts]
        return list(np.concatenate(pieces).take(batch.order).tolist())

    return {name: column(name) for name in names or known}


def column_names(batch: Batch) -> list[str]:
    """The same for every shard, whatever its input format."""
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


def _cells(field: Field, shard: Shard, text: Text) -> list[Piece]:
    if isinstance(field, Strings):
        return [of_strings(field, csv_cell)]
    if isinstance(field, Spans):
        return [_opening(field, shard), text.of(field), '"']
    if isinstance(field, Names):
        return [texts(csv_cell(" ".join(names)) for names in field.lists())]
    assert isinstance(field, np.ndarray)
    return [of_array(field)]


def _opening(spans: Spans, shard: Shard) -> Piece:
    """Words are always quoted, and their first says whether they could be a formula."""
    worded = (spans.tree >= 0) & (spans.stop > spans.start)
    first = shard.forms.take(np.where(worded, spans.start, NONE)).compact()

    def opening(rest: str) -> Texts:
        return of_strings(first, lambda word: "\"'" if FORMULA.match(word + rest) else '"', '"')

    return when(spans.stop - spans.start == 1, opening(""), opening(" …"))
