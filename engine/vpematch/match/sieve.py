"""Patterns without names, decided for whole sets of nodes. No way of matching is ever listed."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from vpematch.arrays import Ints, Mask, distinct
from vpematch.corpus import moves
from vpematch.corpus.conventions import conventions
from vpematch.corpus.heads import Heads
from vpematch.language import patterns as p
from vpematch.language.arc_ends import CHILDLESS
from vpematch.match.answers import Answers
from vpematch.match.descriptions import Descriptions
from vpematch.match.plan import Plan
from vpematch.match.relations.links import TreeRelation
from vpematch.match.relations.table import relation_for
from vpematch.match.relax import relaxed
from vpematch.once import once, once_each

REMEMBERED_BYTES = 64_000_000
# Starting from another node costs a move and a sort, so it must be this much rarer to pay.
WORTH_A_DETOUR = 2
# Listing the nodes around one costs about as much as this many steps of a search for a target.
WORTH_LISTING = 25
# A constraint of so many terms takes longer to decide again than its answers take to keep.
WORTH_KEEPING = 40
# Among fewer than these, an estimate costs more than it could save.
FEW_NODES = 1_000


class Sieve:
    def __init__(
        self, descriptions: Descriptions, plan: Plan, follows: Callable[[p.Sequence, Ints], Mask]
    ) -> None:
        """Sequences are not the sieve's to decide, so it is told whom to ask."""
        self.shard, self.descriptions, self.words = (
            descriptions.shard,
            descriptions,
            descriptions.words,
        )
        self.plan = plan
        self._follows = follows
        self._found: dict[p.Node, Ints] = {}
        self._estimates: dict[p.Node, float] = {}
        self._bytes = 0
        self._answers = Answers(len(self.shard)) if len(self.shard) >= FEW_NODES else None
        self._relations: dict[p.Relation, TreeRelation] = {}

    @once
    def heads(self) -> Heads:
        """Tregex's, whatever the file."""
        return Heads(self.shard)

    def head_leaves(self, nodes: Ints) -> Ints:
        """Where the head rules of each node's own conventions lead."""
        leaves = np.empty_like(nodes)
        for heads, is_own in self._own_heads:
            rows = is_own.take(self.shard.tree_of.take(nodes)).nonzero()[0]
            leaves[rows] = heads.word(self.shard, nodes.take(rows))
        return leaves

    @once
    def _own_heads(self) -> list[tuple[Heads, Mask]]:
        return [
            (self.heads if table is conventions() else Heads(self.shard, table), trees)
            for table, trees in self.shard.families
        ]

    def relation(self, written: p.Relation) -> TreeRelation:
        if (found := self._relations.get(written)) is None:
            arcs = self.words.dependencies
            found = relation_for(written, lambda: self.heads, arcs, self.nodes, self.fits)
            if not written.via:  # A chain refers back to the sieve, and the cycle would keep both.
                self._relations[written] = found
        return found

    def nodes(self, pattern: p.Node) -> Ints:
        """All nodes that match, in order. Rules that share a sub-pattern share its result."""
        if pattern not in self._found:
            found = self.plan.run("find", pattern, len(self.shard), self._search, pattern)
            if self._bytes > REMEMBERED_BYTES:
                self._found.clear()
                self._bytes = 0
            self._found[pattern] = found
            self._bytes += found.nbytes
        return self._found[pattern]

    def fits(self, pattern: p.Node, nodes: Ints) -> Mask:
        if not (len(nodes) and pattern.constraint.parts):
            return self.descriptions.fits(pattern.description, nodes) if len(nodes) else nodes > 0
        if _asks_nothing(pattern.description):
            return self.holds(pattern.constraint, nodes)
        rows = self.descriptions.fits(pattern.description, nodes).nonzero()[0]
        return self._narrow(rows, p.conjuncts(pattern.constraint), nodes)

    def holds(self, constraint: p.Constraint, nodes: Ints) -> Mask:
        if not len(nodes):
            return np.zeros(0, bool)
        if self._answers and constraint.size >= WORTH_KEEPING and not isinstance(constraint, p.Not):
            return self._answers.of(constraint, nodes, self._decide)
        return self._decide(constraint, nodes)

    def _decide(self, constraint: p.Constraint, nodes: Ints) -> Mask:
        match constraint:
            case p.Relation():
                return self.plan.run(
                    "keep", constraint, len(nodes), self._related, constraint, nodes
                )
            case p.All():
                return self._narrow(np.arange(len(nodes)), constraint.items, nodes)
            case p.Either():
                return ~self._narrow(np.arange(len(nodes)), _negations(constraint), nodes)
            case p.Not():
                return ~self.holds(constraint.item, nodes)
        return self.plan.run("keep", constraint, len(nodes), self._follows, constraint, nodes)

    def targets(self, relation: TreeRelation, target: p.Node, nodes: Ints) -> Ints:
        """Nodes that match `target`: at least all that are related to one of these."""
        if self._goes_forward(relation, target, nodes):
            assert relation.forward
            reached = relation.forward(self.shard, nodes)
            reached = distinct(reached.compress(reached >= 0))
            return reached.compress(self.fits(target, reached))
        if len(self.shard) < FEW_NODES:
            return self.nodes(target)
        if len(nodes) * WORTH_LISTING < self._price(target):
            around = relation.around(self.shard, nodes)
            if around is not None:
                return around.compress(self.fits(target, around))
        is_known = target in self._found
        if target.constraint.parts and not is_known and len(nodes) * 4 < self._estimate(target):
            described = self.nodes(p.Node(target.description))
            near = described.compress(relation.near(self.shard, nodes, described))
            return near.compress(self.holds(target.constraint, near))
        return self.nodes(target)

    def _goes_forward(self, relation: TreeRelation, target: p.Node, nodes: Ints) -> bool:
        if relation.forward is moves.stay or not (relation.forward and relation.backward):
            return bool(relation.forward)
        return len(nodes) < FEW_NODES or len(nodes) < 2 * self._estimate(target)

    def _related(self, written: p.Relation, nodes: Ints) -> Mask:
        relation = self.relation(written)
        if relation.forward is moves.stay:
            return self.fits(written.target, nodes)
        if relation.forward and self._goes_forward(relation, written.target, nodes):
            reached = relation.forward(self.shard, nodes)
            found = reached >= 0
            found[found] = self.fits(written.target, reached.compress(found))
            return found
        return relation.holds(self.shard, nodes, self.targets(relation, written.target, nodes))

    def _narrow(self, rows: Ints, items: tuple[p.Constraint, ...], nodes: Ints) -> Mask:
        """Which nodes are in these rows, and have every item hold."""
        for item in self._in_order(items, len(rows)):
            if not len(rows):
                break
            rows = rows.compress(self.holds(item, nodes.take(rows)))
        found = np.zeros(len(nodes), bool)
        found[rows] = True
        return found

    def _search(self, pattern: p.Node) -> Ints:
        items, description = p.conjuncts(pattern.constraint), pattern.description
        if (
            isinstance(description.test, p.Query)
            and not description.negated
            and description.test.view == self.descriptions.view
        ):
            found = self.nodes(relaxed(description.test.pattern))
            return found.compress(self.fits(pattern, found))
        if not items:
            return self.descriptions.nodes(description)
        rarest = min(items, key=self._yield) if len(self.shard) >= FEW_NODES else None
        if rarest and self._yield(rarest) * WORTH_A_DETOUR < self.descriptions.estimate(
            description
        ):
            found = self._sources(rarest)
            rest = p.Node(description, None, p.All(tuple(i for i in items if i is not rarest)))
            return found.compress(self.fits(rest, found))
        found = self.nodes(p.Node(description))
        for item in self._in_order(items, len(found)):
            found = found.compress(self.holds(item, found))
        return found

    def _in_order(self, items: tuple[p.Constraint, ...], size: int) -> Sequence[p.Constraint]:
        cost: Callable[[p.Constraint], Any] = self._cost if size >= FEW_NODES else _kind_cost
        return sorted(items, key=cost) if len(items) > 1 else items

    def _sources(self, constraint: p.Constraint) -> Ints:
        """The nodes where it holds, found from its targets."""
        if isinstance(constraint, p.Either):
            return distinct(np.concatenate([self._sources(item) for item in constraint.items]))
        assert isinstance(constraint, p.Relation)
        backward = self.relation(constraint).backward
        assert backward
        found = backward(self.shard, self.nodes(constraint.target))
        return distinct(found.compress(found >= 0)).astype(np.intp)

    def _yield(self, constraint: p.Constraint) -> float:
        """About how many nodes `_sources` would give; infinite where it cannot be used."""
        if isinstance(constraint, p.Either):
            return sum(map(self._yield, constraint.items))
        if isinstance(constraint, p.Relation) and self.relation(constraint).backward:
            return self._estimate(constraint.target)
        return np.inf

    def _estimate(self, pattern: p.Node) -> float:
        if pattern in self._found:
            return len(self._found[pattern])
        if (size := self._estimates.get(pattern)) is None:
            yields = map(self._yield, p.conjuncts(pattern.constraint))
            size = min([self.descriptions.estimate(pattern.description), *yields])
            self._estimates[pattern] = size
        return size

    def _price(self, target: p.Node) -> float:
        """What going through all its matches would cost, with finding them if that is yet to do."""
        if target in self._found:
            return len(self._found[target])
        if self.descriptions.needs_every_label(target.description):
            return len(self.shard)
        return self._estimate(target) + len(self.shard) / 16

    def _cost(self, constraint: p.Constraint) -> tuple[int, float]:
        """Rare targets throw out the most nodes."""
        inner = constraint.item if isinstance(constraint, p.Not) else constraint
        if not isinstance(inner, p.Relation):
            return _kind_cost(constraint), 0
        return _kind_cost(constraint), self.descriptions.estimate(inner.target.description)


@once_each
def _kind_cost(constraint: p.Constraint) -> int:
    if constraint == relaxed(CHILDLESS):  # It spares an arc the search for the heads of phrases.
        return -1
    inner = constraint.item if isinstance(constraint, p.Not) else constraint
    if isinstance(inner, p.Relation):
        return 0 if inner is constraint else 1
    return 3 if isinstance(inner, p.Sequence) else 2


@once_each
def _negations(choice: p.Either) -> tuple[p.Constraint, ...]:
    return tuple(map(p.Not, choice.items))


def _asks_nothing(description: p.Description) -> bool:
    return isinstance(description.test, p.AnyLabel) and not description.negated
