"""Bracketed trees, as in the Penn Treebank."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from vpematch import limits
from vpematch.corpus.build import from_depths
from vpematch.corpus.shard import Shard
from vpematch.errors import InputError, LimitError
from vpematch.readers.base import Block, Reader, ReadOptions
from vpematch.readers.brackets_scan import Scan, scan

NO_TREE = "()"


def read(blocks: Sequence[Block], options: ReadOptions) -> Shard:
    texts = [block.text for block in blocks]
    notes: Counter[str] = Counter()
    found = scan(texts)
    if found.faults:
        for irregular in sorted(found.faults):
            texts[irregular] = _tidied(blocks[irregular], options, notes)
        found = scan(texts)
    _check_depth(found, blocks)
    shard = from_depths(found.label, found.depth, found.tree_start, found.piece_start)
    shard.notes = dict(+notes)
    return shard


def _tidied(block: Block, options: ReadOptions, notes: Counter[str]) -> str:
    """The block's trees alone, one to a line, with an empty tree in place of each bad one."""
    from vpematch.readers.brackets_tidy import split_trees

    passages, passed_over = split_trees(block.text)
    if passed_over and not passages:
        raise InputError(f"{block.file}:{block.first_line}: no bracketed trees here; try --from")
    notes["pieces of text outside any tree were ignored"] += passed_over
    trees = [passage.text.replace("\n", " ") for passage in passages]
    for bad, reason in sorted(scan(trees).faults.items()):
        if not options.skip_bad:
            line = block.first_line + passages[bad].line
            raise InputError(f"{block.file}:{line}: {reason} (--skip-bad leaves such trees out)")
        trees[bad] = NO_TREE
        notes[f"bad trees were skipped in {block.file}"] += 1
    return "\n".join(trees)


def _check_depth(found: Scan, blocks: Sequence[Block]) -> None:
    if found.depth.max(initial=0) > limits.TREE_DEPTH:
        tree = found.tree_start.searchsorted(found.depth.argmax(), "right") - 1
        file = blocks[int(found.piece_start.searchsorted(tree, "right")) - 1].file
        raise LimitError(f"{file}: a tree is nested past the limit of {limits.TREE_DEPTH:,} levels")


def last_break(text: str) -> int:
    """Before a tree. Brackets are trusted first and layout next, as either may be irregular."""
    opened = max(text.rfind("\n/*"), text.rfind("\n/~*"))
    if opened > max(text.rfind("*/"), text.rfind("*~/")):
        return opened + 1
    letters = np.frombuffer(text.encode("latin-1", "replace"), np.uint8)
    opens, closes = np.flatnonzero(letters == ord("(")), np.flatnonzero(letters == ord(")"))
    # The nth bracket to open is outside all others if n have closed before it.
    paired = min(len(opens) - 1, len(closes))
    outermost = opens[1:][:paired][closes[: max(paired, 0)] < opens[1:][:paired]]
    for place in outermost[outermost > len(text) // 2][:-100:-1].tolist():
        if text[place - 1] in "\r\n":
            return int(place)
    in_margin = max(text.rfind("\n("), text.rfind("\r(")) + 1
    return in_margin if in_margin > len(text) // 2 else int(outermost.max(initial=in_margin))


READER = Reader(read, last_break)
