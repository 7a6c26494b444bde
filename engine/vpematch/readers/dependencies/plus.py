"""CoNLL-U Plus, whose columns may be more, fewer or in another order, recast as CoNLL-U's ten."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise, takewhile

from vpematch.errors import InputError
from vpematch.readers.lines import Lines, split_lines

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
BLANK = "_"
PARSEME = "PARSEME:MWE"
HEADER = re.compile(r"#\s*global\.columns\s*=(.*)")
SYNONYMS = {"UPOSTAG": "UPOS", "XPOSTAG": "XPOS"}
USUAL_EXTRAS = {
    1: (PARSEME,),
    9: ("SMWE", "LEXCAT", "LEXLEMMA", "SS", "SS2", "WMWE", "WCAT", "WLEMMA", "LEXTAG"),
}
"""The further columns of .cupt and .conllulex files, which need not name them."""


def standardise(lines: Lines, numbers: Iterable[int]) -> None:
    """Rewrite the rows of these blocks in place. Each further column becomes an item of MISC."""
    bounds = list(pairwise(lines.block_start.tolist()))
    for block, (start, stop) in ((lines.blocks[own], bounds[own]) for own in numbers):
        names = column_names(split_lines(block.opening))
        headers = re.findall(r"global\.columns\s*=([^\r\n]*)", block.text)
        if {names, *map(_names, headers)} == {COLUMNS}:
            continue
        number = 0
        for line in range(start, stop):
            text = lines.text[line]
            if header := HEADER.match(text):
                names = _names(header[1])
                lines.text[line] = f"# global.columns = {' '.join(COLUMNS)}"
            elif not text.strip():
                number = 0
            elif not text.startswith("#") or (names[0] != "ID" and not _is_comment(text, names)):
                if "FORM" not in names:
                    raise InputError(f"{lines.place(line)}: global.columns names no FORM column")
                number += 1
                lines.text[line] = _standard_row(text, names, number)


def column_names(opening: list[str]) -> tuple[str, ...]:
    """By the header, or else by the commonest number of columns."""
    top = takewhile(lambda line: not line[:1].isdigit(), opening)
    if header := next(filter(None, map(HEADER.match, top)), None):
        return _names(header[1])
    rows = takewhile(lambda line: not HEADER.match(line), opening)
    widths = Counter(row.strip().count("\t") + 1 for row in rows if row[:1].isdigit())
    width = max(widths, key=widths.__getitem__, default=0)
    unnamed = tuple(f"COLUMN{number + 1}" for number in range(len(COLUMNS), width))
    return COLUMNS + USUAL_EXTRAS.get(len(unnamed), unnamed)


def _names(header: str) -> tuple[str, ...]:
    return tuple(SYNONYMS.get(name, name) for name in header.upper().split()) or COLUMNS


def _is_comment(line: str, names: tuple[str, ...]) -> bool:
    """Where the ID does not come first, a row may start with the word # or a hashtag."""
    return line.startswith("# ") or line.count("\t") != len(names) - 1


def _standard_row(row: str, names: tuple[str, ...], number: int) -> str:
    """A row of the wrong width becomes one that the reader refuses."""
    splits = (row.split("\t"), row.strip().split("\t"), row.split())
    fitting = next((cells for cells in splits if len(cells) == len(names)), None)
    if fitting is None:
        return BLANK
    cells = {"ID": str(number), **dict(zip(names, map(str.strip, fitting), strict=True))}
    *standard, misc = (cells.pop(name, BLANK) or BLANK for name in COLUMNS)
    items = [f"{k}={cell.replace('|', '%7C')}" for k, cell in cells.items() if cell.strip(BLANK)]
    return "\t".join([*standard, "|".join(items if misc == BLANK else [misc, *items]) or BLANK])
