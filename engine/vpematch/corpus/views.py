"""Other ways to see a shard's sentences. Every view has the same trees and the same words."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from vpematch.arrays import NONE, Ints
from vpematch.corpus.build import narrowed
from vpematch.corpus.categories import basic_category
from vpematch.corpus.chunks import find_chunks
from vpematch.corpus.labels import filled, overlay, passing, phrase_labels
from vpematch.corpus.select import keep_nodes
from vpematch.corpus.shard import Shard
from vpematch.corpus.spans import NO_TAG, Phrases, flat_shard
from vpematch.corpus.view_names import VIEW_NAMES


def view(shard: Shard, name: str) -> Shard:
    return VIEWS[name](shard)


def _bare(shard: Shard) -> Shard:
    pruned = _without_empty_elements(shard)
    labels = phrase_labels(pruned)
    annotated = passing(labels, lambda label: basic_category(label) != label).nonzero()[0]
    categories = labels.take(annotated).map(basic_category)
    # Notes tell from the vocabulary which labels the view lacks.
    return replace(pruned, label=narrowed(overlay(pruned.label, annotated, categories).compact()))


def _tags(shard: Shard) -> Shard:
    return _flat(shard, [], np.zeros(0, np.int32))


def _chunks(shard: Shard) -> Shard:
    if shard.word_table.chunk is not None:
        return replace(shard, source=shard, origin=np.arange(len(shard)))
    pruned = _without_empty_elements(shard)
    chunks, phrases = find_chunks(pruned)
    assert pruned.origin is not None
    return _flat(shard, [chunks], pruned.origin.take(phrases))


def _without_empty_elements(shard: Shard) -> Shard:
    has_words = shard.words_before.take(shard.end) > shard.words_before[:-1]
    kept = has_words.nonzero()[0]
    return replace(keep_nodes(shard, kept), source=shard, origin=kept)


def _flat(shard: Shard, chunks: list[Phrases], chunk_origins: Ints) -> Shard:
    untagged = (shard.tags.codes == NONE).nonzero()[0]
    tags = filled(shard.tags.compact(), NO_TAG)
    words = shard.label.take(shard.words).compact()
    flat = flat_shard(words, tags, chunks, shard.tree_word_start, shard.file_start)
    origin = shard.tree_start.take(flat.tree_of)
    origin[flat.words] = shard.words
    origin[flat.words - 1] = shard.parent.take(shard.words)
    origin[flat.words[untagged] - 1] = shard.words[untagged]
    origin[(phrase_labels(flat).codes >= 0) & (flat.parent >= 0)] = chunk_origins
    structure = {name: getattr(flat, name) for name in ("label", "parent", "end", "tree_start")}
    return replace(shard, **structure, source=shard, origin=origin)


VIEWS: dict[str, Callable[[Shard], Shard]] = dict(
    zip(VIEW_NAMES, (_bare, _chunks, _tags), strict=True)
)
