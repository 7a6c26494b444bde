"""A pattern file, loaded: names resolved, imports followed, everything checked."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from vpematch.language.edits import Edit
from vpematch.language.expressions import Expression
from vpematch.language.patterns import Query


class Example(NamedTuple):
    matches: bool
    """True for `yes`, false for `no`."""
    tree: str
    line: int
    after: str | None = None
    """What the rule's edits must make of it."""


@dataclass(frozen=True, eq=False)
class Rule:
    name: str
    query: Query
    description: str = ""
    emits: Mapping[str, Expression] = field(default_factory=dict)
    """By the name after which each is listed: `name = ...`, or else its own text."""
    kinds: Mapping[str, str] = field(default_factory=dict)
    """The type of each."""
    captures: tuple[str, ...] = ()
    """The names that the pattern declares."""
    examples: tuple[Example, ...] = ()
    file: str = ""
    line: int = 1
    edits: tuple[Edit, ...] = ()

    @property
    def given(self) -> frozenset[str]:
        """The candidate's captures that it uses; such a rule cannot run without a candidate."""
        return self.query.given

    @property
    def view(self) -> str | None:
        return self.query.view

    @property
    def reach(self) -> int:
        return self.query.reach + max((value.reach for value in self.emits.values()), default=0)


@dataclass(frozen=True, eq=False, kw_only=True)
class Program:
    """Plain rules or, with `candidates` or `group`, one stage of a pack."""

    name: str
    """The file's name without `.vpm`; the folder's for `pack.vpm`."""
    path: Path | None
    rules: Mapping[str, Rule]
    """Its own and those of its imports, in order, without candidates, tallies and `_helpers`."""
    checked: tuple[Rule, ...] = ()
    """Every rule, those left out of `rules` included, for `check`."""
    emits: Mapping[str, Expression] = field(default_factory=dict)
    """`feature` lines: columns that belong to no rule."""
    tallies: Mapping[str, Rule] = field(default_factory=dict)
    """Rules whose emitted values are counted over the corpus, for `frequency` and `llr`."""
    candidates: Rule | None = None
    """Each way of matching with other captures is a candidate; those of one node are rivals."""
    verdict: Expression | None = None
    gold: Mapping[str, Expression] = field(default_factory=dict)
    """Gold columns, each with the value that a right candidate gives it."""
    reports: Mapping[str, Expression] = field(default_factory=dict)
    """Fields to add to the output."""
    group: Mapping[str, Expression] = field(default_factory=dict)
    """For a stage that judges types: the values that make one."""
    measures: Mapping[str, Expression] = field(default_factory=dict)
    """Numbers that are worked out from a row of `--per`, whose columns they name."""
    settings: Mapping[str, float | str] = field(default_factory=dict)
    """`set` lines, for the learner."""
    stages: tuple[Program, ...] = ()
    """`then` lines: later stages, which are given this one's candidates and their captures."""
    lead: int = 0
    """How many earlier sentences its gold and its neural pass may use.

    Working it out in another way would change the text that stored neural models see.
    """
    kinds: Mapping[str, str] = field(default_factory=dict)
    """The type of each field that it and its later stages report."""
    parent: Program | None = None
    """The stage whose `then` line names it, with just the later stages that come before it."""
    needs: tuple[Rule, ...] = ()
    """`needs` lines: rules that say what the input must have. They are not among `rules`."""
    files: tuple[Path, ...] = ()
    """Every file that was read to load it: its own, imports, word lists, and later stages'."""
    text: str = ""
    folder: Path | None = None
    """Its own text, and where its imports were looked for."""
    edition: int = 0
    """Which edition of the bundled files it was loaded with."""
    reloaded: Callable[[int], Program] | None = None
    """Loads it with another edition. None if it reads no bundled file."""

    def all_stages(self) -> Iterator[Program]:
        """Itself and its later stages, in the order in which they run."""
        yield self
        for stage in self.stages:
            yield from stage.all_stages()
