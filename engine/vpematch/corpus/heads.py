"""Head children, by the rules in grammars/heads.txt."""

from functools import cache

import numpy as np

from vpematch.arrays import NONE, Ints, distinct, marks, only
from vpematch.corpus import moves
from vpematch.corpus.categories import codes_in_category
from vpematch.corpus.shard import Shard
from vpematch.corpus.tables import head_rules

OTHER = "*"
PUNCTUATION = ("``", "''", "-LRB-", "-RRB-", ".", ":", ",")
CONJUNCTIONS = ("CC", "CONJP")
FALLBACK = 200
UNKNOWN = -2


@cache
def _rules() -> tuple[dict[str, int], Ints]:
    """Each category's number, and a rank for each parent and child: the lowest rank is the head.

    Among children of one rank the rightmost wins if that rank is odd, else the leftmost.
    """
    rules = head_rules()
    children = (child for rule in rules.values() for search in rule for child in search[1:])
    names = dict.fromkeys([OTHER, *PUNCTUATION, *CONJUNCTIONS, *rules, *children])
    number = {name: place for place, name in enumerate(names)}
    ranks = {parent: _ranks(searches, number) for parent, searches in rules.items()}
    return number, np.array([ranks.get(name, ranks[OTHER]) for name in names], np.uint8)


def _ranks(searches: list[list[str]], number: dict[str, int]) -> list[int]:
    ranks = [FALLBACK + (searches[-1][0] != "left")] * len(number)
    rank = 0
    for direction, *children in searches:
        for child in children:
            if child == OTHER:
                ranks = [
                    r if name in PUNCTUATION else FALLBACK - 2
                    for name, r in zip(number, ranks, strict=True)
                ]
            else:
                ranks[number[child]] = min(ranks[number[child]], rank + (direction != "left"))
            rank += 0 if direction == "any" else 2
        rank += 2
    return ranks


class Heads:
    """The heads of one shard, each found when first asked for."""

    def __init__(self, shard: Shard) -> None:
        self._number, self._ranks = _rules()
        self._category = np.zeros(len(shard.label.vocabulary), np.intp)
        for name, number in self._number.items():
            self._category[codes_in_category(shard.label.vocabulary, name)] = number
        self._found = np.full(len(shard), UNKNOWN, np.int32)

    def child(self, shard: Shard, nodes: Ints) -> Ints:
        new = distinct(nodes.compress(self._found.take(nodes) == UNKNOWN))
        if len(new):
            heads = moves.first_child(shard, new)
            branching = np.flatnonzero(heads != moves.only_child(shard, new))
            heads[branching] = self._choose(shard, new.take(branching))
            self._found[new] = heads
        return self._found.take(nodes)

    def parent(self, shard: Shard, nodes: Ints) -> Ints:
        above = shard.parent.take(nodes)
        return only(above, moves.then(self.child, shard, above) == nodes)

    def word(self, shard: Shard, nodes: Ints) -> Ints:
        return moves.furthest(self.child, shard, nodes)

    def _categories(self, shard: Shard, nodes: Ints) -> Ints:
        return self._category.take(shard.label.codes.take(nodes))

    def _is_among(self, names: tuple[str, ...], shard: Shard, nodes: Ints) -> Ints:
        wanted = marks(np.array([self._number[name] for name in names]), len(self._number))
        return wanted.take(self._categories(shard, nodes)) & (nodes >= 0)

    def _choose(self, shard: Shard, parents: Ints) -> Ints:
        """Go along the children of all parents in step, keeping the best so far."""
        rule, stop = self._categories(shard, parents) * len(self._number), shard.end.take(parents)
        best_rank = np.full(len(parents), FALLBACK + 2, np.uint8)
        best, before_best = np.empty((2, len(parents)), np.int32)
        rows, child, before = np.arange(len(parents)), parents + 1, np.full(len(parents), NONE)
        while len(rows):
            rank = self._ranks.take(rule.take(rows) + self._categories(shard, child))
            better = np.flatnonzero(rank < best_rank.take(rows) + (rank & 1))
            won = rows.take(better)
            best_rank[won], best[won] = rank.take(better), child.take(better)
            before_best[won] = before.take(better)
            after = shard.end.take(child)
            more = np.flatnonzero(after < stop.take(rows))
            rows, before, child = rows.take(more), child.take(more), after.take(more)
        return self._first_conjunct(shard, best, only(before_best, best_rank < FALLBACK - 2))

    def _first_conjunct(self, shard: Shard, heads: Ints, before: Ints) -> Ints:
        rows = np.flatnonzero(self._is_among(CONJUNCTIONS, shard, before))
        conjunct = moves.previous_sister(shard, before.take(rows))
        is_tag = shard.end.take(conjunct) == conjunct + 2
        moved = (conjunct >= 0) & ~(is_tag & self._is_among(PUNCTUATION, shard, conjunct))
        heads[rows.compress(moved)] = conjunct.compress(moved)
        return heads
