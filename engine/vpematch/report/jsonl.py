"""One JSON object a line."""

from collections.abc import Mapping

import numpy as np

from vpematch.corpus.strings import Strings
from vpematch.escapes import in_json
from vpematch.match.rows import Spans, Truths
from vpematch.report.batch import Batch, Text
from vpematch.report.fields import OPTIONAL, Captures, Field, Ids, Names, Record, match_fields
from vpematch.report.flat import lines
from vpematch.report.text_columns import Piece, of_array, of_strings, texts, when


def render(batch: Batch) -> str:
    text = Text(batch.shard, batch.trees, in_json)
    return batch.lines(lambda found: [*_object(match_fields(found), text), "\n"])


def flat(batch: Batch) -> str:
    """The chosen columns, under their names in a table."""
    text = Text(batch.shard, batch.trees, in_json)

    def member(name: str, field: Field) -> list[Piece]:
        value = _value(field, text)
        if isinstance(field, Spans):
            present = field.tree >= 0
            value = [*(when(present, piece) for piece in value), when(present, "", "null")]
        return [f"{_quoted(name)}: ", *value]

    return lines(batch, member, ", ", "{", "}\n")


def _quoted(string: str) -> str:
    return f'"{in_json(string)}"'


def _object(fields: Mapping[str, Field], text: Text) -> list[Piece]:
    pieces: list[Piece] = []
    for name, field in fields.items():
        key = f"{', ' if pieces else ''}{_quoted(name)}: "
        if isinstance(field, Ids):
            if (field.codes >= 0).any():
                pieces += [when(field.codes >= 0, key), of_strings(field, _quoted)]
        elif name not in OPTIONAL or not isinstance(field, np.ndarray):
            pieces += [key, *_value(field, text)]
        elif (field >= 0).any() or not pieces:
            pieces += [when(field >= 0, key), of_array(field)]
    return ["{", *pieces, "}"]


def _value(field: Field, text: Text) -> list[Piece]:
    if isinstance(field, Strings):
        return [of_strings(field, str if isinstance(field, Truths) else _quoted, "null")]
    if isinstance(field, Spans):
        return ['"', text.of(field), '"']
    if isinstance(field, Names):
        return ["[", texts(map(", ".join, field.lists(list(map(_quoted, field.holds))))), "]"]
    if isinstance(field, Captures):
        return _captures(field, text)
    if isinstance(field, Record):
        pieces = [when(field.present, piece) for piece in _object(field.fields, text)]
        return [*pieces, when(field.present, "", "null")]
    return [of_array(field, "null")]


def _captures(captures: Captures, text: Text) -> list[Piece]:
    pieces: list[Piece] = []
    follows = np.zeros(1, bool)
    for name, (fields, present) in captures.records.items():
        member = [f"{_quoted(name)}: ", *_object(fields, text)]
        pieces += [when(follows & present, ", "), *(when(present, piece) for piece in member)]
        follows = follows | present
    return ["{", *pieces, "}"]
