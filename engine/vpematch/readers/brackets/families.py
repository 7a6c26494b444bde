"""Telling each file's family of treebanks, and reading its words and sentences accordingly."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, compress
from operator import itemgetter

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, marks, only, places_in, run_starts
from vpematch.corpus.categories import fits
from vpematch.corpus.conventions import DEFAULT, Conventions, Names, bundled, families
from vpematch.corpus.labels import otherwise, without
from vpematch.corpus.metadata import as_comments
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.corpus.words import named
from vpematch.readers.base import OPENING_CHARS, Block
from vpematch.readers.brackets.tidy import without_comments

DIVIDED_SHARE = 0.6
"""Where leaves have lemmas nearly all can be divided, and elsewhere hardly any."""
TELLING_WORDS = 20
"""So many words of running text tell a family. A file may start with pages of codes, or Latin."""
UNKNOWN_FIELD = "_"
LABEL_AND_LEAF = r"\(\s*+([^\s()]++)(?:\s++([^\s()]++)\s*+\))?"


def tables_of(shard: Shard, blocks: Sequence[Block], chosen: str | None) -> list[str]:
    """The table of conventions for each block's file."""
    if chosen:
        return [chosen] * len(blocks)
    texts = {number: own.file_opening for number, own in enumerate(blocks) if own.file_opening}
    for number in files_with_signs(shard):
        block = blocks[number]
        texts[number] = block.file_opening + block.text if block.first_char else block.text
    told = dict(zip(texts, families_of(list(texts.values())), strict=True))
    return [told.get(number, DEFAULT) for number in range(len(blocks))]


def with_conventions(shard: Shard, by_file: Sequence[str]) -> Shard:
    """A shard that has been read by the default conventions, with each file's own table."""
    if set(by_file) <= {DEFAULT}:
        return shard
    tables = without(Strings.of(by_file), DEFAULT)
    sentences = replace(shard.sentence_table, conventions=tables.take(shard.file_of).compact())
    new = replace(shard, sentence_table=sentences)
    assert sentences.conventions is not None
    trees, before = new.tree_of.take(new.words), shard.words_before.take(new.words)
    new.word_table = shard.word_table.take(only(before, shard.is_word.take(new.words)))
    is_renumbered = sentences.conventions.codes.take(trees) != NONE
    numbers = only(before - shard.tree_word_start.take(trees) + 1, is_renumbered)
    if (earlier := new.word_table.default_number) is not None:
        numbers = np.where(earlier == NONE, numbers, earlier)
    new.word_table.default_number = numbers.astype(np.int32)
    for table, is_own in families(sentences.conventions):
        divide_leaves(new, np.flatnonzero(is_own.take(trees)), table)
        _read_headers(new, is_own, table)
    return new


def families_of(files: Sequence[str], size: int = OPENING_CHARS) -> list[str]:
    """By each one's opening, or by as much more as it takes to reach some running text."""
    if not files:
        return []
    openings, count = [without_comments(own[:size]) for own in files], len(files)
    nodes = [re.findall(LABEL_AND_LEAF, opening) for opening in openings]
    file_of = np.arange(count).repeat(list(map(len, nodes)))
    labels, leaves = (Strings.of(map(itemgetter(side), chain(*nodes))) for side in (0, 1))
    telling = _telling(labels, leaves)
    words = np.bincount(file_of.take(telling), minlength=count)

    def has(names: Names) -> Mask:
        return marks(file_of.take(named(labels, names)), count)[:-1]

    names = np.full(count, DEFAULT, object)
    for name, table in bundled().items():  # The last that fits is taken.
        fitting = ~has(table.without) & (has(table.with_) if table.with_ else True)
        for sign in table.shows:
            shows = re.compile(sign[1:-1]).search
            fitting[fitting] = [bool(shows(own)) for own in compress(openings, fitting)]
        if table.lemma:
            rows = telling.compress(fitting.take(file_of.take(telling)))
            divided = rows.compress(_divided(table, leaves.take(rows))[1].codes != NONE)
            fitting &= np.bincount(file_of.take(divided), minlength=count) > DIVIDED_SHARE * words
        names[fitting] = name
    untold = [n for n in np.flatnonzero(words < TELLING_WORDS).tolist() if len(files[n]) > size]
    names[untold] = families_of([files[number] for number in untold], 4 * size)
    return list(names)


