"""From a file's statements to a checked program."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from vpematch.language import patterns as p
from vpematch.language.expressions import Expression, Name
from vpematch.language.program import Example, Program, Rule
from vpematch.language.resolve import Definitions, within_limits
from vpematch.language.scopes import free_names
from vpematch.language.signatures import NODE, NUMBER, SUPPLIED, TEXT
from vpematch.language.source import error_at, suggest
from vpematch.language.spelling import fingerprint, spell
from vpematch.language.statements import Statement
from vpematch.language.term import Term
from vpematch.language.typecheck import Scope, Typed

VIEWS = ("bare", "chunks", "tags")
FIELD_LINES = ("feature", "gold", "group", "report")
STAGE_LINES = ("verdict", "gold", "report", "set", "then")


def every(statements: Iterable[Statement], *keywords: str) -> list[Statement]:
    return [statement for statement in statements if statement.keyword in keywords]


def only(statements: Iterable[Statement], *keywords: str) -> Statement | None:
    found = every(statements, *keywords)
    if len(found) > 1:
        raise error_at(found[1].name, f"there can be only one {' or '.join(keywords)} line here")
    return found[0] if found else None


def names_in(pattern: p.Node) -> dict[str, str]:
    """The type of each capture and variable, in the order written."""
    written = [term.name for term in pattern.walk() if isinstance(term, p.Node) and term.name]
    captures = {str(name): NODE for name in written if name in pattern.declares}
    return {name[1:]: TEXT for name in pattern.declares if name.startswith("%")} | captures


class Assembler:
    def __init__(self, statements: list[Statement], inherited: Mapping[str, str]) -> None:
        """`inherited` has the names that an earlier stage gives this one, with their types."""
        self.statements = statements
        self.definitions = Definitions(self._named(), self._query)
        self.rules = {str(rule.name): rule for rule in every(statements, "rule")}
        self.tallied = [name for line in every(statements, "tally") for name in line.value]
        self.needed = [line.name for line in every(statements, "needs", "needed")]
        self.candidates = only(statements, "candidates")
        self.given = dict(inherited)
        self.inherited = inherited
        if not every(statements, "candidates", "group"):
            for line in every(statements, *STAGE_LINES):
                hint = "say which rule finds them: candidates NAME"
                raise error_at(line.name, f"`{line.keyword}` needs candidates", hint)
        if self.candidates:
            self.given |= names_in(self._pattern(self._rule_called(self.candidates.name)))

    def _named(self) -> dict[str, Statement]:
        named: dict[str, Statement] = {}
        for statement in every(self.statements, "words", "let", "rule"):
            first = named.setdefault(str(statement.name), statement).name
            if first is not statement.name:
                place = f"{first.source.file}:{first.source.line_at(first.offset)}"
                raise error_at(statement.name, f"`{first}` is already defined, at {place}")
        return named

    def _rule_called(self, name: str) -> Statement:
        if name not in self.rules:
            raise error_at(name, f"no rule is called `{name}`", suggest(name, self.rules))
        return self.rules[name]

    def _pattern(self, rule: Statement) -> p.Node:
        line = only(rule.value[1], "match", "tree")
        if not line:
            raise error_at(rule.name, f"`{rule.name}` has no pattern", "add a line: match VP < MD")
        pattern: p.Node = self.definitions.resolve(line.value)
        within_limits(pattern, rule.name)
        return pattern

    def _given_to(self, rule: Statement) -> Mapping[str, str]:
        if rule.name in self.tallied or rule.name in self.needed:
            return {}
        return (
            self.inherited if self.candidates and rule.name == self.candidates.name else self.given
        )

    def _query(self, rule: Statement) -> p.Query:
        pattern, given = self._pattern(rule), self._given_to(rule)
        used = set(free_names(pattern))
        for name in sorted(used - {name for name, kind in given.items() if kind == NODE}):
            hint = suggest(name, [*names_in(pattern), *given], f"name a node first: NP={name}")
            raise error_at(name, f"no node is called `{name}`", hint)
        view, where = only(rule.value[1], "view"), only(rule.value[1], "where")
        if view and view.name not in VIEWS:
            raise error_at(view.name, "there is no such view", f"try {', '.join(VIEWS)}")
        condition = None
        if where:
            condition = self.scope({**given, **names_in(pattern)}).condition(
                where.value, where.name
            )
            used |= _names_used(condition) & given.keys() - pattern.declares
        return p.Query(pattern, view.name if view else None, condition, frozenset(map(str, used)))

    def scope(self, values: Mapping[str, str]) -> Scope:
        tallies = {
            str(name): sum(len(line.value) for line in every(lines, "emit"))
            for name in self.tallied
            for lines in [self._rule_called(name).value[1]]
        }
        return Scope(values, self.rules, self.definitions.query, self.definitions.words, tallies)

    def _rule(self, statement: Statement) -> Rule:
        name, (description, lines) = statement.name, statement.value
        query = self.definitions.query(name)
        names = names_in(query.pattern)
        scope = self.scope({**self._given_to(statement), **names})
        examples = (
            Example(line.keyword == "yes", line.value, name.source.line_at(line.name.offset))
            for line in every(lines, "yes", "no")
        )
        return Rule(
            str(name),
            query,
            description,
            _untyped(_fields(every(lines, "emit"), scope)),
            tuple(capture for capture, kind in names.items() if kind == NODE),
            tuple(examples),
            name.source.file,
            name.source.line_at(name.offset),
        )

    def program(self, name: str, path: Path | None, stages: tuple[Program, ...]) -> Program:
        for defined in self.definitions.statements:
            self.definitions.lookup(defined)
        rules = {name: self._rule(statement) for name, statement in self.rules.items()}
        candidates = rules[self.candidates.name] if self.candidates else None
        tallies = {str(name): rules[name] for name in self.tallied}
        needed = {name: rules[self._rule_called(name).name] for name in self.needed}
        columns = {
            name: rule
            for name, rule in rules.items()
            if rule is not candidates and name not in tallies | needed and not name.startswith("_")
        }
        fields = {key: _untyped(self._stage_fields(key)) for key in FIELD_LINES}
        kinds = self.reported_kinds() | {n: k for stage in stages for n, k in stage.kinds.items()}
        asked = {
            rule.name: (rule.query, rule.emits) for rule in [*columns.values(), *tallies.values()]
        }
        learned = (candidates and (candidates.query, candidates.emits), asked, fields["feature"])
        apart = [candidates, *needed.values()]
        reach = max((rule.reach for rule in rules.values() if rule not in apart), default=0)
        later = max((stage.lead for stage in stages), default=0)
        return Program(
            name,
            path,
            columns,
            tuple(rules.values()),
            fields["feature"],
            tallies,
            candidates,
            self._verdict(),
            fields["gold"],
            fields["report"],
            fields["group"],
            {str(line.name): line.value for line in every(self.statements, "set")},
            stages,
            reach,
            (candidates.reach if candidates else 0) + max(reach, later),
            kinds,
            fingerprint((*learned, fields["group"])) if candidates or fields["group"] else "",
            tuple(dict.fromkeys(needed[line.name] for line in every(self.statements, "needs"))),
        )

    def _verdict(self) -> Expression | None:
        line = only(self.statements, "verdict")
        if not line:
            return None
        # A type's verdict sees how many of its tokens each rule fired on.
        counts = dict.fromkeys([*self.rules, "count", *SUPPLIED], NUMBER)
        scope = self.scope(counts if every(self.statements, "group") else self.given)
        verdict, kind = scope.check(line.value)
        return verdict if kind == NUMBER else scope.condition(line.value, line.name)

    def _stage_fields(self, keyword: str) -> dict[str, Typed]:
        supplied = SUPPLIED if keyword == "report" else {}
        return _fields(every(self.statements, keyword), self.scope({**supplied, **self.given}))

    def reported_kinds(self) -> dict[str, str]:
        return {name: kind for name, (_, kind) in self._stage_fields("report").items()}


def _fields(lines: list[Statement], scope: Scope) -> dict[str, Typed]:
    fields: dict[str, Typed] = {}
    for line in lines:
        for written, expression in line.value:
            name = written or spell(expression)
            column = scope.column(expression)
            if fields.setdefault(str(name), column) != column:
                raise error_at(written or line.name, f"two values are called `{name}`")
    return fields


def _untyped(fields: Mapping[str, Typed]) -> dict[str, Expression]:
    return {name: expression for name, (expression, _) in fields.items()}


def _names_used(term: Term) -> set[str]:
    if isinstance(term, p.Query):
        return set(term.given)
    return {term.name} if isinstance(term, Name) else set().union(*map(_names_used, term.parts))
