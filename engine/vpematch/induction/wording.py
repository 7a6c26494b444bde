"""Names and plain descriptions for rules, made from their clues."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import count, groupby

from vpematch.corpus.tables import load_table
from vpematch.induction.places import (
    DEPENDENT,
    EARLIER,
    EXISTS,
    LATER,
    LEXICAL,
    NEXT,
    PARENT,
    PREVIOUS,
    Clue,
    Hop,
    Place,
)

VALUES_SHOWN = 3
LONGEST_NAME = 48
ORDINALS = ("", "", "second ", "third ", "fourth ")
GLOSSED = {"category": ("category", "tag"), "label": ("category", "tag")}
SIDES: dict[Place, str] = {
    (NEXT,): "before",
    (PREVIOUS,): "after",
    (LATER,): "later",
    (EARLIER,): "earlier",
}
"""How a name says where something is, if not by the names of the hops."""


def description(clues: Sequence[Clue], joiner: str = "; ") -> str:
    """What is there comes before what is not."""
    return joiner.join(map(_said, sorted(clues, key=lambda own: own.negated)))


def _gloss(attribute: str, value: str) -> str:
    tables = (load_table("glosses").get(name, {}) for name in GLOSSED.get(attribute, [attribute]))
    return next((str(table[value]) for table in tables if value in table), value)


def _bare(gloss: str) -> str:
    return re.sub(r"^(an?|the) ", "", gloss)


def _listed(items: Sequence[str]) -> str:
    items = list(dict.fromkeys(items))
    if len(items) > VALUES_SHOWN + 1:
        items[VALUES_SHOWN:] = [f"{len(items) - VALUES_SHOWN} others"]
    return " or ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _said(clue: Clue) -> str:
    (place, attribute), values, negated = clue
    glosses = [_gloss(attribute, value) for value in values]
    if place[-1:] == (DEPENDENT,) and attribute == "dep":
        having = f"no {_listed(list(map(_bare, glosses)))}" if negated else _listed(glosses)
        return f"{place_wording(place[:-1])} has {having}"
    where = place_wording(place)
    where = "the word" if where == "it" and attribute in LEXICAL else where
    if attribute == EXISTS:
        owner, thing = re.findall(r"^(?:(its.*)'s|its|the) (.*)", where)[0]
        opening = "there is" if where.startswith("the ") else f"{owner or 'it'} has"
        return f"{opening} {'no' if negated else 'an' if thing[0] in 'aeiou' else 'a'} {thing}"
    if negated and (none := re.sub(r"^one of ", "none of ", re.sub("^a ", "no ", where))) != where:
        where, negated = none, False
    if attribute.startswith("feat."):
        return f"{where} {'lacks' if negated else 'has'} {attribute[5:]}={_listed(values)}"
    if attribute == "dep":
        return f"{where} {'does not serve' if negated else 'serves'} as {_listed(glosses)}"
    if attribute in LEXICAL:
        glosses = [f"'{value}'" for value in values]
    return f"{where} is {'not ' * negated}{_listed(glosses)}"


def place_wording(place: Place) -> str:
    where = "it"
    for hop, run in groupby(hop for hop in place if hop.wording):
        times, wording = len(list(run)), hop.wording
        if hop.is_arc and hop.label:
            wording = f"the {_bare(_gloss('dep', hop.label))} of {{}}"
        elif hop in (NEXT, PREVIOUS, PARENT):
            wording, times = wording.replace("the ", f"the {ORDINALS[times]}"), 1
        for _ in range(times):
            if (owned := re.fullmatch(r"the (.+) of {}", wording)) and where == "it":
                where = f"its {owned[1]}"
            elif owned and where.startswith("its "):
                where = f"{where}'s {owned[1]}"
            else:
                where = wording.format(where)
    return where


def slug(text: str) -> str:
    if not re.search(r"[^\W_]", text):
        text = unicodedata.name(text[0], "symbol")
    return re.sub(r"[\W_]+", "_", text.lower().replace("'", "")).strip("_")


def _hop_name(hop: Hop) -> str:
    return slug(_bare(_gloss("dep", hop.label))) if hop.is_arc and hop.label else hop.name


def place_name(place: Place) -> str:
    """By its last two hops, as `governor_object`."""
    runs = [(hop, len(list(run))) for hop, run in groupby(hop for hop in place if hop.wording)]
    names = (_hop_name(hop) + (str(times) if times > 1 else "") for hop, times in runs[-2:])
    return "_".join(names).replace("parent2", "grandparent")


def clue_name(clue: Clue) -> str:
    (place, attribute), values, negated = clue
    if attribute == EXISTS:
        return f"{'no' if negated else 'has'}_{place_name(place)}"
    what, *others = dict.fromkeys(slug(_bare(_gloss(attribute, value))) for value in values)
    if len(others) == 1 and len(what + others[0]) <= LONGEST_NAME // 2:
        what += f"_or_{others[0]}"
    elif others:
        what += "_etc"
    what = f"{slug(attribute[5:])}_{what}" if attribute.startswith("feat.") else what
    if place[-1:] == (DEPENDENT,):
        parts = [place_name(place[:-1]), "lacks" if negated else "has", what]
    elif side := SIDES.get(tuple(hop for hop in place if hop.wording)):
        parts = [("no" if place[-1].is_wide else "not") * negated, side, what]
    else:
        parts = [place_name(place), "not" if negated else "is", what]
    return "_".join(filter(None, parts))


def rule_name(clues: Sequence[Clue], taken: set[str]) -> str:
    """After its most telling clue, and another if the name is then still short."""
    lists = [own for own in clues if own.aspect.attribute in LEXICAL and not own.negated]
    # A long list of words says most about a rule. An absence or a medley of tags says least.
    longest = sorted((own for own in lists if own.values[2:]), key=lambda own: -len(own.values))
    others = sorted(clues, key=lambda own: (own.negated, len(own.values) > VALUES_SHOWN))
    names = list(dict.fromkeys(map(clue_name, [*longest[:1], *others])))
    joined = [*(f"{names[0]}_and_{other}" for other in names[1:]), *names]
    short = [name for name in joined if len(name) <= LONGEST_NAME] or names[:1]
    return free_name(next((name for name in short if name not in taken), short[0]), taken)


def free_name(name: str, taken: set[str]) -> str:
    """It is taken from now on."""
    numbered = (f"{name}_{number}" for number in count(2))
    name = next(own for own in numbered if own not in taken) if name in taken else name
    taken.add(name)
    return name
