"""What every reader takes and gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vpematch.arrays import Ints
from vpematch.corpus.shard import Shard

OPENING_CHARS = 16_000
"""So much of a file's start tells its format and its layout."""
USUAL_REACH = 50_000
"""Nearly every sentence, tree and comment is shorter than this."""


@dataclass(frozen=True)
class Block:
    """A whole file or a run of its sentences, decoded, with line ends as they were."""

    file: str
    text: str
    first_line: int = 1
    first_char: int = 0
    file_opening: str = ""
    """Given only with a stretch of a long file; see `opening`."""
    mark: str = ""
    """The byte-order mark that stood before it, which is no part of the text."""
    first_bytes: bytes = b""
    """Enough of the file's start to tell any encoding's byte order."""

    @property
    def opening(self) -> str:
        """The start of the file. A layout told from this is the same wherever the file is cut."""
        return self.file_opening or self.text[:OPENING_CHARS]


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    """A name from `readers.FORMATS`; None leaves it to the extension and the content."""
    encoding: str = "utf-8-sig"
    skip_bad: bool = False
    parser: str = "en_core_web_sm"
    """For tokens and raw text: a spaCy model's name or folder, or `charniak`."""
    reparse: bool = False
    """Whether the parser gets the words of annotated input too."""
    text_column: str | None = None
    id_column: str | None = None
    """For records; None leaves it to the usual names."""
    conventions: str | None = None
    """For bracketed trees: a bundled table's name or a table's text. None goes by each file."""


class FileText(NamedTuple):
    """A shard's stretch of one file, and how it was read. Whatever gives input back starts here."""

    block: Block
    format: str
    options: ReadOptions


@dataclass(frozen=True)
class Reader:
    read: Callable[[Sequence[Block], ReadOptions], Shard]
    """Gives one shard, with an entry in `file_start` for each block."""
    last_break: Callable[[str, str], int]
    """From a stretch of a long file, and the file's opening: the last offset at which the stretch
    may be cut off, or 0 if there is none."""
    shard_chars: int = 4_000_000
    """About how much text makes a shard."""
    parser_version: Callable[[ReadOptions], str] | None = None
    """For readers that run a parser: what else the trees depend on, for the cache's key."""
    recognises: Callable[[str], bool] = lambda _opening: False
    """For formats that a signature in grammars/formats.toml cannot describe."""
    last_break_with: Callable[[ReadOptions, str, str], int] | None = None
    """Takes the place of `last_break` where the options bear on it."""
    cuts_bytes: bool = False
    """Whether `last_break` looks only at ASCII, and nothing needs a block's offset in characters.
    Then UTF-8 can be cut before it is decoded."""


def as_letters(text: str) -> Ints:
    """A byte for each character, right for Latin-1: arrays count faster than `str.count` does."""
    return np.frombuffer(text.encode("latin-1", "replace"), np.uint8)


def count_line_ends(text: str) -> int:
    """LF, CRLF and a lone CR each end a line."""
    letters = as_letters(text)
    if "\r" not in text:
        return int(np.count_nonzero(letters == ord("\n")))
    feeds, returns = letters == ord("\n"), letters == ord("\r")
    return int(np.count_nonzero(feeds | returns) - np.count_nonzero(returns[:-1] & feeds[1:]))
