"""Every sentence as CoNLL-U, with each match in the MISC column of its first word."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from vpematch.arrays import Ints, Mask
from vpematch.corpus.lemmas import lemmas
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.match.rows import Column, Found, Spans
from vpematch.readers.dependencies.conllu import (
    BLANK,
    CONSTITUENCY,
    MISC_NUMBERS,
    MISC_STRINGS,
)
from vpematch.report.batch import spans_of
from vpematch.report.escapes import printable
from vpematch.report.text_columns import (
    Piece,
    Texts,
    join_lines,
    of_array,
    of_integers,
    of_strings,
    when,
)
from vpematch.report.trees import subtrees

Marks = dict[str, list[str]]
"""For one word: each key's values, one for each match."""


def render(shard: Shard, found: Sequence[Found]) -> str:
    written = sentences(shard)
    for tree, marks in _marks(shard, found).items():
        written[tree] = "\n".join(_marked(line, marks) for line in written[tree].split("\n"))
    return "".join(written[shard.lead :])


def sentences(shard: Shard) -> list[str]:
    """Each sentence's lines and a blank one; as they came, if the input was CoNLL-U."""
    is_joined = _is_joined_to_next(shard)
    rows = _rows(shard, is_joined)
    last_rows = _lines(shard.sentence_table.last_rows, shard.tree_count)
    bounds = pairwise(shard.tree_word_start.tolist())
    return [
        f"{comments}{''.join(rows[a:b])}{last}\n"
        for comments, last, (a, b) in zip(
            _comments(shard, is_joined), last_rows, bounds, strict=True
        )
    ]


def _lines(column: Strings | None, count: int) -> Texts:
    return of_strings(column or Strings.missing(count), lambda lines: lines + "\n")


def _comments(shard: Shard, is_joined: Mask) -> list[str]:
    if shard.sentence_table.comments is not None:
        return list(_lines(shard.sentence_table.comments, shard.tree_count))
    words = of_strings(shard.label.take(shard.words), _cell)
    spaced = (words + when(is_joined, "", " ")).tolist()
    bounds = pairwise(shard.tree_word_start.tolist())
    return [
        f"# sent_id = {number}\n# text = {''.join(spaced[a:b]).rstrip()}\n{tree}"
        for number, tree, (a, b) in zip(
            shard.sentence_of.tolist(), _trees(shard), bounds, strict=True
        )
    ]


def _is_joined_to_next(shard: Shard) -> Mask:
    joined, table = np.zeros(len(shard.words), bool), shard.word_table
    if table.start_char is not None and table.end_char is not None:
        joined[:-1] = table.end_char[:-1] == table.start_char[1:]
    return joined


def _rows(shard: Shard, is_joined: Mask) -> list[str]:
    def cells(strings: Strings | None) -> Piece:
        blank = "\t" + BLANK
        return blank if strings is None else of_strings(strings, lambda s: "\t" + _cell(s), blank)

    table, count = shard.word_table, len(shard.words)
    number = np.arange(count) - shard.tree_word_start.take(shard.tree_of.take(shard.words)) + 1
    pieces: list[Piece] = [_lines(table.rows_before, count), of_integers(number)]
    pieces.append(cells(table.form or shard.label.take(shard.words)))
    pieces.append(cells(table.lemma if table.xpos else lemmas(shard)))
    pieces += map(cells, (table.upos, table.xpos or shard.tags, table.feats))
    pieces += ["\t", BLANK if table.governor is None else of_integers(table.governor, BLANK)]
    pieces += map(cells, (table.dep, table.deps))
    misc = [
        f"{key}=" + (of_strings(own, _cell, BLANK) if key in MISC_STRINGS else of_integers(own))
        for key in (*MISC_NUMBERS, *MISC_STRINGS)
        if table.misc is None and (own := getattr(table, key)) is not None
    ]
    pieces += ["\t", when(is_joined, "SpaceAfter=No|")] if misc else [cells(table.misc)]
    pieces += [piece for item in misc for piece in ("|", item)][1:]
    return join_lines([(count, [*pieces, "\n\0"])]).split("\0")


def _trees(shard: Shard) -> list[str]:
    """The phrase structure as a comment, unless it came from the dependencies."""
    comments = np.full(shard.tree_count, "", object)
    worded = np.flatnonzero(np.diff(shard.tree_word_start))
    if shard.word_table.governor is None and len(worded):
        comments[worded] = CONSTITUENCY + subtrees(shard, shard.tree_start.take(worded)) + "\n"
    return list(comments)


def _marks(shard: Shard, founds: Sequence[Found]) -> dict[int, dict[str, Marks]]:
    """By tree, then by word ID. A match without words goes on a word next to it."""
    marks: dict[int, dict[str, Marks]] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for found in founds:
        spans = spans_of(found.rows.shard, found.rows.nodes)
        first, stop = (shard.tree_word_start.take(spans.tree + step) for step in (0, 1))
        ids = of_integers(np.minimum(spans.start + 1, stop) - first).tolist()
        for key, values in _items(shard, found, spans):
            for tree, word, value in zip(spans.tree.tolist(), ids, values.tolist(), strict=True):
                marks[tree][word][key].append(value)
    return marks


def _items(shard: Shard, found: Found, match: Spans) -> Iterator[tuple[str, Texts]]:
    def values(column: Column) -> Texts:
        if isinstance(column, Spans):
            return _places(shard, column, match.tree)
        return (
            of_strings(column, _escaped, BLANK)
            if isinstance(column, Strings)
            else of_array(column, BLANK)
        )

    name = _escaped(found.pack or found.rule)
    yield name, values(match)
    captures = {
        key: spans_of(found.rows.shard, nodes) for key, nodes in found.rows.captures.items()
    }
    score = {} if found.score is None else {"score": found.score}
    for key, column in {**captures, **found.fields, **score}.items():
        yield f"{name}.{_escaped(key)}", values(column)


def _places(shard: Shard, spans: Spans, own_trees: Ints) -> Texts:
    """`3-5` for words 3 to 5, after the sentence's number and a colon if it is another one."""
    first = shard.tree_word_start.take(spans.tree)
    words = of_integers(spans.start - first + 1) + "-" + of_integers(spans.stop - first)
    sentence = when(
        spans.tree == own_trees, "", of_integers(shard.sentence_of.take(spans.tree)) + ":"
    )
    return np.where(spans.tree >= 0, sentence + words, BLANK)


def _cell(text: str) -> str:
    return re.sub(r"[\t\r\n]", " ", text) or BLANK


def _escaped(text: str) -> str:
    return re.sub(r"[|=,% ]", lambda sign: f"%{ord(sign[0]):02X}", printable(text))


def _marked(line: str, marks: dict[str, Marks]) -> str:
    own = marks.get(line.partition("\t")[0])
    if not own:
        return line
    row, _, misc = line.rpartition("\t")
    kept = [
        item
        for item in misc.split("|")
        if item not in (BLANK, "") and item.partition("=")[0] not in own
    ]
    return (
        row
        + "\t"
        + "|".join([*kept, *(f"{key}={','.join(values)}" for key, values in own.items())])
    )
