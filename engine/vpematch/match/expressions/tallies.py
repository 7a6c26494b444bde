"""Counts over a whole corpus, and association scores from them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from vpematch.arrays import Floats, Ints, number_rows
from vpematch.corpus.strings import Strings
from vpematch.language.program import Program
from vpematch.match.columns import as_text
from vpematch.once import once

if TYPE_CHECKING:
    from vpematch.match.matcher import Matcher

Key = tuple[str, ...]


class Tally:
    def __init__(self, counts: Counter[Key] | None = None) -> None:
        self.counts = counts or Counter()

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


def count_tallies(matcher: Matcher, program: Program) -> dict[str, Tally]:
    """One shard's counts, for one stage."""
    tallies = {}
    for name, rule in program.tallies.items():
        rows = matcher.find(rule, "distinct")
        columns = [
            as_text(matcher.evaluate(value, rows), rows.shard) for value in rule.emits.values()
        ]
        present = np.flatnonzero(_present(columns))
        keys, groups = _keys([column.take(present) for column in columns])
        tallies[name] = Tally(Counter(dict(zip(keys, np.bincount(groups).tolist(), strict=True))))
    return tallies


def merge_tallies(parts: Iterable[Mapping[str, Tally]]) -> dict[str, Tally]:
    merged: dict[str, Tally] = {}
    for part in parts:
        for name, tally in part.items():
            merged.setdefault(name, Tally()).counts.update(tally.counts)
    return merged
