"""Which nodes fit a description, and about how many."""

from collections.abc import Callable

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, marks
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.language import patterns as p
from vpematch.match.labels import CodeSet, fitting_codes
from vpematch.once import once

SAMPLING = 127


class Descriptions:
    def __init__(self, shard: Shard, answers: Callable[[p.Query, Ints], Mask]) -> None:
        self.shard = shard
        self._answers = answers
        self._code_sets: dict[tuple[p.Test, bool], CodeSet] = {}
        self._marks: dict[p.Attribute, Mask] = {}
        self._estimates: dict[p.Description, int] = {}

    def word_column(self, name: str) -> Strings:
        """One of the attributes that words have; missing where the input does not give it."""
        if name in ("word", "tag"):
            return self.shard.tags if name == "tag" else self._words
        if name == "lemma":
            return self._lemmas
        missing = Strings(np.full(len(self.shard.words), NONE), ())
        return self.shard.word_strings.get(name, missing)

    @once
    def _words(self) -> Strings:
        return self.shard.label.take(self.shard.words).map(p.fold)

    @once
    def _lemmas(self) -> Strings:
        from vpematch.corpus.lemmas import lemmas

        return lemmas(self.shard)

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
            case p.Attribute():
                found = of_nodes(self._word_marks(test))
            case _:
                found = self._code_set(description).among(of_nodes(shard.label.codes))
        if isinstance(test, p.Words):
            found &= of_nodes(shard.is_word)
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
        key, label = (description.test, description.basic), self.shard.label
        if key not in self._code_sets:
            codes = fitting_codes(description.test, label, description.basic)
            self._code_sets[key] = CodeSet(codes, len(label.vocabulary))
        return self._code_sets[key]

    def _word_marks(self, attribute: p.Attribute) -> Mask:
        if attribute not in self._marks:
            column, test = self.word_column(attribute.name), attribute.test
            if isinstance(test, p.Labels) and attribute.name in ("word", "lemma"):
                test = p.Words(frozenset(map(p.fold, test.members)))
            fitting = CodeSet(fitting_codes(test, column), len(column.vocabulary))
            words = self.shard.words.compress(fitting.among(column.codes))
            self._marks[attribute] = marks(words, len(self.shard))[:-1]
        return self._marks[attribute]
