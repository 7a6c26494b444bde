"""Tregex's regular expressions are Java's; the `regex` package reads nearly all of them."""

from __future__ import annotations

import math
import re
from functools import lru_cache
from typing import TYPE_CHECKING

from vpematch import limits
from vpematch.language.source import error_at

if TYPE_CHECKING:
    import regex

JAVA_SPELLINGS = {
    r"\p{Punct}": r"\p{posix_punct}",
    r"\P{Punct}": r"\P{posix_punct}",
    r"\k": r"\g",
    r"\z": r"\Z",
    "(?U)": "",
}
JAVA_SYNTAX = r"\\Q(.*?)(?:\\E|$)|\\[pP]\{Punct\}|\(\?U\)|\\."
LITERAL = r"(?:[\w,:'`-]|\\\W)"


@lru_cache(maxsize=4096)
def compiled(source: str) -> regex.Pattern[str]:
    import regex

    # Compiling unrolls counted repeats, so nested ones could take all memory.
    counts = re.findall(r"\{(\d{1,9})", re.sub(r"\\x\{\w*\}", "", source))
    if math.prod(max(int(count), 1) for count in counts) > limits.REGEX_REPEATS:
        raise error_at(source, f"this regex repeats past the limit of {limits.REGEX_REPEATS:,}")
    try:
        return regex.compile(re.sub(JAVA_SYNTAX, _from_java, source), regex.VERSION1)
    except (regex.error, ValueError, KeyError, OverflowError, RecursionError) as error:
        hint = r"put \ before any of ( ) [ ] { } * + ? . | $ ^ that stands for itself"
        raise error_at(source, f"bad regex: {error}", hint) from None


def _from_java(found: re.Match[str]) -> str:
    return JAVA_SPELLINGS.get(found[0], found[0]) if found[1] is None else re.escape(found[1])


@lru_cache(maxsize=4096)
def prefixes(source: str) -> tuple[str, ...]:
    """Strings of which every match starts with one; just "" unless that is plain to see."""
    start = re.match(rf"\^(?:\((?:\?:)?((?:{LITERAL}+\|)*{LITERAL}+)\)|({LITERAL}+))", source)
    rest = source[start.end() :] if start else ""
    if not start or re.search(r"\||\(\?[^:=!]", rest) or r"\|" in start[0]:
        return ("",)
    literals = [re.sub(r"\\(.)", r"\1", text) for text in (start[1] or start[2]).split("|")]
    if rest.startswith(("?", "*", "{")):
        return ("",) if start[1] else (literals[0][:-1],)
    return tuple(literals)
