"""The places around a candidate that the search can look at, and what it can ask of each."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, TypeAlias

WORD, PHRASE = "word", "phrase"


class Hop(NamedTuple):
    """One relation of the pattern language. A place is a row of them, from the candidate."""

    operator: str
    reaches: str
    """A word or a phrase, as which a tag counts too."""
    attribute: str
    """The same move in an expression, if it leads to one node at most."""
    name: str
    wording: str
    """With `{}` for where it starts. A hop between a word and its tag has none."""
    label: str = ""
    """The relation of an arc, or the label of the node, that it is confined to."""
    within: int = 1
    """How many words a sequence may go."""

    @property
    def is_arc(self) -> bool:
        return "[" in self.operator

    @property
    def is_sequence(self) -> bool:
        return self.operator.endswith("{")

    @property
    def is_wide(self) -> bool:
        """Whether it often leads to several nodes."""
        return not (self.attribute or self.label)


Place: TypeAlias = tuple[Hop, ...]

NEXT = Hop(".{", WORD, "neighbour", "next", "the word after {}")
PREVIOUS = Hop(",{", WORD, "neighbour", "previous", "the word before {}")
LATER = Hop(".{", WORD, "", "later", "one of the six words after {}", within=6)
EARLIER = Hop(",{", WORD, "", "earlier", "one of the six words before {}", within=6)
GOVERNOR = Hop("<-[]-", WORD, "governor", "governor", "the governor of {}")
DEPENDENT = Hop("-[]->", WORD, "", "dependent", "a dependent of {}")
HIGHER = Hop("<-[]-+", WORD, "", "higher", "a word above {}")
TAG = Hop(">", PHRASE, "parent", "", "")
OWN_WORD = Hop("<", WORD, "head", "", "")
PARENT = Hop(">", PHRASE, "parent", "parent", "the phrase around {}")
ANCESTOR = Hop(">>", PHRASE, "", "ancestor", "a phrase above {}")
ROOT = Hop(">>", PHRASE, "root", "sentence", "the sentence", label="_ROOT_")
CHILD = Hop("<", PHRASE, "", "child", "a child of {}")
RIGHT = Hop("$+", PHRASE, "next", "right_sister", "the sister after {}")
LEFT = Hop("$-", PHRASE, "previous", "left_sister", "the sister before {}")
HEAD = Hop("<<#", WORD, "head", "head", "the head of {}")
FIRST = Hop("<<,", WORD, "first", "first", "the first word of {}")
LAST = Hop("<<-", WORD, "last", "last", "the last word of {}")

LONGEST = 4
"""A place that takes more hops to reach is hard to read, and seldom tells much."""
UNDOES = {NEXT: PREVIOUS, PREVIOUS: NEXT, RIGHT: LEFT, LEFT: RIGHT}
EXISTS = ""
OF_WORDS = ("tag", "dep", "upos", "lemma")
OF_NEAR_WORDS = ("word", "second_tag")
OF_PHRASES = ("category", "label")
FOR_FEATURES = {
    WORD: ("ending", "initial", "tag_margin", "to_governor", "token", "to_end"),
    PHRASE: ("width", "children"),
}
"""What no description of a node can ask."""
LEXICAL = ("word", "lemma")
ROUGH = ("tag", "dep", "lemma", "category")
"""Attributes enough to tell which candidates are easy."""


class Aspect(NamedTuple):
    """An attribute, such as `lemma` or `feat.Case`, of the nodes at a place."""

    place: Place
    attribute: str = EXISTS


class Clue(NamedTuple):
    """Some node at a place has one of these values or, if it is negated, none has."""

    aspect: Aspect
    values: tuple[str, ...] = ()
    """The most telling come first."""
    negated: bool = False


Conjunction: TypeAlias = tuple[Clue, ...]


def length(place: Place) -> int:
    return sum(bool(hop.wording) for hop in place)


def intricacy(aspect: Aspect) -> float:
    """How hard it is to read, and how likely to seem telling by chance. A word's own tag has 1."""
    place, attribute = aspect
    turns = len(_legs(place)) > 1
    is_loose = any(hop.is_wide and hop != DEPENDENT for hop in place)
    is_bag = any(hop.is_wide for hop in place) and attribute in LEXICAL
    is_odd = attribute.startswith("feat.") + (attribute in ("word", "label", "upos")) / 4
    return 1 + length(place) + turns + is_loose + is_bag + is_odd


def _legs(place: Place) -> list[int]:
    """How many hops it makes of each kind in turn: by arcs, by word order, or among phrases."""
    kinds = ((hop.is_arc, hop.is_sequence, hop.reaches) for hop in place if hop.wording)
    return [len(list(run)) for _, run in groupby(kinds)]


def suits_rules(aspect: Aspect) -> bool:
    """A rule about the tagger's second choice would tell a reader nothing."""
    return aspect.attribute not in ("second_tag", *FOR_FEATURES[WORD], *FOR_FEATURES[PHRASE])


def first_places(word: Place, phrase: Place) -> list[Place]:
    """Where the search starts, given the ways from a candidate to its word and to its phrase."""
    near: list[Place] = [(), (NEXT,), (PREVIOUS,), (NEXT, NEXT), (PREVIOUS, PREVIOUS)]
    near += [(*phrase, PARENT), (*phrase, RIGHT), (*phrase, LEFT), (*phrase, PARENT, PARENT)]
    near += [(*word, *more) for more in ((), (GOVERNOR,), (DEPENDENT,))]
    return list(dict.fromkeys(near))


def staples(word: Place, phrase: Place) -> list[Aspect]:
    """Features that seldom lead, but often tell in company."""
    near: list[Place] = [word, (NEXT,), (PREVIOUS,), (*word, GOVERNOR)]
    further: list[Place] = [(NEXT, NEXT), (PREVIOUS, PREVIOUS), (*word, GOVERNOR, GOVERNOR)]
    edges = [(*phrase, PARENT, NEXT), (*phrase, PARENT, PREVIOUS)]
    around = [(*phrase, *more) for more in ((PARENT,), (PARENT, PARENT), (RIGHT,), (LEFT,))]
    around += [(*phrase, PARENT, RIGHT), (*phrase, PARENT, LEFT)]
    return [
        *(Aspect(place, name) for place in near for name in ("lemma", "tag", "dep")),
        *(Aspect(place, name) for place in further + edges for name in ("lemma", "tag")),
        *(Aspect(place, name) for place in around for name in ("category", "width")),
    ]


def far_places(phrase: Place) -> list[Place]:
    return [
        (LATER,),
        (EARLIER,),
        (*phrase, ANCESTOR),
        (*phrase, ROOT, FIRST),
        (*phrase, ROOT, LAST),
    ]


def onward(place: Place, reaches: str, relations: Sequence[str]) -> Iterator[Place]:
    """The places one hop further. `relations` are those of the dependents that its words have."""
    last = place[-1] if place else None
    if length(place) >= LONGEST or (last and last.is_wide):
        return
    hops = [NEXT, PREVIOUS]
    if reaches == PHRASE:
        hops += [PARENT, RIGHT, LEFT, CHILD, HEAD, FIRST, LAST]
    else:
        hops += [GOVERNOR, DEPENDENT, *(DEPENDENT._replace(label=name) for name in relations)]
        hops += [] if length(place) else [HIGHER]
    for hop in hops:
        goes_back = last and (UNDOES.get(last) == hop or (last.label and hop == GOVERNOR))
        # A path that keeps changing its kind of hop says nothing that a reader could follow.
        if not goes_back and _legs((*place, hop))[1:] in ([], [1], [2]):
            yield (*place, hop)
