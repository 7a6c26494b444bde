"""SRT and WebVTT: what is said, as running text. Offsets are into the file."""

import re
from collections.abc import Sequence
from html import unescape

import numpy as np

from vpematch.arrays import Ints, end_to_end, offsets
from vpematch.corpus.shard import Shard
from vpematch.errors import InputError
from vpematch.readers.base import Block, Reader, ReadOptions
from vpematch.readers.lines import BLANK_LINE, LINE_END, after_last, after_last_blank_line
from vpematch.readers.parsers import choice as parsers
from vpematch.readers.parsers import text as prose
from vpematch.readers.source import Excerpt, with_source

LINE_START = r"(?<![^\r\n])"
TIMES = r"[ \t]*+\d++:[\d:,. ]++-->[^\r\n]*+"
PARAGRAPH_START = r"(?:\A|(?<=\n\n)|(?<=\r\r)|(?<=\n\r\n))"
APART = (
    rf"{PARAGRAPH_START}(?:WEBVTT|NOTE|STYLE|REGION)(?!\S)"
    rf"(?:[^\r\n]*+{LINE_END}(?![\r\n]|{TIMES}))*+[^\r\n]*+"
    rf"|{PARAGRAPH_START}[^\r\n]++{LINE_END}{TIMES}"
    rf"|{LINE_START}(?:[ \t\ufeff]*+\d++[ \t]*+{LINE_END})?{TIMES}"
)
"""Headers and comments, and each cue's times with its number or name."""
NOT_TEXT = re.compile(
    rf"(?P<apart>{APART})"
    rf"|(?P<turn>{LINE_START}(?:<\w>)?(?:[-–—](?!-)|>>|&gt;&gt;))|(?P<voice><v[ .][^<>\r\n]*+>)"
    r"|(?P<entity>&#?\w{2,8};)|(?P<line>[\r\n]|(?i:<br ?/?>)|\\[Nh])"
    r"|</?[\w.:]++(?: [^<>\r\n]*+)?>|\{(?:\\[^{}\r\n]*+|/?[biu])\}"
)
WORD_TIME = r"<\d[\d:.]++>"
FIRST_LINE = rf"({LINE_START}{TIMES}{LINE_END})([^\r\n]*+)(?=(?:{LINE_END}([^\r\n]*+))?)"
INSTEAD = {"apart": " ", "line": " ", "turn": "\n\n", None: ""}
"""A sentence may run on into the next cue, but not into another speaker's turn."""


def read(blocks: Sequence[Block], options: ReadOptions) -> Shard:
    for block in blocks:
        if block.opening.strip() and not re.search(rf"\AWEBVTT|{LINE_START}{TIMES}", block.opening):
            raise InputError(f"{block.file}: subtitles need times, as in 00:01.500 --> 00:03.000")
    texts, starts, ends = zip(*map(_spoken, blocks), strict=True)
    shard = prose.read([Block("", text) for text in texts], options)
    table, words = shard.word_table, np.diff(shard.tree_word_start.take(shard.file_start))
    assert table.start_char is not None and table.end_char is not None
    before = offsets(np.array(list(map(len, texts))))[:-1].repeat(words)
    table.start_char = end_to_end(*starts).take(before + table.start_char)
    table.end_char = end_to_end(*ends).take(before + table.end_char - 1)
    excerpts = list(map(Excerpt.whole, blocks))
    return with_source(shard, blocks, excerpts, shard.file_start)


def _spoken(block: Block) -> tuple[str, Ints, Ints]:
    """The text, and where each of its characters starts and ends in the file."""
    pieces, done, voice = [], 0, ""
    starts: list[int] = []
    ends: list[int] = []
    text = _without_repeats(block)
    for found in NOT_TEXT.finditer(text + "\n"):
        instead = INSTEAD.get(found.lastgroup, unescape(found[0]))
        if found["voice"]:
            instead, voice = "" if found[0] == voice else INSTEAD["turn"], found[0]
        pieces += [text[done : found.start()], instead]
        starts += [*range(done, found.start()), *[found.start()] * len(instead)]
        ends += [*range(done + 1, found.start() + 1), *[found.end()] * len(instead)]
        done = found.end()
    first = block.first_char
    return "".join(pieces), np.array(starts, int) + first, np.array(ends, int) + first


def _without_repeats(block: Block) -> str:
    """Captions that are timed word by word roll: a cue starts with the line that was said last."""
    if not re.search(WORD_TIME, block.opening):
        return block.text
    said: list[str] | None = None if block.first_char else []

    def blanked(cue: re.Match[str]) -> str:
        nonlocal said
        first, second = (re.sub("<[^<>]*+>", "", own or "").split() for own in cue.group(2, 3))
        is_repeat = said in (None, first) and not re.search(WORD_TIME, cue[2])
        said = second or first
        return cue[1] + " " * len(cue[2]) if is_repeat else cue[0]

    return re.sub(FIRST_LINE, blanked, block.text)


def last_break(text: str, _opening: str = "") -> int:
    """After a cue that ends a sentence, if any does."""
    ending = rf"""[^.][.?!]["'”’)]*+(?:</\w>)?[ \t]*+{BLANK_LINE}"""
    return after_last(ending, text) or after_last_blank_line(text)


READER = Reader(read, last_break, parsers.SHARD_CHARS, parsers.parser_version)
