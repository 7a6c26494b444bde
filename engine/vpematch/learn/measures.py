"""Precision, recall and their kin, for one way of choosing among a stage's candidates."""

from typing import NamedTuple

import numpy as np

from vpematch.arrays import Floats, Ints, Mask, marks
from vpematch.learn.examples import Examples
from vpematch.learn.tables import best_rivals

THRESHOLDS = np.arange(101) / 100


class Counts(NamedTuple):
    """Sums over sites. Each may be an array: over thresholds, or over resamplings."""

    sites: Floats
    wanted: Floats
    accepted: Floats
    right: Floats
    """The credit that the accepted candidates earn."""
    unwanted: Floats
    """Accepted where nothing should have been."""

    @property
    def precision(self) -> Floats:
        return _ratio(self.right, self.accepted)

    @property
    def recall(self) -> Floats:
        return _ratio(self.right, self.wanted)

    @property
    def f1(self) -> Floats:
        return _ratio(2 * self.right, self.accepted + self.wanted)

    @property
    def accuracy(self) -> Floats:
        """The mean credit, where rightly accepting nothing earns it in full."""
        return _ratio(self.right + self.sites - self.wanted - self.unwanted, self.sites)


def _ratio(part: Floats, whole: Floats) -> Floats:
    return part / np.where(whole > 0, whole, 1)


def chosen_rows(examples: Examples, strength: Floats) -> Ints:
    """The best of each site's candidates, where that is above 0."""
    rows = np.flatnonzero(strength > 0)
    return rows.take(best_rivals(examples.site.take(rows), strength.take(rows)))


def accepted_rows(examples: Examples) -> Ints:
    """What the pack accepts: by score if there is one, else by verdict."""
    if not examples.has_scores:
        return chosen_rows(examples, examples.verdict)
    best = best_rivals(examples.site, examples.score)
    return best[examples.score.take(best) >= examples.threshold]


def is_accepted(examples: Examples) -> Mask:
    return marks(accepted_rows(examples), len(examples))[:-1]


def counts_by(examples: Examples, rows: Ints, block: Ints) -> Counts:
    """The counts in each block of sites, when `rows` are accepted."""
    size, site = block.max(initial=-1) + 1, examples.site.take(rows)
    wanted, own = examples.sites.wanted, block.take(site)
    return Counts(
        np.bincount(block, None, size).astype(float),
        np.bincount(block, wanted, size).astype(float),
        np.bincount(own, None, size).astype(float),
        np.bincount(own, examples.target.take(rows), size).astype(float),
        np.bincount(own, ~wanted.take(site), size).astype(float),
    )


def curve(examples: Examples, weight: Floats) -> Counts:
    """The counts at each of THRESHOLDS."""
    best = best_rivals(examples.site, examples.score)
    site, wanted = examples.site.take(best), examples.sites.wanted
    step = np.searchsorted(THRESHOLDS, examples.score.take(best), "right") - 1

    def at_or_above(amount: Floats) -> Floats:
        sums = np.bincount(step, amount * weight.take(site), len(THRESHOLDS)).astype(float)
        return sums[::-1].cumsum()[::-1]

    return Counts(
        np.full(len(THRESHOLDS), weight.sum()),
        np.full(len(THRESHOLDS), weight[wanted].sum()),
        at_or_above(np.ones(len(best))),
        at_or_above(examples.target.take(best)),
        at_or_above((~wanted.take(site)).astype(float)),
    )


def best_threshold(examples: Examples, weight: Floats, later: bool) -> float:
    """Where F1, or a later stage's accuracy, peaks once its chance bumps are smoothed away."""
    counts = curve(examples, weight)
    if later and examples.sites.wanted.all():
        return 0.0
    kernel = np.exp(-0.5 * ((THRESHOLDS[:, None] - THRESHOLDS) / 0.06) ** 2)
    smooth = kernel @ (counts.accuracy if later else counts.f1) / kernel.sum(axis=1)
    peaks = THRESHOLDS[1:][smooth[1:] >= smooth[1:].max() - 1e-4]
    return float(peaks[np.abs(peaks - 0.5).argmin()])
