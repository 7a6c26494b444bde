"""Where each tree stands in bracketed text."""

import re
from itertools import accumulate

import numpy as np

from vpematch.readers.base import as_letters
from vpematch.readers.brackets.leaves import escaped_words
from vpematch.readers.brackets.nodes import CLOSE, OPEN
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
