"""The sentences that have a match, as they stand in the input: a corpus of the same format."""

import re

import numpy as np

from vpematch.arrays import NONE, Ints, distinct, only, run_starts
from vpematch.corpus.labels import otherwise, passing
from vpematch.corpus.metadata import file_names, ids
from vpematch.corpus.schema import document_starts
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.errors import VpematchError
from vpematch.readers.dependencies.plus import COLUMNS
from vpematch.readers.excerpts import excerpts_of, line_end
from vpematch.report.batch import Batch, spans_of


class SubCorpus:
    """It sees the batches in order, since a heading is written only where it changes."""

    def __init__(self) -> None:
        self._file = self._format = self._heading = ""
        self._document: tuple[str, int] | None = None

    def __call__(self, batch: Batch) -> str:
        shard = batch.shard
        matched = [spans_of(found.rows.shard, found.rows.nodes).tree for found in batch.founds]
        trees = distinct(np.concatenate(matched))
        files = file_names(shard, trees).tolist()
        texts, *others = map(Strings.of, excerpts_of(shard))
        headings, formats = (column.take(trees).tolist() for column in others)
        if "" in formats:
            raise VpematchError(
                f"{files[formats.index('')]}: its sentences cannot be given as they stand, as it "
                "came as Python objects or is too irregular; use --to brackets or --to conllu"
            )
        own = only(np.arange(shard.tree_count), passing(texts, bool))
        firsts = np.maximum.accumulate(own).take(trees)
        excerpts = texts.take(only(firsts, run_starts(firsts))).tolist()
        rows = zip(files, formats, headings, excerpts, _documents(shard, trees), strict=True)
        return "".join(
            self._headed(file, format, heading, excerpt)
            + (self._opened(file, *document, excerpt) if format == "conllu" else "")
            + excerpt
            for file, format, heading, excerpt, document in rows
        )

    def _headed(self, file: str, format: str, heading: str, excerpt: str) -> str:
        is_first, is_same = not self._format, heading.split() == self._heading.split()
        if not is_first and (format != self._format or not (is_same or format == "conllu")):
            raise VpematchError(
                f"{self._file} and {file} differ in their format or their columns, so their "
                "sentences cannot make one file; search each kind apart"
            )
        self._file, self._format, self._heading = file, format, heading
        if is_first or is_same:
            return heading * is_first
        return heading or f"# global.columns = {' '.join(COLUMNS)}{line_end(excerpt)}"

    def _opened(self, file: str, number: int, is_opener: bool, lines: str, excerpt: str) -> str:
        """The comments of a sentence's document, if they stood on one that is left out."""
        # Without them, a file that marks no documents would run on in the last of another.
        is_new = self._document != (file, number) and (number != NONE or self._document)
        if is_new:
            self._document = file, number
        return lines.replace("\n", line_end(excerpt)) if is_new and not is_opener else ""


def _documents(shard: Shard, trees: Ints) -> list[tuple[int, bool, str]]:
    """Each tree's document's number, whether the tree opens it, and the lines that would."""
    table = shard.documents(trees)
    assert table.number is not None
    names = otherwise(ids(shard, trees)["document"], file_names(shard, trees)).tolist()
    comments = (table.comments or Strings.missing(len(trees))).map(
        lambda text: re.sub(r"(?m)^# (.*)\n?", r"# meta::\1\n", text)
    )
    lines = map("# newdoc id = {}\n{}".format, names, comments.tolist())
    is_opener = np.isin(trees, document_starts(shard.sentence_table))
    return list(zip(table.number.tolist(), is_opener.tolist(), lines, strict=True))
