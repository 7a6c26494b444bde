"""A run of trees as columns, one row for each node, in preorder."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, offsets, only, pick, places_in
from vpematch.corpus.conventions import Conventions, families
from vpematch.corpus.schema import (
    DocumentTable,
    FileTable,
    SentenceTable,
    WordTable,
    document_starts,
)
from vpematch.corpus.strings import Strings
from vpematch.corpus.words import word_mask
from vpematch.once import once


@dataclass(eq=False)
class Shard:
    """Nodes, words, trees and files are each numbered from 0 across the shard.

    Words are leaves, as in Tregex. Node a dominates node b when `a < b < end[a]`. A tree may have
    no nodes (a failed parse, a skipped tree), so that a sentence's number is just its place.
    """

    label: Strings
    parent: Ints
    """NONE for a root."""
    end: Ints
    """One past the node's last descendant."""
    tree_start: Ints
    """Each tree's first node, and then the number of nodes."""
    file_start: Ints
    """Each file's first tree, and then the number of trees."""
    files: tuple[str, ...] = ()
    first_sentence: int = 1
    """The first tree's number in its file: above 1 where a long file runs on from another shard."""
    lead: int = 0
    """How many of the first trees belong to the shard before, and are here as context only."""
    serial: int = 0
    """Tells it from a shard with the same names of files, since a corpus may repeat a name."""
    word_table: WordTable = field(default_factory=WordTable)
    sentence_table: SentenceTable = field(default_factory=SentenceTable)
    document_table: DocumentTable = field(default_factory=DocumentTable)
    file_table: FileTable = field(default_factory=FileTable)
    open_document: DocumentTable = field(default_factory=DocumentTable)
    """One row: the document that runs on from the shard before, if any does."""
    notes: dict[str, int] = field(default_factory=dict)
    """Things to tell the user, each with how often it happened."""
    texts: tuple[Any, ...] = ()
    """On request, or if it was read from a string: a `readers.base.FileText` for each file."""
    source: "Shard | None" = None
    """For a view: the shard that it shows, which has the same trees and words."""
    origin: "Ints | None" = None
    """For a view: the node of `source` that each node stands for."""

    def __len__(self) -> int:
        return len(self.parent)

    def __getstate__(self) -> dict[str, Any]:
        """A copy, since another thread may derive a column while this one pickles."""
        return vars(self).copy()

    @property
    def tree_count(self) -> int:
        return len(self.tree_start) - 1

    @once
    def is_leaf(self) -> Mask:
        leaf: Mask = self.end == np.arange(1, len(self) + 1, dtype=self.end.dtype)
        return leaf

    @once
    def leaves(self) -> Ints:
        return self.is_leaf.nonzero()[0]

    @once
    def leaves_before(self) -> Ints:
        return offsets(self.is_leaf)

    @once
    def families(self) -> list[tuple[Conventions, Mask]]:
        """The conventions that its trees follow, each with those trees."""
        return list(families(self.sentence_table.conventions or Strings.missing(self.tree_count)))

    @once
    def is_word(self) -> Mask:
        """Leaves, except empty elements and whatever else the conventions set apart."""
        word = self.is_leaf
        for table, trees in self.families:
            own = word_mask(self.label, self.parent, self.end, self.is_leaf, table)
            word = own if trees.all() else np.where(trees.take(self.tree_of), own, word)
        return word

    @once
    def words(self) -> Ints:
        """Each word's node."""
        return self.is_word.nonzero()[0]

    @once
    def words_before(self) -> Ints:
        """For each node, and one past the last: how many words come before it."""
        return offsets(self.is_word)

    @once
    def tree_word_start(self) -> Ints:
        """Each tree's first word, and then the number of words."""
        return self.words_before.take(self.tree_start)

    @once
    def tree_of(self) -> Ints:
        """Each node's tree."""
        return np.repeat(np.arange(self.tree_count, dtype=np.int32), np.diff(self.tree_start))

    @once
    def file_of(self) -> Ints:
        """Each tree's file."""
        return np.repeat(np.arange(len(self.file_start) - 1), np.diff(self.file_start))

    @once
    def sentence_of(self) -> Ints:
        """Each tree's number in its file, from 1."""
        first = np.where(self.file_of == 0, self.first_sentence, 1)
        numbers: Ints = np.arange(self.tree_count) - self.file_start.take(self.file_of) + first
        return numbers

    @once
    def forms(self) -> Strings:
        """Each word as text. Its leaf's label may hold more, such as a lemma."""
        leaves, own = self.label.take(self.words), self.word_table.word
        if own is None:
            return leaves
        rows = np.arange(len(own))
        return Strings.join([leaves, own]).take(rows + len(own) * (own.codes != NONE))

    @once
    def tags(self) -> Strings:
        """Each word's tag: the label of the node above it."""
        return self.label.take(self.parent.take(self.words))

    @once
    def document_start(self) -> Ints:
        """For each tree, the first one here of its document. Nothing may reach back past that.

        A file that marks no documents is one.
        """
        firsts, starts = self.file_start.take(self.file_of), document_starts(self.sentence_table)
        firsts[starts] = starts
        return np.maximum.accumulate(firsts)

    @property
    def has_documents(self) -> bool:
        """Whether any tree is in a document that the input marks."""
        return self._runs_on > 0 or len(document_starts(self.sentence_table)) > 0

    @property
    def _runs_on(self) -> int:
        """The number of the open document, or 0."""
        number = self.open_document.number
        return 0 if number is None else max(int(number[0]), 0)

    def documents(self, trees: Ints) -> DocumentTable:
        """A row for each of these trees: its document's, or missing values if it is in none."""
        starts = document_starts(self.sentence_table)
        table = DocumentTable.join([self.open_document, self.document_table], [1, len(starts)])
        files = pick(self.file_of, trees)
        rows = starts.searchsorted(trees, "right")
        in_file = rows - starts.searchsorted(self.file_start.take(files))
        numbers = in_file + self._runs_on * (files == 0)
        is_in_one = (numbers > 0) & (trees != NONE)
        return replace(table.take(only(rows, is_in_one)), number=only(numbers, is_in_one))

    def document_before(self, tree: int) -> DocumentTable:
        """The `open_document` of a shard that takes up this one's file at that tree."""
        return self.documents(np.array([tree - 1])).compact() if tree else self.open_document

    def word_span(self, nodes: Ints) -> tuple[Ints, Ints]:
        """Each node's first word, and one past its last."""
        return self.words_before.take(nodes), self.words_before.take(self.end.take(nodes))

    def word_numbers(self, trees: Ints, start: Ints, stop: Ints) -> tuple[Ints, Ints]:
        """The numbers that the first and last word of each span have in the input's sentence."""
        first = self.tree_word_start.take(trees)
        token, end = start - first + 1, stop - first
        if (left_out := self.word_table.words_left_out) is not None:
            token = token + pick(left_out, only(start, start < stop)).clip(0)
            end = end + pick(left_out, only(stop - 1, start < stop)).clip(0)
        return token, end

    def numbered_words(self, tree: int) -> Ints:
        """The word that has each number in the sentence, from 1; NONE where it was left out."""
        words = np.arange(*self.tree_word_start[tree : tree + 2])
        numbers = self.word_numbers(np.array([tree]), words, words + 1)[0]
        return pick(words, places_in(numbers - 1, numbers.max(initial=0)))

    def original(self, nodes: Ints) -> "tuple[Shard, Ints]":
        """The input's own shard, and the nodes there that these stand for."""
        if self.source is None or self.origin is None:
            return self, nodes
        return self.source.original(pick(self.origin, nodes))
