"""Trying rules on just the trees around some candidates, often a small part of a shard."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, only, pick, ranges
from vpematch.corpus.select import keep_nodes
from vpematch.corpus.shard import Shard
from vpematch.language.expressions import Expression
from vpematch.language.program import Rule
from vpematch.language.reach import Reach
from vpematch.match.matcher import Matcher
from vpematch.match.rows import Column, Given, Reported, Rows, Spans, Values

NODES_WORTH_SHEDDING = 30_000
"""Narrowing again means making views and word classes afresh, so it must save this much more."""


def focused(matcher: "AnyMatcher", rows: Rows, given: Values, reach: Reach) -> "AnyMatcher":
    """One that answers as `matcher` does, for these rows and rules that reach so far back."""
    shard = matcher.shard
    if rows.shard is not shard:
        return matcher
    needed = _trees_around(rows, given, reach)
    if isinstance(matcher, Focus):
        whole, kept, loss = matcher.whole, matcher.kept, NODES_WORTH_SHEDDING
    else:
        whole, kept, loss = matcher, np.ones_like(needed), 0
    sizes = np.diff(shard.tree_start)
    pays = 2 * sizes[needed].sum() + loss < sizes[kept].sum()
    return Focus(whole, needed) if pays or (needed > kept).any() else matcher


def _trees_around(rows: Rows, given: Values, reach: Reach) -> Mask:
    """Each row's trees without a gap, since `distance` counts the words of those between."""
    tree_of, size = rows.shard.tree_of, rows.shard.tree_count + 1
    columns = (column for value in given.values() for column in _both_forms(value))
    others = [column.tree for column in columns if isinstance(column, Spans)]
    others += [pick(tree_of, nodes) for nodes in rows.captures.values()]
    home = tree_of.take(rows.nodes)
    trees = np.array([home, *(np.where(other == NONE, home, other) for other in others)])
    first = np.minimum(home - reach.from_own, trees.min(axis=0) - reach.from_earliest)
    opened = np.bincount(np.maximum(first, 0), minlength=size)
    closed = np.bincount(trees.max(axis=0) + 1, minlength=size)
    return np.greater(np.cumsum(opened - closed)[:-1], 0)


def _both_forms(value: Given) -> tuple[Column, ...]:
    return tuple(value) if isinstance(value, Reported) else (value,)


def _within(starts: Ints, kept: Mask) -> Ints:
    """The nodes or words of the kept trees, given each tree's first."""
    return ranges(starts[:-1].compress(kept), starts[1:].compress(kept))


def _moved_rows(rows: Rows, target: Shard) -> Rows:
    def moved(nodes: Ints) -> Ints:
        if not len(rows.shard):
            return nodes
        shift = (target.tree_start - rows.shard.tree_start).take(rows.shard.tree_of.take(nodes))
        return only(nodes + shift, nodes != NONE)

    captures = {name: moved(nodes) for name, nodes in rows.captures.items()}
    return Rows(target, moved(rows.nodes), captures, rows.variables)


def _moved_column(column: Any, source: Shard, target: Shard) -> Any:
    if isinstance(column, Reported):
        return Reported(*(_moved_column(own, source, target) for own in column))
    if not isinstance(column, Spans):
        return column
    shift = (target.tree_word_start - source.tree_word_start).take(column.tree)
    return Spans(column.tree, column.start + shift, column.stop + shift)


class Focus:
    """A matcher of the kept trees, which takes and gives the rows of the whole shard."""

    def __init__(self, whole: Matcher, kept: Mask) -> None:
        self.whole, self.shard, self.kept = whole, whole.shard, kept
        # It has the same trees, with no nodes in those that are not kept.
        part = keep_nodes(self.shard, _within(self.shard.tree_start, kept))
        self._inner = whole.elsewhere(part, _within(self.shard.tree_word_start, kept))
        self._last: tuple[Rows, Values, Rows, Values] | None = None

    def extend(self, rule: Rule, rows: Rows, values: Values) -> Iterator[tuple[Ints, Rows]]:
        for origin, found in self._inner.extend(rule, *self._inward(rows, values)):
            yield origin, _moved_rows(found, self.shard)

    def apply(self, rule: Rule, rows: Rows, values: Values) -> tuple[Mask, dict[str, Column]]:
        fired, emits = self._inner.apply(rule, *self._inward(rows, values))
        return fired, {name: self._outward(column) for name, column in emits.items()}

    def evaluate(
        self, expression: Expression, rows: Rows, values: Values, shown: bool = False
    ) -> Column:
        return self._outward(self._inner.evaluate(expression, *self._inward(rows, values), shown))

    def _inward(self, rows: Rows, values: Values) -> tuple[Rows, Values]:
        """The same objects for the same rows, since results are remembered by them."""
        if not self._last or self._last[0] is not rows or self._last[1] is not values:
            inner = self._inner.shard
            moved = {name: _moved_column(own, self.shard, inner) for name, own in values.items()}
            self._last = rows, values, _moved_rows(rows, inner), moved
        return self._last[2:]

    def _outward(self, column: Column) -> Column:
        moved: Column = _moved_column(column, self._inner.shard, self.shard)
        return moved


AnyMatcher: TypeAlias = Matcher | Focus
