"""Replacing each `%name` by what it stands for, on the syntax tree."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from vpematch import limits
from vpematch.language import patterns as p
from vpematch.language.expressions import Constant, Expression, Name
from vpematch.language.source import Located, error_at, suggest
from vpematch.language.statements import Statement
from vpematch.language.term import Term


class Definitions:
    """The word sets, macros and rules of a file and its imports, each resolved when first used."""

    def __init__(
        self, statements: Mapping[str, Statement], make_query: Callable[[Statement], p.Query]
    ) -> None:
        self.statements = statements
        self._make_query = make_query
        self._resolved: dict[str, Term] = {}
        self._open: list[str] = []

    def lookup(self, written: str) -> Term:
        name = written.removeprefix("%")
        if name not in self.statements:
            hint = suggest(name, self.statements, "define it with words, let or rule, or import it")
            raise error_at(written, f"nothing is called `{name}`", hint)
        if name in self._open:
            cycle = " -> ".join([*self._open[self._open.index(name) :], name])
            raise error_at(written, f"`{name}` is defined by itself: {cycle}")
        if len(self._open) >= limits.REFERENCE_NESTING:
            problem = f"references are nested past the limit of {limits.REFERENCE_NESTING}"
            raise error_at(written, problem)
        if name not in self._resolved:
            self._open.append(name)
            self._resolved[name] = self._define(self.statements[name])
            self._open.pop()
        return self._resolved[name]

    def _define(self, statement: Statement) -> Term:
        if statement.keyword == "words":
            return self.words(statement.value)
        if statement.keyword == "rule":
            return within_limits(self._make_query(statement), statement.name)
        return within_limits(self.resolve(statement.value), statement.name)

    def words(self, members: Iterable[Expression]) -> p.Words:
        words: set[str] = set()
        for member in members:
            if isinstance(member, Constant):
                words.add(p.fold(str(member.value)))
            elif isinstance(member, Name):
                words |= self._of_kind(member.name, p.Words, "a word set").members
        return p.Words(frozenset(words))

    def query(self, name: str) -> p.Query:
        query: p.Query = self._of_kind(name, p.Query, "a rule")
        return query

    def _of_kind(self, name: str, kind: type, called: str) -> Any:
        meaning = self.lookup(name)
        if not isinstance(meaning, kind):
            raise error_at(name, f"`{name}` is not {called}")
        return meaning

    def resolve(self, term: Any) -> Any:
        match term:
            case p.Step(node=p.Node(description=p.Description(test=p.Reference(name=name)))):
                meaning = self.lookup(name)
                if isinstance(meaning, p.Item) and term.node == _plain(p.Reference(name)):
                    return meaning
            case p.Node(description=p.Description(test=p.Reference(name=name))):
                meaning = self.lookup(name)
                if isinstance(meaning, p.Node):
                    return _expanded(term.but(constraint=self.resolve(term.constraint)), meaning)
            case p.Relation(via=p.Description(test=p.Reference()) as description):
                via = self.resolve(p.Node(description))
                if via.declares or via.uses:
                    raise error_at(term.operator, "the nodes along a chain cannot have names")
                via = via if via.constraint.parts else via.description
                return term.but(target=self.resolve(term.target), via=via)
            case p.Attribute(test=p.Reference(name=name)):
                return term.but(test=self._of_kind(name, p.Words, "a word set"))
            case p.Attribute() if not isinstance(term.test, p.Labels | p.Regex):
                raise error_at(term.name, f"%{term.name}() takes labels, a regex or a word set")
            case p.Reference(name=name):
                return self._test(name)
        return term.map(self.resolve)

    def _test(self, name: Located | str) -> p.Test:
        meaning = self.lookup(name)
        if isinstance(meaning, p.Item):
            hint = f"use it bare, inside the braces of a sequence: .{{ %{name} }}"
            raise error_at(name, f"`{name}` is a sequence, not a node", hint)
        if isinstance(meaning, p.Query) and meaning.given:
            hint = "make it a macro with `let`, or join the two rules with `where`"
            problem = f"`{name}` uses a candidate's captures, so it cannot describe a node"
            raise error_at(name, problem, hint)
        assert isinstance(meaning, p.Query | p.Words)
        return meaning


def _plain(test: p.Test) -> p.Node:
    return p.Node(p.Description(test))


def _expanded(use: p.Node, macro: p.Node) -> p.Node:
    written = use.description
    assert isinstance(written.test, p.Reference)
    if written.basic or written.variables:
        raise error_at(written.test.name, "@ and variables go inside a macro, not on its name")
    if not written.negated and not (use.name and macro.name):
        constraint = p.all_of(macro.constraint, use.constraint)
        return p.Node(macro.description, use.name or macro.name, constraint)
    same = p.Relation("==", macro)
    constraint = p.all_of(p.Not(same) if written.negated else same, use.constraint)
    return p.ANYTHING.but(name=use.name, constraint=constraint)


def within_limits(term: Term, name: str) -> Term:
    if term.depth > limits.PATTERN_NESTING:
        raise error_at(name, f"`{name}` nests past the limit of {limits.PATTERN_NESTING} levels")
    if sum(part.size for part in term.parts) > limits.PATTERN_SIZE:
        raise error_at(name, f"`{name}` expands past the limit of {limits.PATTERN_SIZE:,} parts")
    return term
