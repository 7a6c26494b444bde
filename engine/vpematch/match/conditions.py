"""What a rule's `where` depends on, and so how early and on how few rows it can be tested."""

from collections.abc import Iterator

from vpematch.language import patterns as p
from vpematch.language.expressions import Call, Expression, Name
from vpematch.language.term import Term
from vpematch.once import once_each


def needs_rivals(query: p.Query) -> bool:
    return bool(query.where) and _ranks(query.where)


def stands_alone(query: p.Query) -> bool:
    """Whether it asks about nothing but the names on a match's own row."""
    return not (query.where and (_ranks(query.where) or _names_a_rule(query.where)))


@once_each
def _ranks(term: Term) -> bool:
    return (isinstance(term, Call) and term.function == "rank") or any(map(_ranks, term.parts))


@once_each
def _names_a_rule(term: Term) -> bool:
    return isinstance(term, p.Query) or any(map(_names_a_rule, term.parts))


@once_each
def is_of_one_row(term: Term) -> bool:
    """Whether it is a call whose value on a row does not depend on which other rows there are."""
    return isinstance(term, Call | p.Fits) and not _asks_other_rows(term)


@once_each
def _asks_other_rows(term: Term) -> bool:
    is_own = isinstance(term, Call) and term.function in ("rank", "at", "reworded")
    return is_own or any(map(_asks_other_rows, term.parts))


def tests_of(query: p.Query) -> tuple[Expression, ...]:
    """The parts of its `where`, all of which must hold."""
    where = query.where
    if isinstance(where, Call) and where.function == "and":
        return where.arguments
    return (where,) if where else ()


@once_each
def early_tests(query: p.Query) -> dict[Term, list[Expression]]:
    """The parts of `where` that are settled before the last name is bound, by what settles them.

    Testing them there spares the ways in which the rest of the pattern would go on.
    """
    if not query.where or not stands_alone(query):
        return {}
    steps, bound = zip(*_steps(query.pattern), strict=True)
    early: dict[Term, list[Expression]] = {}
    for test in tests_of(query):
        names = {mark + t.name for t in test.walk() if isinstance(t, Name) for mark in ("", "%")}
        last = max((place for place, own in enumerate(bound) if names & own), default=0)
        # The binder could not tell equal steps apart, which a repeated variable may give.
        if any(bound[last + 1 :]) and steps.count(steps[last]) == 1:
            early.setdefault(steps[last], []).append(test)
    return early


def _steps(node: p.Node) -> Iterator[tuple[Term, frozenset[str]]]:
    """What every match goes through, in order, with the names that each step binds."""
    yield node, node.description.declares.union(filter(None, [node.name]))
    for item in p.conjuncts(node.constraint):
        yield from _steps(item.target) if isinstance(item, p.Relation) else [(item, item.declares)]
