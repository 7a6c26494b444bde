"""Resolving the names in an expression, and checking that its parts fit together."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from vpematch.language import patterns as p
from vpematch.language.diagnostics import Diagnostics, each_of
from vpematch.language.edits import COLUMNS, KEYED_COLUMNS, Assignment
from vpematch.language.expressions import Call, Constant, Expression, Name
from vpematch.language.lowering import lowered
from vpematch.language.scopes import names_used, own_names
from vpematch.language.signatures import (
    ATTRIBUTES,
    FUNCTIONS,
    KEYED,
    METADATA,
    NODE,
    NUMBER,
    SPAN,
    STATISTICS,
    TEXT,
    TRUTH,
    YIELDING,
)
from vpematch.language.source import error_at, placed, suggest, unknown
from vpematch.language.syntax import ReplaceLine

Typed = tuple[Expression, str]
OVERLOADED = ("and", "or", "if", "==", "!=", "+", "at")
"""Operators and functions whose signature depends on their arguments."""
SPAN_ENDS = {"sentence": "first", "token": "first", "end": "last"}
"""What the output says of a span, each with the word that tells it."""


class Scope(NamedTuple):
    values: Mapping[str, str]
    """The type of each capture, variable and supplied value."""
    rules: Collection[str]
    query: Callable[[str], p.Query]
    words: Callable[[Sequence[Expression]], p.Words]
    tallies: Mapping[str, int]
    """How many values each tally counts."""
    defined: Callable[[str], Typed | None]
    replacements: Callable[[str], Sequence[Expression]]
    """A rule's `replace` lines, checked."""
    sees_matches: bool = False
    """Whether it is settled what the matches are, so that one can ask about another."""

    def column(self, expression: Expression) -> Typed:
        """Checked, and with a value that can be shown: a node stands for its text."""
        checked, kind = self.check(expression)
        if kind == NODE:
            return Call("text", (checked,)), TEXT
        return checked, TEXT if kind == METADATA else kind

    def condition(self, expression: Expression, place: str) -> Expression:
        return _converted(self.check(expression), TRUTH, place)

    def check(self, expression: Expression) -> Typed:
        match expression:
            case Constant(value=value):
                return expression, TEXT if isinstance(value, str) else NUMBER
            case Name(name=name):
                return self._name(name)
            case p.Fits(value=value, test=p.Regex(source=source)):
                tilde = placed("~", source)
                return expression.but(value=_converted(self.check(value), TEXT, tilde)), TRUTH
            case Call(function="in", arguments=(value, *words)):
                text = _converted(self.check(value), TEXT, expression.function)
                return p.Fits(text, self.words(words)), TRUTH
            case Call(function=member, arguments=(Name(name=name),)) if (
                f"{name}.{member}" in self.values and member not in FUNCTIONS
            ):
                return self._name(f"{name}.{member}")
        assert isinstance(expression, Call)
        if keyed := self._keyed(expression):
            return self.check(keyed)
        if expression.function in STATISTICS:
            return self._statistic(expression), NUMBER
        if expression.function == "reworded":
            return self._settled(self._reworded(expression), expression.function), TEXT
        if expression.function == "count":
            return self._count(expression), NUMBER
        function, found = expression.function, Diagnostics()
        is_rule = function in self.rules and function not in (*FUNCTIONS, *OVERLOADED)
        if is_rule or function.startswith("%"):
            return self._tested(expression), TRUTH
        if function not in FUNCTIONS and function not in OVERLOADED:
            hint = suggest(
                function,
                [*FUNCTIONS, *self.rules, "reworded", "count"],
                f"a node has {', '.join(ATTRIBUTES)}",
            )
            found.add(error_at(function, f"no function or attribute is called `{function}`", hint))
        with found:
            arguments = each_of(self.check, expression.arguments)
        found.check()
        call, kind = self._call(function, arguments)
        return self._settled(call, function) if function == "at" else call, kind

    def replacement(self, query: p.Query, line: ReplaceLine) -> Expression:
        old = _converted(self.check(lowered(line.old)), SPAN, line.keyword)
        new = _converted(self.check(lowered(line.new)), TEXT, line.keyword)
        for call in new.walk():
            if isinstance(call, Call) and call.function == "at":
                for name in names_used(call.arguments[1]) & own_names(query.pattern):
                    raise error_at(call.function, f"the match that `at` asks about has no `{name}`")
        return Call("replace", (query, old, new))

    def assignment(self, written: Assignment, place: str) -> Assignment:
        """With the node alone as its target, and a head as its number."""
        target = lowered(written.target)
        name = key = ""
        if isinstance(target, Call) and (keyed := self._keyed(target)):
            name, (target, item) = keyed.function, keyed.arguments
            assert isinstance(item, Constant)
            key = str(item.value)
        elif isinstance(target, Call) and len(target.arguments) == 1:
            name, target = target.function, target.arguments[0]
        if not (column := (KEYED_COLUMNS if key else COLUMNS).get(name)):
            hint = f"set one of {', '.join(COLUMNS)}, feat.NAME or misc.NAME, as in x.lemma"
            raise error_at(name or place, "this cannot be set", suggest(name, COLUMNS, hint))
        value, kind = self.check(lowered(written.value))
        if column == "HEAD" and kind == NODE:
            value, kind = Call("token", (Call("head", (value,)),)), NUMBER
        if column == "HEAD" or kind != NUMBER:
            value = _converted((value, kind), NUMBER if column == "HEAD" else TEXT, name)
        return Assignment(_converted(self.check(target), NODE, name), value, column, key)

    def _reworded(self, call: Call) -> Expression:
        span, *rules = call.arguments
        lines: list[Expression] = []
        for rule in rules:
            name = rule.name if isinstance(rule, Name) else None
            if not name or not (own := self.replacements(name)):
                problem = "after its span, reworded takes rules that have `replace` lines"
                raise unknown(name or call.function, problem, "add one: replace x with text")
            lines += own
        words, kind = self.check(span)
        if isinstance(words, Call) and words.function == call.function:
            return Call(call.function, (*words.arguments, *lines))
        return Call(call.function, (_converted((words, kind), SPAN, call.function), *lines))

    def _tested(self, call: Call) -> Expression:
        """`x.passive` and `passive(x)`: whether the rule matches at that node."""
        if len(call.arguments) != 1:
            raise error_at(call.function, f"the rule `{call.function}` is tested on one node")
        node = _converted(self.check(call.arguments[0]), NODE, call.function)
        return Call("fires", (node, self.query(call.function)))

    def _count(self, call: Call) -> Expression:
        checked = each_of(self.check, call.arguments)
        if len(checked) != 2 or not isinstance(rule := checked[1][0], p.Query) or rule.given:
            problem = "count takes a node, and a rule that uses none of a candidate's captures"
            raise error_at(call.function, problem)
        return Call(call.function, (_converted(checked[0], NODE, call.function), rule))

    def _settled(self, call: Expression, place: str) -> Expression:
        calls = (term for term in call.walk() if isinstance(term, Call))
        if not self.sees_matches and any(each.function == "at" for each in calls):
            raise error_at(place, "`at` asks about other matches, so only a `report` can use it")
        return call

    def _keyed(self, call: Call) -> Call | None:
        """`x.meta.user.name` as `meta(x, "user.name")`. Without the `x` it is said of `this`."""
        match call:
            # In `x.feat.Number[psor]` the brackets are part of the name.
            case Call(function="neighbour", arguments=(Call() as inner, Name(name=layer))) if (
                keyed := self._keyed(inner)
            ):
                node, name = keyed.arguments
                assert isinstance(name, Constant)
                return keyed.but(arguments=(node, Constant(f"{name.value}[{layer}]")))
        chain: list[str] = []
        owner: Expression = call
        while isinstance(owner, Call) and len(owner.arguments) == 1 and _is_attribute(owner):
            chain.insert(0, owner.function)
            owner = owner.arguments[0]
        if isinstance(owner, Name) and owner.name in KEYED and owner.name not in self.values:
            chain, owner = [owner.name, *chain], Name("this")
        place = next((at for at, name in enumerate(chain[:-1]) if name in KEYED), None)
        if place is None:
            return None
        for attribute in chain[:place]:
            owner = Call(attribute, (owner,))
        return Call(chain[place], (owner, Constant(".".join(chain[place + 1 :]))))

    def _name(self, name: str) -> Typed:
        if name in self.values or name == "this":
            return Name(name), self.values.get(name, NODE)
        if name in self.rules and name in YIELDING:
            return self.query(name), TRUTH
        if defined := self.defined(name):
            if lacking := sorted(names_used(defined[0]) - {"this", *self.values}):
                raise error_at(name, f"`{name}` uses {', '.join(lacking)}, which is not given here")
            return self._settled(defined[0], name), defined[1]
        if name in self.rules and name in ATTRIBUTES:
            hint = f"write %{name} for the rule, or this.{name}"
            raise error_at(name, f"`{name}` is both a rule and an attribute", hint)
        if name in ATTRIBUTES:
            return Call(name, (Name("this"),)), ATTRIBUTES[name]
        if name in self.rules or name.startswith("%"):
            return self.query(name), TRUTH
        known = [*self.values, *self.rules, *ATTRIBUTES]
        hint = suggest(name, known, f'text goes in quotes: "{name}"')
        hint = f"say which: {name}.NAME" if name in KEYED else hint
        raise unknown(name, f"no capture, rule or attribute is called `{name}`", hint)

    def _statistic(self, call: Call) -> Expression:
        tally, *keys = call.arguments
        if not isinstance(tally, Name) or tally.name not in self.tallies:
            hint = "write `tally RULE`, for a rule that emits the values to count"
            raise unknown(
                call.function, f"{call.function} takes a tallied rule first", hint, "tally"
            )
        wanted = self.tallies[tally.name]
        if len(keys) != wanted or (call.function == "llr" and wanted != 2):
            problem = f"`{tally.name}` emits {wanted} value(s); give as many, and two for llr"
            raise error_at(call.function, problem)
        texts = (_converted(self.check(key), TEXT, call.function) for key in keys)
        return Call(call.function, (Constant(str(tally.name)), *texts))

    def _call(self, function: str, arguments: list[Typed]) -> Typed:
        if function in SPAN_ENDS and [kind for _, kind in arguments] == [SPAN]:
            arguments = [(Call(SPAN_ENDS[function], (arguments[0][0],)), NODE)]
        *wanted, result = self._signature(function, [kind for _, kind in arguments])
        if len(wanted) != len(arguments):
            raise error_at(function, f"{function} takes ({', '.join(wanted)})")
        converted = (_converted(*pair, function) for pair in zip(arguments, wanted, strict=True))
        call = Call(function, tuple(converted))
        if function in ("prefix", "suffix") and not isinstance(call.arguments[1], Constant):
            raise error_at(function, f"the length of a {function} is a plain number")
        if function in KEYED and not isinstance(call.arguments[1], Constant):
            raise error_at(function, f"the name that {function} looks up is plain text in quotes")
        return call, result

    def _signature(self, function: str, kinds: list[str]) -> tuple[str, ...]:
        shared = _common(kinds[-2:])
        match function:
            case "and" | "or":
                return (TRUTH,) * (len(kinds) + 1)
            case "if" if len(kinds) == 2:
                return TRUTH, kinds[1], kinds[1]
            case "if":
                return TRUTH, shared, shared, shared
            case "==" | "!=":
                return shared, shared, TRUTH
            case "at":
                return NODE, kinds[-1], kinds[-1]
            case "first" | "last" if kinds == [SPAN]:
                return SPAN, NODE
            case "text" if kinds == [SPAN]:
                return SPAN, TEXT
            case "+":
                return (TEXT if shared in (TEXT, NODE) else NUMBER,) * 3
        return FUNCTIONS[function]


