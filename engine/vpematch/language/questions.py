"""Expressions that are typed apart from any file, about the matches of a rule or a pack."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from vpematch.language.assemble import Assembler, names_in
from vpematch.language.diagnostics import Diagnostics
from vpematch.language.expressions import Call, Constant, Expression, Name
from vpematch.language.lowering import lowered
from vpematch.language.patterns import Query
from vpematch.language.program import Program
from vpematch.language.signatures import METADATA, NODE, SUPPLIED, TRUTH
from vpematch.language.source import Located, Source, error_at
from vpematch.language.titles import title
from vpematch.language.typecheck import Scope, Typed


class MatchScope(NamedTuple):
    """It can name the captures, the fields, and the program's rules and reports.

    Fields, reports, `score` and `accepted` stay names, whose columns `evaluate` must be given.
    """

    program: Program | None = None
    captures: Sequence[str] = ()
    fields: Mapping[str, Typed] = {}
    """What a match has emitted. None of these expressions names another field."""

    def column(self, text: str) -> Typed:
        scope = self._scope()
        if text.strip() in scope.values:  # A field's name need not be an expression.
            return self._constant(scope.column(Name(text.strip())))
        return self._constant(scope.column(_expression(Source.typed("expression", text))))

    def condition(self, text: str) -> Typed:
        source = Source.typed("where", text)
        place = Located.at("where", source, 0)
        test = self._scope().condition(_expression(source), place)
        return self._constant((test, TRUTH))

    def field(self, name: str, value: Expression) -> Typed:
        """One to add, from `read_fields`."""
        scope = self._scope()
        typed = self._constant(scope.column(value))
        is_taken = name in self.fields or (self.program and name in self.program.kinds)
        if is_taken and self.written_out(typed[0]) != self.written_out(Name(name)):
            raise error_at(name, f"two values are called `{name}`")
        return typed

    def with_field(self, name: str, field: Typed) -> "MatchScope":
        return self._replace(fields={**self.fields, name: (self.written_out(field[0]), field[1])})

    def written_out(self, term: Any) -> Any:
        """With each field's own expression in place of its name."""
        if isinstance(term, Name) and term.name in self.fields.keys() - set(self.captures):
            return self.fields[term.name][0]
        return term if isinstance(term, Query) else term.map(self.written_out)

    def _constant(self, typed: Typed) -> Typed:
        """A field that is the same on every match, as `rule` is, needs no column."""
        same = {name: own for name, own in self.fields.items() if isinstance(own[0], Constant)}
        return self._replace(fields=same).written_out(typed[0]), typed[1]

    def _scope(self) -> Scope:
        program, values = self.program, {name: _kind(own) for name, own in self.fields.items()}
        values |= dict.fromkeys(self.captures, NODE)
        rules = program.rules if program else {}
        if program and program.candidates:
            values |= {**SUPPLIED, **program.kinds, **names_in(program.candidates.query.pattern)}
        elif rules:
            named = [names_in(rule.query.pattern) for rule in rules.values()]
            # A capture that a rule lacks is just unbound, but every rule must give a variable.
            everywhere = set.intersection(*map(set, named))
            values |= {
                n: k for own in named for n, k in own.items() if k == NODE or n in everywhere
            }
        bare = Assembler([], Diagnostics(), {}).scope(values)

        def query(name: str) -> Query:
            rule = rules.get(name.removeprefix("%"))
            return rule.query if rule else bare.query(name)

        return bare._replace(rules=rules, query=query)


def read_fields(text: str) -> list[tuple[str, Expression]]:
    """What follows `emit` in a rule: each value, unchecked, with its name."""
    from vpematch.language.parser import parse_fields

    pairs = ((own.name, lowered(own.value)) for own in parse_fields(Source.typed("emit", text)))
    return [(name or title(value), value) for name, value in pairs]


def _kind(field: Typed) -> str:
    """Metadata stays able to serve as a number."""
    return METADATA if isinstance(field[0], Call) and field[0].function == "meta" else field[1]


def _expression(source: Source) -> Expression:
    from vpematch.language.parser import parse_expression

    return lowered(parse_expression(source))
