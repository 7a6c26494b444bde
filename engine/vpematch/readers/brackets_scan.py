"""Bracketed text to nodes in preorder, by array operations on its bytes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vpematch.arrays import Ints, Mask, offsets, run_starts
from vpematch.corpus.build import narrowed, unescape_label, unescape_word
from vpematch.corpus.strings import Strings
from vpematch.readers.brackets_labels import KEY_BYTES, number_labels

OPEN, CLOSE, SPACE, TAB, NEWLINE, RETURN = b"() \t\n\r"
BARE_BRACKET = "a bracket that is a word must be written -LRB- or -RRB-"
UNCLOSED = f"this tree lacks a closing bracket, or {BARE_BRACKET}"
OVERCLOSED = f"this tree has a closing bracket too many, or {BARE_BRACKET}"
EMPTY_BRACKETS = f"this tree holds empty brackets; {BARE_BRACKET}"
STRAY_TEXT = "there is text between the trees here"
LOOSE_LABEL = "a label in this tree is not set off by plain spaces"


@dataclass
class Scan:
    """The nodes of several pieces of text. They make sense only if no piece has a fault."""

    label: Strings
    depth: Ints
    tree_start: Ints
    piece_start: Ints
    """Each piece's first tree, and then the number of trees."""
    faults: dict[int, str]
    """For each piece that is not simply a run of trees, the reason."""


@dataclass
class _Nodes:
    place: Ints
    """The offset of the node's opening bracket or, for a word, of its first byte."""
    is_bracket: Mask
    depth: Ints
    codes: Ints

    def keep(self, wanted: Mask) -> "_Nodes":
        return _Nodes(*(column[wanted] for column in vars(self).values()))


def scan(pieces: Sequence[str]) -> Scan:
    encoded = [piece.encode(errors="replace") for piece in pieces]
    text = np.frombuffer(b"\n".join([b"", *encoded, b" " * KEY_BYTES]), np.uint8)
    bounds = np.cumsum([1, *(len(piece) + 1 for piece in encoded)])
    nodes, vocabulary, faults = _find_nodes(text, bounds)
    nodes, vocabulary = _drop_wide_spaces(nodes, vocabulary)
    label = _spell(nodes, vocabulary)
    roots = np.flatnonzero(nodes.depth == 0)
    failed, suspects = _inspect(text, nodes, label, roots)
    for reason, found in suspects.items():
        for piece in (bounds.searchsorted(nodes.place.take(found), "right") - 1).tolist():
            faults.setdefault(piece, reason)
    piece_start = nodes.place.take(roots).searchsorted(bounds)
    tree_start, depth = np.append(roots, len(label)), nodes.depth
    if failed.any() and not faults:
        sizes = np.diff(tree_start)
        kept = np.flatnonzero(np.repeat(~failed, sizes))
        label, depth = label.take(kept).compact(), depth.take(kept)
        tree_start = offsets(sizes * ~failed)
    return Scan(label, depth, tree_start, piece_start, faults)


def _find_nodes(text: Ints, bounds: Ints) -> tuple[_Nodes, list[str], dict[int, str]]:
    is_bracket = (text | 1) == CLOSE
    is_letter = ~is_bracket & (text != SPACE) & (text - TAB > RETURN - TAB)
    is_event = is_bracket
    is_event[1:] |= is_letter[1:] > (is_letter[:-1] | (text[:-1] == OPEN))
    events = np.flatnonzero(is_event)
    kinds = text.take(events)
    opens, closes = kinds == OPEN, kinds == CLOSE
    depth, faults = _depths(opens.view(np.int8) - closes.view(np.int8), events.searchsorted(bounds))
    chosen = np.flatnonzero(~closes)
    place, opens = events.take(chosen), opens.take(chosen)
    letters = bytearray(len(text))
    np.multiply(text, is_letter.view(np.uint8), out=np.frombuffer(letters, np.uint8))
    codes, labels = number_labels(letters, place + opens)
    vocabulary = b"\n".join(labels).decode().split("\n") if labels else []
    return _Nodes(place, opens, depth.take(chosen), codes), vocabulary, faults


