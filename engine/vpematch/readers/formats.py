"""Telling a file's format, by its extension or else its content, and finding its reader."""

import re
from dataclasses import replace
from importlib import import_module
from itertools import accumulate

from vpematch.corpus.shard import Shard
from vpematch.errors import InputError
from vpematch.readers import FORMATS
from vpematch.readers.base import OPENING_CHARS, Block, Reader, ReadOptions

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
EXTENSIONS = {
    **dict.fromkeys((".mrg", ".psd", ".prd", ".ptb", ".penn", ".tree", ".trees"), "brackets"),
    ".conllu": "conllu",
    ".iob": "iob",
    ".tok": "tokens",
}
NESTED = r"\(\s*+[^\s()]*+\s*+\("


def reader_for(format_name: str) -> Reader:
    if format_name not in FORMATS:
        raise InputError(f"there is no format {format_name!r}; choose from {', '.join(FORMATS)}")
    reader: Reader = import_module(f"vpematch.readers.{FORMATS[format_name]}").READER
    return reader


def read_text(text: str, options: ReadOptions = ReadOptions(), name: str = "<text>") -> Shard:  # noqa: B008
    text = text.removeprefix("\ufeff")
    reader = reader_for(options.format or format_by_content(text))
    return replace(reader.read([Block(name, text)], options), files=(name,))


def split_extensions(name: str) -> tuple[str, str | None]:
    """The extension in lower case, and the module that undoes any compression named after it."""
    last = name[name.rfind(".") :].lower()
    if compression := COMPRESSIONS.get(last):
        return split_extensions(name[: -len(last)])[0], compression
    return last, None


def format_by_content(text: str) -> str:
    """Each test is a majority vote, so that a header or one odd line does not decide it."""
    sample = text[:OPENING_CHARS]
    lines = [line for line in sample.splitlines() if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines
    tokens = " ".join(lines).split()
    if _most(
        lines, r"\s*\d+(?:[-.]\d+)?(?:(?:\t[^\t]*){7,}|(?:\s+\S+){5}\s+[\d_]+(?:\s+\S+){3}\s*)"
    ):
        return "conllu"
    if not tokens or _holds_trees(sample, tokens):
        return "brackets"
    if _most(lines, r"\s*\S+(?:\s+\S+){0,3}\s+(?:O|[BIESLU]-\S+)\s*"):
        return "iob"
    if _most([token for token in tokens if token not in "[]"], r"\S+[/_][^\s/_]+|=+"):
        return "tagged"
    return "text"


def _holds_trees(sample: str, tokens: list[str]) -> bool:
    """Prose has brackets too, but lies mostly outside them, and has few."""
    depths = accumulate((token.count("(") - token.count(")") for token in tokens), initial=0)
    inside = sum(depth > 0 or token[0] == "(" for depth, token in zip(depths, tokens, strict=False))
    if tokens[0][0] == "(" and inside > 0.9 * len(tokens):
        return True
    begins_line = re.search(rf"(?m)(?:^|\r|\d\s)[^\S\r\n]*+{NESTED}", sample)
    return bool(begins_line) and sample.count("(") * 10 > len(tokens)


def _most(items: list[str], pattern: str) -> bool:
    items = items[:: len(items) // 100 + 1]
    return 2 * sum(map(bool, map(re.compile(pattern).fullmatch, items))) > len(items)
