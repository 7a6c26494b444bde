"""Tables of matches: a node and its captures on each row, and the columns that go with them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from vpematch.arrays import Floats, Ints, Mask, pick
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings


@dataclass(frozen=True, eq=False)
class Rows:
    shard: Shard
    """The shard or view that the nodes belong to."""
    nodes: Ints
    captures: Mapping[str, Ints] = field(default_factory=dict)
    """NONE where a name is unbound."""
    variables: Mapping[str, Strings] = field(default_factory=dict)

    @classmethod
    def join(cls, parts: Sequence["Rows"]) -> "Rows":
        """They have the same shard and the same names."""
        first = parts[0]
        if len(parts) == 1:
            return first
        return cls(
            first.shard,
            np.concatenate([part.nodes for part in parts]),
            {n: np.concatenate([part.captures[n] for part in parts]) for n in first.captures},
            {n: Strings.join([part.variables[n] for part in parts]) for n in first.variables},
        )

    def __len__(self) -> int:
        return len(self.nodes)

    def take(self, rows: Ints) -> "Rows":
        captures = {name: nodes.take(rows) for name, nodes in self.captures.items()}
        variables = {name: values.take(rows) for name, values in self.variables.items()}
        return Rows(self.shard, self.nodes.take(rows), captures, variables)


class Spans(NamedTuple):
    """Runs of words, each within one tree. The tree is NONE where there is no span."""

    tree: Ints
    start: Ints
    """The first word, numbered across the shard."""
    stop: Ints
    """One past the last word."""


class Truths(Strings):
    """True or false, as text, so that either may be missing."""

    @classmethod
    def known(cls, truth: "Mask | Floats") -> "Truths":
        return cls(truth.astype(np.int32), ("false", "true"))

    def take(self, rows: Ints) -> "Truths":
        return Truths(pick(self.codes, rows), self.vocabulary)


Column: TypeAlias = "Floats | Mask | Strings | Spans"
"""What an expression gives. A missing number is NaN."""


class Reported(NamedTuple):
    """A stage's `report`. The two differ where it is computed from a missing value."""

    shown: Column
    decided: Column
    """What the rules, verdicts and models of later stages see."""


Given: TypeAlias = "Column | Reported"
Values = Mapping[str, Given]
"""What expressions are told of each row, besides its captures."""
NO_VALUES: Values = {}
IS_MATCH = "#match"
"""Among the values, under a name that no pattern can have: whether the first stage accepted it."""


@dataclass(frozen=True, eq=False)
class Found:
    """What one rule or pack found in one shard, in corpus order."""

    rule: str
    rows: Rows
    fields: Mapping[str, Column] = field(default_factory=dict)
    """A rule's `emit` values, or a pack's `report` fields."""
    pack: str | None = None
    score: "Floats | None" = None
    fired: Mapping[str, Mask] = field(default_factory=dict)
    category: str = field(default="", kw_only=True)
    """What the pack calls its matches as multiword expressions."""
    arcs: str = field(default="", kw_only=True)
    """`basic` or `enhanced`, if its pattern follows arcs, which are then drawn."""
    asked: tuple[str, ...] = field(default=(), kw_only=True)
    """The fields that this search has added, which every output shows."""
