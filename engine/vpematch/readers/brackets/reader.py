"""Bracketed trees, as in the Penn Treebank."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vpematch import limits
from vpematch.corpus.build import from_depths
from vpematch.corpus.shard import Shard
from vpematch.errors import InputError, LimitError
from vpematch.readers.base import USUAL_REACH, Block, Reader, ReadOptions, as_letters
from vpematch.readers.brackets.families import tables_of, with_conventions
from vpematch.readers.brackets.leaves import (
    escaped_words,
    has_escaped_words,
    joined_words,
    restored_words,
)
from vpematch.readers.brackets.nodes import CLOSE, NEWLINE, OPEN, RETURN
from vpematch.readers.brackets.scan import Scan, scan
from vpematch.readers.brackets.tidy import holds_trees, split_trees, without_comments

NO_TREE = "()"


def read(blocks: Sequence[Block], options: ReadOptions) -> Shard:
    notes: Counter[str] = Counter()
    texts = [joined_words(block, options.format == "brackets") for block in blocks]
    is_respelt = any(text is not block.text for text, block in zip(texts, blocks, strict=True))
    if is_respelt:
        blocks = [replace(block, text=text) for text, block in zip(texts, blocks, strict=True)]
    found = _scan_tidily(blocks, options, notes)
    _check_depth(found, blocks)
    shard = from_depths(found.label, found.depth, found.tree_start, found.piece_start)
    notes["files that hold no trees"] = sum(
        not trees and not block.first_char
        for block, trees in zip(blocks, np.diff(found.piece_start).tolist(), strict=True)
    )
    shard.notes = dict(+notes)
    shard = restored_words(shard) if is_respelt or has_escaped_words(shard) else shard
    return with_conventions(shard, tables_of(shard, blocks, options.conventions))


def _scan_tidily(blocks: Sequence[Block], options: ReadOptions, notes: Counter[str]) -> Scan:
    """Each block gets no more tidying than it needs, as that is slower than the scan itself."""
    texts = [b.text if re.match(r"\s*\(", b.text) else without_comments(b.text) for b in blocks]
    found = scan(texts)
    if commented := [piece for piece in found.faults if texts[piece] is blocks[piece].text]:
        for piece in commented:
            texts[piece] = without_comments(texts[piece])
        found = scan(texts)
    if found.faults:
        for piece in sorted(found.faults):
            texts[piece] = _tidied(blocks[piece], options, notes)
        found = scan(texts)
    return found


def _tidied(block: Block, options: ReadOptions, notes: Counter[str]) -> str:
    """The block's trees alone, one to a line, with an empty tree in place of each bad one."""
    passages, passed_over = split_trees(block.text)
    if passed_over and not passages:
        raise InputError(f"{block.file}:{block.first_line}: no bracketed trees here; try --from")
    notes["pieces of text ignored outside the trees"] += passed_over
    trees = [escaped_words(passage.text).replace("\n", " ") for passage in passages]
    for bad, reason in sorted(scan(trees).faults.items()):
        if not options.skip_bad:
            line = block.first_line + passages[bad].line
            raise InputError(f"{block.file}:{line}: {reason} (--skip-bad leaves such trees out)")
        trees[bad] = NO_TREE
        notes[f"bad trees skipped in {block.file}"] += 1
    return "\n".join(trees)


def _check_depth(found: Scan, blocks: Sequence[Block]) -> None:
    if found.depth.max(initial=0) > limits.TREE_DEPTH:
        tree = found.tree_start.searchsorted(found.depth.argmax(), "right") - 1
        file = blocks[int(found.piece_start.searchsorted(tree, "right")) - 1].file
        raise LimitError(f"{file}: a tree is nested past the limit of {limits.TREE_DEPTH:,} levels")


def last_break(text: str, _opening: str = "") -> int:
    """Before a tree. Brackets are trusted first and layout next, as either may be irregular."""
    letters = as_letters(text)
    surplus = np.count_nonzero(letters == OPEN) - np.count_nonzero(letters == CLOSE)
    for start in (max(len(text) - USUAL_REACH, 0), 0):
        end = letters[start:]
        opens = np.flatnonzero(end == OPEN)
        closes_before = np.flatnonzero(end == CLOSE).searchsorted(opens)
        depth_at_start = surplus - len(opens) + np.count_nonzero(end == CLOSE)
        is_outermost = depth_at_start + np.arange(len(opens)) == closes_before
        in_margin = np.isin(letters.take(opens + start - 1), (NEWLINE, RETURN))
        choices = [is_outermost & in_margin, *([] if start else [in_margin, is_outermost])]
        for chosen in choices:
            if (place := start + int(opens[chosen].max(initial=-start))) > len(text) // 2:
                return _outside_comment(text, place)
    return _outside_comment(text, int(opens[is_outermost].max(initial=0)))


def _outside_comment(text: str, place: int) -> int:
    start = max(place - USUAL_REACH, 0)
    before = text[start:place]
    opened = max(before.rfind(line_end + mark) for line_end in "\r\n" for mark in ("/*", "/~*"))
    return start + opened + 1 if opened > max(before.rfind("*/"), before.rfind("*~/")) else place


READER = Reader(read, last_break, recognises=holds_trees, cuts_bytes=True)
