"""Which nodes fit a description, and about how many."""

from collections.abc import Callable

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, marks
from vpematch.corpus.shard import Shard
from vpematch.language import patterns as p
from vpematch.language.regexes import prefixes
from vpematch.match.index import SAMPLING, index_of
from vpematch.match.labels import fitting
from vpematch.match.words import WordFacts, WordTest
from vpematch.once import once


class Descriptions:
    def __init__(
        self,
        shard: Shard,
        view: str | None,
        words: WordFacts,
        answers: Callable[[p.Query, Ints], Mask],
    ) -> None:
        self.shard, self.view, self.words = shard, view, words
        self._answers = answers
        self._index = index_of(shard)
        self._estimates: dict[p.Description, int] = {}

    def nodes(self, description: p.Description) -> Ints:
        if isinstance(description.test, p.Labels | p.Regex):
            return self._index.nodes(description)
        if isinstance(description.test, p.Query):
            return self.fits(description, np.arange(len(self.shard))).nonzero()[0]
        return self.fits(description, None).nonzero()[0]

    def fits(self, description: p.Description, nodes: "Ints | None") -> Mask:
        """None stands for all nodes."""

        def of_nodes(column: Ints) -> Ints:
            return column if nodes is None else column.take(nodes)

        shard, test = self.shard, description.test
        match test:
            case p.AnyLabel():
                found = np.ones(len(shard if nodes is None else nodes), bool)
            case p.Root():
                found = of_nodes(shard.parent) == NONE
            case p.Query() if nodes is not None:
                found = self._answers(test, nodes)
            case p.Words() | p.Attribute():
                found = self._word_fits(test, nodes)
            case p.Regex() if nodes is not None and self.needs_every_label(description):
                # Some nodes have few labels among them, while the vocabulary has every word.
                found = fitting(test, shard.label.take(nodes), description.basic)
            case _:
                found = self._index.code_set(description).among(of_nodes(shard.label.codes))
        return ~found if description.negated else found

    def needs_every_label(self, description: p.Description) -> bool:
        """Whether finding all its nodes would mean trying something on the whole vocabulary."""
        test = description.test
        if isinstance(test, p.Attribute):
            return test.name == "lemma"
        unnarrowed = isinstance(test, p.Regex) and not prefixes(test.source)[0]
        return unnarrowed and not self._index.knows(description)

    def estimate(self, description: p.Description) -> int:
        if description not in self._estimates:
            test = description.test
            if isinstance(test, p.Query):
                whole = description.negated or test.view or test.pattern.description.test.uses
                size = len(self.shard) if whole else self.estimate(test.pattern.description)
            elif isinstance(test, p.AnyLabel):
                size = len(self.shard)
            elif isinstance(test, p.Labels | p.Regex) and not self.needs_every_label(description):
                size = self._index.estimate(description)
            else:
                size = (int(np.count_nonzero(self.fits(description, self._sample))) + 1) * SAMPLING
            self._estimates[description] = size
        return self._estimates[description]

    @once
    def _sample(self) -> Ints:
        return np.arange(0, len(self.shard), SAMPLING)

    def _word_fits(self, test: WordTest, nodes: "Ints | None") -> Mask:
        shard = self.shard
        if nodes is None:
            return marks(shard.words.compress(self.words.passes(test, None)), len(shard))[:-1]
        found = shard.is_word.take(nodes)
        rows = found.nonzero()[0]
        found[rows] = self.words.passes(test, shard.words_before.take(nodes.take(rows)))
        return found
