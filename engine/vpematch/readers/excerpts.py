"""Each sentence's own stretch of its file, for writing some of them as a corpus of that format.

A shard has its `texts` only on request, since a copy of them would slow every search.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from itertools import accumulate, pairwise, starmap
from typing import NamedTuple

import numpy as np

from vpematch.arrays import only, pick
from vpematch.corpus.shard import Shard
from vpematch.readers.base import Block, FileText, ReadOptions
from vpematch.readers.lines import BLANK_LINE, LINE_END, Lines, lines_with_ends

SHARED = ""
"""Stands for a sentence that lies in the excerpt before it, or that has no text."""


class Cutting(NamedTuple):
    """A block, and its trees in the shard that was read from it."""

    block: Block
    options: ReadOptions
    shard: Shard
    trees: range


Cut = tuple[list[str], str | list[str]]
"""An excerpt for each tree, and the heading that a file of them needs, or one for each."""


def excerpts_of(shard: Shard) -> tuple[list[str], list[str], list[str]]:
    """Each tree's excerpt, heading and format. It has no format if its file cannot be cut."""
    excerpts, headings, formats = ([SHARED] * shard.tree_count for _ in range(3))
    for (block, format, options), trees in texts_of(shard):
        own, heading = CUTTERS[format](Cutting(block, options, shard, trees))
        if len(own) == len(trees):
            rows = slice(trees.start, trees.stop)
            excerpts[rows], formats[rows] = own, [format] * len(own)
            headings[rows] = heading if isinstance(heading, list) else [heading] * len(own)
    return excerpts, headings, formats


def texts_of(shard: Shard) -> list[tuple[FileText, range]]:
    """Each file's text, if the shard has them, with the trees that were read from it."""
    trees = starmap(range, pairwise(shard.file_start.clip(shard.lead).tolist()))
    return list(zip(shard.texts, trees, strict=False))


def line_end(text: str) -> str:
    found = re.search(LINE_END, text)
    return found[0] if found else "\n"


def _ended(text: str, block: Block, count: int = 1) -> str:
    """With so many line ends, even if it closed a file."""
    return text.rstrip("\r\n") + line_end(block.opening) * count


def ended_lines(block: Block) -> list[str]:
    return [line.removeprefix("\ufeff") for line in lines_with_ends(block.text)]


def _brackets(own: Cutting) -> Cut:
    from vpematch.readers.brackets.places import tree_places

    text = own.block.text
    places = tree_places(text, len(own.trees))
    is_spaced = any(
        re.fullmatch(rf"\s*?{BLANK_LINE}\s*", text[a[1] : b[0]]) for a, b in pairwise(places[:3])
    )
    end = line_end(own.block.opening) * (1 + is_spaced)
    return [text[start:stop] + end for start, stop in places], ""


def _conllu(own: Cutting) -> Cut:
    from vpematch.readers.dependencies.comments import EMPTY_AFTER, EMPTY_BEFORE
    from vpematch.readers.dependencies.plus import HEADER
    from vpematch.readers.dependencies.rows import SentenceLines

    source, lines = SentenceLines(Lines([own.block])), ended_lines(own.block)
    stops = source.paragraph.searchsorted(source.paragraph.take(source.first_lines), "right")
    before, after = (source.count(comment).tolist() for comment in (EMPTY_BEFORE, EMPTY_AFTER))
    for line in source.comments_opening("# empty_sentence = ").tolist():
        lines[line] = ""
    found = HEADER.search(own.block.opening) if own.block.first_char else None
    heading, end = _ended(found[0], own.block) if found else "", line_end(own.block.opening) * 2
    excerpts, headings = [], []
    for (start, stop), *gaps in zip(pairwise([0, *stops.tolist()]), before, after, strict=True):
        text = "".join(lines[start:stop])
        if "global.columns" in text and (found := re.search(rf"(?m)^{HEADER.pattern}\n?", text)):
            heading, text = found[0], text.replace(found[0], "", 1)
        excerpts += [*[SHARED] * gaps[0], text.lstrip().rstrip("\r\n") + end, *[SHARED] * gaps[1]]
        headings += [heading] * (1 + sum(gaps))
    return excerpts, headings


