"""The conditions in the dependency tables, each tested on all words at once.

grammars/phrases.toml describes how they are written. A set of words is the bits of an integer, so
it costs little to see that none is left, as soon happens in a single sentence.

Patterns would be too slow here. The tables ask 260 conditions of a graph that changes on the way,
and convert 58,000 words in about 45 ms, while one pattern of three nodes takes 0.5 ms on those
words and 0.7 ms to load.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, run_starts
from vpematch.bits import Bits, packed, unpacked
from vpematch.corpus.strings import Strings
from vpematch.once import once

_coded = cache(Strings.of)
_tests = cache(str.split)


@dataclass(eq=False)
class Facts:
    """What is known of each word. Tests are remembered, so a change makes new Facts."""

    head: Ints
    sentence: Ints
    columns: Mapping[str, Strings]
    named: Mapping[str, Sequence[str]]
    _with_value: dict[tuple[Strings, int], Bits] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.words, self._every = np.arange(len(self.head)), (1 << len(self.head)) - 1
        root, left = packed(self.head < 0), packed(self.head > self.words)
        self._known = {"root": root, "left": left, "right": self._every ^ (root | left)}

    def changed(self, head: "Ints | None" = None, **columns: Strings) -> "Facts":
        head = self.head if head is None else head
        return Facts(head, self.sentence, {**self.columns, **columns}, self.named, self._with_value)

    def where(self, conditions: Sequence[str], also: str = "") -> Mask:
        """The words that meet any of the conditions, and `also` the other one."""
        return self._mask(self._meeting(also, self._meeting_any(conditions)))

    def choose(self, rules: Sequence[Sequence[str]]) -> Strings:
        """For each word, the outcome of the first [outcome, condition] that holds, if any does."""
        outcomes = _coded(tuple([outcome for outcome, _ in rules]))
        codes, undecided = np.full(len(self.head), NONE, np.int32), self._every
        for place, (_, condition) in enumerate(rules):
            if found := self._meeting(condition, undecided):
                codes[self._mask(found).nonzero()[0]] = outcomes.codes[place]
                undecided ^= found
        return Strings(codes, outcomes.vocabulary)

    def _mask(self, words: Bits) -> Mask:
        return unpacked(words, len(self.head))

    def _meeting(self, condition: str, among: Bits) -> Bits:
        for test in _tests(condition):
            if not among:
                break
            among &= self._passing(test)
        return among

    def _meeting_any(self, conditions: Sequence[str]) -> Bits:
        rest = self._every
        for condition in conditions:
            rest ^= self._meeting(condition, rest)
        return self._every ^ rest

    def _passing(self, test: str) -> Bits:
        if (found := self._known.get(test)) is None:
            found = self._known[test] = _meaning(test)(self)
        return found

    def _having(self, name: str, values: Sequence[str]) -> Bits:
        column, found = self.columns[name], 0
        for code in map(column.code, values):
            if code != NONE:
                if (own := self._with_value.get((column, code))) is None:
                    own = self._with_value[column, code] = packed(column.codes == code)
                found |= own
        return found

    @once
    def _followers(self) -> Bits:
        """The words that do not open a sentence."""
        return self._every ^ packed(run_starts(self.sentence))

    def _reaching(self, step: str, targets: Bits) -> Bits:
        if step == "previous":
            return targets << 1 & self._followers
        if step == "next":
            return (targets & self._followers) >> 1
        return targets and packed(self.reached(step, self._mask(targets)))

    def reached(self, step: str, targets: Mask) -> Mask:
        """The words from which `head`, `child`, `earlier` or `later` leads to a target."""
        # Each table has a last entry, for the head of a root.
        found = np.zeros(len(self.head) + 1, bool)
        if step == "head":
            found[:-1] = targets
            return found.take(self.head)
        chosen = targets.nonzero()[0]
        heads = self.head.take(chosen)
        if step == "child":
            found[heads] = True
            return found[:-1]
        sign = {"earlier": 1, "later": -1}[step]
        furthest = np.full(len(found), len(self.head))
        np.minimum.at(furthest, heads, sign * chosen)
        furthest[NONE] = len(self.head)
        return furthest.take(self.head) < sign * self.words


@cache
def _meaning(test: str) -> Callable[[Facts], Bits]:
    if test.startswith("!"):
        return lambda facts: facts._every ^ facts._passing(test[1:])
    name, equals, listed = test.partition("=")
    if "." in name:
        step, _, rest = test.partition(".")
        return lambda facts: facts._reaching(step, facts._passing(rest))
    if not equals:
        return lambda facts: facts._meeting_any(facts.named[name])
    values = listed.split("|")
    return lambda facts: facts._having(name, values)
