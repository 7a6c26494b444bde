"""What is known of a shard's words. All its views share this, since they share the words."""

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, distinct
from vpematch.corpus.features import LISTS, each_value, feature
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.language import patterns as p
from vpematch.language.term import for_each_term
from vpematch.match.dependencies import Dependencies
from vpematch.match.labels import CodeSet, fitting, fitting_codes, folded
from vpematch.once import once

WordTest = p.Words | p.Attribute


class WordFacts:
    """Words are given by their numbers across the shard."""

    def __init__(self, shard: Shard) -> None:
        self._shard = shard
        self._code_sets: dict[WordTest, CodeSet] = {}
        self._masks: dict[p.Node, Mask] = {}
        self._features: dict[tuple[str, str], Strings] = {}
        self.dependencies = Dependencies(shard)

    @once
    def _forms(self) -> Strings:
        forms = self._shard.forms
        return Strings.of(folded(forms.vocabulary)).take(forms.codes)

    @once
    def _tags(self) -> Strings:
        tags = self._shard.tags.compact()
        return Strings(
            tags.codes.astype(np.int16 if len(tags.vocabulary) < 2**15 else np.int32),
            tags.vocabulary,
        )

    def _column(self, name: str) -> Strings:
        if name in ("word", "tag"):
            return self._tags if name == "tag" else self._forms
        return getattr(self._shard.word_table, name) or Strings.missing(len(self._shard.words))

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
        return lemmas(self._shard, words.compress(present)).take(np.cumsum(present) * present - 1)

    def passes(self, test: WordTest, words: "Ints | None") -> Mask:
        """None stands for all words."""
        name, asked = ("word", test) if isinstance(test, p.Words) else (test.name, test.test)
        if isinstance(asked, p.Labels) and name in ("word", "lemma", "multiword"):
            asked = p.Words(frozenset(map(p.fold, asked.members)))
        if name == "lemma":
            words = np.arange(len(self._shard.words)) if words is None else words
            return fitting(asked, self.values(name, words))
        key = test.key if isinstance(test, p.Attribute) else ""
        column = self.feature(name, key) if key else self._column(name)
        if test not in self._code_sets:
            if isinstance(asked, p.Words) and name == "word":
                asked = p.Labels(asked.members)
            codes = (_fitting_values if key else fitting_codes)(asked, column)
            self._code_sets[test] = CodeSet(codes, len(column.vocabulary))
        return self._code_sets[test].among(
            column.codes if words is None else column.codes.take(words)
        )

    def mask(self, pattern: p.Node) -> Mask:
        """Which words match a pattern for which `is_word_class` holds."""
        if pattern not in self._masks:
            test = pattern.description.test
            if isinstance(test, WordTest):
                found = self.passes(test, None) != pattern.description.negated
            else:
                found = np.ones(len(self._shard.words), bool)
            for item in p.conjuncts(pattern.constraint):
                found &= self._meets(item)
            self._masks[pattern] = found
        return self._masks[pattern]

    def _meets(self, constraint: p.Constraint) -> Mask:
        if isinstance(constraint, p.Not):
            return ~self._meets(constraint.item)
        if isinstance(constraint, p.Relation):
            return self.mask(constraint.target)
        assert isinstance(constraint, p.Either)
        found: Mask = np.logical_or.reduce([self._meets(item) for item in constraint.items])
        return found


def _fitting_values(test: p.Test, values: Strings) -> Ints:
    if isinstance(test, p.AnyLabel):
        return np.arange(len(values.vocabulary))
    parts = list(map(each_value, values.vocabulary))
    owners = np.arange(len(parts)).repeat(list(map(len, parts)))
    return distinct(owners[fitting(test, Strings.of(part for own in parts for part in own))])


@for_each_term
def fits_only_words(pattern: p.Node) -> bool:
    if isinstance(pattern.description.test, WordTest) and not pattern.description.negated:
        return True
    choices = pattern.constraint.items if isinstance(pattern.constraint, p.Either) else ()
    return bool(choices) and all(
        isinstance(each, p.Relation) and each.operator == "==" and fits_only_words(each.target)
        for each in choices
    )


@for_each_term
def is_word_class(term: p.Node | p.Constraint) -> bool:
    """Whether it asks only about a word itself, and cheaply enough to ask of every word."""
    match term:
        case p.Node(description=p.Description(test=test) as description):
            simple = isinstance(test, p.Words) or (
                isinstance(test, p.Attribute) and test.name != "lemma"
            )
            simple = simple or description == p.ANYTHING.description
            return simple and all(map(is_word_class, p.conjuncts(term.constraint)))
        case p.Not():
            return is_word_class(term.item)
        case p.Either():
            return all(map(is_word_class, term.items))
    return isinstance(term, p.Relation) and term.operator == "==" and is_word_class(term.target)


@for_each_term
def word_class_around(pattern: p.Node) -> p.Node:
    """A word class that has at least the words that the pattern fits."""
    own = p.Node(pattern.description)
    kept = filter(None, map(_constraint_around, p.conjuncts(pattern.constraint)))
    return (own if is_word_class(own) else p.ANYTHING).but(constraint=p.all_of(*kept))


def _constraint_around(constraint: p.Constraint) -> p.Constraint | None:
    if isinstance(constraint, p.Relation) and constraint.operator == "==":
        return constraint.but(target=word_class_around(constraint.target))
    if isinstance(constraint, p.Either):
        items = tuple(filter(None, map(_constraint_around, constraint.items)))
        return p.Either(items) if len(items) == len(constraint.items) else None
    return constraint if is_word_class(constraint) else None
