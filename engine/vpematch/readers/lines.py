"""What the formats that go line by line share: lines, sentences, and reporting bad rows."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from io import StringIO
from itertools import islice

import numpy as np

from vpematch import limits
from vpematch.arrays import Ints, Mask, offsets
from vpematch.corpus.labels import passing
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.corpus.tables import load_table
from vpematch.errors import InputError, LimitError
from vpematch.once import once
from vpematch.readers.base import USUAL_REACH, Block, ReadOptions

LINE_END = r"(?>\r\n|\r|\n)"
LINE = rf"[^\r\n]*+{LINE_END}|[^\r\n]++"
BLANK_LINE = rf"{LINE_END}[^\S\r\n]*+{LINE_END}"
is_markup = re.compile(r"\s*+<[/?!]?[A-Za-z-][^<>]*+>\s*+").fullmatch
"""An XML tag with a line to itself."""


class BadLines(Exception):
    def __init__(self, lines: Ints, reason: str) -> None:
        self.lines, self.reason = lines, reason


def refuse(lines: Ints, reason: str) -> None:
    if len(lines):
        raise BadLines(lines, reason)


def with_plain_ends(text: str) -> str:
    """With LF after every line. A form feed or the like ends none."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Files that were joined end to end have a byte-order mark at each seam.
    if "\ufeff" in text:
        text = text.removeprefix("\ufeff").replace("\n\ufeff", "\n")
    return text + "\n" if text and not text.endswith("\n") else text


def lines_with_ends(text: str) -> list[str]:
    return StringIO(text, newline="").readlines()


def split_lines(text: str) -> list[str]:
    return with_plain_ends(text).split("\n")[:-1]


class Lines:
    """The lines of several blocks, numbered from 0 across them all."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._parts = [with_plain_ends(block.text) for block in blocks]
        self.blocks = blocks
        self.block_start = offsets(np.array([part.count("\n") for part in self._parts], int))
        self.block_of = np.repeat(np.arange(len(blocks)), np.diff(self.block_start))

    @once
    def text(self) -> list[str]:
        """A reader may rewrite lines here."""
        return "".join(self._parts).split("\n")[:-1]

    @property
    def is_split(self) -> bool:
        """Whether `text` has been asked for, and so may have been rewritten."""
        return "text" in vars(self)

    def whole(self) -> str:
        """As one string, with any lines that have been rewritten."""
        return "\n".join([*self.text, ""]) if self.is_split else "".join(self._parts)

    def place(self, line: int) -> str:
        block = self.blocks[self.block_of[line]]
        return f"{block.file}:{block.first_line + line - self.block_start[self.block_of[line]]}"

    def paragraphs(self, is_blank: Mask) -> Ints:
        """A number for each line, which changes after a blank line and in a new block."""
        numbers: Ints = np.cumsum(is_blank) + self.block_of
        return numbers

    def check_lengths(self, sizes: Ints, first_lines: Ints) -> None:
        if sizes.max(initial=0) > limits.SENTENCE_WORDS:
            raise LimitError(
                f"{self.place(first_lines[sizes.argmax()])}: this sentence is past the limit "
                f"of {limits.SENTENCE_WORDS:,} words"
            )

    def read_sound(
        self, read: Callable[[Mask], Shard], sentence: Ints, options: ReadOptions
    ) -> Shard:
        """`read` is told which lines to use. With --skip-bad, bad sentences are left empty."""
        sound, notes = np.ones(len(self.block_of), bool), Counter[str]()
        while True:
            try:
                shard = read(sound)
            except BadLines as fault:
                if not options.skip_bad:
                    hint = "--skip-bad leaves such sentences out"
                    place = self.place(fault.lines.min())
                    raise InputError(f"{place}: {fault.reason} ({hint})") from None
                bad, first = np.unique(sentence.take(fault.lines), return_index=True)
                sound &= ~np.isin(sentence, bad)
                files = (
                    self.blocks[block].file for block in self.block_of.take(fault.lines[first])
                )
                notes.update(f"bad sentences skipped in {file}" for file in files)
            else:
                shard.notes |= notes
                return shard


def after_stops(words: Strings) -> Mask:
    """Which words begin a sentence, where only punctuation tells."""
    marks = load_table("columns")["sentences"]
    is_stop = passing(words, re.compile(marks["stops"]).fullmatch)
    is_closer = passing(words, re.compile(marks["closers"]).fullmatch)
    others = np.flatnonzero(~is_closer)
    starts = np.zeros(len(words), bool)
    starts[others[1:]] = is_stop.take(others[:-1])
    return starts & ~is_stop


def before_last_sentence(text: str, first_lines: Callable[[Lines], Ints], opening: str) -> int:
    """A place to cut that the reader itself finds: `first_lines` are those that begin sentences."""
    stop = after_last_line(text)
    for start in dict.fromkeys((after_last_line(text[: max(stop - USUAL_REACH, 0)]), 0)):
        end = text[start:stop]
        # The first sentence may have begun earlier.
        if len(found := first_lines(Lines([Block("", end, file_opening=opening)]))) > 1:
            line_ends = re.finditer(LINE_END, end)
            return start + next(islice(line_ends, found[-1] - 1, None)).end()
    return 0


def after_last(pattern: str, text: str) -> int:
    """The end of the pattern's last match, or 0. A final CR may be half of a line end."""
    found = re.match(f"(?s:.*){pattern}", text.removesuffix("\r"))
    return found.end() if found else 0


def after_last_line(text: str, _opening: str = "") -> int:
    return after_last(LINE_END, text)


def after_last_blank_line(text: str, _opening: str = "") -> int:
    return after_last(BLANK_LINE, text)
