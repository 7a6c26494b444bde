"""What the search chose, as the lines of a pattern file."""

import re
import textwrap
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from vpematch.induction import terms, wording
from vpematch.induction.places import LEXICAL, PHRASE, Aspect, Clue, Conjunction, Place
from vpematch.language import patterns as p
from vpematch.language import syntax as s
from vpematch.language.expressions import Call, Constant, Expression, Name
from vpematch.language.printer import printed

WIDTH = 100
KEPT_TOGETHER = {
    s.ExampleLine: r"(?<=^yes) |(?<=^no) | (?!\()",
    s.PatternLine: r" (?![-<>.,$!|])",
    s.FieldsLine: r"(?<!,) | (?=\d)",
}
"""The spaces at which a line is not broken."""
LISTED_FROM = 6
"""So many words get a `words` line of their own."""


class DraftRule(NamedTuple):
    name: str
    description: str
    word_sets: tuple[s.WordSet, ...]
    lines: tuple[s.Statement, ...]
    pattern: p.Node
    """With its word sets written out."""
    places: tuple[Place, ...] = ()
    speaks_for: bool = True
    gain: float = 0.0

    @property
    def sees_phrases(self) -> bool:
        return any(hop.reaches == PHRASE for place in self.places for hop in place)

    def text(self, comment: str = "", examples: Sequence[s.ExampleLine] = ()) -> str:
        heading = printed(s.RuleBlock(self.name, self.description))
        own = [wrapped(line, "  ") for line in (*self.lines, *examples)]
        sets = [wrapped(each) for each in self.word_sets]
        return "\n".join([*sets, heading, *([f"  # {comment}"] if comment else []), *own]) + "\n"


class DraftFeatures(NamedTuple):
    lines: list[s.FieldsLine]
    rules: list[DraftRule]
    gains: dict[str, float]
    """By the name of the column."""


def wrapped(line: s.Statement, indent: str = "") -> str:
    """It breaks before a bracket or a relation, after a comma, or between the words of a set."""
    text = printed(line)
    if not isinstance(line, s.WordSet):
        text = re.sub(KEPT_TOGETHER[type(line)], "\0", text)
    lines = textwrap.wrap(
        text,
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + "    ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    return "\n".join(lines).replace("\0", " ")


class Drafter:
    def __init__(self, taken: Collection[str]) -> None:
        """No new name is one of those `taken`."""
        self._taken = set(taken)

    def name(self, wanted: str) -> str:
        return wording.free_name(wanted, self._taken)

    def rule(self, clues: Conjunction, speaks_for: bool, gain: float, is_rote: bool) -> DraftRule:
        """A rote rule serves only the verdict, so its name keeps it from being a column."""
        clues = tuple(map(_without_idle_values, clues))
        name, (sets, lines) = wording.rule_name(clues, self._taken), self._word_sets(clues)
        name = self.name(f"_{name}") if is_rote else name
        line, plain = _match(terms.pattern_of(clues, sets)), terms.pattern_of(clues, {})
        said, places = wording.description(clues), tuple(clue.aspect.place for clue in clues)
        return DraftRule(name, said, lines, (line,), plain, places, speaks_for, gain)

    def candidates(self, clues: Sequence[Clue]) -> DraftRule:
        """Any of the clues makes one."""
        pattern = terms.any_of([terms.pattern_of([clue], {}) for clue in clues])
        said = wording.description(clues, ", or ")
        return DraftRule(self.name("candidate"), said, (), (_match(pattern),), pattern)

    def needed(self, root: Clue) -> DraftRule:
        said = f"dependencies like those it was made from, with {root.values[0]} for the root"
        pattern = terms.pattern_of([root], {})
        return DraftRule(self.name("_parsed"), said, (), (_match(pattern),), pattern)

    def _word_sets(self, clues: Iterable[Clue]) -> tuple[terms.WordSets, tuple[s.WordSet, ...]]:
        sets = {
            clue.values: self.name(f"like_{wording.slug(clue.values[0])}")
            for clue in clues
            if clue.aspect.attribute in LEXICAL and len(clue.values) >= LISTED_FROM
        }
        return sets, tuple(s.WordSet(name, tuple(map(Constant, own))) for own, name in sets.items())

    def features(self, gains: Mapping[Aspect, float]) -> DraftFeatures:
        """A line for each place. One that no expression can reach gets a rule that emits."""
        fields: dict[Place, dict[Place, dict[s.Field, float]]] = {}
        there = self.name("there")
        for place in dict.fromkeys(aspect.place for aspect in gains):
            far = max((at + 1 for at, hop in enumerate(place) if not hop.attribute), default=0)
            node = terms.path(place[far:], Name(there) if far else terms.THIS)
            fields.setdefault(place[:far], {})[place] = {
                s.Field(None, terms.value_of(node, aspect.attribute)): gain
                for aspect, gain in gains.items()
                if aspect.place == place
            }
        drafted = DraftFeatures([], [], {})
        for start, groups in fields.items():
            own = {field: gain for group in groups.values() for field, gain in group.items()}
            if start:
                drafted.rules.append(self._emitting(start, there, list(own)))
            else:
                drafted.lines.extend(s.FieldsLine("feature", (*each,)) for each in groups.values())
            owner = drafted.rules[-1].name if start else "feature"
            drafted.gains.update({f"{owner}: {printed(field)}": own[field] for field in own})
        return drafted

    def _emitting(self, place: Place, there: str, fields: Sequence[s.Field]) -> DraftRule:
        pattern = terms.captured(place, there)
        lines = _match(pattern), s.FieldsLine("emit", tuple(fields))
        name = self.name(f"about_{wording.place_name(place)}")
        return DraftRule(
            name, f"facts about {wording.place_wording(place)}", (), lines, pattern, (place,)
        )


def _without_idle_values(clue: Clue) -> Clue:
    """To ask that an object be an object is to ask that there be one."""
    place, attribute = clue.aspect
    is_idle = attribute == "dep" and place and place[-1].is_arc and place[-1].label
    return Clue(Aspect(place), (), clue.negated) if is_idle else clue


def _match(pattern: p.Node) -> s.PatternLine:
    return s.PatternLine("match", pattern)


def verdict_text(rules: Sequence[DraftRule]) -> str:
    """Any of those for, and none of those against, with a rule on each line."""

    def any_of(speaks_for: bool) -> list[Expression]:
        names: list[Expression] = [Name(own.name) for own in rules if own.speaks_for == speaks_for]
        return [Call("or", tuple(names))] if len(names) > 1 else names

    [verdict], against = any_of(True), any_of(False)
    verdict = Call("and", (verdict, Call("not", (*against,)))) if against else verdict
    text = printed(s.ExpressionLine("verdict", verdict))
    if len(text) > WIDTH:
        text = text.replace(" or ", "\n      or ").replace(" and not ", "\n  and not ")
    return text + "\n"


def settings_text(settings: Mapping[str, float]) -> str:
    return printed(s.SettingLine(name, Constant(float(value))) for name, value in settings.items())
