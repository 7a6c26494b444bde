"""Finding the trees in an irregular file: one with comments, a header or bad trees."""

import re
from itertools import accumulate
from typing import NamedTuple

# These two begin with the line end before them, which is much quicker to search for than `^`.
BLOCK_COMMENT = r"(?s)\n[ \t]*+/~?\*.*?(\*~?/|\Z)"
LINE_COMMENT = r"\n(?:[#%;](?![ \t]*\))|//|\*x\*).*"
TREE_OPENING = r"\([^\s()]*[ \t]*\(|\([^\s()]*[ \t]*$"
ROOT_LABEL = r"\(\s*([^\s()]*)"
LOOSE_LABEL = r"\(\s*([^\s()]+)\s?"
NESTED = r"\(\s*+[^\s()/]*+\s*+\("
OVER_WORDS = r"\(\s*+([^\s()]++)\s++([^\s()][^()]*+)\)"
IN_COLUMNS = r"\([A-Z]++\*|(?:^|[\r\n])1(?:\t[^\t\r\n()]*+){6}|\t\(\(\t"
"""Columns may hold pieces of trees, and their comments whole ones."""
ASIDE = r"\((?![A-Z-]{2,}+\s|S?\s|\()(?:[^\s()]++(?<![A-Z])\)|(?s:.*?)[^\W\d_]\)?[.!?]\))"
"""Prose in brackets: "(Laughter)", "(I can.)"."""


class TreeLines(NamedTuple):
    """What should be one tree, or several that share a line."""

    line: int
    """From 0, in the text that was split."""
    text: str


def without_comments(text: str) -> str:
    """Every line keeps its number, and ends in LF."""
    text = "\n" + text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")
    if "/*" in text or "/~*" in text:
        text = re.sub(BLOCK_COMMENT, _blanked, text)
    return re.sub(LINE_COMMENT, "\n", text)[1:]


def split_trees(text: str) -> tuple[list[TreeLines], int]:
    """The passages that hold trees, and how many pieces of unmarked text were passed over."""
    paragraphs = _paragraphs(without_comments(text))
    depths = [0, *accumulate(part.count("(") - part.count(")") for part in paragraphs)]
    lowest_from = list(accumulate(reversed(depths), min))[::-1]
    lines = [0, *accumulate(part.count("\n") for part in paragraphs)]
    passages, passed_over, first = [], 0, 0
    while first < len(paragraphs):
        preamble, opening = split_preamble(paragraphs[first])
        last = first + 1
        base = depths[first] + preamble.count("(") - preamble.count(")")
        if (
            opening
            and lowest_from[last] <= base
            and not _begins_anew(opening, paragraphs[last : last + 1])
        ):
            while depths[last] > base:
                last += 1
        tree, bracket, after = "".join([opening, *paragraphs[first + 1 : last]]).rpartition(")")
        if opening:
            text = tree + bracket if bracket and "(" not in after else tree + bracket + after
            passages.append(TreeLines(lines[first] + preamble.count("\n"), _tighten(text)))
        passed_over += bool(preamble.strip()) + bool(bracket and after.strip())
        first = last
    return passages, passed_over


def holds_trees(opening: str) -> bool:
    """Prose has brackets too, but lies mostly outside them, and has few."""
    if re.match(rf"\s*+{NESTED}(?:[^\s()]++\s*+\(|[A-Z]++ [^()]++\)\s*+\))", opening):
        return True
    if not re.search(NESTED, opening) and not re.match(r"\s*+[(#%;/*]", opening):
        return False
    text = without_comments(opening)
    tokens = text.split()
    if re.search(rf"(?m)(?:^|\d\s)[^\S\n]*+{NESTED}", text) and not re.search(IN_COLUMNS, text):
        has_words = len(re.findall(OVER_WORDS, text)) * 25 > len(tokens)
        if has_words and text.count("(") * 10 > len(tokens) and re.search(r"\)\s*+[()]", text):
            return True
    if not tokens or not re.match(r"\((?![/_]\()", tokens[0]) or re.match(ASIDE, text.lstrip()):
        return False
    depths = accumulate((token.count("(") - token.count(")") for token in tokens), initial=0)
    inside = sum(depth > 0 or token[0] == "(" for depth, token in zip(depths, tokens, strict=False))
    return inside > 0.9 * len(tokens)


def _blanked(comment: re.Match[str]) -> str:
    """One that never ends is taken for plain text, so that it does not swallow the trees."""
    return "\n" * comment[0].count("\n") if comment[1] else comment[0]


def _paragraphs(text: str) -> list[str]:
    """Cut before each line that is indented no further than the first tree."""
    first_tree = re.search(r"(?m)^([^\S\n]*)\(", text)
    margin = len(first_tree[1]) if first_tree else 0
    return re.split(rf"(?m)^(?=[^\S\n]{{0,{margin}}}[^\s)])", text)


def split_preamble(paragraph: str) -> tuple[str, str]:
    """Part a title, or a number in front of a tree, from the tree, if there is one."""
    start = re.search(rf"(?m)^[^\S\n]*[()]|{TREE_OPENING}", paragraph)
    place = start.end() - len(start[0].lstrip()) if start else len(paragraph)
    return paragraph[:place], paragraph[place:]


def _begins_anew(opening: str, following: list[str]) -> bool:
    """Whether the next paragraph is another tree, and not the rest of one left unindented."""
    if not following or not opening.rstrip().endswith(")"):
        return False
    this, other = re.match(ROOT_LABEL, opening), re.match(ROOT_LABEL, following[0].lstrip())
    return bool(this and other and this[1] == other[1])


def _tighten(tree: str) -> str:
    """Put each label straight after its bracket, with a plain space after it."""
    loose = re.search(r"\(\s+[^\s()]|[^\S \t\n]", tree)
    return re.sub(LOOSE_LABEL, r"(\1 ", tree) if loose else tree
