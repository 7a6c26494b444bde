"""CoNLL-U under edit: cells change in the file's own lines, which are then read again."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vpematch import limits
from vpematch.arrays import NONE, Ints, end_to_end, marks
from vpematch.corpus.build import with_empty_trees
from vpematch.corpus.labels import overlay
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.editing.editor import EditFault, Editor
from vpematch.editing.word_lines import WordLines
from vpematch.language import edits as e
from vpematch.language.program import Rule
from vpematch.match.columns import as_text
from vpematch.match.matcher import Matcher
from vpematch.match.rows import Rows
from vpematch.readers.base import Block, ReadOptions
from vpematch.readers.dependencies import conllu
from vpematch.readers.dependencies.plus import BLANK, COLUMNS

MAY_HAVE_SPACES = ("FORM", "LEMMA", "MISC")


@dataclass(frozen=True)
class EditedSentences:
    """Some of a shard's sentences, in order."""

    lines: WordLines
    trees: Ints
    rehung: dict[int, Rule]
    """The sentences in which a head was set, each with the last rule that did so."""

    @property
    def sizes(self) -> Ints:
        return np.diff(self.lines.shard.tree_start).take(self.trees)

    @property
    def input_size(self) -> int:
        return len(self.lines.word_line)

    @property
    def patience(self) -> int:
        return limits.GROWING_ROUNDS_IN_CONLLU

    def made(self) -> Ints:
        return np.zeros_like(self.trees)

    def take(self, rows: Ints) -> "EditedSentences":
        return replace(self, trees=self.trees.take(rows))

    def updated(self, parts: Sequence["EditedSentences"]) -> "EditedSentences":
        return self

    def shard(self, rule: Rule) -> Shard:
        """The other sentences are empty, so that these keep their numbers, ids and metadata."""
        flat, whole = rule not in self.lines.needing_phrases, self.lines.whole
        if len(self.trees) < self.lines.shard.tree_count:
            return self._read(flat)
        if flat not in whole:
            whole[flat] = self._read(flat)
        return whole[flat]

    def _read(self, flat: bool) -> Shard:
        source = self.lines.shard
        trees = self.trees.compress(self.sizes > 0)
        blocks = []
        for file, own in enumerate(np.split(trees, trees.searchsorted(source.file_start[1:-1]))):
            text = "\n\n".join(map(self.lines.sentence, own.tolist()))
            opening = source.texts[file].block.opening
            blocks += [Block("", text, file_opening=opening)] * bool(text)
        shard = conllu.read(blocks, ReadOptions(skip_bad=True), flat)
        for tree in trees.compress(np.diff(shard.tree_start) == 0).tolist():
            raise EditFault(tree, "set: FEATS or DEPS would no longer be well formed")
        spaced = with_empty_trees(shard, marks(trees, source.tree_count)[:-1], source.file_start)
        own_columns = ("label", "parent", "end", "tree_start", "word_table")
        return replace(source, **{name: getattr(spaced, name) for name in own_columns})

    def origins(self, shard: Shard, nodes: Ints) -> Ints:
        """Each one's first word, since phrases change with the heads."""
        return self.lines.first_words(shard, nodes)

    def edited(self, rows: Ints, rule: Rule, matcher: Matcher, found: Rows) -> "EditedSentences":
        """These of its sentences, each with the edits made at its match."""
        own = self.take(rows)
        editor = WordEditor(own.trees, self.lines, matcher, found)
        editor.run(rule.edits, np.arange(len(rows)))
        for tree in editor.rehung:
            self.rehung[tree] = rule
            if _has_circle(self.lines.heads(tree)):
                raise EditFault(tree, "the result is no tree: its heads go round in a circle")
        return own

    def states(self) -> list[tuple[int, int, int]]:
        texts = map(self.lines.sentence, self.trees.tolist())
        return [(hash(text), len(text), 0) for text in texts]


