"""What the parser calls as it recognises each piece: one method for each rule of the grammar."""

import re
from typing import Any

from vpematch import limits
from vpematch.language import patterns as p
from vpematch.language.expressions import Call, Constant, Expression, Fits, Name
from vpematch.language.regexes import compiled
from vpematch.language.source import Located, error_at
from vpematch.language.statements import Statement
from vpematch.language.templates import template

SYNONYMS = {
    "<`": "<-",
    ">`": ">-",
    "<<`": "<<-",
    ">>`": ">>-",
    "$..": "$++",
    "$,,": "$--",
    "$.": "$+",
    "$,": "$-",
}
NUMBERED = {"<,": ("<", 1), "<-": ("<", -1), ">,": (">", 1), ">-": (">", -1)}
QUANTIFIERS = {"*": (0, None), "+": (1, None), "?": (0, 1)}


def unquote(text: Located) -> Located:
    quoted = len(text) > 1 and text[0] == text[-1] == '"'
    return text.rewritten(re.sub(r'\\(["\\])', r"\1", text[1:-1])) if quoted else text


def count_in(text: Located, digits: str, limit: int) -> int:
    if len(digits) > 12 or abs(int(digits)) > limit:
        raise error_at(text, f"this number is past the limit of {limit:,}")
    return int(digits)


class PatternBuilder:
    def pattern(self, *clauses: p.Node) -> p.Node:
        same = tuple(p.Relation("==", clause) for clause in clauses)
        return p.ANYTHING.but(constraint=p.Either(same))

    def clause(self, node: p.Node, constraint: p.Constraint) -> p.Node:
        return node.but(constraint=p.all_of(node.constraint, constraint))

    def either(self, *items: p.Constraint) -> p.Constraint:
        return p.Either(items)

    def all(self, *items: p.Constraint) -> p.Constraint:
        return p.all_of(*items)

    def negation(self, item: p.Constraint) -> p.Constraint:
        return p.Not(item)

    def maybe(self, item: p.Constraint) -> p.Constraint:
        return p.Maybe(item)

    def relation(self, written: Located, target: p.Node) -> p.Constraint:
        numbered = re.fullmatch(r"(.+?)(-?)\s*(\d+)", written)
        if not numbered:
            operator = SYNONYMS.get(written, str(written))
            operator, number = NUMBERED.get(operator, (operator, 0))
            return p.Relation(operator, target, number)
        limit = limits.EARLIER_SENTENCES if numbered[1] in (",,", ":") else limits.CHILD_NUMBER
        number = count_in(written, numbered[2] + numbered[3], limit)
        if number == 0:
            raise error_at(written, "counting starts at 1", 'to find the word 0, write "0"')
        return p.Relation(numbered[1], target, number)

    def chain(self, operator: Located, via: p.Description, target: p.Node) -> p.Constraint:
        if via.variables:
            raise error_at(operator, "the nodes along a chain cannot bind a variable")
        return p.Relation(operator, target, 0, via)

    def children(self, *targets: p.Node) -> p.Constraint:
        placed = (p.Relation("<", target, place) for place, target in enumerate(targets, 1))
        return p.all_of(*placed, p.Not(p.Relation("<", p.ANYTHING, len(targets) + 1)))

    def bare_regex(self, text: Located) -> p.Description:
        return p.Description(self.regex(text))

    def node(self, description: p.Description, name: str | None) -> p.Node:
        return p.Node(description, name)

    def same_node(self, negated: str | None, _basic: str | None, name: str) -> p.Node:
        return p.Node(p.Description(p.BackReference(name), bool(negated)))

    def same_label(
        self, negated: str | None, basic: str | None, other: str, name: str | None
    ) -> p.Node:
        return p.Node(p.Description(p.BackReference(other, True), bool(negated), bool(basic)), name)

    def description(
        self, negated: str | None, basic: str | None, test: p.Test, *written: Located
    ) -> p.Description:
        variables = tuple(self._variable(text, test) for text in written)
        if negated and variables:
            raise error_at(written[0], "a negated description has nothing to give a variable")
        return p.Description(test, bool(negated), bool(basic), variables)

    def _variable(self, text: Located, test: p.Test) -> p.Variable:
        digits, _, name = text[1:].partition("%")
        group = count_in(text, digits, limits.REPETITIONS)
        if isinstance(test, p.Regex) and group > compiled(test.source).groups:
            hint = "groups are counted by their opening brackets, and 0 is the whole match"
            raise error_at(text, f"the regex has no group {group}", hint)
        return p.Variable(group, text.rewritten(name))

    def labels(self, text: Located) -> p.Test:
        return p.Labels(frozenset(filter(None, text.split("|"))))

    def quoted(self, text: Located) -> p.Test:
        members = re.findall(r'"(?:[^"\\]|\\.)+"|[^|]+', text)
        # Tregex reads quotes as part of a label, so that reading holds too.
        return p.Labels(frozenset([*members, *(str(unquote(text.rewritten(m))) for m in members)]))

    def any_label(self) -> p.Test:
        return p.AnyLabel()

    def root(self) -> p.Test:
        return p.Root()

    def regex(self, text: Located) -> p.Test:
        source = text.rewritten(text[1:-1])
        compiled(source)
        return p.Regex(source)

    def reference(self, text: Located) -> p.Test:
        return p.Reference(text.rewritten(text[1:]))

    def attribute(self, opening: Located, test: p.Test) -> p.Test:
        return p.Attribute(opening.rewritten(opening[1:-1]), test)

    def template(self, label: Located, *children: p.Node | Located) -> p.Node:
        return template(label, children)


