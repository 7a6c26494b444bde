"""What the parser calls as it recognises each piece: one method for each rule of the grammar.

Nothing here checks or expands anything. Only operations can fail, which have their own grammar.
"""

import re
from collections.abc import Callable

from vpematch.language import patterns as p
from vpematch.language import syntax as s
from vpematch.language.edits import Assignment, Edit
from vpematch.language.expressions import Call, Constant, Expression, Name
from vpematch.language.source import REFERENCE, Located, count, unquote
from vpematch.language.term import Term


def _listing(kind: type[Term], single: int = 0) -> Callable[..., Term]:
    """For a term whose last field lists all of a rule's parts after the first `single`."""
    return staticmethod(lambda *parts: kind(*parts[:single], parts[single:]))


class Builder:
    # Tregex
    all = staticmethod(p.all_of)
    either = _listing(p.Either)
    children = _listing(s.Children)
    template = _listing(s.Template, 1)
    negation = p.Not
    maybe = p.Maybe
    node = p.Node
    any_label = p.AnyLabel
    root = p.Root

    def pattern(self, *clauses: p.Node) -> Term:
        return p.Node(p.Description(s.OneOf(clauses)))

    def clause(self, node: p.Node, constraint: p.Constraint) -> Term:
        return node.but(constraint=p.all_of(node.constraint, constraint))

    def relation(self, written: Located, target: p.Node) -> Term:
        return p.Relation(written.rewritten("".join(written.split())), target)

    def chain(self, operator: Located, via: p.Description, target: p.Node) -> Term:
        return p.Relation(operator, target, via=via)

    def arc(self, marks: str | None, test: p.Test | None, closing: Located, target: p.Node) -> Term:
        label = p.ArcLabel(test or p.AnyLabel(), *(mark in (marks or "") for mark in "!@E"))
        opening = "-[" if ">" in closing else "<-["
        return p.Relation(closing.rewritten(opening + closing), target, arc=label)

    def value_list(self, text: Located) -> Term:
        return s.LabelList(tuple(re.findall(r'"(?:[^"\\]|\\.)+"|[^|\s]+', text)))

    def bare_regex(self, text: Located) -> Term:
        return p.Description(self.regex(text))

    def same_node(self, negated: str | None, _basic: str | None, name: str) -> Term:
        return p.Node(p.Description(p.BackReference(name), bool(negated)))

    def same_label(
        self, negated: str | None, basic: str | None, other: str, name: str | None
    ) -> Term:
        return p.Node(p.Description(p.BackReference(other, True), bool(negated), bool(basic)), name)

    def description(
        self, negated: str | None, basic: str | None, test: p.Test, *written: Located
    ) -> Term:
        parts = [(text, text[1:].split("%")) for text in written]
        variables = (p.Variable(count(n), text.rewritten(name)) for text, (n, name) in parts)
        return p.Description(test, bool(negated), bool(basic), tuple(variables))

    def labels(self, text: Located) -> Term:
        return s.LabelList(tuple(re.findall(r'"(?:[^"\\]|\\.)+"(?![^|])|[^|]+', text)))

    def regex(self, text: Located) -> p.Regex:
        return p.Regex(text.rewritten(text[1:-1]))

    def reference(self, text: Located) -> Term:
        return p.Reference(text.rewritten(text[1:]))

    def attribute(self, opening: Located, test: p.Test) -> Term:
        return p.Attribute(opening.rewritten(opening[1:-1]), test)

    def feature(self, opening: Located, key: Located, test: p.Test | None) -> Term:
        return p.Attribute(opening.rewritten(opening[1:-1]), test or p.AnyLabel(), key)

    # Sequences
    choice = _listing(p.Choice)
    run = _listing(p.Run)
    capture = s.Capture
    step = p.Step
    other_than = s.OtherThan
    edge = p.Edge

    def sequence(self, opening: Located, body: p.Item, skipping: p.Item | None) -> Term:
        return p.Sequence(opening.rewritten(opening[:-1]), body, skipping)

    def repeat(self, item: p.Item, written: Located) -> Term:
        lazy = len(written) > 1 and written.endswith("?")
        if written[0] in p.QUANTIFIERS:
            return p.Repeat(item, *p.QUANTIFIERS[written[0]], lazy)
        counts = written.strip("{}?").split(",")
        most = count(counts[-1]) if counts[-1] else None
        return p.Repeat(item, count(counts[0] or "0"), most, lazy)

    def bounded(self, item: p.Item, written: Located) -> Term:
        return p.Bounded(item, count(written.split()[1]))

    def bare_step(self, basic: str | None, test: p.Test) -> Term:
        return p.Step(p.Node(p.Description(test, False, bool(basic))))

    def look(self, opening: Located, item: p.Item) -> Term:
        return p.Look(item, opening == "(?!")

    def unit(self) -> Term:
        return p.UNIT.but()

    # Expressions
    name = Name
    call = _listing(Call, 1)

    def conditional(
        self, then: Expression, keyword: Located, test: Expression, otherwise: Expression | None
    ) -> Term:
        return Call(keyword, (test, then, otherwise) if otherwise else (test, then))

    def binary(self, left: Expression, operator: Located, right: Expression) -> Term:
        # A verdict may join dozens of rules, which must not count as nesting.
        if operator in ("and", "or") and isinstance(left, Call) and left.function == operator:
            return Call(operator, (*left.arguments, right))
        return Call(operator, (left, right))

    def unary(self, operator: Located, value: Expression) -> Term:
        if operator == "-" and isinstance(value, Constant) and isinstance(value.value, float):
            return Constant(-value.value)
        return Call(operator, (value,))

    def member(self, value: Expression, keyword: Located, *words: Located) -> Term:
        fits = Call(keyword.rewritten("in"), (value, *map(self._word, words)))
        return fits if keyword == "in" else Call(keyword.rewritten("not"), (fits,))

    def _word(self, word: Located) -> Name | Constant:
        return Name(word) if REFERENCE.fullmatch(word) else Constant(unquote(word))

    def fits(self, value: Expression, regex: Located) -> Term:
        return p.Fits(value, self.regex(regex))

    def attribute_of(self, value: Expression, attribute: Located) -> Term:
        return Call(attribute, (value,))

    def neighbour(self, value: Expression, bracket: Located, offset: Expression) -> Term:
        return Call(bracket.rewritten("neighbour"), (value, offset))

    def number(self, digits: Located) -> Term:
        return Constant(float(digits))

    def string(self, text: Located) -> Term:
        return Constant(str(unquote(text)))

    # Files
    macro = s.Macro
    named_value = s.NamedValue
    replace_line = s.ReplaceLine
    setting = s.SettingLine
    pattern_line = s.PatternLine
    expression_line = s.ExpressionLine
    example_line = s.ExampleLine
    edit_line = s.EditLine
    names_line = _listing(s.NamesLine, 1)
    fields_line = _listing(s.FieldsLine, 1)

    def operations(self, text: Located) -> tuple[Edit, ...]:
        from vpematch.language.edit_parser import parse_edits

        return parse_edits(text)

    def assignment(self, target: Expression, value: Expression) -> tuple[Edit, ...]:
        return (Assignment(target, value),)

    def word_set(self, name: Located, *words: Located) -> Term:
        return s.WordSet(name, tuple(map(self._word, words)))

    def word_file(self, name: Located, path: Located) -> Term:
        return s.WordSet(name, path=unquote(path))

    def rule(self, name: Located, description: Located | None) -> Term:
        return s.RuleBlock(name, str(unquote(description or "")))

    def file_line(self, keyword: Located, path: Located) -> Term:
        return s.FileLine(keyword, unquote(path))

    def field(self, name: Located | None, value: Expression) -> Term:
        return s.Field(name and name.rewritten(name.rstrip("= \t")), value)

    def fields(self, *fields: s.Field) -> tuple[s.Field, ...]:
        return fields

    def tree(self, *parts: str) -> str:
        return f"({' '.join(parts)})"
