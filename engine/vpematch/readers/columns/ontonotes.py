"""Trees cut into a column, as in CoNLL-2005 and CoNLL-2012: `(S(NP*` stands over one word."""

import numpy as np

from vpematch.arrays import Ints, offsets, spread
from vpematch.corpus.build import from_depths, narrowed, unescape_word
from vpematch.corpus.labels import passing
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.readers.columns.layout import Layout, is_parse_bit, layout_of
from vpematch.readers.columns.rows import ColumnRows, reader_of
from vpematch.readers.lines import refuse

USUAL = Layout(width=6, word=3, tag=4, parse=5)


def _layout(opening: str) -> Layout:
    layout = layout_of(opening)
    return USUAL if layout.parse is None else layout


def _build(rows: ColumnRows, used: Ints) -> Shard:
    bits = rows.column(rows.layout.parse).take(used).compact()
    refuse(
        used[~passing(bits, is_parse_bit)], "this row needs a piece of a parse, such as (NP* or *)"
    )
    labels = [bit.partition("*")[0].split("(")[1:] for bit in bits.vocabulary]
    label_start = offsets(np.array(list(map(len, labels)), int))
    opened = np.diff(label_start).take(bits.codes)
    closed = np.array([bit.count(")") for bit in bits.vocabulary], int).take(bits.codes)
    tree_word_start = rows.tree_word_start(used)
    open_before = _depths(used, opened, closed, tree_word_start)
    # Each word brings the phrases that it opens, then its tag, then itself.
    word, rank = spread(opened + 2)
    phrases = Strings.of(label for own in labels for label in own)
    words = rows.words.take(used).map(unescape_word)
    place = np.where(
        rank < opened.take(word),
        label_start.take(bits.codes).take(word) + rank,
        len(phrases) + (rank - opened.take(word)) * len(used) + word,
    )
    label = narrowed(Strings.join([phrases, rows.tags(used), words]).take(place))
    tree_start = offsets(opened + 2).take(tree_word_start)
    return from_depths(label, open_before.take(word) + rank, tree_start, rows.file_start)


def _depths(used: Ints, opened: Ints, closed: Ints, tree_word_start: Ints) -> Ints:
    """How many phrases are open before each word. Each sentence must be one tree."""
    sizes, level = np.diff(tree_word_start), offsets(opened - closed)
    base = level.take(tree_word_start[:-1]).repeat(sizes)
    before, after = level[:-1] - base, level[1:] - base
    is_last = np.arange(1, len(used) + 1) == tree_word_start[1:].repeat(sizes)
    is_astray = np.where(is_last, after != 0, after <= 0) | (before + opened <= 0)
    refuse(used[is_astray], "the brackets of this sentence's parse do not make one tree")
    return before


READER = reader_of(_layout, _build, "parse")