def _depths(steps: Ints, piece_start: Ints) -> tuple[Ints, dict[int, str]]:
    """The depth before each step, and the pieces whose brackets do not pair up."""
    depth = offsets(steps)
    at_bounds = depth.take(piece_start)
    faults = dict.fromkeys(np.flatnonzero(np.diff(at_bounds) > 0).tolist(), UNCLOSED)
    if faults or depth.min() < 0:
        depth[:-1] -= np.repeat(at_bounds[:-1], np.diff(piece_start))
        surplus = np.flatnonzero(depth[:-1] + steps < 0)
        faults |= dict.fromkeys(
            (piece_start.searchsorted(surplus, "right") - 1).tolist(), OVERCLOSED
        )
    return depth, faults


def _drop_wide_spaces(nodes: _Nodes, vocabulary: list[str]) -> tuple[_Nodes, list[str]]:
    """No-break spaces and their kin are white space, except inside a word."""
    stripped = list(map(str.strip, vocabulary))
    if stripped != vocabulary:
        blank = np.array(
            [bool(old) and not new for old, new in zip(vocabulary, stripped, strict=True)]
        )
        if blank.any():
            nodes = nodes.keep(nodes.is_bracket | ~blank.take(nodes.codes))
    return nodes, stripped


def _spell(nodes: _Nodes, vocabulary: list[str]) -> Strings:
    """Undo escapes. One code may become two, as the tag -LRB- stays and the word does not."""
    as_labels = unescape_label("\n".join(vocabulary)).split("\n")
    escaped = [code for code, label in enumerate(as_labels) if "RB" in label]
    escaped = [code for code in escaped if unescape_word(as_labels[code]) != as_labels[code]]
    spelt = Strings.of(as_labels + [unescape_word(vocabulary[code]) for code in escaped])
    recoding = narrowed(spelt).codes
    codes = recoding.take(nodes.codes)
    suspects = np.flatnonzero(np.isin(codes, recoding.take(escaped), kind="sort"))
    leaves = suspects.compress(_is_leaf(nodes.depth, suspects))
    codes[leaves] = recoding[len(as_labels) :].take(np.searchsorted(escaped, nodes.codes[leaves]))
    return Strings(codes, spelt.vocabulary)


def _is_leaf(depth: Ints, nodes: Ints) -> Mask:
    leaf: Mask = depth.take(nodes + 1, mode="clip") <= depth.take(nodes)
    return leaf


def _inspect(
    text: Ints, nodes: _Nodes, label: Strings, roots: Ints
) -> tuple[Mask, dict[str, Ints]]:
    """Which trees are failed parses, such as `(())`, and the nodes that show each kind of fault."""
    unlabelled = np.flatnonzero(label.codes == label.code(""))
    is_leaf = _is_leaf(nodes.depth, unlabelled)
    empty, wrappers = unlabelled[is_leaf], unlabelled[~is_leaf]
    tree = roots.searchsorted(empty, "right") - 1
    is_failure = np.diff(roots, append=len(label)).take(tree) <= 2 if len(roots) else tree > 0
    failed = np.zeros(len(roots), bool)
    failed[tree[is_failure]] = True
    loose = wrappers[~nodes.is_bracket.take(wrappers + 1)]
    spaced = [code for code, string in enumerate(label.vocabulary) if not string.isprintable()]
    spaced = [code for code in spaced if len(label.vocabulary[code].split()) > 1]
    if spaced:
        loose = np.append(loose, np.flatnonzero(np.isin(label.codes, spaced) & nodes.is_bracket))
    return failed, {
        UNCLOSED: _swallowed_trees(text, nodes, label, roots),
        EMPTY_BRACKETS: empty[~is_failure],
        STRAY_TEXT: roots[~nodes.is_bracket.take(roots)],
        LOOSE_LABEL: loose,
    }


def _swallowed_trees(text: Ints, nodes: _Nodes, label: Strings, roots: Ints) -> Ints:
    """Where a bracket missing from one tree may be made up for by a spare one in a later tree.

    The sign is a line that begins, in the first column, as the tree around it does.
    """
    margin = np.flatnonzero((text[1:] == OPEN) & ((text[:-1] == NEWLINE) | (text[:-1] == RETURN)))
    inner = nodes.place.searchsorted(margin + 1)
    inner = inner[nodes.depth.take(inner) > 0]
    root = roots.take(roots.searchsorted(inner, "right") - 1) if len(roots) else inner
    first = run_starts(root) & (inner > root + 1)
    suspects: Ints = inner[first & (label.codes.take(inner) == label.codes.take(root))]
    return suspects
