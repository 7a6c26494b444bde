"""A sentence as text, a word to a line, with its arcs drawn down the left."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from vpematch.arrays import Ints
from vpematch.corpus.arcs import governors
from vpematch.corpus.governors import depths
from vpematch.corpus.shard import Shard
from vpematch.escapes import printable
from vpematch.report.arc_layout import MOST_WORDS, cell_width, lanes
from vpematch.report.text_columns import of_strings

UP, DOWN, LEFT, RIGHT = 1, 2, 4, 8
LINES = " │││─╯╮┤─╰╭├─┴┬┼"
"""By the sides that they touch."""


def arc_diagrams(
    shard: Shard, trees: Sequence[int], pointers: Mapping[int, str], enhanced: bool
) -> Iterator[str]:
    """`pointers` go after words. With `enhanced`, each word's DEPS follows its relation."""
    heads, table = governors(shard), shard.word_table
    depth = depths(heads)
    columns = [shard.forms, shard.tags, table.dep, *[table.deps] * enhanced]
    for tree in trees:
        words = np.arange(*shard.tree_word_start[tree : tree + 2])
        head = (heads.take(words) - words[:1]).tolist()
        cells = [[str(number) for number in range(1, len(words) + 1)]]
        cells += [
            of_strings(own.take(words), printable, "_").tolist() if own else [""] * len(words)
            for own in columns
        ]
        cells.insert(3, [str(max(own + 1, 0)) for own in head])
        drawn = _drawn(head, depth.take(words)) if len(words) <= MOST_WORDS else [""] * len(words)
        rows = zip(words.tolist(), zip(drawn, *map(_padded, cells), strict=True), strict=True)
        yield "".join(f"{(' '.join(row) + pointers.get(n, '')).rstrip()}\n" for n, row in rows)


def _padded(cells: list[str]) -> list[str]:
    widths = list(map(len if "".join(cells).isascii() else cell_width, cells))
    widest = max(widths, default=0)
    return [cell + " " * (widest - width) for cell, width in zip(cells, widths, strict=True)]


def _drawn(heads: list[int], depth: Ints) -> list[str]:
    """Each head has one line, which runs past all its dependents and sends an arrow to each."""
    families = defaultdict(list)
    for word, head in enumerate(heads):
        if head >= 0:
            families[head].append(word)
    spans = [(min(head, own[0]), max(head, own[-1]) + 1) for head, own in families.items()]
    # With each line outside those of its dependents, lines cross only where arcs do.
    own_lanes = lanes(spans, [-depth[head] for head in families])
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
