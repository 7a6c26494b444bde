"""The nodes in bracketed bytes: where each starts, how deep it lies, and its label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vpematch.arrays import Ints, Mask, offsets
from vpematch.readers.brackets.labels import KEY_BYTES, label_keys, number_labels

OPEN, CLOSE, SPACE, TAB, NEWLINE, RETURN = b"() \t\n\r"
BYTES_AT_ONCE = 400_000
"""Few enough for their arrays to stay in the processor's cache."""
MARGIN = 2 * KEY_BYTES


@dataclass
class Nodes:
    """One row for each opening bracket and each word, in the order of the text."""

    text: Ints
    bounds: Ints
    """Where each piece of the text starts, and then where the last has ended."""
    bound_depth: Ints
    """How many brackets are open at each of the bounds."""
    place: Ints
    """Where the label starts, even if it is empty."""
    depth: Ints
    codes: Ints
    vocabulary: list[str]
    childless: Ints
    """Where the labels start of brackets that hold nothing else, and perhaps of a few others."""

    def is_bracket(self, rows: Ints) -> Mask:
        follows_bracket: Mask = self.text.take(self.place.take(rows) - 1) == OPEN
        return follows_bracket

    def rows_before(self, places: Ints) -> Ints:
        return self.place.searchsorted(places.astype(self.place.dtype))

    def drop(self, rows: Ints) -> None:
        kept = np.ones(len(self.place), bool)
        kept[rows] = False
        self.place, self.depth, self.codes = self.place[kept], self.depth[kept], self.codes[kept]


def find_nodes(pieces: Sequence[bytes]) -> Nodes:
    text = np.frombuffer(b"\n".join([b"", *pieces, b" " * MARGIN]), np.uint8)
    bounds = offsets(np.array([len(piece) + 1 for piece in pieces], int)) + 1
    letters = bytearray(len(text))
    blocks, count, level = [], 0, 0
    for start in range(1, bounds[-1] + 1, BYTES_AT_ONCE):
        stop = min(start + BYTES_AT_ONCE, bounds[-1] + 1)
        events = _events(text, start, stop, letters)
        kinds = text[start:].take(events)
        opens, closes = kinds == OPEN, kinds == CLOSE
        levels = np.empty(len(events) + 1, np.int32)
        levels[0] = level
        levels[1:] = opens.view(np.int8) - closes.view(np.int8)
        level = levels.cumsum(out=levels)[-1]
        inside = bounds[bounds.searchsorted(start) : bounds.searchsorted(stop)]
        at_bounds = levels.take(events.searchsorted(inside - start))
        rows = np.flatnonzero(~closes)
        starts = events.take(rows)
        starts += opens.take(rows)
        starts += start
        keys, longer = label_keys(letters, starts)
        opens[:-1] &= closes[1:]
        childless = events.compress(opens) + (start + 1)
        columns = starts.astype(np.int32), levels.take(rows), keys, longer + count
        blocks.append((at_bounds, childless, *columns))
        count += len(rows)
    bound_depth, childless, place, depth, keys, longer = map(
        np.concatenate, zip(*blocks, strict=True)
    )
    blocks.clear()
    codes, labels = number_labels(letters, place, keys, longer)
    vocabulary = b"\n".join(labels).decode().split("\n")
    return Nodes(text, bounds, bound_depth, place, depth, codes, vocabulary, childless)


def brackets_and_letters(text: Ints) -> tuple[Mask, Mask]:
    """All else is white space."""
    is_bracket = (text | 1) == CLOSE
    return is_bracket, ~is_bracket & (text != SPACE) & (text - TAB > RETURN - TAB)


def _events(text: Ints, start: int, stop: int, letters: bytearray) -> Ints:
    """Where, from `start`, there is a bracket or a word begins. Also fills in `letters`."""
    around = slice(start - 1, stop + KEY_BYTES + 1)
    near = text[around]
    is_bracket, is_letter = brackets_and_letters(near)
    np.multiply(near, is_letter.view(np.uint8), out=np.frombuffer(letters, np.uint8)[around])
    begins_word = is_letter[1:] > (is_letter | (near == OPEN))[:-1]
    return np.flatnonzero((begins_word | is_bracket[1:])[: stop - start])
