"""A sentence's arcs and a match's words, ready for drawing as text or as SVG."""

from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import combining, east_asian_width

import numpy as np

from vpematch.arrays import Ints, Mask
from vpematch.corpus.arcs import arcs
from vpematch.corpus.select import some_trees
from vpematch.corpus.shard import Shard

MOST_WORDS = 500
"""The arcs of a longer sentence are not drawn."""


class DrawnArc(NamedTuple):
    """Words are numbered from 0 in the sentence."""

    head: int
    dependent: int
    relation: str
    is_enhanced: bool


def sentence_arcs(shard: Shard, tree: int, enhanced: bool) -> list[DrawnArc]:
    """The basic ones and, with `enhanced`, those enhanced ones that are not basic too."""
    sentence, found = some_trees(shard, tree, tree + 1), dict[tuple[int, int, str], bool]()
    for kind in (False, True)[: 1 + enhanced]:
        dependent, head, relation = arcs(sentence, kind)
        for arc in zip(head.tolist(), dependent.tolist(), relation.tolist(), strict=True):
            found.setdefault(arc, kind)
    return [DrawnArc(*arc, kind) for arc, kind in found.items()]


def lanes(spans: Sequence[tuple[int, int]], ranks: Sequence[int]) -> list[int]:
    """From 1, such that each span lies beyond those of lower rank that it overlaps."""
    taken, found = [0] * max((stop for _, stop in spans), default=0), [0] * len(spans)
    for place in sorted(range(len(spans)), key=ranks.__getitem__):
        start, stop = spans[place]
        found[place] = max(taken[start:stop]) + 1
        taken[start:stop] = [found[place]] * (stop - start)
    return found


def cell_width(text: str) -> int:
    """As a terminal shows it: a Chinese character takes two cells, and an accent none."""
    return sum(0 if combining(c) else 1 + (east_asian_width(c) in "WF") for c in text)


def is_phrase(shard: Shard, nodes: Ints) -> Mask:
    """Neither a word, nor a tag, nor NONE."""
    above_tags: Mask = (nodes >= 0) & (shard.end.take(nodes) > np.add(nodes, 2))
    return above_tags
