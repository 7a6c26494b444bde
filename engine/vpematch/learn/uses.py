"""Which of a pack's rules its model uses, and which could go."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from vpematch.arrays import NONE, Floats, Ints, Mask
from vpematch.language.program import Program
from vpematch.language.term import Term
from vpematch.learn.examples import Examples
from vpematch.learn.matrix import encode
from vpematch.learn.measures import is_accepted
from vpematch.learn.model import StageModel
from vpematch.learn.network import LOWEST_SCORE, Numbers, Places, blended, network_of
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
    blend, named = _blender(examples, model), _named_elsewhere(examples.program)
    score = blend(np.arange(len(examples)), model.predict_encoded(matrix, examples.verdict), ())

    def accepted(score: Floats) -> Mask:
        return is_accepted(replace(examples, score=score, threshold=model.threshold))

    before, uses = accepted(score), list[RuleUse]()
    for rule in examples.rules:
        silent, rows = _silent(examples, rule), np.flatnonzero(np.asarray(examples.columns[rule]))
        changed, rescored = matrix[rows], score.copy()
        places = [model.columns.index(name) for name in silent]
        changed[:, places] = encode(silent, list(silent), model.categories, 1)
        by_trees = model.predict_encoded(changed, examples.verdict.take(rows))
        rescored[rows] = blend(rows, by_trees, {rule, *(use.name for use in uses if use.could_go)})
        decides = len(np.unique(examples.site[accepted(rescored) != before]))
        uses.append(RuleUse(rule, decides, not decides and rule not in named))
        if uses[-1].could_go:
            matrix[rows], score = changed, rescored
    return sorted(uses, key=lambda use: -use.decides)


def _blender(
    examples: Examples, model: StageModel
) -> Callable[[Ints, Floats, Collection[str]], Floats]:
    """From some rows, the trees' scores of them and the silent rules, to the model's scores."""
    network = network_of(model)
    if network is None:
        return lambda _rows, score, _silent: score
    places, states = Places.of_examples(examples), dict[int, Numbers]()

    def blend(rows: Ints, score: Floats, silent: Collection[str]) -> Floats:
        is_listed, odds = score >= LOWEST_SCORE, np.full(len(rows), np.nan)
        if listed := rows[is_listed].tolist():
            window, fired = network.inputs(examples.columns, places, rows[is_listed])
            fired[np.isin(network.rules, list(silent))] = 0
            if new := {row: place for place, row in enumerate(listed) if row not in states}:
                read = network.states(window[:, list(new.values())])
                states.update(zip(new, read.T, strict=True))
            odds[is_listed] = network.odds_from(np.array([states[row] for row in listed]).T, fired)
        return blended(score, odds)

    return blend


def _silent(examples: Examples, rule: str) -> Table:
    """The rule's columns, for one row on which it does not fire."""
    names = rule, *(f"{rule}: {title}" for title in examples.program.rules[rule].emits)
    return cast("Table", taken({name: examples.columns[name] for name in names}, np.array([NONE])))


def _named_elsewhere(first: Program) -> set[str]:
    """A later stage that imports a rule has a copy of it, which may be a column there too."""
    terms = {id(term) for own in _parts(first) for term in own.walk()}
    named = {
        (rule.name, rule.query)
        for stage in first.all_stages()
        for rule in stage.checked
        if id(rule.query) in terms or (stage is not first and rule.name in stage.rules)
    }
    return {name for name, rule in first.rules.items() if (name, rule.query) in named}


def _parts(first: Program) -> Iterator[Term]:
    """All that may name a rule."""
    for stage in first.all_stages():
        for rule in stage.checked:
            yield from (*rule.query.parts, *rule.emits.values())
        for lines in (stage.emits, stage.gold, stage.reports, stage.group):
            yield from lines.values()
        yield from filter(None, [stage.verdict])
