"""Growing one rule, clue by clue, to set some candidates apart from the others.

Each candidate has a weight, which is how far the current score is from its label. A rule that moves
the log-odds by `step` lowers the loss by at least the sum of a `worth` over its candidates (the
bound of Collins, Schapire and Singer 2002). So the worth of a set of values is the sum of theirs.
"""

from collections.abc import Iterator
from itertools import product
from math import exp
from typing import NamedTuple

import numpy as np

from vpematch.arrays import Floats, Ints, Mask, end_to_end, run_starts
from vpematch.induction.labels import FOLDS
from vpematch.induction.places import EXISTS, Clue, Conjunction, Place, intricacy
from vpematch.induction.tallying import ClueTable

RATES = [(1 - exp(-step), exp(step) - 1) for step in (0.4, 1.0, 1.8)]
"""For each size of step: what a sought candidate gains by it, and what another loses."""
VALUE_COST = 0.6
"""What a value must be worth to join a set."""
CLUE_COST = 0.2
DISCOUNT = 0.97
"""A clue pays both for each step of its `intricacy`. So the plainer of two good ones is taken."""
DOUBT = 0.15
"""So much of its standard error over the folds is taken off a worth."""
ROTE_SHARE = 0.3
"""If this much of a set's worth comes from values of one fold alone, such as the names in one
story, those are left out."""
FEW = 15
"""With fewer labels of either kind, the costs shrink, so that a dozen can teach a rule."""


class Grown(NamedTuple):
    clues: Conjunction
    fires: Mask
    unseen: Mask
    """Where it fires if each fold's values are chosen from the other folds."""
    parts: tuple[tuple[Mask, Mask], ...] = ()
    """The same two for each clue."""

    def joined(self, clue: Clue, fires: Mask, unseen: Mask) -> "Grown":
        """With one more clue, which becomes part of an earlier one if it can."""
        rule = self
        for at, own in enumerate(self.clues):
            if both := _as_one(own, clue):
                fires, unseen = fires & self.parts[at][0], unseen & self.parts[at][1]
                rule, clue = self.without(at), both
                break
        parts = (*rule.parts, (fires, unseen))
        return Grown((*rule.clues, clue), rule.fires & fires, rule.unseen & unseen, parts)

    def without(self, at: int) -> "Grown":
        parts, everything = self.parts[:at] + self.parts[at + 1 :], np.ones_like(self.fires)
        fires, unseen = np.all([(everything, everything), *parts], axis=0)
        return Grown(self.clues[:at] + self.clues[at + 1 :], fires, unseen, parts)


def _as_one(first: Clue, second: Clue) -> Clue | None:
    if first.aspect != second.aspect:
        return None
    if first.negated and second.negated:
        return first._replace(values=tuple(dict.fromkeys(first.values + second.values)))
    asked, other = (second, first) if first.negated else (first, second)
    values = tuple(own for own in asked.values if (own in other.values) != other.negated)
    has_one_value = all(hop.attribute for hop in first.aspect.place)
    return asked._replace(values=values) if values and has_one_value else None


class _Option(NamedTuple):
    worth: float
    """By cross-validation."""
    negated: bool
    cells: Ints
    merits: Floats
    """Each cell's worth above its cost: without each fold in turn, and lastly with all."""