class WordEditor(Editor):
    def __init__(self, trees: Ints, lines: WordLines, matcher: Matcher, found: Rows) -> None:
        names = {name: found.shard.original(nodes)[1] for name, nodes in found.captures.items()}
        super().__init__(trees, names, found.variables)
        self._lines, self._matcher, self._found = lines, matcher, found
        self._shard, self._label = matcher.shard, matcher.shard.label
        self.rehung: dict[int, None] = {}

    def labels(self, nodes: Ints) -> Strings:
        return self._label.take(nodes)

    def apply(self, edit: e.Operation | e.Assignment, rows: Ints) -> None:
        if isinstance(edit, e.Assignment):
            self._assign(edit, rows)
            return
        problem = "CoNLL-U has words and no phrases; use `set` in a pattern file, or relabel"
        self.refuse(rows, edit.verb != "relabel", problem)
        name, new = edit.arguments
        assert isinstance(name, str) and isinstance(new, e.NewLabel)
        nodes = self.named(name, rows)
        texts, which = self.new_labels(new, nodes, rows)
        labels, is_word = Strings.of(texts).take(which), self._shard.is_leaf.take(nodes)
        for column, own in (("FORM", np.flatnonzero(is_word)), ("TAG", np.flatnonzero(~is_word))):
            self._set(rows.take(own), nodes.take(own), column, "", labels.take(own).tolist())
        self._label = overlay(self._label, nodes, labels)

    def _assign(self, edit: e.Assignment, rows: Ints) -> None:
        """Target and value are those of the match, before any of its edits."""
        found = self._found
        target, value = (self._matcher.evaluate(own, found) for own in (edit.target, edit.value))
        assert isinstance(target, np.ndarray)
        nodes = found.shard.original(target)[1]
        rows = rows.compress(nodes.take(rows) != NONE)
        values = as_text(value, found.shard).take(rows).tolist("0" * (edit.column == "HEAD"))
        self.check_lengths(values, rows)
        self._set(rows, nodes.take(rows), edit.column, edit.key, values)

    def _set(self, rows: Ints, nodes: Ints, column: str, key: str, values: list[str]) -> None:
        shard, lines, trees = self._shard, self._lines, self.trees.take(rows)
        is_tag = end_to_end(shard.is_leaf[1:], False).take(nodes) & (shard.end[nodes] == nodes + 2)
        is_phrase = ~shard.is_leaf.take(nodes) & ~is_tag
        self.refuse(rows, is_phrase, "this node is a phrase, and only words have columns")
        own_lines = lines.word_line.take(lines.first_words(shard, nodes)).tolist()
        sizes = np.diff(shard.tree_word_start).take(trees).tolist()
        for row, line, value, size in zip(rows.tolist(), own_lines, values, sizes, strict=True):
            own, own_key = _column(lines, line, column, key)
            if problem := _fault(lines.layout(line), own, own_key, value, size):
                self.refuse(np.array([row]), True, problem)
            cell = _with_item(lines.get(line, own), own_key, value, own) if own_key else value
            lines.put(line, own, cell or BLANK)
        if column == "HEAD":
            self.rehung |= dict.fromkeys(trees.tolist())


def _column(lines: WordLines, line: int, column: str, key: str) -> tuple[str, str]:
    if column == "TAG":
        is_universal = lines.get(line, "XPOS") in ("", BLANK) and lines.get(line, "UPOS") != BLANK
        return "UPOS" if is_universal else "XPOS", ""
    # The further columns of CoNLL-U Plus are read as items of MISC.
    is_further = column == "MISC" and key not in COLUMNS and key in lines.layout(line)
    return (key, "") if is_further else (column, key)


def _fault(names: tuple[str, ...], column: str, key: str, value: str, size: int) -> str:
    if column not in names:
        return f"this file has no {column} column"
    if column == "HEAD" and not (value.isdecimal() and int(value) <= size):
        return f"the result is no tree: there is no word {value} to be the head"
    if column == "FORM" and not value:
        return "a word's form cannot be empty"
    spaces = r"^ | $|[^\S ]" if column in MAY_HAVE_SPACES or column not in COLUMNS else r"\s"
    if re.search(spaces + r"|\|" * bool(key), value):
        return f"{column} cannot hold {value!r}"
    return ""


def _with_item(cell: str, key: str, value: str, column: str) -> str:
    """No value removes the item. A new feature goes in its alphabetical place, as UD wants."""
    items = [] if cell in ("", BLANK) else cell.split("|")
    keys = [item.partition("=")[0] for item in items]
    new = [] if value in ("", BLANK) else [f"{key}={value}"]
    if key in keys:
        return "|".join([*items[: keys.index(key)], *new, *items[keys.index(key) + 1 :]])
    place = sum(own.lower() < key.lower() for own in keys) if column == "FEATS" else len(keys)
    return "|".join([*items[:place], *new, *items[place:]])


def _has_circle(heads: list[str]) -> bool:
    above = np.array([0, *(int(head) if head.isdecimal() else 0 for head in heads)])
    for _ in range(len(heads).bit_length()):
        above = above.take(above)
    return bool(above.any())
