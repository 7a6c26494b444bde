"""A word and its tag on each line, perhaps with a lemma, as TreeTagger and CWB have them."""

from html import unescape

from vpematch.arrays import Ints
from vpematch.corpus.build import unescape_word
from vpematch.corpus.shard import Shard
from vpematch.corpus.spans import flat_shard
from vpematch.readers.columns.layout import layout_of
from vpematch.readers.columns.rows import Rows, reader_of
from vpematch.readers.lines import refuse


def _build(rows: Rows, used: Ints) -> Shard:
    layout, width = rows.layout, rows.width.take(used)
    # With spaces between the cells, there is no telling which one a spare cell belongs to.
    is_whole = (
        width > max(layout.word, layout.tag or 0) if layout.separator else width == layout.width
    )
    is_whole &= rows.words.codes.take(used) != rows.words.code("")
    refuse(used[~is_whole], f"each row of this file needs {layout.width} columns")
    words = rows.words.take(used).map(unescape_word)
    if layout.has_markup:
        words = words.map(lambda word: unescape(word) if word.endswith(";") else word)
    shard = flat_shard(words, rows.tags(used), [], rows.tree_word_start(used), rows.file_start)
    shard.word_table.lemma = rows.lemmas(used)
    return shard


def _recognises(opening: str) -> bool:
    layout = layout_of(opening)
    return layout.is_sure and layout.tag is not None


READER = reader_of(layout_of, _build, _recognises)
