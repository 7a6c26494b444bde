"""From a file's statements to a checked program. An error stops only what depends on it."""

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import TypeVar, cast

from vpematch.corpus.view_names import VIEW_NAMES
from vpematch.errors import PatternError
from vpematch.language import patterns as p
from vpematch.language import syntax as s
from vpematch.language.diagnostics import Diagnostics, each_of
from vpematch.language.edits import Assignment, Edit, check_names
from vpematch.language.expressions import Expression, Name
from vpematch.language.lowering import lowered
from vpematch.language.program import Example, Program, Rule
from vpematch.language.resolve import Definitions, within_limits
from vpematch.language.scopes import free_names, names_used
from vpematch.language.signatures import NODE, NUMBER, SIZES, SUPPLIED, TEXT
from vpematch.language.source import error_at, line_of, placed, suggest, unknown
from vpematch.language.titles import title
from vpematch.language.typecheck import Scope, Typed

Kind = TypeVar("Kind", bound=s.KeywordLine)


def every(lines: Iterable[s.Statement], kind: type[Kind], *keywords: str) -> list[Kind]:
    """The lines of one kind or, with `keywords`, those of them that start so."""
    return [
        line
        for line in lines
        if isinstance(line, kind) and (not keywords or line.keyword in keywords)
    ]


def names_in(pattern: p.Node) -> dict[str, str]:
    """The type of each capture and variable, in the order written."""
    if not pattern.declares:
        return {}
    written = [term.name for term in pattern.walk() if isinstance(term, p.Node) and term.name]
    captures = {str(name): NODE for name in written if name in pattern.declares}
    return {name[1:]: TEXT for name in pattern.declares if name.startswith("%")} | captures