def _is_attribute(call: Call) -> bool:
    """`length(meta.title)` and `meta.length` are parsed alike, and only the second is a name."""
    inner = call.arguments[0]
    follows = inner.name if isinstance(inner, Name) else getattr(inner, "function", "")
    is_function = call.function in FUNCTIONS.keys() - ATTRIBUTES.keys() - KEYED.keys()
    return follows in KEYED or not is_function


def _common(kinds: list[str]) -> str:
    for kind in (TEXT, NUMBER):
        if kind in kinds:
            return kind
    return TEXT if kinds[0] == SPAN or METADATA in kinds else kinds[0]


def _converted(typed: Typed, wanted: str, place: str) -> Expression:
    expression, kind = typed
    if kind == wanted or (kind, wanted) == (METADATA, TEXT):
        return expression
    if (kind, wanted) == (NODE, SPAN):
        return Call("span", (expression, expression))
    if (kind, wanted) == (SPAN, TRUTH):
        return Call("is_bound", (Call("first", (expression,)),))
    conversion = {
        (NODE, TEXT): "text",
        (NODE, TRUTH): "is_bound",
        (TRUTH, NUMBER): "as_number",
        (METADATA, NUMBER): "as_number",
    }.get((kind, wanted))
    if not conversion:
        hint = "a node's attributes give text and numbers: verb.lemma, object.width"
        raise error_at(place, f"`{place}` needs {wanted} here, not {kind}", hint)
    return Call(conversion, (expression,))
