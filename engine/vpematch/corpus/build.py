"""Making a shard from nodes in preorder and their depths."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from vpematch import limits
from vpematch.arrays import NONE, Ints, Mask, end_to_end, offsets, only
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.errors import LimitError

NODES_AT_ONCE = 60_000
"""Few enough for their arrays to stay in the processor's cache."""
BRACKET_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "=LRB=": "(", "=RRB=": ")"}


def from_depths(label: Strings, depth: Ints, tree_start: Ints, file_start: Ints) -> Shard:
    """Roots have depth 0."""
    parent, end = link_nodes(depth)
    return Shard(label, parent, end, tree_start.astype(np.int32), file_start.astype(np.int32))


def with_empty_trees(shard: Shard, is_present: Mask, file_start: Ints) -> Shard:
    """The shard's sentences where `is_present` holds, and an empty one wherever it does not."""
    before = offsets(is_present)
    return replace(
        shard,
        tree_start=shard.tree_start.take(before),
        file_start=file_start,
        sentence_table=shard.sentence_table.take(only(before[:-1], is_present)),
    )


def no_trees() -> Shard:
    start = np.zeros(1, np.int32)
    return from_depths(Strings.of([]), start[:0], start, start)


def link_nodes(depth: Ints) -> tuple[Ints, Ints]:
    """Each node's parent, and the end of its subtree."""
    if depth.max(initial=0) > limits.TREE_DEPTH:
        raise LimitError(f"a tree is nested past the limit of {limits.TREE_DEPTH:,} levels")
    parent, end = np.empty(len(depth), np.int32), np.empty(len(depth), np.int32)
    roots = end_to_end((depth == 0).nonzero()[0], len(depth))
    cuts = roots.take(roots.searchsorted(np.arange(0, len(depth), NODES_AT_ONCE))).tolist()
    for start, stop in pairwise(dict.fromkeys([*cuts, len(depth)])):
        _link_trees(depth[start:stop], start, parent[start:stop], end[start:stop])
    return parent, end


def _link_trees(depth: Ints, first: int, parent: Ints, end: Ints) -> None:
    """Fill in `parent` and `end` for whole trees whose nodes are numbered from `first`."""
    level_type = np.uint8 if depth.max() < 255 else np.uint16  # NumPy sorts these by radix.
    by_level = depth.astype(level_type).argsort(kind="stable")
    is_eldest = np.zeros(len(depth) + 1, bool)
    np.greater(depth[1:], depth[:-1], out=is_eldest[1:-1])
    # Sisters are neighbours on their level, and the eldest comes straight after her parent.
    new_family = is_eldest.take(by_level)
    inner = by_level.compress(new_family) - 1
    parents = np.concatenate([[NONE], inner + first], dtype=np.int32)
    parent[by_level] = parents.take(new_family.astype(np.intp).cumsum())
    # Inner nodes close after leaves, and on each level the nth to open is the nth to close.
    leaves = (~is_eldest[1:]).nonzero()[0]
    closings = depth.take(leaves)
    closings[:-1] -= depth.take(leaves[:-1] + 1)
    earlier_leaves = np.arange(len(leaves)).repeat(closings)
    closed_after = leaves.take(earlier_leaves)
    left_open = closed_after - earlier_leaves - np.arange(len(inner))
    closed_after = closed_after.take(left_open.astype(level_type).argsort(kind="stable"))
    end[:] = np.arange(first + 1, first + len(depth) + 1, dtype=np.int32)
    end[inner] = (closed_after + (first + 1)).astype(np.int32)


def unescape_label(label: str) -> str:
    """Undo the Penn Treebank's backslashes, as Tregex does."""
    return label.replace("\\/", "/").replace("\\*", "*")


def unescape_word(word: str) -> str:
    """In words, unlike tags, -LRB- and -RRB- stand for round brackets."""
    for escape, bracket in BRACKET_ESCAPES.items():
        word = word.replace(escape, bracket)
    return unescape_label(word)


def narrowed(strings: Strings) -> Strings:
    """With 16-bit codes where they fit, as the matcher scans the whole column."""
    fits = len(strings.vocabulary) < 2**15
    return Strings(strings.codes.astype(np.int16 if fits else np.int32), strings.vocabulary)
