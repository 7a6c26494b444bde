"""From the nodes in bracketed text to trees: spelling the labels, and finding faults."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vpematch.arrays import Ints, Mask, end_to_end, offsets, run_starts
from vpematch.corpus.build import narrowed, unescape_label, unescape_word
from vpematch.corpus.strings import Strings
from vpematch.readers.brackets.nodes import CLOSE, NEWLINE, RETURN, SPACE, Nodes, find_nodes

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


def scan(pieces: Sequence[str]) -> Scan:
    nodes = find_nodes([piece.encode(errors="replace") for piece in pieces])
    spaced_labels = _trim_wide_spaces(nodes)
    first_node = nodes.rows_before(nodes.bounds)
    faults = _unpaired(nodes, first_node)
    label, depth = _spell(nodes), nodes.depth
    roots = np.flatnonzero(depth == 0)
    failed, suspects = _inspect(nodes, label, roots)
    for reason, rows in [*suspects.items(), (LOOSE_LABEL, spaced_labels)]:
        for piece in (first_node.searchsorted(rows, "right") - 1).tolist():
            faults.setdefault(piece, reason)
    tree_start = end_to_end(roots, len(label))
    if failed.any() and not faults:
        sizes = np.diff(tree_start)
        kept = np.flatnonzero(np.repeat(~failed, sizes))
        label, depth = narrowed(label.take(kept).compact()), depth.take(kept)
        tree_start = offsets(sizes * ~failed)
    return Scan(label, depth, tree_start, roots.searchsorted(first_node), faults)


def _trim_wide_spaces(nodes: Nodes) -> Ints:
    """No-break spaces and their kin are white space, except inside a word.

    Returns the brackets whose label has one inside it.
    """
    vocabulary = nodes.vocabulary
    if "".join(vocabulary).isprintable():
        return np.empty(0, int)
    odd = np.flatnonzero(~np.fromiter(map(str.isprintable, vocabulary), bool)).tolist()
    blank = _rows_with(nodes.codes, [code for code in odd if vocabulary[code].isspace()])
    if len(blank):
        nodes.drop(blank[~nodes.is_bracket(blank)])
    for code in odd:
        vocabulary[code] = vocabulary[code].strip()
    spaced = _rows_with(nodes.codes, [code for code in odd if len(vocabulary[code].split()) > 1])
    return spaced.compress(nodes.is_bracket(spaced))


def _rows_with(codes: Ints, wanted: "Sequence[int] | Ints") -> Ints:
    return np.flatnonzero(np.isin(codes, np.array(wanted, codes.dtype), kind="sort"))


def _unpaired(nodes: Nodes, first_node: Ints) -> dict[int, str]:
    """The pieces whose brackets do not pair up. Depths become those within each piece."""
    surplus = np.diff(nodes.bound_depth)
    if surplus.any():
        nodes.depth -= np.repeat(nodes.bound_depth[:-1], np.diff(first_node))
    outside = first_node.searchsorted(np.flatnonzero(nodes.depth < 0), "right") - 1
    overclosed = end_to_end(outside, np.flatnonzero(surplus < 0)).tolist()
    unclosed = np.flatnonzero(surplus > 0).tolist()
    return dict.fromkeys(unclosed, UNCLOSED) | dict.fromkeys(overclosed, OVERCLOSED)


def _spell(nodes: Nodes) -> Strings:
    """Undo escapes. One code may become two, as the tag -LRB- stays and the word does not."""
    labels = nodes.vocabulary
    if "\\" in (joined := "\n".join(labels)):
        labels = unescape_label(joined).split("\n")
    escaped = [code for code, label in enumerate(labels) if "RB" in label]
    escaped = [code for code in escaped if unescape_word(labels[code]) != labels[code]]
    spelt = narrowed(Strings.of(labels + [unescape_word(nodes.vocabulary[c]) for c in escaped]))
    codes = spelt.codes.take(nodes.codes)
    suspects = _rows_with(codes, spelt.codes.take(escaped))
    leaves = suspects.compress(_is_leaf(nodes.depth, suspects))
    codes[leaves] = spelt.codes[len(labels) :].take(np.searchsorted(escaped, nodes.codes[leaves]))
    return Strings(codes, spelt.vocabulary)


def _is_leaf(depth: Ints, rows: Ints) -> Mask:
    leaf: Mask = depth.take(rows + 1, mode="clip") <= depth.take(rows)
    return leaf


def _inspect(nodes: Nodes, label: Strings, roots: Ints) -> tuple[Mask, dict[str, Ints]]:
    """Which trees are failed parses, such as `(())`, and the nodes that show each kind of fault."""
    failed = np.zeros(len(roots), bool)
    if not len(roots):
        return failed, {}
    unlabelled = np.flatnonzero(label.codes == label.code(""))
    is_leaf = _is_leaf(nodes.depth, unlabelled)
    empty, wrappers = unlabelled[is_leaf], unlabelled[~is_leaf]
    tree = roots.searchsorted(empty, "right") - 1
    is_failure = np.diff(roots, append=len(label)).take(tree) <= 2
    failed[tree[is_failure]] = True
    return failed, {
        UNCLOSED: _swallowed_trees(nodes, label, roots),
        EMPTY_BRACKETS: empty[~is_failure],
        BARE_BRACKET: _inside_words(nodes),
        STRAY_TEXT: roots[~nodes.is_bracket(roots)],
        LOOSE_LABEL: wrappers[~nodes.is_bracket(wrappers + 1)],
    }


def _inside_words(nodes: Nodes) -> Ints:
    """Brackets that hold only a label and touch a word, as in `owner(s)` and `(s)he`."""
    rows = nodes.rows_before(nodes.childless)
    rows = rows.compress(_is_leaf(nodes.depth, rows) & (nodes.depth.take(rows) > 0))
    before = nodes.text.take(nodes.place.take(rows) - 2)
    follows_word = (before > SPACE) & (before != CLOSE) & ~nodes.is_bracket(rows - 1)
    after = (rows + 1).clip(max=len(nodes.place) - 1)
    precedes_word = nodes.text.take(nodes.place.take(after) - 1) == CLOSE
    precedes_word &= nodes.depth.take(after) == nodes.depth.take(rows)
    return rows.compress(follows_word | precedes_word)


def _swallowed_trees(nodes: Nodes, label: Strings, roots: Ints) -> Ints:
    """Where a bracket missing from one tree may be made up for by a spare one in a later tree.

    The sign is that the tree's second line begins, in the first column, as its first line does.
    """
    # Such a line holds a daughter of the root, or a granddaughter if two brackets are missing.
    high = np.flatnonzero(nodes.depth <= 2)
    before = nodes.text.take(nodes.place.take(high) - 2)
    inner = high[((before == NEWLINE) | (before == RETURN)) & (nodes.depth.take(high) > 0)]
    inner = inner.compress(nodes.is_bracket(inner))
    root = roots.take(roots.searchsorted(inner, "right") - 1)
    first = run_starts(root) & (inner > root + 1)
    suspects: Ints = inner[first & (label.codes.take(inner) == label.codes.take(root))]
    return suspects
