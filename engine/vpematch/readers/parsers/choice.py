"""Choosing between the parsers, for tokens and for raw text."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib import import_module
from threading import Lock
from typing import Protocol, cast

from vpematch.corpus.build import narrowed
from vpematch.corpus.labels import overlay
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.readers.base import ReadOptions

CHARNIAK = "charniak"
SHARD_CHARS = 100_000
"""A few seconds of parsing, which is all that an interruption loses."""
FAILED = "sentences that could not be parsed, kept as flat trees"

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


def parser_version(options: ReadOptions) -> str:
    return parser_for(options).version(options.parser)


def plain_quotes(text: str) -> str:
    """The parsers learnt from text with straight quotes. The length stays the same."""
    for curly, straight in ('“"', '”"', "‘'", "’'"):
        text = text.replace(curly, straight)
    return text


def respelt(shard: Shard, words: Iterable[str]) -> Shard:
    """With the words as the user wrote them, in place of what the parser was given."""
    label = overlay(shard.label, shard.words, Strings.of(words)).compact()
    return replace(shard, label=narrowed(label))
