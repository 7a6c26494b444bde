"""Making a shard from nodes in preorder and their depths."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from vpematch import limits
from vpematch.arrays import NONE, Ints, offsets, spread
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.errors import LimitError

BRACKET_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "=LRB=": "(", "=RRB=": ")"}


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
