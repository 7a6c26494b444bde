"""Bundled files, kept as loaded programs much as Python keeps bytecode."""

import os
import pickle
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from operator import getitem
from pathlib import Path
from typing import IO, Any

from vpematch.files import replacing
from vpematch.language.fingerprints import fingerprints
from vpematch.language.program import Program
from vpematch.language.term import Term
from vpematch.resources import GRAMMARS, PATTERNS, pickle_file


def kept(path: Path, load: Callable[[], Program]) -> Program:
    """It is loaded afresh once any file of the package has changed."""
    file = pickle_file(f"{zlib.crc32(os.fsencode(path)):x}", "program")
    if file is None:
        return load()
    folders = map(str, (Path(__file__).parents[1], GRAMMARS, PATTERNS))
    stamp = repr([path, *(each for folder in folders for each in _stamps(folder))]).encode()
    # A damaged pickle can raise anything.
    with suppress(Exception), file.open("rb") as stream:
        if stream.read(len(stamp)) == stamp:
            stored: Program = pickle.load(stream)
            return stored
    program = load()
    for stage in program.all_stages():
        fingerprints(stage)  # They take longer than reading all the rest, and so are kept too.
    with suppress(OSError), replacing(file, 0o644, durable=False) as draft:
        draft.write(stamp)
        _SharingPickler(draft).dump(program)
    return program


class _SharingPickler(pickle.Pickler):
    """Equal terms come back as one object, so that what is worked out for one holds for all."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self._first: dict[Term, Term] = {}

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, Term) and (first := self._first.setdefault(value, value)) is not value:
            return getitem, ((first,), 0)
        return NotImplemented


def _stamps(folder: str) -> Iterator[tuple[str, int, int]]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.is_file():
            yield entry.name, entry.stat().st_size, entry.stat().st_mtime_ns
        elif entry.is_dir() and entry.name != "__pycache__":
            yield from _stamps(entry.path)
