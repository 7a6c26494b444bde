"""Something to count, filter or show of matches: an expression, an output field, or `rule`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from vpematch.errors import PatternError
from vpematch.language.expressions import Constant, Expression, Name
from vpematch.language.program import Program, Rule
from vpematch.language.questions import MatchScope
from vpematch.language.signatures import TEXT
from vpematch.language.term import Term
from vpematch.language.typecheck import Typed
from vpematch.match.columns import as_text
from vpematch.match.matcher import Matcher
from vpematch.match.rows import Column, Found
from vpematch.report.text_columns import Texts, of_strings

RULE, PACK = "rule", "pack"


class Owner(NamedTuple):
    """A rule or a pack whose matches a search gives."""

    name: str
    program: Program
    rule: Rule | None

    def question(self, captures: Sequence[str]) -> MatchScope:
        rule = self.rule
        emits = {name: (rule.emits[name], rule.kinds[name]) for name in rule.emits} if rule else {}
        own = {} if RULE in self.program.rules else {RULE: (Constant(self.name), TEXT)}
        if not rule and PACK not in self.program.rules.keys() | self.program.kinds.keys():
            own[PACK] = Constant(self.name), TEXT
        return MatchScope(self.program, captures, {**own, **emits})


class Value:
    """With several rules or packs, it is missing on the matches of those that do not know it."""

    def __init__(
        self, text: str, questions: Sequence[MatchScope], check: Callable[[MatchScope], Typed]
    ) -> None:
        self.text = text.strip()
        self.typed: list[Typed | None] = []
        """For each owner."""
        errors = []
        for question in questions:
            try:
                self.typed.append(check(question))
            except PatternError as error:
                self.typed.append(None)
                errors.append(error)
        if len(errors) == len(questions):
            raise errors[0]
        self.is_of_later_stage = any(
            isinstance(term, Name) and term.name in program.kinds.keys() - program.reports.keys()
            for (program, *_), typed in zip(questions, self.typed, strict=True)
            for term in (typed[0].walk() if typed else ())
            if program
        )

    @property
    def expressions(self) -> list[Expression]:
        return [own[0] for own in self.typed if own]

    def terms(self) -> Iterator[Term]:
        return (term for own in self.expressions for term in own.walk())

    def column(self, owner: int, matcher: Matcher, found: Found, shown: bool) -> "Column | None":
        if self.text in found.fields:
            return found.fields[self.text]
        typed = self.typed[owner]
        return typed and matcher.evaluate(typed[0], found.rows, _supplied(found), shown)

    def on(self, owner: int, matcher: Matcher, found: Found) -> Texts:
        """As a frequency table spells it."""
        if (column := self.column(owner, matcher, found, shown=True)) is None:
            return np.full(len(found.rows), "", object)
        return of_strings(as_text(column, found.rows.shard), str)


def as_counted(value: str | float | None) -> str:
    """A value as a frequency table spells it."""
    if isinstance(value, str) or value is None:
        return value or ""
    return str(value).lower() if isinstance(value, bool | np.bool_) else f"{value:.12g}"


def _supplied(found: Found) -> Mapping[str, Column]:
    if found.pack is None:
        return found.fields
    size = len(found.rows)
    score = np.full(size, np.nan) if found.score is None else found.score
    return {"score": score, "accepted": np.ones(size, bool), **found.fields}
