"""CoNLL-U. Multiword ranges and empty nodes are not words, so word numbers stay the file's own."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, end_to_end, only, pick, spread
from vpematch.corpus.build import BRACKET_ESCAPES
from vpematch.corpus.governors import depths
from vpematch.corpus.labels import extracted, overlay, passing, without
from vpematch.corpus.schema import WordTable
from vpematch.corpus.shard import Shard
from vpematch.corpus.spans import Phrases
from vpematch.corpus.strings import Strings
from vpematch.readers.base import Block, Reader, ReadOptions
from vpematch.readers.dependencies.checks import check_enhanced, check_shapes
from vpematch.readers.dependencies.comments import given_phrases, read_comments, with_gaps
from vpematch.readers.dependencies.conversion import ROOT, Parsed, best_tags, universal_relation
from vpematch.readers.dependencies.plus import BLANK
from vpematch.readers.dependencies.rows import SentenceLines
from vpematch.readers.lines import Lines, after_last_blank_line, refuse

OFFSETS = ("start_char", "end_char")
MISC_NUMBERS = (*OFFSETS, "tag_margin", "words_left_out")
"""Word columns that are kept in MISC; the offsets as Stanza writes them."""
SECOND_TAG = "second_tag"
PARSER_DEP = "parser_dep"
"""In MISC: the parser's own relation, where DEPREL holds the nearest universal one."""
WRONG_WIDTH = "a CoNLL-U row needs ten columns, or those that its file names, split by tabs"
NOT_A_NUMBER = -2
SHARD_CHARS = 8_000_000
"""A word takes three times the room that it does in brackets."""


def read(blocks: Sequence[Block], options: ReadOptions, flat: bool = False) -> Shard:
    """With `flat`, no phrases are made from the dependencies."""
    source = SentenceLines(Lines(blocks))
    return source.lines.read_sound(partial(_read_sound, source, flat), source.paragraph, options)


def _read_sound(source: SentenceLines, flat: bool, sound: Mask) -> Shard:
    is_row = source.is_row & sound
    refuse(np.flatnonzero(is_row & ~source.is_whole), WRONG_WIDTH)
    rows = np.flatnonzero(is_row)
    is_word = ~passing(source.cells.column(rows, 0), re.compile(r"\d+[-.]\d+").fullmatch)
    words = rows[is_word]
    parsed = _parsed(source, words, source.columns(words))
    with_trees, given = given_phrases(source, parsed, sound)
    phrases = Phrases.roots(ROOT, parsed.tree_word_start) if flat else parsed.phrases()
    if len(with_trees):
        kept = np.flatnonzero(~np.isin(parsed.sentence.take(phrases.start), with_trees))
        phrases = Phrases.join([phrases.take(kept), given])
    shard = parsed.shard(phrases, with_trees)
    read_comments(shard, source)
    _read_other_rows(shard, source, rows[~is_word], words)
    return with_gaps(shard, source)


def _parsed(source: SentenceLines, rows: Ints, columns: dict[str, Strings]) -> Parsed:
    tree_word_start = end_to_end(rows.searchsorted(source.first_lines), len(rows))
    sizes = np.diff(tree_word_start)
    source.lines.check_lengths(sizes, source.first_lines)
    sentence, place = spread(sizes)
    misnumbered = _numbers(columns["id"], NOT_A_NUMBER) != place + 1
    refuse(rows[misnumbered], "IDs must run 1, 2, 3 in each sentence, with a blank line after it")
    refuse(rows[columns["form"].codes == columns["form"].code("")], "this word's FORM is empty")
    given = {name: _given(column) for name, column in columns.items()}
    governor = np.where(given["head"].codes == NONE, NONE, _numbers(given["head"], NOT_A_NUMBER))
    astray = (governor == NOT_A_NUMBER) | (governor > sizes.take(sentence))
    refuse(rows[astray], "HEAD must be 0, _ or the ID of a word in this sentence")
    check_shapes(source.lines, rows, given)
    check_enhanced(rows, given["deps"], place + 1, sizes.take(sentence))
    # Where it has not parsed, Stanza hangs each word from the one before, by no relation.
    is_real = (governor != place) | (given["deprel"].codes != NONE)
    governor[np.bincount(sentence, is_real).take(sentence) == 0] = NONE
    table = WordTable(governor=governor.astype(np.int32), dep=given["deprel"])
    for name in ("lemma", "upos", "xpos", "feats", "deps", "misc"):
        setattr(table, name, given[name])
    _read_misc(table, given["misc"], given["deprel"])
    words = _as_words(columns["form"])
    table.form = None if words is columns["form"] else columns["form"]
    tags = best_tags(given["xpos"], given["upos"])
    parsed = Parsed(words, tags, table, tree_word_start, source.file_start)
    refuse(rows[depths(parsed.head) == NONE], "the HEADs from this word on go round in a circle")
    return parsed


