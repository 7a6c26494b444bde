"""The terms of edits: Tsurgeon's operations on trees, and `set` for the columns of a word."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from vpematch.language.expressions import Expression
from vpematch.language.source import error_at, placed, suggest
from vpematch.language.term import Term

IN_REPLACEMENT = re.compile(
    r"\\(?P<plain>.)|=\{(?P<node>[^{}]+)\}|%\{(?P<variable>[^{}]+)\}"
    r"|\$(?:(?P<number>[0-9]+)|\{(?P<group>\w+)\})|(?P<lone>\$)"
)
"""What does not stand for itself in the text of `/regex/text/`."""
COLUMNS = {
    **{name: name.upper() for name in ("form", "lemma", "upos", "xpos", "tag", "feats", "misc")},
    **{name: name.upper() for name in ("head", "deprel", "deps")},
    **{"word": "FORM", "governor": "HEAD", "dep": "DEPREL"},
}
"""What `set` can change, by its name in CoNLL-U or in expressions. TAG is XPOS, or else UPOS."""
KEYED_COLUMNS = {"feat": "FEATS", "misc": "MISC"}


class NewTree(Term):
    label: str
    name: str | None = None
    is_foot: bool = False
    children: tuple[NewTree, ...] = ()

    def preorder(self, depth: int = 0) -> Iterator[tuple[NewTree, int]]:
        yield self, depth
        for child in self.children:
            yield from child.preorder(depth + 1)


class Position(Term):
    """`$+ n`, `$- n`, or with a number, `>2 n`."""

    relation: str
    name: str
    number: int = 0


class NewLabel(Term):
    text: str
    regex: str | None = None
    """With one, the text replaces each of its matches, and is as it was written."""


class Operation(Term):
    verb: str
    arguments: tuple[str | NewTree | Position | NewLabel, ...]
    """In the order written. A string is a node's name."""


class IfExists(Term):
    name: str
    negated: bool
    edits: tuple[Edit, ...]


class Assignment(Term):
    """`set x.feat.Case = "Dat"`. As written, the target holds the column and the key too."""

    target: Expression
    value: Expression
    column: str = ""
    key: str = ""


Edit: TypeAlias = Operation | IfExists | Assignment


def check_names(edits: Iterable[Edit], known: set[str]) -> None:
    """`known` has the pattern's names, with `%` before variables, and gains new nodes'."""
    for edit in edits:
        for name in _names_used(edit):
            if name not in known:
                kind = "variable" if name.startswith("%") else "node"
                hint = suggest(name, known, "give the name in the rule's pattern")
                raise error_at(name, f"no {kind} is called `{name.removeprefix('%')}`", hint)
        if isinstance(edit, IfExists):
            check_names(edit.edits, known)
        known.update(own.name for own in edit.walk() if isinstance(own, NewTree) and own.name)


def names_in_label(label: NewLabel) -> list[str]:
    found = IN_REPLACEMENT.finditer(label.text if label.regex is not None else "")
    names = (own["node"] or (own["variable"] and f"%{own['variable']}") for own in found)
    return [placed(name, label.text) for name in dict.fromkeys(names) if name]


def _names_used(edit: Edit) -> Iterator[str]:
    if isinstance(edit, IfExists):
        yield edit.name
    for argument in edit.arguments if isinstance(edit, Operation) else ():
        if isinstance(argument, NewLabel):
            yield from names_in_label(argument)
        elif not isinstance(argument, NewTree):
            yield argument if isinstance(argument, str) else argument.name
