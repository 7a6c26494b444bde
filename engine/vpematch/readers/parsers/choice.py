"""Choosing between the parsers, for tokens and for raw text."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from itertools import accumulate, chain, pairwise
from threading import Lock
from typing import Protocol, cast

import numpy as np

from vpematch.arrays import Ints
from vpematch.corpus.build import with_empty_trees
from vpematch.corpus.shard import Shard
from vpematch.errors import VpematchError
from vpematch.readers.base import Reader, ReadOptions
from vpematch.readers.parsers.spelling import for_parser, respelt

CHARNIAK = "charniak"
SHARD_CHARS = 300_000
"""Two seconds of spaCy's time, which an interruption loses. Packs have a fixed cost for a shard."""
CHARNIAK_SHARE = 3
"""His parser is so slow that its shards are this many times smaller."""

one_at_a_time = Lock()
"""Neither parser may be used from two threads at once."""


class Parser(Protocol):
    def version(self, name: str) -> str:
        """What the trees depend on. It does not load the parser, so that a cached run is quick."""

    def parse_tokens(self, name: str, sentences: Sequence[list[str]]) -> Shard:
        """One tree for each sentence; none is empty."""

    def parse_text(self, name: str, passages: Sequence[str]) -> Shard:
        """A file for each passage, whose words hold all its characters but the spaces, in order."""


def parser_for(options: ReadOptions) -> Parser:
    module = "charniak" if options.parser.lower() == CHARNIAK else "spacy_parser"
    return cast(Parser, import_module(f"vpematch.readers.parsers.{module}"))


def sized_for(reader: Reader, options: ReadOptions) -> Reader:
    if options.parser.lower() != CHARNIAK:
        return reader
    return replace(reader, shard_chars=reader.shard_chars // CHARNIAK_SHARE)


def parser_version(options: ReadOptions) -> str:
    return parser_for(options).version(options.parser)


def parse_sentences(
    sentences: Sequence[list[str]], file_start: Ints, options: ReadOptions
) -> Shard:
    """A tree for each sentence, with just its words; an empty one keeps its place."""
    shown = [_words_for_parser(words) for words in sentences if words]
    with one_at_a_time:
        shard = parser_for(options).parse_tokens(options.parser, shown)
    if np.diff(shard.tree_word_start).tolist() != list(map(len, shown)):
        raise VpematchError(
            f"{options.parser} changes the words or sentences that it is given; use another parser"
        )
    is_present = np.array(list(map(bool, sentences)), bool)
    return with_empty_trees(respelt(shard, chain(*sentences)), is_present, file_start)


def _words_for_parser(words: list[str]) -> list[str]:
    text, stops = for_parser(" ".join(words)), accumulate(len(word) + 1 for word in words)
    return [text[start : stop - 1] for start, stop in pairwise([0, *stops])]
