"""The matrix between rules and learner: a row for each candidate, a column for each rule."""

from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import Any, TypeAlias

import numpy as np

from vpematch.arrays import Floats
from vpematch.corpus.strings import Strings
from vpematch.errors import InputError
from vpematch.language.program import Program
from vpematch.learn.tables import Feature, Table, as_feature, as_numbers
from vpematch.match.focus import AnyMatcher
from vpematch.match.rows import Rows, Values

Matrix: TypeAlias = "np.ndarray[Any, np.dtype[np.float32]]"
Categories: TypeAlias = Mapping[str, Mapping[str, int]]
"""For each column of strings, the code of each string that the model knows."""

MOST_CATEGORIES = 1_000


def stage_columns(program: Program, matcher: AnyMatcher, rows: Rows, given: Values) -> Table:
    """Each rule under its name, its emits as `rule: emit`, and features as `feature: name`."""
    columns: dict[str, Feature] = {}
    for name, rule in program.rules.items():
        columns[name], emits = matcher.apply(rule, rows, given)
        for title, column in emits.items():
            columns[f"{name}: {title}"] = as_feature(column, rows.shard)
    for title, expression in program.emits.items():
        column = matcher.evaluate(expression, rows, given)
        columns[f"feature: {title}"] = as_feature(column, rows.shard)
    return columns


def stage_verdict(program: Program, matcher: AnyMatcher, rows: Rows, given: Values) -> Floats:
    """Without a `verdict` line, every candidate stands."""
    if program.verdict is None or not len(rows):
        return np.ones(len(rows))
    return as_numbers(matcher.evaluate(program.verdict, rows, given))


def find_categories(columns: Table, least: int) -> Categories:
    """Number the strings that occur `least` times or more, commonest first."""
    categories = {}
    for name, column in columns.items():
        if isinstance(column, Strings):
            counts = np.bincount(column.codes[column.codes >= 0])
            common = np.argsort(-counts, kind="stable")[:MOST_CATEGORIES]
            kept = common[counts.take(common) >= least].tolist()
            # 0 is for a missing value, which often says something; rare strings become NaN.
            categories[name] = {column.vocabulary[old]: new for new, old in enumerate(kept, 1)}
    return categories


def encode(columns: Table, names: Sequence[str], categories: Categories, size: int) -> Matrix:
    matrix = np.empty((len(names), size), np.float32)
    for place, name in enumerate(names):
        column = columns.get(name)
        if column is None or isinstance(column, Strings) != (name in categories):
            raise InputError(f"the model's column `{name}` is not the pack's; fit it again")
        if isinstance(column, Strings):
            matrix[place] = _recoded(column, categories[name])
        else:
            matrix[place] = column
    return matrix.T


def _recoded(column: Strings, known: Mapping[str, int]) -> Matrix:
    """0 for a missing value, and NaN for a string that the model does not know."""
    used = column.compact()
    recoding = np.array([*map(known.get, used.vocabulary, repeat(np.nan)), 0], np.float32)
    return recoding.take(used.codes)
