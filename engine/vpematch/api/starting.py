"""The pack that induction starts from: the user's, or else a rule for the candidates."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vpematch.api.learning import matrix
from vpematch.api.packs import Pack, load
from vpematch.api.proposing import Annotator, drafter_for
from vpematch.arrays import Mask
from vpematch.corpus.categories import basic_category
from vpematch.errors import InputError
from vpematch.escapes import counted
from vpematch.induction.candidates import candidate_clues, covered, root_clue
from vpematch.induction.drafting import DraftRule
from vpematch.induction.evidence import Evidence
from vpematch.induction.places import Aspect, Clue
from vpematch.induction.task import InductionTask
from vpematch.induction.trials import same_sentences
from vpematch.language.printer import printed
from vpematch.learn.examples import Labelled
from vpematch.learn.folds import blocks

NAME = "induced"
EVERY_WORD = "rule any_word\n  match %word(/./)\ncandidates any_word\n"
BLOCKS = 10


class Start:
    def __init__(self, given: Pack | None, corpora: Sequence[Labelled], fewest: int) -> None:
        """It needs the `fewest` right candidates, and as many wrong ones."""
        self.corpora, self._fewest = list(corpora), fewest
        self._words: tuple[InductionTask, Evidence] | None = None
        self._rule: DraftRule | None = None
        self._needs = ""
        self.pack = given or self._candidates_alone()
        self.task = self._task(self.pack)
        right = self.task.right
        is_partial = any(own.gold.partial for own in corpora)
        if self._rule and (~right).sum() < fewest and not is_partial:
            pattern = printed(self._rule.pattern)
            raise InputError(f"there is nothing to learn: the pattern {pattern} finds the labels")
        missed = int((~self.task.has_node).sum())
        if right.sum() < fewest <= right.sum() + missed:
            raise InputError(
                f"the candidates include only {right.sum()} of the {right.sum() + missed:,} `yes` "
                f"labels, and it takes {fewest}; label {fewest - right.sum()} more of them, or "
                "give a pack with wider candidates"
            )
        self._check_enough(int(right.sum()), int((~right).sum()))

    def _check_enough(self, right: int, wrong: int) -> None:
        lacking = [
            counted(self._fewest - count, f"more {kind} label")
            for kind, count in (("`yes`", right), ("`no`", wrong))
            if count < self._fewest
        ]
        if not lacking:
            return
        message = f"too few labels: it takes {' and '.join(lacking)} to have {self._fewest} of each"
        if wrong < self._fewest and any(own.gold.partial for own in self.corpora):
            message += "; without `# partial`, every unlisted candidate would be a `no`"
        elif wrong < self._fewest:
            message += "; every unlisted candidate is a `no`, so add text or widen the candidates"
        raise InputError(message)

    def _task(self, pack: Pack) -> InductionTask:
        if not (candidates := matrix(pack, *self.corpora)).has_gold:
            raise InputError("rules are induced from labels: give corpus.labelled(GOLD)")
        task = InductionTask(candidates, self.corpora)
        # Every later pass would tell the same notes.
        self.corpora = [replace(own, tell=lambda _: None) for own in self.corpora]
        return task

    def _candidates_alone(self) -> Pack:
        words = self._task(load(EVERY_WORD, name=NAME))
        if any(own.gold.expression_files for own in self.corpora):
            raise InputError(
                "a multiword expression is no single word or phrase, so give a pack whose "
                "candidates capture its words, with --patterns"
            )
        right = int(words.matrix.examples.sites.wanted.sum())
        self._check_enough(right, int((~words.right).sum()))
        evidence, drafter = Evidence(words.matcher, words.nodes), drafter_for(None)
        if not (clues := _phrase_clues(self.corpora)):
            self._words = words, evidence
            clues = self._word_clues(np.ones(len(words.has_node), bool))
        if not clues:
            raise InputError(
                "the labelled words have no form, lemma, tag or relation in common, so no rule "
                "finds them; label at least as many again"
            )
        self._rule = drafter.candidates(clues)
        if root := root_clue(evidence):
            needed = drafter.needed(root)
            self._needs = f"needs {needed.name}\n{needed.text()}\n"
        return load(self.text(), name=NAME)

    def _word_clues(self, kept: Mask) -> list[Clue]:
        """Partial gold shows what its maker took for a candidate, whatever the label."""
        assert self._words
        words, evidence = self._words
        sites = words.matrix.examples.sites.take(np.flatnonzero(words.has_node))
        is_partial = np.array([own.gold.partial for own in self.corpora]).take(sites.corpus)
        # Beside a partial file, a complete one labels every word of its documents.
        shard = words.matcher.shard
        trees = shard.tree_of.take(words.nodes)
        is_partial &= np.bincount(trees).take(trees) < np.diff(shard.tree_word_start).take(trees)
        known = kept[words.has_node]
        wanted, block = words.right | is_partial, blocks(sites, BLOCKS)
        return candidate_clues(evidence, wanted, words.right, known, block, self._fewest)

    def candidates_without(self, held: Mask) -> Mask:
        """The sites that would be candidates if the rule had been chosen without these."""
        if not self._words:
            return self.task.has_node
        words, sites = self._words[0], self.task.matrix.examples.sites
        clues = self._word_clues(
            ~same_sentences(words.matrix.examples.sites, sites.take(np.flatnonzero(held)))
        )
        evidence, found = Evidence(self.task.matcher, self.task.nodes), self.task.has_node.copy()
        found[self.task.has_node] = covered(evidence, clues)
        return found

    def text(self, annotator: Annotator | None = None) -> str:
        if self._rule is None:
            return self.pack.program.text.rstrip("\n") + "\n"
        rule = annotator.candidates(self._rule) if annotator else self._rule.text()
        return f"\n{self._needs}candidates {self._rule.name}\n{rule}"


def _phrase_clues(corpora: Sequence[Labelled]) -> list[Clue]:
    """If the gold is of phrases and gives their labels, as our own output does."""
    rows = [row for own in corpora for row in own.gold.rows()]
    are_phrases = any(str(row.get("end", "")) not in ("", str(row.get("token"))) for row in rows)
    if not (are_phrases and all("node_label" in row for row in rows)):
        return []
    labels = sorted({basic_category(row["node_label"]) for row in rows})
    return [Clue(Aspect((), "category"), tuple(labels))]
