"""From the paths that a user gives to the files that make up the corpus, in order."""

import os
import re
import stat
import time
from collections import Counter
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from vpematch.errors import InputError
from vpematch.readers.base import ReadOptions
from vpematch.readers.formats import EXTENSIONS, format_by_content, split_extensions
from vpematch.stream.decoding import STANDARD_INPUT, InputFile, Pipe, sample

HIDDEN = (".", "__MACOSX", "__pycache__")
PAPERWORK = (
    r"(?i)\d*[_-]?(readme|licen[cs]e|copying|copyright|changelog|changes|makefile)(\..*)?|.*~"
)
OTHER_EXTENSIONS = (
    r"\.(7z|bak|bib|cff|cfg|csv|db|docx?|dtd|gif|html?|ini|ipynb|jar|jpe?g|jsonl?|log|md|model|mp3"
    r"|orig|pdf|pl|png|pyc?|r|rst|rtf|sh|svg|t2c|tar|tex|tgz|toml|vpm|wav|xlsx?|xml|ya?ml|zip)"
)


class Listing(NamedTuple):
    sources: list[InputFile]
    notes: Counter[str]
    """About the files that were passed over."""
    time: int
    """When the listing began, in nanoseconds."""


def list_inputs(paths: Sequence[str], options: ReadOptions, pipes: dict[str, Pipe]) -> Listing:
    """`pipes` holds those already open, and gains any others."""
    listing = Listing([], Counter(), time.time_ns())
    for path in paths:
        try:
            status = None if path == STANDARD_INPUT else os.stat(path)  # noqa: PTH116
            if status and stat.S_ISDIR(status.st_mode):
                listing.sources.extend(_in_folder(path, options, listing.notes))
            elif status and stat.S_ISREG(status.st_mode):
                listing.sources.append(_with_format(_file(path, status), options))
            else:
                pipes[path] = pipes.get(path) or Pipe(path)
                listing.sources.append(_with_format(InputFile(path, pipe=pipes[path]), options))
        except OSError as error:
            raise InputError(f"{error.filename or path}: {error.strerror}") from None
    return listing


def _file(path: str, status: os.stat_result) -> InputFile:
    extension, compression = split_extensions(path)
    stamp = status.st_dev, status.st_ino, status.st_mtime_ns, status.st_ctime_ns
    return InputFile(path, EXTENSIONS.get(extension, ""), compression, status.st_size, stamp)


def _with_format(source: InputFile, options: ReadOptions) -> InputFile:
    if source.format and not options.format:
        return source
    format_name = options.format or format_by_content(sample(source, options.encoding))
    return source._replace(format=format_name)


def _in_folder(folder: str, options: ReadOptions, notes: Counter[str]) -> list[InputFile]:
    sources, others = [], []
    for entry in _walk(folder, frozenset()):
        source = _file(entry.path, entry.stat())
        if not source.format and re.fullmatch(PAPERWORK, entry.name):
            continue
        if not source.format and re.fullmatch(OTHER_EXTENSIONS, split_extensions(entry.name)[0]):
            others.append(source)
        else:
            sources.append(_with_format(source, options))
    if strays := _strays(sources, options):
        others += [source for source in sources if source in strays]
        sources = [source for source in sources if source not in strays]
    if not sources:
        raise InputError(f"{folder}: this folder holds no corpus files")
    if others:
        notes[f"files passed over as no corpus, such as {others[0].name}"] += len(others)
    return sources


def _strays(sources: list[InputFile], options: ReadOptions) -> set[InputFile]:
    """Prose among annotated files is about the corpus, and a table of gold is not prose."""
    prose = {source for source in sources if source.format == "text"}
    annotated = (source for source in sources if source.format != "text")
    if prose and any(sample(source, options.encoding).strip() for source in annotated):
        return prose
    return {source for source in prose if split_extensions(source.name)[0] == ".tsv"}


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
