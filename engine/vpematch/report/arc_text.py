"""A sentence as text, a word to a line, with its arcs drawn down the left."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from vpematch.corpus.arcs import governors
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.escapes import printable
from vpematch.report.arc_layout import MOST_WORDS, lanes

UP, DOWN, LEFT, RIGHT = 1, 2, 4, 8
LINES = " │││─╯╮┤─╰╭├─┴┬┼"
"""By the sides that they touch."""


def arc_diagrams(
    shard: Shard, trees: Sequence[int], pointers: Mapping[int, str], enhanced: bool
) -> Iterator[str]:
    """`pointers` go after words. With `enhanced`, each word's DEPS follows its relation."""
    heads, table = governors(shard), shard.word_table
    columns = [shard.forms, shard.tags, table.dep, *[table.deps] * enhanced]
    for tree in trees:
        words = np.arange(*shard.tree_word_start[tree : tree + 2])
        head = (heads.take(words) - words[:1]).tolist()
        cells = [[str(number) for number in range(1, len(words) + 1)]]
        cells += [_cells(own.take(words)) if own else [""] * len(words) for own in columns]
        cells.insert(3, [str(max(own + 1, 0)) for own in head])
        widths = [max(map(len, own), default=0) for own in cells]
        padded = ([cell.ljust(n) for cell in own] for own, n in zip(cells, widths, strict=True))
        drawn = _drawn(head) if len(words) <= MOST_WORDS else [""] * len(words)
        rows = zip(words.tolist(), zip(drawn, *padded, strict=True), strict=True)
        yield "".join(f"{(' '.join(row) + pointers.get(n, '')).rstrip()}\n" for n, row in rows)


def _cells(column: Strings) -> list[str]:
    return [printable(column.vocabulary[n]) if n >= 0 else "_" for n in column.codes.tolist()]


def _drawn(heads: list[int]) -> list[str]:
    """Each head has one line, which runs past all its dependents and sends an arrow to each."""
    families = defaultdict(list)
    for word, head in enumerate(heads):
        if head >= 0:
            families[head].append(word)
    spans = [(min(head, own[0]), max(head, own[-1]) + 1) for head, own in families.items()]
    own_lanes = lanes(spans)
    width = 2 * max(own_lanes, default=0)
    grid = [[0] * width for _ in heads]
    for (head, own), (top, stop), lane in zip(families.items(), spans, own_lanes, strict=True):
        column = width - 2 * lane
        for row in range(top, stop):
            grid[row][column] |= UP * (row > top) | DOWN * (row < stop - 1)
        for row in (head, *own):
            for place in range(column, width):
                grid[row][place] |= RIGHT | LEFT * (place > column)
    rows = zip(grid, heads, strict=True)
    return ["".join(LINES[n] for n in row) + ("▶" if head >= 0 else "─") for row, head in rows]
