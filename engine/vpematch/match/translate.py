"""Finding the same nodes in another view of a shard."""

import numpy as np

from vpematch.arrays import NONE, Ints, only, pick
from vpematch.corpus import moves
from vpematch.corpus.shard import Shard


def translate(nodes: Ints, source: Shard, target: Shard) -> Ints:
    """One of the two is a view of the other, or both are views of a third."""
    if source is target:
        return nodes
    if target.source is not source and source.source is not None and source.origin is not None:
        return translate(pick(source.origin, nodes), source.source, target)
    return moves.then(lambda _, present: _in_view(present, source, target), source, nodes)


def _in_view(nodes: Ints, source: Shard, view: Shard) -> Ints:
    """Climb from each node's first word, since every view has all the words."""
    assert view.origin is not None
    first, stop = source.word_span(nodes)
    at = pick(view.words, only(first, first < stop))
    found = np.full(len(nodes), NONE)
    rows = (at != NONE).nonzero()[0]
    at = at.take(rows)
    while len(rows):
        same = view.origin.take(at) == nodes.take(rows)
        found[rows.compress(same)] = at.compress(same)
        at = view.parent.take(at)
        goes_on = ~same & (at != NONE)
        rows, at = rows.compress(goes_on), at.compress(goes_on)
    return found
