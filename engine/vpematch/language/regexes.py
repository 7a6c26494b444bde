"""Compiling regular expressions, and seeing which labels are worth trying one on."""

from __future__ import annotations

import math
import re
from functools import lru_cache
from typing import TYPE_CHECKING

from vpematch import limits
from vpematch.language.java import translated
from vpematch.language.source import error_at

if TYPE_CHECKING:
    import regex

LITERAL = r"(?:[\w,:'`\x80-\U0010ffff-]|\\\W)"
PLAIN = r"(?:\\.|\[\^?+[^]\[\\]+\]|[^|()\[\\])"
NOT_OPTIONAL = r"(?![?*{])"


@lru_cache(maxsize=4096)
def compiled(source: str) -> regex.Pattern[str]:
    import regex

    try:
        rewritten = translated(source)
        # Compiling unrolls counted repeats, so nested ones could take all memory.
        counts = re.findall(r"\{(\d{1,9})", rewritten)
        if math.prod(max(int(count), 1) for count in counts) > limits.REGEX_REPEATS:
            raise error_at(source, f"this regex repeats past the limit of {limits.REGEX_REPEATS:,}")
        # Without `(?-f)`, ignoring case would let one letter fit two, as ß and ss.
        return regex.compile(f"(?-f){rewritten}", regex.VERSION1)
    except (regex.error, ValueError, KeyError, OverflowError, RecursionError) as error:
        hint = r"put \ before any of ( ) [ ] { } * + ? . | $ ^ that stands for itself"
        raise error_at(source, f"bad regex: {getattr(error, 'msg', error)}", hint) from None


@lru_cache(maxsize=4096)
def prefixes(source: str) -> tuple[str, ...]:
    """Strings of which every match starts with one; just "" unless that is plain to see."""
    found: set[str] = set()
    for branch in _branches(source):
        group = re.match(rf"\^\((?:\?:)?(?!\?)((?:{PLAIN}|\|)*)\){NOT_OPTIONAL}", branch)
        starts = _branches(group[1]) if group else [branch[1:] if branch[:1] == "^" else ""]
        found.update(*map(_openings, starts))
    return ("",) if "" in found else tuple(sorted(found))


@lru_cache(maxsize=4096)
def needle(source: str) -> str:
    """Text that every match contains; "" unless that is plain to see."""
    openings = [opening for branch in _branches(source) for opening in _openings(branch)]
    return openings[0] if len(openings) == 1 else ""


@lru_cache(maxsize=4096)
def reads_from_start(source: str) -> bool:
    """Whether it is anchored, and what it makes of a string's opening cannot hang on the rest."""
    looks_ahead = re.search(r"\(\?[=!]|\\[bBRXZzk\d]|[*+?}]\+|\^[?*{]", source)
    return not looks_ahead and all(branch.startswith("^") for branch in _branches(source))


def _branches(source: str) -> list[str]:
    """The outermost alternatives; just "" if flags or odd syntax could change what they mean."""
    tokens = re.findall(rf"{PLAIN}|[()|]", source)
    if "".join(tokens) != source or re.search(r"\(\?[^:=!]|\(\*|\\[Qc]", source):
        return [""]
    branches, depth = [""], 0
    for token in tokens:
        depth += (token == "(") - (token == ")")
        if token == "|" and not depth:
            branches.append("")
        else:
            branches[-1] += token
    return branches


def _openings(branch: str) -> list[str]:
    if found := re.match(rf"\[([\w.,:;!?$'`]+)\]{NOT_OPTIONAL}", branch):
        return list(found[1])
    found = re.match(rf"(?:{LITERAL}{NOT_OPTIONAL})*", branch)
    return [re.sub(r"\\(.)", r"\1", found[0] if found else "")]
