"""What an input says of its words, sentences and documents, beside the trees.

Each column is declared here and nowhere else: selecting, joining and caching go by these
declarations, and so does the list of attributes that patterns can ask for.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self, TypeAlias

import numpy as np

from vpematch.arrays import NONE, Ints, pick
from vpematch.corpus.strings import Strings

Annotation: TypeAlias = "Strings | Ints"


def _attribute(kind: str) -> Any:
    """A column that patterns and expressions know by its name, as `text` or as a `number`."""
    return field(default=None, metadata={"attribute": kind})


class Table:
    """Columns of one length. One that the input lacks is None, and a missing number is NONE."""

    def columns(self) -> dict[str, Annotation]:
        return {name: column for name, column in vars(self).items() if column is not None}

    def map(self, change: Callable[[Any], Annotation]) -> Self:
        return type(self)(**{name: change(column) for name, column in self.columns().items()})

    def take(self, rows: Ints) -> Self:
        """A row that is NONE gives missing values."""
        return self.map(lambda own: own.take(rows) if isinstance(own, Strings) else pick(own, rows))

    def compact(self) -> Self:
        return self.map(lambda column: column.compact() if isinstance(column, Strings) else column)

    @classmethod
    def join(cls, parts: Sequence[Self], sizes: Sequence[int]) -> Self:
        """The rows of all parts, one after another. `sizes` says how many each has."""
        joined: dict[str, Annotation] = {}
        for name, example in {k: v for part in parts for k, v in part.columns().items()}.items():
            is_text = isinstance(example, Strings)
            pieces = [getattr(part, name) for part in parts]
            for place in (place for place, piece in enumerate(pieces) if piece is None):
                missing = Strings.missing(sizes[place])
                pieces[place] = missing if is_text else missing.codes
            joined[name] = Strings.join(pieces) if is_text else np.concatenate(pieces)
        return cls(**joined)


@dataclass(eq=False)
class WordTable(Table):
    lemma: Strings | None = _attribute("text")
    dep: Strings | None = _attribute("text")
    upos: Strings | None = _attribute("text")
    second_tag: Strings | None = _attribute("text")
    """The tagger's second choice."""
    tag_margin: "Ints | None" = _attribute("number")
    governor: "Ints | None" = None
    """A word's number in the sentence, or 0 for the root."""
    deps: Strings | None = None
    """Enhanced dependencies, as in `2:nsubj|5:nsubj`. `arcs.py` makes a table of them."""
    feats: Strings | None = None
    """As in `Case=Dat|Number=Sing`. Words share a few of these, so each is taken apart once."""
    misc: Strings | None = None
    words_left_out: "Ints | None" = None
    """How many of the input's words before it, in its sentence, `--reparse` has left out."""
    word: Strings | None = None
    """The word itself, where its leaf spells it otherwise: *saw*, for `saw-see`."""
    default_number: "Ints | None" = None
    """Its number by the default conventions, if its file has others. Older gold goes by this."""
    start_char: "Ints | None" = None
    end_char: "Ints | None" = None
    multiword: Strings | None = _attribute("text")
    """The form of the multiword token that starts with this word: *im*, for *in dem*."""
    multiword_end: "Ints | None" = None
    """The number of that token's last word."""
    chunk: Strings | None = None
    """The chunk tag in input that comes chunked, whose chunks then stand as they are."""

    # The rest is what a writer needs in order to give the input back.
    form: Strings | None = None
    """As the input spells it, if some word is spelt otherwise in the tree."""
    xpos: Strings | None = None
    deprel: Strings | None = None
    """As the input spells it, if `dep` is the relation of the parser that wrote the file."""
    rows_before: Strings | None = None
    """CoNLL-U's lines for multiword tokens and empty nodes."""
    row: Strings | None = None
    """The word's line in an IOB file."""


@dataclass(eq=False)
class SentenceTable(Table):
    id: Strings | None = None
    comments: Strings | None = None
    """The sentence's metadata, as lines of `# name = value`."""
    listed: Strings | None = None
    """The same from tables beside the corpus, which is never written out or cached."""
    opens_document: "Ints | None" = None
    """1 for each sentence that has a row in the table of documents."""
    last_rows: Strings | None = None
    """CoNLL-U's lines for empty nodes after the last word."""
    conventions: Strings | None = None
    """Unless they are the default: a bundled table's name, or the text of a user's table."""

    # The first sentence of each excerpt of raw text has these; see `readers/source.py`.
    source: Strings | None = None
    text_start: "Ints | None" = None
    text_end: "Ints | None" = None
    quoting: Strings | None = None
    first_char: "Ints | None" = None


@dataclass(eq=False)
class DocumentTable(Table):
    """The documents that start in a shard, where the input marks any.

    `Shard.documents` finds the one that a sentence is in, wherever that started.
    """

    id: Strings | None = None
    comments: Strings | None = None
    """The metadata of the whole document, in the same form as a sentence's."""
    heading: Strings | None = None
    """The line that opens it in a file of columns."""
    number: "Ints | None" = None
    """In its file, from 1. It depends on the shards before, so `Shard.documents` adds it."""


@dataclass(eq=False)
class FileTable(Table):
    source: Strings | None = None
    """The raw text of a file that has no sentence here to hold it, such as a table's header."""


TABLES: dict[str, type[Table]] = {
    "word_table": WordTable,
    "sentence_table": SentenceTable,
    "document_table": DocumentTable,
    "file_table": FileTable,
}
"""By their names in a shard."""
WORD_ATTRIBUTES: dict[str, str] = {
    column.name: column.metadata["attribute"] for column in fields(WordTable) if column.metadata
}


def document_starts(sentences: SentenceTable) -> Ints:
    """Each document's first sentence."""
    opens = sentences.opens_document
    return np.zeros(0, np.intp) if opens is None else (opens != NONE).nonzero()[0]
