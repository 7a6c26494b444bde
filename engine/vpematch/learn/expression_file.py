"""Multiword expressions as PARSEME (.cupt) and STREUSLE (.conllulex) publish them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from vpematch.errors import InputError
from vpematch.readers.base import Block, ReadOptions
from vpematch.readers.dependencies.plus import HEADER, PARSEME, standardise
from vpematch.readers.formats import read_text, reader_for, split_extensions
from vpematch.readers.lines import Lines, split_lines
from vpematch.stream.decoding import InputFile, blocks

EXTENSIONS = (".cupt", ".conllulex")
CODE = re.compile(r"([0-9]+)(?::(.+))?")


class Multiword(NamedTuple):
    origin: str
    category: str
    tokens: tuple[int, ...]


class GoldSentence(NamedTuple):
    origin: str
    number: int
    words: list[str]
    expressions: list[Multiword]
    is_annotated: bool
    """Whether it has no other expressions than these."""


class ExpressionFile(NamedTuple):
    path: Path
    sentences: list[GoldSentence]


def holds_expressions(path: Path, lines: Sequence[str]) -> bool:
    return split_extensions(path.name)[0] in EXTENSIONS or bool(HEADER.match(lines[0]))


def unpacked_lines(path: Path) -> list[str] | None:
    """For a compressed file of expressions, which may well be the corpus too."""
    extension, compression = split_extensions(path.name)
    if not compression or extension not in EXTENSIONS:
        return None
    parts = blocks(InputFile(str(path), compression=compression), reader_for("conllu"), "utf-8-sig")
    return split_lines("".join(block.text for block, _, _ in parts))


def read_expression_file(path: Path, lines: Sequence[str]) -> ExpressionFile:
    text = "\n".join(lines)
    shard = read_text(text, ReadOptions("conllu"), str(path))
    rows = Lines([Block(str(path), text)])
    standardise(rows, [0])
    origins = [rows.place(at) for at, row in enumerate(rows.text) if re.match(r"\s*\d+\s", row)]
    words, misc = shard.forms.tolist(), shard.word_table.misc
    items = [
        dict(item.partition("=")[::2] for item in (cell or "").split("|"))
        for cell in (misc.tolist() if misc else [""] * len(words))
    ]
    is_streusle = any("LEXCAT" in own for own in items)
    if not is_streusle and not any(PARSEME in own for own in items):
        raise InputError(f"{path}:1: no word is annotated in a column {PARSEME}, or LEXCAT")
    codes = [_streusle_code(own) if is_streusle else own.get(PARSEME) for own in items]
    sentences = [
        GoldSentence(
            origins[start],
            number,
            words[start:stop],
            list(_expressions(codes[start:stop], origins[start:stop])),
            None not in codes[start:stop],
        )
        for number, (start, stop) in enumerate(pairwise(shard.tree_word_start.tolist()), 1)
        if start < stop
    ]
    return ExpressionFile(path, sentences)


def _streusle_code(cells: Mapping[str, str]) -> str:
    """In PARSEME's notation. Weak expressions have no category, and are passed over."""
    number, _, place = cells.get("SMWE", "*").partition(":")
    return f"{number}:{cells.get('LEXCAT', '')}" if place == "1" else number


def _expressions(codes: Sequence[str | None], origins: Sequence[str]) -> Iterator[Multiword]:
    tokens: dict[str, list[int]] = defaultdict(list)
    categories: dict[str, str] = {}
    for token, (cell, origin) in enumerate(zip(codes, origins, strict=True), 1):
        for code in cell.split(";") if cell and cell != "*" else ():
            if not (parts := CODE.fullmatch(code.strip())):
                raise InputError(f"{origin}: {cell!r} is not *, _ or a code such as 1:VID or 1;2")
            number, category = parts.groups()
            tokens[number].append(token)
            if category and categories.setdefault(number, category) != category:
                raise InputError(f"{origin}: expression {number} has two categories")
    for number, own in tokens.items():
        if number not in categories:
            raise InputError(f"{origins[own[0] - 1]}: expression {number} has no category")
        yield Multiword(origins[own[0] - 1], categories[number], tuple(own))
