"""Writing edited trees so that all that no edit touched stands as it stood.

The white space before a node is its gap. A node that has its own seat, or has taken over another's,
keeps that gap. Any other borrows from a sister, or else from a like node elsewhere in its tree.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, end_to_end, marks, offsets, only, pick
from vpematch.editing.forest import Forest
from vpematch.once import once
from vpematch.readers.base import as_letters
from vpematch.readers.brackets.places import NodePlaces
from vpematch.readers.source import changed

TAB_WIDTH = 8
SPACE_AND_BRACKET = " )"


class TreeWriter:
    def __init__(self, old: Forest, new: Forest, places: NodePlaces) -> None:
        """Both have the same trees, and `places` tells where the old ones' nodes stand."""
        self._old, self._new, self._places = old, new, places
        shift = (old.bounds[:-1] - old.shared.shard.tree_start.take(old.trees)).repeat(new.sizes)
        self._origin, self._seat = (
            only(own + shift, own != NONE) for own in (new.nodes.origin, new.nodes.seat)
        )
        self._numbers = np.arange(len(new.end), dtype=np.int32)
        self._is_first = (new.parent == self._numbers - 1) & (new.parent != NONE)
        self._was_later = (old.parent != NONE) & (old.parent != np.arange(len(old.end)) - 1)
        self._is_same = pick(old.nodes.label, self._origin) == new.nodes.label

    def texts(self, line_ends: Sequence[str]) -> list[str]:
        """Each tree, after the gap of its old root. `line_ends` has one for each."""
        new, stock = self._new, len(self._places.text)
        model, is_kept, is_neighbours = self._models()
        breaks = self._breaks(model) & (is_kept | self._is_bracket)
        is_kept &= ~(breaks & new.nodes.is_moved.take(new.parent) & (new.parent != NONE))
        breaks &= ~is_kept
        spellings, openings = self._openings(stock + len(SPACE_AND_BRACKET))
        # A node is three pieces of text: its gap, its label with any bracket, and its end.
        first, last = 3 * self._numbers - new.nodes.depth, 3 * new.end - new.nodes.depth - 1
        start, stop = np.empty((2, 3 * len(first)), np.int32)
        start[first], stop[first] = self._gaps(model, is_kept, breaks, stock)
        start[first + 1], stop[first + 1] = openings
        start[last], stop[last] = self._closings(stock + 1)
        at = offsets(stop - start)
        text = _pieced(self._places.text + SPACE_AND_BRACKET + spellings, start, stop)
        lines = np.flatnonzero(breaks)
        node_at, bounds = at.take(first + 1), at.take(3 * new.bounds)
        trees = (new.bounds.searchsorted(lines, "right") - 1).tolist()
        indents = self._indents(text, node_at, lines, trees, model, is_neighbours)
        gaps = [line_ends[tree] + indent for tree, indent in zip(trees, indents, strict=True)]
        spots = node_at.take(lines).tolist()
        text = changed(text, zip(spots, spots, gaps, strict=True))
        bounds += offsets(np.fromiter(map(len, gaps), int)).take(lines.searchsorted(new.bounds))
        return [text[start:stop] for start, stop in pairwise(bounds.tolist())]

    @once
    def _is_bracket(self) -> Mask:
        """A node that has lost its children is a word, unless it would be read as a label."""
        new, origin = self._new, self._origin
        was_leaf = self._old.end.take(origin) == origin + 1
        stays = was_leaf & (origin != NONE) & self._places.is_bracket.take(origin)
        is_bracket: Mask = (new.end > self._numbers + 1) | (new.parent == NONE) | stays
        is_blank = (new.shared.table.measured(len) == 0).take(new.nodes.label)
        is_bracket[1:] |= is_blank[:-1] & self._is_first[1:] & ~is_blank[1:]
        return is_bracket

    def _models(self) -> tuple[Ints, Mask, Mask]:
        """The old node whose gap each follows; whether it keeps it; whether it is a sister's."""
        old, new, seat = self._old, self._new, self._seat
        model = only(seat, self._was_later.take(seat))
        firsts = np.flatnonzero(self._is_first)
        # One that has become the first keeps a gap that holds a comment.
        risen, places = firsts.compress(model.take(firsts) != NONE), self._places
        gaps = map(slice, *(own[model[risen]].tolist() for own in (places.gap, places.start)))
        commented = risen[np.array([bool(places.text[gap].strip()) for gap in gaps], bool)]
        firsts = np.setdiff1d(firsts, commented, assume_unique=True) if len(commented) else firsts
        above = self._origin.take(firsts - 1)
        model[firsts] = only(above + 1, (above != NONE) & (old.end.take(above) > above + 1))
        is_present = new.sizes > 0
        model[new.bounds[:-1][is_present]] = old.bounds[:-1][is_present]
        is_kept, needy = model != NONE, np.flatnonzero((model == NONE) & ~self._is_first)
        sisters = self._nearest_sisters(needy, is_kept & ~self._is_first)
        model[needy] = pick(model, sisters)
        if len(alone := needy.compress(sisters == NONE)):
            model[alone] = self._like_nodes(alone, model.take(new.parent.take(alone) + 1))
        is_neighbours = marks(needy.compress(sisters != NONE), len(model))[:-1]
        return model, is_kept, is_neighbours & ~new.nodes.is_moved.take(new.parent)

    def _nearest_sisters(self, nodes: Ints, is_wanted: Mask) -> Ints:
        """The next of those, or else the one before."""
        parent, size = self._new.parent.astype(np.int64), len(is_wanted)
        above = parent.take(nodes)
        wanted = np.flatnonzero(is_wanted & marks(above, size).take(parent))
        keys = np.sort(parent.take(wanted) * size + wanted)
        after = keys.searchsorted(above * size + nodes)
        later, earlier = (pick(keys, only(own, own < len(keys))) for own in (after, after - 1))
        found = np.where(later // size == above, later, earlier)
        return only(found % max(size, 1), found // max(size, 1) == above)

    def _like_nodes(self, nodes: Ints, eldests_models: Ints) -> Ints:
        """The first later sister in each one's tree that, like it, is a tag after a tag or not."""
        old, new = self._old, self._new
        trees, model = new.bounds.searchsorted(nodes, "right") - 1, np.full(len(nodes), NONE)
        # What stands in an unlabelled wrapper, such as an id, has a layout of its own.
        is_wrapper = old.shared.table.measured(len).take(old.nodes.label) == 0
        later = np.flatnonzero(self._was_later & ~is_wrapper.take(old.parent))
        kinds, own_kinds = _follows_tag(old, later), _follows_tag(new, nodes)
        for is_alike in (False, True):
            for kind in (False, True):
                among = end_to_end(later.compress(kinds == kind), len(old.end))
                found = among.take(among.searchsorted(old.bounds.take(trees)))
                fits = (found < old.bounds.take(trees + 1)) & ((own_kinds == kind) == is_alike)
                model[fits] = found[fits]
        return np.where(self._breaks(eldests_models), eldests_models, model)

    def _breaks(self, old_nodes: Ints) -> Mask:
        """Which of these begin a line."""
        breaks: Mask = self._places.begins_line.take(old_nodes) & (old_nodes != NONE)
        return breaks

    def _gaps(self, model: Ints, is_kept: Mask, breaks: Mask, space: int) -> tuple[Ints, Ints]:
        start, stop = self._places.gap.take(model), self._places.start.take(model)
        # `((S` needs a space once the wrapper has a label, and a word needs one always.
        needs_space = ~self._is_bracket
        needs_space[1:] |= self._is_first[1:] & ~self._is_same[:-1]
        others = np.flatnonzero(~is_kept | ((start == stop) & needs_space))
        start[others], stop[others] = space, space + ~breaks.take(others)
        return start, stop

    def _openings(self, at: int) -> tuple[str, tuple[Ints, Ints]]:
        """The labels that must be spelt anew, as text that will stand `at` that place."""
        places, origin = self._places, self._origin
        start, stop = places.start.take(origin), places.label_stop.take(origin)
        anew = np.flatnonzero(~self._is_same | (self._is_bracket != places.is_bracket.take(origin)))
        backslashes = np.flatnonzero(as_letters(places.text) == ord("\\"))
        escapes = backslashes.searchsorted(start[anew]) < backslashes.searchsorted(stop[anew])
        escapes &= origin.take(anew) != NONE
        labels, texts = self._new.nodes.label.take(anew), self._new.shared.table.texts
        keys = 2 * labels + escapes
        used = np.flatnonzero(marks(keys, 2 * len(texts)))
        spelt = ["(" + _spelt(texts[key // 2], key % 2) for key in used.tolist()]
        bounds, which = offsets(np.fromiter(map(len, spelt), int)) + at, used.searchsorted(keys)
        start[anew], stop[anew] = bounds[which] + ~self._is_bracket[anew], bounds[which + 1]
        return "".join(spelt), (start, stop)

    def _closings(self, bracket: int) -> tuple[Ints, Ints]:
        places, origin = self._places, self._origin
        start, stop = places.last_gap.take(origin), places.stop.take(origin)
        anew = np.flatnonzero((origin == NONE) | (self._is_bracket != places.is_bracket[origin]))
        start[anew], stop[anew] = bracket, bracket + self._is_bracket.take(anew)
        return start, stop

    def _indents(
        self, text: str, at: Ints, nodes: Ints, trees: list[int], model: Ints, is_neighbours: Mask
    ) -> list[str]:
        """For the nodes that begin new lines. `text` lacks those lines' ends as yet."""
        old, old_at = self._places.text, self._places.start
        spots: list[int] = []
        indents: list[str] = []

        def margin(place: int) -> str:
            line, latest = _line_start(text, place), bisect_right(spots, place) - 1
            if latest >= 0 and spots[latest] >= line:
                return indents[latest] + text[spots[latest] : place]
            return text[line:place]

        def old_margin(node: int) -> str:
            return old[_line_start(old, old_at[node]) : old_at[node]]

        for node, tree, like in zip(nodes.tolist(), trees, model[nodes].tolist(), strict=True):
            indent = re.sub(r"\S", " ", old_margin(like))
            if not is_neighbours[node]:
                above, was_above = self._new.parent[node], self._old.parent[like]
                is_aligned = node > above + 1 and _width(indent) == _width(
                    old_margin(was_above + 1)
                )
                width = _width(margin(at[above + is_aligned]))
                width += 0 if is_aligned else _width(indent) - _width(old_margin(was_above))
                first = self._old.bounds[tree]
                has_tabs = old.find("\t", old_at[first], self._places.stop[first]) >= 0
                tabs = max(width, 0) // TAB_WIDTH * has_tabs
                indent = "\t" * tabs + " " * (width - tabs * TAB_WIDTH)
            spots.append(at[node])
            indents.append(indent)
        return indents


def _follows_tag(forest: Forest, nodes: Ints) -> Mask:
    """Which are tags whose sister before them is one too."""
    is_pair: Mask = (forest.end.take(nodes) == nodes + 2) & (
        forest.parent.take(nodes - 2) == forest.parent.take(nodes)
    )
    return is_pair


def _spelt(label: str, with_backslashes: int) -> str:
    label = label.replace("(", "-LRB-").replace(")", "-RRB-")
    return re.sub(r"[/*]", r"\\\g<0>", label) if with_backslashes else label


def _pieced(text: str, start: Ints, stop: Ints) -> str:
    """Pieces that follow one another in the text are taken as one, so few are left."""
    used = np.flatnonzero(start < stop)
    start, stop = start.take(used), stop.take(used)
    cuts = np.flatnonzero(start[1:] != stop[:-1])
    starts, stops = end_to_end(start[:1], start[cuts + 1]), end_to_end(stop[cuts], stop[-1:])
    return "".join(map(text.__getitem__, map(slice, starts.tolist(), stops.tolist())))


def _line_start(text: str, place: int) -> int:
    feed = text.rfind("\n", 0, place)
    return max(feed, text.rfind("\r", max(feed, 0), place)) + 1


def _width(margin: str) -> int:
    return len(margin.expandtabs(TAB_WIDTH))
