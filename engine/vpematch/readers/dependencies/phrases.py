"""Phrases from words with heads and roles, by the layers in grammars/phrases.toml."""

from typing import Any

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, distinct, offsets, pick, run_starts
from vpematch.corpus.governors import extents, first_of_run, projective
from vpematch.corpus.spans import Phrases
from vpematch.corpus.strings import Strings
from vpematch.corpus.tables import load_table
from vpematch.readers.dependencies.conditions import Facts

STACK = 16
"""Levels within a layer: the most phrases that a stacked layer gives one word."""


def build_phrases(facts: Facts, tree_word_start: Ints) -> Phrases:
    table = load_table("phrases")
    facts, solid = _without_loose_words(facts, table)
    facts = facts.changed(kind=facts.choose(table["kinds"]))
    facts = facts.changed(category=facts.choose(table["categories"]))
    levels = _nested(facts.head, _levels(facts, table))
    word, level, first, last = _layers(facts, levels, table["layer"])
    label = _labels(facts, word, level // STACK, table["layer"])
    named = (label.codes != label.code("")).nonzero()[0][::-1]
    word, label = word.take(named), label.take(named)
    is_top = run_starts(word)
    label = _with_function_tags(label, facts.choose(table["functions"]).take(word), is_top)
    start, stop = solid.take(first.take(named)), solid.take(last.take(named)) + 1
    # Punctuation at either end of a sentence belongs in its top phrase.
    whole = (is_top & (facts.head.take(word) < 0)).nonzero()[0]
    sentence = facts.sentence.take(word.take(whole))
    start[whole], stop[whole] = tree_word_start.take(sentence), tree_word_start.take(sentence + 1)
    return Phrases(label, start, stop)


def _without_loose_words(facts: Facts, table: dict[str, Any]) -> tuple[Facts, Ints]:
    """Leave out the words that just fall between their neighbours, and uncross the others' arcs."""
    is_solid = ~facts.where(table["loose"])
    solid = is_solid.nonzero()[0]
    head = pick(offsets(is_solid), facts.head.take(solid))
    columns = {**facts.columns, "mark": facts.choose(table["marks"])}
    columns = {name: column.take(solid) for name, column in columns.items()}
    return Facts(projective(head), facts.sentence.take(solid), columns, facts.named), solid


def _levels(facts: Facts, table: dict[str, Any]) -> Ints:
    """How high each word hangs on its head, as the table has it."""
    names = [layer["name"] for layer in table["layer"]]
    layer = facts.choose(table["attach"])
    levels = np.array([names.index(name) * STACK for name in layer.vocabulary]).take(layer.codes)
    for stacked in (layer for layer in table["layer"] if "stack" in layer):
        members = (levels == names.index(stacked["name"]) * STACK).nonzero()[0]
        members = members.take(np.argsort(facts.head.take(members), kind="stable"))
        opened = offsets(facts.where(stacked["stack"]).take(members))
        eldest = first_of_run(facts.head.take(members))
        levels[members] += np.maximum(STACK - 1 - (opened[1:] - opened.take(eldest)), 0)
    return levels


def _nested(head: Ints, levels: Ints) -> Ints:
    """Raise each word to the level of any sister between it and their head."""
    words, height = np.arange(len(head)), levels.max(initial=0) + 1
    for side in ((head > words).nonzero()[0][::-1], ((head >= 0) & (head < words)).nonzero()[0]):
        outwards = side.take(np.argsort(head.take(side), kind="stable"))
        floor = head.take(outwards) * height
        levels[outwards] = np.maximum.accumulate(floor + levels.take(outwards)) - floor
    return levels


def _layers(facts: Facts, levels: Ints, layers: list[dict[str, Any]]) -> tuple[Ints, ...]:
    """Every layer that some word has, from the inside out: word, level, first and last word."""
    height, count = len(layers) * STACK, len(levels)
    children = (facts.head >= 0).nonzero()[0]
    child_keys = facts.head.take(children) * height + levels.take(children)
    standing = [
        facts.where(layer.get("always", ())).nonzero()[0] * height + rank * STACK
        for rank, layer in enumerate(layers)
    ]
    keys = distinct(np.concatenate([child_keys, *standing]))
    word, level = np.divmod(keys, height)
    first, last = word.copy(), word.copy()
    child_first, child_last = extents(facts.head)
    places = keys.searchsorted(child_keys)
    np.minimum.at(first, places, child_first.take(children))
    np.maximum.at(last, places, child_last.take(children))
    floor = word * count  # Keeps each word's running extremes apart from those of the word before.
    first = np.minimum.accumulate(first - floor) + floor
    return word, level, first, np.maximum.accumulate(last + floor) - floor


def _labels(facts: Facts, word: Ints, rank: Ints, layers: list[dict[str, Any]]) -> Strings:
    """By the layer's own rules, else the word's category. An empty label makes no phrase."""
    choices = Strings.join(
        [facts.columns["category"], *(facts.choose(layer["labels"]) for layer in layers)]
    )
    own = (rank + 1) * len(facts.head) + word
    return choices.take(np.where(choices.codes.take(own) == NONE, word, own))


def _with_function_tags(label: Strings, function: Strings, is_top: Mask) -> Strings:
    suffixes = ["", *function.vocabulary]
    combined = Strings.of(name + suffix for name in label.vocabulary for suffix in suffixes)
    return combined.take(label.codes * len(suffixes) + (function.codes + 1) * is_top)
