"""Places in pattern text, and errors that point at them."""

from collections.abc import Iterable
from typing import NamedTuple

from vpematch.errors import PatternError

CONTEXT = 70


class Source(NamedTuple):
    file: str
    text: str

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
        return PatternError("\n".join(lines), line, column)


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


def error_at(text: str, problem: str, hint: str = "") -> PatternError:
    if isinstance(text, Located):
        return text.source.error(text.offset, problem, hint)
    return PatternError(problem)


def suggest(name: str, known: Iterable[str], otherwise: str = "") -> str:
    from difflib import get_close_matches

    near = get_close_matches(str(name), sorted(known), 3)
    return f"did you mean {' or '.join(near)}?" if near else otherwise
