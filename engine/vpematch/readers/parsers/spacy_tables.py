"""spaCy's attribute ruler and lemmatizer, worked out for many Docs at once.

Stock, they run Python for each word and take a third of a parse, yet their answers hang on a few
columns. A component that could depend on anything else is left as it is.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import IDS  # type: ignore[import-not-found]
from spacy.lang.en import EnglishLemmatizer  # type: ignore[attr-defined]
from spacy.pipeline import AttributeRuler, Lemmatizer
from spacy.strings import StringStore
from spacy.tokens import Doc

from vpematch.arrays import Ints, Mask, number_rows, offsets, spread
from vpematch.once import once

SET = [IDS[name] for name in ("TAG", "POS", "LEMMA", "DEP", "MORPH")]
"""What a rule may set."""
TESTED = {
    **{name: IDS[name] for name in ("ORTH", "LOWER", "NORM", "TAG", "POS", "LEMMA", "DEP")},
    **{name: IDS[name] for name in ("IS_SPACE", "IS_PUNCT", "IS_ALPHA", "IS_DIGIT")},
    "TEXT": IDS["ORTH"],
}
LEMMA_FROM = [IDS[name] for name in ("ORTH", "POS", "MORPH")]

Choice = Callable[[set[int]], Iterable[int]]
"""From the values that an attribute has, those that pass a test."""


class _Assignment(NamedTuple):
    """One pattern of one of the ruler's rules."""

    tests: list[tuple[int, int, Choice]]
    """Each with its word's place in the pattern, and its attribute."""
    length: int
    place: int
    values: dict[int, int]


class _Attribute:
    def __init__(self, values: Ints) -> None:
        self.values = values
        self.present = set(values.tolist())

    @once
    def _coded(self) -> tuple[Ints, Ints]:
        return np.unique(self.values, return_inverse=True)

    def is_among(self, some: list[int]) -> Mask:
        distinct, codes = self._coded
        is_chosen = np.zeros(len(distinct), bool)
        is_chosen[distinct.searchsorted(np.array(some, np.uint64))] = True
        return is_chosen.take(codes)


def tabulated(component: Any) -> Callable[[list[Doc]], None] | None:
    """A function to be run in the component's place, on one or more Docs."""
    if type(component) is AttributeRuler:
        rules = _assignments(component)
        return partial(_apply, rules) if rules else None
    if type(component) not in (Lemmatizer, EnglishLemmatizer):
        return None
    if component.mode == "rule" and "lemma_index" in component.lookups:
        # Every new word is looked for in these lists.
        index = component.lookups.get_table("lemma_index")
        index.update({key: set(words) for key, words in index.items()})
    return partial(_lemmatize, component)


def _assignments(ruler: AttributeRuler) -> list[_Assignment] | None:
    """In the order in which they apply, or None if a rule is beyond such a table."""
    found = []
    rules: Any = zip(ruler.patterns, ruler.attrs, strict=True)
    for rule, values in rules:
        for pattern in rule["patterns"]:
            tests: list[Any] = [
                (place, TESTED.get(str(name).upper()), _choice(wanted, ruler.vocab.strings))
                for place, word in enumerate(pattern)
                for name, wanted in word.items()
            ]
            is_plain = all(attribute and choice for _, attribute, choice in tests)
            length, index = len(pattern), rule["index"]
            if not (is_plain and values.keys() <= set(SET) and -length <= index < length):
                return None
            found.append(_Assignment(tests, length, index % length, values))
    return found


def _choice(wanted: object, strings: StringStore) -> Choice | None:
    match list(wanted.items()) if isinstance(wanted, dict) else wanted:
        case str(text):
            return {strings[text]}.intersection
        case int(number):
            return {int(number)}.intersection
        case [("IN" | "NOT_IN" as operator, [*texts])] if all(type(own) is str for own in texts):
            listed = {strings[str(text)] for text in texts}
            return listed.intersection if operator == "IN" else lambda present: present - listed
        case [("REGEX", str(regex))]:
            search = re.compile(regex).search
            return lambda present: (key for key in present if search(strings[key]))
    return None


def _apply(rules: Sequence[_Assignment], docs: list[Doc]) -> None:
    """As in spaCy, every rule sees the Docs as they came, and a later one overrules an earlier."""
    tested = {attribute for rule in rules for _, attribute, _ in rule.tests}
    attributes = [*SET, *tested.difference(SET)]
    table, starts = _table(docs, attributes)
    before = {own: _Attribute(table[:, attributes.index(own)]) for own in tested}
    after = table[:, : len(SET)].copy()
    room = starts[1:].repeat(np.diff(starts)) - np.arange(len(table))
    for rule in rules:
        if len(places := _matches(rule, before, room)):
            for attribute, value in rule.values.items():
                after[places + rule.place, SET.index(attribute)] = value
    _store(docs, starts, SET, after)


def _matches(rule: _Assignment, before: dict[int, _Attribute], room: Ints) -> Ints:
    """`room` is how many words each word's Doc has from there on."""
    chosen = [list(choice(before[attribute].present)) for _, attribute, choice in rule.tests]
    if not all(chosen):
        return room[:0]
    fits = room >= rule.length
    for (place, attribute, _), values in zip(rule.tests, chosen, strict=True):
        passes = before[attribute].is_among(values)[place:]
        fits[: len(passes)] &= passes
    return np.flatnonzero(fits)


def _lemmatize(lemmatizer: Lemmatizer, docs: list[Doc]) -> None:
    """The lemmatizer is asked about one word of each kind."""
    table, starts = _table(docs, [IDS["LEMMA"], *LEMMA_FROM])
    lemmas = table[:, 0]
    wanted = np.flatnonzero((lemmas == 0) | lemmatizer.overwrite)
    firsts, kinds = number_rows(list(table[wanted, 1:].T))
    examples = wanted.take(firsts)
    places = zip(*(own.take(examples).tolist() for own in spread(np.diff(starts))), strict=True)
    add, lemmatize = lemmatizer.vocab.strings.add, lemmatizer.lemmatize
    found = [add(lemmatize(docs[doc][place])[0]) for doc, place in places]
    lemmas[wanted] = np.array(found, np.uint64).take(kinds)
    _store(docs, starts, [IDS["LEMMA"]], lemmas)


def _table(docs: list[Doc], attributes: list[Any]) -> tuple[Ints, Ints]:
    """A row for each word, and where each Doc starts."""
    table = np.concatenate([doc.to_array(attributes) for doc in docs])
    return table, offsets(np.array(list(map(len, docs))))


def _store(docs: list[Doc], starts: Ints, attributes: list[Any], table: Any) -> None:
    for doc, start, stop in zip(docs, starts.tolist(), starts[1:].tolist(), strict=False):
        doc.from_array(attributes, table[start:stop])
