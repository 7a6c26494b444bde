"""Head children, by the rules of a family's conventions."""

from functools import cache

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, distinct, marks, number_rows, only
from vpematch.corpus import moves
from vpematch.corpus.categories import codes_named
from vpematch.corpus.conventions import Conventions, conventions
from vpematch.corpus.shard import Shard

OTHER = "*"
FALLBACK = 200
WORDLESS = FALLBACK + 2
UNKNOWN = -2


@cache
def _rules(table: Conventions) -> tuple[list[str], Ints]:
    """The names that the rules use, and the rank that each rule gives a child of each name.

    The lowest rank is the head. Among children of one rank the rightmost wins if that rank is odd,
    else the leftmost. Rule n is for name n, and the rule for other parents is the last. Two more
    ranks follow those of the names: of punctuation, and of any other child.
    """
    rules = table.head_rules()
    rules[OTHER] = rules.pop(OTHER)
    children = (child for rule in rules.values() for search in rule for child in search[1:])
    names = list(dict.fromkeys([*rules, *table.punctuation, *table.conjunctions, *children]))
    return names, np.array([_ranks(searches, names) for searches in rules.values()], np.uint8)


def _ranks(searches: list[list[str]], names: list[str]) -> list[int]:
    last_resort = FALLBACK + (searches[-1][0] != "left")
    ranks: dict[str, int] = {}
    rank = 0
    for direction, *children in searches:
        for child in children:
            ranks.setdefault(
                child, (FALLBACK - 2 if child == OTHER else rank) + (direction != "left")
            )
            rank += 0 if direction == "any" else 2
        rank += 2
    other = ranks.pop(OTHER, last_resort)
    return [*(ranks.get(name, last_resort) for name in names), last_resort, other]


class Heads:
    """The heads of one shard, each found when first asked for."""

    def __init__(self, shard: Shard, table: Conventions | None = None) -> None:
        """The default conventions give Tregex's heads."""
        self._table = table = table or conventions()
        names, ranks = _rules(table)
        self._kind, fits = _kinds(shard, names)
        self._is_punctuation, self._is_conjunction = (
            np.asarray(fits[:, [names.index(name) for name in own]].any(axis=1))
            for own in (table.punctuation, table.conjunctions)
        )
        fits[:, len(ranks) - 1] = True
        rule = fits[:, : len(ranks)].argmax(axis=1)
        fits = np.column_stack([fits, self._is_punctuation, ~self._is_punctuation])
        self._ranks = np.where(fits, ranks[:, None], WORDLESS).min(axis=2).take(rule, axis=0)
        """For each kind of parent and of child."""
        self._found = np.full(len(shard), UNKNOWN, np.int32)

    def child(self, shard: Shard, nodes: Ints) -> Ints:
        new = distinct(nodes.compress(self._found.take(nodes) == UNKNOWN))
        if len(new):
            heads = moves.first_child(shard, new)
            branching = (heads != moves.only_child(shard, new)).nonzero()[0]
            heads[branching] = self._choose(shard, new.take(branching))
            self._found[new] = heads
        return self._found.take(nodes)

    def parent(self, shard: Shard, nodes: Ints) -> Ints:
        above = shard.parent.take(nodes)
        return only(above, moves.then(self.child, shard, above) == nodes)

    def word(self, shard: Shard, nodes: Ints) -> Ints:
        return moves.furthest(self.child, shard, nodes)

    def _kinds(self, shard: Shard, nodes: Ints) -> Ints:
        return self._kind.take(shard.label.codes.take(nodes))

    def _is(self, wanted: Mask, shard: Shard, nodes: Ints) -> Ints:
        return wanted.take(self._kinds(shard, nodes)) & (nodes >= 0)

    def _choose(self, shard: Shard, parents: Ints) -> Ints:
        """Go along the children of all parents in step, keeping the best so far."""
        rule, stop = self._kinds(shard, parents) * len(self._ranks), shard.end.take(parents)
        best_rank = np.full(len(parents), WORDLESS + 2, np.uint8)
        best, before_best = np.empty((2, len(parents)), np.int32)
        rows, child, before = np.arange(len(parents)), parents + 1, np.full(len(parents), NONE)
        while len(rows):
            rank = self._ranks.take(rule.take(rows) + self._kinds(shard, child))
            if not self._table.empty_heads:
                rank[np.equal(*shard.word_span(child))] = WORDLESS
            better = (rank < best_rank.take(rows) + (rank & 1)).nonzero()[0]
            won = rows.take(better)
            best_rank[won], best[won] = rank.take(better), child.take(better)
            before_best[won] = before.take(better)
            after = shard.end.take(child)
            more = (after < stop.take(rows)).nonzero()[0]
            rows, before, child = rows.take(more), child.take(more), after.take(more)
        return self._first_conjunct(shard, best, only(before_best, best_rank < FALLBACK - 2))

    def _first_conjunct(self, shard: Shard, heads: Ints, before: Ints) -> Ints:
        rows = self._is(self._is_conjunction, shard, before).nonzero()[0]
        conjunct = moves.previous_sister(shard, before.take(rows))
        is_tag = shard.end.take(conjunct) == conjunct + 2
        moved = (conjunct >= 0) & ~(is_tag & self._is(self._is_punctuation, shard, conjunct))
        heads[rows.compress(moved)] = conjunct.compress(moved)
        return heads


def _kinds(shard: Shard, names: list[str]) -> tuple[Ints, Mask]:
    """Labels that fit the same names are of one kind: each code's kind, and each kind's names."""
    vocabulary = shard.label.vocabulary

    @cache
    def of_inner_nodes() -> list[int]:
        used = marks(shard.label.codes.compress(~shard.is_leaf), len(vocabulary))
        return list(used.nonzero()[0])

    found = [np.array(codes_named(vocabulary, name, of_inner_nodes), int) for name in names]
    codes, rows = np.unique(np.concatenate(found), return_inverse=True)
    fits = np.zeros((len(codes) + 1, len(names)), bool)  # The last row is for all other labels.
    fits[rows, np.repeat(np.arange(len(names)), list(map(len, found)))] = True
    firsts, kinds = number_rows(list(np.packbits(fits, axis=1).T))
    kind = np.full(len(vocabulary), kinds[-1])
    kind[codes] = kinds[:-1]
    return kind, fits.take(firsts, axis=0)
