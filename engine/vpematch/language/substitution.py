"""Replacing every match of a regex, as Java does."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from vpematch import limits
from vpematch.errors import LimitError
from vpematch.language.edits import IN_REPLACEMENT, NewLabel
from vpematch.language.regexes import compiled


def substituted(new: NewLabel, old: str, values: Mapping[str, str] | None = None) -> str:
    """`values` has the text of each node and `%variable` that the replacement names."""
    if new.regex is None:
        return new.text
    search, done, place = compiled(new.regex).search, 0, 0
    pieces: list[str] = []
    try:
        while place <= len(old) and (found := search(old, place, timeout=limits.REGEX_SECONDS)):
            piece = partial(_piece, found, values or {})
            pieces += old[done : found.start()], IN_REPLACEMENT.sub(piece, new.text)
            # After an empty match Java moves on, where Python would try for a longer one.
            done, place = found.end(), found.end() + (not found[0])
    except TimeoutError:
        problem = f"takes longer than the limit of {limits.REGEX_SECONDS:g} seconds"
        raise LimitError(f"/{new.regex}/ {problem}") from None
    return "".join(pieces) + old[done:]


def _piece(found: Any, values: Mapping[str, str], written: Any) -> str:
    if name := written["node"] or (written["variable"] and f"%{written['variable']}"):
        return values[name]
    if digits := written["number"]:
        # A reference takes only as many digits as name a group.
        sizes = [size for size in (1, 2, 3) if int(digits[:size]) <= found.re.groups]
        if sizes:
            return (found[int(digits[: sizes[-1]])] or "") + str(digits[sizes[-1] :])
    if written["group"] in found.re.groupindex:
        return found[written["group"]] or ""
    return str(written["plain"] or written[0])
