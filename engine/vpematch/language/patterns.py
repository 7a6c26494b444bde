"""The terms of patterns."""

from __future__ import annotations

from typing import TypeAlias

from vpematch.language.expressions import Expression
from vpematch.language.term import Term
from vpematch.once import once


class Shorthand(Term):
    """A way of writing, from `syntax.py`; none is left once a file has loaded."""


class AnyLabel(Term):
    """`__`"""


class Root(Term):
    """`_ROOT_`"""


class Labels(Term):
    members: frozenset[str]


class Regex(Term):
    source: str


class Words(Term):
    """A word set: it fits words only, in any letter case."""

    members: frozenset[str]


class Attribute(Term):
    """`%lemma(be|have)`: a word whose lemma, tag or relation passes a test."""

    name: str
    test: Test
    key: str = ""
    """The `Case` of `%feat(Case=Dat)`."""


class Reference(Term):
    """`%name`; none is left once a file has loaded."""

    name: str


class BackReference(Term):
    """`=name`, or with `by_label`, `~name`."""

    name: str
    by_label: bool = False

    @once
    def uses(self) -> frozenset[str]:
        return frozenset([self.name])


class Query(Expression):
    """What a rule asks. Where another rule refers to it, its names stay its own.

    In an expression, a rule's name stands for its query, which is true where the rule fires.
    """

    pattern: Node
    view: str | None = None
    where: Expression | None = None
    given: frozenset[str] = frozenset()
    """The candidate's captures that it uses."""

    @once
    def size(self) -> int:
        return 1

    @once
    def declares(self) -> frozenset[str]:
        return frozenset()

    @once
    def uses(self) -> frozenset[str]:
        return frozenset()


Test: TypeAlias = (
    AnyLabel | Root | Labels | Regex | Words | Attribute | Reference | BackReference | Query
) | Shorthand


class Fits(Expression):
    """`value in %set` and `value ~ /regex/`."""

    value: Expression
    test: Test


class Variable(Term):
    """`#1%name`: its first use binds it and later ones compare, so each counts as both."""

    group: int
    name: str

    @once
    def declares(self) -> frozenset[str]:
        return self.uses

    @once
    def uses(self) -> frozenset[str]:
        return frozenset([f"%{self.name}"])


class Description(Term):
    test: Test
    negated: bool = False
    basic: bool = False
    variables: tuple[Variable, ...] = ()


class All(Term):
    items: tuple[Constraint, ...]


class Either(Term):
    items: tuple[Constraint, ...]


class Not(Term):
    item: Constraint


class Maybe(Term):
    item: Constraint


class ArcLabel(Term):
    """What stands in the brackets of `-[obj]->`."""

    test: Test = AnyLabel()
    negated: bool = False
    subtypes: bool = False
    enhanced: bool = False


class Relation(Term):
    operator: str
    """As written, such as `<2` or `$.`, until it is lowered. An arc's has empty brackets."""
    target: Node
    number: int = 0
    """The child, the leaf, or how many earlier sentences."""
    via: Description | Node | None = None
    """What a chain passes through; a node where that is a macro."""
    arc: ArcLabel | None = None

    @once
    def reach(self) -> int:
        goes_back = self.operator in (",,", ":") and not self.target.same_as
        return self.number * goes_back + sum(part.reach for part in self.parts)


class Node(Term):
    description: Description
    name: str | None = None
    constraint: Constraint = All(())

    @once
    def declares(self) -> frozenset[str]:
        own = frozenset([self.name] if self.name else [])
        return own | self.description.declares | self.constraint.declares

    @once
    def same_as(self) -> str | None:
        """The name, where it is described as `=name`."""
        test = self.description.test
        is_same = isinstance(test, BackReference) and not (
            test.by_label or self.description.negated
        )
        return test.name if is_same and isinstance(test, BackReference) else None


class Step(Term):
    """In a sequence: one node that fits `node`; with `unit`, one word or child."""

    node: Node
    unit: bool = False


class Run(Term):
    items: tuple[Item, ...]


class Choice(Term):
    items: tuple[Item, ...]


class Repeat(Term):
    item: Item
    least: int
    most: int | None
    lazy: bool = False


class Bounded(Term):
    item: Item
    words: int


class Look(Term):
    item: Item
    negated: bool


class Edge(Term):
    """`$`: no words, or no sisters, are left."""


Item: TypeAlias = Step | Run | Choice | Repeat | Bounded | Look | Edge | Shorthand


class Sequence(Term):
    operator: str
    body: Item
    skipping: Item | None = None


Constraint: TypeAlias = All | Either | Not | Maybe | Relation | Sequence | Shorthand

ANYTHING = Node(Description(AnyLabel()))
UNIT = Step(ANYTHING, True)
CROSSES = "><"
QUANTIFIERS = {"*": (0, None), "+": (1, None), "?": (0, 1)}


def follows_arcs(term: Term) -> bool:
    return isinstance(term, Relation) and (term.arc is not None or term.operator == CROSSES)


def conjuncts(constraint: Constraint) -> tuple[Constraint, ...]:
    return constraint.items if isinstance(constraint, All) else (constraint,)


def all_of(*constraints: Constraint) -> Constraint:
    items = tuple(item for constraint in constraints for item in conjuncts(constraint))
    return items[0] if len(items) == 1 else All(items)


def fold(word: str) -> str:
    """The form in which word sets compare words."""
    return word.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
