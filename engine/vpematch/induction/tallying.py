"""Every value of every aspect as one sparse matrix, so that one product weighs them all."""

import re
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from scipy import sparse

from vpematch.arrays import NONE, Floats, Ints, Mask, marks, places_in, run_starts
from vpematch.induction.evidence import Evidence
from vpematch.induction.labels import FOLDS
from vpematch.induction.places import (
    LEXICAL,
    Aspect,
    Place,
    intricacy,
    length,
    suits_rules,
)
from vpematch.induction.terms import is_writable

RAREST = 3
"""A value that fewer candidates have is left out."""
INDEXED = re.compile(r"[-=]\d+$")
"""An index, as in `NP-2`, means nothing outside its sentence."""
SAME_PLACE = 0.8
SINGLE_SHARE = 0.95


class ClueTable:
    """A *cell* is one value of one aspect. Each candidate is right or wrong, and in a fold."""

    def __init__(self, evidence: Evidence, right: Mask, fold: Ints) -> None:
        self.evidence, self.right, self.fold = evidence, right, fold
        self.places: list[Place] = []
        self.aspects: list[Aspect] = []
        self.values: list[str] = []
        """Each cell's."""
        self.entries: list[tuple[Ints, Ints]] = []
        """For each aspect: pairs of a candidate and a cell."""
        self._sizes: list[int] = []
        self._is_wide: list[bool] = []
        self._first_nodes: dict[Place, Ints] = {}
        self._seen: set[bytes] = set()

    def add(self, places: Iterable[Place], only: Collection[str] = ()) -> None:
        """With `only`, just these attributes."""
        for place in places:
            if place not in self.places and not self._is_roundabout(place):
                self.places.append(place)
                for aspect in self.evidence.aspects(place):
                    if not only or aspect.attribute in only:
                        self._add(aspect)
        self.owner = np.repeat(np.arange(len(self.aspects)), self._sizes)
        """Each cell's aspect."""
        self.is_wide = np.array(self._is_wide, bool)
        """Whether candidates often have several values of the aspect."""
        self.is_lexical = np.array([a.attribute in LEXICAL for a in self.aspects], bool)
        self.intricacy = np.array(list(map(intricacy, self.aspects)))
        self.suits_rules = np.array(list(map(suits_rules, self.aspects)), bool).take(self.owner)
        self._matrix = self._stacked()

    def _is_roundabout(self, place: Place) -> bool:
        """Whether it mostly leads where a place that is no further off does."""
        rows, nodes = self.evidence.reached(place)
        if not len(rows) or any(hop.is_wide for hop in place):
            return False
        for other, known in self._first_nodes.items():
            share = SAME_PLACE if length(other) else SAME_PLACE / 2
            if length(other) < length(place) and (known.take(rows) == nodes).mean() > share:
                return True
        self._first_nodes[place] = known = np.full(len(self.right), NONE)
        known[rows] = nodes
        return False

    def _add(self, aspect: Aspect) -> None:
        rows, values = self.evidence.findings(aspect)
        common = np.flatnonzero(np.bincount(values.codes) >= RAREST).tolist()
        common = [code for code in common if is_writable(values.vocabulary[code])]
        if aspect.attribute == "label":
            common = [code for code in common if not INDEXED.search(values.vocabulary[code])]
        cells = places_in(np.array(common, int), len(values.vocabulary)).take(values.codes)
        rows, cells = rows[cells != NONE], cells[cells != NONE].astype(np.int32)
        content = rows.tobytes() + cells.tobytes()
        is_constant = len(common) == 1 and len(rows) == len(self.right)
        if common and not is_constant and content not in self._seen:
            self._seen.add(content)
            self.aspects.append(aspect)
            self.entries.append((rows, cells + len(self.values)))
            self.values += [values.vocabulary[code] for code in common]
            self._sizes.append(len(common))
            has_several = run_starts(rows).mean() < SINGLE_SHARE
            self._is_wide.append(has_several or any(hop.is_wide for hop in aspect.place))

    def _stacked(self) -> Any:
        none = np.zeros(0, np.int32)
        rows, cells = map(np.concatenate, zip((none, none), *self.entries, strict=True))
        side = (self.right * FOLDS + self.fold).astype(np.int32) * len(self.values)
        shape = len(self.right), 2 * FOLDS * len(self.values)
        ones = np.ones(len(rows), np.float32)
        return sparse.csr_array((ones, (rows, cells + side.take(rows))), shape=shape)

    def sums(self, weight: Floats) -> Floats:
        """The weight in each cell, of the wrong and of the right candidates, for each fold."""
        rows, matrix, own = np.flatnonzero(weight), self._matrix, weight.astype(np.float32)
        if 3 * len(rows) < len(weight):
            matrix, own = matrix[rows], own.take(rows)
        sums: Floats = (own @ matrix).reshape(2, FOLDS, len(self.values))
        return sums

    def having(self, cells: Ints, chosen: Mask) -> Mask:
        """The candidates that have one of an aspect's cells, of those chosen for their fold."""
        rows, own = self.entries[self.owner[cells[0]]]
        place = places_in(cells, len(self.values)).take(own)
        rows, place = rows[place != NONE], place[place != NONE]
        return marks(rows[chosen[self.fold.take(rows), place]], len(self.right))[:-1]
