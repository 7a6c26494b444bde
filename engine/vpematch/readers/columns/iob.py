"""Chunks as in CoNLL-2000: a word, its tag and its chunk tag on each line."""

from vpematch.arrays import Ints
from vpematch.corpus.labels import passing
from vpematch.corpus.shard import Shard
from vpematch.readers.chunks import chunked_shard
from vpematch.readers.columns.layout import Layout, is_chunk_tag, layout_of
from vpematch.readers.columns.rows import ColumnRows, reader_of
from vpematch.readers.lines import refuse


def _layout(opening: str) -> Layout:
    layout = layout_of(opening)
    return Layout(layout.separator, 3, 0, tag=1, chunk=2) if layout.chunk is None else layout


def _build(rows: ColumnRows, used: Ints) -> Shard:
    chunks = rows.column(rows.layout.chunk).take(used).compact()
    refuse(
        used[~passing(chunks, is_chunk_tag)],
        "an IOB row needs a word, a tag, and a chunk tag such as B-NP, I-NP or O",
    )
    words, tags = rows.words.take(used), rows.tags(used)
    shard = chunked_shard(words, tags, chunks, rows.tree_word_start(used), rows.file_start)
    shard.word_table.lemma = rows.lemmas(used)
    shard.word_table.row = rows.text.take(used)
    return shard


READER = reader_of(_layout, _build, "chunk")
