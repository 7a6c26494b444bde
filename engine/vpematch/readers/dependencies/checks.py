"""What CoNLL-U's FEATS and DEPS must be like, since patterns look inside them."""

import re
from collections.abc import Callable, Mapping

import numpy as np

from vpematch.arrays import Ints, Mask
from vpematch.corpus.arcs import listed_heads
from vpematch.corpus.labels import passing, without
from vpematch.corpus.strings import Strings
from vpematch.readers.base import Block
from vpematch.readers.dependencies.plus import BLANK
from vpematch.readers.dependencies.rows import SentenceLines
from vpematch.readers.lines import Lines, refuse

FEATURE, ARC = r"[^\s=|]++=[^=|]++", r"\d{1,9}+(?:\.\d++)?:[^|]++"


def _are_features(cell: str) -> bool:
    features = cell.split("|")
    names = {feature.partition("=")[0] for feature in features}
    return len(names) == len(features) and all(map(re.compile(FEATURE).fullmatch, features))


SHAPES: dict[str, tuple[Callable[[str], object], str]] = {
    "feats": (
        _are_features,
        "FEATS must be _ or features such as Case=Dat|Number=Sing, each named once",
    ),
    "deps": (
        re.compile(rf"{ARC}(?:\|{ARC})*+").fullmatch,
        "DEPS must be _ or arcs such as 2:nsubj|5:nsubj",
    ),
}
FEWEST_OF_A_NOTATION = 3


def check_shapes(lines: Lines, rows: Ints, cells: Mapping[str, Strings]) -> None:
    for name, (_, problem) in SHAPES.items():
        bad = rows[_is_misshapen(name, cells[name])]
        blocks = lines.block_of.take(bad)
        spared = [n for n in set(blocks.tolist()) if _has_own_notation(lines.blocks[n], name)]
        refuse(bad[~np.isin(blocks, spared)], problem)


def check_enhanced(rows: Ints, deps: Strings, number: Ints, size: Ints) -> None:
    """`number` and `size` are each word's own and its sentence's. These arcs may form circles."""
    dependent, _, head = listed_heads(deps)
    astray = (head >= size.take(dependent) + 1) | (head == number.take(dependent))
    problem = "each head in DEPS must be 0 or the ID of another word in this sentence"
    refuse(rows.take(dependent[astray]), problem)


def _is_misshapen(name: str, cells: Strings) -> Mask:
    return (cells.codes >= 0) & ~passing(cells, SHAPES[name][0])


def _has_own_notation(block: Block, name: str) -> bool:
    """CoNLL-X has features such as `nom|sg` or `gen=F|gen=M`, and other things where DEPS is."""
    opening = SentenceLines(Lines([Block(block.file, block.opening)]))
    rows = np.flatnonzero(opening.is_row & opening.is_whole)
    cells = without(opening.columns(rows)[name], BLANK)
    # UD's names start with a capital.
    others = int((_is_misshapen(name, cells) | passing(cells, lambda c: c[:1].islower())).sum())
    return others >= FEWEST_OF_A_NOTATION and 2 * others > (cells.codes >= 0).sum()
