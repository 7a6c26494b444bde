"""The fields of a match, as columns. JSON lines, CSV and the Python API all read these."""

from collections.abc import Collection, Iterator, Mapping
from itertools import compress
from math import isfinite
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, pick
from vpematch.corpus.labels import constant
from vpematch.corpus.metadata import file_names, ids
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.language.signatures import ATTRIBUTES
from vpematch.match.rows import Column, Found, Spans, Truths
from vpematch.report.batch import Batch, Text, span_fields, spans_of
from vpematch.report.text_columns import Texts, of_strings, plain_number, texts

CHARACTER_FIELDS = ("start_char", "end_char")
_RESERVED = {*CHARACTER_FIELDS, "pack", "score", "fired"}
"""Names that only some matches have, and that a rule's values take on none."""


class Record(NamedTuple):
    """An object on the rows where it is present, and null on the others."""

    fields: Mapping[str, "Field"]
    present: Mask


class Captures(NamedTuple):
    """An object that leaves out the names that are unbound."""

    records: Mapping[str, Record]
    rows: int


class Names(NamedTuple):
    """A list of the names that hold on each row."""

    holds: Mapping[str, Mask]
    rows: int

    def lists(self, names: list[str] | None = None) -> Iterator[Iterator[str]]:
        """`names` are the same names, escaped."""
        grid = np.array(list(self.holds.values()), bool).reshape(len(self.holds), self.rows)
        return (compress(names or self.holds, row) for row in grid.T.tolist())


class Ids(Strings):
    """Of documents or sentences. JSON leaves one out where the input has none."""


OPTIONAL = {"sentence", *CHARACTER_FIELDS}
"""Numbers that JSON leaves out where they are missing."""

Field: TypeAlias = "Ints | Strings | Spans | Record | Captures | Names"
"""Arrays hold truth values, floats (NaN if missing) or integers (NONE); Spans stand for text."""


def match_fields(found: Found) -> dict[str, Field]:
    shard, nodes = found.rows.shard, found.rows.nodes
    source = shard.original(nodes[:0])[0]
    spans = spans_of(shard, nodes)
    file, sentence = sentence_places(source, spans.tree)
    fields: dict[str, Field] = {"file": file, "sentence": sentence}
    for name, own in ids(source, spans.tree).items():
        if name not in found.fields:
            fields[name] = Ids(own.codes, own.vocabulary)
    fields |= _node_fields(shard, nodes)
    fields["rule"] = constant(found.rule, len(nodes))
    captures = {name: _capture(shard, bound, spans) for name, bound in found.rows.captures.items()}
    fields["captures"] = Captures(captures, len(nodes))
    if found.pack is not None:
        fields["pack"] = constant(found.pack, len(nodes))
        fields["score"] = np.full(len(nodes), np.nan) if found.score is None else found.score
        fields["fired"] = Names(found.fired, len(nodes))
    taken = {*fields, *_RESERVED}
    columns = dict(found.fields)
    members = {name: _pop_members(columns, name) for name in span_fields(found)}
    for name, column in columns.items():
        field = _span_record(source, column, members[name]) if isinstance(column, Spans) else column
        fields[f"emit_{name}" if name in taken else name] = field
    return fields


def records(batch: Batch) -> list[list[dict[str, Any]]]:
    """For each rule or pack, each match's fields in Python's own types."""
    text = Text(batch.shard, batch.trees)
    return [_dicts(match_fields(own), text) if len(own.rows) else [] for own in batch.founds]


def python_values(field: Field, text: Text) -> Texts:
    """None stands for what is missing."""
    if isinstance(field, Truths):
        return np.array([False, True, None], object).take(field.codes)
    if isinstance(field, Strings):
        return _where(field.codes >= 0, of_strings(field, str))
    if isinstance(field, Spans):
        return _where(field.tree >= 0, text.of(field))
    if isinstance(field, Names):
        return texts(map(list, field.lists()))
    if isinstance(field, Record):
        return _where(field.present, texts(_dicts(field.fields, text)))
    if isinstance(field, Captures):
        return texts(_dicts(field.records, text, field.records) or [{} for _ in range(field.rows)])
    return _where(~np.isnan(field) if field.dtype.kind == "f" else field >= 0, field)


