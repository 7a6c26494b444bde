"""Telling apart the lines of CoNLL-U: rows, comments, and the sentences that they belong to."""

from itertools import compress, islice, pairwise, repeat

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, only, run_starts
from vpematch.corpus.labels import overlay
from vpematch.corpus.strings import Coder, Strings
from vpematch.readers.dependencies.plus import COLUMNS, standardise
from vpematch.readers.lines import Lines

ROWS_AT_ONCE = 1_000
"""Few enough for their cells to stay in the processor's cache."""


class SentenceLines:
    def __init__(self, lines: Lines) -> None:
        standardise(lines)
        self.lines, text = lines, lines.text
        tabs = np.fromiter(map(str.count, text, repeat("\t")), np.int32, len(text))
        initial = np.array(text, "U1")
        suspect = (tabs != len(COLUMNS) - 1) | ~np.strings.isdigit(initial)
        for line in np.flatnonzero(suspect & (initial != "#") & (initial != "")).tolist():
            text[line] = _tidied(text[line])
            tabs[line], initial[line] = text[line].count("\t"), text[line][:1]
        self.is_row = (initial != "#") & (initial != "")
        self.is_whole = tabs == len(COLUMNS) - 1
        self.comments = np.flatnonzero(initial == "#")
        self._comment_starts = np.array([text[line] for line in self.comments.tolist()], "U32")
        self.paragraph = lines.paragraphs(initial == "")
        # Comments alone are a sentence only if they say so; a file's header is none.
        counted = self.is_row.copy()
        counted[self.comments_opening("# sent_id")] = True
        members = np.flatnonzero(counted)
        self.first_lines = members[run_starts(self.paragraph.take(members))]
        self.file_start = self.first_lines.searchsorted(lines.block_start)

    def comments_opening(self, prefix: str) -> Ints:
        return self.comments.compress(np.strings.startswith(self._comment_starts, prefix))

    def columns(self, is_row: Mask) -> dict[str, Strings]:
        """By their names in lower case."""
        rows, coders = compress(self.lines.text, is_row.tolist()), [Coder() for _ in COLUMNS]
        while some := "\t".join(islice(rows, ROWS_AT_ONCE)):
            cells = some.split("\t")
            for place, coder in enumerate(coders):
                coder.add(cells[place :: len(COLUMNS)])
        return {name.lower(): own.strings() for name, own in zip(COLUMNS, coders, strict=True)}

    def sentence_of(self, lines: Ints) -> Ints:
        """A header goes with the sentence below it; what ends a file, with its last sentence."""
        block = self.lines.block_of.take(lines)
        below = self.paragraph.take(self.first_lines).searchsorted(self.paragraph.take(lines))
        sentence = np.minimum(below, self.file_start.take(block + 1) - 1)
        return only(sentence, sentence >= self.file_start.take(block))

    def count(self, prefix: str) -> Ints:
        """How many of each sentence's comments start so."""
        owners = self.sentence_of(self.comments_opening(prefix))
        return np.bincount(owners[owners != NONE], minlength=len(self.first_lines))

    def gathered(self, lines: Ints, owners: Ints, count: int) -> Strings:
        """For each of `count` owners: its lines, if it has any. The owners are in order."""
        lines, owners = lines[owners != NONE], owners[owners != NONE]
        starts = np.flatnonzero(run_starts(owners))
        text = [self.lines.text[line].rstrip() for line in lines.tolist()]
        joined = Strings.of("\n".join(text[a:b]) for a, b in pairwise([*starts.tolist(), None]))
        return overlay(Strings.missing(count), owners.take(starts), joined)


def _tidied(line: str) -> str:
    """Without stray white space at its ends, and with tabs if an editor made spaces of them."""
    line = line.strip()
    cells = line.split()
    return "\t".join(cells) if len(cells) == len(COLUMNS) and line[0].isdigit() else line
