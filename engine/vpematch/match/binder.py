"""Patterns with names: listing ways of matching, among the nodes that the sieve has let through."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, marks, pick, spread
from vpematch.corpus.categories import basic_category
from vpematch.language import patterns as p
from vpematch.language.term import Term
from vpematch.match.batches import check_rows
from vpematch.match.labels import search
from vpematch.match.relations.links import Links
from vpematch.match.relax import relaxed, screen
from vpematch.match.sieve import Sieve
from vpematch.match.ways import Bindings, Ways, take_bindings


class Goal(NamedTuple):
    ways: Literal["first", "all", "count"]
    live: frozenset[str] = frozenset()
    """Names that matter later, so that ways which bind them cannot be merged into one."""
    checks: Mapping[Term, Callable[[Ways], Ways]] = {}
    """For some steps that every match goes through: what drops the hopeless ways after them."""

    def checked(self, step: Term, ways: Ways) -> Ways:
        return self.checks[step](ways) if step in self.checks else ways

    def merges(self, term: p.Constraint) -> bool:
        return self.ways != "all" and self.live.isdisjoint(term.declares)


FIRST = Goal("first")


class Binder:
    def __init__(
        self, sieve: Sieve, sequence: Callable[[p.Sequence, Ints, Bindings, bool], Ways]
    ) -> None:
        self.sieve = sieve
        self.shard = sieve.shard
        self.values: dict[str, int] = {}
        """A number for each string that a variable has taken."""
        self._sequence = sequence

    def match(self, pattern: p.Node, nodes: Ints, bindings: Bindings, goal: Goal) -> Ways:
        rows = self.sieve.fits(relaxed(pattern), nodes).nonzero()[0]
        return self.bind(pattern, nodes.take(rows), take_bindings(bindings, rows), goal).traced(
            rows
        )

    def bind(self, pattern: p.Node, nodes: Ints, bindings: Bindings, goal: Goal) -> Ways:
        """Like `match`, for nodes that have passed the sieve with at least the `screen`."""
        ways = Ways(np.arange(len(nodes)), bindings)
        if pattern.description.uses:
            ways = self._described(pattern.description, nodes, bindings)
        if pattern.name:
            ways = ways._replace(bindings={**ways.bindings, pattern.name: nodes.take(ways.origin)})
        ways = goal.checked(pattern, ways)
        here = nodes.take(ways.origin)
        return ways.continued(self._solve(pattern.constraint, here, ways.bindings, goal, True))

    def _solve(
        self, item: p.Constraint, nodes: Ints, bindings: Bindings, goal: Goal, sifted: bool = False
    ) -> Ways:
        if not len(nodes):
            return Ways(np.zeros(0, np.intp), bindings)
        if not (item.declares or item.uses) and (goal.ways == "first" or isinstance(item, p.Not)):
            if sifted:
                return Ways(np.arange(len(nodes)), bindings)
            return Ways.of(self.sieve.holds(relaxed(item), nodes).nonzero()[0], bindings)
        # A way that is dropped from an alternative or an option could let another take its place.
        unchecked = goal._replace(checks={})
        match item:
            case p.All():
                ways = self._all(item.items, nodes, bindings, goal, sifted)
            case p.Either():
                ways = Ways.merged(
                    [self._solve(each, nodes, bindings, unchecked) for each in item.items]
                )
            case p.Not():
                ways = _without(self._solve(item.item, nodes, bindings, FIRST), nodes, bindings)
            case p.Maybe():
                # Tregex never revises the first way of a single optional relation.
                single = isinstance(item.item, p.Relation)
                ways = self._solve(item.item, nodes, bindings, FIRST if single else unchecked)
                ways = Ways.merged([ways, _without(ways, nodes, bindings)])
            case p.Relation():
                ways = self._relation(item, nodes, bindings, goal)
            case p.Sequence():
                ways = self._sequence(
                    item, nodes, bindings, goal.ways == "first" and goal.merges(item)
                )
        if goal.merges(item):
            return ways.first_of_each(goal.ways == "count")
        return goal.checked(item, ways)

    def _all(
        self,
        items: tuple[p.Constraint, ...],
        nodes: Ints,
        bindings: Bindings,
        goal: Goal,
        sifted: bool,
    ) -> Ways:
        ways = Ways(np.arange(len(nodes)), bindings)
        for place, item in enumerate(items, 1):
            live = goal.live.union(*(later.uses for later in items[place:]))
            here = nodes.take(ways.origin)
            ways = ways.continued(
                self._solve(item, here, ways.bindings, goal._replace(live=live), sifted)
            )
        return ways

    def _relation(self, item: p.Relation, nodes: Ints, bindings: Bindings, goal: Goal) -> Ways:
        needs_one = goal.merges(item) and goal.ways == "first"
        links = self._links(item, nodes, bindings, needs_one)

        def follow(rows: Ints, rank: Ints) -> Ways:
            reached = links.nth(rows, rank)
            return self.bind(item.target, reached, take_bindings(bindings, rows), goal).traced(rows)

        if needs_one:
            return _first_that_fits(links.counts, follow)
        if goal.merges(item) and not (item.target.uses or item.target.constraint.parts):
            rows = links.counts.nonzero()[0]
            return follow(rows, np.zeros_like(rows))._replace(weight=links.counts.take(rows) * 1.0)
        check_rows(int(links.counts.sum()), shrinks=goal.ways != "all")
        return follow(*spread(links.counts))

    def _links(self, item: p.Relation, nodes: Ints, bindings: Bindings, needs_one: bool) -> Links:
        relation = self.sieve.relation(item)
        has_one_target = bool(item.target.same_as or relation.forward)
        target = screen(item.target) if has_one_target else relaxed(item.target)
        if not item.target.same_as:
            # Each of several targets has been judged in full, unless it refers to other nodes.
            links = relation.firsts if needs_one and not item.target.uses else relation.links
            return links(self.shard, nodes, self.sieve.targets(relation, target, nodes))
        bound = Ways(nodes, bindings).column(item.target.same_as)
        rows = (bound != NONE).nonzero()[0]
        rows = rows.compress(relation.joins(self.shard, nodes.take(rows), bound.take(rows)))
        rows = rows.compress(self.sieve.fits(target, bound.take(rows)))
        return Links(marks(rows, len(nodes))[:-1].astype(np.intp), lambda rows, _: bound.take(rows))

    def _described(self, description: p.Description, nodes: Ints, bindings: Bindings) -> Ways:
        ways, fits = Ways(np.arange(len(nodes)), bindings), np.ones(len(nodes), bool)
        if isinstance(description.test, p.BackReference):
            fits = self._is_same(description, nodes, ways.column(description.test.name))
        for variable in description.variables:
            name = f"%{variable.name}"
            old, new = ways.column(name), self._captured(description, variable.group, nodes)
            fits &= (old == NONE) | (old == new)
            ways = ways._replace(bindings={**ways.bindings, name: new})
        return ways.take(fits.nonzero()[0])

    def _is_same(self, description: p.Description, nodes: Ints, others: Ints) -> Mask:
        assert isinstance(description.test, p.BackReference)
        if description.test.by_label:
            labels = self.shard.label.take(np.concatenate([nodes, others]))
            labels = labels.map(basic_category) if description.basic else labels
            nodes, others = np.split(labels.codes, 2)
        same: Mask = (others != NONE) & ((nodes == others) != description.negated)
        return same

    def _captured(self, description: p.Description, group: int, nodes: Ints) -> Ints:
        labels = self.shard.label.take(nodes).compact()
        texts = list(
            map(basic_category, labels.vocabulary) if description.basic else labels.vocabulary
        )
        if isinstance(description.test, p.Regex):
            found = search(description.test.source, texts, False)
            texts = [(groups[group] or "") if groups else "" for groups in found]
        numbers = [self.values.setdefault(text, len(self.values)) for text in texts]
        return pick(np.array(numbers, np.intp), labels.codes)


def _without(ways: Ways, nodes: Ints, bindings: Bindings) -> Ways:
    """The rows that have none of these ways."""
    return Ways.of((~marks(ways.origin, len(nodes))[:-1]).nonzero()[0], bindings)


def _first_that_fits(counts: Ints, follow: Callable[[Ints, Ints], Ways]) -> Ways:
    """Try ever more targets of the rows that still lack a way; most need only their first."""
    waiting, tried, parts = counts.nonzero()[0], 0, []
    while True:
        more = np.minimum(counts.take(waiting) - tried, 3 * tried + 1)
        check_rows(int(more.sum()), shrinks=tried > 0)
        rows, rank = spread(more)
        parts.append(follow(waiting.take(rows), rank + tried).first_of_each(False))
        tried += 3 * tried + 1
        unsolved = ~marks(parts[-1].origin, len(counts)).take(waiting)
        waiting = waiting.compress(unsolved & (counts.take(waiting) > tried))
        if not len(waiting):
            return Ways.merged(parts)
