"""Single moves in a tree. Each takes nodes and gives one node for each, or NONE."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from vpematch.arrays import NONE, Ints, distinct, only, pick, run_starts
from vpematch.corpus.shard import Shard

Move: TypeAlias = Callable[[Shard, Ints], Ints]


def stay(shard: Shard, nodes: Ints) -> Ints:
    return nodes


def parent(shard: Shard, nodes: Ints) -> Ints:
    return shard.parent.take(nodes)


def root(shard: Shard, nodes: Ints) -> Ints:
    return shard.tree_start.take(shard.tree_of.take(nodes))


def first_child(shard: Shard, nodes: Ints) -> Ints:
    return only(nodes + 1, shard.end.take(nodes) > nodes + 1)


def only_child(shard: Shard, nodes: Ints) -> Ints:
    end = shard.end.take(nodes)
    return only(nodes + 1, (end > nodes + 1) & (shard.end.take(nodes + 1, mode="clip") == end))


def last_child(shard: Shard, nodes: Ints) -> Ints:
    last = shard.end.take(nodes) - 1
    return child_towards(shard, nodes, only(last, last > nodes))


def next_sister(shard: Shard, nodes: Ints) -> Ints:
    above, after = shard.parent.take(nodes), shard.end.take(nodes)
    return only(after, (above >= 0) & (shard.end.take(above) > after))


def previous_sister(shard: Shard, nodes: Ints) -> Ints:
    above = shard.parent.take(nodes)
    return child_towards(shard, above, only(nodes - 1, (above >= 0) & (above < nodes - 1)))


def parent_of_first(shard: Shard, nodes: Ints) -> Ints:
    above = shard.parent.take(nodes)
    return only(above, above == nodes - 1)


def parent_of_last(shard: Shard, nodes: Ints) -> Ints:
    above = shard.parent.take(nodes)
    return only(above, shard.end.take(above) == shard.end.take(nodes))


def parent_of_only(shard: Shard, nodes: Ints) -> Ints:
    above = parent_of_last(shard, nodes)
    return only(above, above == nodes - 1)


def child_towards(shard: Shard, ancestors: Ints, descendants: Ints) -> Ints:
    """The child of each ancestor that is, or is above, its descendant."""
    found = descendants.astype(np.int32)
    rows = (found >= 0).nonzero()[0]
    while len(rows):
        above = shard.parent.take(found.take(rows))
        lower = above > ancestors.take(rows)
        rows = rows.compress(lower)
        found[rows] = above.compress(lower)
    return found


def then(move: Move, shard: Shard, nodes: Ints) -> Ints:
    """Make a move from those of the nodes that are not NONE."""
    rows = (nodes >= 0).nonzero()[0]
    reached = np.full(len(nodes), NONE, np.int32)
    reached[rows] = move(shard, nodes.take(rows))
    return reached


def furthest(move: Move, shard: Shard, nodes: Ints) -> Ints:
    """Repeat a move for as long as it can be made."""
    reached = nodes.astype(np.int32)
    rows = np.arange(len(nodes))
    while len(rows):
        nodes = move(shard, nodes)
        moved = (nodes >= 0).nonzero()[0]
        rows, nodes = rows.take(moved), nodes.take(moved)
        reached[rows] = nodes
    return reached


def count_moves(move: Move, shard: Shard, nodes: Ints) -> Ints:
    """How many times in a row the move can be made."""
    counts = np.zeros(len(nodes), np.int32)
    rows = (nodes >= 0).nonzero()[0]
    nodes = nodes.take(rows)
    while len(rows):
        nodes = move(shard, nodes)
        rows, nodes = rows.compress(nodes >= 0), nodes.compress(nodes >= 0)
        counts[rows] += 1
    return counts


def trail(move: Move, shard: Shard, nodes: Ints) -> Ints:
    """The nodes, and all that repeating the move reaches from them; sorted and distinct."""
    reached = [distinct(nodes.compress(nodes >= 0))]
    while len(reached[-1]):
        nodes = move(shard, reached[-1])
        nodes = nodes.compress(nodes >= 0)
        reached.append(nodes.compress(run_starts(nodes)))
    return distinct(np.concatenate(reached))


def nth_child(number: int, shard: Shard, nodes: Ints) -> Ints:
    """Counting from 1 on the left, or from -1 on the right."""
    start, step = (first_child, next_sister) if number > 0 else (last_child, previous_sister)
    reached = start(shard, nodes)
    for _ in range(abs(number) - 1):
        if reached.max(initial=NONE) == NONE:
            break
        reached = then(step, shard, reached)
    return reached


def parent_of_nth(number: int, shard: Shard, nodes: Ints) -> Ints:
    if abs(number) == 1:
        return parent_of_first(shard, nodes) if number > 0 else parent_of_last(shard, nodes)
    above = shard.parent.take(nodes)
    return only(above, nth_child(number, shard, np.maximum(above, 0)) == nodes)


def nth_leaf(number: int, shard: Shard, nodes: Ints) -> Ints:
    first, stop = shard.leaves_before.take(nodes), shard.leaves_before.take(shard.end.take(nodes))
    place = first + number - 1 if number > 0 else stop + number
    return pick(shard.leaves, only(place, (first <= place) & (place < stop)))


def start_of(shard: Shard, nodes: Ints) -> Ints:
    """The highest node that starts where each does, unless that is the start of the tree."""
    top = furthest(parent_of_first, shard, nodes)
    return only(top, shard.parent.take(top) >= 0)


def end_of(shard: Shard, nodes: Ints) -> Ints:
    """The highest node that starts where each ends; it may be the next tree's root."""
    end = shard.end.take(nodes)
    return only(end, end < len(shard))
