"""A record on each line. Its id is its line's number, so blank lines count."""

import re
from collections.abc import Iterator

from vpematch.readers.base import Block, ReadOptions
from vpematch.readers.lines import LINE
from vpematch.readers.records.record import RawRecord, reader_of


def _entries(block: Block, _options: ReadOptions) -> Iterator[RawRecord]:
    for line in re.finditer(LINE, block.text):
        text = line[0].rstrip("\r\n")
        yield RawRecord(line.start(), text, line.start(), line.start() + len(text))


READER = reader_of(_entries)
