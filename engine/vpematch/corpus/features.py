"""Cells that list named values, as FEATS and MISC do: `Case=Dat|Number=Sing`."""

import re

import numpy as np

from vpematch.corpus.labels import masked
from vpematch.corpus.strings import Strings

LISTS = {"feat": "feats", "misc": "misc"}
"""What patterns call each such column of the table of words."""


def feature(cells: Strings, name: str) -> Strings:
    """Each cell's value for the name: missing if it has none, and empty if the name is bare.

    Outside UD a name may come twice, and `gen=F|gen=M` is then `F,M`.
    """
    item = re.compile(rf"(?:^|\|){re.escape(name)}(?:=([^|]*)|(?![^|]))")
    found = list(map(item.findall, cells.vocabulary))
    values, is_named = Strings.of(map(",".join, found)), np.array([*map(bool, found)], bool)
    return masked(values, is_named).take(cells.codes)


def feature_names(cells: Strings) -> set[str]:
    return set(re.findall(r"(?:^|\|)([^=|]+)", "|".join(cells.compact().vocabulary)))


def each_value(value: str) -> set[str]:
    """`Int,Rel` is itself and both of its parts."""
    return {value, *value.split(",")}
