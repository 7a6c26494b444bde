"""Dependency trees to Penn-style phrases.

Each scheme's table first rewrites its own constructions into common roles, with function words as
heads. grammars/phrases.toml then builds the phrases. No two schemes use one label in conflicting
ways, so every table is applied and the scheme need not be known.
"""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, only
from vpematch.corpus.ancestors import climb
from vpematch.corpus.governors import with_one_root
from vpematch.corpus.labels import (
    constant,
    extracted,
    filled,
    masked,
    otherwise,
    overlay,
    passing,
    without,
)
from vpematch.corpus.schema import WordTable
from vpematch.corpus.shard import Shard
from vpematch.corpus.spans import NO_TAG, Phrases, from_phrases
from vpematch.corpus.strings import Strings
from vpematch.corpus.tables import load_table
from vpematch.once import once
from vpematch.readers.dependencies.conditions import Facts
from vpematch.readers.dependencies.phrases import build_phrases

TABLES = ("dependencies-tiger", "dependencies-ud", "dependencies-spacy", "phrases")
WORDS_PER_UNKNOWN = 4
"""A sentence is converted if at most one word in so many has an unknown relation."""
FOREIGN = "sentences kept flat, as their relations are not those of UD, TIGER or spaCy's English"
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

    @once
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
        for table in map(load_table, TABLES):
            for step in table["step"]:
                facts = _take_step(facts, step)
        roots = Phrases.roots(ROOT, self.tree_word_start)
        return Phrases.join([roots, build_phrases(facts, self.tree_word_start)])

    def shard(self, phrases: Phrases, with_trees: "Ints | None" = None) -> Shard:
        """`with_trees` are the sentences whose phrases did not come from their dependencies."""
        shard = from_phrases(self.words, self.tags, phrases, self.tree_word_start, self.file_start)
        shard.word_table = self.table
        flat = self.is_foreign.sum() - (
            0 if with_trees is None else self.is_foreign[with_trees].sum()
        )
        shard.notes = {FOREIGN: int(flat)} if flat else {}
        return shard

    @once
    def roles(self) -> Strings:
        """Missing where a word has no relation, or one that no table knows."""
        return without((self.table.dep or Strings.missing(len(self.words))).map(_role), "")

    @once
    def is_foreign(self) -> Mask:
        """The sentences with so many unknown relations that any phrases would be guesses."""
        sizes = np.diff(self.tree_word_start)
        is_unknown = (self.roles.codes == NONE) & (self.governor > 0)
        foreign: Mask = (
            np.bincount(self.sentence, is_unknown, len(sizes)) * WORDS_PER_UNKNOWN > sizes
        )
        return foreign


def universal_relation(dep: str) -> str:
    """The nearest relation of Universal Dependencies, for a word that is not the root."""
    universal = load_table("dependencies-ud")["relations"].split()
    if re.fullmatch("[a-z]+(:[a-z]+)?", dep) and dep.partition(":")[0] in universal:
        return dep
    return str(next((nearest for own, nearest in _entries("universal") if own == dep), "dep"))


def _role(dep: str) -> str:
    return _roles().get(dep.lower()) or _roles().get(dep.lower().partition(":")[0], "")


@cache
def _roles() -> dict[str, str]:
    return {dep: role for role, deps in _entries("roles") for dep in deps}


@cache
def _entries(section: str) -> list[tuple[str, Any]]:
    """Of all the tables, in order."""
    return [entry for name in TABLES for entry in load_table(name).get(section, {}).items()]


def best_tags(xpos: Strings, upos: Strings) -> Strings:
    return filled(otherwise(xpos, upos), NO_TAG).compact()


def _first_facts(parsed: Parsed) -> Facts:
    tags = load_table("phrases")["tags"]
    is_parsed = (parsed.governor != NONE) & ~parsed.is_foreign.take(parsed.sentence)
    is_penn = passing(parsed.tags, set(tags["penn"].split()).__contains__)
    feats = parsed.table.feats or Strings.missing(len(parsed.words))
    columns = {
        "word": parsed.words.map(str.lower),
        "tag": _penn_tags(parsed, is_penn, tags["upos"]),
        "role": filled(masked(filled(parsed.roles, "dep"), is_parsed), "none"),
        "pronoun": extracted(masked(feats, ~is_penn), r"(?:^|\|)PronType=([^|]*)"),
    }
    head = with_one_root(only(parsed.head, is_parsed), parsed.sentence)
    return Facts(head, parsed.sentence, columns, dict(_entries("conditions")))


def _penn_tags(parsed: Parsed, is_penn: Mask, nearest: dict[str, str]) -> Strings:
    """The tag if it is one of Penn's, else the nearest to the word's universal tag."""
    foreign = (~is_penn).nonzero()[0]
    universal = (parsed.table.upos or Strings.missing(0)).take(foreign)
    return overlay(parsed.tags, foreign, universal.map(lambda tag: nearest.get(tag, "FW")))


def _take_step(facts: Facts, step: dict[str, Any]) -> Facts:
    if "roles" in step:
        roles = facts.choose(step["roles"])
        changed = (roles.codes >= 0).nonzero()[0]
        if not len(changed):
            return facts
        return facts.changed(role=overlay(facts.columns["role"], changed, roles.take(changed)))
    if "lift" in step:
        return _lift(facts, step)
    for _ in range(step.get("times", 1)):
        facts = _promote(facts, step)
    return facts


def _lift(facts: Facts, step: dict[str, Any]) -> Facts:
    """Hang words from their head's head; a chain of them all go to the top of the chain."""
    lifted = facts.where(step["lift"], "!root !head.root")
    if not lifted.any():
        return facts
    top = climb(facts.head, lifted)
    return facts.changed(np.where(lifted, facts.head.take(top), facts.head))


def _promote(facts: Facts, step: dict[str, Any]) -> Facts:
    """Make a function word the head of its head, taking its role and outer children."""
    wanted = facts.where(step["promote"], "!root")
    if not wanted.any():
        return facts
    risers = (
        wanted & ~facts.reached("child", wanted) & ~facts.reached("earlier", wanted)
    ).nonzero()[0]
    fallers = facts.head.take(risers)
    riser_over = np.full(len(facts.head) + 1, NONE)
    riser_over[fallers] = risers
    rival = riser_over.take(facts.head)
    is_beyond = (facts.words < rival) == (rival < facts.head)
    moves = (rival >= 0) & (is_beyond | facts.where(step["takes"]))
    head = np.where(moves, rival, facts.head)
    head[risers], head[fallers] = head.take(fallers), risers
    role = facts.columns["role"]
    new_roles = Strings.join([role.take(fallers), constant(step["becomes"], len(fallers))])
    return facts.changed(head, role=overlay(role, np.concatenate([risers, fallers]), new_roles))
