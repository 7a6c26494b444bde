"""Everything that matches on one view of one shard."""

import weakref
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from vpematch.arrays import Ints, Mask
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.language import patterns as p
from vpematch.language.term import Term
from vpematch.match.binder import Binder, Goal
from vpematch.match.descriptions import Descriptions
from vpematch.match.plan import Plan
from vpematch.match.rows import Rows
from vpematch.match.sieve import Sieve
from vpematch.match.ways import Ways
from vpematch.match.words import WordFacts
from vpematch.once import once

if TYPE_CHECKING:
    from vpematch.match.sequences.relation import Sequences

ROW = "#row"
"""Carried among the bindings, under a name that no pattern can have."""


def starting_nodes(pattern: p.Node, rows: Rows) -> Ints:
    return rows.captures[pattern.same_as] if pattern.same_as else rows.nodes


class Searcher:
    def __init__(
        self,
        shard: Shard,
        view: str | None,
        words: WordFacts,
        plan: Plan,
        fired: Callable[[p.Query, Rows], Mask],
    ) -> None:
        self.shard = shard
        # A cycle would keep the shard and all remembered results until the collector next runs.
        me = weakref.proxy(self)
        self.sieve = Sieve(
            Descriptions(shard, view, words, lambda query, nodes: fired(query, Rows(shard, nodes))),
            plan,
            lambda sequence, nodes: me._sequences.holds(sequence, nodes),
        )
        self.binder = Binder(self.sieve, lambda *arguments: me._sequences.ways(*arguments))

    @once
    def _sequences(self) -> "Sequences":
        from vpematch.match.sequences.relation import Sequences

        return Sequences(self.binder)

    def ways(self, pattern: p.Node, rows: Rows, goal: Goal) -> Ways:
        """For rows that have passed the sieve."""
        return self.binder.bind(pattern, starting_nodes(pattern, rows), rows.captures, goal)

    def matches(
        self,
        pattern: p.Node,
        rows: Rows,
        given: frozenset[str],
        goal: Goal,
        checks: Mapping[Term, Callable[[Ints, Rows], Mask]],
    ) -> tuple[Ints, Rows]:
        """Each way's row, and that row with every name that the pattern declares, bound or not.

        A check is given the same, for the ways that have got through its step of the pattern.
        """

        def named(origin: Ints, ways: Ways) -> Rows:
            old = rows.take(origin)
            captures, variables = dict(old.captures), dict(old.variables)
            for name in sorted(pattern.declares):
                if name.startswith("%"):
                    variables[name[1:]] = Strings.of(self.binder.values).take(ways.column(name))
                else:
                    captures[str(name)] = ways.column(name)
            return Rows(self.shard, old.nodes, captures, variables)

        def checked(step: Term, ways: Ways) -> Ways:
            origin = ways.column(ROW)
            return ways.take(checks[step](origin, named(origin, ways)).nonzero()[0])

        known = {name: nodes for name, nodes in rows.captures.items() if name in given}
        if checks:
            known[ROW] = np.arange(len(rows))
            goal = goal._replace(checks={step: partial(checked, step) for step in checks})
        ways = self.ways(pattern, Rows(self.shard, rows.nodes, known), goal)
        return ways.origin, named(ways.origin, ways)
