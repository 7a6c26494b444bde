"""A shard's basic and enhanced dependencies as one table, made from its words' columns."""

import re
from typing import NamedTuple

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, offsets, spread
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings


class Arcs(NamedTuple):
    """Words are numbered across the shard. An empty node is no word, so it has no arcs here."""

    dependent: Ints
    head: Ints
    """NONE for a root."""
    relation: Strings
    is_enhanced: Mask


def arcs(shard: Shard) -> Arcs:
    table, missing = shard.word_table, Strings.missing(len(shard.words))
    governor = missing.codes if table.governor is None else table.governor
    basic = np.flatnonzero(governor != NONE)
    deps = table.deps or missing
    listed = [re.findall(r"(?:^|\|)(\d{1,9}):([^|]*)", cell) for cell in deps.vocabulary]
    counts = np.array([*map(len, listed), 0])
    enhanced, place = spread(counts.take(deps.codes))
    entry = offsets(counts).take(deps.codes.take(enhanced)) + place
    numbers = np.array([int(number) for cell in listed for number, _ in cell], int).take(entry)
    names = Strings.of(name for cell in listed for _, name in cell).take(entry)
    dependent = np.concatenate([basic, enhanced])
    number = np.concatenate([governor.take(basic), numbers])
    first = shard.tree_word_start.take(shard.tree_of.take(shard.words.take(dependent)))
    return Arcs(
        dependent,
        np.where(number > 0, first + number - 1, NONE),
        Strings.join([(table.dep or missing).take(basic), names]),
        np.arange(len(dependent)) >= len(basic),
    )
