"""Dependency trees to Penn-style phrases.

Each scheme's table first rewrites its own constructions into common roles, with function words as
heads. grammars/phrases.toml then builds the phrases. No two schemes use one label in conflicting
ways, so every table is applied and the scheme need not be known.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from vpematch.arrays import NONE, Ints, run_starts
from vpematch.corpus.ancestors import climb
from vpematch.corpus.labels import filled, masked, overlay, passing
from vpematch.corpus.schema import WordTable
from vpematch.corpus.shard import Shard
from vpematch.corpus.spans import NO_TAG, Phrases, from_phrases
from vpematch.corpus.strings import Strings
from vpematch.corpus.tables import load_table
from vpematch.readers.dependencies.conditions import Facts
from vpematch.readers.dependencies.phrases import build_phrases

SCHEMES = ("dependencies-ud", "dependencies-spacy")
ROOT = "ROOT"


@dataclass
class Parsed:
    """Sentences with dependencies, a row for each word."""

    words: Strings
    tags: Strings
    table: WordTable
    """Its governors form no circle."""
    tree_word_start: Ints
    file_start: Ints

    @property
    def sentence(self) -> Ints:
        sizes = np.diff(self.tree_word_start)
        return np.repeat(np.arange(len(sizes)), sizes)

    @property
    def governor(self) -> Ints:
        assert self.table.governor is not None
        return self.table.governor

    @property
    def head(self) -> Ints:
        first = self.tree_word_start.take(self.sentence).astype(np.intp)
        return np.where(self.governor > 0, first + self.governor - 1, NONE)

    def phrases(self) -> Phrases:
        facts = _first_facts(self)
        for table in (*SCHEMES, "phrases"):
            for step in load_table(table)["step"]:
                facts = _take_step(facts, step)
        roots = Phrases.roots(ROOT, self.tree_word_start)
        return Phrases.join([roots, build_phrases(facts, self.tree_word_start)])

    def shard(self, phrases: Phrases) -> Shard:
        shard = from_phrases(self.words, self.tags, phrases, self.tree_word_start, self.file_start)
        shard.word_table = self.table
        return shard


def best_tags(xpos: Strings, upos: Strings) -> Strings:
    lacking = np.flatnonzero(xpos.codes == NONE)
    return filled(overlay(xpos, lacking, upos.take(lacking)), NO_TAG).compact()


def _first_facts(parsed: Parsed) -> Facts:
    tables = [load_table(name) for name in (*SCHEMES, "phrases")]
    roles = {dep: role for table in tables for role, deps in table["roles"].items() for dep in deps}
    deps = filled(parsed.table.dep or Strings.missing(len(parsed.words)), "dep").map(str.lower)
    role = deps.map(lambda dep: roles.get(dep) or roles.get(dep.partition(":")[0], "dep"))
    columns = {
        "word": parsed.words.map(str.lower),
        "tag": _penn_tags(parsed, tables[-1]["tags"]),
        "role": filled(masked(role, parsed.governor != NONE), "none"),
    }
    named = {name: tests for table in tables for name, tests in table["conditions"].items()}
    sentence = parsed.sentence
    return Facts(_with_one_root(parsed.head, sentence), sentence, columns, named)


def _penn_tags(parsed: Parsed, table: dict[str, Any]) -> Strings:
    """The tag if it is one of Penn's, else the nearest to the word's universal tag."""
    foreign = np.flatnonzero(~passing(parsed.tags, set(table["penn"].split()).__contains__))
    universal = (parsed.table.upos or Strings.missing(0)).take(foreign)
    return overlay(parsed.tags, foreign, universal.map(lambda tag: table["upos"].get(tag, "FW")))


def _with_one_root(head: Ints, sentence: Ints) -> Ints:
    roots = np.flatnonzero(head < 0)
    is_first = run_starts(sentence.take(roots))
    head[roots] = np.where(is_first, NONE, roots[is_first].take(np.cumsum(is_first) - 1))
    return head


def _take_step(facts: Facts, step: dict[str, Any]) -> Facts:
    if "roles" in step:
        roles = facts.choose(step["roles"])
        changed = np.flatnonzero(roles.codes >= 0)
        return facts.changed(role=overlay(facts.columns["role"], changed, roles.take(changed)))
    if "lift" in step:
        return _lift(facts, step)
    for _ in range(step.get("times", 1)):
        facts = _promote(facts, step)
    return facts


def _lift(facts: Facts, step: dict[str, Any]) -> Facts:
    """Hang words from their head's head; a chain of them all go to the top of the chain."""
    lifted = facts.where_any(step["lift"]) & facts.where("!root !head.root")
    top = climb(facts.head, lifted)
    return facts.changed(np.where(lifted, facts.head.take(top), facts.head))


def _promote(facts: Facts, step: dict[str, Any]) -> Facts:
    """Make a function word the head of its head, taking its role and outer children."""
    wanted = facts.where_any(step["promote"]) & facts.where("!root")
    risers = np.flatnonzero(
        wanted & ~facts.reached("child", wanted) & ~facts.reached("earlier", wanted)
    )
    if not len(risers):
        return facts
    fallers = facts.head.take(risers)
    riser_over = np.full(len(facts.head) + 1, NONE)
    riser_over[fallers] = risers
    rival = riser_over.take(facts.head)
    is_beyond = (facts.words < rival) == (rival < facts.head)
    moves = (rival >= 0) & (is_beyond | facts.where_any(step["takes"]))
    head = np.where(moves, rival, facts.head)
    head[risers], head[fallers] = head.take(fallers), risers
    role = facts.columns["role"]
    new_roles = Strings.join([role.take(fallers), Strings.of([step["becomes"]] * len(fallers))])
    return facts.changed(head, role=overlay(role, np.concatenate([risers, fallers]), new_roles))
