"""Where a pattern may declare a name, and where it may use one."""

from vpematch.language import patterns as p
from vpematch.language.expressions import Call, Name
from vpematch.language.source import error_at
from vpematch.language.term import Term
from vpematch.once import once_each


def free_names(pattern: p.Node) -> list[str]:
    """The names that it uses without declaring them first. Misplaced names are refused."""
    free: list[str] = []
    _declared_after(pattern, frozenset(), free)
    for name in free:
        if name in pattern.declares:
            hint = "declare a name to the left of its use, and in the same branch of any |"
            raise error_at(name, f"`{name}` is not yet declared here", hint)
    return free


@once_each
def own_names(pattern: p.Node) -> frozenset[str]:
    """Its captures and variables, as expressions spell them."""
    return frozenset(name.removeprefix("%") for name in pattern.declares)


@once_each
def names_used(term: Term) -> frozenset[str]:
    """The captures, variables and supplied values that an expression must be given."""
    match term:
        case p.Query():
            return term.given
        case Name():
            return frozenset([term.name])
        case Call(function="replace", arguments=(p.Query() as query, old, new)):
            return query.given | (names_used(old) | names_used(new)) - own_names(query.pattern)
    return frozenset().union(*map(names_used, term.parts))


def _declared_after(term: Term, declared: frozenset[str], free: list[str]) -> frozenset[str]:
    if not (term.declares or term.uses):
        return declared
    match term:
        case p.BackReference(name=name) if name not in declared:
            free.append(name)
        case p.Node():
            declared = _declared_after(term.description, declared, free)
            if term.name and term.name in declared:
                hint = f"write ={term.name} alone for the same node, or choose another name"
                raise error_at(term.name, f"`{term.name}` is declared twice", hint)
            declared |= {term.name} if term.name else set()
            return _declared_after(term.constraint, declared, free)
        case p.Either() | p.Choice():
            return declared.union(*(_declared_after(item, declared, free) for item in term.items))
        case p.Not():
            _refuse_names(term, "a negated relation matches no node")
        case p.Look():
            _refuse_names(term, "a look-ahead consumes no node")
        case p.Sequence():
            _check_sequence(term, declared)
        case p.Variable():
            return declared | term.declares
    for part in term.parts:
        declared = _declared_after(part, declared, free)
    return declared


def _refuse_names(term: Term, reason: str) -> None:
    for name in sorted(term.declares):
        if not name.startswith("%"):
            raise error_at(name, f"`{name}` would never be bound", f"{reason}; remove the name")


def _check_sequence(sequence: p.Sequence, declared: frozenset[str]) -> None:
    """Steps that depended on each other could not run as an automaton."""
    if sequence.skipping and (sequence.skipping.declares or sequence.skipping.uses):
        raise error_at(sequence.operator, "what a sequence skips cannot have names or variables")
    steps = _steps(sequence.body)
    for step in steps:
        elsewhere = frozenset().union(*(other.declares for other in steps if other is not step))
        for name in sorted((step.uses & elsewhere) - declared):
            problem = f"one step of a sequence cannot use `{name}` from another"
            hint = "compare them after the sequence: .{ _=a _=b } : (=a == ~b)"
            raise error_at(sequence.operator, problem, hint)


def _steps(item: Term) -> list[p.Step]:
    if isinstance(item, p.Step):
        return [item]
    return [step for part in item.parts for step in _steps(part)]
