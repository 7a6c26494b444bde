"""Trees from tagged words and labelled runs of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, end_to_end, offsets
from vpematch.corpus.build import from_depths, narrowed
from vpematch.corpus.labels import constant
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings

FLAT_ROOT = "S"
"""As in NLTK's chunk trees."""
NO_TAG = "X"


class Phrases(NamedTuple):
    """Runs of words, of which no two cross. Of two with the same words, the earlier is above."""

    label: Strings
    start: Ints
    stop: Ints

    @classmethod
    def roots(cls, label: str, tree_word_start: Ints) -> "Phrases":
        """One phrase over each sentence that has words."""
        trees = np.diff(tree_word_start).nonzero()[0]
        labels = constant(label, len(trees))
        return cls(labels, tree_word_start.take(trees), tree_word_start.take(trees + 1))

    @classmethod
    def chunks(cls, label: Strings, opens: Mask) -> "Phrases":
        """From each word's chunk label, missing outside chunks, and the words that open one."""
        start = opens.nonzero()[0]
        bounds = end_to_end(opens | (label.codes == NONE), True).nonzero()[0]
        return cls(label.take(start), start, bounds.take(bounds.searchsorted(start) + 1))

    @classmethod
    def join(cls, parts: Sequence["Phrases"]) -> "Phrases":
        labels, starts, stops = zip(*parts, strict=True)
        return cls(Strings.join(labels), np.concatenate(starts), np.concatenate(stops))

    def take(self, rows: Ints) -> "Phrases":
        return Phrases(self.label.take(rows), self.start.take(rows), self.stop.take(rows))


def from_phrases(
    words: Strings, tags: Strings, phrases: Phrases, tree_word_start: Ints, file_start: Ints
) -> Shard:
    """Each sentence with words needs a phrase over all of it; one without gets no nodes."""
    count = len(words)
    in_preorder = phrases.start.astype(np.int64) * (count + 1) - phrases.stop
    phrases = phrases.take(np.argsort(in_preorder, kind="stable"))
    opened = offsets(np.bincount(phrases.start, minlength=count))
    closed = np.cumsum(np.bincount(phrases.stop, minlength=count + 1))
    nodes_before = opened + 2 * np.arange(count + 1)
    word_nodes = nodes_before[1:] - 1
    rank = np.arange(len(phrases.start))
    nodes = np.concatenate([rank + 2 * phrases.start, word_nodes - 1, word_nodes])
    tag_depth = opened[1:] - closed[:-1]
    depth = np.concatenate([rank - closed.take(phrases.start), tag_depth, tag_depth + 1])
    rows = np.empty(len(nodes), np.intp)
    rows[nodes] = np.arange(len(nodes))
    label = Strings.join([phrases.label.compact(), tags, words]).take(rows)
    return from_depths(
        narrowed(label), depth.take(rows), nodes_before.take(tree_word_start), file_start
    )


def flat_shard(
    words: Strings,
    tags: Strings,
    chunks: Sequence[Phrases],
    tree_word_start: Ints,
    file_start: Ints,
) -> Shard:
    phrases = Phrases.join([Phrases.roots(FLAT_ROOT, tree_word_start), *chunks])
    return from_phrases(words, tags, phrases, tree_word_start, file_start)
