"""Which of a pack's rules its model uses, and which could go."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from vpematch.arrays import NONE, Floats, Mask, marks
from vpematch.language.program import Program
from vpematch.language.term import Term
from vpematch.learn.examples import Examples
from vpematch.learn.matrix import encode
from vpematch.learn.measures import accepted_rows
from vpematch.learn.model import StageModel
from vpematch.learn.tables import Table
from vpematch.match.columns import taken


@dataclass(frozen=True)
class RuleUse:
    name: str
    decides: int
    """At how many sites the model would decide otherwise if the rule never fired."""
    could_go: bool
    """It decides nothing, and nothing else in the pack names it."""


def rule_uses(examples: Examples, model: StageModel) -> list[RuleUse]:
    """For a first stage's rules, those that decide most first.

    A rule that could go stays silent while the later ones are tried, so that of two that stand in
    for each other only one is given up.
    """
    matrix = encode(examples.columns, model.columns, model.categories, len(examples))
    score = model.predict_encoded(matrix, examples.verdict)
    named = _named_elsewhere(examples.program)

    def accepted(score: Floats) -> Mask:
        scored = replace(examples, score=score, threshold=model.threshold)
        return marks(accepted_rows(scored), len(score))[:-1]

    before, uses = accepted(score), []
    for rule in examples.rules:
        silent, rows = _silent(examples, rule), np.flatnonzero(np.asarray(examples.columns[rule]))
        changed, rescored = matrix[rows], score.copy()
        places = [model.columns.index(name) for name in silent]
        changed[:, places] = encode(silent, list(silent), model.categories, 1)
        rescored[rows] = model.predict_encoded(changed, examples.verdict.take(rows))
        decides = len(np.unique(examples.site[accepted(rescored) != before]))
        uses.append(RuleUse(rule, decides, not decides and rule not in named))
        if uses[-1].could_go:
            matrix[rows], score = changed, rescored
    return sorted(uses, key=lambda use: -use.decides)


def _silent(examples: Examples, rule: str) -> Table:
    """The rule's columns, for one row on which it does not fire."""
    names = rule, *(f"{rule}: {title}" for title in examples.program.rules[rule].emits)
    return cast("Table", taken({name: examples.columns[name] for name in names}, np.array([NONE])))


def _named_elsewhere(first: Program) -> set[str]:
    terms = {id(term) for own in _parts(first) for term in own.walk()}
    return {name for name, rule in first.rules.items() if id(rule.query) in terms}


def _parts(first: Program) -> Iterator[Term]:
    """All that may name a rule."""
    for stage in first.all_stages():
        for rule in stage.checked:
            yield from (*rule.query.parts, *rule.emits.values())
        for lines in (stage.emits, stage.gold, stage.reports, stage.group):
            yield from lines.values()
        yield from filter(None, [stage.verdict])
