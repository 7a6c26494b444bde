"""Writing syntax trees back as text, for column names, plans and fingerprints."""

from vpematch.language import patterns as p
from vpematch.language.expressions import Call, Constant, Expression, Fits, Name
from vpematch.language.term import Term

INFIX = ("and", "or", "+", "-", "*", "/", "==", "!=", "<", ">", "<=", ">=")


def spell(expression: Expression) -> str:
    """An expression as parsed, before its names are resolved. Spacing makes no difference."""
    match expression:
        case Constant(value=value):
            return f'"{value}"' if isinstance(value, str) else f"{value:g}"
        case Name(name=name):
            return str(name)
        case Fits(value=Call(arguments=(value,)), test=p.Regex(source=source)):
            return f"{_operand(value)} ~ /{source}/"
    assert isinstance(expression, Call)
    function, parts = expression.function, [_operand(part) for part in expression.arguments]
    match function:
        case "if":
            return f"{parts[1]} if {parts[0]} else {parts[2]}"
        case "not":
            return f"not {parts[0]}"
        case "in":
            return f"{parts[0]} in {' '.join(parts[1:])}"
        case "neighbour":
            return f"{parts[0]}[{', '.join(parts[1:])}]"
    if function in INFIX:
        return f" {function} ".join(parts)
    return f"{parts[0]}.{function}" if len(parts) == 1 else f"{function}({', '.join(parts)})"


def _operand(expression: Expression) -> str:
    compound = isinstance(expression, Fits) or (
        isinstance(expression, Call) and expression.function in (*INFIX, "if", "not", "in")
    )
    return f"({spell(expression)})" if compound else spell(expression)


def sketch(term: Term) -> str:
    """The outermost level of a pattern: enough to recognise it in a plan."""
    match term:
        case p.Node():
            return sketch(term.description)
        case p.Description():
            return "!" * term.negated + "@" * term.basic + sketch(term.test)
        case p.Labels() | p.Words():
            members = sorted(term.members)
            return "|".join(members[:4] + ["..."] * (len(members) > 4))
        case p.Regex():
            return f"/{term.source}/"
        case p.Attribute():
            return f"%{term.name}({sketch(term.test)})"
        case p.Query():
            return f"rule({sketch(term.pattern)})"
        case p.Relation():
            via = f"({sketch(term.via)})" if term.via else ""
            return f"{term.operator}{term.number or ''}{via} {sketch(term.target)}"
        case p.Sequence():
            return f"{term.operator}{{ ... }}"
        case p.Not():
            return f"!{sketch(term.item)}"
        case p.All() | p.Either():
            return f"[{(' ' if isinstance(term, p.All) else ' | ').join(map(sketch, term.items))}]"
    return "_ROOT_" if isinstance(term, p.Root) else "__"


def fingerprint(value: object) -> str:
    """The same for equal values, in every process and release."""
    from hashlib import sha256

    known: dict[int, str] = {}

    def written(value: object) -> str:
        if isinstance(value, Term):
            if id(value) not in known:
                # Fields at their defaults are left out, so that adding one keeps old models valid.
                text = type(value).__name__ + written(value.stated())
                known[id(value)] = sha256(text.encode()).hexdigest()[:24]
            return known[id(value)]
        if isinstance(value, dict):
            return written([(key, value[key]) for key in sorted(value)])
        if isinstance(value, frozenset):
            return repr(sorted(value))
        if isinstance(value, tuple | list):
            return f"({','.join(map(written, value))})"
        return repr(value)

    return sha256(written(value).encode()).hexdigest()[:16]