class Assembler:
    def __init__(
        self,
        statements: list[s.Statement],
        diagnostics: Diagnostics,
        inherited: Mapping[str, str],
        needed: Collection[str] = (),
        is_script: bool = False,
    ) -> None:
        """`inherited` has the names that an earlier stage gives this one, with their types."""
        self.statements, self.diagnostics = statements, diagnostics
        self.inherited, self.needed = inherited, needed
        self._is_script = is_script
        """Tsurgeon minds an unknown name only once it is used."""
        named = self._named()
        self.definitions = Definitions(named, self._query, self._value)
        self.rules = {name: each for name, each in named.items() if isinstance(each, s.RuleBlock)}
        self._patterns: dict[str, p.Node] = {}
        self._kinds: dict[str, str] = {}
        self._replacing: dict[str, list[Expression] | None] = {}
        self.tallied = {
            str(rule.name): sum(len(line.fields) for line in every(rule.lines, s.FieldsLine))
            for rule in self._rules_named("tally")
        }
        """How many values each tally counts."""
        self.is_group = bool(every(statements, s.FieldsLine, "group"))
        self.given = dict(inherited)
        self.candidates = next(iter(self._rules_named("candidates")), None)
        if self.candidates:
            self.given |= self._names(self.candidates, diagnostics)
        elif self._only(statements, s.NamesLine, "candidates"):
            diagnostics.excuses_all = True
        elif not self.is_group:
            with diagnostics:
                self._refuse_stage_lines()

    def _named(self) -> dict[str, s.Definition]:
        named: dict[str, s.Definition] = {}
        for each in self.statements:
            if not isinstance(each, s.Definition):
                continue
            if (first := named.setdefault(str(each.name), each)) is not each:
                file, line = line_of(first.name)
                problem = f"`{each.name}` is already defined, at {file}:{line}"
                self.diagnostics.add(error_at(each.name, problem))
        return named

    def _refuse_stage_lines(self) -> None:
        for line in self.statements:
            word = line.keyword if isinstance(line, s.KeywordLine) else ""
            word = placed("set", line.name) if isinstance(line, s.SettingLine) else word
            if word in ("verdict", "gold", "report", "set", "then"):
                hint = "say which rule finds them: candidates NAME"
                raise unknown(word, f"`{word}` needs candidates", hint, "candidates")

    def _only(self, lines: Iterable[s.Statement], kind: type[Kind], *keywords: str) -> Kind | None:
        found = every(lines, kind, *keywords)
        for extra in found[1:]:
            problem = f"there can be only one {' or '.join(keywords)} line here"
            self.diagnostics.add(error_at(extra.keyword, problem))
        return found[0] if found else None

    def _rules_named(self, keyword: str) -> list[s.RuleBlock]:
        lines = every(self.statements, s.NamesLine, keyword)
        if keyword == "candidates":
            self._only(lines, s.NamesLine, keyword)
        names = dict.fromkeys(name for line in lines for name in line.names)
        for name in names.keys() - self.rules.keys():
            hint = suggest(name, self.rules)
            self.diagnostics.add(unknown(name, f"no rule is called `{name}`", hint))
        return [self.rules[name] for name in names if name in self.rules]

    def _pattern(self, rule: s.RuleBlock) -> p.Node:
        if rule.name not in self._patterns:
            line = self._only(rule.lines, s.PatternLine, "match", "tree")
            if not line:
                if any(isinstance(each, s.Unreadable) for each in rule.lines):
                    self.diagnostics.excused.add(rule.name)
                problem = f"`{rule.name}` has no pattern"
                raise unknown(rule.name, problem, "add a line: match VP < MD")
            pattern = self.definitions.resolve(line.pattern)
            assert isinstance(pattern, p.Node)
            self._patterns[rule.name] = within_limits(pattern, rule.name)
        return self._patterns[rule.name]

    def _names(self, rule: s.RuleBlock, found: Diagnostics) -> dict[str, str]:
        """Its captures and variables. If its pattern has errors, what may be one is excused."""
        try:
            return names_in(self._pattern(rule))
        except PatternError as error:
            found.add(error)
            text = "".join(line.span.text for line in every(rule.lines, s.PatternLine) if line.span)
            found.excused.update(re.findall(r"(?:=\s*|\d%)(\w+)", text))
            # A macro brings names of its own.
            macros = set(re.findall(r"(?<!\d)%(\w++)(?!\()", text)) - self.rules.keys()
            found.excuses_all |= bool(macros) or not text
            return {}

    def _given_to(self, rule: s.RuleBlock) -> Mapping[str, str]:
        if rule.name in self.tallied or rule.name in self.needed:
            return {}
        return self.inherited if rule is self.candidates else self.given

    def _query(self, rule: s.RuleBlock) -> p.Query:
        found, given, condition = Diagnostics(), self._given_to(rule), None
        names = self._names(rule, found)
        pattern, used = self._patterns.get(rule.name, p.ANYTHING), set[str]()
        with found:
            used.update(free_names(pattern))
        for name in used - {name for name, kind in given.items() if kind == NODE}:
            hint = suggest(name, [*names, *given], f"name a node first: NP={name}")
            found.add(unknown(name, f"no node is called `{name}`", hint))
        line = self._only(rule.lines, s.NamesLine, "view")
        if (view := line.names[0] if line else None) and view not in VIEW_NAMES:
            found.add(error_at(view, "there is no such view", f"try {', '.join(VIEW_NAMES)}"))
        if where := self._only(rule.lines, s.ExpressionLine, "where"):
            with found:
                scope = self.scope({**given, **names})
                condition = scope.condition(lowered(where.value), where.keyword)
                used |= names_used(condition) & given.keys() - pattern.declares
        found.check()
        return p.Query(pattern, view, condition, frozenset(map(str, used)))

    def scope(self, values: Mapping[str, str]) -> Scope:
        own = self.definitions
        return Scope(
            values,
            self.rules,
            own.query,
            own.words,
            self.tallied,
            self._defined,
            self._replacements,
        )

    def _value(self, line: s.NamedValue) -> Expression:
        scope = self.scope(self.given)._replace(sees_matches=True)
        value, self._kinds[line.name] = scope.check(lowered(line.value))
        return value

    def _defined(self, name: str) -> Typed | None:
        if not isinstance(self.definitions.statements.get(name), s.NamedValue):
            return None
        return cast(Expression, self.definitions.lookup(name)), self._kinds[name]

    def _replacements(self, written: str) -> list[Expression]:
        query, rule = self.definitions.query(written), self.rules[written.removeprefix("%")]
        if rule.name not in self._replacing:
            self._replacing[rule.name] = None
            try:
                names = {**self._given_to(rule), **names_in(query.pattern)}
                scope = self.scope(names)._replace(sees_matches=True)
                lines = every(rule.lines, s.ReplaceLine)
                checked = each_of(lambda line: scope.replacement(query, line), lines)
            finally:
                del self._replacing[rule.name]
            self._replacing[rule.name] = [within_limits(each, rule.name) for each in checked]
        if (known := self._replacing[rule.name]) is None:
            raise error_at(written, f"`{rule.name}` is used in its own `replace` line")
        return known

    def _rule(self, rule: s.RuleBlock) -> Rule:
        found = Diagnostics()
        names = self._names(rule, found)
        scope = self.scope({**self._given_to(rule), **names})
        emits = _fields(every(rule.lines, s.FieldsLine), scope, found)
        with found:
            self._replacements(rule.name)
        edits: tuple[Edit, ...] = ()
        with found:
            edits = self._edits(rule, scope)
        found.check()
        file, number = line_of(rule.name)
        return Rule(
            name=str(rule.name),
            query=self.definitions.query(rule.name),
            description=rule.description,
            emits=_untyped(emits),
            kinds={name: kind for name, (_, kind) in emits.items()},
            captures=tuple(capture for capture, kind in names.items() if kind == NODE),
            examples=tuple(
                Example(line.keyword == "yes", line.tree, line_of(line.keyword)[1], line.after)
                for line in every(rule.lines, s.ExampleLine)
            ),
            file=file,
            line=number,
            edits=edits,
        )

    def _edits(self, rule: s.RuleBlock, scope: Scope) -> tuple[Edit, ...]:
        lines = every(rule.lines, s.EditLine)
        is_broken = any(isinstance(line, s.Unreadable) for line in rule.lines)
        for example in every(rule.lines, s.ExampleLine):
            if example.after and (example.keyword == "no" or not (lines or is_broken)):
                problem = "only a `yes` example of a rule with `edit` lines has an outcome"
                raise error_at(example.keyword, problem)
        if not lines:
            return ()
        query = self.definitions.query(rule.name)
        if query.reach:
            raise error_at(lines[0].keyword, "a rule that edits cannot look at earlier sentences")
        edits = tuple(
            scope.assignment(edit, line.keyword) if isinstance(edit, Assignment) else edit
            for line in lines
            for edit in line.edits
        )
        if not self._is_script:
            check_names(edits, set(query.pattern.declares))
        return edits

    def program(self, name: str, path: Path | None) -> Program:
        """Without its later stages. It is whole only if no errors were noted."""
        rules: dict[str, Rule] = {}
        for defined in self.definitions.statements:
            with self.diagnostics:
                self.definitions.lookup(defined)
            if defined in self.rules:
                with self.diagnostics:
                    rules[defined] = self._rule(self.rules[defined])
        candidates = rules.get(self.candidates.name) if self.candidates else None
        evidence = [r for r in rules.values() if r is not candidates and r.name not in self.needed]
        reach = max((rule.reach for rule in evidence), default=0)
        reports = self._stage_fields("report", SUPPLIED)
        verdict = None
        with self.diagnostics:
            verdict = self._verdict()
        return Program(
            name=name,
            path=path,
            rules={r.name: r for r in evidence if self._is_column(r)},
            checked=tuple(rules.values()),
            emits=_untyped(self._stage_fields("feature", {})),
            tallies={name: rules[name] for name in self.tallied if name in rules},
            needs=tuple(rules[r.name] for r in self._rules_named("needs") if r.name in rules),
            candidates=candidates,
            verdict=verdict,
            gold=_untyped(self._stage_fields("gold", {})),
            reports=_untyped(reports),
            group=_untyped(self._stage_fields("group", {})),
            measures=self._measures(name, [r.name for r in evidence if self._is_column(r)]),
            settings={
                str(line.name): line.value.value
                for line in self.statements
                if isinstance(line, s.SettingLine)
            },
            lead=(candidates.reach if candidates else 0) + reach,
            kinds={name: kind for name, (_, kind) in reports.items()},
        )

    def _is_column(self, rule: Rule) -> bool:
        return rule.name not in self.tallied and rule.name[0] != "_"

    def _measures(self, own_name: str, rules: list[str]) -> dict[str, Expression]:
        """Each can name the sizes, the counts, and the measures above it."""
        counts = [own_name, "count"] if self.candidates else rules
        known = dict.fromkeys([*SIZES, *counts], NUMBER)
        measures: dict[str, Expression] = {}

        def earlier(name: str) -> Typed | None:
            return (measures[name], NUMBER) if name in measures else None

        def count_of(name: str) -> p.Query:
            raise unknown(
                name, f"`{name}` has no count here", f"a measure knows {', '.join(known)}"
            )

        scope = Assembler([], self.diagnostics, {}).scope(known)
        scope = scope._replace(defined=earlier, rules=self.rules, query=count_of)
        for line in every(self.statements, s.FieldsLine, "measure"):
            for field in line.fields:
                with self.diagnostics:
                    value = lowered(field.value)
                    name = field.name or placed(title(value), line.keyword)
                    if name in known or name in measures:
                        raise error_at(name, f"two values are called `{name}`")
                    measure, kind = scope.check(value)
                    if kind != NUMBER or Name("this") in measure.walk():
                        hint = f"it knows {', '.join([*known, *measures])}"
                        raise error_at(name, "a measure is a number made from counts", hint)
                    measures[str(name)] = within_limits(measure, name)
        return measures

    def _verdict(self) -> Expression | None:
        line = self._only(self.statements, s.ExpressionLine, "verdict")
        if not line:
            return None
        # A type's verdict sees how many of its tokens each rule fired on.
        counts = dict.fromkeys([*self.rules, "count", *SUPPLIED], NUMBER)
        scope, value = self.scope(counts if self.is_group else self.given), lowered(line.value)
        verdict, kind = scope.check(value)
        return verdict if kind == NUMBER else scope.condition(value, line.keyword)

    def _stage_fields(self, keyword: str, supplied: Mapping[str, str]) -> dict[str, Typed]:
        lines = every(self.statements, s.FieldsLine, keyword)
        scope = self.scope({**supplied, **self.given})._replace(sees_matches=keyword == "report")
        return _fields(lines, scope, self.diagnostics)


def _fields(lines: list[s.FieldsLine], scope: Scope, found: Diagnostics) -> dict[str, Typed]:
    fields: dict[str, Typed] = {}
    for line in lines:
        for field in line.fields:
            with found:
                value = lowered(field.value)
                name, column = field.name or title(value), scope.column(value)
                if fields.setdefault(str(name), column) != column:
                    raise error_at(field.name or line.keyword, f"two values are called `{name}`")
            if field.name and field.name not in fields:
                found.excused.add(field.name)
    return fields


def _untyped(fields: Mapping[str, Typed]) -> dict[str, Expression]:
    return {name: expression for name, (expression, _) in fields.items()}
