"""The editions of the bundled pattern files: today's, and each earlier release's.

Users' packs import these files and their models are fitted on them, so none may be lost.
"""

from functools import cache
from pathlib import Path

from vpematch.resources import PATTERNS


@cache
def editions() -> dict[int, Path]:
    """The folder of each by its number, today's first."""
    earlier = sorted((PATTERNS / "earlier").glob("[0-9]*"), key=lambda path: int(path.name))
    return dict(reversed(list(enumerate([*earlier, PATTERNS], 1))))


def edition_of(path: Path | None) -> int | None:
    """The edition that a file or folder lies in, if it is bundled."""
    for number, folder in reversed(editions().items()):
        if path and path.resolve().is_relative_to(folder.resolve()):
            return number
    return None


def in_edition(path: Path, number: int) -> Path:
    """A bundled file's counterpart there. Any other file stays itself."""
    own = edition_of(path)
    if own is None or own == number:
        return path
    return editions()[number] / path.resolve().relative_to(editions()[own].resolve())
