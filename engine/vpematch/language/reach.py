"""How many earlier sentences a pack needs, around a candidate and in front of a shard."""

from collections.abc import Iterable
from functools import lru_cache
from math import inf
from typing import NamedTuple

from vpematch.language.expressions import Call, Expression
from vpematch.language.patterns import Fits, Query
from vpematch.language.program import Program, Rule
from vpematch.language.term import Term
from vpematch.once import once_each


class Reach(NamedTuple):
    from_own: int = 0
    """Back from a candidate's own node."""
    from_earliest: int = 0
    """Back from the earliest of its nodes, and of the spans that earlier stages report."""


@once_each
def reach_to_judge(stage: Program) -> Reach:
    values = [*stage.emits.values(), *stage.gold.values(), *filter(None, [stage.verdict])]
    return _furthest([*map(_reach, stage.rules.values()), *map(_reach, values)])


@once_each
def reach_in_all(stage: Program) -> Reach:
    """With its candidates, its reports and its later stages, so that one matcher serves them."""
    return _furthest([*_in_turn(stage), *map(reach_in_all, stage.stages)])


@once_each
def context(pack: Program) -> int:
    """How many sentences before a candidate can bear on it.

    The stages' steps add up, as each may start where another ended. `lead` covers the neural
    pass's windows and the tallied rules.
    """
    steps = (sum(reach) for stage in pack.all_stages() for reach in _in_turn(stage))
    return max(sum(steps), pack.lead)


@once_each
def recall(pack: Program) -> int:
    """At most how many sentences before a match the others lie that its reports ask about."""
    hops = (max(map(_hops, stage.reports.values()), default=0) for stage in pack.all_stages())
    return context(pack) * sum(hops)


def _in_turn(stage: Program) -> tuple[Reach, Reach]:
    """To find its candidates, and then for all that it asks of them."""
    values = [*stage.reports.values(), *stage.group.values()]
    asked = _furthest([reach_to_judge(stage), *map(_reach, values)])
    return _reach(stage.candidates) if stage.candidates else Reach(), asked


def _furthest(reaches: Iterable[Reach]) -> Reach:
    return Reach(*map(max, zip(Reach(), *reaches, strict=True)))


def _reach(asked: Rule | Expression) -> Reach:
    terms = [asked.query, *asked.emits.values()] if isinstance(asked, Rule) else [asked]
    own = max(map(_from_own, terms))
    return Reach(from_own=int(own)) if own < inf else Reach(from_earliest=asked.reach)


@once_each
def _from_own(term: Term) -> float:
    """How far back from the candidate's node it looks; infinite if a step may start elsewhere."""
    match term:
        case _ if not term.reach:
            return 0
        case Call(function="fires" | "count"):
            return inf
        case Query(pattern=pattern, where=where):
            uses_given_node = not pattern.uses <= pattern.declares - term.given
            if pattern.reach and uses_given_node:
                return inf
            # A rule that `where` names starts at the candidate again.
            return max(pattern.reach, _from_own(where) if where else 0)
    return max(map(_from_own, term.parts))


@lru_cache(maxsize=4096)  # The value of a `define` line is part of many expressions.
def _hops(term: Term) -> int:
    """The longest way that it takes from match to match."""
    if not isinstance(term, Call):
        return max(map(_hops, term.parts), default=0) if isinstance(term, Fits) else 0
    hops = [_hops(argument) for argument in term.arguments]
    return 1 + sum(hops) if term.function == "at" else max(hops, default=0)
