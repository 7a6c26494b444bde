"""The part of a pattern that needs no names, and so can be decided for whole sets of nodes."""

from functools import lru_cache
from typing import Any

from vpematch.language import patterns as p
from vpematch.language.term import Term
from vpematch.once import once_each

NOTHING_ASKED = p.All(())
NEAREST = {"<": ("<", 1), "<<": ("<", 1), ">>": (">", 0), "$++": ("$+", 0), "$--": ("$-", 0)}
"""If any node will do as the target, the nearest will, and that is one move away."""


@once_each
def relaxed(term: Term) -> Any:
    """It holds wherever `term` does, and only there unless `term` uses a name or a variable."""
    return _shared(_relax(term))


@once_each
def screen(pattern: p.Node) -> p.Node:
    """`relaxed`, for nodes that go on to the binder, which has to run any sequence that has names.

    Such a sequence is left out if it comes first. A later one spares the ways of what precedes it.
    """
    match p.conjuncts(pattern.constraint):
        case (p.Sequence() as first, *rest) if first.declares:
            pattern = pattern.but(constraint=p.all_of(*rest))
    lighter: p.Node = relaxed(pattern)
    return lighter


@lru_cache(maxsize=16_384)
def _shared(term: Term) -> Term:
    """One object for all equal terms, which makes comparing them quick."""
    return term


def _relax(term: Term) -> Any:
    match term:
        case p.Query():
            return term
        case p.Description(test=p.BackReference()):
            return p.ANYTHING.description
        case p.Description():
            return term.but(variables=())
        case p.Node():
            return p.Node(relaxed(term.description), None, relaxed(term.constraint))
        case p.All():
            return p.all_of(*map(relaxed, term.items))
        case p.Either() if NOTHING_ASKED in map(relaxed, term.items):
            return NOTHING_ASKED
        case p.Relation(operator="==") if relaxed(term.target) == p.ANYTHING:
            return NOTHING_ASKED
        case p.Relation() if term.target.same_as:
            # With the name gone, any node would do as the target.
            return NOTHING_ASKED
        case p.Relation(operator=operator, number=0) if (
            operator in NEAREST and relaxed(term.target) == p.ANYTHING
        ):
            nearest, number = NEAREST[operator]
            return p.Relation(nearest, p.ANYTHING, number)
        case p.Maybe():
            return NOTHING_ASKED
        case p.Not() | p.Sequence() if term.uses:
            return NOTHING_ASKED
        case p.Not(item=p.Not(item=inner)):
            return relaxed(inner)
    return term.map(relaxed)
