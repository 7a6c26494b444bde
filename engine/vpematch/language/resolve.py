"""Replacing each `%name` by what it stands for, on the syntax tree."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from vpematch import limits
from vpematch.errors import PatternError
from vpematch.language import patterns as p
from vpematch.language import syntax as s
from vpematch.language.arc_ends import with_word_ends
from vpematch.language.diagnostics import Diagnostics, each_of
from vpematch.language.expressions import Constant, Expression, Name
from vpematch.language.lowering import lowered
from vpematch.language.source import error_at, suggest, unknown
from vpematch.language.term import Term

Kind = TypeVar("Kind", bound=Term)


class Definitions:
    """What a file and its imports define, each resolved when it is first used."""

    def __init__(
        self,
        statements: Mapping[str, s.Definition],
        make_query: Callable[[s.RuleBlock], p.Query],
        make_value: Callable[[s.NamedValue], Expression],
    ) -> None:
        self.statements = statements
        self._make_query, self._make_value = make_query, make_value
        self._resolved: dict[str, Term | PatternError] = {}
        self._open: list[str] = []
        self._has_arcs = False

    def lookup(self, written: str) -> Term:
        """Where a definition has errors, each use raises those same ones."""
        name = written.removeprefix("%")
        if name not in self.statements:
            hint = suggest(name, self.statements, "define it with words, let or rule, or import it")
            raise unknown(written, f"nothing is called `{name}`", hint)
        if name in self._open:
            cycle = " -> ".join([*self._open[self._open.index(name) :], name])
            raise error_at(written, f"`{name}` is defined by itself: {cycle}")
        if len(self._open) >= limits.REFERENCE_NESTING:
            problem = f"references are nested past the limit of {limits.REFERENCE_NESTING}"
            raise error_at(written, problem)
        if name not in self._resolved:
            self._open.append(name)
            try:
                self._resolved[name] = self._define(self.statements[name])
            except PatternError as error:
                self._resolved[name] = error
            self._open.pop()
        if isinstance(meaning := self._resolved[name], PatternError):
            raise PatternError.of(meaning.diagnostics)
        return meaning

    def _define(self, definition: s.Definition) -> Term:
        if isinstance(definition, s.WordSet):
            return p.Words(definition.listed) if definition.path else self.words(definition.members)
        if isinstance(definition, s.RuleBlock):
            return within_limits(self._make_query(definition), definition.name)
        if isinstance(definition, s.NamedValue):
            return within_limits(self._make_value(definition), definition.name)
        return within_limits(self._written_out(definition.body), definition.name)

    def words(self, members: Sequence[Expression]) -> p.Words:
        own = frozenset(p.fold(str(each.value)) for each in members if isinstance(each, Constant))
        sets = each_of(self._word_set, [each.name for each in members if isinstance(each, Name)])
        return p.Words(own.union(*(each.members for each in sets)))

    def _word_set(self, name: str) -> p.Words:
        return self._of_kind(name, p.Words, "a word set")

    def query(self, name: str) -> p.Query:
        return self._of_kind(name, p.Query, "a rule")

    def _of_kind(self, name: str, kind: type[Kind], called: str) -> Kind:
        meaning = self.lookup(name)
        if not isinstance(meaning, kind):
            raise error_at(name, f"`{name}` is not {called}")
        return meaning

    def resolve(self, written: Term) -> Term:
        """A rule's pattern. What a macro's arcs join depends on where the macro stands."""
        pattern = self._written_out(written)
        return with_word_ends(pattern) if self._has_arcs else pattern

    def _written_out(self, written: Term) -> Term:
        """A pattern or a sequence, lowered and with no reference left."""
        found = Diagnostics()
        with found:
            written = lowered(written)
        # Looking them up first finds every bad one, and keeps the recursion shallow.
        terms = list(written.walk())
        names = [term.name for term in terms if isinstance(term, p.Reference)]
        with found:
            each_of(self.lookup, names)
        found.check()
        self._has_arcs |= any(map(p.follows_arcs, terms))
        return self._resolve(written) if names else written

    def _resolve(self, term: Term) -> Term:
        match term:
            case p.Step(node=p.Node(description=p.Description(test=p.Reference(name=name)))):
                meaning = self.lookup(name)
                if isinstance(meaning, p.Item) and term.node == _lone_node(p.Reference(name)):
                    return meaning
            case p.Node(description=p.Description(test=p.Reference(name=name))):
                meaning = self.lookup(name)
                if isinstance(meaning, p.Node):
                    return _expanded(term.but(constraint=self._resolve(term.constraint)), meaning)
            case p.Relation(via=p.Description(test=p.Reference()) as description):
                via = self._resolve(p.Node(description))
                assert isinstance(via, p.Node)
                if via.declares or via.uses:
                    raise error_at(term.operator, "the nodes along a chain cannot have names")
                plainest = via if via.constraint.parts else via.description
                return term.but(target=self._resolve(term.target), via=plainest)
            case p.Attribute(test=p.Reference(name=name)) | p.ArcLabel(test=p.Reference(name=name)):
                return term.but(test=self._word_set(name))
            case p.Reference(name=name):
                return self._test(name)
        return term.with_parts(each_of(self._resolve, term.parts)) if term.parts else term

    def _test(self, name: str) -> p.Test:
        meaning = self.lookup(name)
        if isinstance(meaning, p.Item):
            hint = f"use it bare, inside the braces of a sequence: .{{ %{name} }}"
            raise error_at(name, f"`{name}` is a sequence, not a node", hint)
        if isinstance(meaning, p.Query) and meaning.given:
            hint = "make it a macro with `let`, or join the two rules with `where`"
            problem = f"`{name}` uses a candidate's captures, so it cannot describe a node"
            raise error_at(name, problem, hint)
        if not isinstance(meaning, p.Query | p.Words):
            raise error_at(name, f"`{name}` is a value, not a node", "test it in a `where` line")
        return meaning


def _lone_node(test: p.Test) -> p.Node:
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


def within_limits(term: Kind, name: str) -> Kind:
    if term.depth > limits.PATTERN_NESTING:
        raise error_at(name, f"`{name}` nests past the limit of {limits.PATTERN_NESTING} levels")
    if sum(part.size for part in term.parts) > limits.PATTERN_SIZE:
        raise error_at(name, f"`{name}` expands past the limit of {limits.PATTERN_SIZE:,} parts")
    return term
