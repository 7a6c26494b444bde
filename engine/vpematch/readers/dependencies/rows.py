"""Telling apart the lines of CoNLL-U: rows, comments, and the sentences that they belong to."""

from collections.abc import Iterator
from itertools import pairwise, repeat

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, end_to_end, only, places_in, run_starts
from vpematch.corpus.strings import Strings
from vpematch.readers.brackets.labels import KEY_BYTES, label_keys, number_labels
from vpematch.readers.dependencies.plus import COLUMNS, standardise
from vpematch.readers.lines import Lines

TAB, NEWLINE, HASH, ZERO, SPACE, TILDE = b"\t\n#0 ~"


class Cells:
    """Lines as bytes, cut at their tabs."""

    def __init__(self, lines: Lines) -> None:
        self._bytes = lines.whole().encode(errors="surrogatepass")
        self._letters = bytearray(len(self._bytes) + 2 * KEY_BYTES)
        self._letters[: len(self._bytes)] = self._bytes
        letters = np.frombuffer(self._letters, np.uint8)
        ends = np.flatnonzero(letters - TAB <= NEWLINE - TAB)
        self._starts = end_to_end(0, ends + 1)
        self._firsts = end_to_end(0, np.flatnonzero(letters.take(ends) == NEWLINE) + 1)
        self.width = np.diff(self._firsts)
        self.initial = letters.take(self._starts.take(self._firsts[:-1]))
        """Each line's first byte, which is NEWLINE if it is empty."""
        letters[ends] = 0

    def column(self, lines: Ints, place: int) -> Strings:
        starts = self._starts.take(self._firsts.take(lines) + place)
        codes, cells = number_labels(self._letters, starts, *label_keys(self._letters, starts))
        return Strings.of(_decoded(cells)).at(codes)

    def opening(self, lines: Ints, prefix: str) -> Ints:
        """Those of the lines that start so."""
        letters, starts = np.frombuffer(self._letters, np.uint8), self._start_of(lines)
        for place, letter in enumerate(prefix.encode()):
            kept = np.flatnonzero(letters.take(starts + place) == letter)
            lines, starts = lines.take(kept), starts.take(kept)
        return lines

    def joined(self, lines: Ints, is_first: Mask) -> Iterator[str]:
        """The text of each group of lines, without the white space at their ends."""
        starts, stops = self._start_of(lines), self._start_of(lines + 1) - 1
        last = np.frombuffer(self._letters, np.uint8).take(stops - 1)
        # Neighbours are cut out together, unless there may be something to strip between them.
        opens_run = is_first.copy()
        opens_run[1:] |= (np.diff(lines) > 1) | (last <= SPACE)[:-1] | (last > TILDE)[:-1]
        slices = map(slice, starts[opens_run].tolist(), stops[np.roll(opens_run, -1)].tolist())
        pieces = map(self._bytes.__getitem__, slices)
        runs = list(map(str.rstrip, map(str, pieces, repeat("utf-8"), repeat("surrogatepass"))))
        firsts = np.flatnonzero(is_first[opens_run]).tolist()
        return ("\n".join(runs[a:b]) for a, b in pairwise([*firsts, None]))

    def _start_of(self, lines: Ints) -> Ints:
        return self._starts.take(self._firsts.take(lines))


def _decoded(pieces: list[bytes]) -> list[str]:
    return b"\n".join([*pieces, b""]).decode(errors="surrogatepass").split("\n")[:-1]


class SentenceLines:
    def __init__(self, lines: Lines) -> None:
        self.lines, cells = lines, Cells(lines)
        standardise(lines, _with_other_columns(lines, cells))
        cells = Cells(lines) if lines.is_split else cells
        suspect = (cells.width != len(COLUMNS)) | (cells.initial - ZERO > 9)
        untidy = np.flatnonzero(suspect & (cells.initial != HASH) & (cells.initial != NEWLINE))
        for line in untidy.tolist():
            lines.text[line] = _tidied(lines.text[line])
        self.cells = cells = Cells(lines) if len(untidy) else cells
        is_blank = cells.initial == NEWLINE
        self.is_row = (cells.initial != HASH) & ~is_blank
        self.is_whole = cells.width == len(COLUMNS)
        self.comments = np.flatnonzero(cells.initial == HASH)
        self.paragraph = lines.paragraphs(is_blank)
        # Comments alone are a sentence only if they say so; a file's header is none.
        counted = self.is_row.copy()
        counted[self.comments_opening("# sent_id")] = True
        members = np.flatnonzero(counted)
        self.first_lines = members[run_starts(self.paragraph.take(members))]
        self.file_start = self.first_lines.searchsorted(lines.block_start)

    def comments_opening(self, prefix: str) -> Ints:
        return self.cells.opening(self.comments, prefix)

    def columns(self, rows: Ints) -> dict[str, Strings]:
        """By their names in lower case."""
        return {name.lower(): self.cells.column(rows, n) for n, name in enumerate(COLUMNS)}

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
        is_first = run_starts(owners)
        return Strings.of(self.cells.joined(lines, is_first)).take(
            places_in(owners[is_first], count)
        )


def _with_other_columns(lines: Lines, cells: Cells) -> list[int]:
    """The blocks that may have them. A look at every opening would be slow on small files."""
    wide = set(lines.block_of[cells.width > len(COLUMNS)].tolist())
    return [
        number
        for number, block in enumerate(lines.blocks)
        if number in wide or block.file_opening or "global.columns" in block.text
    ]


def _tidied(line: str) -> str:
    """Without stray white space at its ends, and with tabs if an editor made spaces of them."""
    line = line.strip()
    cells = line.split()
    return "\t".join(cells) if len(cells) == len(COLUMNS) and line[0].isdigit() else line
