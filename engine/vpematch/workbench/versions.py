"""Noticing that a file has changed. Contents are compared, since times can miss a quick edit."""

import zlib
from collections.abc import Iterable
from pathlib import Path

ABSENT = "absent"


def version_of(*paths: Path | None) -> str:
    return " ".join(map(_version, paths))


def _version(path: Path | None) -> str:
    try:
        content = path.read_bytes() if path and path.is_file() else b""
    except OSError:
        return "unreadable"
    return f"{len(content)}-{zlib.crc32(content):x}" if content else ABSENT


def stamp_of(path: Path) -> str:
    """For a corpus, which is too large to be read at every look."""
    try:
        status = path.stat()
    except OSError:
        return ABSENT
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"


class Watch:
    """Counts the changes to some files. Adding a file to them is no change."""

    def __init__(self) -> None:
        self._seen: dict[Path, str] = {}
        self._changes = 0

    def add(self, paths: Iterable[Path]) -> None:
        self._seen |= {path: version_of(path) for path in paths if path not in self._seen}

    def changes(self, also: Iterable[Path] = ()) -> int:
        """A file in `also` that was not there before does count as a change."""
        now = {path: version_of(path) for path in (*self._seen, *also)}
        self._changes += now != self._seen
        self._seen = now
        return self._changes
