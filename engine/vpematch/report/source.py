"""The sentences that have a match, as they stand in the input: a corpus of the same format."""

import numpy as np

from vpematch.arrays import NONE, Ints, distinct, only, run_starts
from vpematch.corpus.labels import passing
from vpematch.corpus.metadata import document_numbers, file_names
from vpematch.corpus.schema import document_starts
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.errors import VpematchError
from vpematch.readers.dependencies.plus import COLUMNS
from vpematch.readers.excerpts import excerpts_of, line_end
from vpematch.report.batch import Batch, spans_of
from vpematch.report.conllu import headings
from vpematch.report.text_columns import of_strings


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
        headers, formats = (column.take(trees).tolist() for column in others)
        if "" in formats:
            raise VpematchError(
                f"{files[formats.index('')]}: its sentences cannot be given as they stand, as it "
                "came as Python objects or is too irregular; use --to brackets or --to conllu"
            )
        own = only(np.arange(shard.tree_count), passing(texts, bool))
        firsts = np.maximum.accumulate(own).take(trees)
        excerpts = texts.take(only(firsts, run_starts(firsts))).tolist()
        documents = _documents(shard, trees, "conllu" in formats)
        rows = zip(files, formats, headers, excerpts, documents, strict=True)
        return "".join(
            self._headed(file, format, heading, excerpt)
            + self._opened(file, *document, excerpt)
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
        """The lines that open a sentence's document, if they stood on one that is left out."""
        # Without them, a file that marks no documents would run on in the last of another.
        is_new = self._document != (file, number) and (number != NONE or self._document)
        if is_new:
            self._document = file, number
        return lines.replace("\n", line_end(excerpt)) if is_new and not is_opener else ""


def _documents(shard: Shard, trees: Ints, is_conllu: bool) -> list[tuple[int, bool, str]]:
    """Each tree's document's number, whether the tree opens it, and the lines that would."""
    own = shard.documents(trees).heading or Strings.missing(len(trees))
    lines = np.where(is_conllu, headings(shard, trees), of_strings(own, "{}\n".format))
    is_opener = np.isin(trees, document_starts(shard.sentence_table))
    numbers = document_numbers(shard, trees).tolist()
    return list(zip(numbers, is_opener.tolist(), lines.tolist(), strict=True))
