"""A table of partial matches, with what each has bound so far."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from vpematch.arrays import NONE, Floats, Ints, run_starts
from vpematch.match.batches import check_rows

Bindings = Mapping[str, Ints]
"""A node for each name, or a string's number for each `%variable`; NONE where unbound."""


def take_bindings(bindings: Bindings, rows: Ints) -> Bindings:
    return {name: column.take(rows) for name, column in bindings.items()}


class Ways(NamedTuple):
    origin: Ints
    """The row that each way continues. Ascending, and in Tregex's order within one row."""
    bindings: Bindings
    weight: "Floats | None" = None
    """When counting: how many ways each stands for. None is one each."""

    @classmethod
    def of(cls, rows: Ints, bindings: Bindings) -> "Ways":
        return cls(rows, take_bindings(bindings, rows))

    @classmethod
    def merged(cls, parts: Sequence["Ways"]) -> "Ways":
        """Each row's ways in the first part, then those in the second, and so on."""
        if len(parts) == 1:
            return parts[0]
        check_rows(sum(len(part.origin) for part in parts))
        bindings = {
            name: np.concatenate([part.column(name) for part in parts])
            for name in dict.fromkeys(name for part in parts for name in part.bindings)
        }
        weighed = any(part.weight is not None for part in parts)
        weight = np.concatenate([part.weights() for part in parts]) if weighed else None
        origin = np.concatenate([part.origin for part in parts])
        return cls(origin, bindings, weight).take(np.argsort(origin, kind="stable"))

    def column(self, name: str) -> Ints:
        return self.bindings[name] if name in self.bindings else np.full(len(self.origin), NONE)

    def weights(self) -> Floats:
        return np.ones(len(self.origin)) if self.weight is None else self.weight

    def take(self, rows: Ints) -> "Ways":
        weight = None if self.weight is None else self.weight.take(rows)
        return Ways(self.origin.take(rows), take_bindings(self.bindings, rows), weight)

    def traced(self, origin: Ints) -> "Ways":
        """The same ways, as continuing the rows that their own rows came from."""
        return Ways(origin.take(self.origin), self.bindings, self.weight)

    def continued(self, further: "Ways") -> "Ways":
        if self.weight is not None:
            further = further._replace(weight=self.weight.take(further.origin) * further.weights())
        return further.traced(self.origin)

    def first_of_each(self, counting: bool) -> "Ways":
        starts = run_starts(self.origin).nonzero()[0]
        if len(starts) == len(self.origin):
            return self
        weight = np.add.reduceat(self.weights(), starts) if counting else None
        return self.take(starts)._replace(weight=weight)
