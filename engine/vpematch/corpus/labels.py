"""Testing and patching columns of labels."""

import re
from collections.abc import Callable

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, only
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings


def passing(strings: Strings, test: Callable[[str], object]) -> Mask:
    """Which rows pass the test; missing ones do not."""
    passes = np.array([*map(bool, map(test, strings.vocabulary)), False])
    return passes.take(strings.codes)


def phrase_labels(shard: Shard) -> Strings:
    """Each node's label, missing for words and tags."""
    is_phrase = ~shard.is_leaf
    is_phrase[:-1] &= ~shard.is_leaf[1:] | (shard.end[:-1] > np.arange(2, len(shard) + 1))
    return masked(shard.label, is_phrase).compact()


def masked(strings: Strings, kept: Mask) -> Strings:
    return Strings(only(strings.codes, kept), strings.vocabulary)


def overlay(strings: Strings, rows: Ints, values: Strings) -> Strings:
    """`strings`, with `values` in the given rows."""
    if not len(rows):
        return strings
    known = list(map(strings.code, values.vocabulary))
    if NONE not in known:  # Joining would sort a vocabulary that may have every word.
        codes = strings.codes.copy()
        codes[rows] = np.array([*known, NONE]).take(values.codes)
        return Strings(codes, strings.vocabulary)
    places = np.arange(len(strings))
    places[rows] = np.arange(len(strings), len(strings) + len(rows))
    return Strings.join([strings, values]).take(places)


def constant(text: str, rows: int) -> Strings:
    return Strings(np.zeros(rows, np.int32), [text])


def filled(strings: Strings, filler: str) -> Strings:
    """With the filler wherever a string is missing."""
    gaps = (strings.codes == NONE).nonzero()[0]
    return overlay(strings, gaps, constant(filler, len(gaps)))


def otherwise(strings: Strings | None, fallback: Strings) -> Strings:
    """With the fallback's row wherever a string is missing."""
    if strings is None:
        return fallback
    gaps = (strings.codes == NONE).nonzero()[0]
    return overlay(strings, gaps, fallback.take(gaps))


def without(strings: Strings, filler: str) -> Strings:
    """Missing wherever the filler was."""
    code = strings.code(filler)
    return strings if code == NONE else masked(strings, strings.codes != code)


def extracted(strings: Strings, pattern: str) -> Strings:
    """What the pattern's group finds in each string; missing where that is nothing."""
    search = re.compile(pattern).search
    return without(strings.map(lambda string: found[1] if (found := search(string)) else ""), "")
