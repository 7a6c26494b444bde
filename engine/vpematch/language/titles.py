"""Two looser ways to print a term: as the name of a column, and as a step of a plan."""

from vpematch.language import patterns as p
from vpematch.language.expressions import Call, Constant, Expression
from vpematch.language.printer import SIGNED, Printer, precedence
from vpematch.language.term import Term


def title(expression: Expression) -> str:
    """What a lowered value without a name is called, in the output and in model files."""
    return _Titles().text(expression)


def sketch(term: Term) -> str:
    """The outermost level of a pattern: enough to recognise it in a plan."""
    return _Sketches().text(term)


class _Titles(Printer):
    def expression(self, term: Expression) -> str:
        match term:
            case Constant(value=value):
                return f'"{value}"' if isinstance(value, str) else f"{value:g}"
            case Call(function="in", arguments=(value, *words)):
                return f"{self.operand(value, 0)} in {self.joined(' ', words)}"
        return super().expression(term)

    def operand(self, term: Term, least: int) -> str:
        return f"({self.text(term)})" if precedence(term) < SIGNED else self.text(term)


class _Sketches(Printer):
    def target(self, node: p.Node, tight: bool = True) -> str:
        return self.text(node)

    def pattern(self, term: Term) -> str:
        match term:
            case p.Node():
                return self.text(term.description)
            case p.Labels() | p.Words():
                members = sorted(term.members)
                return "|".join(members[:4] + ["..."] * (len(members) > 4))
            case p.Query():
                return f"rule({self.text(term.pattern)})"
            case p.Sequence():
                return f"{term.operator}{{ ... }}"
        return super().pattern(term)
