"""Something to count or filter matches by: an expression, an output field, or `rule`."""

from collections.abc import Iterator, Sequence

import numpy as np

from vpematch.errors import PatternError
from vpematch.language.expressions import Expression, Name
from vpematch.language.load import load_expression
from vpematch.language.program import Program, Rule
from vpematch.language.term import Term
from vpematch.match.columns import as_text
from vpematch.match.matcher import Matcher
from vpematch.match.rows import Column, Found
from vpematch.report.batch import take_rows
from vpematch.report.text_columns import Texts, of_strings

RULE = "rule"


class Value:
    """With several rules or packs, it is missing on the matches of those that do not know it."""

    def __init__(
        self, text: str, programs: Sequence[Program], rules: Sequence[Rule], captures: Sequence[str]
    ) -> None:
        self._text = text.strip()
        self._expressions: list[Expression | None] = []
        errors = []
        for program in programs:
            try:
                self._expressions.append(load_expression(text, captures, program))
            except PatternError as error:
                self._expressions.append(None)
                errors.append(error)
        self.is_of_later_stage = any(
            isinstance(term, Name) and term.name in program.kinds.keys() - program.reports.keys()
            for program, expression in zip(programs, self._expressions, strict=True)
            for term in (expression.walk() if expression else ())
        )
        emitted = {name for rule in rules for name in rule.emits}
        if len(errors) == len(programs) and self._text not in {RULE, *emitted}:
            raise errors[0]

    @property
    def expressions(self) -> list[Expression]:
        return [own for own in self._expressions if own]

    def terms(self) -> Iterator[Term]:
        return (term for own in self.expressions for term in own.walk())

    def on(self, search: int, matcher: Matcher, found: Found) -> Texts:
        expression, size = self._expressions[search], len(found.rows)
        if self._text in found.fields:
            column = found.fields[self._text]
        elif expression is None:
            return np.full(size, (found.pack or found.rule) * (self._text == RULE), object)
        else:
            column = matcher.evaluate(expression, found.rows, _supplied(found), shown=True)
        return of_strings(as_text(column, found.rows.shard), str)

    def keep(self, wanted: str, search: int, matcher: Matcher, found: Found) -> Found:
        return take_rows(found, np.flatnonzero(self.on(search, matcher, found) == wanted))


def as_counted(value: str | float | None) -> str:
    """A value as a frequency table spells it."""
    if isinstance(value, str) or value is None:
        return value or ""
    return str(value).lower() if isinstance(value, bool | np.bool_) else f"{value:.12g}"


def _supplied(found: Found) -> dict[str, Column]:
    if found.pack is None:
        return {}
    size = len(found.rows)
    score = np.full(size, np.nan) if found.score is None else found.score
    return {"score": score, "accepted": np.ones(size, bool), **found.fields}
