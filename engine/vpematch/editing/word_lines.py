"""The lines of CoNLL-U files, in which cells can be changed and all else is kept."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Set
from functools import lru_cache
from itertools import accumulate, chain

import numpy as np

from vpematch.arrays import NONE, Ints, end_to_end, marks, offsets, only
from vpematch.corpus.labels import passing
from vpematch.corpus.shard import Shard
from vpematch.language.program import Rule
from vpematch.once import once
from vpematch.readers.dependencies.comments import CONSTITUENCY, EMPTY_AFTER, EMPTY_BEFORE
from vpematch.readers.dependencies.plus import BLANK, COLUMNS, HEADER, column_names
from vpematch.readers.dependencies.rows import SentenceLines
from vpematch.readers.lines import Lines, lines_with_ends, split_lines
from vpematch.readers.source import Change


class WordLines:
    """The lines of a shard's files, and which of them each word and sentence has."""

    def __init__(self, shard: Shard, needing_phrases: Set[Rule]) -> None:
        self.shard, self.needing_phrases = shard, needing_phrases
        self._blocks = [own.block for own in shard.texts]
        source = SentenceLines(Lines(self._blocks))
        self._block_start = source.lines.block_start.tolist()
        self._lines = list(chain(*(lines_with_ends(block.text) for block in self._blocks)))
        self._originals: dict[int, str] = {}
        self._old_cells: dict[str, dict[int, str]] = defaultdict(dict)
        before, after = (source.count(comment) for comment in (EMPTY_BEFORE, EMPTY_AFTER))
        is_read = marks(np.flatnonzero(np.diff(shard.tree_start)), shard.tree_count)
        trees = offsets(before + 1 + after)[:-1] + before
        self._source, self._trees = source, trees
        rows = np.flatnonzero(source.is_row)
        rows = rows.compress(is_read.take(trees.take(source.sentence_of(rows))))
        self.word_line = rows.compress(passing(source.cells.column(rows, 0), str.isdecimal))
        phrases = source.comments_opening(CONSTITUENCY)
        phrases = phrases.compress(source.sentence_of(phrases) != NONE)
        self._read = np.sort(end_to_end(rows, phrases), kind="stable")
        owners = trees.take(source.sentence_of(self._read))
        self._read_start = owners.searchsorted(np.arange(shard.tree_count + 1)).tolist()
        layouts = {
            line: column_names(split_lines(block.opening))
            for line, block in zip(self._block_start, self._blocks, strict=False)
        }
        for line in source.comments_opening("# global.columns").tolist():
            if HEADER.match(header := self._lines[line].lstrip("\ufeff")):
                layouts[line] = column_names([header])
        self._layout_starts, self._layouts = zip(*sorted(layouts.items()), strict=True)
        self._has_layouts = set(self._layouts) != {COLUMNS}
        self.whole = {True: shard, False: shard}
        """All the sentences as they now stand, if they have been read: flat, and with phrases."""

    def layout(self, line: int) -> tuple[str, ...]:
        names: tuple[str, ...] = self._layouts[bisect_right(self._layout_starts, line) - 1]
        return names

    def get(self, line: int, column: str) -> str:
        names = self.layout(line)
        pieces = _pieces(self._lines[line], len(names))
        return pieces[2 * names.index(column) + 1].strip() if column in names else BLANK

    def put(self, line: int, column: str, value: str) -> None:
        names = self.layout(line)
        pieces, place = list(_pieces(self._lines[line], len(names))), 2 * names.index(column) + 1
        old = self._old_cells[column].setdefault(line, pieces[place].strip())
        if old == value:
            del self._old_cells[column][line]
        pieces[place] = value
        self.put_line(line, "".join(pieces))

    def line(self, line: int) -> str:
        return self._lines[line]

    def put_line(self, line: int, text: str) -> None:
        self._originals.setdefault(line, self._lines[line])
        self._lines[line] = text
        self.whole.clear()

    def changed(self, column: str) -> dict[int, str]:
        """The old cells, by line."""
        return self._old_cells[column]

    def was(self, line: int, column: str) -> str:
        return self._old_cells[column].get(line) or self.get(line, column)

    def trees_of(self, lines: Collection[int]) -> set[int]:
        return set(self._trees[self._source.sentence_of(np.fromiter(lines, np.intp))].tolist())

    def comments(self, opening: str) -> list[tuple[int, int]]:
        """The tree and the line of each."""
        lines = self._source.comments_opening(opening)
        owners = self._source.sentence_of(lines)
        lines, trees = lines[owners != NONE], self._trees[owners[owners != NONE]]
        return list(zip(trees.tolist(), lines.tolist(), strict=True))

    @once
    def text_lines(self) -> dict[int, list[int]]:
        """By tree: `# text`, and any such as `# text_en`."""
        lines = defaultdict(list)
        for tree, line in (*self.comments("# text"), *self.comments("#text")):
            lines[tree].append(line)
        return lines

    def words(self, tree: int) -> list[int]:
        return list(self.word_line[slice(*self.shard.tree_word_start[tree : tree + 2])].tolist())

    def rows(self, tree: int) -> list[int]:
        """Those of multiword tokens and empty nodes too."""
        return [line for line in self._read_lines(tree) if self._source.is_row[line]]

    def _read_lines(self, tree: int) -> list[int]:
        return list(self._read[self._read_start[tree] : self._read_start[tree + 1]].tolist())

    def sentence(self, tree: int) -> str:
        """As much of it as the reader makes a tree from."""
        lines = self._read_lines(tree)
        header = f"# global.columns = {' '.join(self.layout(lines[0]))}\n" * self._has_layouts
        return header + "".join(map(self._lines.__getitem__, lines)).rstrip("\r\n")

    def first_words(self, shard: Shard, nodes: Ints) -> Ints:
        """Their numbers among all the words, for nodes of a shard that has only some sentences."""
        trees = shard.tree_start.searchsorted(nodes, "right") - 1
        shift = self.shard.tree_word_start.take(trees) - shard.tree_word_start.take(trees)
        return only(shard.words_before.take(nodes) + shift, nodes != NONE)

    def heads(self, tree: int) -> list[str]:
        return [self.get(line, "HEAD") for line in self.words(tree)]

    def changes(self) -> list[list[Change]]:
        """For each file of the shard."""
        lengths = list(map(len, self._lines))
        for line, text in self._originals.items():
            lengths[line] = len(text)
        tops = [0, *accumulate(lengths)]
        changes: list[list[Change]] = [[] for _ in self._blocks]
        for line in sorted(self._originals):
            file = bisect_right(self._block_start, line) - 1
            top = tops[self._block_start[file]]
            changes[file].append((tops[line] - top, tops[line + 1] - top, self._lines[line]))
        return changes


@lru_cache(256)  # A line is asked for one cell after another.
def _pieces(text: str, columns: int) -> tuple[str, ...]:
    """Cells at the odd places, and round them what sets them apart. The reader has split it."""
    ways = [(text.rstrip("\r\n"), r"(\t)"), (text.strip(), r"(\t)"), (text.strip(), r"(\s+)")]
    for row, separator in ways:
        if len(pieces := re.split(separator, row := row.lstrip("\ufeff"))) == 2 * columns - 1:
            break
    before, _, after = text.partition(row)
    return before, *pieces, after
