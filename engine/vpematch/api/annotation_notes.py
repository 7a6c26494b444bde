"""Notes on the relations, features and values that a pattern names and the corpus lacks."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from typing import NamedTuple

from vpematch.corpus.features import LISTS, each_value, feature, feature_names
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.language import patterns as p
from vpematch.language.expressions import Call, Constant
from vpematch.language.source import unquote
from vpematch.language.term import Term

ANY = ""
"""Stands for a name where anything at all would do."""
CALLED = {
    "arc": ("relation", "dependencies"),
    "enhanced": ("enhanced relation", "enhanced dependencies"),
    "dep": ("relation", "dependencies"),
    "upos": ("universal tag", "universal tags"),
    "multiword": ("multiword token", "multiword tokens"),
    "feat": ("feature", "features"),
    "misc": ("MISC name", "MISC"),
}
"""One of each kind, and all of them."""


class Named(NamedTuple):
    kind: str
    name: str
    key: str = ""
    """The feature, where the name is one of its values."""


class AnnotationNotes(NamedTuple):
    absent: Set[Named] = frozenset()
    present: Set[Named] = frozenset()
    """What the shard has of each kind of which something is absent."""
    multiwords: Set[str] = frozenset()
    """The patterns' words that are also the forms of multiword tokens."""

    def then(self, other: "AnnotationNotes") -> "AnnotationNotes":
        return AnnotationNotes(
            self.absent & other.absent,
            self.present | other.present,
            self.multiwords | other.multiwords,
        )

    def messages(self, near: Callable[[str, Sequence[str]], str]) -> Iterator[str]:
        for kind, name, key in sorted(self.absent):
            one, all_of_them = CALLED[kind]
            known = sorted(own.name for own in self.present if (own.kind, own.key) == (kind, key))
            if Named(kind, ANY) in self.absent:
                if name == ANY:
                    yield f"the corpus has no {all_of_them}"
            elif not key:
                hint = _about_relation(kind, name, known) or near(name, known)
                yield f"the {one} {name} occurs nowhere in the corpus{hint}"
            elif known:
                yield f"the value {key}={name} occurs nowhere in the corpus{near(name, known)}"
        for form in sorted(self.multiwords):
            yield f"{form} as a multiword token is split into words; %multiword({form}) finds it"


def annotation_notes(shard: Shard, terms: Iterable[Term]) -> AnnotationNotes:
    terms = list(terms)
    asked = {named for term in terms for named in _named(shard, term)}
    absent, present = set[Named](), set[Named]()
    for kind, key in {(named.kind, named.key) for named in asked}:
        known = _known(shard, kind, key)
        plain = {"@" + name[:cut] for name in known for cut in _cuts(name)} if not key else set()
        fitting = known | plain | ({ANY} if known else set())
        own = {named for named in asked if (named.kind, named.key) == (kind, key)}
        if lacking := {named for named in own if named.name not in fitting}:
            absent |= lacking
            present |= {Named(kind, name, key) for name in known}
    return AnnotationNotes(absent, present, _multiwords(shard, terms))


def _named(shard: Shard, term: Term) -> Iterator[Named]:
    match term:
        case p.Relation() if p.follows_arcs(term):
            label = term.arc or p.ArcLabel()
            kind = "enhanced" if label.enhanced else "arc"
            yield Named(kind, ANY)
            yield from (Named(kind, "@" * label.subtypes + own) for own in _members(label.test))
        case p.Attribute(name=kind, key=key) if key:
            yield from (Named(kind, ANY), Named(kind, key))
            yield from (Named(kind, value, key) for value in _members(term.test))
        # Where there is no such column, another note says so.
        case p.Attribute(name=kind) if kind in CALLED and kind in shard.word_table.columns():
            spelt = p.fold if kind == "multiword" else str
            yield from (Named(kind, spelt(own)) for own in (ANY, *_members(term.test)))
        case Call(function=kind, arguments=(_, Constant(value=str(key)))) if kind in LISTS:
            yield from (Named(kind, ANY), Named(kind, key))
        case Call(
            function="==" | "!=",
            arguments=(
                Call(function=kind, arguments=(_, Constant(value=str(key)))),
                Constant(value=str(value)),
            ),
        ) if kind in LISTS and value:
            yield Named(kind, value, key)


def _members(test: p.Test) -> set[str]:
    return {unquote(own) or own for own in test.members} if isinstance(test, p.Labels) else set()


def _known(shard: Shard, kind: str, key: str) -> set[str]:
    if kind in ("arc", "enhanced"):
        from vpematch.corpus.arcs import arcs

        relations = arcs(shard, kind == "enhanced").relation
        return set(relations.compact().vocabulary) or ({"_"} if len(relations) else set())
    column = getattr(shard.word_table, LISTS.get(kind, kind)) or Strings.missing(0)
    if key:
        return set().union(*map(each_value, feature(column, key).compact().vocabulary))
    if kind in LISTS:
        return feature_names(column)
    return set(map(p.fold if kind == "multiword" else str, column.compact().vocabulary))


def _cuts(relation: str) -> list[int | None]:
    """Where it ends, and where each relation ends that it is a subtype of."""
    return [None, *(place for place, letter in enumerate(relation) if letter == ":")]


def _about_relation(kind: str, name: str, known: Sequence[str]) -> str:
    if kind not in ("arc", "enhanced"):
        return ""
    if name.lstrip("@").lower() == "root":
        return f" as an arc, since arcs join words; %dep({name.lstrip('@')}) finds the roots"
    subtypes = [own for own in known if own.startswith(f"{name}:")]
    return f"; @{name} matches {', '.join(subtypes[:5])}" if subtypes else ""


def _multiwords(shard: Shard, terms: Sequence[Term]) -> set[str]:
    if (column := shard.word_table.multiword) is None:
        return set()
    labels = {own for t in terms if isinstance(t, p.Description) for own in _members(t.test)}
    tests = (t.test for t in terms if isinstance(t, p.Attribute) and t.name == "word")
    words = {p.fold(own) for test in tests for own in _members(test)}
    # A tag in capitals, such as DU, is no word.
    forms = {p.fold(own) for own in column.vocabulary}
    return forms & (words | {p.fold(own) for own in labels if not own.isupper()})
