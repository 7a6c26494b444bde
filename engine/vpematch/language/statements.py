"""The lines of a pattern file, as parsed and before any name is resolved."""

from typing import Any, NamedTuple

from vpematch.language.source import Located


class Statement(NamedTuple):
    """A keyword, the name or path that follows it, and the rest.

    A rule's value is its description and its own lines, which are statements too.
    """

    keyword: str
    name: Located
    value: Any = None
