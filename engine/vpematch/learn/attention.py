"""The neural pass of a stage that chooses a span: where the encoder looks from the candidate."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from vpematch.arrays import Floats, Ints, offsets
from vpematch.learn.calibration import Calibration, log_odds, probability
from vpematch.learn.encoder import Encoder, TextWindow, windows
from vpematch.learn.extents import first_words
from vpematch.learn.matrix import Matrix
from vpematch.learn.neural import Head
from vpematch.learn.state_cache import StateCache
from vpematch.match.rows import Rows

WINDOW = 70, 25
"""The words before the candidate, and after it."""
LISTED_RIVALS = 15
FAINTEST = 1e-4


class SpanPass(NamedTuple):
    head: Head
    """Its weights are for the first pass's log-odds, and then the columns of `evidence`."""
    calibration: Calibration
    threshold: float

    @classmethod
    def read(cls, stored: Mapping[str, Any]) -> "SpanPass":
        calibration = Calibration._make(map(float, stored["calibration"]))
        return cls(Head.read(stored), calibration, float(stored["threshold"]))

    def stored(self) -> dict[str, Any]:
        return self.head.stored() | {"calibration": self.calibration, "threshold": self.threshold}

    def open(self) -> Encoder:
        return self.head.open(lambda encoder: 1 + 3 * encoder.heads)

    def rescore(
        self, rows: Rows, site: Ints, extent: Ints, score: Floats, lead: int, kept: StateCache
    ) -> Floats:
        own = first_words(rows)
        listed = short_list(site, score, extent)
        words, place = np.unique(own.take(listed), return_inverse=True)
        texts = windows(rows.shard, words, lead, WINDOW)
        columns = evidence(self.open(), texts, kept, place, extent[listed], score.take(listed))
        odds = columns @ np.asarray(self.head.weights) + self.head.bias
        return self.calibration.of(revised(score, listed, odds), site)


def short_list(site: Ints, score: Floats, extent: Ints) -> Ints:
    """The best rivals of each site that have words."""
    order = np.lexsort((-score, site))
    rank = np.arange(len(site)) - offsets(np.bincount(site)).take(site)
    return np.sort(order[(rank < LISTED_RIVALS) & (extent[:, 0] < extent[:, 1]).take(order)])


def evidence(
    encoder: Encoder,
    texts: Sequence[TextWindow],
    kept: StateCache,
    place: Ints,
    extent: Ints,
    score: Floats,
) -> Matrix:
    """Each span's log-odds, and each head's attention to its first word, its last and all of it.

    `place` is each span's window. The attention is NaN if the span does not lie within that.
    """
    columns = np.full((len(place), 3 * encoder.heads), np.nan, np.float32)
    by_window = np.split(np.argsort(place, kind="stable"), offsets(np.bincount(place))[1:-1])
    seen = encoder.attention(texts, kept)
    for text, (attention, pieces), rows in zip(texts, seen, by_window, strict=False):
        start, stop = (extent[rows] + text.number).T
        inside = (start >= 0) & (stop < len(pieces))
        start, stop, total = start[inside], stop[inside], attention.cumsum(axis=0) - attention
        first, last, after = pieces.take(start), pieces.take(stop - 1), pieces.take(stop)
        looks = np.hstack([attention[first], attention[last], total[after] - total[first]])
        columns[rows[inside]] = np.log(looks.clip(0) + FAINTEST)
    return np.column_stack([log_odds(score).astype(np.float32), columns])


def revised(score: Floats, listed: Ints, odds: Floats) -> Floats:
    """A rival of which the encoder has no opinion keeps its score."""
    score, known = score.copy(), ~np.isnan(odds)
    score[listed[known]] = probability(odds[known])
    return score
