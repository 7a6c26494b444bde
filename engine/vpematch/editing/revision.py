"""Rules that edit, on one shard: from its text to the changes in that text."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from vpematch.arrays import Ints
from vpematch.corpus.metadata import file_names, ids
from vpematch.corpus.shard import Shard
from vpematch.editing.brackets import tree_changes
from vpematch.editing.editor import EditFault
from vpematch.editing.forest import Forest
from vpematch.editing.loop import D, RuleLoop
from vpematch.errors import LimitError, VpematchError
from vpematch.language.program import Rule
from vpematch.readers.base import FileText
from vpematch.readers.source import Change

if TYPE_CHECKING:
    from vpematch.match.expressions.tallies import Tally


class Revised(NamedTuple):
    """One shard's outcome."""

    files: list[tuple[str, FileText, list[Change]]]
    matches: list[int]
    """For each rule."""
    notes: Counter[str]


class Revision(NamedTuple):
    rules: Sequence[tuple[Rule, Mapping[str, "Tally"] | None]]
    needing_phrases: Set[Rule]
    """The rules that can tell the phrases that are made from dependencies."""

    def __call__(self, shard: Shard) -> Revised:
        matches: list[Ints] = []
        notes = Counter(shard.notes)
        try:
            is_conllu = any(text.format == "conllu" for text in shard.texts)
            changes = (
                self._words(shard, matches, notes) if is_conllu else self._trees(shard, matches)
            )
        except EditFault as fault:
            rule = self.rules[len(matches)][0] if len(matches) < len(self.rules) else None
            raise _error(shard, fault.tree, rule, fault.problem) from None
        files = list(zip(shard.files, shard.texts, changes, strict=True))
        return Revised(files, [int(own.sum()) for own in matches], notes)

    def _run(self, draft: D, matches: list[Ints]) -> D:
        for rule, tallies in self.rules:
            loop = RuleLoop(draft, rule, tallies)
            try:
                draft = loop.run()
            except LimitError as error:
                raise LimitError(f"{rule.file}:{rule.line}: {error}") from None
            matches.append(loop.matches)
        return draft

    def _trees(self, shard: Shard, matches: list[Ints]) -> list[list[Change]]:
        old = Forest.of(shard)
        new, trees = self._run(old, matches), np.flatnonzero(sum(matches))
        return tree_changes(old, new, trees) if len(trees) else [[] for _ in shard.files]

    def _words(self, shard: Shard, matches: list[Ints], notes: Counter[str]) -> list[list[Change]]:
        from vpematch.editing.conllu import EditedSentences
        from vpematch.editing.following import follow_edits
        from vpematch.editing.word_lines import WordLines

        lines = WordLines(shard, self.needing_phrases)
        draft = self._run(EditedSentences(lines, np.arange(shard.tree_count), {}), matches)
        # One rule may make a new root, and leave the old one to the next.
        for tree, rule in sorted(draft.rehung.items()):
            if (roots := lines.heads(tree).count("0")) > 1:
                raise _error(shard, tree, rule, f"the result is no tree: it has {roots} roots")
        notes.update(follow_edits(lines))
        return lines.changes()


def _error(shard: Shard, tree: int, rule: Rule | None, problem: str) -> VpematchError:
    trees = np.array([tree])
    [file], [own_id] = file_names(shard, trees).tolist(), ids(shard, trees)["sentence_id"].tolist()
    place = f"tree {shard.sentence_of[tree]}{f' ({own_id})' * bool(own_id)} of {file}"
    if rule is None:
        return VpematchError(f"{place}: {problem}")
    written = f"{rule.file}:{rule.line}"
    called = "this rule" if rule.name == written else f"rule {rule.name}"
    return VpematchError(f"{written}: {called}, in {place}: {problem}")
