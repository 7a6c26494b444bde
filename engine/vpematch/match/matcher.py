"""Rules on one shard: finding their matches, and trying them on candidates."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Literal

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, end_to_end, marks, number_rows, places_in, run_starts
from vpematch.corpus.shard import Shard
from vpematch.errors import LimitError, PatternError
from vpematch.language import patterns as p
from vpematch.language.expressions import Expression
from vpematch.language.program import Rule
from vpematch.match import columns
from vpematch.match.batches import in_batches, joined
from vpematch.match.binder import Goal
from vpematch.match.conditions import early_tests, needs_rivals, stands_alone
from vpematch.match.plan import Plan, PlanStep
from vpematch.match.relax import relaxed, screen
from vpematch.match.rows import NO_VALUES, Column, Rows, Values
from vpematch.match.searcher import Searcher, starting_nodes
from vpematch.match.translate import translate
from vpematch.match.words import SomeWordFacts, WordFacts

if TYPE_CHECKING:
    from vpematch.match.expressions.evaluation import Evaluation
    from vpematch.match.expressions.reporting import Reporting
    from vpematch.match.expressions.tallies import Tally

Which = Literal["first", "all", "distinct"]
"""Each node once; every way of matching, as in Tregex; or each distinct set of captures once."""


class Matcher:
    """It remembers what it has worked out, so that rules share their common work."""

    def __init__(
        self, shard: Shard, tallies: Mapping[str, Tally] | None = None, explain: bool = False
    ) -> None:
        self.shard = shard
        self.tallies = tallies or {}
        self._plan = Plan(explain)
        self._words = WordFacts(shard)
        self._views: dict[str | None, Shard] = {None: shard}
        self._searchers: dict[Shard, Searcher] = {}
        self._candidates: Rows | None = None
        self._fired: dict[p.Query, Mask] = {}
        self._translations: dict[Shard, Rows] = {}
        self._alike: dict[frozenset[str], tuple[Ints, Ints]] = {}
        self._evaluations: dict[Shard, Reporting] = {}

    @property
    def plan(self) -> list[PlanStep]:
        return self._plan.steps

    def elsewhere(self, shard: Shard, words: Ints | None = None) -> Matcher:
        """One for another shard, with the same tallies, whose steps are part of this one's plan.

        If it is a part of this shard, `words` says which of its words it has.
        """
        other = Matcher(shard, self.tallies)
        other._plan = self._plan
        if words is not None:
            other._words = SomeWordFacts(shard, self._words, words)
        return other

    def find(self, rule: Rule, ways: Which = "first", earlier: int = 0) -> Rows:
        """`earlier` is how many of the trees that are only context are searched too."""
        rows = self._sifted(rule, earlier)
        found = self._ways(rule.query, rows, NO_VALUES, ways, np.arange(len(rows)))[1]
        return replace(found, captures={name: found.captures[name] for name in rule.captures})

    def count(self, rule: Rule, ways: Which = "first") -> int:
        query = rule.query
        if ways == "first" and not (query.pattern.uses or query.where):
            return len(self._sifted(rule))
        if ways != "all" or query.where:
            return len(self.find(rule, ways))
        rows = self._sifted(rule)
        searcher = self._searcher(rows.shard)

        def count_of(some: Ints) -> float:
            ways = searcher.ways(query.pattern, rows.take(some), Goal("count"))
            return float(ways.weights().sum())

        total = sum(in_batches(count_of, np.arange(len(rows))))
        if total >= 2**53:
            raise LimitError("the pattern matches in more ways than the limit of 2**53")
        return int(total)

    def extend(self, rule: Rule, rows: Rows, values: Values) -> Iterator[tuple[Ints, Rows]]:
        """Each distinct way of the rule on each row: the row, and its captures old and new.

        They come in batches, each with all the ways of its rows.
        """
        self._plan.rule = rule.name
        self._remember(rows)
        for origin, found in self._batched_ways(rule.query, rows, values, "distinct"):
            found, old = self._moved(found, rows.shard), rows.take(origin)
            captures = {**old.captures, **{name: found.captures[name] for name in rule.captures}}
            yield origin, Rows(rows.shard, old.nodes, captures, found.variables)
            self._plan.rule = rule.name

    def apply(
        self, rule: Rule, rows: Rows, values: Values = NO_VALUES, shown: bool = False
    ) -> tuple[Mask, dict[str, Column]]:
        """Where the rule fires, and what it emits there."""
        self._plan.rule = rule.name
        self._remember(rows)
        if not rule.emits:
            return self._fires(rule.query, rows, values), {}
        if not (matches := self._first_ways(rule.query, rows, values)):
            self._fired[rule.query] = np.zeros(len(rows), bool)
            kinds = rule.kinds.items()
            blanks = {name: columns.missing(kind, len(rows), shown) for name, kind in kinds}
            return self._fired[rule.query], blanks
        origin, found = matches
        place = places_in(origin, len(rows))
        evaluation = self._evaluate_matches(rule.query, rows, values, origin, found, shown)
        emits = {
            name: columns.take(evaluation.of(value), place) for name, value in rule.emits.items()
        }
        self._fired[rule.query] = place != NONE
        return self._fired[rule.query], emits

    def evaluate(
        self, expression: Expression, rows: Rows, values: Values = NO_VALUES, shown: bool = False
    ) -> Column:
        """With `shown`, the value is for the output rather than for a decision."""
        self._remember(rows)
        evaluation = self._of_candidates(rows, values, rows.shard)
        column: Column = (evaluation if shown else evaluation.deciding).of(expression)
        return columns.blanked(column) if shown else column

    def _of_candidates(self, rows: Rows, values: Values, view: Shard) -> Reporting:
        if view not in self._evaluations or self._evaluations[view].values is not values:
            from vpematch.match.expressions.reporting import Reporting

            me, moved = weakref.proxy(self), self._moved(rows, view)
            self._evaluations[view] = Reporting(
                self._evaluate(moved, rows.nodes, values, lambda own: me._fires(own, rows, values))
            )
        return self._evaluations[view]

    def tally(self, rule: Rule) -> Tally:
        from vpematch.match.expressions.tallies import Tally

        rows = self.find(rule, "distinct")
        emits = (self.evaluate(value, rows) for value in rule.emits.values())
        return Tally.of([columns.as_text(column, rows.shard) for column in emits])

    def _remember(self, rows: Rows) -> None:
        if rows is not self._candidates:
            self._candidates, self._evaluations = rows, {}
            self._fired, self._translations, self._alike = {}, {}, {}

    def view(self, name: str | None) -> Shard:
        if name and name not in self._views:
            from vpematch.corpus.views import view

            self._views[name] = view(self.shard, name)
        return self._views[name]

    def _searcher(self, shard: Shard) -> Searcher:
        if shard not in self._searchers:
            me = weakref.proxy(self)
            view = next((name for name, own in self._views.items() if own is shard), "")
            self._searchers[shard] = Searcher(
                shard, view, self._words, self._plan, lambda *asked: me._fires(*asked)
            )
        return self._searchers[shard]

    def _sifted(self, rule: Rule, earlier: int = 0) -> Rows:
        if rule.given:
            problem = (
                f"`{rule.name}` uses {', '.join(sorted(rule.given))}, which a candidate gives it"
            )
            raise PatternError(f"{rule.file}:{rule.line}: {problem}", rule.line)
        self._plan.rule = rule.name
        shard = self.view(rule.query.view)
        nodes = self._searcher(shard).sieve.nodes(relaxed(rule.query.pattern))
        first = int(shard.tree_start[max(shard.lead - earlier, 0)])
        return Rows(shard, nodes[np.searchsorted(nodes, first) :])

    def _moved(self, rows: Rows, shard: Shard) -> Rows:
        if shard is rows.shard:
            return rows
        known = self._translations if rows is self._candidates else {}
        if shard not in known:
            captures = {
                n: translate(nodes, rows.shard, shard) for n, nodes in rows.captures.items()
            }
            nodes = translate(rows.nodes, rows.shard, shard)
            known[shard] = Rows(shard, nodes, captures, rows.variables)
        return known[shard]

    def _first_ways(self, query: p.Query, rows: Rows, values: Values) -> tuple[Ints, Rows] | None:
        """Rivals that differ only in captures which the query ignores are matched once for all."""
        passes = self._passes_sieve(query, rows, screen)
        if not len(sifted := passes.nonzero()[0]):
            return None
        shared = len(sifted) > 1 and rows is self._candidates and query.given < rows.captures.keys()
        if not shared or not stands_alone(query):
            origin, found = self._ways(query, rows, values, "first", sifted)
            return (origin, found) if len(origin) else None
        if query.given not in self._alike:
            keys = [rows.nodes, *(rows.captures[name] for name in query.given)]
            self._alike[query.given] = number_rows(keys)
        firsts, kind = self._alike[query.given]
        moved = self._moved(rows, self.view(query.view))
        sifted = firsts.compress(passes.take(firsts))
        matched, found = self._ways(query, rows, values, "first", sifted)
        if not len(matched):
            return None
        place = places_in(matched, len(rows)).take(firsts.take(kind))
        origin = (place != NONE).nonzero()[0]
        old, new = moved.take(origin), found.take(place.take(origin))
        captures = {
            n: (new if n in query.pattern.declares else old).captures[n] for n in new.captures
        }
        own = {n: texts for n, texts in new.variables.items() if f"%{n}" in query.pattern.declares}
        return origin, Rows(moved.shard, old.nodes, captures, {**old.variables, **own})

    def _ways(
        self, query: p.Query, rows: Rows, values: Values, which: Which, sifted: Ints | None = None
    ) -> tuple[Ints, Rows]:
        return joined(self._batched_ways(query, rows, values, which, sifted))

    def _batched_ways(
        self, query: p.Query, rows: Rows, values: Values, which: Which, sifted: Ints | None = None
    ) -> Iterator[tuple[Ints, Rows]]:
        """The rows that match, and the matches, which are in the query's view.

        `sifted` are the rows to try, if it is known that they pass the sieve.
        """
        tried = self._passes_sieve(query, rows, screen).nonzero()[0] if sifted is None else sifted
        moved = self._moved(rows, self.view(query.view))
        searcher, pattern = self._searcher(moved.shard), query.pattern
        # A condition may turn down the first way, so every way that binds differently is needed.
        live = pattern.declares if query.where or which == "distinct" else frozenset()
        goal = Goal("all" if which == "all" else "first", live)
        early = early_tests(query)

        def passes(some: Ints, tests: list[Expression], origin: Ints, found: Rows) -> Mask:
            evaluation = self._evaluate_matches(query, rows, values, some.take(origin), found)
            passed: Mask = np.logical_and.reduce([evaluation.of(test) for test in tests])
            return passed

        def ways_of(batch: Ints) -> tuple[Ints, Rows]:
            some = tried.take(batch)
            checks = {step: partial(passes, some, tests) for step, tests in early.items()}
            origin, found = searcher.matches(pattern, moved.take(some), query.given, goal, checks)
            if not len(origin):
                return origin, found
            kept = np.arange(len(origin))
            if query.where:
                kept = passes(some, [query.where], origin, found).nonzero()[0]
            if which == "first":
                kept = kept.compress(run_starts(origin.take(kept)))
            elif which == "distinct":
                names = sorted(live & found.captures.keys())
                keys = [origin, *(found.captures[name] for name in names)]
                kept = kept.take(number_rows([key.take(kept) for key in keys])[0])
            return some.take(origin.take(kept)), found.take(kept)

        return in_batches(ways_of, rows.nodes.take(tried) if needs_rivals(query) else tried)

    def _fires(self, query: p.Query, rows: Rows, values: Values = NO_VALUES) -> Mask:
        known = self._fired if rows is self._candidates else {}
        if query not in known:
            if query.where or query.pattern.uses:
                matches = self._first_ways(query, rows, values)
                known[query] = marks(matches[0] if matches else rows.nodes[:0], len(rows))[:-1]
            else:
                known[query] = self._passes_sieve(query, rows, relaxed)
        return known[query]

    def _passes_sieve(self, query: p.Query, rows: Rows, asked: Callable[[p.Node], p.Node]) -> Mask:
        """Rivals, which are neighbours and have one node, are tested once for all."""
        moved = self._moved(rows, self.view(query.view))
        pattern, nodes = asked(query.pattern), starting_nodes(query.pattern, moved)
        passes: Mask = nodes != NONE
        if pattern == p.ANYTHING:
            return passes
        sieve, new = self._searcher(moved.shard).sieve, run_starts(nodes) & passes
        fits = sieve.fits(pattern, nodes.compress(new))
        if len(fits) == len(nodes):
            return fits
        return passes & end_to_end(False, fits).take(new.cumsum())

    def _evaluate_matches(
        self,
        query: p.Query,
        rows: Rows,
        values: Values,
        origin: Ints,
        found: Rows,
        shown: bool = False,
    ) -> Evaluation:
        """For a query's own expressions, in which other rules are asked about the same rows."""
        own_values = columns.taken(values, origin)

        def fired(other: p.Query) -> Mask:
            shadowed = not other.given.isdisjoint(query.pattern.declares)
            if rows is self._candidates and not shadowed:
                return self._fires(other, rows, values).take(origin)
            return self._fires(other, found, own_values)

        evaluation = self._evaluate(found, rows.nodes.take(origin), own_values, fired)
        if rows is self._candidates:
            common = self._of_candidates(rows, values, found.shard).deciding
            evaluation.share(common, origin, query)
        if shown:
            from vpematch.match.expressions.reporting import Reporting

            return Reporting(evaluation)
        return evaluation

    def _evaluate(
        self, rows: Rows, rivals: Ints, values: Values, fired: Callable[[p.Query], Mask]
    ) -> Evaluation:
        from vpematch.match.expressions.attributes import Attributes
        from vpematch.match.expressions.evaluation import Asking, Evaluation

        attributes = Attributes(self._searcher(rows.shard).sieve)
        me = weakref.proxy(self)

        def ways(query: p.Query, some: Ints) -> tuple[Ints, Evaluation]:
            origin, found = me._ways(query, rows.take(some), NO_VALUES, "all")
            origin = some.take(origin)
            return origin, me._evaluate_matches(query, rows, values, origin, found)

        def fires_at(query: p.Query, nodes: Ints) -> Mask:
            bound = (nodes != NONE).nonzero()[0]
            moved = replace(rows, nodes=nodes).take(bound)
            holds = me._fires(query, moved, columns.taken(values, bound))
            return marks(bound.compress(holds), len(nodes))[:-1]

        asking = Asking(fired, fires_at, lambda name: me.view(name), ways)
        return Evaluation(rows, rivals, values, attributes, self.tallies, asking)
