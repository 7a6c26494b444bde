"""Digests of all that a stage's model depends on, so that a stale model can be refused.

They are made of canonical text with every name replaced by its meaning. So comments, spacing and
the names of files, macros, word sets and helper rules make no difference.
"""

import json
from collections.abc import Iterable
from hashlib import sha256

from vpematch.corpus.tables import head_rules, load_table
from vpematch.language import patterns as p
from vpematch.language.expressions import Call, Constant, Expression, Name
from vpematch.language.printer import ATOM, Printer
from vpematch.language.program import Program
from vpematch.language.signatures import STATISTICS, SUPPLIED, WORD_STRINGS
from vpematch.language.term import Term
from vpematch.once import once_each

OF_THE_HEAD = (*WORD_STRINGS, "tag_margin", "head", "governor")
OWN_TABLES = {
    "lemma": "lemmas",
    "shared": "lemmas",
    "uninflect": "lemmas",
    "inflect": "inflections",
    "reworded": "spacing",
}
IMPLICIT = ("is_bound", "as_number")


@once_each
def fingerprints(stage: Program) -> dict[str, str]:
    """A digest for each column and for each thing that columns read, by what users call it."""
    parts = _Parts()
    for name, rule in stage.rules.items():
        parts.add(f"rule {name}", stage, [rule.query])
        for title, value in rule.emits.items():
            parts.add(f"emit {title} of {name}", stage, [rule.query, value])
    for keyword, fields in (("feature", stage.emits), ("group", stage.group)):
        for title, value in fields.items():
            parts.add(f"{keyword} {title}", stage, [value])
    earlier: Program | None = stage
    while earlier:
        which = "candidates" if earlier is stage else "earlier candidates"
        parts.add(which, earlier, [earlier.candidates.query] if earlier.candidates else [])
        earlier = earlier.parent
    for title, value in stage.gold.items() if stage.parent else ():
        parts.add(f"gold {title}", stage, [value])
    if stage.settings.get("verdict_vote") and not stage.group:
        parts.add("verdict", stage, [stage.verdict])
        parts.add("set verdict_vote", stage, [Constant(stage.settings["verdict_vote"])])
    if "threshold" in stage.settings:
        parts.add("set threshold", stage, [Constant(stage.settings["threshold"])])
    return parts.digests


def _digest(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]


class _Parts:
    def __init__(self) -> None:
        self.digests: dict[str, str] = {}
        self._printers: dict[Program, _Canonical] = {}

    def add(self, part: str, stage: Program, terms: Iterable[Term | None]) -> None:
        """Some terms of a stage, and whatever they are the first to read."""
        printer = self._printers.setdefault(stage, _Canonical())
        before = set(printer.reads)
        text = printer.joined("\n", filter(None, terms))
        self.digests[part] = _digest(self.digests.get(part, "") + text)
        for kind, name in sorted(printer.reads - before):
            if kind == "table":
                table = head_rules() if name == "heads" else load_table(name)
                self.digests[f"table of {name}"] = _digest(json.dumps(table, sort_keys=True))
            elif kind == "tally":
                tally = stage.tallies[name]
                self.add(f"tally {name}", stage, [tally.query, *tally.emits.values()])
            elif owner := _reporter(stage, name):
                self._add_report(name, owner, stage)

    def _add_report(self, name: str, owner: Program, reader: Program) -> None:
        value = owner.reports.get(name)
        if not value and name == "accepted":  # It is true of all that a later stage is fitted on.
            return
        is_outcome = not value or any(t == Name(n) for t in value.walk() for n in SUPPLIED)
        # In fitting, and where there is no model, verdicts decide the outcome and choose a rival.
        chosen = owner.candidates.query if owner.candidates else None
        decision = [chosen, owner.verdict] if is_outcome or owner is not reader.parent else []
        self.add(f"earlier report {name}", owner, [value, *decision])


def _reporter(stage: Program, name: str) -> Program | None:
    """The earlier stage that gives this one a value of that name."""
    if stage.parent is None or (stage.candidates and name in stage.candidates.captures):
        return None
    if name in SUPPLIED:
        return stage.parent
    earlier = [each for each in stage.parent.all_stages() if name in each.reports]
    return earlier[-1] if earlier else _reporter(stage.parent, name)


class _Canonical(Printer):
    """It writes a rule or a word set as its digest, and notes what lies outside the text."""

    def __init__(self) -> None:
        self.reads: set[tuple[str, str]] = set()
        self._known: dict[Term, str] = {}

    def pattern(self, term: Term) -> str:
        if (text := self._known.get(term)) is None:
            text = self._known[term] = self._pattern(term)
        return text

    def _pattern(self, term: Term) -> str:
        match term:
            case p.Query() | p.Words():
                return f"%{_digest(self._definition(term))}"
            case p.Relation() if term.operator.endswith("#"):
                self.reads.add(("table", "heads"))
            case p.Attribute(name="lemma"):
                self.reads.add(("table", "lemmas"))
        return super().pattern(term)

    def _definition(self, term: p.Query | p.Words) -> str:
        if isinstance(term, p.Words):
            return "\n".join(["words", *sorted(term.members)])
        if term.view == "chunks":
            self.reads.add(("table", "chunks"))
        view = f"view {term.view}\n" if term.view else ""
        where = f"\nwhere {self.text(term.where)}" if term.where else ""
        return f"{view}match {self.text(term.pattern)}{where}"

    def expression(self, term: Expression) -> str:
        match term:
            case Name(name=name):
                self.reads.add(("value", name))
            case Call(function=function, arguments=(value,)) if function in IMPLICIT:
                return self.operand(value, ATOM)
            case Call(function=function, arguments=(first, *rest)):
                if function in STATISTICS and isinstance(first, Constant):
                    self.reads.add(("tally", str(first.value)))
                if function in OWN_TABLES:
                    self.reads.add(("table", OWN_TABLES[function]))
                # `x[0]` is the head of `x`.
                may_be_zero = not (rest and isinstance(rest[0], Constant) and rest[0].value)
                if function in OF_THE_HEAD or (function == "neighbour" and may_be_zero):
                    self.reads.add(("table", "heads"))
        return super().expression(term)
