"""From edited bracketed trees to the changes in their files' text."""

import re

import numpy as np

from vpematch.arrays import Ints, end_to_end
from vpematch.editing.editor import EditFault
from vpematch.editing.forest import Forest
from vpematch.editing.layout import TreeWriter
from vpematch.readers.brackets.places import node_places, tree_places
from vpematch.readers.excerpts import line_end, texts_of
from vpematch.readers.lines import LINE_END
from vpematch.readers.source import Change

IRREGULAR = "its brackets are too irregular to be edited in place; mend them first"
LONGEST_MARGIN = 200
BLANK_LINES = re.compile(rf"(?:[ \t]*+(?:{LINE_END}|\Z))++")


def tree_changes(old: Forest, new: Forest, trees: Ints) -> list[list[Change]]:
    """For each file of the shard. Both forests have all its trees, and these were edited."""
    files = texts_of(old.shared.shard)
    found: list[tuple[int, int, int, str]] = []
    texts, line_ends = [], []
    for file, ((block, _, _), own) in enumerate(files):
        if wanted := trees[slice(*trees.searchsorted([own.start, own.stop]))].tolist():
            places = tree_places(block.text, len(own))
            if len(places) != len(own):
                raise EditFault(wanted[0], IRREGULAR)
            for start, stop in (places[tree - own.start] for tree in wanted):
                found.append((file, start, stop, margin := _margin(block.text, start)))
                texts.append(f"\n{margin}{block.text[start:stop]}")
            line_ends += [line_end(block.opening)] * len(wanted)
    old, new = old.take(trees), new.take(trees)
    nodes, misfits = node_places(texts, old.nodes.depth, old.bounds)
    if len(misfits):
        raise EditFault(trees[misfits[0]], IRREGULAR)
    # A wrapper that is left with nothing in it is no tree.
    is_blank = end_to_end(new.shared.table.measured(len).take(new.nodes.label) == 0, True)
    is_gone = new.sizes <= np.where(is_blank.take(new.bounds[:-1]), 1, 0)
    changes: list[list[Change]] = [[] for _ in files]
    written = zip(
        found, TreeWriter(old, new, nodes).texts(line_ends), is_gone.tolist(), strict=True
    )
    for (file, start, stop, margin), text, gone in written:
        own_changes = changes[file]
        if gone:
            start, stop = _with_its_lines(files[file][0].block.text, start, stop, margin)
            start = max(start, own_changes[-1][1] if own_changes else 0)
        own_changes.append((start, stop, "" if gone else text[1 + len(margin) :]))
    return changes


def _margin(text: str, place: int) -> str:
    """The spaces and tabs before a place."""
    if not place or text[place - 1] not in " \t":
        return ""
    before = text[max(place - LONGEST_MARGIN, 0) : place]
    return before[len(before.rstrip(" \t")) :]


def _with_its_lines(text: str, start: int, stop: int, margin: str) -> tuple[int, int]:
    """What goes with a tree: its lines and the blank ones after them, unless it shares a line."""
    line = start - len(margin)
    if line and text[line - 1] not in "\r\n":
        return line, stop
    if blank := BLANK_LINES.match(text, stop):
        return line, blank.end()
    spaces = re.compile(r"[ \t]*").match(text, stop)
    return start, spaces.end() if spaces else stop
