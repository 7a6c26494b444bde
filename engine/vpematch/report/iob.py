"""Every sentence as CoNLL-2000 chunks, with one more column of IOB tags for each rule's matches."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from vpematch.arrays import Ints
from vpematch.corpus.labels import phrase_labels
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.corpus.views import view
from vpematch.escapes import printable
from vpematch.match.rows import Found
from vpematch.report.batch import Batch
from vpematch.report.text_columns import Piece, Texts, of_strings, when


def render(batch: Batch) -> str:
    return "".join(sentences(batch.shard, batch.founds)[batch.shard.lead :])


def sentences(shard: Shard, found: Sequence[Found] = ()) -> list[str]:
    """Each sentence's rows and the blank line after them; as they came, if the input was IOB."""
    given = shard.word_table.row
    rows = _rows(shard) if given is None else of_strings(given, str)
    separator = np.array(["\t" if "\t" in row else " " for row in rows], object)
    for own in found:
        spans = own.rows.shard.word_span(own.rows.nodes)
        rows = rows + separator + _tags(len(rows), *spans, _cell(own.pack or own.rule))
    lines = (rows + "\n").tolist()
    return ["".join(lines[a:b]) + "\n" for a, b in pairwise(shard.tree_word_start.tolist())]


def _rows(shard: Shard) -> Texts:
    chunked = view(shard, "chunks")
    chunks = np.flatnonzero((phrase_labels(chunked).codes >= 0) & (chunked.parent >= 0))
    label: Strings = chunked.label.take(chunked.parent.take(chunked.words - 1))
    chunk_tags = _tags(len(label), *chunked.word_span(chunks), of_strings(label, _cell))
    words = of_strings(chunked.forms, _cell)
    rows: Texts = words + " " + of_strings(chunked.tags, _cell) + " " + chunk_tags
    return rows


def _tags(word_count: int, start: Ints, stop: Ints, label: Piece) -> Texts:
    """Where spans overlap, each one's first word is B."""
    opened, closed = (
        np.bincount(ends[start < stop], minlength=word_count + 1)[:-1] for ends in (start, stop)
    )
    tags = when(opened > 0, "B-", "I-") + np.asarray(label, object)
    return np.where(np.cumsum(opened - closed) > 0, tags, np.asarray("O", object))


def _cell(text: str) -> str:
    return "_".join(printable(text).split()) or "_"
