"""The errors that users see. Anything else that escapes is a fault of ours."""


class VpematchError(Exception):
    """Something that the user can put right; the message says what and where."""


class InputError(VpematchError):
    """A corpus, gold or model file that cannot be used."""


class OutputError(VpematchError):
    """A file that must not, or cannot, be written."""


class PatternError(VpematchError):
    """A pattern, expression or pattern file that cannot be used."""

    def __init__(self, message: str, line: int | None = None, column: int | None = None) -> None:
        super().__init__(message)
        self.line = line
        self.column = column


class LimitError(VpematchError):
    """Input or work past one of the limits in `limits.py`."""
