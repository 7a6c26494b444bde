"""What is known of a shard's words. All its views share this, since they share the words."""

from typing import TYPE_CHECKING

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, distinct
from vpematch.corpus.build import narrowed
from vpematch.corpus.features import LISTS, each_value, feature
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.language import patterns as p
from vpematch.language.regexes import prefixes, reads_from_start
from vpematch.match.dependencies import Dependencies
from vpematch.match.labels import CodeSet, fitting, fitting_codes, folded
from vpematch.once import once, once_each

if TYPE_CHECKING:
    from vpematch.match.running_text import RunningText

WordTest = p.Words | p.Attribute


class WordFacts:
    """Words are given by their numbers across the shard."""

    def __init__(self, shard: Shard) -> None:
        self.shard = shard
        self._coded: dict[WordTest, tuple[Strings, CodeSet]] = {}
        self._features: dict[tuple[str, str], Strings] = {}
        self.dependencies = Dependencies(shard)

    @once
    def running_text(self) -> "RunningText":
        from vpematch.match.running_text import RunningText

        return RunningText(self.shard)

    @once
    def _forms(self) -> Strings:
        forms = self.shard.forms
        return narrowed(Strings.of(folded(forms.vocabulary)).take(forms.codes))

    @once
    def _tags(self) -> Strings:
        return narrowed(self.shard.tags.compact())

    def _column(self, name: str) -> Strings:
        if name in ("word", "tag"):
            return self._tags if name == "tag" else self._forms
        return getattr(self.shard.word_table, name) or self._missing

    @once
    def _missing(self) -> Strings:
        return Strings.missing(len(self.shard.words))

    def feature(self, kind: str, name: str) -> Strings:
        """Each word's value in its `feat` or its `misc`."""
        if (kind, name) not in self._features:
            self._features[kind, name] = feature(self._column(LISTS[kind]), name)
        return self._features[kind, name]

    def values(self, name: str, words: Ints) -> Strings:
        """Missing where the word is NONE, or the input does not give this attribute."""
        if name != "lemma":
            return self._column(name).take(words)
        from vpematch.corpus.lemmas import lemmas

        # A dictionary is slow, so lemmas are found for just the words in question.
        present = words != NONE
        return lemmas(self.shard, words.compress(present)).take(np.cumsum(present) * present - 1)

    def passes(self, test: WordTest, words: "Ints | None") -> Mask:
        """None stands for all words."""
        name, _, asked = _question(test)
        if name == "lemma" or (words is not None and self._has_fewer(test, words)):
            words = np.arange(len(self.shard.words)) if words is None else words
            return fitting(asked, self.values(name, words))
        column, fit = self.coded(test)
        return fit.among(column.codes if words is None else column.codes.take(words))

    def _has_fewer(self, test: WordTest, words: Ints) -> bool:
        """Whether it is quicker to try a slow test on these words than on the vocabulary."""
        is_new = is_slow(test) and test not in self._coded
        return is_new and len(words) < len(self._column("word").vocabulary)

    def coded(self, test: WordTest) -> tuple[Strings, CodeSet]:
        """The column that a test of anything but lemmas looks at, and the codes that pass."""
        if (found := self._coded.get(test)) is None:
            name, key, _ = _question(test)
            column = self.feature(name, key) if key else self._column(name)
            found = self._coded[test] = column, self._code_set(test, column)
        return found

    def _code_set(self, test: WordTest, column: Strings) -> CodeSet:
        _, key, asked = _question(test)
        codes = (_fitting_values if key else fitting_codes)(asked, column)
        return CodeSet(codes, len(column.vocabulary))


class SomeWordFacts(WordFacts):
    """For a shard that has some of another's words. What is known of their strings is shared."""

    def __init__(self, shard: Shard, whole: WordFacts, words: Ints) -> None:
        super().__init__(shard)
        self._whole, self._words = whole, words

    @once
    def _forms(self) -> Strings:
        return self._whole._forms.at(self._words)

    @once
    def _tags(self) -> Strings:
        return self._whole._tags.at(self._words)

    def _code_set(self, test: WordTest, column: Strings) -> CodeSet:
        is_shared = _question(test)[0] in ("word", "tag")
        return self._whole.coded(test)[1] if is_shared else super()._code_set(test, column)


@once_each
def is_slow(test: WordTest) -> bool:
    """Whether it is better not asked of every word: it needs a dictionary, or every string."""
    name, _, asked = _question(test)
    if name == "word" and isinstance(asked, p.Regex):
        return not (prefixes(asked.source)[0] or reads_from_start(asked.source))
    return name == "lemma"


@once_each
def _question(test: WordTest) -> tuple[str, str, p.Test]:
    """The column, the feature within it, and the test of its strings."""
    if isinstance(test, p.Words):
        test = p.Attribute("word", test)
    asked = test.test
    if isinstance(asked, p.Labels) and test.name in ("word", "lemma", "multiword"):
        asked = p.Words(frozenset(map(p.fold, asked.members)))
    if isinstance(asked, p.Words) and test.name == "word":  # That column is folded already.
        asked = p.Labels(asked.members)
    return test.name, test.key, asked


def _fitting_values(test: p.Test, values: Strings) -> Ints:
    if isinstance(test, p.AnyLabel):
        return np.arange(len(values.vocabulary))
    parts = list(map(each_value, values.vocabulary))
    owners = np.arange(len(parts)).repeat(list(map(len, parts)))
    return distinct(owners[fitting(test, Strings.of(part for own in parts for part in own))])
