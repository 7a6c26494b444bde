"""The operators and functions of expressions that need no tree."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from vpematch.arrays import NONE, Floats, Ints, Mask, number_rows, only, places_in, run_starts
from vpematch.corpus.inflection import inflected
from vpematch.corpus.lemmas import lemma
from vpematch.corpus.metadata import numbers
from vpematch.corpus.strings import Strings
from vpematch.match.columns import take
from vpematch.match.rows import Spans


def _equal(left: Any, right: Any) -> Mask:
    """A missing value is equal to nothing."""
    if isinstance(left, Strings):
        right = right.compact()
        recoding = np.array([*map(left.code, right.vocabulary), NONE])
        left, right = left.codes, recoding.take(right.codes)
    equal: Mask = left == right
    return equal & (left >= 0) if left.dtype.kind == "i" else equal


def _add(left: Any, right: Any) -> Any:
    if not isinstance(left, Strings):
        return left + right
    return _of_two(str.__add__, left, right)


def _of_two(function: Callable[[str, str], str], left: Strings, right: Strings) -> Strings:
    present = ((left.codes >= 0) & (right.codes >= 0)).nonzero()[0]
    size, left, right = len(left), left.take(present), right.take(present)
    firsts, groups = number_rows([left.codes, right.codes])
    joined = Strings.of(map(function, left.take(firsts).tolist(), right.take(firsts).tolist()))
    return joined.take(groups).take(places_in(present, size))


def _cased(text: str, model: str) -> str:
    """In capitals if the model is, and else with its first letter in the case of the model's."""
    if model.isupper() and len(model) > 1:
        return text.upper()
    return (str.upper if model[:1].isupper() else str.lower)(text[:1]) + text[1:]


def _choose(condition: Mask, then: Any, otherwise: Any = None) -> Any:
    if otherwise is None:
        return take(then, only(np.arange(len(condition)), condition))
    if isinstance(then, Strings):
        rows = np.arange(len(condition)) + len(condition) * ~condition
        return Strings.join([then.compact(), otherwise.compact()]).take(rows)
    if isinstance(then, Spans):
        return Spans(*np.where(condition, then, otherwise))
    return np.where(condition, then, otherwise)


def _length(text: Strings) -> Floats:
    text = text.compact()
    return np.array([*map(len, text.vocabulary), np.nan]).take(text.codes)


def _affix(text: Strings, lengths: Floats, at_end: bool) -> Strings:
    size = int(np.clip(lengths.max(initial=0), 0, 1e9))
    return text.map(lambda whole: whole[max(len(whole) - size, 0) :] if at_end else whole[:size])


def _finite(function: Callable[..., Floats]) -> Callable[..., Floats]:
    def apply(*arguments: Floats) -> Floats:
        with np.errstate(all="ignore"):
            result = function(*arguments)
        return np.where(np.isfinite(result), result, np.nan)

    return apply


def rank(values: Floats, rivals: Ints) -> Floats:
    """Each value's place among the distinct values of its rivals, from 1 for the smallest."""
    firsts, groups = number_rows([rivals, np.nan_to_num(values, nan=np.inf)])
    places = np.arange(len(firsts))
    smallest = np.maximum.accumulate(places * run_starts(rivals.take(firsts)))
    return np.where(np.isnan(values), np.nan, (places - smallest + 1).take(groups))


OPERATORS: dict[str, Callable[..., Any]] = {
    "and": lambda *values: reduce(np.logical_and, values),
    "or": lambda *values: reduce(np.logical_or, values),
    "not": np.logical_not,
    "if": _choose,
    "==": _equal,
    "!=": lambda left, right: ~_equal(left, right),
    "<": np.less,
    ">": np.greater,
    "<=": np.less_equal,
    ">=": np.greater_equal,
    "+": _add,
    "-": _finite(np.subtract),
    "*": _finite(np.multiply),
    "/": _finite(np.divide),
    "log": _finite(np.log),
    "abs": np.abs,
    "min": np.fmin,
    "max": np.fmax,
    "as_number": lambda own: numbers(own) if isinstance(own, Strings) else own.astype(float),
    "lower": lambda text: text.map(str.lower),
    "cased": partial(_of_two, _cased),
    "inflect": partial(_of_two, inflected),
    "uninflect": partial(_of_two, lemma),
    "length": _length,
    "prefix": lambda text, lengths: _affix(text, lengths, at_end=False),
    "suffix": lambda text, lengths: _affix(text, lengths, at_end=True),
}
