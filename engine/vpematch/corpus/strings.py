"""A column of strings, stored as codes so that each distinct string is looked at once."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, count, pairwise

import numpy as np

from vpematch.arrays import NONE, Ints, distinct, marks, pick


@dataclass(frozen=True, eq=False)
class Strings:
    """Row i is `vocabulary[codes[i]]`, or missing where the code is NONE.

    The vocabulary is sorted and has no repeats, so equal strings have equal codes and strings
    with one prefix have neighbouring codes. It may hold strings that no row uses.
    """

    codes: Ints
    vocabulary: Sequence[str]

    @classmethod
    def of(cls, values: Iterable[str]) -> "Strings":
        coder = Coder()
        coder.add(values)
        return coder.strings()

    @classmethod
    def missing(cls, size: int) -> "Strings":
        return cls(np.full(size, NONE, np.int32), [])

    @classmethod
    def join(cls, parts: Sequence["Strings"]) -> "Strings":
        """The rows of all parts, one after another."""
        merged = cls.of(chain.from_iterable(part.vocabulary for part in parts))
        bounds = pairwise(accumulate((len(part.vocabulary) for part in parts), initial=0))
        codes = [
            pick(merged.codes[a:b], part.codes) for (a, b), part in zip(bounds, parts, strict=True)
        ]
        return cls(np.concatenate(codes, dtype=np.int32), merged.vocabulary)

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Ints) -> "Strings":
        return Strings(pick(self.codes, rows), self.vocabulary)

    def code(self, string: str) -> int:
        place = bisect_left(self.vocabulary, string)
        known = place < len(self.vocabulary) and self.vocabulary[place] == string
        return place if known else NONE

    def compact(self) -> "Strings":
        """The same rows, without the strings that none of them uses."""
        size = len(self.vocabulary)
        if len(self.codes) * 8 < size - 4_000:
            used = distinct(self.codes[self.codes >= 0])
        else:
            used = marks(self.codes, size).nonzero()[0]
        recoding = np.empty(size + 1, np.intp)
        recoding[used], recoding[NONE] = np.arange(len(used)), NONE
        strings = list(map(self.vocabulary.__getitem__, used.tolist()))
        return Strings(recoding.take(self.codes), strings)

    def map(self, change: Callable[[str], str]) -> "Strings":
        used = self.compact()
        return Strings.of(map(change, used.vocabulary)).take(used.codes)

    def tolist(self, missing: str = "") -> list[str]:
        strings: list[str] = np.array([*self.vocabulary, missing], object).take(self.codes).tolist()
        return strings


class Coder:
    """Makes a column from some values at a time, which can then be let go."""

    def __init__(self) -> None:
        self._number: defaultdict[str, int] = defaultdict(count().__next__)
        self._parts = [np.zeros(0, np.int32)]

    def add(self, values: Iterable[str]) -> None:
        self._parts.append(np.fromiter(map(self._number.__getitem__, values), np.int32))

    def strings(self) -> Strings:
        vocabulary = sorted(self._number)
        numbers = np.fromiter(map(self._number.__getitem__, vocabulary), np.intp, len(vocabulary))
        codes = np.empty(len(vocabulary), np.int32)
        codes[numbers] = np.arange(len(vocabulary))
        return Strings(codes.take(np.concatenate(self._parts)), vocabulary)
