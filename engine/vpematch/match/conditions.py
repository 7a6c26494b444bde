"""What a rule's `where` depends on, and so how early and on how few rows it can be tested."""

from collections.abc import Iterable

from vpematch.language import patterns as p
from vpematch.language.expressions import Call, Expression, Name
from vpematch.language.term import Term


def _terms(query: p.Query) -> Iterable[Term]:
    return query.where.walk() if query.where else ()


def needs_rivals(query: p.Query) -> bool:
    return any(isinstance(term, Call) and term.function == "rank" for term in _terms(query))


def stands_alone(query: p.Query) -> bool:
    """Whether it asks about nothing but the names on a match's own row."""
    return not needs_rivals(query) and not any(isinstance(t, p.Query) for t in _terms(query))


def early_tests(query: p.Query) -> dict[int, list[Expression]]:
    """The parts of `where` that are settled after each of the first node's relations but the last.

    Testing them there spares the ways in which the later relations would go on.
    """
    where, items = query.where, p.conjuncts(query.pattern.constraint)
    if not where or not stands_alone(query):
        return {}
    early: dict[int, list[Expression]] = {}
    for test in where.arguments if isinstance(where, Call) and where.function == "and" else [where]:
        names = {mark + t.name for t in test.walk() if isinstance(t, Name) for mark in ("", "%")}
        last = max((n for n, item in enumerate(items, 1) if names & item.declares), default=1)
        if any(item.declares for item in items[last:]):
            early.setdefault(last, []).append(test)
    return early
