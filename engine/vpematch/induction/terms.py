"""Places and clues as terms of the pattern language."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from vpematch.escapes import printable
from vpematch.induction.places import (
    DEPENDENT,
    EXISTS,
    LEXICAL,
    NEXT,
    ROOT,
    WORD,
    Aspect,
    Clue,
    Hop,
    Place,
)
from vpematch.language import patterns as p
from vpematch.language import syntax as s
from vpematch.language.arc_ends import CHILDLESS
from vpematch.language.expressions import Call, Constant, Expression, Name
from vpematch.language.printer import labelled

THIS = Name("this")
WordSets = Mapping[tuple[str, ...], str]
"""The names of the lists of values that have a `words` line."""


def is_writable(value: str) -> bool:
    """No pattern can name a value with a space in it, and none should hold a control character."""
    return value.split() == [printable(value)]


def _of(node: Expression, *attributes: str) -> Expression:
    for attribute in attributes:
        node = Call(attribute, (node,))
    return node


MEASURES: dict[str, Callable[[Expression], Expression]] = {
    "ending": lambda x: Call("suffix", (_of(x, "word"), Constant(3.0))),
    "initial": lambda x: Call("prefix", (_of(x, "text"), Constant(1.0))),
    "to_governor": lambda x: Call("-", (_of(x, "governor", "token"), _of(x, "token"))),
    "to_end": lambda x: Call("-", (_of(x, "root", "end"), _of(x, "end"))),
}
"""What a feature can say of a node, beside its attributes."""


def value_of(node: Expression, attribute: str) -> Expression:
    return MEASURES[attribute](node) if attribute in MEASURES else _of(node, *attribute.split("."))


def path(place: Place, start: Expression = THIS) -> Expression:
    """The node at a place whose hops all have an attribute."""
    for hop in place:
        if not hop.is_sequence:
            start = _of(THIS if hop == ROOT else start, hop.attribute)
            continue
        offset = 1.0 if hop == NEXT else -1.0
        match start:
            case Call(function="neighbour", arguments=(earlier, Constant(value=float(more)))):
                start, offset = earlier, offset + more
        start = Call("neighbour", (start, Constant(offset)))
    return start


def captured(place: Place, name: str) -> p.Node:
    """A pattern that gives the node at a place this name."""
    node = p.ANYTHING.but(name=name)
    for hop in reversed(place):
        node = p.ANYTHING.but(constraint=_related(hop, node))
    return node


def pattern_of(clues: Sequence[Clue], sets: WordSets) -> p.Node:
    """The node of which they all hold. Hops that lead to one node are written once."""
    own = [clue for clue in clues if not clue.aspect.place and clue.aspect.attribute != EXISTS]
    own.sort(key=lambda clue: clue.negated)
    node, constraints = p.ANYTHING, list[p.Constraint]()
    if own and not own[0].negated:
        node = _described(own.pop(0), sets)
    for clue in own:
        same = p.Relation("==", _described(clue, sets))
        constraints.append(p.Not(same) if clue.negated else same)
    for hop in dict.fromkeys(clue.aspect.place[0] for clue in clues if clue.aspect.place):
        beyond = [
            clue._replace(aspect=Aspect(clue.aspect.place[1:], clue.aspect.attribute))
            for clue in clues
            if clue.aspect.place[:1] == (hop,)
        ]
        constraints += _constraints(hop, beyond, sets)
    return node.but(constraint=p.all_of(*constraints))


def _constraints(hop: Hop, clues: Sequence[Clue], sets: WordSets) -> Iterator[p.Constraint]:
    if hop.attribute and not all(clue.negated for clue in clues):
        yield _related(hop, pattern_of(clues, sets))
        clues = [clue for clue in clues if clue.negated and clue.aspect == Aspect(())]
    for clue in clues:
        relation: p.Constraint
        if hop == DEPENDENT and clue.aspect == Aspect((), "dep"):
            relation = p.Relation(hop.operator, p.ANYTHING, arc=p.ArcLabel(_test(clue.values)))
        else:
            relation = _related(hop, pattern_of([clue._replace(negated=False)], sets))
        yield p.Not(relation) if clue.negated else relation


def _related(hop: Hop, target: p.Node) -> p.Constraint:
    if hop.is_arc:
        label = p.ArcLabel(_test([hop.label])) if hop.label else p.ArcLabel()
        return p.Relation(hop.operator, target, arc=label)
    if hop.is_sequence:
        return _sequence(hop, target)
    if hop == ROOT:
        return p.Relation(hop.operator, target.but(description=p.Description(p.Root())))
    return p.Relation(hop.operator, _as_word(target) if hop.reaches == WORD else target)


def _as_word(node: p.Node) -> p.Node:
    """`__` would fit the phrases that start or end there too."""
    items = p.conjuncts(node.constraint)
    if node.description != p.ANYTHING.description or any(map(p.follows_arcs, items)):
        return node
    return node.but(constraint=p.all_of(CHILDLESS, *items))


def _sequence(hop: Hop, target: p.Node) -> p.Sequence:
    """A sequence that goes on from its target in the same direction becomes part of it."""
    operator, items = hop.operator[:-1], list(p.conjuncts(target.constraint))
    steps: list[p.Item] = [p.Repeat(p.UNIT, 0, hop.within - 1)] if hop.within > 1 else []
    onward = [i for i in items if isinstance(i, p.Sequence) and i.operator == operator][:1]
    target = target.but(constraint=p.all_of(*(item for item in items if item not in onward)))
    is_unit = target.but(name=None) == p.ANYTHING
    steps.append(p.Step(target, True) if is_unit else p.Step(_as_word(target)))
    for each in onward:
        steps += each.body.items if isinstance(each.body, p.Run) else [each.body]
    return p.Sequence(operator, p.Run(tuple(steps)) if len(steps) > 1 else steps[0])


def _described(clue: Clue, sets: WordSets) -> p.Node:
    name, _, key = clue.aspect.attribute.partition(".")
    if name in ("category", "label"):
        return p.Node(p.Description(_test(clue.values), basic=name == "category"))
    is_listed = name in LEXICAL and clue.values in sets
    test = p.Reference(sets[clue.values]) if is_listed else _test(clue.values)
    return p.Node(p.Description(p.Attribute(name, test, key)))


def _test(values: Sequence[str]) -> p.Test:
    return labelled(*values).description.test


def any_of(patterns: Sequence[p.Node]) -> p.Node:
    return patterns[0] if len(patterns) == 1 else p.Node(p.Description(s.OneOf(tuple(patterns))))
