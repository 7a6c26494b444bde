"""A line of operations to its terms, for Tsurgeon's scripts and for `edit` lines alike."""

import re
from functools import cache
from typing import Any

from lark import Lark, Token, UnexpectedInput
from lark.exceptions import VisitError
from lark.visitors import Transformer_NonRecursive, v_args

from vpematch import limits
from vpematch.language import edits as e
from vpematch.language.lalr import lalr_parser
from vpematch.language.regexes import compiled
from vpematch.language.source import TOO_DEEP, Located, count, error_at, suggest
from vpematch.language.term import Term
from vpematch.resources import GRAMMARS

PLACES = "a place is $+ n (before n), $- n (after n), or >1 n or >-1 n (its first or last child)"
USAGE = {
    **{verb: f"{verb} NAME..." for verb in ("delete", "prune", "coindex")},
    **{verb: f"{verb} TREE NAME" for verb in ("adjoin", "adjoinH", "adjoinF")},
    **{verb: f"{verb} NAME PLACE; {PLACES}" for verb in ("move", "moveprune")},
    "insert": f"insert NAME PLACE, or insert TREE PLACE; {PLACES}",
    "excise": "excise TOP LOW; for one node, give its name twice",
    "relabel": "relabel NAME LABEL, relabel NAME /label/, or relabel NAME /regex/text/",
    "replace": "replace NAME NAME, or replace NAME TREE...",
    "createSubtree": "createSubtree LABEL FIRST LAST, where LAST may be left out",
    "if": "if exists NAME OPERATION, or if not exists NAME OPERATION",
}
NODE = re.compile(r"(?P<label>(?:\\.|[^\\]|\\$)*?)(?:=(?P<name>[^=\\]+?)(?<!=@))?(?P<foot>@)?")


def parse_edits(line: Located) -> tuple[e.Edit, ...]:
    try:
        edits: tuple[e.Edit, ...] = _EditBuilder(line).transform(_parser().parse(line))
    except VisitError as error:
        raise error.orig_exc from None
    except UnexpectedInput as error:
        is_short = getattr(getattr(error, "token", None), "type", "") == "$END"
        fault = len(line.rstrip()) if is_short else error.pos_in_stream or 0
        problem = "it ends too soon" if is_short else f"unexpected `{line[fault:].split()[0][:20]}`"
        raise line.source.error(line.offset + fault, problem, _hint(line, fault)) from None
    return edits


def _hint(line: str, fault: int) -> str:
    word = re.match(r"\w*", line[fault:])
    if not re.search(r"(?:^|\[|exists\s+\S+)\s*$", line[:fault]):
        verbs = [own for own in re.findall(r"\w+", line[:fault]) if own in USAGE]
        if verbs and not (word and word[0] in USAGE):
            return f"write {USAGE[verbs[-1]]}"
        return "several operations on a line each go in square brackets: [delete a] [delete b]"
    return suggest(word[0] if word else "", USAGE, f"the operations are {', '.join(USAGE)}")


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text)


@v_args(inline=True)
class _EditBuilder(Transformer_NonRecursive[Token, Any]):
    """One method for each rule of the grammar."""

    def __init__(self, line: Located) -> None:
        super().__init__()
        self._line = line

    def __default_token__(self, token: Token) -> Located:
        return Located.at(token, self._line.source, self._line.offset + (token.start_pos or 0))

    def _shallow(self, term: Term) -> Term:
        if term.depth > limits.PATTERN_NESTING:
            raise error_at(self._line, TOO_DEEP)
        return term

    def edits(self, *edits: e.Edit) -> tuple[e.Edit, ...]:
        return edits

    def edit(self, verb: Located, *arguments: Any) -> Term:
        for tree in (own for own in arguments if isinstance(own, e.NewTree)):
            feet = sum(node.is_foot for node, _ in tree.preorder())
            needs_foot = verb.startswith("adjoin") or (verb == "createSubtree" and tree.children)
            if feet > 1 or (needs_foot and not feet):
                hint = r"the foot is the leaf that ends in @, as in (VP (RB not) VP@); \@ is plain"
                raise error_at(verb, f"this tree has {'two feet' if feet else 'no foot'}", hint)
        return e.Operation(verb, arguments)

    def conditional(self, negated: str | None, name: str, edits: tuple[e.Edit, ...]) -> Term:
        return self._shallow(e.IfExists(name, bool(negated), edits))

    def place(self, relation: Located, name: Located) -> Term:
        if relation[0] == "$":
            return e.Position(relation, name)
        # Published scripts write `>0` for the first child.
        number = min(count(relation.lstrip(">-")), limits.CHILD_NUMBER)
        return e.Position(">", name, (-number if "-" in relation else number) or 1)

    def new_label(self, word: Located) -> Term:
        if word[0] == "/":
            raise error_at(word, "this label cannot be read", f"write {USAGE['relabel']}")
        return e.NewLabel(_unescaped(word))

    def fenced(self, text: Located) -> Term:
        return e.NewLabel(_unescaped(text[1:-1]))

    def substitution(self, written: Located) -> Term:
        source, text = map(written.rewritten, re.findall(r"((?:\\.|[^/\\])*)/", written[1:]))
        regex = compiled(source)
        for own in e.IN_REPLACEMENT.finditer(text):
            if own["lone"]:
                raise error_at(written, "a $ in the new text needs a number", r"\$ is a plain $")
            if int((own["number"] or "0")[0]) > regex.groups or (
                own["group"] and own["group"] not in regex.groupindex
            ):
                raise error_at(written, f"the regex has no group {own[0]}")
        return e.NewLabel(text, source)

    def name_or_leaf(self, word: Located) -> Term | str:
        return word if re.fullmatch(r"[^\W\d_]\w*", word) else self.leaf(word)

    def leaf(self, word: Located) -> e.NewTree:
        found = NODE.fullmatch(word)
        assert found
        return e.NewTree(_unescaped(found["label"]), found["name"], bool(found["foot"]))

    def tree(self, *parts: Located | e.NewTree) -> Term:
        nodes = [self.leaf(own) if isinstance(own, str) else own for own in parts]
        top = nodes.pop(0) if isinstance(parts[0], str) else e.NewTree("")
        if top.is_foot and nodes:  # Only a leaf can be the foot.
            top = top.but(label=top.label + "@", is_foot=False)
        return self._shallow(top.but(children=tuple(nodes)))


@cache
def _parser() -> Lark:
    return lalr_parser((GRAMMARS / "edits.lark").read_text("utf-8"), "edits")
