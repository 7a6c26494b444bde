"""The syntax tree of a pattern file, as written: nothing is checked, resolved or expanded.

A file is a tuple of lines. Patterns and expressions in it are made of the terms in `patterns.py`
and `expressions.py`, and of the shorthands here, which `lowering.py` writes out.
"""

from __future__ import annotations

from typing import TypeAlias

from vpematch.language import patterns as p
from vpematch.language.edits import Edit
from vpematch.language.expressions import Constant, Expression, Name
from vpematch.language.term import Term


class LabelList(p.Shorthand):
    """`NP|"PRP$"`, in order and with its quotes."""

    members: tuple[str, ...]


class OneOf(p.Shorthand):
    """`A < B | C`: a node that fits any of these patterns."""

    patterns: tuple[p.Node, ...]


class Children(p.Shorthand):
    """`<... { A ; B }`"""

    targets: tuple[p.Node, ...]


class Capture(p.Shorthand):
    """`x=name` in a sequence."""

    item: p.Item
    name: str


class OtherThan(p.Shorthand):
    """`!x` in a sequence."""

    item: p.Item


class Template(Term):
    """`(VP (-NONE- *?*) ...)`"""

    label: str
    children: tuple[Template | str, ...] = ()


class Field(Term):
    """`name = value`, or a value alone, which is then called by its own text."""

    name: str | None
    value: Expression


class NamesLine(Term):
    """A keyword and the rules or the view that it names, such as `candidates x`."""

    keyword: str
    names: tuple[str, ...]


class FileLine(Term):
    """`import` or `then`."""

    keyword: str
    path: str


class PatternLine(Term):
    keyword: str
    pattern: p.Node | Template


class ExpressionLine(Term):
    keyword: str
    value: Expression


class FieldsLine(Term):
    keyword: str
    fields: tuple[Field, ...]


class ReplaceLine(Term):
    """`replace old with new`"""

    keyword: str
    old: Expression
    new: Expression


class ExampleLine(Term):
    keyword: str
    tree: str
    """In brackets, or rows of CoNLL-U in triple quotes."""
    after: str | None = None
    """What the rule's edits must make of it."""


class EditLine(Term):
    keyword: str
    edits: tuple[Edit, ...]


class SettingLine(Term):
    name: str
    value: Constant


class WordSet(Term):
    name: str
    members: tuple[Constant | Name, ...] = ()
    path: str | None = None
    listed: frozenset[str] = frozenset()
    """The entries of the file at `path`, once it has been read."""


class Macro(Term):
    name: str
    body: p.Node | p.Item


class NamedValue(Term):
    """`define name = value`"""

    name: str
    value: Expression


class RuleBlock(Term):
    name: str
    description: str = ""
    lines: tuple[Statement, ...] = ()


class Comment(Term):
    """With its `#`. One that stood inside a line comes after that line."""

    text: str
    trailing: bool = False
    """Whether it goes at the end of the line before it."""


class Unreadable(Term):
    """Text that was skipped after a syntax error, and the keyword that it seemed to start with."""

    keyword: str
    text: str


Definition: TypeAlias = WordSet | Macro | NamedValue | RuleBlock
KeywordLine: TypeAlias = (
    NamesLine | FileLine | PatternLine | ExpressionLine | FieldsLine | ReplaceLine | ExampleLine
) | EditLine
Statement: TypeAlias = Definition | KeywordLine | SettingLine | Comment | Unreadable
