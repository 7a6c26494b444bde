"""A shard's basic and enhanced dependencies as tables, made from its words' columns."""

import re
from typing import NamedTuple

import numpy as np

from vpematch.arrays import NONE, Ints, offsets, spread
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings


class Arcs(NamedTuple):
    """In the order of their dependents. Words are numbered across the shard.

    An arc joins two words, so the root and empty nodes have none.
    """

    dependent: Ints
    head: Ints
    relation: Strings

    def take(self, rows: Ints) -> "Arcs":
        return Arcs(self.dependent.take(rows), self.head.take(rows), self.relation.take(rows))


def arcs(shard: Shard, enhanced: bool = False) -> Arcs:
    table, missing = shard.word_table, Strings.missing(len(shard.words))
    if enhanced:
        numbered = listed_arcs(table.deps or missing)
    else:
        governor = missing.codes if table.governor is None else table.governor
        numbered = Arcs(np.arange(len(governor)), governor, table.dep or missing)
    dependent, number, relation = numbered.take(np.flatnonzero(numbered.head > 0))
    first = shard.tree_word_start[:-1].repeat(np.diff(shard.tree_word_start))
    return Arcs(dependent, first.take(dependent) + number - 1, relation)


def listed_arcs(deps: Strings) -> Arcs:
    """From cells such as `2:nsubj|5:nsubj`. Each head is still its number in the sentence."""
    listed = list(map(re.compile(r"(?:^|\|)(\d{1,9}):([^|]*)").findall, deps.vocabulary))
    counts = np.array([*map(len, listed), 0])
    dependent, place = spread(counts.take(deps.codes))
    entry = offsets(counts).take(deps.codes.take(dependent)) + place
    numbers = np.array([int(number) for cell in listed for number, _ in cell], int)
    names = Strings.of(name for cell in listed for _, name in cell)
    return Arcs(dependent, numbers.take(entry), names.take(entry))


def governors(shard: Shard) -> Ints:
    """Each word's head by its basic arc, or NONE."""
    basic, head = arcs(shard), np.full(len(shard.words), NONE)
    head[basic.dependent] = basic.head
    return head
