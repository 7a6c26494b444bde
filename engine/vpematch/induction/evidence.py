"""What the engine finds at each place around some candidates. Places share their first hops."""

from functools import cache
from typing import NamedTuple

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, distinct, marks, offsets, spread
from vpematch.corpus.labels import constant
from vpematch.corpus.strings import Strings
from vpematch.induction import places, terms
from vpematch.induction.places import DEPENDENT, EXISTS, PHRASE, WORD, Aspect, Clue, Hop, Place
from vpematch.language.expressions import Expression
from vpematch.language.load import load_text
from vpematch.language.patterns import fold
from vpematch.language.printer import printed
from vpematch.language.program import Rule
from vpematch.match.matcher import Matcher
from vpematch.match.rows import NO_VALUES, Rows

BINS = 8
"""The search sees a number only as one of so many ranges."""


class Findings(NamedTuple):
    """Pairs of a candidate and a value, in order and without repeats."""

    rows: Ints
    values: Strings


@cache
def _hop_rule(hop: Hop) -> Rule:
    text = f"rule hop\n  match {printed(terms.captured((hop,), 'there'))}"
    return load_text(text).rules["hop"]


@cache
def _expression(attribute: str) -> Expression:
    text = f"rule own\n  match __\n  emit it = {printed(terms.value_of(terms.THIS, attribute))}"
    return load_text(text).rules["own"].emits["it"]


class Evidence:
    def __init__(self, matcher: Matcher, nodes: Ints) -> None:
        self.matcher, self.nodes, shard = matcher, nodes, matcher.shard
        self._reached: dict[Place, tuple[Ints, Ints]] = {(): (np.arange(len(nodes)), nodes)}
        self._findings: dict[Aspect, Findings] = {}
        are_words = shard.is_word.take(nodes).all()
        are_tags = (shard.end.take(nodes) == nodes + 2).all()
        self.start = WORD if are_words else PHRASE
        self.to_word: Place = () if are_words else (places.OWN_WORD if are_tags else places.HEAD,)
        self.to_phrase: Place = (places.TAG,) if are_words else ()
        cells = shard.word_table.feats.vocabulary if shard.word_table.feats else ()
        pairs = [pair.partition("=") for cell in cells for pair in cell.split("|")]
        # A pattern takes `Int,Rel` as two values, and an expression as one.
        names = {name for name, _, value in pairs if value and name.isidentifier()}
        names -= {name for name, _, value in pairs if "," in value}
        self._features = [f"feat.{name}" for name in sorted(names)]

    def __len__(self) -> int:
        return len(self.nodes)

    def kind(self, place: Place) -> str:
        return place[-1].reaches if place else self.start

    def aspects(self, place: Place) -> list[Aspect]:
        """All that is worth asking there. Less is asked of places that are far or many."""
        kind, is_wide = self.kind(place), any(hop.is_wide for hop in place)
        names = [*(places.OF_WORDS if kind == WORD else places.OF_PHRASES)]
        if not is_wide:
            names += [EXISTS] if places.length(place) else []
            is_near = places.length(place) <= 1
            names += places.FOR_FEATURES[kind] if is_near or kind == PHRASE else ()
            names += [*places.OF_NEAR_WORDS, *self._features] if is_near and kind == WORD else ()
        return [Aspect(place, name) for name in names]

    def reached(self, place: Place) -> tuple[Ints, Ints]:
        """Pairs of a candidate's row and a node at that place."""
        if place not in self._reached:
            self._reached[place] = self._hop(place[:-1], place[-1])
        return self._reached[place]

    def _hop(self, place: Place, hop: Hop) -> tuple[Ints, Ints]:
        if hop.is_arc and hop.label:
            rows, nodes = self.reached((*place, DEPENDENT))
            relations = self._values(nodes, "dep")
            kept = (relations.codes == relations.code(hop.label)) & (relations.codes != NONE)
            return rows[kept], nodes[kept]
        rows, nodes = self.reached(place)
        if not len(rows):
            return rows, nodes
        starts, own = np.unique(nodes, return_inverse=True)
        ways = list(
            self.matcher.extend(_hop_rule(hop), Rows(self.matcher.shard, starts), NO_VALUES)
        )
        counts = np.bincount(np.concatenate([origin for origin, _ in ways]), None, len(starts))
        found = np.concatenate([part.captures["there"] for _, part in ways])
        pair, rank = spread(counts.take(own))
        return rows.take(pair), found.take(offsets(counts).take(own.take(pair)) + rank)

    def _values(self, nodes: Ints, attribute: str) -> Strings:
        if attribute == EXISTS or not len(nodes):
            return constant("yes", len(nodes))
        column = self.matcher.evaluate(_expression(attribute), Rows(self.matcher.shard, nodes))
        if isinstance(column, Strings):
            return column.map(fold) if attribute == "lemma" else column
        numbers = np.asarray(column, float)
        known = ~np.isnan(numbers)
        edges = np.quantile(numbers[known], np.arange(1, BINS) / BINS) if known.any() else []
        codes = np.where(known, np.searchsorted(edges, numbers), NONE)
        return Strings(codes, list(map(str, range(BINS))))

    def findings(self, aspect: Aspect) -> Findings:
        if aspect not in self._findings:
            rows, nodes = self.reached(aspect.place)
            values = self._values(nodes, aspect.attribute)
            rows, codes = rows[values.codes != NONE], values.codes[values.codes != NONE]
            if not all(hop.attribute for hop in aspect.place):
                size = max(len(values.vocabulary), 1)
                rows, codes = np.divmod(distinct(rows.astype(np.int64) * size + codes), size)
            found = Strings(codes.astype(np.int32), values.vocabulary)
            self._findings[aspect] = Findings(rows.astype(np.int32), found)
        return self._findings[aspect]

    def fires(self, *clues: Clue) -> Mask:
        """Where they all hold."""
        holds = np.ones(len(self), bool)
        for clue in clues:
            rows, values = self.findings(clue.aspect)
            if clue.aspect.attribute != EXISTS:
                codes = np.array([values.code(value) for value in clue.values], int)
                rows = rows[marks(codes, len(values.vocabulary)).take(values.codes)]
            holds &= marks(rows, len(self))[:-1] != clue.negated
        return holds
