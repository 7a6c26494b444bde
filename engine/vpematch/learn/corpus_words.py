"""A pass over a corpus for its words, to place gold that does not go by their numbers."""

from collections import defaultdict
from collections.abc import Collection
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vpematch.arrays import NONE, Ints, spread
from vpematch.corpus.metadata import ids
from vpematch.corpus.shard import Shard
from vpematch.stream.shards import ShardStream


class FileWords(NamedTuple):
    """A row for each word of one file."""

    text: np.ndarray
    document: np.ndarray
    """The id of the word's document, if it is in one."""
    sentence: Ints
    token: Ints
    start_char: Ints
    end_char: Ints
    default_number: Ints

    @property
    def has_offsets(self) -> bool:
        return bool((self.start_char != NONE).any())


def words_by_file(stream: ShardStream, wanted: Collection[str]) -> dict[str, FileWords]:
    parts = defaultdict(list)
    for own in stream.map(partial(_words, wanted)) if wanted else ():
        for file, words in own:
            parts[file].append(words)
    return {
        file: FileWords(*map(np.concatenate, zip(*own, strict=True))) for file, own in parts.items()
    }


def _words(wanted: Collection[str], shard: Shard) -> list[tuple[str, FileWords]]:
    table, places = shard.word_table, np.arange(len(shard.words))
    trees = spread(np.diff(shard.tree_word_start))[0]
    columns = (
        np.array(shard.forms.tolist(), object),
        np.array(ids(shard, trees)["document"].tolist(), object),
        shard.sentence_of.take(trees),
        shard.word_numbers(trees, places, places + 1)[0],
        *(
            np.full(len(trees), NONE) if c is None else c
            for c in (table.start_char, table.end_char, table.default_number)
        ),
    )
    bounds = pairwise(shard.tree_word_start.take(shard.file_start.clip(shard.lead)).tolist())
    return [
        (file, FileWords(*(column[start:stop] for column in columns)))
        for file, (start, stop) in zip(shard.files, bounds, strict=True)
        if file in wanted
    ]
