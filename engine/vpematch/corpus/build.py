"""Making a shard from nodes in preorder and their depths."""

import numpy as np

from vpematch import limits
from vpematch.arrays import NONE, Ints, spread
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.errors import LimitError


def from_depths(label: Strings, depth: Ints, tree_start: Ints, file_start: Ints) -> Shard:
    """Roots have depth 0."""
    parent, end = link_nodes(depth)
    return Shard(label, parent, end, tree_start.astype(np.int32), file_start.astype(np.int32))


def link_nodes(depth: Ints) -> tuple[Ints, Ints]:
    """Each node's parent, and the end of its subtree."""
    if depth.max(initial=0) > limits.TREE_DEPTH:
        raise LimitError(f"a tree is nested past the limit of {limits.TREE_DEPTH:,} levels")
    depth = depth.astype(np.int16)  # NumPy sorts 16-bit keys by radix.
    by_level = np.argsort(depth, kind="stable")
    # On each level, the nth node to open is the nth to close.
    closed_after, rank = spread(depth - np.append(depth[1:], 0) + 1)
    closing = np.argsort((depth.take(closed_after) - rank).astype(np.int16), kind="stable")
    end = np.empty(len(depth), np.int32)
    end[by_level] = closed_after.take(closing) + 1
    # Sisters are neighbours on their level, and the eldest comes straight after her parent.
    is_eldest = (np.diff(depth, prepend=0) > 0).take(by_level)
    eldest = np.maximum.accumulate(np.where(is_eldest, np.arange(len(depth)), 0))
    parent = np.empty(len(depth), np.int32)
    parent[by_level] = by_level.take(eldest) - 1
    parent[depth == 0] = NONE
    return parent, end
