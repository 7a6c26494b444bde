"""Trees as text: each match's subtree in brackets, or its sentence drawn as an outline."""

from collections import defaultdict

import numpy as np

from vpematch.arrays import Ints, Mask, end_to_end, offsets, ranges
from vpematch.corpus.shard import Shard
from vpematch.escapes import printable
from vpematch.match.rows import Found
from vpematch.report.arc_layout import is_phrase
from vpematch.report.arc_text import arc_diagrams
from vpematch.report.batch import Batch
from vpematch.report.citations import asked_values, citation
from vpematch.report.concordance import PLAIN, Style, style_of
from vpematch.report.fields import sentence_places
from vpematch.report.text_columns import Piece, Texts, join_lines, of_array, of_strings, texts, when


def brackets(batch: Batch) -> str:
    def line(found: Found) -> list[Piece]:
        return [subtrees(found.rows.shard, found.rows.nodes), "\n"]

    return batch.lines(line)


def subtrees(shard: Shard, tops: Ints) -> Texts:
    """Each node in Penn brackets. Their sentences are written once, and the nodes are slices."""
    nodes = _nodes_of(shard, np.unique(shard.tree_of.take(tops)))
    inner = ~shard.is_leaf.take(nodes)
    labels = of_strings(shard.label.take(nodes), _bracket_free)
    ends = nodes.searchsorted(shard.end.take(nodes))
    closed = np.bincount(ends[inner] - 1, minlength=len(nodes))
    closers = texts(")" * n + " " for n in range(closed.max(initial=0) + 1)).take(closed)
    string = join_lines([(len(nodes), [when(inner, "("), labels, closers])])
    widths = np.fromiter(map(len, labels), int, len(nodes)) + inner + closed + 1
    places = nodes.searchsorted(tops)
    starts, after = offsets(widths), ends.take(places)
    depth = offsets(inner) - offsets(closed)
    # The last word's closing brackets include those of the ancestors that end with it.
    stops = starts.take(after) - 1 - (depth.take(places) - depth.take(after))
    return texts(string[a:b] for a, b in zip(starts[places].tolist(), stops.tolist(), strict=True))


def outlines(batch: Batch) -> str:
    """Each sentence with a match, once, with its matches and captures pointed out."""
    shard, nodes, style = batch.shard, _nodes_of(batch.shard, batch.trees), style_of(batch)
    is_root = shard.parent.take(nodes) < 0
    # A word shares its tag's line.
    joins = shard.is_leaf[nodes] & ~is_root & (shard.end[shard.parent[nodes]] == nodes + 1)
    joins &= shard.parent.take(nodes) == nodes - 1
    trees = shard.tree_of.take(nodes)
    files, numbers = sentence_places(shard, trees)
    heading: list[Piece] = [style.place[0], of_strings(files, printable), ":", of_array(numbers)]
    heading += [style.place[1].rstrip(), *citation(shard, trees, {}, style.cited, printable), "\n"]
    notes = _pointers(batch, nodes, joins, style)
    ends_line = ~end_to_end(joins[1:], False)
    outline: list[Piece] = [
        when(joins, " ", _branches(shard, nodes)),
        of_strings(shard.label.take(nodes), printable),
        notes,
        when(ends_line, "\n"),
    ]
    if any(found.arcs for found in batch.founds):
        diagrams, has_phrases = _by_arcs(batch, nodes, notes)
        outline = [diagrams, *(when(has_phrases.take(trees), piece) for piece in outline)]
    last = when(end_to_end(is_root[1:], True), "\n")
    return join_lines([(len(nodes), [*(when(is_root, own) for own in heading), *outline, last])])


def _by_arcs(batch: Batch, nodes: Ints, notes: Texts) -> tuple[Texts, Mask]:
    """Each diagram of arcs, on its root's row; and the trees whose phrases are wanted too."""
    shard = batch.shard
    has_basic, has_enhanced, has_phrases = np.zeros((3, shard.tree_count), bool)
    for found in batch.founds:
        view, by_arcs = found.rows.shard, has_enhanced if found.arcs == "enhanced" else has_basic
        for bound in (found.rows.nodes, *found.rows.captures.values()):
            trees = view.tree_of.take(known := bound[bound >= 0])
            (by_arcs if found.arcs else has_phrases)[trees] = True
            has_phrases[trees[is_phrase(view, known)]] = True
    has_phrases |= ~has_basic & ~has_enhanced
    rows = np.flatnonzero(shard.is_word.take(nodes) & (notes != ""))
    pointers = dict(zip(shard.words_before[nodes[rows]].tolist(), notes[rows], strict=True))
    diagrams: Texts = np.full(len(nodes), "", object)
    for enhanced, chosen in ((False, has_basic & ~has_enhanced), (True, has_enhanced)):
        trees = np.flatnonzero(chosen)
        roots = nodes.searchsorted(shard.tree_start.take(trees))
        diagrams[roots] = texts(arc_diagrams(shard, trees.tolist(), pointers, enhanced))
    return diagrams, has_phrases


def _bracket_free(label: str) -> str:
    return printable(label).replace("(", "-LRB-").replace(")", "-RRB-").replace(" ", "\xa0")


def _nodes_of(shard: Shard, trees: Ints) -> Ints:
    return ranges(shard.tree_start.take(trees), shard.tree_start.take(trees + 1))


def _branches(shard: Shard, nodes: Ints) -> Texts:
    """The lines that lead to each node, built a level at a time."""
    parents = shard.parent.take(nodes)
    above, ends = nodes.searchsorted(parents), nodes.searchsorted(shard.end.take(nodes))
    depth = np.arange(len(nodes)) - np.cumsum(np.bincount(ends, minlength=len(nodes) + 1))[:-1]
    is_last = shard.end.take(nodes) == shard.end.take(parents)
    stems, branches = np.full((2, len(nodes)), "", object)
    by_level = np.argsort(depth, kind="stable")
    for level in np.split(by_level, np.cumsum(np.bincount(depth)))[1:]:
        stem, last = stems.take(above.take(level)), is_last.take(level)
        branches[level] = stem + texts(["├─ ", "└─ "]).take(last)
        stems[level] = stem + texts(["│  ", "   "]).take(last)
    result: Texts = branches
    return result


def _pointers(batch: Batch, nodes: Ints, joins: Mask, style: Style) -> Texts:
    marked: dict[str, Mask] = defaultdict(lambda: np.zeros(len(nodes), bool))
    values: Texts = np.full(len(nodes), "", object)

    def lines_of(found: Found, bound: Ints) -> tuple[Mask, Ints]:
        original = found.rows.shard.original(bound)[1]
        places = nodes.searchsorted(original[original >= 0])
        return original >= 0, places + end_to_end(joins, False).take(places + 1)

    for found in batch.founds:
        captures = {f"={name}": bound for name, bound in found.rows.captures.items()}
        for name, bound in {found.pack or found.rule: found.rows.nodes, **captures}.items():
            marked[name][lines_of(found, bound)[1]] = True
        for name, column in asked_values(found).items():
            is_drawn, places = lines_of(found, found.rows.nodes)
            np.add.at(
                values, places, f"  {printable(name)}=" + of_strings(column, printable)[is_drawn]
            )
    opening, closing = ("", "") if style is PLAIN else style.match
    pointers: Texts = np.full(len(nodes), "", object)
    for name, mask in marked.items():
        pointers[mask] += f"  {opening}◀ {printable(name)}{closing}"
    noted: Texts = pointers + values
    return noted
