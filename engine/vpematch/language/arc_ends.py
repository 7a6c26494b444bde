"""Arcs join words. A tag or a phrase stands at an end of one only where the pattern asks for it."""

from vpematch.language import patterns as p
from vpematch.language.term import Term

CHILDLESS = p.Not(p.Relation("<", p.ANYTHING))
BESIDE = ("<", "<#", "<:", "<=", ">", ">#", ">:", "$", "$+", "$-", "$++", "$--")
"""A node's parent, children and sisters tell a word from its tag and from its phrases."""


def with_word_ends(term: Term, is_placed: bool = False) -> Term:
    """So that `__ -[obj]-> !it` counts a word once, and not its tag and its phrases too.

    `is_placed` says that the pattern around it has told which of these is meant.
    """
    if isinstance(term, p.Query):
        return term
    if isinstance(term, p.Relation | p.Sequence):
        is_above = term.operator[0] == ">" and not p.follows_arcs(term)
        places = is_above or term.operator in BESIDE
    else:
        places = is_placed and not isinstance(term, p.Node)
    term = term.map(lambda part: with_word_ends(part, places))
    if isinstance(term, p.Relation) and p.follows_arcs(term):
        return term.but(target=_as_end(term.target))
    if isinstance(term, p.Node) and _has_arc(term.constraint) and not is_placed:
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
    """By its description, by that of a node that it is the same as, or by its place in the tree."""
    match term:
        case p.Node(description=description):
            is_vague = description.negated or isinstance(description.test, p.AnyLabel)
            return not is_vague or _says_what_it_is(term.constraint)
        case p.All() | p.Either():
            return any(map(_says_what_it_is, term.items))
        case p.Relation(operator="=="):
            return _says_what_it_is(term.target)
        case p.Relation() | p.Sequence():
            is_above = term.operator[0] == "<" and not p.follows_arcs(term)
            return is_above or term.operator in BESIDE
    return False