def _read_misc(table: WordTable, misc: Strings, deprel: Strings) -> None:
    everything = "\n".join(misc.vocabulary)
    for key in (key for key in (*MISC_NUMBERS, SECOND_TAG, PARSER_DEP) if f"{key}=" in everything):
        values = re.findall(rf"(?m)^(?:(?:.*\|)?{key}=([^|\n]*))?.*$", everything)
        column = _given(Strings.of(values).take(misc.codes))
        if key == PARSER_DEP:
            table.deprel, table.dep = deprel, _parsers_relations(column, deprel)
        else:
            setattr(table, key, column if key == SECOND_TAG else _numbers(column, NONE))


def _parsers_relations(own: Strings, deprel: Strings) -> Strings:
    """The parser's own, except where someone has corrected DEPREL since."""
    nearest, given = Strings.join([own.map(universal_relation), deprel]).codes.reshape(2, -1)
    is_root = passing(own, lambda dep: dep.lower() == "root") & passing(deprel, "root".__eq__)
    rows = np.flatnonzero((own.codes != NONE) & ((nearest == given) | is_root))
    return overlay(deprel, rows, own.take(rows)).compact()


def _read_other_rows(shard: Shard, source: SentenceLines, lines: Ints, word_lines: Ints) -> None:
    """Multiword tokens and empty nodes go with the next word, if their sentence has one."""
    table, sentence = shard.word_table, source.sentence_of(lines)
    word = word_lines.searchsorted(lines)
    is_last = word == shard.tree_word_start.take(sentence + 1)
    last_rows = source.gathered(lines, only(sentence, is_last), shard.tree_count)
    shard.sentence_table.last_rows = last_rows
    table.rows_before = rows = source.gathered(lines, only(word, ~is_last), len(word_lines))
    table.multiword = extracted(rows, r"(?m)^\d+-\d+\t([^\t]*)")
    table.multiword_end = _numbers(extracted(rows, r"(?m)^\d+-(\d+)"), NONE)
    # Where words are not parts of their token, as "du" is "de le", Stanza gives only its offsets.
    for key in OFFSETS:
        of_token = _numbers(extracted(rows, rf"[\t|]{key}=(\d+)"), NONE)
        if (own := getattr(table, key)) is not None and (of_token != NONE).any():
            setattr(table, key, np.where(own == NONE, pick(of_token, multiword_starts(shard)), own))


def multiword_starts(shard: Shard) -> Ints:
    """For each word: the first word of the multiword token that it is in, if any."""
    words, ends = np.arange(len(shard.words)), shard.word_table.multiword_end
    if ends is None:
        return np.full(len(words), NONE)
    start = np.maximum.accumulate(only(words, ends != NONE))
    first = np.repeat(shard.tree_word_start[:-1], np.diff(shard.tree_word_start))
    return only(start, (start >= first) & (words - first < ends.take(start)))


def _as_words(forms: Strings) -> Strings:
    """Forms are literal, but for spelt-out brackets and white space, which no tree could show."""
    if BRACKET_ESCAPES.keys().isdisjoint(forms.vocabulary) and not any(
        map(str.isspace, forms.vocabulary)
    ):
        return forms
    return forms.map(lambda form: BLANK if form.isspace() else BRACKET_ESCAPES.get(form, form))


def _given(column: Strings) -> Strings:
    return without(without(column, BLANK), "")


def _numbers(column: Strings, otherwise: int) -> Ints:
    values = [int(s) if s.isdecimal() and len(s) < 19 else otherwise for s in column.vocabulary]
    return np.array([*values, otherwise], np.int64).take(column.codes)


READER = Reader(read, after_last_blank_line, SHARD_CHARS, cuts_bytes=True)
FLAT_READER = Reader(partial(read, flat=True), after_last_blank_line)
