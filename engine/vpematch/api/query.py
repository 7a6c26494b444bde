"""What to look for in each shard. A query is sent to other processes and machines."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count
from typing import TYPE_CHECKING, Literal, NamedTuple

from vpematch.api.notes import ShardNotes, shard_notes
from vpematch.api.phrase_use import looks_at_phrases
from vpematch.api.stages import on_candidates
from vpematch.api.steps import Draw, Emit, Step, Where, place_of
from vpematch.api.values import Owner, Value
from vpematch.corpus.shard import Shard
from vpematch.errors import PatternError
from vpematch.language.expressions import Call, Constant, Expression
from vpematch.language.patterns import ArcLabel, Query, follows_arcs
from vpematch.language.program import Program, Rule
from vpematch.language.questions import MatchScope
from vpematch.language.reach import context, recall
from vpematch.language.signatures import TRUTH
from vpematch.language.term import Term
from vpematch.learn.settings import pack_categories
from vpematch.match.conditions import tests_of
from vpematch.match.matcher import Matcher
from vpematch.match.rows import Found
from vpematch.once import once_each

if TYPE_CHECKING:
    from vpematch.learn.judge import Judge
    from vpematch.match.expressions.tallies import Tally
    from vpematch.report.text_columns import Texts

ALWAYS = Call("==", (Constant(0.0), Constant(0.0)))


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
    steps: Sequence[Step] = ()
    explain: bool = False

    @property
    def lead(self) -> int:
        leads = [context(search.program) + recall(search.program) for search in self.searches]
        leads += [rule.reach for search in self.searches for rule in search.rules]
        return max(leads, default=0) + reach_of(self.step_values)

    @property
    def owners(self) -> list[Owner]:
        """What each shard's results are of, in order."""
        return [
            Owner(rule.name if rule else search.program.name, search.program, rule)
            for search in self.searches
            for rule in _rules_of(search)
        ]

    @property
    def step_values(self) -> list[Value]:
        return [step.value for step in self.steps if not isinstance(step, Draw)]

    @property
    def emitted(self) -> list[str]:
        """The fields that the search adds."""
        return list(dict.fromkeys(step.name for step in self.steps if isinstance(step, Emit)))

    @property
    def questions(self) -> list[MatchScope]:
        """What can be asked of each owner's matches."""
        captures = self.captures
        questions = [owner.question(captures) for owner in self.owners]
        for step in (step for step in self.steps if isinstance(step, Emit)):
            questions = [
                own.with_field(step.name, typed) if typed else own
                for own, typed in zip(questions, step.value.typed, strict=True)
            ]
        return questions

    def value(self, text: str) -> Value:
        return Value(text, self.questions, lambda question: question.column(text))

    def then(self, step: Step) -> SearchSet:
        return self._replace(steps=(*self.steps, step))

    def emitting(self, name: str, value: Expression) -> SearchSet:
        checked = Value("", self.questions, lambda question: question.field(name, value))
        return self.then(Emit(checked, str(name)))

    def where(self, text: str) -> SearchSet:
        """A plain rule gets it as its own condition, and so tries its other ways to meet it."""
        questions = self.questions
        value = Value("", questions, lambda question: question.condition(text))
        if any(isinstance(step, Draw) for step in self.steps):
            return self.then(Where(value))
        tests = [
            typed and own.written_out(typed[0])
            for own, typed in zip(questions, value.typed, strict=True)
        ]
        owners, searches = count(), []
        for search in self.searches:
            rules = []
            for rule, owner in zip(_rules_of(search), owners, strict=False):
                if rule and not search.program.candidates and (test := tests[owner]):
                    both = Call("and", (*tests_of(rule.query), test)) if rule.query.where else test
                    rule = replace(rule, query=rule.query.but(where=both))
                    value.typed[owner] = ALWAYS, TRUTH
                rules += [rule] if rule else []
            searches.append(search._replace(rules=rules))
        query = self._replace(searches=searches)
        return query if set(value.typed) == {(ALWAYS, TRUTH)} else query.then(Where(value))

    @property
    def names(self) -> list[str]:
        return [owner.name for owner in self.owners]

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
        for value in (*values, *self.step_values):
            terms += value.expressions
        return not looks_at_phrases(terms)


