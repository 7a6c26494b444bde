"""The syntax tree of expressions, which serve `emit`, `where`, verdicts and `--count-by`."""

from __future__ import annotations

from typing import TypeAlias

from vpematch.language.patterns import Query, Test
from vpematch.language.term import Term


class Constant(Term):
    value: float | str


class Name(Term):
    """A capture, a variable, a value that the caller supplies, or `this`."""

    name: str


class Call(Term):
    """A function, an operator (`+`, `and`, `if`) or an attribute: `verb.lemma` is `lemma(verb)`."""

    function: str
    arguments: tuple[Expression, ...]


class Fits(Term):
    """`value in %set` and `value ~ /regex/`."""

    value: Expression
    test: Test


Expression: TypeAlias = Constant | Name | Call | Fits | Query
"""A rule's name stands for its query, and is true where the rule fires."""
