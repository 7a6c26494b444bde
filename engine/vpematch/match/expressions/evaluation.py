"""Expressions, evaluated for all rows at once."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, pick, places_in
from vpematch.corpus.strings import Strings
from vpematch.language.expressions import Call, Constant, Expression, Name
from vpematch.language.patterns import Fits, Query
from vpematch.language.signatures import STATISTICS
from vpematch.match.columns import decided, take
from vpematch.match.expressions.attributes import Attributes
from vpematch.match.expressions.operators import OPERATORS, rank
from vpematch.match.expressions.rewording import Replaced, reworded
from vpematch.match.expressions.tallies import Tally
from vpematch.match.labels import fitting
from vpematch.match.rows import Column, Given, Rows, Values
from vpematch.match.translate import translate


class Asking(NamedTuple):
    """What an expression can ask of the matcher."""

    fired: Callable[[Query], Mask]
    ways: Callable[[Query], "tuple[Ints, Evaluation]"]
    """Each way in which a rule matches: its row, and an evaluation of them all."""
    of_all: Callable[[Expression], tuple[Rows, Column]]
    """The matches that are being reported, and a value for each."""


class Evaluation:
    def __init__(
        self,
        rows: Rows,
        rivals: Ints,
        values: Values,
        attributes: Attributes,
        tallies: Mapping[str, Tally],
        asking: Asking,
    ) -> None:
        """Rows with the same number in `rivals` are ranked among themselves."""
        self.rows, self.values, self._rivals = rows, values, rivals
        self._attributes, self._tallies, self._asking = attributes, tallies, asking
        self._known: dict[Expression, Any] = {}
        self._ways = cache(asking.ways)

    def of(self, expression: Expression) -> Any:
        if expression not in self._known:
            self._known[expression] = self._compute(expression)
        return self._known[expression]

    def _compute(self, expression: Expression) -> Any:
        rows = self.rows
        match expression:
            case Constant(value=str(text)):
                return Strings(np.zeros(len(rows), np.int32), (text,))
            case Constant(value=number):
                return np.full(len(rows), number, float)
            case Name(name=name):
                named = {"this": rows.nodes, **self.values, **rows.variables, **rows.captures}
                return self._given(named[name]) if name in named else np.full(len(rows), NONE)
            case Query():
                return self._asking.fired(expression)
            case Call(function="reworded", arguments=(span, *lines)):
                return reworded(rows.shard, self.of(span), filter(None, map(self._replaced, lines)))
            case Call(function="at", arguments=(node, value)):
                matches, column = self._asking.of_all(value)
                nodes = translate(self.of(node), rows.shard, matches.shard)
                return take(column, pick(places_in(matches.nodes, len(matches.shard)), nodes))
            case Fits():
                return self._apply(expression, [self.of(expression.value)])
        assert isinstance(expression, Call)
        return self._apply(expression, [self.of(each) for each in expression.arguments])

    def _replaced(self, line: Expression) -> Replaced | None:
        assert isinstance(line, Call)
        query, old, new = line.arguments
        rows, ways = self._ways(query)
        return Replaced(rows, ways.of(old), ways.of(new)) if len(rows) else None

    def _given(self, value: Given) -> Any:
        return decided(value)

    def _apply(self, expression: Call | Fits, arguments: list[Any]) -> Any:
        match expression:
            case Fits():
                return fitting(expression.test, *arguments)
            case Call(function=function, arguments=(Constant(value=str(name)), *_)) if (
                function in STATISTICS
            ):
                return getattr(self._tallies.get(name, Tally()), function)(arguments[1:])
            case Call(function="rank"):
                return rank(arguments[0], self._rivals)
        function = expression.function
        return (OPERATORS.get(function) or self._attributes.function(function))(*arguments)
