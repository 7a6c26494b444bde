"""Tsurgeon's loop: edit at a rule's first match in a tree, and search that tree again.

All trees that still match go through each round together.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Generic, Protocol, Self, TypeVar

import numpy as np

from vpematch import limits
from vpematch.arrays import NONE, Ints, marks, run_starts
from vpematch.corpus.shard import Shard
from vpematch.editing.editor import EditFault
from vpematch.language.program import Rule
from vpematch.match.matcher import Matcher
from vpematch.match.rows import Rows
from vpematch.once import once

if TYPE_CHECKING:
    from vpematch.match.expressions.tallies import Tally

USUAL_GROWTH = 4
USUAL_NEW_NODES = 100
USUAL_IDLE_ROUNDS = 8
MOST_WATCHED = 255
ADVICE = "a rule must undo its own match, so add a condition that its outcome fails"


class Draft(Protocol):
    """Some of a shard's sentences, as the edits so far have left them."""

    @property
    def trees(self) -> Ints: ...
    @property
    def sizes(self) -> Ints: ...
    @property
    def input_size(self) -> int: ...
    @property
    def patience(self) -> int:
        """How many idle matches in a row a tree may have, while it grows."""

    def made(self) -> Ints:
        """How many nodes of each are new, copied or moved."""

    def take(self, rows: Ints) -> Self: ...
    def updated(self, parts: Sequence[Self]) -> Self: ...
    def shard(self, rule: Rule) -> Shard: ...
    def origins(self, shard: Shard, nodes: Ints) -> Ints:
        """What each node of `shard` was in the input, as a number below `input_size`."""

    def edited(self, rows: Ints, rule: Rule, matcher: Matcher, found: Rows) -> Self: ...
    def states(self) -> list[tuple[int, int, int]]:
        """For each: a digest of it, how long it is as text, and how deep."""


D = TypeVar("D", bound=Draft)


class RuleLoop(Generic[D]):
    """One rule on all of a shard's trees.

    A match is idle if it names no node of the input that the rule has not named before. A rule
    that ends seldom has many idle matches in a row, or multiplies a tree's size. Trees where it
    does are run to their end a few at a time, and watched. So a rule that never ends is stopped
    at the cost of one tree and not of thousands, and after as few rounds in a long one as in any.
    """

    def __init__(self, draft: D, rule: Rule, tallies: Mapping[str, "Tally"] | None) -> None:
        self._whole, self._rule, self._tallies = draft, rule, tallies
        self._sizes = draft.sizes
        self.matches = np.zeros(len(draft.trees), np.int64)
        self._idle = np.zeros_like(self.matches)
        """For each tree: all its matches, and the idle ones since the last other."""
        self._is_named = np.zeros(draft.input_size + 1, bool)
        self._is_named[NONE] = True
        self._finished: list[D] = []

    @once
    def _spare(self) -> Ints:
        """A match on what an earlier rule has made counts as idle, so such nodes excuse some."""
        return 2 * self._whole.made()

    def run(self) -> D:
        draft, watched = self._round(self._whole), 0
        while draft is not None:
            sizes = self._sizes.take(draft.trees)
            is_overdue = (self._idle - self._spare).take(draft.trees) > USUAL_IDLE_ROUNDS
            is_overdue |= draft.sizes > USUAL_GROWTH * sizes + USUAL_NEW_NODES
            if is_overdue.any():
                # The first tree goes first, as that is the one that a user would look at.
                rows = np.flatnonzero(is_overdue)[:watched] if watched else np.zeros(1, int)
                self._watch(draft.take(rows))
                draft, watched = _others(draft, rows), min(2 * watched + 1, MOST_WATCHED)
            else:
                draft = self._round(draft)
        return self._whole.updated(self._finished) if self._finished else self._whole

    def _round(self, draft: D) -> D | None:
        """The trees that matched, edited."""
        matcher = Matcher(draft.shard(self._rule), self._tallies)
        found = matcher.find(self._rule)
        trees = found.shard.tree_start.searchsorted(found.nodes, "right") - 1
        firsts = np.flatnonzero(run_starts(trees))
        rows = draft.trees.searchsorted(trees.take(firsts))
        if draft is not self._whole and (finished := _others(draft, rows)) is not None:
            self._finished.append(finished)
        if not len(rows):
            return None
        found, trees = found.take(firsts), trees.take(firsts)
        self.matches[trees] += 1
        self._idle[trees] += 1
        for nodes in (found.nodes, *found.captures.values()):
            origins = draft.origins(matcher.shard, found.shard.original(nodes)[1])
            self._idle[trees.compress(~self._is_named.take(origins))] = 0
            self._is_named[origins] = True
        return draft.edited(rows, self._rule, matcher, found)

    def _watch(self, draft: D | None) -> None:
        seen: set[tuple[int, int]] = set()
        longest: dict[int, int] = {}
        while draft is not None:
            trees = zip(draft.trees.tolist(), draft.sizes.tolist(), draft.states(), strict=True)
            for tree, size, (digest, length, depth) in trees:
                if (tree, digest) in seen:
                    problem = "it never ends, as it comes back to a tree that it has made before"
                    raise EditFault(tree, f"{problem}; {ADVICE}")
                nodes, rounds = int(self._sizes[tree]), int(self.matches[tree])
                grows = length > longest.get(tree, length)
                if (
                    size > limits.GROWTH * nodes + limits.GROWTH_FREE_NODES
                    or depth > 2 * nodes + limits.GROWTH_FREE_LEVELS
                    or rounds > nodes**2 + limits.ROUNDS
                    or (grows and self._idle[tree] > draft.patience + self._spare[tree])
                ):
                    problem = f"the tree still {'grows' if grows else 'changes'} after {rounds:,}"
                    problem = f"it seems never to end: {problem} matches, past the limit"
                    raise EditFault(tree, f"{problem}; {ADVICE}")
                seen.add((tree, digest))
                longest[tree] = max(length, longest.get(tree, 0))
            draft = self._round(draft)


def _others(draft: D, rows: Ints) -> D | None:
    others = np.flatnonzero(~marks(rows, len(draft.trees))[:-1])
    return draft.take(others) if len(others) else None
