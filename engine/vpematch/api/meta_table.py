"""A table of metadata that is kept beside a corpus, with a row for each file or document."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vpematch.corpus.labels import otherwise
from vpematch.corpus.metadata import as_comments, file_names, ids
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.errors import InputError
from vpematch.escapes import counted
from vpematch.learn.documents import FileNames
from vpematch.learn.spreadsheets import body_of, read_lines, read_rows
from vpematch.readers.header import Header, find_header
from vpematch.stream.shards import ShardStream

USUAL_KEYS = r"(?i)#?(?:(?:file|doc|document)[ _]?(?:name|id)?|path|id)"
"""Titles of the first column that tell a header from the lines above it."""
NAMES_LISTED = 3


class MetaRow(NamedTuple):
    origin: str
    name: str
    comments: str


@dataclass(frozen=True)
class Describer:
    """Gives a shard its metadata. It is sent to other processes."""

    by_file: Mapping[str, str]
    by_document: Mapping[str, str]
    """If it has any, the others are for files that mark no documents."""

    def __call__(self, shard: Shard) -> Shard:
        trees, table = np.arange(shard.tree_count), shard.sentence_table
        own = file_names(shard, trees).map(lambda file: self.by_file.get(file, ""))
        if self.by_document:
            documents = ids(shard, trees)["document"]
            own = otherwise(documents.map(lambda name: self.by_document.get(name, "")), own)
        if table.listed:
            own = Strings.of(map("{}\n{}".format, own.tolist(), table.listed.tolist()))
        return replace(shard, sentence_table=replace(table, listed=own))


def describe(stream: ShardStream, path: Path, tell: Callable[[str], None]) -> None:
    """The rows name files, or documents if they name more of those. Spare rows are no fault."""
    files = FileNames(stream.files)
    key, rows = _read(path, files)
    found = [row for row in rows if files.find(row.name)]
    documents: dict[str, None] = {}
    may_be_documents = len(found) < len(rows) and not key.startswith(("file", "path"))
    if "document" in stream.ids and (may_be_documents or key.startswith("doc") or not found):
        documents = dict.fromkeys(name for own in stream.map(_documents, flat=True) for name in own)
    by_document = _once_each([(row.name, row) for row in rows if row.name in documents])
    if len(by_document) + key.startswith("doc") <= len(found):
        by_document = {}
    by_file = _once_each([(file, row) for row in found for file in _files_of(row, files)])
    if not by_file and not by_document:
        kinds = "file or document" if "document" in stream.ids else "file"
        raise InputError(
            f"{rows[0].origin}: the corpus has no {kinds} called {rows[0].name!r}, nor any other "
            f"that the table's first column names; it has {_some([*stream.files[:1], *documents])}"
        )
    kind, names = ("document", documents) if by_document else ("file", stream.files)
    if unlisted := [name for name in names if name not in by_document and name not in by_file]:
        tell(f"{path} has no row for {counted(len(unlisted), kind)}: {_some(unlisted)}")
    stream.describe(Describer(by_file, by_document), path)


def _read(path: Path, files: FileNames) -> tuple[str, list[MetaRow]]:
    """The first column's title, and the rows."""
    lines = read_lines(path)
    header = _header("\n".join(lines))
    if header.width < 2:
        raise InputError(
            f"{path}:1: a table of metadata needs a header row and two or more columns, "
            "separated by tabs, commas or semicolons"
        )
    (heading, titles), *others = read_rows(lines, header, path)
    body = list(body_of(others, titles))
    # R and pandas number the rows, in a column without a title.
    is_numbered = not titles[0] and all(cells[0].isdecimal() for _, cells in body)
    first = int(is_numbered and not any(files.find(cells[0]) for _, cells in body))
    if (
        titles[first]
        and files.find(titles[first])
        and titles[first].lower() not in ("file", "text")
    ):
        raise InputError(f"{heading}: the table needs a header row that names its columns")
    if not body:
        raise InputError(f"{heading}: the table has no rows below its header")
    spelt = [re.findall(r"[^\W_]+", title.lower()) for title in titles]
    for title, words in zip(titles, spelt, strict=True):
        if words and spelt.count(words) > 1:
            raise InputError(f"{heading}: two columns are called {title!r}")
    rows = []
    for origin, cells in body:
        if header.separator == ";":  # Spreadsheets use it where the comma is the decimal point.
            cells = [re.sub(r"^(-?\d+),(\d+)$", r"\1.\2", cell) for cell in cells]
        values = {title: cell for title, cell in zip(titles, cells, strict=True) if title}
        rows.append(MetaRow(origin, cells[first], as_comments(values)))
    return titles[first].lower().lstrip("# "), rows


def _header(text: str) -> Header:
    """A title may start with a usual key too, so the separator must be that of most rows."""
    keyed = find_header(text, lambda names: bool(names[1:] and re.fullmatch(USUAL_KEYS, names[0])))
    first = find_header(text, lambda _: False)
    return keyed if keyed.separator == first.separator else first


def _files_of(row: MetaRow, files: FileNames) -> list[str]:
    found = files.find(row.name)
    if len(set(map(os.path.dirname, found))) > 1:
        raise InputError(f"{row.origin}: {row.name!r} could be {_some(found)}; add its folder")
    return found


def _once_each(pairs: Sequence[tuple[str, MetaRow]]) -> dict[str, str]:
    rows: dict[str, MetaRow] = {}
    for name, row in pairs:
        first = rows.setdefault(name, row)
        if first.comments.split("\n")[1:] != row.comments.split("\n")[1:]:
            raise InputError(f"{row.origin}: {name} has other values at {first.origin}")
    return {name: row.comments for name, row in rows.items()}


def _documents(shard: Shard) -> list[str]:
    trees = np.unique(shard.document_start)
    return list(filter(None, ids(shard, trees)["document"].tolist()))


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:NAMES_LISTED]) + (", ..." if len(names) > NAMES_LISTED else "")
