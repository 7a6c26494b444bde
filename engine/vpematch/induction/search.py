"""Choosing places, features and rules for some labelled candidates, by cross-validation."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from vpematch.arrays import Floats, Ints, Mask
from vpematch.induction import places
from vpematch.induction.evidence import Evidence
from vpematch.induction.growing import Grower, Grown
from vpematch.induction.places import EXISTS, WORD, Aspect, Place
from vpematch.induction.tallying import FOLDS, ClueTable

ROUNDS = 3
"""How often the most telling places are taken a hop further."""
PLACES_A_ROUND = 4
RELATIONS = 4
"""How many kinds of dependent are followed from one place."""
MOST_FEATURES = 48
FEATURES_A_ROUND = 12
MOST_RULES = 40
SHRINKAGE = 1.0
RATE = 0.6
MOST_ROWS = 12_000


class Labels(NamedTuple):
    """For each candidate."""

    right: Mask
    weight: Floats
    fold: Ints
    odds: Floats
    """The log-odds that it has so far."""

    def take(self, rows: Ints) -> "Labels":
        return Labels(self.right[rows], self.weight[rows], self.fold[rows], self.odds[rows])

    @property
    def errors(self) -> Floats:
        return self.weight * np.abs(self.right - chance(self.odds))

    @property
    def loss(self) -> float:
        return float(self.weight @ np.logaddexp(0, np.where(self.right, -self.odds, self.odds)))

    def centred(self) -> "Labels":
        """With as many right candidates expected as there are."""
        labels = self
        for _ in range(8):
            wrong, right = np.bincount(self.right, labels.errors, 2) + 1e-9
            labels = labels._replace(odds=labels.odds + np.log(right / wrong) / 2)
        return labels

    def moved(self, where: Mask, rate: float = 1.0) -> "Labels":
        """With the log-odds of some candidates moved as far as the other folds would have it."""
        rows = np.flatnonzero(where)
        own, step = self.take(rows), np.zeros(FOLDS)
        others = own.weight * (own.fold != np.arange(FOLDS)[:, None])
        for _ in range(6):
            now = chance(own.odds + step[:, None])
            slope = (others * (own.right - now)).sum(axis=1) - SHRINKAGE * step / 4
            step += (slope / ((others * now * (1 - now)).sum(axis=1) + SHRINKAGE / 4)).clip(-2, 2)
        return self._replace(odds=self.odds + where * rate * step.take(self.fold))


def chance(odds: Floats) -> Floats:
    return np.reciprocal(1 + np.exp(-odds.clip(-30, 30)))


def thinned(evidence: Evidence, labels: Labels) -> tuple[Ints, Labels]:
    """If there are too many candidates, a sample with few of the easy ones, which weigh more."""
    if len(evidence) <= MOST_ROWS:
        return np.arange(len(evidence)), labels
    table = ClueTable(evidence, labels.right, labels.fold)
    table.add([(), (places.NEXT,), (places.PREVIOUS,), evidence.to_word], places.ROUGH)
    rough = _Features(table, labels)
    rough.choose(FEATURES_A_ROUND)
    need = np.where(labels.right, 1, np.sqrt(chance(rough.labels.odds)))
    share = need * (MOST_ROWS / need.sum())
    for _ in range(5):
        share = (share * (MOST_ROWS / share.sum())).clip(max=1)
    rows = np.flatnonzero(np.random.default_rng(0).random(len(share)) < share)
    return rows, labels._replace(weight=labels.weight / share).take(rows)


class _Features:
    """A sum of one number for each value of each chosen aspect, fitted without each fold."""

    def __init__(self, table: ClueTable, labels: Labels) -> None:
        self.table, self.labels = table, labels.centred()
        self.gains: dict[Aspect, float] = {}

    def worths(self) -> tuple[Floats, Floats]:
        """Each cell's by cross-validation, and its step in each fold."""
        sums = self.table.sums(self.labels.errors)
        wrong, right = sums.sum(axis=1, keepdims=True) - sums + SHRINKAGE
        ratio = np.sqrt(right / wrong)
        return (sums[1] * (1 - 1 / ratio) + sums[0] * (1 - ratio)).sum(axis=0), np.log(ratio)

    def by_aspect(self, worth: Floats) -> Floats:
        return np.bincount(self.table.owner, worth, len(self.table.aspects)).astype(float)

    def choose(self, rounds: int) -> None:
        table = self.table
        for _ in range(rounds * bool(table.aspects)):
            worth, steps = self.worths()
            totals = self.by_aspect(worth) * ~table.is_wide * 0.97**table.lengths
            if totals[best := int(totals.argmax())] <= 0:
                return
            rows, cells = table.entries[best]
            moves = np.bincount(rows, steps[table.fold.take(rows), cells], len(table.right))
            self.labels = self.labels._replace(odds=self.labels.odds + moves).centred()
            aspect = table.aspects[best]
            self.gains[aspect] = self.gains.get(aspect, 0) + totals[best]