class ShardSearch:
    """A query at work on one shard. `known` is what it finds there before its steps."""

    def __init__(self, query: SearchSet, shard: Shard, known: Sequence[Found] = ()) -> None:
        self.query, self.shard, self._known = query, shard, known
        self._values: Sequence[Value] = ()
        draws = (step for step in query.steps if isinstance(step, Draw))
        is_slow = not known and any(search.pack for search in query.searches)
        if is_slow and any(place_of(shard) not in draw.places for draw in draws):
            # Nothing is drawn from here, and trees that are only context are not judged.
            shard = replace(shard, lead=shard.tree_count)
        seen = _viewed(shard, query.view)
        shared = Matcher(seen, explain=query.explain)
        self.matchers = [
            (search, Matcher(seen, search.tallies, query.explain) if search.tallies else shared)
            for search in query.searches
        ]

        self._owners = [
            (search, matcher, rule)
            for search, matcher in self.matchers
            for rule in _rules_of(search)
        ]

    def founds(self) -> list[Found]:
        return self._find()

    def counted(self, values: Sequence[Value] = ()) -> list[Found]:
        """Perhaps without the fields that these values do not need."""
        return self._find(values, has_fields=False)

    def counts(self) -> list[int]:
        is_filtered = not all(isinstance(step, Emit) for step in self.query.steps)
        if is_filtered or any(search.program.candidates for search in self.query.searches):
            return [len(found.rows) for found in self.counted()]
        return [matcher.count(rule, self.query.ways) for _, matcher, rule in self._owners if rule]

    def values(self, wanted: Sequence[Value]) -> Iterator[list[Texts]]:
        """For each rule or pack, a column of each value on its matches."""
        for owner, found in enumerate(self._find(wanted)):
            yield [value.on(owner, self._owners[owner][1], found) for value in wanted]

    def stepped(self, place: int, found: Found) -> Found:
        """Any candidates of the search with this place, after the steps."""
        owner = sum(len(_rules_of(search)) for search in self.query.searches[:place])
        for step in self.query.steps:
            assert not isinstance(step, Draw)
            found = step.apply(owner, self.matchers[place][1], found)
        return found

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

    def _find(self, values: Sequence[Value] = (), has_fields: bool = True) -> list[Found]:
        self._values = values = [*values, *self.query.step_values]
        founds = list(self._known)
        for search, matcher, rule in () if founds else self._owners:
            if rule:
                founds.append(self._rule(search.program, matcher, rule))
            elif search.pack:
                founds.append(self._pack(search.pack, matcher, values, has_fields))
        for step in self.query.steps:
            if isinstance(step, Draw):
                founds = step.drawn(self.shard, founds)
            else:
                founds = [step.apply(n, self._owners[n][1], own) for n, own in enumerate(founds)]
        return founds

    def _pack(
        self, pack: Judge, matcher: Matcher, values: Sequence[Value], has_fields: bool
    ) -> Found:
        if not has_fields and not any(value.is_of_later_stage for value in values):
            # Later stages change no count.
            pack = pack.without_later_stages
        found, program = pack.find(matcher, self.query.rejected), pack.program
        return replace(
            found,
            fired={name: found.fired[name] for name in _telling_first(program)},
            category=next(iter(pack_categories(program)), ""),
            arcs=_arcs_used(program.candidates.query) if program.candidates else "",
        )

    def _rule(self, program: Program, matcher: Matcher, rule: Rule) -> Found:
        if rule.given and program.candidates:
            return on_candidates(program, matcher, rule)
        rows = matcher.find(rule, self.query.ways)
        emits = {
            name: matcher.evaluate(value, rows, shown=True) for name, value in rule.emits.items()
        }
        return Found(rule.name, rows, emits, arcs=_arcs_used(rule.query))


def reach_of(values: Sequence[Value]) -> int:
    """How many sentences further back than a match's own nodes these may look."""
    return max((own.reach for value in values for own in value.expressions), default=0)


def _rules_of(search: Search) -> Sequence[Rule | None]:
    """None stands for its pack."""
    return [None] if search.pack else search.rules


def _without_rules(call: Call) -> tuple[Term, ...]:
    return () if any(isinstance(term, Query) for term in call.walk()) else call.arguments


@lru_cache(maxsize=16)
def _telling_first(program: Program) -> list[str]:
    """A concordance shows only a few fired rules: the verdict's, then those that emit nothing."""
    named = set(program.verdict.walk()) if program.verdict else set()
    rules = sorted(program.rules.values(), key=lambda r: (r.query not in named, bool(r.emits)))
    return [rule.name for rule in rules]


@once_each
def _arcs_used(query: Query) -> str:
    terms = list(query.walk())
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
