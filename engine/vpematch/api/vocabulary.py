"""The names that patterns and expressions can use on one corpus."""

from collections import Counter

import numpy as np

from vpematch.corpus.arcs import arcs
from vpematch.corpus.features import LISTS, feature_names
from vpematch.corpus.metadata import metadata_names
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.language.parser import keywords
from vpematch.language.signatures import ATTRIBUTES
from vpematch.stream.shards import ShardStream


def vocabulary(stream: ShardStream) -> dict[str, list[str]]:
    labels, relations, keyed = Counter[str](), Counter[str](), set[str]()
    for own_labels, own_relations, own_keyed in stream.map(_names):
        labels += own_labels
        relations += own_relations
        keyed |= own_keyed
    return {
        "files": list(stream.files),
        "labels": _commonest_first(labels),
        "relations": _commonest_first(relations),
        "attributes": [*ATTRIBUTES, *sorted(keyed)],
        "keywords": list(keywords()),
    }


def _commonest_first(counts: Counter[str]) -> list[str]:
    """Ties go by the alphabet, so that the cuts between shards play no part."""
    return sorted(counts, key=lambda name: (-counts[name], name))


def _names(shard: Shard) -> tuple[Counter[str], Counter[str], set[str]]:
    keyed = {f"meta.{name}" for name in metadata_names(shard)}
    for family, column in LISTS.items():
        if (cells := getattr(shard.word_table, column)) is not None:
            keyed |= {f"{family}.{name}" for name in feature_names(cells)}
    labels = shard.label.take(np.flatnonzero(~shard.is_leaf))
    return _counted(labels), _counted(arcs(shard).relation), keyed


def _counted(values: Strings) -> Counter[str]:
    counts = np.bincount(values.codes[values.codes >= 0])
    used = np.flatnonzero(counts).tolist()
    return Counter({values.vocabulary[code]: int(counts[code]) for code in used})
