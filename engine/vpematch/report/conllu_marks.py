"""Writing each match into the MISC column of its first word."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from vpematch.arrays import Ints
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.escapes import printable
from vpematch.match.rows import Column, Found, Spans
from vpematch.readers.dependencies.plus import BLANK
from vpematch.report.batch import spans_of
from vpematch.report.text_columns import Texts, of_array, of_integers, of_strings, when

Marks = dict[str, list[str]]
"""For one word: each key's values, one for each match."""


def marked(sentences: list[str], shard: Shard, found: Sequence[Found]) -> list[str]:
    for tree, marks in _marks(shard, found).items():
        sentences[tree] = "\n".join(_marked(line, marks) for line in sentences[tree].split("\n"))
    return sentences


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
