"""Arcs join words. A tag or a phrase stands at an end of one only where the pattern asks for it."""

from vpematch.language import patterns as p
from vpematch.language.term import Term

CHILDLESS = p.Not(p.Relation("<", p.ANYTHING))


def with_word_ends(term: Term) -> Term:
    """So that `__ -[obj]-> !it` counts a word once, and not its tag and its phrases too."""
    if isinstance(term, p.Query):
        return term
    term = term.map(with_word_ends)
    if isinstance(term, p.Relation) and p.follows_arcs(term):
        return term.but(target=_as_end(term.target))
    if isinstance(term, p.Node) and _has_arc(term.constraint):
        return _as_end(term)
    return term


def _has_arc(constraint: Term) -> bool:
    if isinstance(constraint, p.Relation | p.Sequence):
        return p.follows_arcs(constraint)
    return any(map(_has_arc, constraint.parts))


def _as_end(node: p.Node) -> p.Node:
    if _says_what_it_is(node) or CHILDLESS in p.conjuncts(node.constraint):
        return node
    return node.but(constraint=p.all_of(node.constraint, CHILDLESS))


def _says_what_it_is(term: Term) -> bool:
    """By its description, by that of a node that it is the same as, or by having children."""
    match term:
        case p.Node(description=description):
            is_vague = description.negated or isinstance(description.test, p.AnyLabel)
            return not is_vague or _says_what_it_is(term.constraint)
        case p.All() | p.Either():
            return any(map(_says_what_it_is, term.items))
        case p.Relation(operator="=="):
            return _says_what_it_is(term.target)
        case p.Relation() | p.Sequence():
            return term.operator[0] == "<" and not p.follows_arcs(term)
    return False
