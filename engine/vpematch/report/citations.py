"""What lets an example be cited: its document, its sentence's id, and the values asked for."""

from collections.abc import Mapping

import numpy as np

from vpematch.arrays import Ints
from vpematch.corpus.metadata import ids
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.match.columns import as_text
from vpematch.match.rows import Found
from vpematch.report.text_columns import Escape, Piece, of_strings, when

Marks = tuple[str, str]
"""What goes before and after."""


def asked_values(found: Found) -> dict[str, Strings]:
    return {name: as_text(found.fields[name], found.rows.shard) for name in found.asked}


def citation(
    shard: Shard, trees: Ints, values: Mapping[str, Strings], marks: Marks, escape: Escape
) -> list[Piece]:
    """`name=value` for each that a row has, between the marks; nothing at all if it has none."""
    pieces: list[Piece] = []
    follows = np.zeros(len(trees), bool)
    for name, column in {**values, **ids(shard, trees), **values}.items():
        if (present := column.codes >= 0).any():
            opening = when(follows, " ", marks[0])
            pieces += [when(present, opening), when(present, f"{escape(name)}=")]
            pieces.append(of_strings(column, escape))
            follows = follows | present
    return [*pieces, when(follows, marks[1])] if pieces else []