class SequenceBuilder:
    def sequence(self, opening: Located, body: p.Item, skipping: p.Item | None) -> p.Constraint:
        operator = opening.rewritten(opening[:-1])
        return p.Sequence(operator, p.Run((body, p.Edge())) if operator == "<" else body, skipping)

    def choice(self, *items: p.Item) -> p.Item:
        return p.Choice(items)

    def run(self, *items: p.Item) -> p.Item:
        return p.Run(items)

    def repeat(self, item: p.Item, written: Located) -> p.Item:
        lazy = len(written) > 1 and written.endswith("?")
        if written[0] in QUANTIFIERS:
            return p.Repeat(item, *QUANTIFIERS[written[0]], lazy)
        counts = written.strip("{}?").split(",")
        least = count_in(written, counts[0] or "0", limits.REPETITIONS)
        most = count_in(written, counts[-1], limits.REPETITIONS) if counts[-1] else None
        if most is not None and most < least:
            raise error_at(written, "the smaller count comes first")
        return p.Repeat(item, least, most, lazy)

    def bounded(self, item: p.Item, written: Located) -> p.Item:
        return p.Bounded(item, count_in(written, written.split()[1], limits.REPETITIONS))

    def capture(self, item: p.Item, name: Located) -> p.Item:
        match item:
            case p.Step(node=p.Node(name=None) as node):
                return item.but(node=node.but(name=name))
            case p.Repeat() | p.Bounded():
                return item.but(item=self.capture(item.item, name))
        hint = "name one word or one [node] inside it, such as its first and its last"
        raise error_at(name, "a name goes on a single node that has no name yet", hint)

    def step(self, node: p.Node) -> p.Item:
        return p.Step(node)

    def bare_step(self, basic: str | None, test: p.Test) -> p.Item:
        return p.Step(p.Node(p.Description(test, False, bool(basic))))

    def look(self, opening: Located, item: p.Item) -> p.Item:
        return p.Look(item, opening == "(?!")

    def other_than(self, item: p.Item) -> p.Item:
        return p.Run((p.Look(item, True), p.UNIT))

    def unit(self) -> p.Item:
        return p.UNIT

    def edge(self) -> p.Item:
        return p.Edge()


class ExpressionBuilder(PatternBuilder):
    def conditional(
        self, then: Expression, keyword: Located, condition: Expression, otherwise: Expression
    ) -> Expression:
        return Call(keyword, (condition, then, otherwise))

    def binary(self, left: Expression, operator: Located, right: Expression) -> Expression:
        # A verdict may join dozens of rules, which must not count as nesting.
        if operator in ("and", "or") and isinstance(left, Call) and left.function == operator:
            return Call(operator, (*left.arguments, right))
        return Call(operator, (left, right))

    def unary(self, operator: Located, value: Expression) -> Expression:
        if operator == "not":
            return Call(operator, (value,))
        if isinstance(value, Constant) and isinstance(value.value, float):
            return Constant(-value.value)
        return Call(operator, (Constant(0.0), value))

    def member(self, value: Expression, keyword: Located, *words: Located) -> Expression:
        fits = Call(keyword.rewritten("in"), (value, *map(self._word, words)))
        return fits if keyword == "in" else Call(keyword.rewritten("not"), (fits,))

    def _word(self, word: Located) -> Expression:
        return Name(word) if re.fullmatch(r"%[^\W\d]\w*", word) else Constant(unquote(word))

    def fits(self, value: Expression, tilde: Located, regex: Located) -> Expression:
        return Fits(Call(tilde, (value,)), self.regex(regex))

    def name(self, name: Located) -> Expression:
        return Name(name)

    def call(self, function: Located, *arguments: Expression) -> Expression:
        return Call(function, arguments)

    def attribute_of(self, value: Expression, attribute: Located) -> Expression:
        return Call(attribute, (value,))

    def neighbour(self, value: Expression, bracket: Located, offset: Expression) -> Expression:
        return Call(bracket.rewritten("neighbour"), (value, offset))

    def number(self, digits: Located) -> Expression:
        return Constant(float(digits))

    def string(self, text: Located) -> Expression:
        return Constant(str(unquote(text)))


class Builder(ExpressionBuilder, SequenceBuilder):
    def file(self, *statements: Statement) -> tuple[Statement, ...]:
        return statements

    def lone_pattern(self, value: Any) -> Any:
        return value

    lone_expression = lone_pattern

    def import_file(self, path: Located) -> Statement:
        return Statement("import", unquote(path))

    def word_set(self, name: Located, *words: Located) -> Statement:
        return Statement("words", name, tuple(map(self._word, words)))

    def word_file(self, name: Located, path: Located) -> Statement:
        return Statement("words", name, unquote(path))

    def macro(self, name: Located, value: p.Node | p.Item) -> Statement:
        return Statement("let", name, value)

    def rule(self, name: Located, description: Located | None, *lines: Statement) -> Statement:
        return Statement("rule", name, (str(unquote(description)) if description else "", lines))

    def line(self, keyword: Located, value: Any) -> Statement:
        return Statement(str(keyword), keyword, value)

    def named_line(self, keyword: Located, name: Located) -> Statement:
        return Statement(str(keyword), unquote(name))

    def list_line(self, keyword: Located, *values: Any) -> Statement:
        return Statement(str(keyword), keyword, values)

    def setting(self, name: Located, value: Constant) -> Statement:
        return Statement("set", name, value.value)

    def field(self, name: Located | None, value: Expression) -> tuple[str | None, Expression]:
        return name and name.rewritten(name.rstrip("= \t")), value

    def tree(self, *parts: str) -> str:
        return " ".join(parts)
