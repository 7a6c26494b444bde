"""Making a shard from nodes in preorder and their depths."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from vpematch import limits
from vpematch.arrays import NONE, Ints, offsets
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


def link_nodes(depth: Ints) -> tuple[Ints, Ints]:
    """Each node's parent, and the end of its subtree."""
    if depth.max(initial=0) > limits.TREE_DEPTH:
        raise LimitError(f"a tree is nested past the limit of {limits.TREE_DEPTH:,} levels")
    parent, end = np.empty(len(depth), np.int32), np.empty(len(depth), np.int32)
    roots = np.append(np.flatnonzero(depth == 0), len(depth))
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
    leaves = np.flatnonzero(~is_eldest[1:])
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


def last_trees(shard: Shard, count: int) -> Shard:
    """The end of a shard that holds a single file."""
    tree = max(shard.tree_count - count, 0)
    node = int(shard.tree_start[tree])
    parent = shard.parent[node:]
    tail = Shard(
        Strings(shard.label.codes[node:], shard.label.vocabulary).compact(),
        np.where(parent >= 0, parent - node, parent),
        shard.end[node:] - node,
        shard.tree_start[tree:] - node,
        np.array([0, shard.tree_count - tree], np.int32),
    )
    tail.word_strings = _last_rows(shard.word_strings, len(tail.words))
    tail.tree_strings = _last_rows(shard.tree_strings, tail.tree_count)
    for name, numbers in shard.word_numbers.items():
        tail.word_numbers[name] = numbers[len(numbers) - len(tail.words) :]
    return tail


def _last_rows(columns: dict[str, Strings], count: int) -> dict[str, Strings]:
    return {
        name: column.take(np.arange(len(column) - count, len(column))).compact()
        for name, column in columns.items()
    }


def concatenate(parts: Sequence[Shard]) -> Shard:
    """The files of all parts, one after another. The parts come from one reader."""
    if len(parts) == 1:
        return parts[0]
    placed = list(zip(parts, offsets(np.array([len(part) for part in parts])), strict=False))
    whole = Shard(
        narrowed(Strings.join([part.label for part in parts])),
        np.concatenate([np.where(p.parent >= 0, p.parent + at, p.parent) for p, at in placed]),
        np.concatenate([part.end + at for part, at in placed]),
        offsets(np.concatenate([np.diff(part.tree_start) for part in parts])),
        offsets(np.concatenate([np.diff(part.file_start) for part in parts])),
        files=tuple(file for part in parts for file in part.files),
        notes=dict(sum((Counter(part.notes) for part in parts), Counter())),
    )
    for name in {name: None for part in parts for name in part.word_strings}:
        columns = [part.word_strings.get(name) or _missing(len(part.words)) for part in parts]
        whole.word_strings[name] = Strings.join(columns)
    for name in {name: None for part in parts for name in part.tree_strings}:
        columns = [part.tree_strings.get(name) or _missing(part.tree_count) for part in parts]
        whole.tree_strings[name] = Strings.join(columns)
    for name in {name: None for part in parts for name in part.word_numbers}:
        whole.word_numbers[name] = np.concatenate(
            [
                p.word_numbers[name] if name in p.word_numbers else _missing(len(p.words)).codes
                for p in parts
            ]
        )
    return whole


def _missing(count: int) -> Strings:
    return Strings(np.full(count, NONE, np.int32), [])
