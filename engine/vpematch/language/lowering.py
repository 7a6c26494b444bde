"""From patterns and expressions as written to the fewer terms that the matcher knows."""

import re
from typing import TypeVar, cast

from vpematch import limits
from vpematch.language import patterns as p
from vpematch.language import syntax as s
from vpematch.language.diagnostics import each_of
from vpematch.language.expressions import Call, Constant
from vpematch.language.regexes import compiled
from vpematch.language.source import REFERENCE, TOO_DEEP, count, error_at, placed, unquote
from vpematch.language.term import Term

SYNONYMS = {
    **{"<`": "<-1", "<-": "<-1", "<,": "<1", "<<`": "<<-"},
    **{">`": ">-1", ">-": ">-1", ">,": ">1", ">>`": ">>-"},
    **{"$..": "$++", "$,,": "$--", "$.": "$+", "$,": "$-"},
}
GAP = p.Repeat(p.UNIT, 0, None, True)

Written = TypeVar("Written", bound=Term)


def lowered(term: Written) -> Written:
    """Checked, and without shorthands. References stay; a template becomes a node."""
    return cast(Written, _lowered(term))


def _lowered(term: Term) -> Term:
    if isinstance(term, s.Template):
        return _template(term)
    new = term.with_parts(each_of(_lowered, term.parts)) if term.parts else term
    _check_depth(new, term)
    match new:
        case s.LabelList(members=members):
            # Tregex reads quotes as part of a label, so that reading holds too.
            return p.Labels(frozenset([*members, *(unquote(each) or each for each in members)]))
        case p.Description(variables=variables) if variables:
            each_of(lambda variable: _check_variable(variable, new), variables)
        case p.Node(description=p.Description(test=s.OneOf(patterns=patterns))):
            either = p.Either(tuple(p.Relation("==", pattern) for pattern in patterns))
            return p.ANYTHING.but(constraint=p.all_of(either, new.constraint))
        case p.Relation(arc=p.ArcLabel(test=p.Labels(members=members)) as label):
            return new.but(arc=_arc_label(label, members, new.operator))
        case p.Relation():
            return _relation(new)
        case p.Regex(source=source):
            compiled(source)
        case p.All(items=items) if items:
            return p.all_of(*items)
        case p.Attribute(test=test, key="") if not isinstance(
            test, p.Labels | p.Regex | p.Reference
        ):
            raise error_at(new.name, f"%{new.name}() takes labels, a regex or a word set")
        case s.Children(targets=targets):
            each = (p.Relation("<", target, place) for place, target in enumerate(targets, 1))
            return p.all_of(*each, p.Not(p.Relation("<", p.ANYTHING, len(targets) + 1)))
        case p.Sequence(operator="<"):
            return new.but(body=p.Run((new.body, p.Edge())))
        case p.Repeat(least=least, most=most):
            _check_count(max(least, most or 0), limits.REPETITIONS, term.last("{"))
            if most is not None and most < least:
                raise error_at(term.last("{"), "the smaller count comes first")
        case p.Bounded():
            _check_count(new.words, limits.REPETITIONS, term.last("upto"))
        case s.Capture():
            return _captured(new.item, new.name)
        case s.OtherThan():
            return p.Run((p.Look(new.item, True), p.UNIT))
        case Call(function="-", arguments=(value,)):
            return new.but(arguments=(Constant(0.0), value))
    return new


def _check_depth(new: Term, written: Term) -> None:
    """A shorthand stands for several levels, so the parser's own check is not enough."""
    if new.depth > limits.PATTERN_NESTING:
        raise error_at(written.last(""), TOO_DEEP)


def _check_count(number: int, limit: int, place: str) -> None:
    if number > limit:
        raise error_at(place, f"this number is past the limit of {limit:,}")


def _check_variable(variable: p.Variable, description: p.Description) -> None:
    test, name = description.test, variable.name
    _check_count(variable.group, limits.REPETITIONS, name)
    if description.negated:
        raise error_at(name, "a negated description has nothing to give a variable")
    if isinstance(test, p.Regex) and variable.group > compiled(test.source).groups:
        hint = "groups are counted by their opening brackets, and 0 is the whole match"
        raise error_at(name, f"the regex has no group {variable.group}", hint)


def _relation(relation: p.Relation) -> p.Relation:
    written = relation.operator
    if isinstance(relation.via, p.Description) and relation.via.variables:
        raise error_at(written, "the nodes along a chain cannot bind a variable")
    operator = SYNONYMS.get(written, written)
    if not operator[-1].isdigit():
        return relation if operator is written else relation.but(operator=operator)
    operator, minus, digits = re.findall(r"(.+?)(-?)(\d+)", operator)[0]
    limit = limits.EARLIER_SENTENCES if operator in (",,", ":") else limits.CHILD_NUMBER
    _check_count(number := count(digits), limit, written)
    if number == 0:
        raise error_at(written, "counting starts at 1", 'to find the word 0, write "0"')
    return relation.but(operator=operator, number=-number if minus else number)


def _arc_label(label: p.ArcLabel, members: frozenset[str], place: str) -> p.ArcLabel:
    """Grew writes `E:` before each relation of a list."""
    plain = frozenset(member.removeprefix("E:") for member in members)
    if plain != members and not label.enhanced:
        hint = "write E: first, and join the two kinds with a bar: -[obj]-> A | -[E:obj]-> A"
        raise error_at(place, "a list is of basic arcs or of enhanced ones", hint)
    return label.but(test=p.Labels(plain))


def _captured(item: p.Item, name: str) -> p.Item:
    match item:
        case p.Step(node=p.Node(name=None) as node):
            return item.but(node=node.but(name=name))
        case p.Repeat() | p.Bounded():
            return item.but(item=_captured(item.item, name))
    hint = "name one word or one [node] inside it, such as its first and its last"
    raise error_at(name, "a name goes on a single node that has no name yet", hint)


def _template(template: s.Template) -> p.Node:
    label = template.label
    if label == "...":
        raise error_at(label, "`...` stands for children, not for a label", "write _ for any label")
    steps = each_of(_template_step, template.children)
    _check_depth(p.Run(tuple(steps)), template)
    # The plain `<` conditions let the search start from the rarest child.
    needed = [p.Relation("<", step.node) for step in steps if isinstance(step, p.Step)]
    first_come = [p.Not(p.Not(child)) for child in needed if not child.declares]
    exactly = p.Sequence("<", p.Run((*steps, p.Edge())))
    return _atom(label, phrase=True).but(constraint=p.all_of(*first_come, exactly))


def _template_step(child: s.Template | str) -> p.Item:
    if isinstance(child, s.Template):
        return p.Step(_template(child))
    return GAP if child == "..." else p.Step(_atom(child, phrase=False))


def _atom(atom: str, phrase: bool) -> p.Node:
    named = re.fullmatch(r"(.+)=([^\W\d]\w*)", atom)
    text, name = (named[1], placed(named[2], atom)) if named else (str(atom), None)
    test: p.Test
    if text == "_":
        test = p.AnyLabel()
    elif REFERENCE.fullmatch(text):
        test = p.Reference(placed(text[1:], atom))
    elif re.fullmatch("/.+/", text):
        test = lowered(p.Regex(placed(text[1:-1], atom)))
    else:
        # A phrase written without function tags fits with any.
        basic = phrase and bool(re.fullmatch(r"[^\W_]+(\|[^\W_]+)*", text))
        labels = p.Labels(frozenset(filter(None, text.split("|"))) or frozenset([text]))
        return p.Node(p.Description(labels, False, basic), name)
    return p.Node(p.Description(test), name)
