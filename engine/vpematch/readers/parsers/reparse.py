"""Setting an input's annotation aside, and giving its words to a parser."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from vpematch.arrays import Mask, spread
from vpematch.corpus.ancestors import climb
from vpematch.corpus.build import narrowed
from vpematch.corpus.labels import extracted, otherwise, overlay, passing, without
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.corpus.tables import load_table
from vpematch.readers.base import Block, Reader, ReadOptions
from vpematch.readers.dependencies.comments import CONSTITUENCY
from vpematch.readers.dependencies.conversion import FOREIGN
from vpematch.readers.parsers import choice as parsers

CHARS_PER_CHAR = 4
"""Annotated input is at least about so many times as long as its text."""
NUMBERINGS = ("words_left_out", "default_number")
KEPT_COLUMNS = ("start_char", "end_char", "multiword", "multiword_end", "form", *NUMBERINGS)
KEPT_MISC = r"(?:^|\|)(Spaces?(?:After|Before)=[^|]*(?:\|Spaces?(?:After|Before)=[^|]*)*)"


def reparsing(reader: Reader) -> Reader:
    """One that reads the same input, and is cached as any parser is."""
    if reader.parser_version:
        return reader
    return replace(
        reader,
        read=partial(_read, reader.read),
        shard_chars=parsers.SHARD_CHARS * CHARS_PER_CHAR,
        parser_version=parsers.parser_version,
    )


def _read(read: Callable[..., Shard], blocks: Sequence[Block], options: ReadOptions) -> Shard:
    return reparsed(read(blocks, options), options)


def reparsed(shard: Shard, options: ReadOptions) -> Shard:
    """The same sentences and words, with their numbers, ids, offsets and spacing."""
    kept = np.flatnonzero(_is_text(shard))
    words = shard.forms.take(kept).tolist()
    bounds = pairwise(kept.searchsorted(shard.tree_word_start).tolist())
    new = parsers.parse_sentences([words[a:b] for a, b in bounds], shard.file_start, options)
    given, sentences = shard.word_table.take(kept), shard.sentence_table
    for name in KEPT_COLUMNS:
        setattr(new.word_table, name, getattr(given, name))
    if len(kept) < len(shard.words):
        sentence, place = spread(np.diff(new.tree_word_start))
        new.word_table.words_left_out = kept - shard.tree_word_start.take(sentence) - place
    new.word_table.misc = given.misc and extracted(given.misc, KEPT_MISC)
    new.word_table.rows_before = given.rows_before and extracted(
        given.rows_before, r"(?m)^(\d+-.*)"
    )
    comments = sentences.comments and _without_trees(sentences.comments)
    notes = {note: count for note, count in shard.notes.items() if note != FOREIGN}
    return replace(
        new,
        files=shard.files,
        first_sentence=shard.first_sentence,
        sentence_table=replace(sentences, comments=comments, last_rows=None, conventions=None),
        document_table=shard.document_table,
        open_document=shard.open_document,
        notes=notes | new.notes,
    )


def with_tags_of(shard: Shard, parse: Shard) -> Shard:
    """The parser's phrases and relations, over the shard's own tags, lemmas and features."""
    table = replace(parse.word_table, second_tag=None, tag_margin=None)
    missing = Strings.missing(len(parse.words))
    for name in ("lemma", "upos", "feats"):
        own, parsers_own = getattr(shard.word_table, name), getattr(table, name)
        setattr(table, name, otherwise(own, parsers_own or missing))
    label = overlay(parse.label, parse.parent.take(parse.words), shard.tags)
    return replace(parse, label=narrowed(label.compact()), word_table=table)


def _is_text(shard: Shard) -> Mask:
    """Which words belong to the text, by grammars/not-words.toml."""
    if shard.word_table.governor is not None:
        return np.ones(len(shard.words), bool)
    table = load_table("not-words")
    is_apart = passing(shard.label, re.compile(table["nodes"]).fullmatch) & ~shard.is_leaf
    is_other = is_apart.take(climb(shard.parent, ~is_apart).take(shard.words))
    words, tags = shard.label.take(shard.words).compact(), shard.tags.compact()
    for word, tag in table["empty"]:
        is_other |= passing(words, re.compile(word).fullmatch) & passing(
            tags, re.compile(tag).fullmatch
        )
    return ~is_other


def _without_trees(comments: Strings) -> Strings:
    stripped = comments.map(lambda text: re.sub(f"(?m)^{CONSTITUENCY}.*\n?", "", text).strip())
    return without(stripped, "")
