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
    from_word = (numbered.head > 0) & (numbered.head == numbered.head.astype(np.intp))
    dependent, number, relation = numbered.take(np.flatnonzero(from_word))
    first = shard.tree_word_start[:-1].repeat(np.diff(shard.tree_word_start))
    return Arcs(dependent, first.take(dependent) + number.astype(np.intp) - 1, relation)


def listed_arcs(deps: Strings) -> Arcs:
    """From cells such as `2:nsubj|8.1:nsubj`. Each head is still its number in the sentence."""
    counts = np.array([*(cell.count("|") + 1 for cell in deps.vocabulary), 0])
    dependent, place = spread(counts.take(deps.codes))
    entry = offsets(counts).take(deps.codes.take(dependent)) + place
    # What is no arc has the head 0, as the root has.
    items = "|" + "|".join(deps.vocabulary)
    numbers, names = zip(
        *re.findall(r"\|(?:([0-9]{1,9}(?:\.[0-9]+)?):)?([^|]*)", items), strict=True
    )
    heads = np.array([float(number or 0) for number in numbers])
    return Arcs(dependent, heads.take(entry), Strings.of(names).take(entry))


def governors(shard: Shard) -> Ints:
    """Each word's head by its basic arc, or NONE."""
    basic, head = arcs(shard), np.full(len(shard.words), NONE)
    head[basic.dependent] = basic.head
    return head
