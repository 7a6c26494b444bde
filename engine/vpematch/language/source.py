"""Pattern text: places in it, errors that point at them, and its smallest pieces."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from vpematch import limits
from vpematch.errors import Diagnostic, PatternError

CONTEXT = 70
TOO_DEEP = f"nested past the limit of {limits.PATTERN_NESTING} levels"
REFERENCE = re.compile(r"%[^\W\d]\w*")


class Source(NamedTuple):
    file: str
    text: str

    @classmethod
    def typed(cls, name: str, text: str) -> "Source":
        """Text that comes from no file, and so may have any line ends."""
        return cls(name, text.replace("\r\n", "\n").replace("\r", "\n"))

    def check_length(self) -> None:
        if len(self.text) > (limit := limits.PATTERN_CHARACTERS):
            raise self.error(0, f"longer than the limit of {limit:,} characters")

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def error(self, offset: int, problem: str, hint: str = "") -> PatternError:
        start = self.text.rfind("\n", 0, offset) + 1
        line, column = self.line_at(offset), offset - start + 1
        start = max(start, offset - CONTEXT)
        shown = self.text[start : offset + CONTEXT].partition("\n")[0]
        shown = "".join(char if char.isprintable() else " " for char in shown)
        lines = [
            f"{self.file or 'pattern'}:{line}:{column}: {problem}",
            f"    {shown}",
            f"    {' ' * (offset - start)}^",
            *([f"hint: {hint}"] if hint else []),
        ]
        return PatternError.of([Diagnostic(self.file, line, column, "\n".join(lines))])


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]


class Located(str):
    """Text that knows where it was written, but is equal to the same text anywhere."""

    source: Source
    offset: int

    @classmethod
    def at(cls, text: str, source: Source, offset: int) -> "Located":
        located = cls(text)
        located.source, located.offset = source, offset
        return located

    def rewritten(self, text: str) -> "Located":
        return Located.at(text, self.source, self.offset)


def placed(text: str, like: str) -> str:
    """The text in the other's place, if that has one: a tree that code has built has none."""
    return like.rewritten(text) if isinstance(like, Located) else text


def line_of(text: str) -> tuple[str, int]:
    if isinstance(text, Located):
        return text.source.file, text.source.line_at(text.offset)
    return "", 1


def unquote(text: str) -> str:
    quoted = len(text) > 1 and text[0] == text[-1] == '"'
    return placed(re.sub(r'\\(["\\])', r"\1", text[1:-1]), text) if quoted else text


def count(digits: str) -> int:
    """A number too long for `int` to read is past every limit anyway."""
    return int(digits) if len(digits) <= 12 else 10**12


def unknown(name: str, problem: str, hint: str, missing: str = "") -> PatternError:
    """An error for want of a name, which is dropped if another error may have hidden that name."""
    (found,) = error_at(name, problem, hint).diagnostics
    return PatternError.of([found._replace(missing=missing or name.removeprefix("%"))])


def error_at(text: str, problem: str, hint: str = "") -> PatternError:
    if isinstance(text, Located):
        return text.source.error(text.offset, problem, hint)
    return PatternError(problem)


def closest(name: str, known: Iterable[str]) -> list[str]:
    from difflib import get_close_matches

    return get_close_matches(str(name), sorted(known), 3)


def suggest(name: str, known: Iterable[str], otherwise: str = "") -> str:
    near = closest(name, known)
    return f"did you mean {' or '.join(near)}?" if near else otherwise
