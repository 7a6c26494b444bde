"""Whether a search can tell a sentence's phrases from a flat row of its tagged words.

Making phrases from dependencies takes a third of the time of reading them. Whatever is not known
here to be blind to phrases is taken to look at them.
"""

from collections.abc import Sequence
from functools import cache

from vpematch.corpus.categories import basic_category
from vpematch.corpus.tables import load_table
from vpematch.language import patterns as p
from vpematch.language.arc_ends import CHILDLESS
from vpematch.language.expressions import Call, Constant, Name
from vpematch.language.signatures import KEYED, WORD_STRINGS
from vpematch.language.term import Term

BLIND_RELATIONS = ("==", ".", ",", "<", ">", "<<", ">>")
"""Among words and their tags these hold alike, and in one order, with phrases and without."""
BLIND_FUNCTIONS = {
    *(*WORD_STRINGS, *KEYED, "label", "text", "token", "end", "governor", "neighbour", "distance"),
    *("file", "sentence", "document", "sentence_id", "is_bound", "as_number", "lower", "length"),
    *("and", "or", "not", "if", "abs", "==", "!=", "<", ">", "<=", ">=", "+", "-"),
}
BLIND_TERMS = (
    *(p.Description, p.AnyLabel, p.Labels, p.Regex, p.Words, p.Attribute, p.BackReference),
    *(p.All, p.Either, p.Not, p.Maybe, p.ArcLabel, p.Variable, p.Fits, Constant, Name),
    *(p.Step, p.Run, p.Choice, p.Repeat, p.Bounded, p.Look, p.Edge),
)
"""As blind as their parts are. A description is judged with its node."""


def looks_at_phrases(terms: Sequence[Term]) -> bool:
    parts = [part for term in terms for part in term.walk()]
    # Tregex patterns all share one copy of a corpus in the cache.
    is_tregex = not any(map(p.follows_arcs, parts)) and any(map(_is_label, parts))
    return is_tregex or not all(map(_is_blind, terms))


def _is_label(term: Term) -> bool:
    return isinstance(term, p.Description) and isinstance(term.test, p.Labels)


def _is_blind(term: Term) -> bool:
    if term == CHILDLESS:
        return True
    match term:
        case p.Query(view=view):
            is_blind = view is None
        case p.Step(unit=True, node=node) if node.but(name=None) == p.ANYTHING:
            return True
        case p.Node():
            is_blind = _is_word_or_tag(term)
        case p.Relation(operator=".." | ",,"):
            # Tregex's order of the targets goes by their phrases.
            is_blind = not term.target.declares
        case p.Relation():
            is_blind = p.follows_arcs(term) or (
                term.operator in BLIND_RELATIONS and not term.number
            )
        case p.Sequence():
            is_blind = term.operator in (".", ",")
        case Call():
            is_blind = term.function in BLIND_FUNCTIONS
        case _:
            is_blind = type(term) in BLIND_TERMS
    return is_blind and all(map(_is_blind, term.parts))


def _is_word_or_tag(node: p.Node) -> bool:
    description, test = node.description, node.description.test
    if node.same_as or CHILDLESS in p.conjuncts(node.constraint):
        return True
    if isinstance(test, p.Labels) and not description.negated:
        return _phrase_labels().isdisjoint(basic_category(own).upper() for own in test.members)
    return isinstance(test, p.Words | p.Attribute) and not description.negated


@cache
def _phrase_labels() -> set[str]:
    table = load_table("phrases")
    rules = [*table["categories"], *(rule for layer in table["layer"] for rule in layer["labels"])]
    return {"ROOT", *(basic_category(label) for label, _ in rules)}
