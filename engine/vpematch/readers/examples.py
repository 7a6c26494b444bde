"""The trees of `yes` and `no` lines, in which a word may be followed by what else is known of it.

(S (PRP It 2:nsubj Case=Nom) (VBD rained 0:root lemma=rain))
"""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from vpematch.arrays import NONE
from vpematch.corpus.labels import without
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.errors import InputError
from vpematch.readers.base import ReadOptions
from vpematch.readers.formats import read_text

NAMED = ("lemma", "upos", "second_tag")
ARC = re.compile(r"(\d{1,4}):([^\W\d][^\s()]*)")
NOTE = rf"{ARC.pattern}|(?:{'|'.join(NAMED)}|[A-Z]\w*)=[^\s()]+"
ANNOTATED = re.compile(rf"(\(\s*[^\s()]+\s+[^\s()]+)((?:\s+(?:{NOTE}))+)(?=\s*\))")
ATOM = re.compile(r"(\(\s*)?[^\s()]+")


def read_example(text: str) -> Shard:
    """A tree, or rows of CoNLL-U in quotes."""
    if text.startswith('"'):
        return read_text(text.strip('"'), ReadOptions("conllu"), "example")
    shard = read_text(ANNOTATED.sub(r"\1", text), ReadOptions("brackets"), "example")
    notes: dict[int, list[str]] = {}
    for found in ANNOTATED.finditer(text):
        before = ANNOTATED.sub(r"\1", text[: found.start()]) + found[1]
        notes[sum(not atom[1] for atom in ATOM.finditer(before)) - 1] = found[2].split()
    if not notes:
        return shard
    leaves = shard.leaves_before.take(shard.words).tolist()
    cells = [_cells(notes.get(leaf, [])) for leaf in leaves]
    governor = np.array([int(own.get("governor", NONE)) for own in cells])
    if (governor > len(cells)).any() or (governor == np.arange(1, len(cells) + 1)).any():
        raise InputError("an arc must come from another word of the example, or from 0")

    def column(name: str) -> Strings:
        return without(Strings.of(own.get(name, "") for own in cells), "")

    columns: dict[str, Any] = {name: column(name) for name in (*NAMED, "dep", "feats")}
    return replace(shard, word_table=replace(shard.word_table, governor=governor, **columns))


def _cells(notes: list[str]) -> dict[str, str]:
    cells, features = dict[str, str](), []
    for note in notes:
        name, _, value = note.partition("=")
        if arc := ARC.fullmatch(note):
            cells |= {"governor": arc[1], "dep": arc[2]}
        elif name in NAMED:
            cells[name] = value
        else:
            features.append(note)
    return cells | {"feats": "|".join(features)}


def example_text(shard: Shard, tree: int, flat: bool, is_wanted: Callable[[str, str], bool]) -> str:
    """One sentence, with the attributes and values that are wanted. If `flat`, just its words."""
    table, words = shard.word_table, np.arange(*shard.tree_word_start[tree : tree + 2])
    own = {name: getattr(table, name) or Strings.missing(0) for name in (*NAMED, "dep", "feats")}
    values = {name: column.take(words).tolist() for name, column in own.items()}
    forms = shard.forms.take(words).tolist()

    def notes(word: int) -> list[str]:
        at, pairs = word - int(words[0]), []
        pairs += [(name, values[name][at]) for name in NAMED]
        pairs = [pair for pair in pairs if pair != ("lemma", forms[at].lower())]
        pairs += [
            pair.partition("=")[::2] for pair in values["feats"][at].split("|") if "=" in pair
        ]
        written = [f"{name}={value}" for name, value in pairs if is_wanted(name, value)]
        if table.governor is not None and is_wanted("dep", values["dep"][at]):
            written.insert(0, f"{table.governor[word]}:{values['dep'][at]}")
        return [note for note in written if re.fullmatch(NOTE, note)]

    def node(at: int) -> str:
        label = shard.label.vocabulary[shard.label.codes[at]]
        label = re.sub(r"\s", "_", label.replace("(", "-LRB-").replace(")", "-RRB-"))
        if shard.is_leaf[at]:
            has_notes = shard.is_word[at] and shard.end[at - 1] == at + 1
            return " ".join([label, *(notes(int(shard.words_before[at])) if has_notes else ())])
        children = np.flatnonzero(shard.parent[at : shard.end[at]] == at) + at
        return f"({label} {' '.join(map(node, children.tolist()))})"

    if flat:
        return f"(S {' '.join(map(node, shard.parent.take(shard.words.take(words)).tolist()))})"
    return node(int(shard.tree_start[tree]))
