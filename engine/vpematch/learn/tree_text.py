"""Trees in LightGBM's text format. They are checked, as their indices are followed on trust."""

import re
from itertools import compress
from typing import NamedTuple

import numpy as np

from vpematch.arrays import Floats, Ints, distinct, end_to_end, offsets, spread
from vpematch.learn.matrix import MOST_CATEGORIES

KINDS = (0, 1, 2, 3, 8, 9, 10, 11)
"""Of splits. The others take 0 for a missing value, which no setting of ours asks for."""
_WHOLE = r"[-\d ]*"
_REAL = r"[-+.\deinf ]*"
HEADER = re.compile(
    r"tree\nversion=v\d\nnum_class=1\nnum_tree_per_iteration=1\nlabel_index=0\n"
    r"max_feature_idx=(\d+)\nobjective=(?:binary sigmoid:1|cross_entropy)\n"
    r"feature_names=[\w ]*\nfeature_infos=[a-z ]*\n+",
    re.ASCII,
)
TREE = re.compile(
    rf"Tree=\d+\nnum_leaves=(?P<leaves>\d+)\nnum_cat=(?P<sets>\d+)\n"
    rf"split_feature=(?P<column>{_WHOLE})\nthreshold=(?P<threshold>{_REAL})\n"
    rf"decision_type=(?P<kind>{_WHOLE})\n"
    rf"left_child=(?P<left>{_WHOLE})\nright_child=(?P<right>{_WHOLE})\n"
    rf"leaf_value=(?P<value>{_REAL})\nleaf_count=(?P<count>{_WHOLE})\n"
    rf"internal_count=(?P<inner_count>{_WHOLE})\n"
    rf"(?:cat_boundaries=(?P<bounds>{_WHOLE})\ncat_threshold=(?P<bits>{_WHOLE})\n)?"
    r"is_linear=0\n+",
    re.ASCII,
)


class TreeTable(NamedTuple):
    """The splits of all the trees end to end, and likewise their leaves."""

    is_binary: bool
    leaves: Ints
    """How many each tree has, which is one more than its splits."""
    value: Floats
    column: Ints
    threshold: Floats
    kind: Ints
    """LightGBM's flags. An odd kind is a split on strings."""
    left: Ints
    right: Ints
    """Within its tree: a split's number, or for a leaf the complement of its number."""
    set_start: Ints
    set_stop: Ints
    """For each split on strings: where in `bits` the codes are that go left."""
    bits: Ints

    @classmethod
    def read(cls, text: str, columns: int) -> "TreeTable":
        """Raises ValueError unless they are sound trees over so many columns."""
        header = found = HEADER.match(text)
        trees: list[re.Match[str]] = []
        while found and found.end() < len(text):
            found = TREE.match(text, found.end())
            trees += filter(None, [found])
        if not (found and header and trees and int(header[1]) == columns - 1):
            raise ValueError
        leaves, sets = (_listed(trees, name, np.ones(len(trees))) for name in ("leaves", "sets"))
        value = _listed(trees, "value", leaves, float)
        # Whether a lone leaf has a count depends on LightGBM's version.
        _listed(list(compress(trees, leaves > 1)), "count", leaves[leaves > 1])
        column, kind, left, right, _ = (
            _listed(trees, name, leaves - 1)
            for name in ("column", "kind", "left", "right", "inner_count")
        )
        threshold = _listed(trees, "threshold", leaves - 1, float)
        bounds, first_bound = (
            _listed(trees, "bounds", sets + (sets > 0)),
            offsets(sets + (sets > 0)),
        )
        sizes = np.where(sets > 0, end_to_end(0, bounds).take(first_bound[1:]), 0)
        bits = _listed(trees, "bits", sizes)
        bounds = bounds + offsets(sizes)[:-1].repeat(sets + (sets > 0))
        # The threshold of a split on strings is the number of its set.
        tree = np.arange(len(trees)).repeat(leaves - 1)[kind % 2 == 1]
        own_set = threshold[kind % 2 == 1]
        is_sound = (
            ((column >= 0) & (column < columns)).all()
            and np.isin(kind, KINDS).all()
            and ((own_set >= 0) & (own_set < sets.take(tree))).all()
            and np.isin(np.diff(bounds, prepend=0), range(MOST_CATEGORIES // 32 + 2)).all()
            and (bounds[first_bound[:-1][sets > 0]] == offsets(sizes)[:-1][sets > 0]).all()
            and _form_trees(leaves, left, right)
        )
        if not is_sound:
            raise ValueError
        places = first_bound.take(tree) + own_set.astype(np.intp)
        splits = column, threshold, kind, left, right, bounds[places], bounds[places + 1]
        return cls("objective=binary" in header[0], leaves, value, *splits, bits)

    def strings_to_the_left(self) -> tuple[Ints, Ints]:
        """Splits, each with a code that it sends left."""
        rows, place = spread(self.set_stop - self.set_start)
        words = self.bits.take(self.set_start.take(rows) + place)
        rows, place, words = (own.compress(words != 0) for own in (rows, place, words))
        used, digit = (words[:, None] >> np.arange(32) & 1).nonzero()
        return np.flatnonzero(self.kind % 2).take(rows.take(used)), 32 * place.take(used) + digit


def _listed(trees: list[re.Match[str]], name: str, sizes: Ints, kind: type = int) -> Ints:
    """The numbers on one line of each tree, of which there must be so many."""
    lines = [tree[name] or "" for tree in trees]
    if [line.count(" ") + bool(line) for line in lines] != sizes.tolist():
        raise ValueError
    text = " ".join(filter(None, lines))
    return np.loadtxt([text], kind, delimiter=" ", ndmin=1) if text else np.zeros(0, kind)


def _form_trees(leaves: Ints, left: Ints, right: Ints) -> bool:
    """Each leaf (a negative number) and each split but the first has one parent, an earlier one."""
    tree, place = (np.tile(own, 2) for own in spread(leaves - 1))
    child, size = end_to_end(left, right), leaves.take(tree)
    is_within = np.where(child < 0, child >= -size, (child > place) & (child < size - 1))
    return bool(is_within.all()) and len(distinct(offsets(2 * leaves)[tree] + size + child)) == len(
        child
    )
