"""Checking a model's trees before LightGBM sees them, as it follows their indices on trust."""

import re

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


def is_sound(text: str, columns: int) -> bool:
    found = HEADER.match(text)
    if not found or int(found[1]) != columns - 1:
        return False
    while found.end() < len(text):
        found = TREE.match(text, found.end())
        if not found or not _is_sound_tree(found, columns):
            return False
    return True


def _is_sound_tree(tree: re.Match[str], columns: int) -> bool:
    lists = {name: (text or "").split() for name, text in tree.groupdict().items()}
    leaves, sets = int(tree["leaves"]), int(tree["sets"])
    if len(lists["value"]) != leaves or len(lists["count"]) != leaves or not leaves:
        return False
    per_split = "column", "threshold", "kind", "left", "right", "inner_count"
    if any(len(lists[name]) != leaves - 1 for name in per_split):
        return False
    bounds = [*map(int, lists["bounds"])] or [0]
    splits = zip(map(int, lists["kind"]), map(float, lists["threshold"]), strict=True)
    return (
        all(0 <= int(column) < columns for column in lists["column"])
        and _forms_a_tree([*map(int, lists["left"])], [*map(int, lists["right"])])
        and (len(bounds), bounds[0], bounds[-1]) == (sets + 1, 0, len(lists["bits"]))
        and bounds == sorted(bounds)
        # An odd kind is a split on strings, whose threshold is the number of its set.
        and all(0 <= threshold < sets for kind, threshold in splits if kind % 2)
    )


def _forms_a_tree(left: list[int], right: list[int]) -> bool:
    """Each leaf (a negative number) and each split but the first has one parent, an earlier one."""
    size = len(left)
    once_each = sorted(left + right) == [*range(-size - 1, 0), *range(1, size)]
    later = all(c < 0 or c > at for side in (left, right) for at, c in enumerate(side))
    return not size or (once_each and later)
