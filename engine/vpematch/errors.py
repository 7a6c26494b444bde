"""The errors that users see. Anything else that escapes is a fault of ours."""

from typing import NamedTuple


class VpematchError(Exception):
    """Something that the user can put right; the message says what and where.

    >>> try:
    ...     vpematch.load("vpee")
    ... except vpematch.VpematchError as error:
    ...     print(error)
    vpee: there is no such pack or pattern file; ...
    """


class InputError(VpematchError):
    """A corpus, gold or model file that cannot be used."""


class OutputError(VpematchError):
    """A file that must not, or cannot, be written."""


class Diagnostic(NamedTuple):
    """One error in a pattern or a pattern file. Lines and columns count from 1; 0 is unknown."""

    file: str
    line: int
    column: int
    message: str
    """As it is printed: the place, the problem, the text with a caret, and any hint."""
    missing: str = ""
    """The name, if the problem is that nothing is called so."""


class PatternError(VpematchError):
    """A pattern, expression or pattern file that cannot be used.

    `diagnostics` lists every error that was found; `line` and `column` are the first one's.
    """

    def __init__(self, message: str, line: int | None = None, column: int | None = None) -> None:
        super().__init__(message)
        self.line = line
        self.column = column
        self.diagnostics = [Diagnostic("", line or 0, column or 0, message)]

    @classmethod
    def of(cls, diagnostics: list[Diagnostic]) -> "PatternError":
        first, message = diagnostics[0], "\n".join(each.message for each in diagnostics)
        error = cls(message, first.line or None, first.column or None)
        error.diagnostics = diagnostics
        return error


class LimitError(VpematchError):
    """Input or work past one of the limits in `limits.py`."""
