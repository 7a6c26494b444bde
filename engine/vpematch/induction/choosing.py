"""The whole search: from labelled candidates to a verdict, further rules and features."""

from collections.abc import Callable
from typing import NamedTuple

from vpematch.induction.evidence import Evidence
from vpematch.induction.places import Aspect, Conjunction
from vpematch.induction.search import Exploration, Labels, thinned
from vpematch.induction.verdict import verdict_rules

MOST_RULES = 30
MOST_TICKS = 80
SETTINGS = {
    "trees": 400,
    "random_splits": 1,
    "column_share": 0.25,
    "smallest_leaf": 4,
    "smallest_string_group": 5,
}
"""For a pack that has none. Much of the evidence says the same, so the trees should vary."""


class Chosen(NamedTuple):
    clues: Conjunction
    speaks_for: bool
    gain: float
    """The share of the loss that it removes, given the rules before it, by cross-validation."""


class Selection(NamedTuple):
    verdict: list[Chosen]
    rules: list[Chosen]
    features: list[Aspect]


def select(
    evidence: Evidence, labels: Labels, most: int, verdict: bool, tick: Callable[[], None]
) -> Selection:
    """`most` is how many rules there may be, beside those of a `verdict`."""
    rows, labels = thinned(evidence, labels)
    found = Exploration(Evidence(evidence.matcher, evidence.nodes.take(rows)), labels, tick)
    labels, first_loss, seen, chosen = found.labels, found.labels.loss, set(), []
    for rule, speaks_for in verdict_rules(found.table, labels.weight, tick) if verdict else ():
        before, labels = labels.loss, labels.moved(rule.unseen).centred()
        chosen.append(Chosen(rule.clues, speaks_for, (before - labels.loss) / first_loss))
        seen.add(rule.fires.tobytes())
    rules = [
        Chosen(rule.clues, speaks_for, gain)
        for rule, speaks_for, gain in found.rules(found.labels, most)
        if rule.fires.tobytes() not in seen
    ]
    return Selection(chosen, rules, found.features())
