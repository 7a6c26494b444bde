"""One tokenised sentence a line, to be parsed. A sentence's number is its line."""

from collections.abc import Sequence

import numpy as np

from vpematch.corpus.build import unescape_word
from vpematch.corpus.shard import Shard
from vpematch.readers.base import Block, Reader, ReadOptions
from vpematch.readers.lines import Lines, after_last_line
from vpematch.readers.parsers import choice as parsers


def read(blocks: Sequence[Block], options: ReadOptions) -> Shard:
    lines = Lines(blocks)
    sentences = [unescape_word(line).split() for line in lines.text]
    lines.check_lengths(np.array(list(map(len, sentences)), int), np.arange(len(sentences)))
    return parsers.parse_sentences(sentences, lines.block_start, options)


READER = Reader(read, after_last_line, parsers.SHARD_CHARS, parsers.parser_version)
