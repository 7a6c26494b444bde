"""One match in full, as plain data: its sentences, its drawings, its rivals and their grounds."""

from typing import NamedTuple

from vpematch import Match, Pack, Results
from vpematch.workbench.workspace import Data

AROUND = 3
"""How many sentences on either side."""


class Spot(NamedTuple):
    """Where a match is. Unlike its place among results, this outlasts an edit to the rules."""

    file: str
    sentence: int
    token: int
    end: int | None = None
    node: int | None = None

    @classmethod
    def of(cls, match: Match) -> "Spot":
        return cls(*(match[name] for name in cls._fields))


def shown(match: Match, results: Results, pack: Pack | None = None, view: str = "") -> Data:
    """A pack's candidate comes with its rivals among `results`, itself first."""
    if "pack" not in match.to_dict():
        return described([match], pack, view)
    own, others = match.to_dict()["captures"], rivals(results, Spot.of(match))
    return described(sorted(others, key=lambda one: one.to_dict()["captures"] != own), pack, view)


def rivals(results: Results, spot: Spot) -> list[Match]:
    return [one for one in results.why(spot.sentence, spot.file) if Spot.of(one) == spot]


def described(matches: list[Match], pack: Pack | None, view: str = "") -> Data:
    first = matches[0]
    rule = pack and pack.rules.get(first.rule, pack.candidates)
    around = first.sentences_around(AROUND)
    return {
        "matches": [_drawn(match) for match in matches],
        "sentences": {number: sentence.words for number, sentence in around.items()},
        "meta": around[first.sentence].meta,
        "view": (rule and rule.view) or view,
        "descriptions": descriptions(pack) if pack else {},
    }


def descriptions(pack: Pack) -> dict[str, str]:
    return {name: rule.description for name, rule in pack.rules.items()}


def _drawn(match: Match) -> Data:
    """The drawing that suits the pattern comes first, and then any other."""
    drawings = dict.fromkeys(match.svg(arcs) for arcs in (None, False, True))
    return {"fields": match.to_dict(), "drawings": list(drawings), "item": match.html()}
