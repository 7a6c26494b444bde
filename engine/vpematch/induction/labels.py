"""What is known of each candidate, and how far its score is from that."""

from typing import NamedTuple

import numpy as np

from vpematch.arrays import Floats, Ints, Mask
from vpematch.learn.calibration import probability

FOLDS = 5
SHRINKAGE = 0.25
"""It keeps a step finite where a rule makes no error."""


class Targets(NamedTuple):
    """For each candidate."""

    right: Mask
    weight: Floats
    fold: Ints
    odds: Floats
    """The log-odds that it has so far."""

    def take(self, rows: Ints) -> "Targets":
        return Targets(self.right[rows], self.weight[rows], self.fold[rows], self.odds[rows])

    @property
    def errors(self) -> Floats:
        return self.weight * np.abs(self.right - probability(self.odds))

    @property
    def loss(self) -> float:
        return float(self.weight @ np.logaddexp(0, np.where(self.right, -self.odds, self.odds)))

    def centred(self) -> "Targets":
        """With as many right candidates expected as there are."""
        labels = self
        for _ in range(8):
            wrong, right = np.bincount(self.right, labels.errors, 2) + 1e-9
            labels = labels._replace(odds=labels.odds + np.log(right / wrong) / 2)
        return labels

    def moved(self, where: Mask, rate: float = 1.0) -> "Targets":
        """With the log-odds of some candidates moved as far as the other folds would have it."""
        rows = np.flatnonzero(where)
        own, step = self.take(rows), np.zeros(FOLDS)
        others = own.weight * (own.fold != np.arange(FOLDS)[:, None])
        for _ in range(6):
            now = probability(own.odds + step[:, None])
            slope = (others * (own.right - now)).sum(axis=1) - SHRINKAGE * step
            step += (slope / ((others * now * (1 - now)).sum(axis=1) + SHRINKAGE)).clip(-2, 2)
        return self._replace(odds=self.odds + where * rate * step.take(self.fold))
