"""What to look for in each shard. A query is sent to other processes and machines."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, NamedTuple

from vpematch.api.notes import ShardNotes, shard_notes
from vpematch.api.phrase_use import looks_at_phrases
from vpematch.api.stages import on_candidates
from vpematch.corpus.shard import Shard
from vpematch.errors import PatternError
from vpematch.language.expressions import Call
from vpematch.language.patterns import ArcLabel, Query, follows_arcs
from vpematch.language.program import Program, Rule
from vpematch.language.term import Term
from vpematch.learn.settings import pack_categories
from vpematch.match.matcher import Matcher
from vpematch.match.rows import Found

if TYPE_CHECKING:
    from vpematch.api.values import Value
    from vpematch.learn.judge import Judge
    from vpematch.match.expressions.tallies import Tally
    from vpematch.report.text_columns import Texts


class Search(NamedTuple):
    """Some rules of one file, or a pack."""

    program: Program
    rules: Sequence[Rule] = ()
    pack: Judge | None = None
    tallies: Mapping[str, Tally] | None = None


class SearchSet(NamedTuple):
    searches: Sequence[Search]
    ways: Literal["first", "all"] = "first"
    view: str | None = None
    rejected: bool = False
    """Whether packs give their rejected candidates too."""
    filters: Sequence[tuple[Value, str]] = ()
    """What a match must give, as a frequency table shows it."""
    explain: bool = False

    @property
    def lead(self) -> int:
        return max((search.program.lead for search in self.searches), default=0)

    @property
    def names(self) -> list[str]:
        """What each shard's results are of, in order."""
        owners = (own for s in self.searches for own in ([s.pack] if s.pack else s.rules))
        return [owner.name for owner in owners]

    @property
    def captures(self) -> list[str]:
        rules = (rule for s in self.searches for rule in (*s.rules, s.program.candidates) if rule)
        return list(dict.fromkeys(name for rule in rules for name in rule.captures))

    def is_blind_to_phrases(self, values: Sequence[Value]) -> bool:
        """Whether the matches, and these values of them, would be the same without phrases."""
        if self.view or any(s.program.candidates or s.tallies for s in self.searches):
            return False
        rules = (rule for search in self.searches for rule in search.rules)
        terms: list[Term] = [own for rule in rules for own in (rule.query, *rule.emits.values())]
        for value in (*values, *(value for value, _ in self.filters)):
            terms += value.expressions
        return not looks_at_phrases(terms)


class ShardSearch:
    """A query at work on one shard."""

    def __init__(self, query: SearchSet, shard: Shard) -> None:
        self.query = query
        self.shard = shard
        self._values: Sequence[Value] = ()
        seen = _viewed(shard, query.view)
        shared = Matcher(seen, explain=query.explain)
        self.matchers = [
            (search, Matcher(seen, search.tallies, query.explain) if search.tallies else shared)
            for search in query.searches
        ]

    def founds(self) -> list[Found]:
        return [found for _, _, found in self._find()]

    def counts(self) -> list[int]:
        searches = self.query.searches
        if self.query.filters or any(search.program.candidates for search in searches):
            return [len(found.rows) for _, _, found in self._find((), bool(self.query.filters))]
        pairs = ((matcher, rule) for search, matcher in self.matchers for rule in search.rules)
        return [matcher.count(rule, self.query.ways) for matcher, rule in pairs]

    def values(self, wanted: Sequence[Value]) -> Iterator[list[Texts]]:
        """For each rule or pack, a column of each value on its matches."""
        for place, matcher, found in self._find(wanted):
            yield [value.on(place, matcher, found) for value in wanted]

    def notes(self) -> ShardNotes:
        """Packs cover many kinds of tree on purpose, so only plain rules are looked over."""
        asked: list[tuple[Shard, Term]] = [
            (matcher.view(rule.query.view), term)
            for search, matcher in self.matchers
            if search.program.candidates is None
            for rule in search.rules
            for term in (rule.query, *rule.emits.values())
        ]
        # Only its attributes, since a value may name any rule of a pack.
        calls = (term for value in self._values for term in value.terms() if isinstance(term, Call))
        asked += [(self.shard, term.but(arguments=_without_rules(term))) for term in calls]
        return shard_notes(self.shard, asked)

    def _find(
        self, values: Sequence[Value] = (), has_fields: bool = True
    ) -> Iterator[tuple[int, Matcher, Found]]:
        self._values = values = [*values, *(value for value, _ in self.query.filters)]
        for place, (search, matcher) in enumerate(self.matchers):
            own = (self._rule(search.program, matcher, rule) for rule in search.rules)
            for found in (
                [self._pack(search.pack, matcher, values, has_fields)] if search.pack else own
            ):
                for value, wanted in self.query.filters:
                    found = value.keep(wanted, place, matcher, found)
                yield place, matcher, found

    def _pack(
        self, pack: Judge, matcher: Matcher, values: Sequence[Value], has_fields: bool
    ) -> Found:
        is_optional = self.query.rejected or not has_fields
        if is_optional and not any(value.is_of_later_stage for value in values):
            # Later stages change no count, and on rejected rows they are slow and mean little.
            pack = replace(pack, program=replace(pack.program, stages=()))
        found = _telling_first(pack.program, pack.find(matcher, self.query.rejected))
        return replace(found, category=next(iter(pack_categories(pack.program)), ""))

    def _rule(self, program: Program, matcher: Matcher, rule: Rule) -> Found:
        if rule.given and program.candidates:
            return on_candidates(program, matcher, rule)
        rows = matcher.find(rule, self.query.ways)
        emits = {
            name: matcher.evaluate(value, rows, shown=True) for name, value in rule.emits.items()
        }
        return Found(rule.name, rows, emits, arcs=_arcs_used(rule))


def _without_rules(call: Call) -> tuple[Term, ...]:
    return () if any(isinstance(term, Query) for term in call.walk()) else call.arguments


def _telling_first(program: Program, found: Found) -> Found:
    """A concordance shows only a few fired rules: the verdict's, then those that emit nothing."""
    named = set(program.verdict.walk()) if program.verdict else set()
    rules = sorted(program.rules.values(), key=lambda r: (r.query not in named, bool(r.emits)))
    fired = {rule.name: found.fired[rule.name] for rule in rules}
    return replace(found, fired=fired, arcs=_arcs_used(program.candidates))


def _arcs_used(rule: Rule | None) -> str:
    terms = list(rule.query.walk()) if rule else []
    if any(isinstance(term, ArcLabel) and term.enhanced for term in terms):
        return "enhanced"
    return "basic" * any(map(follows_arcs, terms))


def _viewed(shard: Shard, name: str | None) -> Shard:
    if name is None:
        return shard
    from vpematch.corpus.views import VIEWS, view

    if name not in VIEWS:
        raise PatternError(f"there is no view called {name!r}; there are {', '.join(VIEWS)}")
    return view(shard, name)
