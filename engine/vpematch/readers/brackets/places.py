"""Where each tree, and each of its nodes, stands in bracketed text."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from vpematch.arrays import Ints, Mask, end_to_end, offsets
from vpematch.readers.base import as_letters
from vpematch.readers.brackets.leaves import (
    BRACKETED_WORD,
    WITH_LEMMA,
    WORD_WITH_BRACKETS,
    escaped_words,
)
from vpematch.readers.brackets.nodes import CLOSE, NEWLINE, OPEN, RETURN, brackets_and_letters
from vpematch.readers.brackets.scan import scan
from vpematch.readers.brackets.tidy import (
    BLOCK_COMMENT,
    LINE_COMMENT,
    split_preamble,
    split_trees,
)

Places = list[tuple[int, int]]


def tree_places(text: str, count: int) -> Places:
    """As in reading, the text is tidied no further than is needed to find its `count` trees."""
    if len(places := _outermost(text)) == count:
        return places
    text = _blank_comments(text)
    if len(places := _outermost(text)) == count:
        return places
    passages, places = split_trees(text)[0], []
    faults = scan([escaped_words(own.text).replace("\n", " ") for own in passages]).faults
    lines = text.split("\n")
    tops = [0, *accumulate(len(line) + 1 for line in lines)]
    for number, passage in enumerate(passages):
        start = tops[passage.line] + len(split_preamble(lines[passage.line])[0])
        tree = re.compile(rf"(?:[^)]*+\)){{{passage.text.count(')')}}}").match(text, start)
        own = [(0, 0)] if number in faults or not tree else _outermost(tree[0])
        places += [(start + first, start + stop) for first, stop in own]
    return places


def _outermost(text: str) -> Places:
    """No places unless the text is a run of trees."""
    letters = as_letters(text)
    brackets = np.flatnonzero((letters == OPEN) | (letters == CLOSE))
    opens = letters.take(brackets) == OPEN
    depth = np.cumsum(np.where(opens, 1, -1))
    if not len(depth) or depth.min() < 0 or depth[-1]:
        return []
    starts, stops = brackets[opens & (depth == 1)].tolist(), (brackets[depth == 0] + 1).tolist()
    between = (text[stop:start] for stop, start in zip([0, *stops], [*starts, None], strict=True))
    return [] if "".join(between).strip() else list(zip(starts, stops, strict=True))


def _blank_comments(text: str) -> str:
    """Every character keeps its place."""

    def blanked(comment: re.Match[str]) -> str:
        return re.sub(r"[^\n]", " ", comment[0])

    text = "\n" + text.replace("\r\n", " \n").replace("\r", "\n").replace("\ufeff", " ")
    text = re.sub(BLOCK_COMMENT, lambda own: blanked(own) if own[1] else own[0], text)
    return re.sub(LINE_COMMENT, blanked, text)[1:]


class NodePlaces(NamedTuple):
    """A row for each node of the text's trees, in preorder."""

    text: str
    gap: Ints
    """Where the white space before it starts, any comment included."""
    start: Ints
    label_stop: Ints
    last_gap: Ints
    """Where the white space before its closing bracket starts."""
    stop: Ints
    is_bracket: Mask
    begins_line: Mask


def node_places(trees: Sequence[str], depth: Ints, bounds: Ints) -> tuple[NodePlaces, Ints]:
    """Each tree starts with a line end. The reader has found nodes of these depths in them.

    A tree that shows other nodes has the reader's habits tried on it in turn. The second result
    lists any in which those nodes still cannot be found.
    """
    masked, tops = list(trees), offsets(np.fromiter(map(len, trees), int))
    for mask in (*MASKS, str):
        places, found_depth = _nodes("".join(trees), "".join(masked))
        found_bounds = places.start.searchsorted(tops)
        misfits = np.flatnonzero(np.diff(found_bounds) != np.diff(bounds))
        if not len(misfits):
            return places, bounds.searchsorted(np.flatnonzero(found_depth != depth), "right") - 1
        for tree in misfits.tolist():
            masked[tree] = mask(masked[tree])
    return places, misfits


def _nodes(text: str, masked: str) -> tuple[NodePlaces, Ints]:
    letters = as_letters(f"{masked} ")
    is_paren, is_letter = brackets_and_letters(letters)
    # A token is a bracket, or a run of letters.
    starts = np.flatnonzero(is_paren[1:] | (is_letter[1:] > is_letter[:-1])).astype(np.int32) + 1
    stops = np.flatnonzero(is_paren[:-1] | (is_letter[:-1] > is_letter[1:])).astype(np.int32) + 1
    kinds, gaps = letters.take(starts), end_to_end(np.int32(0), stops[:-1])
    opens, closes = kinds == OPEN, kinds == CLOSE
    is_label = end_to_end(False, opens[:-1] & ~(opens | closes)[1:], False)
    levels = offsets(opens.view(np.int8) - closes.view(np.int8))
    firsts = np.flatnonzero(~(closes | is_label[:-1]))
    lasts, is_bracket, depth = firsts.copy(), opens.take(firsts), levels.take(firsts)
    # On each level, the nth bracket to open is the nth to close.
    inner, closers = np.flatnonzero(is_bracket), np.flatnonzero(closes)
    if len(inner) == len(closers):
        both = depth.take(inner), levels.take(closers)
        opened, closed = (own.astype(np.uint16).argsort(kind="stable") for own in both)
        lasts[inner.take(opened)] = closers.take(closed)
    gap, start, stop = gaps.take(firsts), starts.take(firsts), stops.take(lasts)
    line_ends = np.flatnonzero((letters == NEWLINE) | (letters == RETURN))
    following = start.searchsorted(line_ends.astype(np.int32)).clip(max=len(start) - 1)
    begins_line = np.zeros(len(start), bool)
    begins_line[following.compress(gap.take(following) <= line_ends)] = True
    label_stop = stops.take(firsts + is_label.take(firsts + 1))
    last_gap = np.where(is_bracket, gaps.take(lasts), stop)
    return NodePlaces(text, gap, start, label_stop, last_gap, stop, is_bracket, begins_line), depth


def _without_odd_spaces(text: str) -> str:
    """Comments, and no-break spaces and their kin wherever they are not inside a word."""
    spaces = r"\s*+(?=[()])|(?<=[()])\s+|[^\S \t\n]*+[ \t\n]\s*"
    text = re.sub(spaces, lambda own: re.sub(r"[^\n]", " ", own[0]), _blank_comments(text))
    return re.sub(r"(\( *[^\s()]+)[^\S\n]", r"\1 ", text)


def _as_one_word(text: str) -> str:
    def filled(found: re.Match[str]) -> str:
        before, bracket, word = found[0][1:].partition("(")
        return f"({before}{'x' * len(bracket + word)}"

    return re.sub(BRACKETED_WORD, filled, text)


def _without_lemmas(text: str) -> str:
    return re.sub(WITH_LEMMA, lambda own: own[1].ljust(len(own[0]) - 1) + ")", text)


def _with_whole_words(text: str) -> str:
    return re.sub(WORD_WITH_BRACKETS, lambda own: "x" * len(own[0]), text)


MASKS = (_without_odd_spaces, _with_whole_words, _as_one_word, _without_lemmas)
"""Each keeps every character in its place, and makes the text look as the reader takes it."""
