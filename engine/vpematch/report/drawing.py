"""A match's sentence in SVG, with its phrases or arcs. svgling spaces the nodes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from svgling.core import NodePos, TreeLayout

from vpematch.arrays import NONE
from vpematch.corpus.shard import Shard
from vpematch.escapes import in_html
from vpematch.match.rows import Found, Spans
from vpematch.report.arc_drawing import arc_paths
from vpematch.report.arc_layout import MOST_WORDS, DrawnArc, cell_width, is_phrase, sentence_arcs
from vpematch.report.batch import Text, span_fields, spans_of

MOST_NODES, MOST_LEVELS = 3_000, 120
LEVEL, MARGIN, LETTER, ARROW = 38, 14, 7.4, 26
MATCH = "#b45309"
CAPTURES = ("#1d4ed8", "#047857", "#a21caf", "#0e7490", "#be123c", "#4d7c0f")
"""As `.c0` to `.c5` in static/report.css."""


class Box(NamedTuple):
    label: str
    parent: int
    is_leaf: bool
    names: list[str]
    colour: str | None
    x: float = 0
    y: float = 0
    room: float = 0
    """The least width to give it, for the labels of its arcs."""


def draw(found: Found, just_arcs: bool | None = None) -> str:
    """The first row of `found`. A match by arcs has its phrases only if it includes one.

    `just_arcs` overrules that, one way or the other.
    """
    shard = found.rows.shard
    tree = int(shard.tree_of[found.rows.nodes[0]])
    top, stop = shard.tree_start[tree : tree + 2].tolist()
    boxes = _boxes(found, top, min(stop, top + MOST_NODES + 1))
    levels = _levels(boxes)
    if len(boxes) > MOST_NODES or max(levels) > MOST_LEVELS:
        return _svg(240, 30, ['<text x="120" y="20">This tree is too large to draw.</text>'])
    places = np.flatnonzero(shard.is_word[top:stop]).tolist()
    has_arcs = (found.arcs if just_arcs is None else just_arcs) and len(places) <= MOST_WORDS
    arcs = sentence_arcs(shard, tree, found.arcs == "enhanced") if has_arcs else []
    for arc in arcs:
        box, room = boxes[places[arc.dependent]], 6.4 * len(arc.relation) + 30
        boxes[places[arc.dependent]] = box._replace(room=max(box.room, room))
    tags = [boxes[boxes[place].parent] for place in places]
    marked = {n for n, place in enumerate(places) if boxes[place].colour or tags[n].colour}
    nodes = np.array([own[0] for own in (found.rows.nodes, *found.rows.captures.values())])
    if arcs and (just_arcs or not is_phrase(shard, nodes).any()):
        return _in_a_row(boxes, places, arcs, marked)
    boxes, width = _placed(boxes, levels)
    floor = max(box.y for box in boxes)
    words = [boxes[place] for place in places]
    paths, reach = arc_paths(arcs, [word.x for word in words], marked, 1)
    arrows = list(_arrows(found, words, floor + reach))
    height = floor + reach + 2 * MARGIN + ARROW * len(arrows) + (10 if arrows else 0)
    parts = [_edges(boxes), *[_lowered(paths, floor + 8)] * bool(arcs), *arrows]
    word_at = {place: number for number, place in enumerate(places)}
    parts += [_node(box, number, word_at.get(number)) for number, box in enumerate(boxes)]
    return _svg(max(width, 420 * bool(arrows)), height, parts)


def _in_a_row(boxes: list[Box], places: list[int], arcs: list[DrawnArc], marked: set[int]) -> str:
    """Arcs over words over tags, as dependency treebanks are usually shown."""
    pairs = [(boxes[place], boxes[boxes[place].parent]) for place in places]
    widths = np.array([max(_width(word), _width(tag), word.room) + 4 for word, tag in pairs])
    xs = (MARGIN + widths.cumsum() - widths / 2).tolist()
    paths, reach = arc_paths(arcs, xs, marked, -1)
    line = reach + MARGIN + 10
    parts = [_lowered(paths, line)]
    for number, (x, (word, tag)) in enumerate(zip(xs, pairs, strict=True)):
        parts.append(_node(tag._replace(x=x, y=line + 36), word.parent, None))
        parts.append(_node(word._replace(x=x, y=line + 16), places[number], number))
    return _svg(widths.sum() + 2 * MARGIN, line + 40 + MARGIN, parts)


def _lowered(paths: str, y: float) -> str:
    return f'<g transform="translate(0 {y:.0f})">{paths}</g>'


def _svg(width: float, height: float, parts: list[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="tree" width="{width:.0f}" '
        f'height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}" text-anchor="middle" '
        'font-family="Inter, system-ui, sans-serif" font-size="11.5" fill="#334155">'
        f'<rect width="100%" height="100%" fill="#fff"/>{"".join(parts)}</svg>'
    )


def _boxes(found: Found, top: int, stop: int) -> list[Box]:
    shard, nodes = found.rows.shard, np.arange(top, stop)
    labels = shard.label.take(nodes).compact().tolist()
    parents = (shard.parent[top:stop] - top).clip(NONE)
    columns = labels, parents.tolist(), shard.is_leaf[top:stop].tolist()
    boxes = [Box(*row, [], None) for row in zip(*columns, strict=True)]
    marks = [
        (name, bound[0], CAPTURES[n % len(CAPTURES)])
        for n, (name, bound) in enumerate(found.rows.captures.items())
    ]
    for name, node, colour in [*marks, ("", found.rows.nodes[0], MATCH)]:
        if top <= node < stop:
            box = boxes[node - top]
            boxes[node - top] = box._replace(colour=colour, names=box.names + [name] * bool(name))
    return boxes


def _levels(boxes: list[Box]) -> list[int]:
    levels = [0]
    for box in boxes[1:]:
        levels.append(levels[box.parent] + 1)
    return levels


def _width(box: Box) -> float:
    text = "=".join([box.label, *box.names])
    return (cell_width(text) + 0.13 * sum(map(str.isupper, text))) * LETTER + 10


def _placed(boxes: list[Box], levels: list[int]) -> tuple[list[Box], float]:
    widths = (max(_width(box), box.room) for box in boxes)
    nested: list[Any] = [[NodePos(None, width=own, height=1, text="")] for own in widths]
    for own, box in zip(nested[1:], boxes[1:], strict=True):
        nested[box.parent].append(own)
    layout, floor = TreeLayout(nested[0]), max(levels)
    extents, placed = [(float(MARGIN), layout.em_width())], []
    for own, box in zip(nested[1:], boxes[1:], strict=True):
        left, width = extents[box.parent]  # svgling gives each node in percent of its parent.
        extents.append((left + own[0].x * width / 100, own[0].width * width / 100))
    for box, own, level, (left, width) in zip(boxes, nested, levels, extents, strict=True):
        is_tag = len(own) == 2 and len(own[1]) == 1
        row = floor - 0.3 if box.is_leaf else floor - 1 if is_tag else level
        placed.append(box._replace(x=left + width / 2, y=MARGIN + 12 + max(row, 0) * LEVEL))
    return placed, layout.em_width() + 2 * MARGIN


def _edges(boxes: list[Box]) -> str:
    """An edge slants for one level, and falls straight from there."""
    paths = []
    for box in boxes[1:]:
        parent = boxes[box.parent]
        bend = min(parent.y + LEVEL, box.y) - 13
        paths.append(f"M{parent.x:.1f} {parent.y + 5:.0f}L{box.x:.1f} {bend:.0f}V{box.y - 13:.0f}")
    return f'<path d="{"".join(paths)}" fill="none" stroke="#b6c0cc" stroke-linejoin="round"/>'


def _node(box: Box, number: int, word: int | None) -> str:
    """The workbench drafts patterns from its data. Nodes and words are numbered from 0."""
    data = f' data-node="{number}" data-parent="{box.parent}"'
    data += f' data-label="{in_html(box.label)}"' + f' data-word="{word}"' * (word is not None)
    width = _width(box) - 2
    names = "".join(f'<tspan font-weight="400">={in_html(name)}</tspan>' for name in box.names)
    style = ' font-size="13" fill="#0f172a"' if box.is_leaf else ""
    if box.colour:
        style = ' fill="#fff" font-weight="600"'
    kind = " match" if box.colour == MATCH else " capture" if box.colour else ""
    return (
        f'<g class="node{kind}"{data}>'
        f'<rect x="{box.x - width / 2:.1f}" y="{box.y - 13:.0f}" '
        f'width="{width:.1f}" height="18" rx="5" fill="{box.colour or "transparent"}"/>'
        f'<text x="{box.x:.1f}" y="{box.y:.0f}"{style}>{in_html(box.label)}{names}</text></g>'
    )


def _arrows(found: Found, words: list[Box], floor: float) -> Iterator[str]:
    """From a pack's match to what it depends on, such as its antecedent or its verb."""
    shard = found.rows.shard
    match = spans_of(shard, found.rows.nodes[:1])
    if found.pack is None or match.start[0] == match.stop[0]:
        return
    first = int(shard.tree_word_start[match.tree[0]])
    source = words[match.start[0] - first].x
    captures = {name: spans_of(shard, nodes[:1]) for name, nodes in found.rows.captures.items()}
    apart = {n: s for n, s in captures.items() if not s.start[0] <= match.start[0] < s.stop[0]}
    targets = (span_fields(found) or apart).items()
    present = [(n, s) for n, s in targets if s.tree[0] >= 0 and s.stop[0] > s.start[0]]
    for number, (name, span) in enumerate(present):
        depth = floor + ARROW * (number + 1) + 4
        if span.tree[0] == match.tree[0]:
            yield _arrow(name, source, words[span.start[0] - first : span.stop[0] - first], depth)
        else:
            yield _arrow_out(_quotation(name, shard, span), source, floor, depth)


