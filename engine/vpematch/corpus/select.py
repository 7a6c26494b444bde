"""Taking part of a shard, and joining shards, with all their annotation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vpematch.arrays import NONE, Ints, offsets, only, ranks
from vpematch.corpus.build import narrowed
from vpematch.corpus.schema import (
    DocumentTable,
    FileTable,
    SentenceTable,
    WordTable,
    document_starts,
)
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings


def keep_nodes(shard: Shard, nodes: Ints) -> Shard:
    """The same sentences with just these nodes, which are in order and include their ancestors."""
    parent = shard.parent.take(nodes)
    bounds = np.concatenate([np.maximum(parent, 0), shard.end.take(nodes), shard.tree_start])
    places = ranks(nodes, bounds, len(shard)).astype(np.int32, copy=False)
    new_parent, end, tree_start = np.split(places, [len(nodes), 2 * len(nodes)])
    table = shard.word_table
    if table.columns():
        words = shard.words_before.take(nodes.compress(shard.is_word.take(nodes)))
        table = table if len(words) == shard.words_before[-1] else table.take(words)
    return replace(
        shard,
        label=shard.label.at(nodes),
        parent=only(new_parent, parent != NONE),
        end=end,
        tree_start=tree_start,
        word_table=table,
        source=None,
        origin=None,
    )


def by_default_conventions(shard: Shard) -> Shard:
    """The same nodes, with the words that the Penn Treebank's conventions find among them."""
    if shard.sentence_table.conventions is None:
        return shard
    plain = replace(shard, sentence_table=replace(shard.sentence_table, conventions=None))
    is_default = (shard.sentence_table.conventions.codes == NONE).take(shard.tree_of)
    rows = only(shard.words_before[:-1], is_default).take(plain.words)
    plain.word_table = shard.word_table.take(rows)
    return plain


def one_file(shard: Shard, file: int) -> Shard:
    part = some_trees(shard, *shard.file_start[file : file + 2].tolist())
    table = shard.file_table.take(np.array([file]))
    own = slice(file, file + 1)
    return replace(part, files=shard.files[own], texts=shard.texts[own], file_table=table)


def last_trees(shard: Shard, count: int) -> Shard:
    """The end of a shard that holds a single file."""
    return some_trees(shard, max(shard.tree_count - count, 0), shard.tree_count)


def some_trees(shard: Shard, first: int, stop: int) -> Shard:
    """A run of one file's trees, small enough to send to another process."""
    trees = np.arange(first, stop)
    part = keep_nodes(shard, np.arange(shard.tree_start[first], shard.tree_start[stop]))
    documents = np.arange(*document_starts(shard.sentence_table).searchsorted([first, stop]))
    return Shard(
        part.label.compact(),
        part.parent,
        part.end,
        part.tree_start[first : stop + 1],
        np.array([0, len(trees)], np.int32),
        word_table=part.word_table.compact(),
        sentence_table=shard.sentence_table.take(trees).compact(),
        document_table=shard.document_table.take(documents).compact(),
        open_document=shard.document_before(first),
    )


def concatenate(parts: Sequence[Shard]) -> Shard:
    """The files of all parts, one after another."""
    if len(parts) == 1:
        return parts[0]
    placed = list(zip(parts, offsets(np.array([len(part) for part in parts])), strict=False))
    words = [len(p.words) for p in parts] if any(p.word_table.columns() for p in parts) else []
    trees = [part.tree_count for part in parts]
    files = [len(part.file_start) - 1 for part in parts]
    documents = [len(document_starts(part.sentence_table)) for part in parts]
    return Shard(
        narrowed(Strings.join([part.label for part in parts])),
        np.concatenate([np.where(p.parent >= 0, p.parent + at, p.parent) for p, at in placed]),
        np.concatenate([part.end + at for part, at in placed]),
        offsets(np.concatenate([np.diff(part.tree_start) for part in parts])),
        offsets(np.concatenate([np.diff(part.file_start) for part in parts])),
        files=tuple(file for part in parts for file in part.files),
        texts=tuple(text for part in parts for text in part.texts),
        word_table=WordTable.join([part.word_table for part in parts], words),
        sentence_table=SentenceTable.join([part.sentence_table for part in parts], trees),
        document_table=DocumentTable.join([part.document_table for part in parts], documents),
        file_table=FileTable.join([part.file_table for part in parts], files),
        open_document=parts[0].open_document,
        notes=dict(sum((Counter(part.notes) for part in parts), Counter())),
    )
