"""From the paths that a user gives to the files that make up the corpus, in order."""

import os
import re
import stat
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter

from vpematch.errors import InputError
from vpematch.readers.base import ReadOptions
from vpematch.readers.formats import EXTENSIONS, extension, format_by_content
from vpematch.stream.decoding import STANDARD_INPUT, Pipe, Source, sample

PAPERWORK = (
    r"(?i)\d*[_-]?(readme|licen[cs]e|copying|copyright|changelog|changes|makefile)(\..*)?|.*~"
)
OTHER_EXTENSIONS = (
    r"\.(7z|bak|bib|cff|cfg|csv|db|docx?|dtd|gif|html?|ini|ipynb|jar|jpe?g|jsonl?|log|md|model|mp3"
    r"|orig|pdf|pl|png|pyc?|r|rst|rtf|sh|svg|t2c|tar|tex|tgz|toml|vpm|wav|xlsx?|xml|ya?ml|zip)"
)


@dataclass
class Input:
    source: Source
    format: str


@dataclass
class Listing:
    inputs: list[Input]
    notes: Counter[str]
    """About the files that were passed over."""
    time: int
    """When the listing began, in nanoseconds."""

    @property
    def size(self) -> int:
        return sum(found.source.size for found in self.inputs)


def list_inputs(paths: Sequence[str], options: ReadOptions, pipes: dict[str, Pipe]) -> Listing:
    """`pipes` holds those already open, and gains any others."""
    inputs: list[Input] = []
    notes: Counter[str] = Counter()
    began = time.time_ns()
    for path in paths:
        try:
            status = None if path == STANDARD_INPUT else os.stat(path)  # noqa: PTH116
            if status and stat.S_ISDIR(status.st_mode):
                inputs += _in_folder(path, options, notes)
                continue
            if status and stat.S_ISREG(status.st_mode):
                source = Source(path, status)
            else:
                pipes[path] = pipes.get(path) or Pipe(path)
                source = Source(path, None, pipes[path])
            inputs.append(Input(source, _format_of(source, options)))
        except OSError as error:
            raise InputError(f"{error.filename or path}: {error.strerror}") from None
    return Listing(inputs, notes, began)


def _format_of(source: Source, options: ReadOptions) -> str:
    settled = options.format or EXTENSIONS.get(extension(source.name))
    return settled or format_by_content(sample(source, options.encoding))


def _in_folder(folder: str, options: ReadOptions, notes: Counter[str]) -> list[Input]:
    inputs, others = [], []
    for entry in _walk(folder, frozenset()):
        suffix = extension(entry.name)
        if suffix not in EXTENSIONS and re.fullmatch(PAPERWORK, entry.name):
            continue
        if suffix not in EXTENSIONS and re.fullmatch(OTHER_EXTENSIONS, suffix):
            others.append(entry.path)
        else:
            source = Source(entry.path, entry.stat())
            inputs.append(Input(source, _format_of(source, options)))
    # Prose among annotated files is about the corpus, not part of it.
    annotated = (found.source for found in inputs if found.format != "text")
    has_prose = any(found.format == "text" for found in inputs)
    if has_prose and any(sample(source, options.encoding).strip() for source in annotated):
        others += [found.source.name for found in inputs if found.format == "text"]
        inputs = [found for found in inputs if found.format != "text"]
    if not inputs:
        raise InputError(f"{folder}: this folder holds no corpus files")
    if others:
        notes[f"files were passed over as not corpus files, such as {others[0]}"] += len(others)
    return inputs


def _walk(folder: str, above: frozenset[str]) -> Iterator[os.DirEntry[str]]:
    """In order of name. Links are followed, except round in a circle."""
    real = os.path.realpath(folder)
    if real in above:
        return
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=attrgetter("name"))
    for entry in entries:
        if entry.name.startswith((".", "__MACOSX", "__pycache__")):
            continue
        if entry.is_dir():
            yield from _walk(entry.path, above | {real})
        elif entry.is_file() or (entry.is_symlink() and not os.path.exists(entry)):  # noqa: PTH110
            yield entry