def _where(present: Mask, values: Texts) -> Texts:
    return np.where(present, values, np.array(None))


def _dicts(
    fields: Mapping[str, Field], text: Text, optional: Collection[str] = OPTIONAL
) -> list[dict[str, Any]]:
    columns = [_rounded(field, text) for field in fields.values()]
    rows = [dict(zip(fields, row, strict=True)) for row in zip(*columns, strict=True)]
    for name in (name for name, own in fields.items() if name in optional or isinstance(own, Ids)):
        for row in rows:
            if row[name] is None:
                del row[name]
    return rows


def _rounded(field: Field, text: Text) -> list[Any]:
    """A match has its numbers as the output writes them."""
    if isinstance(field, np.ndarray) and field.dtype.kind == "f":
        return [plain_number(number) if isfinite(number) else None for number in field.tolist()]
    return list(python_values(field, text).tolist())


def sentence_places(shard: Shard, trees: Ints) -> tuple[Strings, Ints]:
    """Each tree's file, and its number there."""
    return file_names(shard, trees), shard.sentence_of.take(trees)


def flatten(fields: Mapping[str, Field], prefix: str = "") -> dict[str, Field]:
    """For tables: `captures.verb.token` becomes the column `verb.token`."""
    flat: dict[str, Field] = {}
    for name, field in fields.items():
        if isinstance(field, Captures):
            flat |= flatten(field.records)
        elif isinstance(field, Record):
            flat |= flatten(field.fields, f"{name}.")
        else:
            flat[prefix + name] = field
    return flat


def _node_fields(shard: Shard, nodes: Ints) -> dict[str, Field]:
    spans = spans_of(shard, nodes)
    source, original = shard.original(nodes)
    number = np.where(original >= 0, original - source.tree_start.take(spans.tree) + 1, NONE)
    return {"node": number, "label": shard.label.take(nodes), **_word_fields(source, spans)}


def _word_fields(shard: Shard, spans: Spans) -> dict[str, Field]:
    """A node without words has the next word as `token`, and `end` one less."""
    token, end = shard.word_numbers(spans.tree, spans.start, spans.stop)
    present = spans.tree >= 0
    fields: dict[str, Field] = {
        "token": np.where(present, token, NONE),
        "end": np.where(present, end, NONE),
        "text": spans,
    }
    if shard.word_table.start_char is not None:
        worded = present & (spans.stop > spans.start)
        for name, word in zip(CHARACTER_FIELDS, (spans.start, spans.stop - 1), strict=True):
            fields[name] = pick(getattr(shard.word_table, name), np.where(worded, word, NONE))
    return fields


def _capture(shard: Shard, nodes: Ints, match: Spans) -> Record:
    """Only a capture that lies in an earlier sentence than its match says which."""
    trees = spans_of(shard, nodes).tree
    sentence = pick(shard.sentence_of, np.where(trees == match.tree, NONE, trees))
    return Record({**_node_fields(shard, nodes), "sentence": sentence}, nodes >= 0)


def _pop_members(columns: dict[str, Column], span: str) -> dict[str, Field]:
    """A field called `span.name` belongs in the span's object, unless that is an attribute."""
    names = [name.removeprefix(f"{span}.") for name in columns if name.startswith(f"{span}.")]
    return {
        n: columns.pop(f"{span}.{n}") for n in names if n.isidentifier() and n not in ATTRIBUTES
    }


def _span_record(shard: Shard, spans: Spans, members: Mapping[str, Field]) -> Record:
    sentence = pick(shard.sentence_of, spans.tree)
    return Record({"sentence": sentence, **_word_fields(shard, spans), **members}, spans.tree >= 0)
