"""Finding the places worth looking at, and the features there, by cross-validation."""

from collections.abc import Callable

import numpy as np

from vpematch.arrays import Floats, Ints
from vpematch.induction import places
from vpematch.induction.evidence import Evidence
from vpematch.induction.labels import Targets
from vpematch.induction.places import EXISTS, WORD, Aspect, Place
from vpematch.induction.tallying import ClueTable
from vpematch.learn.calibration import probability

ROUNDS = 4
"""How often the most telling places are taken a hop further."""
PLACES_A_ROUND = 5
RELATIONS = 4
"""How many kinds of dependent are followed from one place."""
FEATURES_A_ROUND = 12
SMOOTHING = 1.0
FAR_DISCOUNT = 0.95
MOST_ROWS = 12_000
"""The search sees a sample of about so many candidates, if there are more."""


def thinned(evidence: Evidence, labels: Targets) -> tuple[Ints, Targets]:
    """If there are too many candidates, a sample with few of the easy ones, which weigh more."""
    if len(evidence) <= MOST_ROWS:
        return np.arange(len(evidence)), labels
    table = ClueTable(evidence, labels.right, labels.fold)
    table.add([(), (places.NEXT,), (places.PREVIOUS,), evidence.to_word], places.ROUGH)
    rough = _Features(table, labels)
    rough.choose(FEATURES_A_ROUND)
    need = np.where(labels.right, 1, np.sqrt(probability(rough.labels.odds)))
    share = need * (MOST_ROWS / need.sum())
    for _ in range(5):
        share = (share * (MOST_ROWS / share.sum())).clip(max=1)
    rows = np.flatnonzero(np.random.default_rng(0).random(len(share)) < share)
    return rows, labels._replace(weight=labels.weight / share).take(rows)


class _Features:
    """A sum of one number for each value of each chosen aspect, fitted without each fold."""

    def __init__(self, table: ClueTable, labels: Targets) -> None:
        self.table, self.labels = table, labels.centred()
        self.gains: dict[Aspect, float] = {}

    def worths(self) -> tuple[Floats, Floats]:
        """Each cell's by cross-validation, and its step in each fold."""
        sums = self.table.sums(self.labels.errors)
        wrong, right = sums.sum(axis=1, keepdims=True) - sums + SMOOTHING
        ratio = np.sqrt(right / wrong)
        return (sums[1] * (1 - 1 / ratio) + sums[0] * (1 - ratio)).sum(axis=0), np.log(ratio)

    def by_aspect(self, worth: Floats) -> Floats:
        return np.bincount(self.table.owner, worth, len(self.table.aspects)).astype(float)

    def choose(self, rounds: int) -> None:
        table = self.table
        for _ in range(rounds * bool(table.aspects)):
            worth, steps = self.worths()
            totals = self.by_aspect(worth) * ~table.is_wide * FAR_DISCOUNT**table.intricacy
            if totals[best := int(totals.argmax())] <= 0:
                return
            self.labels, aspect = self.moved(best, steps), table.aspects[best]
            self.gains[aspect] = self.gains.get(aspect, 0) + totals[best]

    def moved(self, aspect: int, steps: Floats) -> Targets:
        table, (rows, cells) = self.table, self.table.entries[aspect]
        moves = np.bincount(rows, steps[table.fold.take(rows), cells], len(table.right))
        return self.labels._replace(odds=self.labels.odds + moves).centred()


def feature_gains(table: ClueTable, labels: Targets, chosen: list[Aspect]) -> dict[Aspect, float]:
    """The share of the loss that each removes on its own, by cross-validation."""
    start = _Features(table, labels)
    steps, loss = start.worths()[1], start.labels.loss
    return {own: 1 - start.moved(table.aspects.index(own), steps).loss / loss for own in chosen}


class Exploration:
    def __init__(self, evidence: Evidence, labels: Targets, tick: Callable[[], None]) -> None:
        """`tick` is called after each small piece of work."""
        self.evidence = evidence
        self.table = ClueTable(evidence, labels.right, labels.fold)
        self._features = _Features(self.table, labels)
        self._extended: set[Place] = set()
        word = evidence.to_word
        self.table.add(places.first_places(word, evidence.to_phrase))
        self._extend([word])
        self.staples = places.staples(word, evidence.to_phrase)
        self.table.add(
            [*places.far_places(evidence.to_phrase), *(own.place for own in self.staples)]
        )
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

    def features(self, least: float) -> list[Aspect]:
        """Those that lower the loss by so much, the best first."""
        self._features.choose(2 * FEATURES_A_ROUND)
        gains = self._features.gains
        kept = (own for own in gains if gains[own] > max(least, 2) and own.attribute != EXISTS)
        return sorted(kept, key=lambda aspect: -gains[aspect])