class Exploration:
    def __init__(self, evidence: Evidence, labels: Labels, tick: Callable[[], None]) -> None:
        """It finds the places worth looking at. `tick` is called after each small piece of work."""
        self.evidence, self.labels, self.tick = evidence, labels.centred(), tick
        self.table = ClueTable(evidence, labels.right, labels.fold)
        self._features = _Features(self.table, labels)
        self._extended: set[Place] = set()
        word = evidence.to_word
        self.table.add(places.first_places(word, evidence.to_phrase))
        self._extend([word])
        self.table.add(places.far_places(evidence.to_phrase))
        for _ in range(ROUNDS):
            self._features.choose(FEATURES_A_ROUND)
            self._extend(self._telling_places())
            tick()

    def _telling_places(self) -> list[Place]:
        merits: dict[Place, float] = {}
        left = self._features.by_aspect(self._features.worths()[0].clip(0)).tolist()
        for aspect, merit in zip(self.table.aspects, left, strict=True):
            merit += self._features.gains.get(aspect, 0)
            merits[aspect.place] = max(merits.get(aspect.place, 0), merit)
        ranked = sorted(merits, key=lambda place: -merits[place])
        open_ended = (
            place
            for place in ranked
            if place not in self._extended and any(places.onward(place, WORD, ()))
        )
        return list(open_ended)[:PLACES_A_ROUND]

    def _extend(self, chosen: list[Place]) -> None:
        self._extended.update(chosen)
        further: list[Place] = []
        for place in chosen:
            kind = self.evidence.kind(place)
            further += places.onward(place, kind, self._relations(place) if kind == WORD else ())
        self.table.add(further)

    def _relations(self, place: Place) -> list[str]:
        """The commonest relations of the dependents there, among the candidates in doubt."""
        rows, values = self.evidence.findings(Aspect((*place, places.DEPENDENT), "dep"))
        doubt = np.bincount(values.codes, self._features.labels.errors.take(rows))
        count = RELATIONS * (1 if places.length(place) else 2)
        ranked = np.argsort(-doubt, kind="stable")[:count]
        return [values.vocabulary[code] for code in ranked[doubt.take(ranked) > 0].tolist()]

    def features(self) -> list[Aspect]:
        self._features.choose(MOST_FEATURES)
        gains = self._features.gains
        ranked = sorted(gains, key=lambda aspect: -gains[aspect])
        return [aspect for aspect in ranked if aspect.attribute != EXISTS][:MOST_FEATURES]

    def rules(self, labels: Labels, most: int) -> Iterator[tuple[Grown, bool, float]]:
        """Each mends the errors that those before it leave. With whether it speaks for a
        candidate, and the share of the first loss that it removes by cross-validation.
        """
        seen, first_loss = set[bytes](), labels.loss
        for _ in range(2 * most):
            self.tick()
            growers = [Grower(self.table, labels.errors, sought) for sought in (True, False)]
            grown = [(own.worth(rule), rule, own.sought) for own in growers for rule in own.rules()]
            worth, rule, sought = max(grown, key=lambda own: own[0], default=(0, None, False))
            if worth <= 0 or rule is None or len(seen) == most:
                return
            before, labels = labels.loss, labels.moved(rule.unseen, RATE).centred()
            if rule.fires.tobytes() not in seen:
                seen.add(rule.fires.tobytes())
                yield rule, sought, (before - labels.loss) / first_loss
