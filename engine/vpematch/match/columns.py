"""Operations that apply to a column of any type."""

import numpy as np

from vpematch.arrays import NONE, Ints, number_rows, only, pick
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.match.rows import Column, Spans


def take(column: Column, rows: Ints) -> Column:
    """Missing (or false) where the row is NONE."""
    if isinstance(column, Strings):
        return column.take(rows)
    if isinstance(column, Spans):
        return Spans(*(pick(part, rows) for part in column))
    missing = False if column.dtype == bool else np.nan
    taken: Column = np.append(column, missing).take(rows)
    return taken


def span_text(shard: Shard, start: Ints, stop: Ints) -> Strings:
    """The words of each span, with spaces between; missing where it starts at NONE."""
    if np.all((stop - start == 1) | (start == NONE)):
        return shard.label.take(pick(shard.words, start))
    firsts, groups = number_rows([start, stop])
    words = shard.label.take(shard.words).tolist()
    bounds = zip(start.take(firsts).tolist(), stop.take(firsts).tolist(), strict=True)
    texts = Strings.of(" ".join(words[first:last]) for first, last in bounds)
    return texts.take(only(groups, start != NONE))


def as_text(column: Column, shard: Shard) -> Strings:
    if isinstance(column, Strings):
        return column
    if isinstance(column, Spans):
        return span_text(shard, only(column.start, column.tree != NONE), column.stop)
    if column.dtype == bool:
        return Strings(column.astype(np.int32), ("false", "true"))
    values, codes = np.unique(column, return_inverse=True)
    texts = Strings.of(f"{value:.12g}" for value in values.tolist())
    return texts.take(only(codes, ~np.isnan(column)))
