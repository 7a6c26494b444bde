"""A plain recursive matcher, written from Tregex's definitions, for the engine to agree with."""

import re
from functools import cache

from vpematch.language import patterns as p


class Node:
    def __init__(self, label, children=()):
        self.label, self.children, self.parent = label, list(children), None
        self.heads = {False: [], True: []}
        """For a word: its basic and its enhanced arcs, each as a head and a relation."""
        self.features = {}
        for child in self.children:
            child.parent = self

    def __str__(self):
        return (
            f"({self.label} {' '.join(map(str, self.children))})" if self.children else self.label
        )

    def preorder(self):
        return [self, *(node for child in self.children for node in child.preorder())]

    def ancestors(self):
        return [self.parent, *self.parent.ancestors()] if self.parent else []

    def sisters(self):
        family = self.parent.children if self.parent else [self]
        place = family.index(self)
        return family[:place], family[place + 1 :]

    def leaves(self):
        return [node for node in self.preorder() if not node.children]

    def root(self):
        return [self, *self.ancestors()][-1]


def nth(items, number):
    return [items[number - (number > 0)]] if abs(number) <= len(items) else []


def chosen_children(node, kind, number):
    if kind == ":":
        return node.children if len(node.children) == 1 else []
    if kind == "#":
        # The test trees' labels have no head rule, so the default applies.
        return node.children[:1]
    number = {",": 1, "-": -1}.get(kind, number)
    return nth(node.children, number) if number else node.children


def adjacent(node, rightwards):
    for above in [node, *node.ancestors()]:
        earlier, later = above.sisters()
        if beside := later[:1] if rightwards else earlier[-1:]:
            return beside + related(beside[0], "<<," if rightwards else "<<-")
    return []


def related(node, operator, number=0, passable=lambda node: True):
    earlier, later = node.sisters()
    from_top = [node, *node.ancestors()][::-1]
    match operator:
        case "==":
            return [node]
        case "<=":
            return [node, *node.children]
        case ":":
            return node.root().preorder()
        case "<<<":
            return nth(node.leaves(), number) if number else [n for n in node.leaves() if n != node]
        case "$" | "$++" | "$--" | "$+" | "$-":
            return {
                "$": earlier + later,
                "$++": later[::-1],
                "$--": earlier,
                "$+": later[:1],
                "$-": earlier[-1:],
            }[operator]
        case "." | ",":
            return adjacent(node, operator == ".")
        case "..":
            return [n for above in from_top for s in above.sisters()[1] for n in s.preorder()]
        case ",,":
            return [n for above in from_top for s in above.sisters()[0][::-1] for n in s.preorder()]
        case ".+" | ",+":
            found = adjacent(node, operator == ".+")
            for step in found:
                if passable(step):
                    found += [n for n in adjacent(step, operator == ".+") if n not in found]
            order, leaves = node.root().preorder(), node.root().leaves()
            near_edge = (
                (lambda n: leaves.index(n.leaves()[0]))
                if operator == ".+"
                else (lambda n: -leaves.index(n.leaves()[-1]))
            )
            return sorted(found, key=lambda n: (near_edge(n), order.index(n)))
    kind = operator.lstrip("<>")
    if operator[0] == "<":
        steps = chosen_children(node, kind, number)
    else:
        steps = [n for n in node.ancestors()[:1] if node in chosen_children(n, kind, number)]
    if operator[:2] not in ("<<", ">>", "<+", ">+"):
        return steps
    return [
        n for s in steps for n in [s, *(related(s, operator, 0, passable) if passable(s) else [])]
    ]


def arc_fits(label, relation):
    parts = relation.split(":")
    names = (
        [":".join(parts[:n]) for n in range(1, len(parts) + 1)] if label.subtypes else [relation]
    )
    match label.test:
        case p.Labels(members=members):
            return any(name in members for name in names) != label.negated
        case p.Regex(source=source):
            return bool(re.search(source, names[0])) != label.negated
    return not label.negated


def governors_of(word):
    return [above for head, _ in word.heads[False] for above in [head, *governors_of(head)]]


@cache
def stands_for(node):
    """Its word whose dependents reach furthest; of several, the highest and then the first."""
    words = node.root().leaves()

    def rank(word):
        under = [n for n, own in enumerate(words) if own is word or word in governors_of(own)]
        return under[0] - under[-1], len(governors_of(word))

    return min(node.leaves(), key=rank)


def by_arcs(node, item):
    words, start = node.root().leaves(), stands_for(node)

    def ends(word):
        return [sorted(map(words.index, (word, head))) for head, _ in word.heads[False]]

    def joined(one, other):
        if not item.arc:
            pairs = (sorted([this, that]) for this in ends(one) for that in ends(other))
            return any(a < c < b < d for (a, b), (c, d) in pairs)
        above, below = (one, other) if item.operator[0] == "-" else (other, one)
        arcs = below.heads[item.arc.enhanced]
        return any(head is above and arc_fits(item.arc, relation) for head, relation in arcs)

    found = last = [word for word in words if joined(start, word)]
    while last and item.operator[-1] == "+":
        last = [w for w in words if w not in found and any(joined(own, w) for own in last)]
        found = found + last
    return [n for word in found for n in [*word.ancestors()[::-1], word] if stands_for(n) is word]


def described(description, node, bound):
    """The bindings if the node fits, else None."""

    def label(of):
        return of.label.split("-")[0] if description.basic else of.label

    test, found = description.test, None
    match test:
        case p.BackReference() if test.name not in bound:
            return None
        case p.BackReference():
            other = bound[test.name]
            fits = label(other) == label(node) if test.by_label else other is node
        case p.Labels():
            fits = label(node) in test.members
        case p.Regex():
            fits = found = re.search(test.source, label(node))
        case p.Attribute(name="feat", key=key):
            values = set(node.features.get(key, ()))
            fits = values & test.test.members if isinstance(test.test, p.Labels) else values
        case _:
            fits = isinstance(test, p.AnyLabel) or node.parent is None
    if bool(fits) == description.negated:
        return None
    for variable in description.variables:
        text = found[variable.group]
        if bound.get("%" + variable.name, text) != text:
            return None
        bound = {**bound, "%" + variable.name: text}
    return bound


def ways(pattern, node, bound):
    bound = described(pattern.description, node, bound)
    if bound is not None:
        yield from satisfy(
            pattern.constraint, node, {**bound, pattern.name: node} if pattern.name else bound
        )


def satisfy(item, node, bound):
    match item:
        case p.All(items=()):
            yield bound
        case p.All(items=(first, *rest)):
            for further in satisfy(first, node, bound):
                yield from satisfy(p.All(tuple(rest)), node, further)
        case p.Either():
            for branch in item.items:
                yield from satisfy(branch, node, bound)
        case p.Not():
            if next(satisfy(item.item, node, bound), None) is None:
                yield bound
        case p.Maybe():
            found = list(satisfy(item.item, node, bound)) or [bound]
            yield from found[:1] if isinstance(item.item, p.Relation) else found
        case p.Relation() if item.arc or item.operator == "><":
            for target in by_arcs(node, item):
                yield from ways(item.target, target, bound)
        case p.Relation():
            passable = lambda n: not item.via or described(item.via, n, {}) is not None  # noqa: E731
            for target in related(node, item.operator, item.number, passable):
                yield from ways(item.target, target, bound)
