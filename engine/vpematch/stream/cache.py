"""Shards on disk, named by their content, and lists that lead to them from unchanged files.

Any entry may be missing, damaged or impossible to write. That is never an error, only a miss.
"""

import json
import marshal
import mmap
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any, BinaryIO

from vpematch import limits
from vpematch.corpus.shard import Shard
from vpematch.errors import VpematchError
from vpematch.files import replacing
from vpematch.readers.base import Block, Reader, ReadOptions
from vpematch.resources import cache_folder
from vpematch.stream.decoding import InputFile
from vpematch.stream.shard_file import read_shard, write_shard

KINDS = SHARD, PARSED, LIST, RECEIPT, STATES = ".shard", ".parsed", ".list", ".receipt", ".states"
PARSE_VERSION = 2
"""Raise this when a parse would be stored differently. It costs users every parse they have."""
SETTLING_NS = 100_000_000
COARSE_TICK_NS = 10_000_000
ABANDONED_SECONDS = 3600
SMALLEST_MAPPED = 1 << 18


def size_limit() -> int:
    megabytes = os.environ.get("VPEMATCH_CACHE_MB") or str(limits.CACHE_MEGABYTES)
    if not megabytes.isdecimal():
        raise VpematchError(f"VPEMATCH_CACHE_MB must be a whole number, not {megabytes!r}")
    return int(megabytes) * 1_000_000


class Cache:
    def __init__(self, mapped: bool = True) -> None:
        """Each mapped shard holds a file open, so those that are to be kept are read instead."""
        self.folder = cache_folder()
        self.limit = size_limit()
        self._mapped = mapped
        self._room: int | None = None

    def load(self, key: str) -> Shard | None:
        try:
            return read_shard(self._content(key))
        except (OSError, ValueError):
            return None

    def has(self, key: str) -> bool:
        return os.path.exists(self.folder / key)  # noqa: PTH110

    def store(self, key: str, shard: Shard) -> bool:
        return self.write(key, lambda stream: write_shard(shard, stream))

    def load_list(self, key: str) -> list[Any]:
        """Empty if there is none."""
        try:
            digest, _, text = self._content(key + LIST)[:].partition(b"\n")
        except OSError:
            return []
        intact = digest == _digest([key.encode(), text]).encode()
        return list(json.loads(text)) if intact else []

    def store_list(self, key: str, items: Sequence[object]) -> None:
        text = json.dumps(items).encode()
        digest = _digest([key.encode(), text]).encode()
        self.write(key + LIST, lambda stream: stream.write(digest + b"\n" + text))

    def has_receipt(self, path: Path, digest: bytes) -> bool:
        """Whether content with this digest is the last that `parse` wrote to the path."""
        try:
            return self._content(_receipt(path)) == digest
        except OSError:
            return False

    def store_receipt(self, path: Path, digest: bytes) -> None:
        self.write(_receipt(path), lambda stream: stream.write(digest))

    def entries(self) -> list[tuple[Path, os.stat_result]]:
        """Our own files, drafts included, the longest unused first but parses last."""
        found = []
        name = "[0-9a-f]" * 32
        for pattern in (*(name + kind for kind in KINDS), f".{name}.*.part"):
            for path in self.folder.glob(pattern):
                with suppress(OSError):  # Another run may have just removed it.
                    found.append((path, path.stat()))
        return sorted(found, key=lambda entry: (entry[0].suffix == PARSED, entry[1].st_mtime_ns))

    @contextmanager
    def opened(self, name: str, is_use: bool = True) -> Iterator[BinaryIO]:
        """A use puts off the entry's removal."""
        with (self.folder / name).open("rb") as file:
            if hasattr(os, "getuid") and os.fstat(file.fileno()).st_uid != os.getuid():
                raise PermissionError("another user's entry may say anything")
            if is_use:
                with suppress(OSError):
                    os.utime(file.name)
            yield file

    def _content(self, name: str) -> bytes | mmap.mmap:
        with self.opened(name) as file:
            if self._mapped and os.fstat(file.fileno()).st_size >= SMALLEST_MAPPED:
                return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            return file.read()

    def write(self, name: str, write: Callable[[BinaryIO], object]) -> bool:
        with suppress(OSError):
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            # No fsync: an entry cut short by a power failure fails its checksum.
            with replacing(self.folder / name, 0o600, durable=False) as stream:
                write(stream)
                size = stream.tell()
            self._room = self._room - size if self._room and self._room > size else self._prune()
            return True
        return False

    def _prune(self) -> int:
        """Keep within the limit; return how much may be written before looking again."""
        entries = self.entries()
        total = sum(status.st_size for _, status in entries)
        target = self.limit if total <= self.limit else self.limit * 9 // 10
        for path, status in entries:
            abandoned = path.suffix == ".part" and status.st_mtime < time.time() - ABANDONED_SECONDS
            if total > target or abandoned:
                path.unlink(missing_ok=True)
                total -= status.st_size
        # Other workers are writing too, and each takes only a share of the room.
        return (self.limit - total) // (2 * (os.cpu_count() or 1))


def recipe(reader: Reader, format: str, options: ReadOptions) -> bytes:
    """All that a shard depends on, apart from its text.

    Reading is quick, so any change to our code has it done again. Parsing can take hours.
    """
    version = reader.parser_version
    maker = (PARSE_VERSION, options.parser, version(options)) if version else _code_digest()
    columns = options.text_column, options.id_column
    table = options.conventions if format == "brackets" else None
    return repr((maker, format, options.skip_bad, columns, table)).encode()


def content_key(how: bytes, blocks: Sequence[Block], options: ReadOptions) -> str:
    # A note about skipped sentences may name their file.
    places = [(len(b.text), b.first_char, options.skip_bad and b.file) for b in blocks]
    texts = ((b.mark + b.file_opening + b.text).encode(errors="surrogatepass") for b in blocks)
    return _digest([how, ascii(places).encode(), *texts])


def status_key(
    how: bytes, files: Sequence[InputFile], options: ReadOptions, listed_at: int
) -> str | None:
    """Names the files as they were listed, or None if an edit could leave their status as it is.

    Every write sets the change time, which, unlike the modification time, no program can set back.
    But a second write within one tick of the clock does not move it; some file systems keep only
    whole seconds; and on Windows the field is the time of creation.
    """
    for source in files:
        changed = source.stamp[-1] if source.stamp and os.name != "nt" else 0
        if changed > listed_at - SETTLING_NS or not changed % COARSE_TICK_NS:
            return None
    # Version 2 is the last that gives equal values the same bytes. It is far quicker than `repr`.
    status = marshal.dumps([_code_digest(), repr(options), *map(tuple, files)], 2)
    return _digest([how, status])


def _receipt(path: Path) -> str:
    return _digest([os.fsencode(path.resolve())]) + RECEIPT


@cache
def _code_digest() -> str:
    """Of the code and tables that decode, cut and read text."""
    packages = ("corpus", "grammars", "readers", "stream")
    tops = (import_module(f"vpematch.{name}").__path__[0] for name in packages)
    return _digest(content for top in tops for content in _sources(top))


def _sources(folder: str) -> Iterator[bytes]:
    for entry in sorted(os.scandir(folder), key=attrgetter("name")):
        if entry.is_file():
            with open(entry, "rb", buffering=0) as file:  # noqa: PTH123
                yield file.read()
        elif entry.is_dir() and entry.name != "__pycache__":
            yield from _sources(entry.path)


def _digest(pieces: Iterable[bytes]) -> str:
    import hashlib

    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece)
    return digest.hexdigest()[:32]
