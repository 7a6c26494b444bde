"""Cells that list named values, as FEATS and MISC do: `Case=Dat|Number=Sing`."""

import re

import numpy as np

from vpematch.arrays import only
from vpematch.corpus.strings import Strings

LISTS = {"feat": "feats", "misc": "misc"}
"""What patterns call each such column of the table of words."""


def feature(cells: Strings, name: str) -> Strings:
    """Each cell's value for the name: missing if it has none, and empty if the name is bare."""
    item = rf"(?m)^(?:(?:.*\|)?({re.escape(name)})(?:=([^|\n]*)|(?![^|\n])))?.*$"
    found = re.findall(item, "\n".join(cells.vocabulary))
    values = Strings.of(value for _, value in found)
    is_named = np.array([bool(own) for own, _ in found])
    return Strings(only(values.codes, is_named), values.vocabulary).take(cells.codes)


def feature_names(cells: Strings) -> set[str]:
    return set(re.findall(r"(?:^|\|)([^=|]+)", "|".join(cells.compact().vocabulary)))


def each_value(value: str) -> set[str]:
    """`Int,Rel` is itself and both of its parts."""
    return {value, *value.split(",")}
