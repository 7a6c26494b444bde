"""Where candidates and their spans lie among the words, for the encoder."""

from collections.abc import Iterable

import numpy as np

from vpematch.arrays import NONE, Ints, only
from vpematch.match.rows import Column, Rows, Spans


def first_words(rows: Rows) -> Ints:
    """An empty element goes by the next word of its sentence, or else by the last."""
    shard = rows.shard
    trees = shard.tree_of.take(rows.nodes)
    start, stop = shard.tree_word_start.take(trees), shard.tree_word_start.take(trees + 1)
    return only(np.minimum(shard.words_before.take(rows.nodes), stop - 1), start < stop)


def extents(rows: Rows, values: Iterable[Column]) -> "Ints | None":
    """Where the first span among the values starts and stops, in words from each row's own."""
    spans = next((value for value in values if isinstance(value, Spans)), None)
    if spans is None:
        return None
    own = first_words(rows)
    known = (spans.tree != NONE) & (own != NONE)
    return np.column_stack([np.where(known, end - own, 0) for end in (spans.start, spans.stop)])
