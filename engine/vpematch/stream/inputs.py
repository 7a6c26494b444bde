"""From the paths that a user gives to the files that make up the corpus, in order."""

import os
import stat
import time
from collections import Counter
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from vpematch.corpus.conventions import conventions
from vpematch.errors import InputError
from vpematch.readers.base import ReadOptions
from vpematch.readers.formats import EXTENSIONS, split_extensions
from vpematch.stream.cache import Cache, status_key
from vpematch.stream.decoding import STANDARD_INPUT, InputFile, Pipe, sample

HIDDEN = (".", "__MACOSX", "__pycache__")


class Listing(NamedTuple):
    sources: list[InputFile]
    notes: Counter[str]
    """About the files that were passed over."""
    time: int
    """When the listing began, in nanoseconds."""


def list_inputs(
    paths: Sequence[str], options: ReadOptions, pipes: dict[str, Pipe], cache: Cache | None = None
) -> Listing:
    """`pipes` holds those already open, and gains any others."""
    listing = Listing([], Counter(), time.time_ns())
    for path in paths:
        try:
            status = None if path in (STANDARD_INPUT, *pipes) else os.stat(path)  # noqa: PTH116
            if status and stat.S_ISDIR(status.st_mode):
                _add_folder(listing, path, options, cache)
            elif status and stat.S_ISREG(status.st_mode):
                listing.sources.append(_with_format(_file(path, status), options))
            else:
                pipe = pipes[path] = pipes.get(path) or Pipe(path)
                source = InputFile(path, size=pipe.size, pipe=pipe)
                listing.sources.append(_with_format(source, options))
        except OSError as error:
            raise InputError(f"{error.filename or path}: {error.strerror}") from None
    return listing


def _add_folder(listing: Listing, folder: str, options: ReadOptions, cache: Cache | None) -> None:
    """Telling what a file is takes up to a millisecond, so a choice stands until a file changes."""
    files = [_file(entry.path, entry.stat()) for entry in _walk(folder, frozenset())]
    key = status_key(os.fsencode(folder), files, options, listing.time) if cache else None
    if not (choice := cache.load_list(key) if cache and key else []):
        from vpematch.stream.folders import corpus_files

        chosen, notes = corpus_files(folder, files, options)
        format_of = {file.name: file.format for file in chosen}
        choice = [[format_of.get(file.name) for file in files], notes]
        if cache and key:
            cache.store_list(key, choice)
    formats, notes = choice
    for file, format in zip(files, formats, strict=True):
        if format:
            listing.sources.append(file if format == file.format else file._replace(format=format))
    listing.notes.update(notes)


def may_have_ids(sources: Sequence[InputFile], options: ReadOptions) -> bool:
    """For files of bracketed trees. The first with each extension speaks for the others."""
    if options.conventions:
        return bool(conventions(options.conventions).id)
    firsts = {source.name.rpartition(".")[2]: source for source in reversed(sources)}
    openings = (sample(source, options.encoding).text for source in firsts.values())
    return "psd" in firsts or any("(ID " in opening for opening in openings)


def _file(path: str, status: os.stat_result) -> InputFile:
    extension, compression = split_extensions(path)
    stamp = status.st_dev, status.st_ino, status.st_mtime_ns, status.st_ctime_ns
    return InputFile(path, EXTENSIONS.get(extension, ""), compression, status.st_size, stamp)


def _with_format(source: InputFile, options: ReadOptions) -> InputFile:
    if options.format:
        return source._replace(format=options.format)
    if source.format:
        return source
    from vpematch.stream.opened import Opened

    return Opened(source, options).readable()


def _walk(folder: str, above: frozenset[str]) -> list[os.DirEntry[str]]:
    """In order of name. Links are followed, except round in a circle; broken ones are included."""
    real = os.path.realpath(folder)
    if real in above:
        return []
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=attrgetter("name"))
    files = []
    for entry in entries:
        if entry.name.startswith(HIDDEN):
            continue
        if entry.is_dir():
            files += _walk(entry.path, above | {real})
        elif entry.is_file() or not os.path.exists(entry):  # noqa: PTH110
            files.append(entry)
    return files
