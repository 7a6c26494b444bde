"""Gold that a treebank query gives: the first words of its matches, in the reparsed text."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from vpematch.api.label_file import guarded
from vpematch.api.results import Results
from vpematch.api.searched import Searched
from vpematch.corpus.strings import Strings
from vpematch.errors import InputError
from vpematch.escapes import counted
from vpematch.learn.documents import find_documents
from vpematch.learn.gold import Gold
from vpematch.learn.gold_file import PLACE_COLUMNS, read_gold_file
from vpematch.learn.gold_numbering import NUMBERING, WORDS

GOLD_FILE = "labels.tsv"


class PatternGold(Gold):
    """It is in no file, but its `text` is that of one."""

    def __init__(self, pattern: str, matches: Results, reparsed: Searched) -> None:
        super().__init__()
        table = matches.table("file", "sentence", "token", "end")
        if not table.get("file"):
            raise InputError("the pattern matches nowhere, so there is nothing to learn from")
        if empty := sum(map(int.__gt__, table["token"], table["end"])):
            reparsed.tell(
                f"{counted(empty, 'match', 'matches')} of no words, each labelled at the next word"
            )
        rows = io.StringIO()
        writer = csv.writer(rows, delimiter="\t", lineterminator="\n")
        writer.writerow([*PLACE_COLUMNS, "word", NUMBERING])
        writer.writerows(_rows(table["file"], table["sentence"], table["token"], reparsed))
        self.pattern, self.text = pattern, rows.getvalue()
        self._tables.append(read_gold_file(Path(GOLD_FILE), self.text.split("\n")))


def _rows(
    files: list[str], sentences: list[int], tokens: list[int], reparsed: Searched
) -> Iterator[list[object]]:
    """For each match, the first word from its place on that the parser got, or else the last."""
    names, [documents] = Strings.of(files), find_documents([reparsed.stream])
    wanted, tokens_wanted = names.codes.astype(np.int64) << 32 | sentences, np.array(tokens)
    for shard in reparsed.stream.shards():
        own = np.array([names.code(file) for file in shard.files], np.int64)
        keys = own.take(shard.file_of) << 32 | shard.sentence_of
        worded = np.flatnonzero(np.diff(shard.tree_word_start))
        worded = worded.take(np.argsort(keys.take(worded), kind="stable"))
        here = np.isin(wanted, keys.take(worded))
        trees = worded.take(keys.take(worded).searchsorted(wanted[here]))
        every, tree_of = np.arange(len(shard.words)), shard.tree_of.take(shard.words)
        numbers = shard.word_numbers(tree_of, every, every + 1)[0]
        places = tree_of.astype(np.int64) << 32 | numbers
        words = places.searchsorted(trees.astype(np.int64) << 32 | tokens_wanted[here])
        words = np.unique(np.minimum(words, shard.tree_word_start.take(trees + 1) - 1))
        short = [guarded(documents.short_name(file)) for file in shard.files]
        for word, form in zip(words.tolist(), shard.forms.take(words).tolist(), strict=True):
            tree = tree_of[word]
            place = short[shard.file_of[tree]], shard.sentence_of[tree], numbers[word]
            yield [*place, guarded(form), WORDS]
