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
PLAIN = r"(?:\\.|\[[^]\[\\|]+\]|[^|()\[\\])"
NOT_OPTIONAL = r"(?![?*{])"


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
    start = re.match(rf"\^(?:\((?:\?:)?(?!\?)((?:{PLAIN}|\|)*)\)(?![?*{{]))?", source)
    if not start or not _is_one_path(source[start.end() :]):
        return ("",)
    branches = [source[1:]] if start[1] is None else re.findall(rf"\|({PLAIN}*)", "|" + start[1])
    found = {prefix for branch in branches for prefix in _openings(branch)}
    return ("",) if "" in found else tuple(sorted(found))


@lru_cache(maxsize=4096)
def needle(source: str) -> str:
    """Text that every match contains; "" unless that is plain to see."""
    openings = _openings(source)
    return openings[0] if len(openings) == 1 and _is_one_path(source) else ""


def _is_one_path(source: str) -> bool:
    """It has no alternatives, and no flags that could change what its start means."""
    return not re.search(r"\||\(\?[^:=!]", source)


def _openings(branch: str) -> list[str]:
    if found := re.match(rf"\[([\w.,:;!?$'`]+)\]{NOT_OPTIONAL}", branch):
        return list(found[1])
    found = re.match(rf"(?:{LITERAL}{NOT_OPTIONAL})*", branch)
    return [re.sub(r"\\(.)", r"\1", found[0] if found else "")]
