"""The table of matches as CSV, which is safe for spreadsheets, and as TSV, which is exact."""

import numpy as np

from vpematch.arrays import NONE, Mask, offsets
from vpematch.corpus.labels import passing
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.escapes import (
    FORMULA,
    NEEDS_QUOTES,
    csv_cell,
    in_csv,
    is_changed_in_csv,
    printable,
    tsv_cell,
)
from vpematch.match.rows import Spans
from vpematch.report.batch import Batch, Text
from vpematch.report.fields import Field
from vpematch.report.flat import cells, column_names, lines
from vpematch.report.text_columns import Piece, texts, when


def header(batch: Batch) -> str:
    return ",".join(map(csv_cell, column_names(batch))) + "\n"


def render(batch: Batch) -> tuple[str, int]:
    """With the number of cells that it had to change."""
    shard, changed = batch.shard, []
    words = Text(shard, batch.trees, in_csv)
    # For each word: how many before it have a control character.
    controls = None
    if not "".join(shard.forms.vocabulary).isprintable():
        controls = offsets(passing(shard.forms, lambda word: printable(word) != word))

    def cell(_name: str, field: Field) -> list[Piece]:
        if isinstance(field, Strings):
            changed.append(passing(field.compact(), is_changed_in_csv))
        if not isinstance(field, Spans):
            return [cells(field, words, csv_cell)]
        is_changed = is_formula = _is_formula(field, shard)
        if controls is not None:
            start, stop = (controls.take(own, mode="clip") for own in (field.start, field.stop))
            is_changed = is_formula | ((field.tree >= 0) & (stop > start))
        changed.append(is_changed)
        return [when(~is_formula, '"', "\"'"), words.of(field), '"']

    return lines(batch, cell, ","), int(sum(map(np.count_nonzero, changed)))


def _is_formula(spans: Spans, shard: Shard) -> Mask:
    """The first word tells."""
    worded = (spans.tree >= 0) & (spans.stop > spans.start)
    first = shard.forms.take(np.where(worded, spans.start, NONE)).compact()
    alone, with_more = passing(first, FORMULA.match), passing(first, _opens_formula)
    return np.where(spans.stop - spans.start == 1, alone, with_more)


def _opens_formula(word: str) -> bool:
    return bool(FORMULA.match(word + " …"))


def tsv_header(batch: Batch) -> str:
    return "\t".join(map(tsv_cell, column_names(batch))) + "\n"


def tsv(batch: Batch) -> str:
    words = Text(batch.shard, batch.trees)
    is_plain = not NEEDS_QUOTES.search("".join(batch.shard.forms.vocabulary))

    def cell(_name: str, field: Field) -> list[Piece]:
        own = cells(field, words, tsv_cell)
        if isinstance(field, Spans) and not is_plain:
            own = texts(map(tsv_cell, own))
        # Readers skip a blank line.
        return [when(own != "", own, '""') if len(batch.look.columns) == 1 else own]

    return lines(batch, cell, "\t")
