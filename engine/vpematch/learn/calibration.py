"""Logistic regression, and its use to turn the scores of rivals into probabilities."""

from typing import NamedTuple

import numpy as np

from vpematch.arrays import Floats, Ints
from vpematch.learn.matrix import Matrix
from vpematch.learn.tables import best_rivals

LEAST_SLOPE = 1e-3
"""Slopes stay above 0, so that rivals keep their order."""


class Calibration(NamedTuple):
    """A stage's trees judge each rival alone, but one that has a close rival is less sure."""

    own: float
    share: float
    """The slopes of its own log-odds, and of the logarithm of its share of the site's scores."""
    bias: float

    @classmethod
    def fit(cls, score: Floats, site: Ints, target: Floats, weight: Floats) -> "Calibration":
        """To how often the best rival is exactly right. `weight` is for each site."""
        best = best_rivals(site, score)
        evidence = _evidence(score, site)[best]
        slopes, bias = regress(evidence, target.take(best) == 1, 1, weight.take(site.take(best)))
        kept = slopes.clip(LEAST_SLOPE)
        return cls._make([*kept.tolist(), bias + float((slopes - kept) @ evidence.mean(axis=0))])

    def of(self, score: Floats, site: Ints) -> Floats:
        return probability(_evidence(score, site) @ [self.own, self.share] + self.bias)


def _evidence(score: Floats, site: Ints) -> Floats:
    score = score.clip(1e-7)
    return np.column_stack([log_odds(score), np.log(score / np.bincount(site, score).take(site))])


def log_odds(score: Floats) -> Floats:
    kept = score.clip(1e-7, 1 - 1e-7)
    odds: Floats = np.log(kept / (1 - kept))
    return odds


def probability(odds: Floats) -> Floats:
    """The inverse of `log_odds`."""
    result: Floats = np.reciprocal(1 + np.exp(-odds.clip(-80)))  # Clipped, lest float32 overflow.
    return result


def regress(
    columns: "Matrix | Floats",
    target: Floats,
    shrinkage: "Floats | float",
    weight: "Floats | float" = 1,
) -> tuple[Floats, float]:
    """Logistic regression on standardised columns, as slopes for the raw ones and a bias."""
    from scipy.optimize import minimize

    mean, spread = columns.mean(axis=0), columns.std(axis=0) + 1e-6
    inputs = (columns - mean) / spread

    def loss(found: Floats) -> tuple[float, Floats]:
        slopes = found[1:]
        odds = inputs @ slopes.astype(inputs.dtype) + found[0]
        misfit = weight * (np.logaddexp(0, odds) - target * odds)
        error = weight * (probability(odds) - target)
        gradient = error.astype(inputs.dtype) @ inputs + shrinkage * slopes
        return misfit.sum() + shrinkage * slopes @ slopes / 2, np.r_[error.sum(), gradient]

    start = np.zeros(len(mean) + 1)
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 100}).x
    raw = found[1:] / spread
    return raw, float(found[0] - raw @ mean)
