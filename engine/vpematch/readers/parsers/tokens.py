"""One tokenised sentence a line, to be parsed. A sentence's number is its line."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from vpematch.arrays import offsets
from vpematch.corpus.build import unescape_word
from vpematch.corpus.shard import Shard
from vpematch.readers.base import Block, Reader, ReadOptions
from vpematch.readers.lines import Lines, after_last_line
from vpematch.readers.parsers import choice as parsers


def read(blocks: Sequence[Block], options: ReadOptions) -> Shard:
    lines = Lines(blocks)
    sentences = [unescape_word(line).split() for line in lines.text]
    sizes = np.array(list(map(len, sentences)), int)
    lines.check_lengths(sizes, np.arange(len(sizes)))
    plain = [list(map(parsers.plain_quotes, words)) for words in sentences if words]
    with parsers.one_at_a_time:
        shard = parsers.parser_for(options).parse_tokens(options.parser, plain)
    shard = parsers.respelt(shard, chain.from_iterable(sentences))
    tree_start = shard.tree_start.take(offsets(sizes > 0))
    return replace(shard, tree_start=tree_start, file_start=lines.block_start)


READER = Reader(read, after_last_line, parsers.SHARD_CHARS, parsers.parser_version)
