"""A word and its tag on each line, perhaps with a lemma, as TreeTagger and CWB have them."""

import re
from html import unescape

from vpematch.arrays import Ints
from vpematch.corpus.build import unescape_word
from vpematch.corpus.labels import passing
from vpematch.corpus.shard import Shard
from vpematch.corpus.spans import flat_shard
from vpematch.readers.columns.layout import layout_of
from vpematch.readers.columns.rows import ColumnRows, reader_of
from vpematch.readers.lines import refuse


def _build(rows: ColumnRows, used: Ints) -> Shard:
    layout, width = rows.layout, rows.width.take(used)
    if layout.separator:
        is_whole = width > max(layout.word, layout.tag or 0)
        is_whole &= passing(rows.text, lambda line: "\t" in line.strip()).take(used)
    else:  # There is no telling which cell a spare string belongs to.
        is_whole = width == layout.width
    between = "tabs" if layout.separator else "spaces"
    refuse(
        used[~is_whole], f"each row of this file needs {layout.width} columns, split by {between}"
    )
    words = rows.words.take(used).map(unescape_word)
    if layout.has_markup:
        words = words.map(lambda word: re.sub(r"&#?\w+;", lambda name: unescape(name[0]), word))
    shard = flat_shard(words, rows.tags(used), [], rows.tree_word_start(used), rows.file_start)
    shard.word_table.lemma = rows.lemmas(used)
    return shard


READER = reader_of(layout_of, _build, "tag")