class Grower:
    def __init__(
        self, table: ClueTable, weight: Floats, sought: bool, lists: bool = True, price: float = 0
    ) -> None:
        """The rule is for right candidates if `sought`. Without `lists`, it takes words singly.

        `price` stands in for CLUE_COST where it is higher.
        """
        self.is_single = table.is_wide | (table.is_lexical & (not lists))
        self.table, self.weight, self.sought = table, weight, sought
        self.is_sought = table.right == sought
        self.scale = min(1.0, np.bincount(table.right, None, 2).min() / FEW)
        self.price = max(price, CLUE_COST * self.scale)

    def rules(self, starts: int, most: int) -> Iterator[Grown]:
        """From each of the best first clues, ever longer rules for as long as they gain."""
        everything = np.ones(len(self.weight), bool)
        for rule in self._longer(Grown((), everything, everything), starts):
            yield rule
            yield from self.extended(rule, most)

    def extended(self, rule: Grown, most: int) -> Iterator[Grown]:
        for _ in range(2 * most):
            longer = next(self._longer(rule, 1), None)
            if longer is None or len(longer.clues) > most:
                return
            yield (rule := longer)

    def polished(self, rule: Grown) -> Iterator[Grown]:
        """With each clue in turn dropped or chosen anew, now that the others are known."""
        for clue in rule.clues if len(rule.clues) > 1 else ():
            if clue in rule.clues and len(rule.clues) > 1:
                rest = rule.without(rule.clues.index(clue))
                yield from (versions := [rest, *self._longer(rest, 1)])
                rule = max([rule, *versions], key=self.worth)

    def weights(self, fires: Mask) -> Floats:
        """In each fold: of the candidates that are sought there, and of the others."""
        side = self.table.fold + FOLDS * ~self.is_sought
        return np.bincount(side, self.weight * fires, 2 * FOLDS).astype(float).reshape(2, FOLDS)

    def worth(self, rule: Grown) -> float:
        """By cross-validation, and less the cost of its clues."""
        return float(assured(_worths(*self.weights(rule.unseen)))) - self.cost(rule)

    def cost(self, rule: Grown) -> float:
        return sum(self.price * intricacy(clue.aspect) for clue in rule.clues)

    def _longer(self, rule: Grown, count: int) -> Iterator[Grown]:
        sought, others = self.weights(rule.fires)
        if not (sought.any() and others.any()):
            return
        # While the others outweigh what is sought, any move towards it counts.
        balance = min(1.0, float(sought.sum() / others.sum()))
        sums = self.table.sums(self.weight * rule.fires)
        hits, misses = sums[int(self.sought)], sums[int(not self.sought)] * balance
        best: dict[Place, _Option] = {}
        options = self._options(hits, misses, sought, others * balance, 4 * count)
        for option in sorted(options, key=lambda option: -option.worth):
            if option.worth > 0 and len(best) < count:
                best.setdefault(self.table.aspects[self.table.owner[option.cells[0]]].place, option)
        yield from (self._with(rule, option) for option in best.values())

    def _options(
        self, hits: Floats, misses: Floats, sought: Floats, others: Floats, count: int
    ) -> Iterator[_Option]:
        """The best few sets of values to ask for, and to forbid, at each size of step."""
        table, so_far = self.table, _worths(sought, others)
        hit, miss = (own.sum(axis=0) * table.suits_rules for own in (hits, misses))
        for (gain, loss), negated in product(RATES, (False, True)):
            sign, cost = (-1, loss) if negated else (1, gain)
            cost *= VALUE_COST * self.scale
            # Not by their worth, which would let each fold see itself.
            cells = np.flatnonzero((loss * miss if negated else gain * hit) > cost)
            if not len(cells):
                continue
            worth = sign * (gain * hits.take(cells, 1) - loss * misses.take(cells, 1))
            merit = worth.sum(axis=0) - cost
            # Where a candidate has several values, their worths do not add up.
            owner = table.owner.take(cells)
            starts = np.flatnonzero(run_starts(owner) | self.is_single.take(owner))
            gains = np.add.reduceat((worth - cost / FOLDS) * (merit > worth), starts, axis=1)
            gains += (negated * (gain * sought - loss * others) - so_far)[:, None]
            steps = table.intricacy.take(owner.take(starts))
            totals = assured(gains) * DISCOUNT**steps - self.price * steps
            totals *= np.maximum.reduceat(merit, starts) > 0
            stops, useful = end_to_end(starts[1:], len(cells)), np.flatnonzero(totals > 0)
            for at in useful.take(np.argsort(-totals.take(useful), kind="stable")[:count]).tolist():
                own = slice(starts[at], stops[at])
                merits = np.vstack([merit[own] - worth[:, own], merit[own]])
                yield _Option(float(totals[at]), negated, cells[own], merits)

    def _with(self, rule: Grown, option: _Option) -> Grown:
        table, cells = self.table, option.cells
        aspect = table.aspects[table.owner[cells[0]]]
        merit, is_local = option.merits[-1].clip(0), option.merits.min(axis=0) <= 0
        if ROTE_SHARE < merit[is_local].sum() / merit.sum() < 1:
            merit = merit * ~is_local
        ranked = cells.take(np.argsort(-merit, kind="stable")[: np.count_nonzero(merit)]).tolist()
        values = () if aspect.attribute == EXISTS else tuple(table.values[at] for at in ranked)
        clue = Clue(aspect, values, option.negated)
        unseen = table.having(cells, option.merits[:-1] > 0) != option.negated
        return rule.joined(clue, table.evidence.fires(clue), unseen)


def _worths(sought: Floats, others: Floats) -> Floats:
    """In each fold, at the best size of step."""
    worths: list[Floats] = [np.zeros(FOLDS), *(g * sought - loss * others for g, loss in RATES)]
    return max(worths, key=np.sum)


def assured(by_fold: Floats) -> Floats:
    """Their sum, which counts for less where the folds disagree."""
    total: Floats = by_fold.sum(axis=0) - DOUBT * FOLDS**0.5 * by_fold.std(axis=0, ddof=1)
    return total
