"""Which gold row speaks of which match, and which candidate to label next."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from vpematch.api.results import Results
from vpematch.arrays import Floats, Mask
from vpematch.corpus.strings import Strings
from vpematch.learn.gold import Which
from vpematch.learn.placing import FileLabels, share_out

FAMILIARITY = 0.05
"""How much further from the threshold a candidate seems, each time its like have doubled."""


class Label(NamedTuple):
    """What the gold says at one word of the corpus."""

    file: str
    sentence: int
    token: int
    label: str
    """Empty in a sentence that has multiword expressions, of which only scoring can tell."""
    places: list[int]
    """Of the matches that it speaks of, which may be none."""
    origin: str = ""
    """The row's file and line. Empty for a candidate that complete gold leaves out."""
    cells: Mapping[str, str] = {}
    which: Mapping[str, Any] = {}
    """What tells the row from others at its word, for `add`."""


class WordIndex:
    """Some matches by the words at which they start."""

    def __init__(self, results: Results) -> None:
        table = results.table("file", "sentence", "token", "end", "label", "node")
        self._which = list(map(Which, table["end"], table["label"], table["node"]))
        self._words = list(zip(table["file"], table["sentence"], table["token"], strict=True))
        self._at_word = defaultdict(list)
        for place, word in enumerate(self._words):
            self._at_word[word].append(place)

    def labels(self, gold: Mapping[str, FileLabels]) -> Iterator[Label]:
        listed: set[int] = set()
        for file, own in gold.items():
            for word, entries in own.entries.items():
                places = self._at_word.get((file, *word), [])
                shares = share_out(entries, [self._which[place] for place in places])
                for entry, share in zip(entries, shares, strict=True):
                    listed.update(taken := [places[number] for number in share])
                    (sentence, token), which = word, entry.which._asdict()
                    yield Label(
                        file, sentence, token, entry.label, taken, entry.origin, entry.cells, which
                    )
        if any(own.complete for own in gold.values()):
            for place, (file, sentence, token) in enumerate(self._words):
                own = gold[file]
                if own.complete and place not in listed and sentence not in own.unlabelled:
                    label = "" if own.expressions.get(sentence) else "no"
                    yield Label(file, sentence, token, label, [place])

    def which(self, place: int) -> Which:
        """What the match's gold row must add to its first word, which mostly says enough."""
        own, word = self._which[place], self._words[place]
        if len(self._at_word[word]) > 1:
            return own
        # An empty element may follow the last word, where a row without `end` would be a mistake.
        return Which(own.end) if own.end == word[2] - 1 else Which()


class Queue:
    """Candidates near the model's threshold come first, and those unlike any that are labelled.

    Candidates are alike if the same rules fire on them. Without a model, the verdict's accepted
    and rejected candidates take turns, since a rare construction would otherwise get only `no`s.
    """

    def __init__(self, candidates: Results, threshold: float | None) -> None:
        table = candidates.table("score", "fired", "accepted")
        self._kind = Strings.of(map(" ".join, table["fired"])).codes
        self._accepted = np.array(table["accepted"], bool)
        scores = np.array(table["score"], float)
        self._distance = None if threshold is None else np.abs(scores - threshold)
        # Ties fall at random, but the same way each time, so that undo brings a candidate back.
        self._chance = np.random.default_rng(0).random(len(scores))

    def next(self, labelled: Collection[int], later: Collection[int]) -> tuple[int | None, int]:
        """The best candidate's place among the results, and how many are still unlabelled."""
        done = np.zeros(len(self._chance), bool)
        done[list(labelled)] = True
        if done.all():
            return None, 0
        cost = self._cost(done) + self._chance * 1e-6
        cost[list(later)] += 1 + cost.max()
        return int(np.where(done, np.inf, cost).argmin()), int((~done).sum())

    def _cost(self, done: Mask) -> Floats:
        sizes = np.bincount(self._kind)
        alike = np.bincount(self._kind, weights=done).take(self._kind)
        if self._distance is not None:
            return np.asarray(self._distance + FAMILIARITY * np.log2(1 + alike))
        wants_accepted = 2 * (done & self._accepted).sum() <= done.sum()
        # One label says more about a common kind than about a rare one.
        cost = (1 + alike) / np.log2(1 + sizes.take(self._kind))
        return np.asarray(cost + (self._accepted != wants_accepted) * (1 + cost.max()))
