"""Scoring with LightGBM's trees, as array operations.

The candidates that reach a split are the bits of a row, so all of them pass through all the trees
a level at a time. That is several times quicker than LightGBM, which takes each candidate alone,
and it spares the import: up to a second, in which no core searches.
"""

from collections.abc import Callable

import numpy as np

from vpematch.arrays import Floats, Ints, Mask, end_to_end, number_rows, offsets, spread
from vpematch.learn.matrix import Matrix
from vpematch.learn.tree_text import TreeTable

SETTLED_MARGIN, SETTLED_EVERY = 15, 10
"""Twice the log-odds past which the remaining trees are left out, and how often that is tested."""
ROWS_AT_ONCE = 1_024
# LightGBM's flags for a split.
ON_STRINGS, MISSING_GOES_LEFT, HAS_SEEN_MISSING = 1, 2, 8


class Ensemble:
    def __init__(self, table: TreeTable) -> None:
        self._margin, self._values = SETTLED_MARGIN if table.is_binary else np.inf, table.value
        self._first_leaf, splits = offsets(table.leaves)[:-1], len(table.column)
        self._size = splits + len(table.value) + 1
        # Splits come first, then leaves, and last a row that no candidate reaches.
        first_split = self._first_leaf - np.arange(len(table.leaves))
        tree = np.arange(len(table.leaves)).repeat(table.leaves - 1)
        left, right = (
            np.where(own < 0, splits + self._first_leaf[tree] + ~own, first_split[tree] + own)
            for own in (table.left, table.right)
        )
        self._roots = np.where(table.leaves > 1, first_split, splits + self._first_leaf)
        self._levels, level = [], self._roots
        while len(level := level[level < splits]):
            self._levels.append((level, left[level], right[level]))
            level = end_to_end(left[level], right[level])
        tree, rank = spread(table.leaves + 1)
        leaf = np.where(rank < table.leaves[tree], splits + self._first_leaf[tree] + rank, -1)
        digits = range(int(table.leaves.max(initial=1) - 1).bit_length())
        chosen = ((rank >> digit & 1 == 1) | (leaf == -1) for digit in digits)
        self._digits = [_Unions(tree[own], leaf[own]) for own in chosen]
        """For each binary digit of a leaf's number in its tree: the leaves in which it is 1."""
        self._tests = _Tests(table)

    def predict(self, matrix: Matrix) -> Floats:
        starts = range(0, len(matrix), ROWS_AT_ONCE)
        odds = [self._added(matrix[start : start + ROWS_AT_ONCE])[0] for start in starts]
        with np.errstate(over="ignore"):
            scores: Floats = 1 / (1 + np.exp(-end_to_end(np.zeros(0), *odds)))
        return scores

    def trees_used(self, matrix: Matrix) -> Ints:
        """How many trees each row's score comes from, which is fewer once it is settled."""
        return self._added(matrix)[1]

    def _leaves(self, matrix: Matrix) -> Ints:
        """For each tree, the leaf that each candidate reaches. They are padded to fill the bits."""
        goes_left = self._tests.on(matrix.T)
        reached = np.zeros((self._size, goes_left.shape[1]), np.uint64)
        reached[self._roots] = ~np.uint64(0)
        for splits, left, right in self._levels:
            here = reached.take(splits, axis=0)
            reached[left] = own = here & goes_left.take(splits, axis=0)
            reached[right] = here ^ own
        kind = np.min_scalar_type(2 ** len(self._digits) - 1)
        leaves = np.zeros((len(self._roots), 64 * goes_left.shape[1]), kind)
        for digit in reversed(self._digits):
            leaves += leaves
            leaves += np.unpackbits(digit.of(reached).view(np.uint8), axis=1)
        return leaves

    def _added(self, matrix: Matrix) -> tuple[Floats, Ints]:
        """Tree by tree, as LightGBM adds them, so that the sums are rounded alike."""
        leaves = self._leaves(matrix)
        odds, used = np.zeros(leaves.shape[1]), np.zeros(leaves.shape[1], int)
        for start in range(0, len(leaves), SETTLED_EVERY):
            some = slice(start, start + SETTLED_EVERY)
            values = self._values.take(leaves[some] + self._first_leaf[some, None])
            values[0] += odds
            is_open = abs(odds) <= self._margin / 2
            np.copyto(odds, values.sum(axis=0), where=is_open)
            np.copyto(used, start + len(values), where=is_open)
        return odds[: len(matrix)], used[: len(matrix)]


class _Unions:
    """For each owner, the union of some rows of bits. The owners are in order, and all occur."""

    def __init__(self, owners: Ints, rows: Ints) -> None:
        self._rows, self._starts = rows, offsets(np.bincount(owners))[:-1]

    def of(self, bits: Ints) -> Ints:
        unions: Ints = np.bitwise_or.reduceat(bits.take(self._rows, axis=0), self._starts)
        return unions


class _Tests:
    """A split sends left whatever passes one of its comparisons. Each distinct one is made once."""

    def __init__(self, table: TreeTable) -> None:
        numeric = (table.kind & ON_STRINGS == 0).nonzero()[0]
        kind, bound = table.kind[numeric], table.threshold[numeric]
        # A column that was never missing in fitting takes a missing value for 0.
        takes_missing = np.where(kind & HAS_SEEN_MISSING, kind & MISSING_GOES_LEFT, bound >= 0)
        # The matrix has single precision, so a bound is rounded down to that.
        with np.errstate(over="ignore"):
            near = bound.astype(np.float32)
        near = np.where(near > bound, np.nextafter(near, np.float32(-np.inf)), near)
        on_strings, code = table.strings_to_the_left()
        sides: list[tuple[Ints, Ints, Callable[[Matrix, Matrix], Mask]]] = [
            (numeric[takes_missing == 0], near[takes_missing == 0], np.less_equal),
            (numeric[takes_missing != 0], near[takes_missing != 0], _not_above),
            (on_strings, code.astype(np.float32), np.equal),
        ]
        self._distinct, tests, count = [], [np.full(len(table.kind), -1)], 0
        for splits, values, compare in sides:
            firsts, same = number_rows([table.column[splits], values])
            self._distinct.append((table.column[splits[firsts]], values[firsts, None], compare))
            tests.append(same + count)
            count += len(firsts)
        owners = end_to_end(np.arange(len(table.kind)), *(splits for splits, _, _ in sides))
        wanted = end_to_end(*tests)
        # A split that has no comparison keeps the last row, which nothing passes.
        kept = np.flatnonzero((wanted >= 0) | (np.bincount(owners)[owners] == 1))
        kept = kept[owners[kept].argsort(kind="stable")]
        self._unions = _Unions(owners[kept], wanted[kept])

    def on(self, columns: Matrix) -> Ints:
        """A row of bits for each split."""
        padded = np.zeros((len(columns), -(-columns.shape[1] // 64) * 64), np.float32)
        padded[:, : columns.shape[1]] = columns
        passed = [
            np.packbits(compare(padded.take(own, axis=0), values), axis=1)
            for own, values, compare in self._distinct
        ]
        none = np.zeros((1, padded.shape[1] // 8), np.uint8)
        return self._unions.of(np.concatenate([*passed, none]).view(np.uint64))


def _not_above(values: Matrix, bounds: Matrix) -> Mask:
    return ~(values > bounds)
