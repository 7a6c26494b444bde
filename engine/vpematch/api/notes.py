"""What a pass over a corpus has to tell the user besides its results."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

import numpy as np

from vpematch.api.annotation_notes import AnnotationNotes, annotation_notes
from vpematch.arrays import NONE
from vpematch.corpus.categories import basic_category, codes_in_category, starting_with
from vpematch.corpus.metadata import metadata, metadata_names, numbers
from vpematch.corpus.schema import WORD_ATTRIBUTES
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.language import patterns as p
from vpematch.language.expressions import Call, Constant
from vpematch.language.term import Term
from vpematch.match.index import index_of
from vpematch.match.relax import relaxed

NEAR_LABELS = 5
KNOWN_NAMES = 20
OPERATORS = re.compile(r"[()\[\]/@!#%&=?<>~.,$:|]+")
"""What ends a label that is not in quotes."""
# Lemmas are worked out where the input has none.
OPTIONAL = {*WORD_ATTRIBUTES, "governor"} - {"lemma"}
SOURCES = {
    "dep": "dependencies",
    "governor": "dependencies",
    "upos": "universal tags",
    "multiword": "multiword tokens",
    "sentence_id": "ids of sentences",
}


class ShardNotes(NamedTuple):
    notes: Mapping[str, int]
    missing: Set[str]
    """The patterns' labels that the shard lacks, with `@` where they have it."""
    vocabulary: Sequence[str]
    passed_over: Set[tuple[str, str]] = frozenset()
    """Labels of the patterns, each with one of the shard's that adds function tags or an index."""
    unquoted: Set[str] = frozenset()
    """Labels of the shard that a pattern has, but in pieces."""
    lacking: Set[str] = frozenset()
    """The attributes that are asked for, and that the input does not give."""
    unknown: Set[str] = frozenset()
    """Likewise for the names of metadata."""
    known: Set[str] = frozenset()
    """The names that it does have, if any is unknown."""
    annotation: AnnotationNotes = AnnotationNotes()

    def of_one_text(self) -> "ShardNotes":
        """One text lacks most labels and relations, and that is no sign of a mistake."""
        return self._replace(missing=set(), annotation=AnnotationNotes())


def shard_notes(shard: Shard, asked: Iterable[tuple[Shard, Term]]) -> ShardNotes:
    """`asked` has patterns and expressions, each with the view that it is asked of."""
    missing: set[str] = set()
    passed_over: set[tuple[str, str]] = set()
    names, attributes, keys, numeric = set[str | None](), set[str](), set[str](), set[str]()
    terms = [(view, term) for view, whole in asked for term in whole.walk()]
    for view, term in terms:
        match term:
            case p.Description(test=p.Labels(members=members)):
                names |= members
                is_found = bool(index_of(view).code_set(relaxed(term)))
                for label in members:
                    if not is_found and not (len(label) > 2 and label[0] == label[-1] == '"'):
                        missing.add("@" * term.basic + label)
                    if not term.basic and (not is_found or label != basic_category(label)):
                        longer = _extensions(label, view.label.vocabulary) - members
                        passed_over |= {(label, own) for own in longer}
            case p.Node(name=name):
                names.add(name)
            case Call(function="meta", arguments=(_, Constant(value=str(key)))):
                keys.add(key)
            case Call(
                function="as_number",
                arguments=(Call(function="meta", arguments=(_, Constant(value=str(key)))),),
            ):
                numeric.add(key)
            case p.Attribute(name=name) | Call(function=name):
                attributes.add(name)
    vocabulary = shard.label.vocabulary if missing else ()
    unquoted = {
        label
        for piece in missing
        for label in vocabulary
        if piece.lstrip("@") in label
        and len(pieces := OPERATORS.split(label)) > 1
        and names.issuperset(pieces)
    }
    lacking = (attributes & OPTIONAL) - shard.word_table.columns().keys()
    if "sentence_id" in attributes and not len(_given(shard.sentence_table.id)):
        lacking.add("sentence_id")
    values = {key: metadata(shard, np.arange(shard.lead, shard.tree_count), key) for key in keys}
    unknown = {key for key in keys if not len(_given(values[key]))}
    known = metadata_names(shard) if unknown else set()
    notes = dict(shard.notes)
    for key in sorted(numeric):
        if count := int(np.isnan(numbers(_given(values[key]))).sum()):
            notes[f"sentences whose `meta.{key}` is no number, and so is missing as one"] = count
    annotation = annotation_notes(shard, (term for _, term in terms))
    return ShardNotes(
        notes, missing, vocabulary, passed_over, unquoted, lacking, unknown, known, annotation
    )


