"""Text to syntax trees, through the Lark grammar."""

import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import lark
from lark import Lark, Token, Transformer, UnexpectedInput

from vpematch import limits
from vpematch.language.builder import Builder
from vpematch.language.source import Located, Source
from vpematch.language.term import Term
from vpematch.resources import GRAMMARS, cache_folder

GRAMMAR = GRAMMARS / "patterns.lark"
STARTS = ["file", "lone_pattern", "lone_expression"]


class _TooDeep(Exception):
    pass


def _method(name: str) -> Any:
    build = getattr(Builder(), name)

    def method(_: Any, children: list[Any]) -> Any:
        built = build(*(getattr(c, "value", c) if isinstance(c, Token) else c for c in children))
        # Checked as the tree grows from below, since everything after this recurses.
        if isinstance(built, Term) and built.depth > limits.PATTERN_NESTING:
            raise _TooDeep
        return built

    return method


def _tables_file() -> str | None:
    """Lark's tables are a pickle, so they lie with the bytecode or where only this user writes."""
    name = f"vpematch.{sys.implementation.cache_tag}.tables"
    with suppress(OSError):
        # Not inside our package: pip would leave its folder behind, to shadow the next install.
        (beside := Path(lark.__file__).parents[1] / "__pycache__").mkdir(exist_ok=True)
        if os.access(beside, os.W_OK):
            return str(beside / name)
    with suppress(OSError, AttributeError):
        (folder := cache_folder()).mkdir(0o700, parents=True, exist_ok=True)
        if folder.stat().st_uid == os.getuid() and not folder.stat().st_mode & 0o022:
            return str(folder / name)
    return None


@cache
def _parser() -> Lark:
    methods = {name: _method(name) for name in dir(Builder) if not name.startswith("_")}
    return Lark(
        GRAMMAR.read_text("utf-8"),
        parser="lalr",
        start=STARTS,
        transformer=type("Callbacks", (Transformer,), methods)(),
        cache=_tables_file() or False,
    )


def parse(source: Source, start: str) -> Any:
    if len(source.text) > limits.PATTERN_CHARACTERS:
        raise source.error(0, f"longer than the limit of {limits.PATTERN_CHARACTERS:,} characters")
    parser = _parser().parse_interactive(source.text, start)
    offset = 0
    try:
        for token in parser.iter_parse():
            offset = token.start_pos or 0
            token.value = Located.at(token.value, source, offset)
        offset = len(source.text.rstrip())
        return parser.feed_eof()  # type: ignore[no-untyped-call]
    except _TooDeep:
        raise source.error(
            offset, f"nested past the limit of {limits.PATTERN_NESTING} levels"
        ) from None
    except UnexpectedInput as error:
        from vpematch.language.hints import hint

        offset = max(offset, error.pos_in_stream or 0)
        before, after = source.text[:offset], source.text[offset:]
        problem = f"unexpected `{after.split()[0][:20]}`" if after.strip() else "it ends too soon"
        problem = "".join(char if char.isprintable() else "?" for char in problem)
        raise source.error(offset, problem, hint(before, after, start == "file")) from None
