"""Where each label occurs in a shard. It grows as labels are asked for, and outlives a search."""

from weakref import WeakKeyDictionary

import numpy as np

from vpematch.arrays import Ints, end_to_end, marks
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.language import patterns as p
from vpematch.match.labels import CodeSet, fitting_codes
from vpematch.once import once

MOST_DESCRIPTIONS = 256
SAMPLING = 127


class LabelIndex:
    def __init__(self, label: Strings) -> None:
        self._label = label
        self._code_sets: dict[p.Description, CodeSet] = {}
        self._nodes: dict[p.Description, Ints] = {}
        self._held = 0

    def knows(self, description: p.Description) -> bool:
        return description in self._code_sets

    def inherit(self, earlier: "LabelIndex", recoding: Ints) -> None:
        """Try just the new labels, where this vocabulary has grown from the earlier one's."""
        vocabulary = self._label.vocabulary
        if len(recoding) == len(vocabulary):
            self._code_sets = earlier._code_sets
            return
        new = (~marks(recoding, len(vocabulary))[:-1]).nonzero()[0]
        labels = Strings(new, [vocabulary[code] for code in new.tolist()])
        for own, known in earlier._code_sets.copy().items():  # Another thread may be adding some.
            more = new.take(fitting_codes(own.test, labels, own.basic))
            codes = np.sort(end_to_end(recoding.compress(known.table[:-1]), more), kind="stable")
            self._code_sets[own] = CodeSet(codes, len(vocabulary))

    @once
    def _sample(self) -> Ints:
        return self._label.codes[::SAMPLING].astype(np.intp)

    def estimate(self, description: p.Description) -> int:
        found = self._nodes.get(description)
        if found is not None:
            return len(found)
        fitting = int(np.count_nonzero(self.code_set(description).table.take(self._sample)))
        return ((len(self._sample) - fitting if description.negated else fitting) + 1) * SAMPLING

    def code_set(self, description: p.Description) -> CodeSet:
        found = self._code_sets.get(description)
        if found is None:
            if len(self._code_sets) > MOST_DESCRIPTIONS:
                self._code_sets = {}
            codes = fitting_codes(description.test, self._label, description.basic)
            found = self._code_sets[description] = CodeSet(codes, len(self._label.vocabulary))
        return found

    def nodes(self, description: p.Description) -> Ints:
        found = self._nodes.get(description)
        if found is None:
            if self._held > len(self._label) or len(self._nodes) > MOST_DESCRIPTIONS:
                self._nodes, self._held = {}, 0
            fitting = self.code_set(description).among(self._label.codes)
            found = self._nodes[description] = (
                ~fitting if description.negated else fitting
            ).nonzero()[0]
            found.flags.writeable = False
            self._held += len(found)
        return found


_INDEXES: WeakKeyDictionary[Shard, LabelIndex] = WeakKeyDictionary()


def index_of(shard: Shard) -> LabelIndex:
    return _INDEXES.get(shard) or _INDEXES.setdefault(shard, LabelIndex(shard.label))
