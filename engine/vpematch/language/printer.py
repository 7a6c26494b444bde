"""Syntax trees as canonical text, which parses back to an equal tree."""

import re
from collections.abc import Iterable, Sequence

from vpematch.language import edits as e
from vpematch.language import patterns as p
from vpematch.language import syntax as s
from vpematch.language.expressions import Call, Constant, Expression, Name
from vpematch.language.term import Term

PRECEDENCE = {
    **{"if": 0, "or": 1, "and": 2, "not": 3},
    **dict.fromkeys(("==", "!=", "<", ">", "<=", ">=", "in"), 4),
    **{"+": 5, "-": 5, "*": 6, "/": 6},
}
COMPARISON, SIGNED, ATOM = 4, 7, 8
BARE_LABEL = re.compile(r'(?![0-9_{};])[^\s()\[\]/@!#%&=?<>~.,$:|"]+')
BARE_IN_STEP = re.compile(r"(?![\d_]|skipping\b)[\w'`-]+|\".+\"")
BARE_WORD = re.compile(r'[^\s{}#%"][^\s{}]*')


def printed(term: Term | Iterable[s.Statement]) -> str:
    """A pattern, an expression, a line or a whole file.

    >>> printed(s.RuleBlock("mine", lines=(s.PatternLine("match", labelled("PRP$", "WP")),)))
    'rule mine\\n  match "PRP$"|WP'
    """
    return Printer().text(term) if isinstance(term, Term) else Printer().lines(term) + "\n"


def labelled(*labels: str) -> p.Node:
    """A node with any of these labels, for code that writes patterns."""
    return p.Node(p.Description(s.LabelList(tuple(map(_label, labels)))))


def _label(label: str) -> str:
    return label if BARE_LABEL.fullmatch(label) else _quoted(label)


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _new_node(node: e.NewTree) -> str:
    label = re.sub(r"[\\()=@]|^#", r"\\\g<0>", node.label)
    return label + f"={node.name}" * bool(node.name) + "@" * node.is_foot


