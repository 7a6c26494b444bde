"""One rule of a pack on its own: finding its stage, and trying it on that stage's candidates."""

import numpy as np

from vpematch.language.program import Program, Rule
from vpematch.match.batches import joined
from vpematch.match.columns import take
from vpematch.match.matcher import Matcher
from vpematch.match.rows import Found, Rows, Values


def every_rule(program: Program) -> list[Rule]:
    """Helpers and those of later stages too."""
    return [*program.checked, *(rule for stage in program.stages for rule in every_rule(stage))]


def stages_to(program: Program, rule: Rule) -> list[Program]:
    """The stages from the first to the one that has the rule."""
    if rule in program.checked:
        return [program]
    later = next(stage for stage in program.stages if rule in every_rule(stage))
    return [program, *stages_to(later, rule)]


def on_candidates(program: Program, matcher: Matcher, rule: Rule) -> Found:
    """The candidates on which the rule fires, as if earlier stages had accepted them all."""
    first, *later = [stage.candidates for stage in stages_to(program, rule) if stage.candidates]
    rows = matcher.find(first, "distinct")
    for candidates in later:
        rows = joined(matcher.extend(candidates, rows, _accepted(rows)))[1]
    if rule in (first, *later):
        return Found(rule.name, rows)
    fired, emits = matcher.apply(rule, rows, _accepted(rows), shown=True)
    kept = np.flatnonzero(fired)
    return Found(rule.name, rows.take(kept), {name: take(emits[name], kept) for name in emits})


def _accepted(rows: Rows) -> Values:
    return {"score": np.ones(len(rows)), "accepted": np.ones(len(rows), bool)}
