"""The conditions in the dependency tables, each tested on all words at once.

grammars/phrases.toml describes how they are written.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, reduce

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, end_to_end, marks
from vpematch.corpus.strings import Strings

_coded = cache(Strings.of)


@dataclass(eq=False)
class Facts:
    """What is known of each word. Tests are remembered, so a change makes new Facts."""

    head: Ints
    sentence: Ints
    columns: Mapping[str, Strings]
    named: Mapping[str, Sequence[str]]

    def __post_init__(self) -> None:
        self.words = np.arange(len(self.head))
        self._everywhere, self._nowhere = self.words >= 0, self.words < 0
        self.known: dict[str, Mask] = {
            "root": self.head < 0,
            "left": self.head > self.words,
            "right": (self.head >= 0) & (self.head < self.words),
        }

    def changed(self, head: "Ints | None" = None, **columns: Strings) -> "Facts":
        head = self.head if head is None else head
        return Facts(head, self.sentence, {**self.columns, **columns}, self.named)

    def where(self, condition: str) -> Mask:
        """Its tests stop once no word is left, as soon happens in a single sentence."""
        found = self._everywhere
        for test in condition.split():
            passes = self._passes(test)
            if passes is self._nowhere:
                return passes
            found = passes if found is self._everywhere else found & passes
        return found

    def where_any(self, conditions: Sequence[str]) -> Mask:
        found = [own for own in map(self.where, conditions) if own is not self._nowhere]
        return reduce(np.logical_or, found) if found else self._nowhere

    def choose(self, rules: Sequence[Sequence[str]]) -> Strings:
        """For each word, the outcome of the first [outcome, condition] that holds, if any does."""
        outcomes = _coded(tuple(outcome for outcome, _ in rules))
        codes = np.full(len(self.head), NONE, np.int32)
        for code, (_, condition) in zip(outcomes.codes[::-1], rules[::-1], strict=True):
            if (holds := self.where(condition)) is not self._nowhere:
                codes[holds.nonzero()[0]] = code
        return Strings(codes, outcomes.vocabulary)

    def _passes(self, test: str) -> Mask:
        if test not in self.known:
            found = self._compute(test)
            self.known[test] = found if np.count_nonzero(found) else self._nowhere
        return self.known[test]

    def _compute(self, test: str) -> Mask:
        if test.startswith("!"):
            return ~self._passes(test[1:])
        name, equals, values = test.partition("=")
        if "." in name:
            step, _, rest = test.partition(".")
            targets = self._passes(rest)
            return targets if targets is self._nowhere else self.reached(step, targets)
        if not equals:
            return self.where_any(self.named[name])
        column = self.columns[name]
        codes = [code for code in map(column.code, values.split("|")) if code != NONE]
        if not codes:
            return self._nowhere
        return marks(np.array(codes), len(column.vocabulary)).take(column.codes)

    def reached(self, step: str, targets: Mask) -> Mask:
        """The words from which the step leads to one of the targets."""
        if step == "head":
            return end_to_end(targets, False).take(self.head)
        if step in ("previous", "next"):
            beside = np.zeros(len(targets), bool)
            here, there = (np.s_[1:], np.s_[:-1]) if step == "previous" else (np.s_[:-1], np.s_[1:])
            beside[here] = targets[there] & (self.sentence[here] == self.sentence[there])
            return beside
        chosen = np.flatnonzero(targets & ~self.known["root"])
        heads = self.head.take(chosen)
        if step == "child":
            parents = np.zeros(len(self.head), bool)
            parents[heads] = True
            return parents
        sign = {"earlier": 1, "later": -1}[step]
        furthest = np.full(len(self.head) + 1, len(self.head))
        np.minimum.at(furthest, heads, sign * chosen)
        return furthest.take(self.head) < sign * self.words
