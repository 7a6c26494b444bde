"""Values for people to read, in which whatever is computed from a missing value is missing too.

A decision cannot be left open, so `Evaluation` takes a test on a missing value as failed. A study
that counted such a test as false would be miscoded.
"""

from typing import Any

import numpy as np

from vpematch.arrays import Mask
from vpematch.language.expressions import Call, Expression
from vpematch.language.patterns import Fits
from vpematch.match.columns import blanked, decided, is_missing
from vpematch.match.expressions.evaluation import Evaluation
from vpematch.match.expressions.rewording import Replaced
from vpematch.match.rows import Given, Reported


class Reporting(Evaluation):
    def __init__(self, deciding: Evaluation) -> None:
        """`deciding` is the evaluation of the same rows, which decides what is replaced."""
        own = deciding._attributes, deciding._tallies, deciding._asking
        super().__init__(deciding.rows, deciding._rivals, deciding.values, *own)
        self.deciding = deciding

    def _replacing(self, line: Expression) -> Replaced | None:
        return self.deciding._replacing(line)

    def _given(self, value: Given) -> Any:
        return value.shown if isinstance(value, Reported) else value

    def _apply(self, expression: Call | Fits, arguments: list[Any]) -> Any:
        values = list(map(decided, arguments))
        result = super()._apply(expression, values)
        return blanked(result, _left_open(expression, values, list(map(is_missing, arguments))))


def _left_open(expression: Expression, values: list[Any], missing: list[Mask]) -> Mask:
    """The rows on which the result depends on an argument that is missing."""
    opened: Mask = np.logical_or.reduce(missing)
    match expression:
        case Call(function="is_bound"):
            return np.zeros_like(opened)
        case Call(function="if", arguments=(_, _)):
            opened |= ~values[0]
        case Call(function="if"):
            opened = missing[0] | np.where(values[0], *missing[1:])
        case Call(function="or"):
            opened &= ~np.logical_or.reduce(values)
        case Call(function="and"):
            opened &= np.logical_and.reduce(np.logical_or(values, missing))
    return opened
