"""A shard's arcs, as patterns ask for them. All its views share these, as they do its words."""

import numpy as np

from vpematch.arrays import Ints, Mask, only, places_in
from vpematch.corpus.arcs import Arcs, arcs, governors
from vpematch.corpus.governors import Minima, depths, extents
from vpematch.corpus.labels import passing
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.language import patterns as p
from vpematch.match.labels import fitting
from vpematch.once import once


class Dependencies:
    def __init__(self, shard: Shard) -> None:
        self._shard = shard
        self._known: dict[p.ArcLabel, Arcs] = {}

    def arcs(self, label: p.ArcLabel) -> Arcs:
        """Those that fit."""
        if label not in self._known:
            if label == (anything := p.ArcLabel(enhanced=label.enhanced)):
                self._known[label] = arcs(self._shard, label.enhanced)
            else:
                every = self.arcs(anything)
                fits = fitting_relations(label, every.relation) != label.negated
                self._known[label] = every.take(fits.nonzero()[0])
        return self._known[label]

    def word_of(self, view: Shard, nodes: Ints) -> Ints:
        """What each node stands for at the end of an arc: the word that governs its others."""
        first, stop = view.word_span(nodes)
        words = only(first, first < stop)
        if len(phrases := (stop - first > 1).nonzero()[0]):
            by_rank, ranks = self._ranking
            words[phrases] = by_rank.take(ranks.within(first.take(phrases), stop.take(phrases)))
        return words

    @once
    def _ranking(self) -> tuple[Ints, Minima]:
        """Words go by how far their dependents reach, since a stray comma may hang higher."""
        head = governors(self._shard)
        first, last = extents(head)
        by_rank = np.lexsort((depths(head), first - last))
        return by_rank, Minima(places_in(by_rank, len(head)))


def fitting_relations(label: p.ArcLabel, relations: Strings) -> Mask:
    """Which rows pass the label's test, whether or not it is negated."""
    match label.test:
        case p.AnyLabel():
            return np.ones(len(relations), bool)
        case p.Labels(members=members) | p.Words(members=members) if label.subtypes:
            openings = tuple(f"{member}:" for member in members)
            return passing(relations, lambda relation: f"{relation}:".startswith(openings))
    plain = relations.map(lambda own: own.partition(":")[0]) if label.subtypes else relations
    return fitting(label.test, plain)
