"""The terms of expressions, which serve `emit`, `where`, verdicts and `--count-by`."""

from vpematch.language.term import Term


class Expression(Term):
    """One of the terms here, or a `Fits` or a `Query`, which hold parts of patterns."""


class Constant(Expression):
    value: float | str


class Name(Expression):
    """A capture, a variable, a value that the caller supplies, or `this`."""

    name: str


class Call(Expression):
    """A function, an operator (`+`, `and`, `if`) or an attribute: `verb.lemma` is `lemma(verb)`."""

    function: str
    arguments: tuple[Expression, ...]
