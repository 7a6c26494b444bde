"""Bracket templates, such as `(VP (-NONE- *?*) ...)`, as ordinary patterns."""

import re
from collections.abc import Sequence

from vpematch.language import patterns as p
from vpematch.language.regexes import compiled
from vpematch.language.source import Located, error_at

GAP = p.Repeat(p.UNIT, 0, None, True)


def template(label: Located, children: Sequence[p.Node | Located]) -> p.Node:
    if label == "...":
        raise error_at(label, "`...` stands for children, not for a label", "write _ for any label")
    steps = [GAP if child == "..." else p.Step(_child(child)) for child in children]
    # The plain `<` conditions let the search start from the rarest child.
    needed = [p.Relation("<", step.node) for step in steps if isinstance(step, p.Step)]
    first_come = [p.Not(p.Not(child)) for child in needed if not child.declares]
    exactly = p.Sequence("<", p.Run((*steps, p.Edge())))
    return _node(label, phrase=True).but(constraint=p.all_of(*first_come, exactly))


def _child(child: p.Node | Located) -> p.Node:
    return child if isinstance(child, p.Node) else _node(child, phrase=False)


def _node(atom: Located, phrase: bool) -> p.Node:
    named = re.fullmatch(r"(.+)=([^\W\d]\w*)", atom)
    text, name = (named[1], atom.rewritten(named[2])) if named else (str(atom), None)
    test: p.Test
    if text == "_":
        test = p.AnyLabel()
    elif re.fullmatch(r"%[^\W\d]\w*", text):
        test = p.Reference(atom.rewritten(text[1:]))
    elif re.fullmatch("/.+/", text):
        test = p.Regex(atom.rewritten(text[1:-1]))
        compiled(test.source)
    else:
        # A phrase written without function tags fits with any.
        basic = phrase and bool(re.fullmatch(r"[^\W_]+(\|[^\W_]+)*", text))
        labels = p.Labels(frozenset(filter(None, text.split("|"))) or frozenset([text]))
        return p.Node(p.Description(labels, False, basic), name)
    return p.Node(p.Description(test), name)