def _given(column: Strings | None) -> Strings:
    return column.take(np.flatnonzero(column.codes != NONE)) if column else Strings.missing(0)


class Notes:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._seen: ShardNotes | None = None

    def add(self, shard: ShardNotes) -> None:
        self.counts.update(shard.notes)
        seen = self._seen or shard
        self._seen = ShardNotes(
            {},
            seen.missing & shard.missing,
            max(seen.vocabulary, shard.vocabulary, key=len),
            seen.passed_over | shard.passed_over,
            seen.unquoted | shard.unquoted,
            seen.lacking & shard.lacking,
            seen.unknown & shard.unknown,
            seen.known | shard.known,
            seen.annotation.then(shard.annotation),
        )

    def messages(self) -> Iterator[str]:
        for note, count in self.counts.items():
            yield f"{note}: {count:,}"
        if self._seen:
            yield from _of_labels(self._seen)
            yield from self._seen.annotation.messages(_near)
            for name in sorted(self._seen.lacking):
                what = SOURCES.get(name, "second choices of tag")
                yield f"the corpus has no {what}, so `{name}` is missing for every word"
            for key in sorted(self._seen.unknown):
                known = ", ".join(sorted(self._seen.known)[:KNOWN_NAMES]) or "none at all"
                yield f"the corpus has no metadata called `{key}`; it has {known}"


def _occurs(label: str, plain: str, vocabulary: Sequence[str]) -> bool:
    return label in vocabulary if label == plain else bool(codes_in_category(vocabulary, plain))


def _of_labels(seen: ShardNotes) -> Iterator[str]:
    missing = set(seen.missing)
    for label in sorted(seen.unquoted):
        pieces = {mark + piece for piece in OPERATORS.split(label) for mark in ("", "@")}
        if pieces & seen.missing:
            missing -= pieces
            yield f'the label {label} needs quotes, as in "{label}"; without them it is in pieces'
    for label in sorted(missing | {label for label, _ in seen.passed_over}):
        longer = _listed(own for short, own in seen.passed_over if short == label)
        plain = label.removeprefix("@") or label
        if label not in missing:
            if label != basic_category(label):
                yield f"{label} does not match {longer}; {_wider(label)} matches those too"
        elif label != plain and plain != basic_category(plain):
            yield (
                f"{label} matches nothing, since @ sets all function tags aside;"
                f" write @{basic_category(plain)} or {_wider(plain)}"
            )
        elif not longer and _occurs(label, plain, seen.vocabulary):
            yield f"the label {plain} occurs in the corpus, but not in the view that is searched"
        else:
            hint = (
                f"; {_wider(label)} matches {longer}" if longer else _near(plain, seen.vocabulary)
            )
            yield f"the label {plain} occurs nowhere in the corpus{hint}"


def _listed(labels: Iterable[str]) -> str:
    return ", ".join(sorted(labels, key=lambda label: (len(label), label))[:NEAR_LABELS])


def _near(label: str, vocabulary: Sequence[str]) -> str:
    from difflib import get_close_matches

    recased = [known for known in vocabulary if known.lower() == label.lower()]
    near = ", ".join(recased or get_close_matches(label, vocabulary, NEAR_LABELS))
    return f"; near it are {near}" if near else ""


def _wider(label: str) -> str:
    """A description that takes in the label's extensions."""
    if label == basic_category(label):
        return f'@"{label}"' if OPERATORS.search(label) else f"@{label}"
    return "/^" + re.sub(r"[^\w-]", r"\\\g<0>", label) + "([-=]|$)/"


def _extensions(label: str, vocabulary: Sequence[str]) -> set[str]:
    """The label with further function tags or an index."""
    if label == basic_category(label):
        return {vocabulary[code] for code in codes_in_category(vocabulary, label)} - {label}
    return {vocabulary[code] for cut in "-=" for code in starting_with(vocabulary, label + cut)}
