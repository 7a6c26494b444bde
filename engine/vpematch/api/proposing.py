"""A pack with the lines that the search would add to it, and their counts and examples."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from vpematch.api.checking import fires_in
from vpematch.api.packs import Pack, load
from vpematch.arrays import Mask
from vpematch.errors import InputError
from vpematch.escapes import counted
from vpematch.induction.choosing import Selection
from vpematch.induction.drafting import (
    Drafter,
    DraftFeatures,
    DraftRule,
    settings_text,
    verdict_text,
    wrapped,
)
from vpematch.induction.illustrating import Illustration, Illustrator
from vpematch.induction.task import InductionTask
from vpematch.language.printer import printed
from vpematch.language.program import Rule
from vpematch.language.signatures import FUNCTIONS
from vpematch.language.syntax import ExampleLine
from vpematch.language.term import Term
from vpematch.learn.candidates import OUTCOME, PLACE
from vpematch.match.rows import Rows
from vpematch.readers.examples import read_example


class Proposal(NamedTuple):
    """A rule that the search found. `text` can be added to the pack as it stands.

    >>> pack = "rule wh\\n  match /^W(P|DT|RB)/\\ncandidates wh\\n"
    >>> [best] = vpematch.suggest(pack, vpematch.Corpus.sample().labelled("gold.tsv"), most=1)
    >>> list(vpematch.load(pack + best.text).rules) == [best.name]
    True
    """

    name: str
    description: str
    text: str
    pattern: str
    """For a search, with its word sets written out. It starts at the candidate."""
    gain: float
    """The percentage of the log loss that it removes on its own, by cross-validation."""
    right: int
    wrong: int
    """How many labelled candidates of each kind it fires on."""
    speaks_for: bool
    """False if it is evidence against a candidate."""
    yes: str | None
    no: str | None
    """A sentence in which it fires, and one in which it does not, with a candidate in stars."""


def drafter_for(pack: Pack | None) -> Drafter:
    """It keeps clear of every word in the pack's files, so no name can clash."""
    files = [file for file in pack.program.files if file.suffix == ".vpm"] if pack else []
    texts = [pack.program.text if pack else "", *(file.read_text("utf-8") for file in files)]
    return Drafter({*re.findall(r"\w+", " ".join(texts)), *FUNCTIONS, *PLACE, *OUTCOME})


@dataclass(frozen=True)
class Additions:
    verdict: list[DraftRule]
    rules: list[DraftRule]
    features: DraftFeatures
    settings: dict[str, float]

    @classmethod
    def of(cls, chosen: Selection, pack: Pack) -> Additions:
        drafter, own = drafter_for(pack), pack.program
        verdict, rules = ([drafter.rule(*rule) for rule in part] for part in chosen[:2])
        is_bare = not (own.rules or own.emits or own.settings)
        return cls(
            verdict, rules, drafter.features(chosen.features), chosen.settings if is_bare else {}
        )

    @property
    def every_rule(self) -> list[DraftRule]:
        return [*self.verdict, *self.rules, *self.features.rules]

    def text(self, written: Callable[[DraftRule], str] = DraftRule.text) -> str:
        parts = []
        if self.verdict:
            parts += [
                "# The verdict, which decides with --rules-only.\n" + verdict_text(self.verdict)
            ]
            parts += map(written, self.verdict)
        if self.rules:
            parts += ["# Further evidence, for the reranker to weigh.\n", *map(written, self.rules)]
        if self.features.gains:
            lines = "".join(f"{wrapped(line)}\n" for line in self.features.lines)
            parts += [f"# Facts from which the reranker learns words and tags.\n{lines}"]
            parts += map(written, self.features.rules)
        parts += [settings_text(self.settings)] if parts and self.settings else []
        return "".join(f"\n{part}" for part in parts)

    def added_to(self, pack: Pack) -> Pack:
        text = pack.program.text.rstrip("\n") + "\n" + self.text()
        return load(text, name=pack.name, folder=pack.program.folder, rules_only=True)


class Annotator:
    def __init__(self, task: InductionTask, pack: Pack) -> None:
        """`pack` has the rules, so the counts are of their text as it was written."""
        self.task, self.program = task, pack.program
        self._candidates = Rows(task.matcher.shard, task.nodes)
        self.illustrator = Illustrator(task.matcher.shard, task.nodes, task.right)

    def proposal(self, rule: DraftRule) -> Proposal:
        fires, _ = self.task.matcher.apply(self._loaded(rule), self._candidates)
        return self._proposal(rule, fires)

    def _loaded(self, draft: DraftRule) -> Rule:
        return next(own for own in self.program.checked if own.name == draft.name)

    def candidates(self, rule: DraftRule) -> str:
        """It fires on them all, and so has no `no` example."""
        return self._proposal(rule, np.ones(len(self.task.nodes), bool)).text

    def _proposal(self, rule: DraftRule, fires: Mask) -> Proposal:
        right, wrong = (int((fires & own).sum()) for own in (self.task.right, ~self.task.right))
        yes, no = (next(self._examples(rule, fires, wanted), None) for wanted in (True, False))
        counts = f"Fires on {right:,} right and {counted(wrong, 'wrong candidate')}."
        counts += f" Gain: {100 * rule.gain:.1f}%." if rule.gain else ""
        lines = [ExampleLine(word, own.tree) for word, own in (("yes", yes), ("no", no)) if own]
        return Proposal(
            rule.name,
            rule.description,
            rule.text(counts, lines),
            printed(rule.pattern),
            100 * rule.gain,
            right,
            wrong,
            rule.speaks_for,
            yes and yes.sentence,
            no and no.sentence,
        )

    def _examples(self, draft: DraftRule, fires: Mask, wanted: bool) -> Iterator[Illustration]:
        """Those that `check` passes."""
        rule, candidates = self._loaded(draft), self.program.candidates
        right = wanted == draft.speaks_for
        assert candidates
        terms: list[Term] = [rule.query, candidates.query]
        for own in self.illustrator.choices(fires, wanted, right, terms, draft.sees_phrases):
            with suppress(InputError):  # Some words cannot be written in brackets.
                passes = partial(fires_in, self.program, example=read_example(own.tree))
                if passes(candidates) and passes(rule) == wanted:
                    yield own
