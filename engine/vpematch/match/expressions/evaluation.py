"""Expressions, evaluated for all rows at once."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, pick, places_in
from vpematch.corpus.labels import constant
from vpematch.corpus.shard import Shard
from vpematch.language.expressions import Call, Constant, Expression, Name
from vpematch.language.patterns import Fits, Query
from vpematch.language.scopes import names_used, own_names
from vpematch.language.signatures import STATISTICS
from vpematch.match.columns import decided, take
from vpematch.match.conditions import is_of_one_row, tests_of
from vpematch.match.expressions.attributes import Attributes
from vpematch.match.expressions.operators import OPERATORS, rank
from vpematch.match.expressions.rewording import Replaced, reworded
from vpematch.match.expressions.tallies import Tally
from vpematch.match.labels import fitting
from vpematch.match.rows import IS_MATCH, Given, Rows, Spans, Values
from vpematch.match.translate import translate

WORTH_SHARING = 3
"""A value is worked out for all candidates, and so for all rules, if one in so many needs it."""


class Asking(NamedTuple):
    """What an expression can ask of the matcher."""

    fired: Callable[[Query], Mask]
    fires_at: Callable[[Query, Ints], Mask]
    """The same with another node in the place of each row's own."""
    view: Callable[[str | None], Shard]
    ways: Callable[[Query, Ints], "tuple[Ints, Evaluation]"]
    """Each way in which a rule matches on some rows: its row, and an evaluation of them all."""


class Enclosing(NamedTuple):
    """For the ways of a rule: the evaluation of the rows on which it was tried."""

    evaluation: "Evaluation"
    origin: Ints
    own_names: frozenset[str]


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
        self._replaced: dict[Expression, Replaced | None] = {}
        self._enclosing: Enclosing | None = None
        self._candidates: Enclosing | None = None

    def share(self, candidates: "Evaluation", origin: Ints, query: Query) -> None:
        """For a rule's matches: what its own names do not affect may come from their candidates."""
        self._candidates = Enclosing(candidates, origin, own_names(query.pattern))

    def of(self, expression: Expression) -> Any:
        if (found := self._known.get(expression)) is None:
            found = self._known[expression] = self._compute(expression)
        return found

    def _compute(self, expression: Expression) -> Any:
        rows = self.rows
        if self._enclosing and isinstance(expression, Call | Fits):
            outer, origin, own = self._enclosing
            # What the rule's own names do not affect is worked out once for all rules.
            if outer.rows.shard is rows.shard and own.isdisjoint(names_used(expression)):
                return take(outer.of(expression), origin)
        if self._candidates and is_of_one_row(expression):
            outer, origin, own = self._candidates
            pays = len(outer.rows) <= WORTH_SHARING * len(origin) or expression in outer._known
            if pays and own.isdisjoint(names_used(expression)):
                found = outer.of(expression)
                return take(found, origin) if isinstance(found, Spans) else found.take(origin)
        match expression:
            case Constant(value=str(string)):
                return constant(string, len(rows))
            case Constant(value=number):
                return np.full(len(rows), number, float)
            case Name(name=name):
                named = {"this": rows.nodes, **self.values, **rows.variables, **rows.captures}
                return self._given(named[name]) if name in named else np.full(len(rows), NONE)
            case Query():
                return self._asking.fired(expression)
            case Call(function="reworded", arguments=(span, *lines)):
                changes = map(self._replacing, lines)
                text = self._attributes.sieve.words.running_text
                return reworded(text, self.of(span), filter(None, changes))
            case Call(function="at", arguments=(node, value)):
                return self._at(self.of(node), value)
            case Call(function="count", arguments=(node, Query() as rule)):
                return self._attributes.count(self.of(node), rule)
            case Fits(value=value) | Call(function="fires", arguments=(value, _)):
                return self._apply(expression, [self.of(value)])
        assert isinstance(expression, Call)
        return self._apply(expression, [self.of(each) for each in expression.arguments])

    def _at(self, nodes: Ints, value: Expression) -> Any:
        top = self
        while top._enclosing:
            top = top._enclosing.evaluation
        nodes = translate(nodes, self.rows.shard, top.rows.shard)
        is_match = np.asarray(top.values.get(IS_MATCH, np.ones(len(top.rows), bool)))
        matches = is_match.nonzero()[0]
        among = pick(places_in(top.rows.nodes.take(matches), len(top.rows.shard)), nodes)
        found = take(top.of(value), pick(matches, among))
        is_node = isinstance(found, np.ndarray) and found.dtype.kind == "i"
        return translate(found, top.rows.shard, self.rows.shard) if is_node else found

    def _replacing(self, line: Expression) -> Replaced | None:
        if line not in self._replaced:
            self._replaced[line] = self._replacements(*line.parts)  # type: ignore[arg-type]
        return self._replaced[line]

    def _replacements(self, query: Query, old: Expression, new: Expression) -> Replaced | None:
        """Tests that need none of the rule's own names come first, and mostly spare the search."""
        own, is_here = own_names(query.pattern), self._asking.view(query.view) is self.rows.shard
        early = [test for test in tests_of(query) if is_here and own.isdisjoint(names_used(test))]
        if not len(some := self._passing(early)):
            return None
        origin, ways = self._asking.ways(query.but(where=None), some)
        ways._enclosing = Enclosing(self, origin, own)
        if not len(kept := ways._passing(test for test in tests_of(query) if test not in early)):
            return None
        return Replaced(origin.take(kept), *(take(ways.of(side), kept) for side in (old, new)))

    def _passing(self, tests: Iterable[Expression]) -> Ints:
        rows = np.arange(len(self.rows))
        for test in tests:
            rows = rows.compress(self.of(test).take(rows)) if len(rows) else rows
        return rows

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
            case Call(function="fires", arguments=(_, Query() as rule)):
                return self._asking.fires_at(rule, *arguments)
            case Call(function="rank"):
                return rank(arguments[0], self._rivals)
        function = expression.function
        return (OPERATORS.get(function) or self._attributes.function(function))(*arguments)
