"""Raw text, to be parsed. A blank line or a list item ends a paragraph; a line end is a space."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from vpematch.arrays import Ints, offsets
from vpematch.corpus.shard import Shard
from vpematch.corpus.tables import load_table
from vpematch.readers.base import Block, Reader, ReadOptions
from vpematch.readers.lines import BLANK_LINE, after_last, after_last_blank_line
from vpematch.readers.parsers import choice as parsers
from vpematch.readers.parsers.spelling import for_parser, respelt
from vpematch.readers.source import Excerpt, with_source

PASSAGE_CHARS = 4_000
"""A longer paragraph is parsed in parts, as a parser's memory grows with what it is given."""
SENTENCE_END = r"""[^\W\d_]{2}(?<![A-Z][a-z])(?<!Mrs)[.?!]["'”’)]*+\s++(?=["'“‘(]*[A-Z])"""
BEFORE_HEADING = r"[\r\n](?=[ \t]*+#{1,6} )"
BEFORE_LIST_ITEM = r"[\r\n](?=[ \t]*+(?:[-*+•]|\d\d?[.)]) )"
FINAL_PRONOUN = r"(\b[a-z]+\s+I)\."
"""Tokenizers take the end of "so do I." for an initial."""


def read(blocks: Sequence[Block], options: ReadOptions) -> Shard:
    passages = [list(_passages(block.text)) for block in blocks]
    with parsers.one_at_a_time:
        shard = parsers.parser_for(options).parse_text(options.parser, list(chain(*passages)))
    file_start = shard.file_start.take(offsets(np.array(list(map(len, passages)), int)))
    # The words hold all that is not white space, so their lengths say where each one is.
    lengths = np.array(list(map(len, shard.label.vocabulary)), int)
    bounds = offsets(lengths.take(shard.label.codes.take(shard.words)))
    places = _solid_places(blocks)
    shard.word_table.start_char = places.take(bounds[:-1])
    shard.word_table.end_char = places.take(bounds[1:] - 1) + 1
    solid = "".join("".join(block.text.split()) for block in blocks)
    spellings = map(solid.__getitem__, map(slice, bounds.tolist(), bounds[1:].tolist()))
    shard = replace(respelt(shard, spellings), file_start=file_start)
    excerpts = list(map(Excerpt.whole, blocks))
    return with_source(shard, blocks, excerpts, file_start)


def _passages(text: str) -> Iterator[str]:
    text = re.sub(load_table("informal")["set_apart"], r" \g<0> ", text)
    paragraphs = re.split(rf"{BLANK_LINE}|[\f\u2029]|{BEFORE_HEADING}", text)
    for paragraph in chain.from_iterable(map(_list_items, paragraphs)):
        rest, start = re.sub(FINAL_PRONOUN, r"\1 .", for_parser(" ".join(paragraph.split()))), 0
        while len(rest) - start > PASSAGE_CHARS:
            size = _after_last_sentence(rest[start : start + PASSAGE_CHARS]) or PASSAGE_CHARS
            yield rest[start : start + size].strip()
            start += size
        if rest:
            yield rest[start:].strip()


def _list_items(paragraph: str) -> list[str]:
    """One mark makes no list: a wrapped line of prose may start with a dash or a number."""
    items = re.split(BEFORE_LIST_ITEM, f"\n{paragraph}")
    return items if len(items) > 2 else [paragraph]


def _solid_places(blocks: Sequence[Block]) -> Ints:
    """For each character that is not white space, its offset in its file."""
    text = "".join(block.text for block in blocks).encode("utf-32-le", "surrogatepass")
    solid = np.flatnonzero(~np.strings.isspace(np.frombuffer(text, "<U1")))
    starts = offsets(np.array([len(block.text) for block in blocks], int))
    shifts = np.array([block.first_char for block in blocks], int) - starts[:-1]
    places: Ints = solid + shifts.repeat(np.diff(solid.searchsorted(starts)))
    return places


def _after_last_sentence(text: str) -> int:
    return after_last(SENTENCE_END, text) or after_last(r"\s", text)


def last_break(text: str, _opening: str = "") -> int:
    paragraph = after_last_blank_line(text)
    return paragraph if paragraph > len(text) // 2 else _after_last_sentence(text)


READER = Reader(read, last_break, parsers.SHARD_CHARS, parsers.parser_version)
