"""The labels of trees under edit, which keep their numbers while new ones arrive."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence

import numpy as np

from vpematch.arrays import Ints, end_to_end
from vpematch.corpus.build import narrowed
from vpematch.corpus.strings import Strings
from vpematch.once import once


class LabelTable:
    """A label of the input is numbered by its code there."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self.texts = list(vocabulary)
        self.sorted = narrowed(Strings(np.arange(len(vocabulary)), self.texts.copy()))
        """A row for each label, with the sorted vocabulary that the matcher needs."""
        self._measured: dict[Callable[[str], int], Ints] = {}

    @once
    def _numbers(self) -> dict[str, int]:
        return dict(zip(self.texts, range(len(self.texts)), strict=True))

    def numbers(self, texts: Sequence[str]) -> Ints:
        if new := sorted({text for text in texts if text not in self._numbers}):
            codes, old = self.sorted.codes, self.sorted.vocabulary
            places = np.array([bisect_left(old, text) for text in new])
            shifts = np.bincount(places, minlength=len(old) + 1).cumsum()
            codes = end_to_end(codes + shifts.take(codes), places + np.arange(len(new)))
            self.sorted = narrowed(Strings(codes, sorted([*old, *new])))
            self._numbers.update((text, number) for number, text in enumerate(new, len(old)))
            self.texts += new
        return np.array([self._numbers[text] for text in texts], np.int32)

    def measured(self, measure: Callable[[str], int]) -> Ints:
        """For each label."""
        known = self._measured.get(measure, np.zeros(0, np.int64))
        if len(known) < len(self.texts):
            more = np.fromiter(map(measure, self.texts[len(known) :]), np.int64)
            known = self._measured[measure] = end_to_end(known, more)
        return known


def final_index(label: str) -> int:
    """The 2 of `NP-2` and of `*T*-2`, or else 0."""
    found = "-" in label and re.search(r".-([0-9]{1,18})$", label)
    return int(found[1]) if found else 0
