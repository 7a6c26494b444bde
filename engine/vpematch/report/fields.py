"""The fields of a match, as columns. JSON lines, CSV and the Python API all read these."""

from collections.abc import Iterator, Mapping
from itertools import compress
from typing import NamedTuple, TypeAlias

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, pick
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.match.rows import Found, Spans
from vpematch.report.batch import spans_of

CHARACTER_FIELDS = ("start_char", "end_char")
_FIXED = {"file", "sentence", "node", "label", "token", "end", "text", "rule", "captures"}
_RESERVED = {*_FIXED, *CHARACTER_FIELDS, "pack", "score", "fired"}


class Record(NamedTuple):
    """An object on the rows where it is present, and null on the others."""

    fields: Mapping[str, "Field"]
    present: Mask


class Captures(NamedTuple):
    """An object that leaves out the names that are unbound."""

    records: Mapping[str, Record]


class Names(NamedTuple):
    """A list of the names that hold on each row."""

    holds: Mapping[str, Mask]
    rows: int

    def lists(self, names: list[str] | None = None) -> Iterator[Iterator[str]]:
        """`names` are the same names, escaped."""
        grid = np.array(list(self.holds.values()), bool).reshape(len(self.holds), self.rows)
        return (compress(names or self.holds, row) for row in grid.T.tolist())


OPTIONAL = {"sentence", *CHARACTER_FIELDS}
"""Numbers that JSON leaves out where they are missing."""

Field: TypeAlias = "Ints | Strings | Spans | Record | Captures | Names"
"""Arrays hold truth values, floats (NaN if missing) or integers (NONE); Spans stand for text."""


def match_fields(found: Found) -> dict[str, Field]:
    shard, nodes = found.rows.shard, found.rows.nodes
    source = shard.original(nodes[:0])[0]
    spans = spans_of(shard, nodes)
    file, sentence = sentence_places(source, spans.tree)
    fields: dict[str, Field] = {"file": file, "sentence": sentence, **_node_fields(shard, nodes)}
    fields["rule"] = constant(found.rule, len(nodes))
    fields["captures"] = Captures(
        {name: _capture(shard, bound, spans) for name, bound in found.rows.captures.items()}
    )
    if found.pack is not None:
        fields["pack"] = constant(found.pack, len(nodes))
        fields["score"] = np.full(len(nodes), np.nan) if found.score is None else found.score
        fields["fired"] = Names(found.fired, len(nodes))
    for name, column in found.fields.items():
        field = _span_record(source, column) if isinstance(column, Spans) else column
        fields[f"emit_{name}" if name in _RESERVED else name] = field
    return fields


def sentence_places(shard: Shard, trees: Ints) -> tuple[Strings, Ints]:
    """Each tree's file, and its number there."""
    files = Strings.of(shard.files or [""] * (len(shard.file_start) - 1))
    return files.take(shard.file_of.take(trees)), shard.sentence_of.take(trees)


def constant(text: str, rows: int) -> Strings:
    return Strings(np.zeros(rows, np.int32), [text])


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
    first, present = shard.tree_word_start.take(spans.tree), spans.tree >= 0
    fields: dict[str, Field] = {
        "token": np.where(present, spans.start - first + 1, NONE),
        "end": np.where(present, spans.stop - first, NONE),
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


def _span_record(shard: Shard, spans: Spans) -> Record:
    sentence = pick(shard.sentence_of, spans.tree)
    return Record({"sentence": sentence, **_word_fields(shard, spans)}, spans.tree >= 0)
