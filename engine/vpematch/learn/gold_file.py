"""One gold file, as typed by hand or saved from a spreadsheet: its header, its rows, its mark."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from vpematch.errors import InputError
from vpematch.learn.spreadsheets import body_of, read_rows
from vpematch.readers.header import SEPARATORS, Header

PLACE_COLUMNS = ("file", "sentence", "token")
OFFSET_COLUMNS = ("file", "start_char")

_PARTIAL = r"(?:partial(?:ly)?|partly|incomplete)"
_LABELLING = r"(?:label\w*|gold|annotat\w*|list(?:ed|ing)?|judge?\w*|file|set|sample|data)"
_FILLERS = rf"(?:(?:{_LABELLING}|this|these|the|a|is|are|only|still|note|status)\b\W*)*"
_SAYS_COMPLETE = re.compile(
    rf"\W*{_FILLERS}(?:(?:not|non|no)\W*{_FILLERS}{_PARTIAL}\b.*"
    rf"|{_PARTIAL}\W+(?:no|false|0)\W*|complete(?:\W*{_FILLERS}|\W+not {_PARTIAL}\W*))"
)
_SAYS_PARTIAL = re.compile(
    rf"\W*{_FILLERS}{_PARTIAL}(?:\W*{_FILLERS}|\W+{_LABELLING}\b.*|\s*[:;,.(=–—].*|\s+-.*)"
)
_MAY_SAY_PARTIAL = re.compile(rf"\W*{_PARTIAL}\b|(?=.*\b{_LABELLING}\b).*\b{_PARTIAL}\b")
MARK_CHARS = 300
"""How much of a comment is read for the mark."""


class GoldFile(NamedTuple):
    path: Path
    origin: str
    """The header's file and line, for messages."""
    header: list[str]
    """In lower case."""
    rows: list[tuple[str, list[str]]]
    """Each with its file and line, and with as many cells as the header."""
    partial: bool

    def column(self, place: int) -> list[str]:
        return [cells[place] for _, cells in self.rows]


def read_gold_file(path: Path, lines: Sequence[str]) -> GoldFile:
    header = gold_header(lines, path)
    partial = _is_partial(lines[: header.line], path)
    (heading, titles), *others = read_rows(lines, header, path)
    for origin, row in [(heading, titles), *others]:
        if not partial and any(cell[:1] == "#" and _mark(cell) for cell in row):
            raise InputError(f"{origin}: `# partial` must have a line of its own above the header")
    rows = list(body_of(others, titles))
    return GoldFile(path, heading, [title.lower() for title in titles], rows, partial)


def gold_header(lines: Sequence[str], path: Path) -> Header:
    """Only its line and separator. It may stand below anything, so no line is parsed for it."""
    for place, line in enumerate(lines):
        for separator in SEPARATORS:
            names = {name.strip().strip('" ').lower() for name in line.split(separator)}
            if names.issuperset(PLACE_COLUMNS) or names.issuperset(OFFSET_COLUMNS):
                return Header(separator, line=place)
    raise InputError(
        f"{path}:1: no header row with the columns file, sentence and token, "
        "or file and start_char, separated by tabs, commas or semicolons"
    )


def _mark(comment: str) -> bool | None:
    """Whether it says that the labels are partial; None if it does not clearly say either."""
    text = comment[:MARK_CHARS].lower().replace("_", " ")
    if _SAYS_COMPLETE.fullmatch(text):
        return False
    return True if _SAYS_PARTIAL.fullmatch(text) else None


def _is_partial(comments: Sequence[str], path: Path) -> bool:
    """A wrong guess would turn every unlabelled candidate into a `no`, so doubt is an error."""
    marks = list(map(_mark, comments))
    if True in marks and False in marks:
        raise InputError(f"{path}:{marks.index(True) + 1}: marked both partial and complete")
    for number, comment in enumerate(comments if set(marks) == {None} else (), 1):
        if _MAY_SAY_PARTIAL.match(comment[:MARK_CHARS].lower()):
            raise InputError(
                f"{path}:{number}: is this file partial? Add the line `# partial` if candidates "
                "that it leaves out are unlabelled, or `# complete` if they are wrong"
            )
    return True in marks
