"""A column of strings, stored as codes so that each distinct string is looked at once."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count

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
        number: defaultdict[str, int] = defaultdict(count().__next__)
        numbers = np.fromiter(map(number.__getitem__, values), np.intp)
        vocabulary = sorted(number)
        codes = np.empty(len(vocabulary), np.int32)
        ranked = np.fromiter(map(number.__getitem__, vocabulary), np.intp, len(vocabulary))
        codes[ranked] = np.arange(len(vocabulary))
        return cls(codes.take(numbers), vocabulary)

    @classmethod
    def missing(cls, size: int) -> "Strings":
        return cls(np.full(size, NONE, np.int32), [])

    @classmethod
    def join(cls, parts: Sequence["Strings"]) -> "Strings":
        """The rows of all parts, one after another."""
        merged = cls.of(chain.from_iterable(part.vocabulary for part in parts))
        codes, start = [], 0
        for part in parts:
            codes.append(pick(merged.codes[start : start + len(part.vocabulary)], part.codes))
            start += len(part.vocabulary)
        return cls(np.concatenate(codes, dtype=np.int32), merged.vocabulary)

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Ints) -> "Strings":
        return Strings(pick(self.codes, rows), self.vocabulary)

    def at(self, rows: Ints) -> "Strings":
        """Like `take` where no row is NONE. The codes keep their type, which may be narrow."""
        return Strings(self.codes.take(rows), self.vocabulary)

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
        # A cached vocabulary decodes a string at each look, so it is listed even if all are used.
        if len(used) == size and isinstance(self.vocabulary, list):
            return Strings(self.codes.astype(np.intp), self.vocabulary)
        recoding = np.empty(size + 1, np.intp)
        recoding[used], recoding[NONE] = np.arange(len(used)), NONE
        strings = list(map(self.vocabulary.__getitem__, used.tolist()))
        return Strings(recoding.take(self.codes), strings)

    def map(self, change: Callable[[str], str]) -> "Strings":
        used = self.compact()
        return Strings.of(map(change, used.vocabulary)).take(used.codes)

    def tolist(self, missing: str = "") -> list[str]:
        own = self.compact() if len(self.codes) * 8 < len(self.vocabulary) - 100 else self
        strings: list[str] = np.array([*own.vocabulary, missing], object).take(own.codes).tolist()
        return strings