def files_with_signs(shard: Shard) -> set[int]:
    """The others need no look at their openings, which would slow the reading of small files."""
    signs = dict.fromkeys(sign for table in bundled().values() for sign in table.with_)
    nodes = named(shard.label, tuple(signs))
    nodes = nodes.compress(shard.end.take(nodes) > nodes + 1)
    return set((shard.tree_start.take(shard.file_start).searchsorted(nodes, "right") - 1).tolist())


def _telling(tags: Strings, leaves: Strings) -> Ints:
    """The rows whose leaves would have a lemma, in any family that writes one."""
    is_telling = leaves.codes != leaves.code("")
    for table in (own for own in bundled().values() if own.lemma):
        others = (*table.apart, *table.punctuation, *table.unlemmatised, *dict(table.fields))
        is_telling[named(tags, others)] = is_telling[named(leaves, table.empty)] = False
    return np.flatnonzero(is_telling)


def _divided(table: Conventions, leaves: Strings) -> tuple[Strings, Strings]:
    """Each leaf's word, and its lemma if it has one."""
    leaves = leaves.compact()
    words, lemmas = list(leaves.vocabulary), [""] * len(leaves.vocabulary)
    for regex in reversed(table.lemma):
        for code, found in enumerate(map(re.compile(regex[1:-1]).search, leaves.vocabulary)):
            if found and found["word"]:
                words[code], lemmas[code] = found["word"], found["lemma"] or ""

    def spelt(texts: list[str]) -> Strings:
        joined = "\0".join(texts)
        for written, meant in table.spelling:
            joined = joined.replace(written, "".join(meant))
        return without(Strings.of(joined.split("\0")).take(leaves.codes), "")

    return spelt(words), spelt(lemmas)


def divide_leaves(shard: Shard, words: Ints, table: Conventions) -> None:
    """Give these words the forms and lemmas that their leaves hold, if the table has any."""
    if not (len(words) and (table.lemma or table.spelling)):
        return
    own, count = shard.word_table, len(shard.words)
    forms, lemmas = _divided(table, shard.label.take(shard.words.take(words)))
    own.word = _added(own.word, words, forms, count)
    own.lemma = _added(own.lemma, words, lemmas, count)


def _read_headers(shard: Shard, is_own: Mask, table: Conventions) -> None:
    """Each sentence's id and metadata."""
    sentences, count = shard.sentence_table, shard.tree_count

    def tags(nodes: Ints) -> Ints:
        is_tag = shard.end.take(nodes) == nodes + 2
        return nodes.compress(is_tag & is_own.take(shard.tree_of.take(nodes)))

    if len(ids := tags(named(shard.label, table.id))):
        values = shard.label.take(ids + 1).compact()
        sentences.id = _added(sentences.id, shard.tree_of.take(ids), values, count)
    if len(headers := named(shard.label, table.metadata)):
        entries = tags(np.flatnonzero(np.isin(shard.parent, headers)))
        names, leaves = (np.array(shard.label.take(entries + n).tolist(), object) for n in (0, 1))
        lines = Strings.of(names + " " + leaves).map(partial(_comments, table))
        trees = shard.tree_of.take(entries)
        firsts = np.flatnonzero(run_starts(trees))
        joined = np.add.reduceat(np.array(lines.tolist(), object) + "\n", firsts)
        comments = Strings.of(joined).map(str.strip)
        sentences.comments = _added(sentences.comments, trees.take(firsts), comments, count)


def _comments(table: Conventions, entry: str) -> str:
    name, _, value = entry.partition(" ")
    titles = next((own for label, own in table.fields if fits([label], name)), ())
    fields = zip(titles, value.split(":"), strict=False)
    known = {f"{name}_{title}": field for title, field in fields if field != UNKNOWN_FIELD}
    return as_comments({key.lower(): own for key, own in {name: value, **known}.items()})


def _added(column: Strings | None, rows: Ints, values: Strings, size: int) -> Strings:
    return otherwise(column, values.take(places_in(rows, size)))