def _columns(own: Cutting) -> Cut:
    """Blank lines and closing tags go with the sentence before them, and all else with the next."""
    from vpematch.readers.columns.layout import layout_of
    from vpematch.readers.columns.rows import ColumnRows

    layout, block = layout_of(own.block.opening), own.block
    rows = ColumnRows(Lines([block]), layout)
    pairs = zip(ended_lines(block), rows.lines.text, strict=True)
    lines = [line * (text != layout.header) for line, text in pairs]
    used, closes = np.flatnonzero(rows.is_row), re.compile(r"\s*(?:$|</|#end )").match
    excerpts, start = [], 0
    for last in used.take(rows.tree_word_start(used)[1:] - 1).tolist():
        stop = last + 1
        while stop < len(lines) and closes(lines[stop]):
            stop += 1
        is_open = stop == last + 1 == len(lines) and not layout.ends_at_stops
        text, start = "".join(lines[start:stop]), stop
        has_end = text.endswith(("\r", "\n")) and not is_open
        excerpts.append(text if has_end else _ended(text, block, 1 + is_open))
    return excerpts, "" if layout.header is None else _ended(layout.header, block)


def _tagged(own: Cutting) -> Cut:
    from vpematch.readers.tagged import sentence_starts

    lines, text = ended_lines(own.block), "".join(ended_lines(own.block))
    tops = [0, *accumulate(map(len, lines))]
    starts = [
        tops[line] + (rest and list(re.finditer(r"\S+", lines[line]))[-rest].start())
        for line, rest in sentence_starts(own.block)
    ]
    parts = [text[start:stop] for start, stop in pairwise([*starts, None])]
    # A sentence of several lines may need a blank one to end it.
    is_spaced = re.compile(rf"\S[ \t]*{LINE_END}\s*\S|{BLANK_LINE}").search
    return [_ended(part, own.block, 1 + bool(is_spaced(part))) for part in parts], ""


def _tokens(own: Cutting) -> Cut:
    return [_ended(line, own.block) for line in ended_lines(own.block)], ""


def _prose(own: Cutting) -> Cut:
    """Each sentence is a paragraph, so that it is read as one again."""
    return [_ended(own.block.text[a:b], own.block, 2) * (a < b) for a, b in _offsets(own)], ""


def _subtitles(own: Cutting) -> Cut:
    """Whole cues, with their times."""
    text = own.block.text
    gaps = [0, *(gap.end() for gap in re.finditer(rf"{BLANK_LINE}\s*", text)), len(text)]
    spans: list[list[int]] = []
    last = [0, 0]
    for first, end in _offsets(own):
        start, stop = gaps[bisect_right(gaps, first) - 1], gaps[bisect_left(gaps, end)]
        if first < end and start >= last[1]:
            spans.append(last := [start, stop])
        else:
            last[1] = max(last[1], stop)
            spans.append([0, 0])
    heading = _ended("WEBVTT", own.block, 2) * own.block.opening.startswith("WEBVTT")
    return [_ended(text[a:b], own.block, 2) * (a < b) for a, b in spans], heading


def _offsets(own: Cutting) -> list[tuple[int, int]]:
    """Where each sentence starts and ends in its block; (0, 0) if it has no words."""
    table, bounds = (
        own.shard.word_table,
        own.shard.tree_word_start[own.trees.start : own.trees.stop + 1],
    )
    assert table.start_char is not None and table.end_char is not None
    is_worded, first = np.diff(bounds) > 0, own.block.first_char
    starts = pick(table.start_char, only(bounds[:-1], is_worded)) - first
    ends = pick(table.end_char, only(bounds[1:] - 1, is_worded)) - first
    return list(zip(starts.clip(0).tolist(), ends.clip(0).tolist(), strict=True))


def _records(own: Cutting, heading: str = "") -> Cut:
    """Whole records, with their other columns."""
    source = own.shard.sentence_table.source
    rows = source.take(np.array(own.trees, int)).tolist() if source else []
    return [row and _ended(row.removeprefix(heading), own.block) for row in rows], heading


def _table(own: Cutting) -> Cut:
    from vpematch.readers.records.tables import records_header

    opening = own.block.opening
    return _records(own, opening[: records_header(opening, own.options).stop])


CUTTERS: dict[str, Callable[[Cutting], Cut]] = {
    "brackets": _brackets,
    "conllu": _conllu,
    **dict.fromkeys(("ontonotes", "iob", "columns"), _columns),
    "tagged": _tagged,
    "tokens": _tokens,
    "text": _prose,
    "srt": _subtitles,
    **dict.fromkeys(("lines", "jsonl"), _records),
    "csv": _table,
}
