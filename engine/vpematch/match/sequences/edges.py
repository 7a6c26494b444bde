"""Where one transition of an automaton has been taken."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, distinct, places_in
from vpematch.bits import Bits, bits_of, flooded, moved, packed, slots_of, unpacked
from vpematch.match.relations.links import Links
from vpematch.once import once


class Arrows(NamedTuple):
    sources: Ints
    ends: Ints
    via: Ints
    """The node consumed, where that was asked for."""

    def where(self, kept: Mask) -> "Arrows":
        return Arrows(*(column.compress(kept) for column in self))


class Shifts:
    """Edges that all lead to the next slot. They are listed only for captures."""

    def __init__(self, stride: int, listed: Callable[[Ints], Arrows]) -> None:
        self._stride, self._listed, self._sources = stride, listed, 0

    def add(self, sources: Bits) -> Bits:
        """Gives the slots that they lead to."""
        self._sources |= sources
        return moved(sources, self._stride)

    def before(self, ends: Bits, repeated: bool = False) -> Bits:
        """The slots from which one of them, or with `repeated` any number, leads to these."""
        if repeated:
            return flooded(ends, moved(self._sources, self._stride), -self._stride)
        return moved(ends, -self._stride) & self._sources

    def into(self, ends: Bits, with_nodes: bool = False) -> Arrows | None:
        """Those that lead to these slots. Finding the nodes that they consume takes a search."""
        if not (sources := self.before(ends)):
            return None
        slots = slots_of(sources)
        return self._listed(slots) if with_nodes else Arrows(slots, slots + self._stride, slots)


class Jumps:
    """Edges of any lengths: over phrases, sisters or asides. The methods are those of `Shifts`."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._parts: list[Arrows] = []

    def add(self, arrows: Arrows) -> Bits:
        self._parts.append(arrows)
        return bits_of(arrows.ends, self._size)

    def before(self, ends: Bits, repeated: bool = False) -> Bits:
        arrows, found = self._all, unpacked(ends, self._size)
        if not repeated:
            return bits_of(arrows.sources.compress(found.take(arrows.ends)), self._size)
        return packed(leading_to(found, arrows.sources, arrows.ends))

    def into(self, ends: Bits, with_nodes: bool = False) -> Arrows | None:
        return self._all.where(unpacked(ends, self._size).take(self._all.ends))

    @once
    def _all(self) -> Arrows:
        first, *others = self._parts
        return Arrows(*map(np.concatenate, zip(*self._parts, strict=True))) if others else first


def leading_to(found: Mask, sources: Ints, ends: Ints) -> Mask:
    """Adds to `found` the vertices from which any number of these edges lead to it."""
    # Most vertices have one edge, and strides that double get along a chain of those quickly.
    hits, onward = found.take(ends), places_in(sources, len(found)).take(ends)
    edges = (~hits & (onward != NONE)).nonzero()[0]
    while len(edges):
        following = onward.take(edges)
        hits[edges], onward[edges] = hits.take(following), onward.take(following)
        edges = edges.compress(~hits.take(edges) & (onward.take(edges) != NONE))
    found[sources.compress(hits)] = True
    frontier = sources.compress(found.take(ends) > found.take(sources))
    if len(frontier):
        back = Links.keyed(ends, sources)
        while len(frontier):
            found[frontier] = True
            _, earlier = back(distinct(frontier)).pairs()
            frontier = earlier.compress(~found.take(earlier))
    return found
