"""A shard's basic and enhanced dependencies as tables, made from its words' columns."""

import re
from itertools import repeat
from typing import NamedTuple

import numpy as np

from vpematch.arrays import NONE, Floats, Ints, offsets, spread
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
        deps = table.deps or missing
        dependent, item, head = listed_heads(deps)
        names = Strings.of(own.partition(":")[2] for own in "|".join(deps.vocabulary).split("|"))
        relation = names.take(item)
    else:
        head = missing.codes if table.governor is None else table.governor
        dependent, relation = np.arange(len(head)), table.dep or missing
    number = head.astype(np.intp)
    first = shard.tree_word_start[:-1].repeat(np.diff(shard.tree_word_start))
    every = Arcs(dependent, first.take(dependent) + number - 1, relation)
    return every.take(((number > 0) & (number == head)).nonzero()[0])


def listed_heads(deps: Strings) -> tuple[Ints, Ints, Floats]:
    """For each arc in cells such as `2:nsubj|8.1:nsubj`: its word, its place among the items of
    the vocabulary, and its head's ID. What is no arc has the head 0, as the root has.
    """
    counts = np.array([*map(str.count, deps.vocabulary, repeat("|")), -1]) + 1
    dependent, place = spread(counts.take(deps.codes))
    item = offsets(counts).take(deps.codes.take(dependent)) + place
    ids = re.findall(r"\|([0-9]{1,9}(?:\.[0-9]+)?(?=:)|)", "|" + "|".join(deps.vocabulary))
    return dependent, item, np.array([float(own or 0) for own in ids]).take(item)


def governors(shard: Shard) -> Ints:
    """Each word's head by its basic arc, or NONE."""
    basic, head = arcs(shard), np.full(len(shard.words), NONE)
    head[basic.dependent] = basic.head
    return head
