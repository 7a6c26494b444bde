"""Which candidate to label next."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from vpematch.api.results import Results
from vpematch.arrays import Floats
from vpematch.corpus.strings import Strings
from vpematch.learn.gold import Which
from vpematch.learn.placing import FileLabels, share_out

FAMILIARITY = 0.05
"""How much further from the threshold a candidate seems, each time its like have doubled."""


class Queue:
    """Candidates near the model's threshold come first, and those unlike any that are labelled.

    Candidates are alike if the same rules fire on them. Without a model, the verdict's accepted
    and rejected candidates take turns, since a rare construction would otherwise get only `no`s.
    """

    def __init__(self, candidates: Results, threshold: float | None) -> None:
        names = "file", "sentence", "token", "end", "label", "node", "score", "fired", "accepted"
        table = candidates.table(*names)
        self._which = list(map(Which, table["end"], table["label"], table["node"]))
        self._words = list(zip(table["file"], table["sentence"], table["token"], strict=True))
        self._at_word = defaultdict(list)
        for place, word in enumerate(self._words):
            self._at_word[word].append(place)
        self._kind = Strings.of(map(" ".join, table["fired"])).codes
        self._accepted = np.array(table["accepted"], bool)
        scores = np.array(table["score"], float)
        self._distance = None if threshold is None else np.abs(scores - threshold)
        # Ties fall at random, but the same way each time, so that undo brings a candidate back.
        self._chance = np.random.default_rng(0).random(len(scores))

    def next(self, labels: Mapping[str, FileLabels]) -> tuple[int | None, int]:
        """The best candidate's place among the results, and how many are still unlabelled."""
        done = np.array(
            [labels[f].complete and s not in labels[f].unlabelled for f, s, _ in self._words], bool
        )
        for file, own in labels.items():
            for word, entries in own.entries.items():
                places = self._at_word.get((file, *word), [])
                for share in share_out(entries, [self._which[place] for place in places]):
                    done[[places[number] for number in share]] = True
        if done.all():
            return None, 0
        cost = np.where(done, np.inf, self._cost(done) + self._chance * 1e-6)
        return int(cost.argmin()), int((~done).sum())

    def which(self, place: int) -> Which:
        """What the candidate's gold row must add to its first word, which mostly says enough."""
        return self._which[place] if len(self._at_word[self._words[place]]) > 1 else Which()

    def _cost(self, done: np.ndarray) -> Floats:
        sizes = np.bincount(self._kind)
        alike = np.bincount(self._kind, weights=done).take(self._kind)
        if self._distance is not None:
            return np.asarray(self._distance + FAMILIARITY * np.log2(1 + alike))
        wants_accepted = 2 * (done & self._accepted).sum() <= done.sum()
        # One label says more about a common kind than about a rare one.
        cost = (1 + alike) / np.log2(1 + sizes.take(self._kind))
        return np.asarray(cost + (self._accepted != wants_accepted) * (1 + cost.max()))
