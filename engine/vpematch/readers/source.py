"""Keeping raw text as the input has it, so that it can be given back with changes."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vpematch.arrays import NONE, Ints, only, pick, places_in
from vpematch.corpus.schema import FileTable
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.readers.base import Block

JSON = "json"
TIMES_OF_CUE = r"(?s)[\r\n].*-->[^\r\n]*+[\r\n]++"
"""What stands between two subtitles, which a change that spans them must leave there."""
Change = tuple[int, int, str]
"""Where a stretch of some text starts and ends, and what is to stand there."""


def stretches(text: str, changes: Iterable[Change]) -> Iterator[tuple[str, str]]:
    """All of a text in pieces, each as it is and as it will be. The changes are in order."""
    done = 0
    for start, end, new in changes:
        yield (same := text[done:start]), same
        yield text[start:end], new
        done = end
    yield (same := text[done:]), same


def changed(text: str, changes: Iterable[Change]) -> str:
    return "".join([new for _, new in stretches(text, changes)])


class Excerpt(NamedTuple):
    """A stretch of the input that holds one text: a record's row, or a block of prose."""

    source: str
    text_start: int
    text_end: int
    """Where in the source the text is spelt."""
    quoting: str = ""
    """JSON, or the separator of a table; empty where the text stands as it is."""
    first_char: int = 0
    """The offset that the text's first character has."""

    @classmethod
    def whole(cls, block: Block) -> "Excerpt":
        source = block.mark + block.text
        return cls(source, len(block.mark), len(source), "", block.first_char)

    @property
    def spelling(self) -> str:
        return self.source[self.text_start : self.text_end]

    def edited(self, edits: Iterable[Change]) -> str:
        text, changes = self._decoded(), []
        for start, end, new in sorted(edits):
            start, end = start - self.first_char, end - self.first_char
            changes.append((start, end, new + "".join(re.findall(TIMES_OF_CUE, text[start:end]))))
        spelling = self._encoded(changed(text, changes))
        return self.source[: self.text_start] + spelling + self.source[self.text_end :]

    def _decoded(self) -> str:
        if self.quoting == JSON:
            return (
                str(json.loads(self.spelling, strict=False)) if self._is_quoted else self.spelling
            )
        return self.spelling[1:-1].replace('""', '"') if self._is_quoted else self.spelling

    def _encoded(self, text: str) -> str:
        if self.quoting == JSON:
            return json.dumps(text, ensure_ascii=self.source.isascii())
        if self._is_quoted or (self.quoting and re.search(f'^"|[{self.quoting}\r\n]', text)):
            return '"' + text.replace('"', '""') + '"'
        return text

    @property
    def _is_quoted(self) -> bool:
        return bool(self.quoting) and self.spelling.startswith('"')


def with_source(
    shard: Shard, blocks: Sequence[Block], excerpts: Sequence[Excerpt], starts: Ints
) -> Shard:
    """`starts` has each excerpt's first tree, and then the number of trees."""
    rows = places_in(only(starts[:-1], np.diff(starts) > 0), shard.tree_count + 1)[:-1]
    table = replace(shard.sentence_table)
    for name, kind in Excerpt.__annotations__.items():
        own = [getattr(excerpt, name) for excerpt in excerpts]
        column = Strings.of(own).take(rows) if kind is str else pick(np.array(own, int), rows)
        setattr(table, name, column)
    sizes = zip(blocks, np.diff(shard.file_start).tolist(), strict=True)
    unheld = ["" if size else block.mark + block.text for block, size in sizes]
    files = FileTable(Strings.of(unheld) if any(unheld) else None)
    return replace(shard, sentence_table=table, file_table=files)


def given_back(shard: Shard, edits: Iterable[tuple[int, int, int, str]]) -> list[str]:
    """The shard's own stretch of each of its files, which were read from raw text.

    Each edit is a tree, a `start_char`, an `end_char` and what is to stand between those. Edits
    do not overlap. Only the cells that they change are spelt anew.
    """
    table, unheld = shard.sentence_table, shard.file_table.source
    assert table.source is not None
    firsts = np.flatnonzero(table.source.codes[shard.lead :] != NONE) + shard.lead
    changes = defaultdict(list)
    for tree, start, end, new in edits:
        changes[int(firsts.searchsorted(tree, "right")) - 1].append((start, end, new))
    columns = (getattr(table, name).take(firsts).tolist() for name in Excerpt._fields)
    excerpts = enumerate(map(Excerpt._make, zip(*columns, strict=True)))
    texts = [own.edited(changes[at]) if at in changes else own.source for at, own in excerpts]
    bounds = pairwise(firsts.searchsorted(shard.file_start).tolist())
    files = ["".join(texts[start:stop]) for start, stop in bounds]
    return files if unheld is None else list(map(str.__add__, files, unheld.tolist()))
