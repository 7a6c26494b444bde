"""Which nodes fit a description, and about how many."""

from collections.abc import Callable

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, marks
from vpematch.corpus.shard import Shard
from vpematch.language import patterns as p
from vpematch.language.regexes import prefixes
from vpematch.match.labels import CodeSet, fitting_codes, passing
from vpematch.match.words import WordFacts, WordTest
from vpematch.once import once

SAMPLING = 127


class Descriptions:
    def __init__(
        self, shard: Shard, words: WordFacts, answers: Callable[[p.Query, Ints], Mask]
    ) -> None:
        self.shard, self.words = shard, words
        self._answers = answers
        self._code_sets: dict[p.Description, CodeSet] = {}
        self._estimates: dict[p.Description, int] = {}

    def nodes(self, description: p.Description) -> Ints:
        if isinstance(description.test, p.Query):
            return np.flatnonzero(self.fits(description, np.arange(len(self.shard))))
        return np.flatnonzero(self.fits(description, None))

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
            case p.Regex(source=source) if nodes is not None and not prefixes(source)[0]:
                # Some nodes have few labels among them, while the vocabulary has every word.
                found = passing(test, shard.label.take(nodes), description.basic)
            case _:
                found = self._code_set(description).among(of_nodes(shard.label.codes))
        return ~found if description.negated else found

    def estimate(self, description: p.Description) -> int:
        if description not in self._estimates:
            test = description.test
            if isinstance(test, p.Query):
                whole = description.negated or test.view or test.pattern.description.test.uses
                size = len(self.shard) if whole else self.estimate(test.pattern.description)
            else:
                size = (int(np.count_nonzero(self.fits(description, self._sample))) + 1) * SAMPLING
            self._estimates[description] = size
        return self._estimates[description]

    @once
    def _sample(self) -> Ints:
        return np.arange(0, len(self.shard), SAMPLING)

    def _code_set(self, description: p.Description) -> CodeSet:
        if description not in self._code_sets:
            codes = fitting_codes(description.test, self.shard.label, description.basic)
            self._code_sets[description] = CodeSet(codes, len(self.shard.label.vocabulary))
        return self._code_sets[description]

    def _word_fits(self, test: WordTest, nodes: "Ints | None") -> Mask:
        shard = self.shard
        if nodes is None:
            return marks(shard.words.compress(self.words.passes(test, None)), len(shard))[:-1]
        found = shard.is_word.take(nodes)
        rows = np.flatnonzero(found)
        found[rows] = self.words.passes(test, shard.words_before.take(nodes.take(rows)))
        return found
