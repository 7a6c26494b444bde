"""The fingerprint in a model of format 1, which was one digest of a stage's terms.

It spelt each term by the names of its class and fields. Those names stand here as data, so
the classes themselves are free to change.
"""

from hashlib import sha256
from itertools import zip_longest

from vpematch.language import expressions as e
from vpematch.language import patterns as p
from vpematch.language.program import Program
from vpematch.language.term import Term

SPELLINGS: dict[type[Term], str] = {
    p.AnyLabel: "AnyLabel",
    p.Root: "Root",
    p.Labels: "Labels members",
    p.Regex: "Regex source",
    p.Words: "Words members",
    p.Attribute: "Attribute name test",
    p.BackReference: "BackReference name by_label",
    p.Query: "Query pattern view where given",
    p.Variable: "Variable group name",
    p.Description: "Description test negated basic variables",
    p.All: "All items",
    p.Either: "Either items",
    p.Not: "Not item",
    p.Maybe: "Maybe item",
    p.Relation: "Relation operator target number via",
    p.Node: "Node description name constraint",
    p.Step: "Step node unit",
    p.Run: "Run items",
    p.Choice: "Choice items",
    p.Repeat: "Repeat item least most lazy",
    p.Bounded: "Bounded item words",
    p.Look: "Look item negated",
    p.Edge: "Edge",
    p.Sequence: "Sequence operator body skipping",
    e.Constant: "Constant value",
    e.Name: "Name name",
    e.Call: "Call function arguments",
    p.Fits: "Fits value test",
}
"""A class's name then, and its fields' names in order."""


def fingerprint(stage: Program) -> str:
    known: dict[int, str] = {}

    def written(value: object) -> str:
        if isinstance(value, Term):
            if id(value) not in known:
                name, *fields = SPELLINGS.get(type(value), "?").split()
                # A field was left out while it had its default, so new ones may be added.
                stated = {
                    then: getattr(value, now)
                    for then, now in zip_longest(fields, value._fields, fillvalue="?")
                    if getattr(value, now) != getattr(type(value), now, ...)
                }
                known[id(value)] = sha256((name + written(stated)).encode()).hexdigest()[:24]
            return known[id(value)]
        if isinstance(value, dict):
            return written([(key, value[key]) for key in sorted(value)])
        if isinstance(value, frozenset):
            return repr(sorted(value))
        if isinstance(value, tuple | list):
            return f"({','.join(map(written, value))})"
        return repr(value)

    rules = {**stage.rules, **stage.tallies}
    candidates = stage.candidates and (stage.candidates.query, stage.candidates.emits)
    columns = {name: (rule.query, rule.emits) for name, rule in rules.items()}
    text = written((candidates, columns, stage.emits, stage.group))
    return sha256(text.encode()).hexdigest()[:16]
