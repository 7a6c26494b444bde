"""A verdict that a person can read: any of a few rules for, and none of a few against."""

from collections.abc import Callable, Iterable

import numpy as np

from vpematch.arrays import Floats, Mask
from vpematch.induction.growing import Grower, Grown, assured
from vpematch.induction.tallying import ClueTable

MOST_RULES = 12
STARTS = 4
CLUES = 5
LEAST = 0.35
"""The chance of being right at which a candidate is worth accepting, if the aim is F1."""
LEAST_GAIN = 0.004
"""Of all the right candidates: what a rule must bring to be worth reading."""
PRICE = 0.0008
"""The same for each step of a clue's intricacy."""
VETO_LOSS = 0.03
"""A rule against must hold of the construction as a whole: it may fire on this share of it."""

Signed = tuple[Grown, bool]
"""A rule, and whether it speaks for a candidate."""


def verdict_rules(table: ClueTable, weight: Floats, tick: Callable[[], None]) -> list[Signed]:
    """Each is the best after those before it. At the end, each is revised given all the others."""
    search, rules = _VerdictSearch(table, weight), list[Signed]()
    while len(rules) < MOST_RULES and (best := search.addition(rules)):
        rules.append(best)
        tick()
    for rule in list(rules):
        at = next(at for at, own in enumerate(rules) if own is rule)
        rules[at : at + 1] = search.revision(rule, rules[:at] + rules[at + 1 :])
        tick()
    return rules if any(speaks_for for _, speaks_for in rules) else []


class _VerdictSearch:
    def __init__(self, table: ClueTable, weight: Floats) -> None:
        self.table, self.weight = table, weight * np.where(table.right, 1 - LEAST, LEAST)
        self.all_right = float(self.weight @ table.right)

    def addition(self, rules: list[Signed]) -> Signed | None:
        options = []
        for speaks_for in (True, False):
            grower = self._grower(rules, speaks_for)
            if grown := list(grower.rules(STARTS, CLUES)):
                grown += grower.polished(max(grown, key=grower.worth))
            options += self._gains(grower, grown)
        return max(options, key=lambda option: option[0])[1] if options else None

    def revision(self, signed: Signed, others: list[Signed]) -> list[Signed]:
        """Nothing, if the others have made it idle."""
        rule, grower = signed[0], self._grower(others, signed[1])
        versions = [rule, *grower.polished(rule), *grower.extended(rule, CLUES)]
        options = self._gains(grower, versions)
        return [max(options, key=lambda option: option[0])[1]] if options else []

    def _grower(self, rules: list[Signed], speaks_for: bool) -> Grower:
        """It weighs only the candidates whose verdict such a rule would change.

        One that a list of words has learnt by heart is still open, as its like will be in new text.
        """

        def any_fires(side: bool) -> Mask:
            none = np.zeros(len(self.weight), bool)
            fires: Mask = np.any([none, *(own.unseen for own, its in rules if its == side)], axis=0)
            return fires

        undecided = ~any_fires(False) & (any_fires(True) != speaks_for)
        return Grower(self.table, self.weight * undecided, speaks_for, price=PRICE * self.all_right)

    def _gains(self, grower: Grower, rules: Iterable[Grown]) -> list[tuple[float, Signed]]:
        options = []
        for rule in rules:
            sought, others = grower.weights(rule.unseen)
            gain = float(assured(sought - others)) - grower.cost(rule)
            lost = 0 if grower.sought else self.weight @ (rule.fires & self.table.right)
            if gain > LEAST_GAIN * self.all_right and lost <= VETO_LOSS * self.all_right:
                options.append((gain, (rule, grower.sought)))
        return options