class Printer:
    """Fingerprints are made of this text, so a change to how a term is written refuses models."""

    def text(self, term: Term) -> str:
        if isinstance(term, Constant | Name | Call | p.Fits):
            return self.expression(term)
        if isinstance(term, p.Item):
            return self.item(term)
        if isinstance(term, e.Edit | e.NewTree | e.Position | e.NewLabel):
            return self.edit(term)
        return self.line(term) if isinstance(term, s.Statement | s.Field) else self.pattern(term)

    def joined(self, separator: str, terms: Iterable[Term]) -> str:
        return separator.join(map(self.text, terms))

    def bracketed(self, term: Term, kinds: tuple[type, ...], brackets: str = "()") -> str:
        text = self.text(term)
        return brackets[0] + text + brackets[1] if isinstance(term, kinds) else text

    def lines(self, lines: Iterable[s.Statement], indent: str = "") -> str:
        written: list[str] = []
        # A blank line sets a rule apart, together with the comments above it.
        above, after_rule = 0, False
        for line in lines:
            if isinstance(line, s.Comment) and line.trailing and written:
                written[-1] += f"  {line.text}"
                continue
            is_rule = isinstance(line, s.RuleBlock)
            if isinstance(line, s.Comment):
                above += 1
            else:
                if (is_rule or after_rule) and len(written) > above:
                    written.insert(len(written) - above, "")
                above, after_rule = 0, is_rule
            written.append(indent * bool(written) + self.text(line))
        return "\n".join(written)

    def line(self, line: s.Statement | s.Field) -> str:
        match line:
            case s.RuleBlock(name=name, description=said, lines=lines):
                heading = f"rule {name} {_quoted(said)}" if said else f"rule {name}"
                return self.lines([s.Comment(heading), *lines], "  ")
            case s.WordSet(path=str(path)):
                return f"words {line.name} from {_quoted(path)}"
            case s.WordSet():
                return f"words {line.name} = {self.words(line.members)}"
            case s.Macro(body=p.Node()):
                return f"let {line.name} = {self.text(line.body)}"
            case s.Macro():
                return f"let {line.name} = {{ {self.text(line.body)} }}"
            case s.NamedValue():
                return f"define {line.name} = {self.text(line.value)}"
            case s.ReplaceLine():
                return f"replace {self.text(line.old)} with {self.text(line.new)}"
            case s.SettingLine():
                return f"set {line.name} = {self.text(line.value)}"
            case s.Field():
                return f"{line.name} = " * bool(line.name) + self.text(line.value)
            case s.NamesLine():
                return f"{line.keyword} {', '.join(line.names)}"
            case s.FileLine():
                return f"{line.keyword} {_quoted(line.path)}"
            case s.ExampleLine():
                return f"{line.keyword} {line.tree}" + f" -> {line.after}" * bool(line.after)
            case s.EditLine():
                return f"edit {self.edits(line.edits)}"
            case s.Comment() | s.Unreadable():
                return line.text
        return f"{line.keyword} {self.joined(', ', line.parts)}"

    def edits(self, edits: Sequence[e.Edit]) -> str:
        return self.text(edits[0]) if len(edits) == 1 else f"[{self.joined('] [', edits)}]"

    def edit(self, term: e.Edit | e.NewTree | e.Position | e.NewLabel) -> str:
        match term:
            case e.Operation():
                parts = (own if isinstance(own, str) else self.text(own) for own in term.arguments)
                return " ".join([term.verb, *parts])
            case e.IfExists():
                return f"if {'not ' * term.negated}exists {term.name} {self.edits(term.edits)}"
            case e.Assignment():
                return f"set {self.operand(term.target, ATOM)} = {self.text(term.value)}"
            case e.Position():
                return f"{term.relation}{term.number or ''} {term.name}"
            case e.NewLabel(regex=None):
                is_bare = re.fullmatch(r"\w[\w-]*", term.text)
                return (
                    term.text if is_bare else "/" + re.sub(r"[/\\#]", r"\\\g<0>", term.text) + "/"
                )
            case e.NewLabel():
                return f"/{term.regex}/{term.text}/"
        top = _new_node(term)
        # Without a label, a first leaf would be taken for one.
        inner = (
            self.text(own) if own.children or not top else _new_node(own) for own in term.children
        )
        return f"({' '.join([top, *inner])})"

    def words(self, members: Iterable[Term]) -> str:
        def word(member: Term) -> str:
            text = member.value if isinstance(member, Constant) else None
            is_bare = isinstance(text, str) and BARE_WORD.fullmatch(text)
            return str(text) if is_bare else self.text(member)

        return " ".join(["{", *map(word, members), "}"])

    def pattern(self, term: Term) -> str:
        match term:
            case p.Node(description=description, name=name, constraint=constraint):
                own = self.text(description) + (f"={name}" if name else "")
                if not constraint.parts:
                    return own
                own = f"({own})" if isinstance(description.test, s.OneOf) else own
                return f"{own} {self.text(constraint)}"
            case p.Description():
                marks = "!" * term.negated + "@" * term.basic
                return marks + self.text(term.test) + self.joined("", term.variables)
            case p.Labels(members=members):
                # A label in quotes is a member both with them and without.
                return "|".join(sorted(map(_label, members - set(map(_quoted, members)))))
            case p.Relation(arc=p.ArcLabel() as arc):
                operator = term.operator.replace("[]", f"[{self.text(arc)}]")
                return f"{operator} {self.target(term.target)}"
            case p.ArcLabel(test=test):
                marks = "E:" * term.enhanced + "!" * term.negated + "@" * term.subtypes
                return marks + ("" if isinstance(test, p.AnyLabel) else self.text(test))
            case p.Relation():
                via = f"({self.text(term.via)})" if term.via else ""
                return f"{term.operator}{term.number or ''}{via} {self.target(term.target)}"
            case p.All():
                return " ".join([self.bracketed(i, (p.All, p.Either), "[]") for i in term.items])
            case p.Either():
                return " | ".join([self.bracketed(i, (p.Either,), "[]") for i in term.items])
            case p.Not():
                return "!" + self.bracketed(term.item, (p.All, p.Either, p.Maybe), "[]")
            case p.Maybe():
                return "?" + self.bracketed(term.item, (p.All, p.Either, p.Maybe, p.Not), "[]")
            case p.Sequence():
                skipping = f" skipping {self.atom(term.skipping)}" if term.skipping else ""
                return f"{term.operator}{{ {self.text(term.body)}{skipping} }}"
            case p.Regex():
                return f"/{term.source}/"
            case p.Attribute(key=key, test=test) if key:
                value = "" if isinstance(test, p.AnyLabel) else f"={self.text(test)}"
                return f"%{term.name}({key}{value})"
            case p.Attribute():
                return f"%{term.name}({self.text(term.test)})"
            case p.Reference():
                return f"%{term.name}"
            case p.BackReference():
                return ("~" if term.by_label else "=") + term.name
            case p.Variable():
                return f"#{term.group}%{term.name}"
            case p.AnyLabel():
                return "__"
            case p.Root():
                return "_ROOT_"
            case s.LabelList():
                return "|".join(term.members)
            case s.OneOf():
                return " | ".join([self.target(each, False) for each in term.patterns])
            case s.Children():
                return f"<... {{ {' ; '.join(map(self.target, term.targets))} }}"
            case s.Template():
                inner = [
                    each if isinstance(each, str) else self.text(each) for each in term.children
                ]
                return f"({' '.join([term.label, *inner])})"
        raise TypeError(f"{term!r} has no text of its own: it stands for a name")

    def target(self, node: p.Node, tight: bool = True) -> str:
        has_relations = bool(node.constraint.parts)
        is_wide = tight if has_relations else isinstance(node.description.test, s.OneOf)
        return f"({self.text(node)})" if is_wide else self.text(node)

    def item(self, item: p.Item) -> str:
        match item:
            case p.Step(unit=True):
                return f"_={item.node.name}" if item.node.name else "_"
            case p.Step(node=node):
                return self.text(node) if _is_bare(node) else f"[{self.text(node)}]"
            case p.Run():
                return " ".join([self.bracketed(each, (p.Run, p.Choice)) for each in item.items])
            case p.Choice():
                return " | ".join([self.bracketed(each, (p.Choice,)) for each in item.items])
            case p.Look():
                return f"(?{'!' if item.negated else '='} {self.text(item.item)})"
            case p.Repeat(least=least, most=most):
                counts = f"{least}" if least == most else f"{least},{'' if most is None else most}"
                signs = [sign for sign, bounds in p.QUANTIFIERS.items() if bounds == (least, most)]
                inner = self.bracketed(item.item, (p.Run, p.Choice, p.Repeat))
                return inner + (signs[0] if signs else f"{{{counts}}}") + "?" * item.lazy
            case p.Bounded():
                return f"{self.bracketed(item.item, (p.Run, p.Choice))} upto {item.words} words"
            case s.Capture():
                return f"{self.bracketed(item.item, (p.Run, p.Choice))}={item.name}"
            case s.OtherThan():
                return f"!{self.atom(item.item)}"
        return "$" if isinstance(item, p.Edge) else self.pattern(item)

    def atom(self, item: p.Item) -> str:
        return self.bracketed(item, (p.Run, p.Choice, p.Repeat, p.Bounded, s.Capture))

    def expression(self, term: Expression) -> str:
        level = precedence(term)
        match term:
            case Constant(value=str(text)):
                return _quoted(text)
            case Constant(value=number):
                from numpy import format_float_positional

                return format_float_positional(float(number), trim="-")
            case Name():
                return str(term.name)
            case p.Fits():
                sign = "~" if isinstance(term.test, p.Regex) else "in"
                return f"{self.operand(term.value, level + 1)} {sign} {self.text(term.test)}"
            case Call(function="neighbour", arguments=(value, offset)):
                return f"{self.operand(value, ATOM)}[{self.operand(offset, 0)}]"
            case Call(function=function, arguments=(value,)) if level == ATOM:
                return f"{self.operand(value, ATOM)}.{function}"
            case Call(function=function, arguments=values) if level == ATOM:
                return f"{function}({', '.join([self.operand(each, 0) for each in values])})"
            case Call(function="if", arguments=(test, then, *others)):
                choice = f"{self.operand(then, 1)} if {self.operand(test, 1)}"
                return " else ".join([choice, *[self.operand(each, 0) for each in others]])
            case Call(function="in", arguments=(value, *words)):
                listed = self.text(words[0]) if _is_reference(words) else self.words(words)
                return f"{self.operand(value, level + 1)} in {listed}"
            case Call(function=function, arguments=(value,)):
                return ("not " if function == "not" else function) + self.operand(value, level)
        assert isinstance(term, Call)
        first, *rest = term.arguments
        left = self.operand(first, level + (term.function not in ("+", "-", "*", "/")))
        return f" {term.function} ".join([left, *[self.operand(each, level + 1) for each in rest]])

    def operand(self, term: Term, least: int) -> str:
        return f"({self.text(term)})" if precedence(term) < least else self.text(term)


def precedence(term: Term) -> int:
    match term:
        case p.Fits():
            return COMPARISON
        case Constant(value=float(number)) if str(number)[0] == "-":
            return SIGNED
        case Call(function="-", arguments=(_,)):
            return SIGNED
        # An operator's name can also be called, as in `if(a)`, with any number of arguments.
        case Call(function=function, arguments=arguments) if function in PRECEDENCE:
            wanted = {"if": min(max(len(arguments), 2), 3), "not": 1, "in": len(arguments)}.get(
                function, max(len(arguments), 2)
            )
            return PRECEDENCE[function] if len(arguments) == wanted else ATOM
    return ATOM


def _is_reference(words: Sequence[Term]) -> bool:
    return len(words) == 1 and isinstance(words[0], Name)


def _is_bare(node: p.Node) -> bool:
    """Whether a step of a sequence can do without its square brackets."""
    description, test = node.description, node.description.test
    if node.name or node.constraint.parts or description.negated or description.variables:
        return False
    if isinstance(test, s.LabelList):
        return all(map(BARE_IN_STEP.fullmatch, test.members))
    return isinstance(test, p.Regex | p.Reference | p.Attribute)