def _quotation(name: str, shard: Shard, span: Spans) -> str:
    text = Text(shard, span.tree[:1]).of(span)[0]
    text = text if len(text) <= 40 else text[:39] + "…"
    return f"{name} in sentence {shard.sentence_of[span.tree[0]]}: {text}"


def _arrow(name: str, source: float, words: list[Box], depth: float) -> str:
    left, right = words[0].x - _width(words[0]) / 2 + 4, words[-1].x + _width(words[-1]) / 2 - 4
    target, y = (left + right) / 2, words[0].y + 7
    path = (
        f"M{left:.0f} {y:.0f}H{right:.0f}M{source:.0f} {y:.0f}V{depth:.0f}H{target:.0f}V{y + 3:.0f}"
    )
    label = f'x="{(source + target) / 2:.0f}" y="{depth + 14:.0f}"'
    return _arrow_group(f"{path}m-4 6l4-6 4 6", label, name)


def _arrow_out(text: str, source: float, floor: float, depth: float) -> str:
    path = f"M{source:.0f} {floor + 7:.0f}V{depth:.0f}H4m6-4l-6 4 6 4"
    return _arrow_group(path, f'x="{MARGIN}" y="{depth + 14:.0f}" text-anchor="start"', text)


def _arrow_group(path: str, position: str, label: str) -> str:
    return (
        f'<g class="arrow"><path d="{path}" fill="none" stroke="{CAPTURES[1]}" stroke-width="1.5" '
        f'stroke-linejoin="round"/>'
        f'<text {position} fill="{CAPTURES[1]}">{in_html(label)}</text></g>'
    )
