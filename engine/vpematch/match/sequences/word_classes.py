"""Steps that ask only about a word itself, which are decided for every word at once."""

import weakref
from functools import reduce
from operator import or_

import numpy as np

from vpematch.arrays import NONE, Ints, Mask
from vpematch.bits import Bits, packed
from vpematch.corpus.strings import Strings
from vpematch.language import patterns as p
from vpematch.match.words import WordFacts, WordTest, is_slow
from vpematch.once import once_each


class WordClasses:
    """A word is known by the position on its left, and each tree ends with one more position."""

    def __init__(self, facts: WordFacts) -> None:
        self._facts, tree_word_start = weakref.proxy(facts), facts.shard.tree_word_start
        self.tree_start = tree_word_start + np.arange(len(tree_word_start))
        self._has_word: Mask = np.ones(self.tree_start[-1], bool)
        self._has_word[self.tree_start[1:] - 1] = False
        self.every = packed(self._has_word)
        self._known: dict[p.Node | WordTest, Bits] = {}
        self._columns: dict[Strings, Ints] = {}

    def by_position(self, values: Ints) -> Ints:
        """From a value for each word, with NONE where there is none."""
        spaced = np.full(len(self._has_word), NONE, np.promote_types(values.dtype, np.int8))
        spaced[self._has_word] = values
        return spaced

    def of(self, pattern: p.Node) -> Bits:
        """The words that match a pattern for which `is_word_class` holds."""
        if (found := self._known.get(pattern)) is None:
            test = pattern.description.test
            found = self._passing(test) if isinstance(test, WordTest) else self.every
            found = self.every ^ found if pattern.description.negated else found
            for item in p.conjuncts(pattern.constraint):
                found = found and found & self._meets(item)
            self._known[pattern] = found
        return found

    def _meets(self, constraint: p.Constraint) -> Bits:
        if isinstance(constraint, p.Not):
            return self.every ^ self._meets(constraint.item)
        if isinstance(constraint, p.Relation):
            return self.of(constraint.target)
        assert isinstance(constraint, p.Either)
        return reduce(or_, map(self._meets, constraint.items))

    def _passing(self, test: WordTest) -> Bits:
        if (found := self._known.get(test)) is None:
            column, fit = self._facts.coded(test)
            if fit and column not in self._columns:
                self._columns[column] = self.by_position(column.codes)
            found = self._known[test] = packed(fit.among(self._columns[column])) if fit else 0
        return found


_CLASSES: weakref.WeakKeyDictionary[WordFacts, WordClasses] = weakref.WeakKeyDictionary()


def classes_of(facts: WordFacts) -> WordClasses:
    """Both directions and all views share them."""
    return _CLASSES.get(facts) or _CLASSES.setdefault(facts, WordClasses(facts))


@once_each
def fits_only_words(term: p.Node | p.Constraint) -> bool:
    match term:
        case p.Node(description=p.Description(test=test, negated=negated)):
            return (isinstance(test, WordTest) and not negated) or fits_only_words(term.constraint)
        case p.All():
            return any(map(fits_only_words, term.items))
        case p.Either():
            return all(map(fits_only_words, term.items))
    return isinstance(term, p.Relation) and term.operator == "==" and fits_only_words(term.target)


@once_each
def is_word_class(term: p.Node | p.Constraint) -> bool:
    """Whether it asks only about a word itself, and cheaply enough to ask of every word."""
    match term:
        case p.Node(description=p.Description(test=test) as description):
            simple = isinstance(test, WordTest) and not is_slow(test)
            simple = simple or description == p.ANYTHING.description
            return simple and all(map(is_word_class, p.conjuncts(term.constraint)))
        case p.Not():
            return is_word_class(term.item)
        case p.Either():
            return all(map(is_word_class, term.items))
    return isinstance(term, p.Relation) and term.operator == "==" and is_word_class(term.target)


@once_each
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
