"""How many earlier sentences a stage needs, told apart by where its steps back start."""

from collections.abc import Iterable
from math import inf
from typing import NamedTuple

from vpematch.language.expressions import Call, Expression
from vpematch.language.patterns import Query
from vpematch.language.program import Program, Rule
from vpematch.language.term import Term
from vpematch.once import once_each


class Reach(NamedTuple):
    from_own: int = 0
    """Back from a candidate's own node."""
    from_given: int = 0
    """Back from the earliest of its nodes, and of the spans that earlier stages report."""


@once_each
def reach_to_judge(stage: Program) -> Reach:
    values = [*stage.emits.values(), *stage.gold.values(), *filter(None, [stage.verdict])]
    return _furthest([*map(_reach, stage.rules.values()), *map(_reach, values)])


@once_each
def reach_in_all(stage: Program) -> Reach:
    """With its candidates, its reports and its later stages, so that one matcher serves them."""
    asked: list[Rule | Expression] = [*filter(None, [stage.candidates]), *stage.reports.values()]
    return _furthest([reach_to_judge(stage), *map(_reach, asked), *map(reach_in_all, stage.stages)])


def _furthest(reaches: Iterable[Reach]) -> Reach:
    return Reach(*map(max, zip(Reach(), *reaches, strict=True)))


def _reach(asked: Rule | Expression) -> Reach:
    terms = [asked.query, *asked.emits.values()] if isinstance(asked, Rule) else [asked]
    own = max(map(_from_own, terms))
    return Reach(from_own=int(own)) if own < inf else Reach(from_given=asked.reach)


@once_each
def _from_own(term: Term) -> float:
    """Infinite if a step back may start at another node. Otherwise those of two rules never add."""
    match term:
        case _ if not term.reach:
            return 0
        case Call(function="fires" | "count"):
            return inf
        case Query(pattern=pattern, where=where):
            if pattern.reach and not pattern.uses <= pattern.declares - term.given:
                return inf
            return max(pattern.reach, _from_own(where) if where else 0)
    return max(map(_from_own, term.parts))
