"""Counts over a whole corpus, and association scores from them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from vpematch.arrays import Floats, Ints, number_rows
from vpematch.corpus.strings import Strings
from vpematch.once import once

Key = tuple[str, ...]


class Tally:
    def __init__(self, counts: Counter[Key] | None = None) -> None:
        self.counts = counts or Counter()

    @classmethod
    def of(cls, columns: Sequence[Strings]) -> "Tally":
        """A row with a missing value is not counted."""
        present = _present(columns).nonzero()[0]
        keys, groups = _keys([column.take(present) for column in columns])
        return cls(Counter(dict(zip(keys, np.bincount(groups).tolist(), strict=True))))

    @once
    def _margins(self) -> tuple[Counter[str], Counter[str], int]:
        firsts: Counter[str] = Counter()
        seconds: Counter[str] = Counter()
        for (first, second), count in self.counts.items():
            firsts[first] += count
            seconds[second] += count
        return firsts, seconds, self.counts.total()

    def frequency(self, columns: Sequence[Strings]) -> Floats:
        keys, groups = _keys(columns)
        counts = np.array([self.counts[key] for key in keys], float)
        return np.where(_present(columns), counts.take(groups), np.nan)

    def llr(self, columns: Sequence[Strings]) -> Floats:
        """Dunning's log-likelihood ratio, from the two-by-two table of each pair."""
        keys, groups = _keys(columns)
        firsts, seconds, total = self._margins
        cells = [(self.counts[key], firsts[key[0]], seconds[key[1]]) for key in keys]
        both, first, second = np.array(cells, float).reshape(-1, 3).T
        seen = np.array([both, first - both, second - both, total - first - second + both])
        margins = np.array(
            [a * b for a in (first, total - first) for b in (second, total - second)]
        )
        ratio = np.divide(seen * total, margins, out=np.ones_like(seen), where=seen > 0)
        scores = 2 * (seen * np.log(ratio)).sum(axis=0)
        return np.where(_present(columns), scores.take(groups), np.nan)


def _present(columns: Sequence[Strings]) -> Ints:
    present: Ints = np.logical_and.reduce([column.codes >= 0 for column in columns])
    return present


def _keys(columns: Sequence[Strings]) -> tuple[list[Key], Ints]:
    firsts, groups = number_rows([column.codes for column in columns])
    return list(zip(*(column.take(firsts).tolist() for column in columns), strict=True)), groups


def merge_tallies(parts: Iterable[Mapping[str, Tally]]) -> dict[str, Tally]:
    merged: dict[str, Tally] = {}
    for part in parts:
        for name, tally in part.items():
            merged.setdefault(name, Tally()).counts.update(tally.counts)
    return merged
