"""Writing a pack from labels, and proposing rules for a pack that exists."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from vpematch.api.learning import Fit, Scores, fit, matrix
from vpematch.api.pack_folder import companions, save_pack
from vpematch.api.packs import Pack, PackSpec, load
from vpematch.api.pattern_gold import GOLD_FILE, PatternGold
from vpematch.api.proposing import Additions, Annotator, Proposal
from vpematch.api.starting import Start
from vpematch.arguments import known_jobs, path_text, whole_number
from vpematch.arrays import Mask
from vpematch.errors import InputError
from vpematch.files import check_new_folder, refuse_inside
from vpematch.induction.choosing import MOST_TICKS, selected, suggested
from vpematch.induction.trials import held_out_folds, judged_unseen, pooled
from vpematch.language.load import PACK_FILE
from vpematch.learn.examples import Examples, Labelled
from vpematch.learn.fit_record import FitRecord
from vpematch.learn.model import Model
from vpematch.learn.scoring import measure_stage

Progress = Callable[[int, int], None]
FEWEST_TO_SUGGEST, FEWEST_TO_INDUCE = 3, 5
"""Of right candidates, and of wrong ones."""
HEADING = """\
# What follows was written by `vpematch induce`. After an edit, run `vpematch fit` again, but
# trust its figures only on new labels: on the old ones, these rules have seen every fold.
# Counts are of the candidates that the rules were chosen on, and a gain is of the log loss.
"""


@dataclass(frozen=True, eq=False, repr=False)
class Induced:
    """A pack's `text` and `model`, the `proposals` that are new in it, and its `scores`.

    >>> induced = vpematch.induce(vpematch.Corpus.sample().labelled("gold.tsv"))
    >>> [line.name for line in induced.scores.stages[0].lines]
    ['all candidates', 'verdict', 'reranker']
    """

    text: str
    model: Model
    proposals: list[Proposal]
    features: dict[str, float]
    """The new columns of values, each with its gain."""
    scores: Scores
    """Of documents that trials set aside before choosing and fitting rules in the same way."""
    before: Scores | None
    """The same for the pack that was added to, if it had anything to learn from."""
    neural_gain: float | None
    """How much the neural pass raises the F1 of the model's own cross-validation."""
    _has_empty_elements: bool
    _source: Pack
    _corpora: Sequence[Labelled]

    def save(self, folder: str | os.PathLike[str]) -> None:
        """As a pack, in a folder that is new or empty.

        >>> vpematch.induce(labelled).save("sluicing")  # doctest: +SKIP
        """
        path, golds = _checked_folder(folder, self._corpora), [c.gold for c in self._corpora]
        labels = [gold.text for gold in golds if isinstance(gold, PatternGold)]
        names = (GOLD_FILE.replace(".", f"{n or ''}.") for n in range(len(labels)))
        texts = {PACK_FILE: self.text, **dict(zip(names, labels, strict=True))}
        save_pack(path, texts, self.model, self._source)

    def render(self) -> str:
        """What the command prints: the new rules, and the figures.

        >>> print(vpematch.induce(labelled).render())  # doctest: +SKIP
        """
        from vpematch.report import induction

        rules = [own._asdict() for own in self.proposals]
        before = self.before.as_data() if self.before else None
        text = induction.text(rules, self.features, self.scores.as_data(), before, self.neural_gain)
        return text + induction.FOR_TREEBANKS * self._has_empty_elements


def induce(
    *corpora: Labelled,
    pack: PackSpec | None = None,
    output: str | os.PathLike[str] | None = None,
    neural: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Induced:
    """Write and fit a pack for labelled corpora or, with `pack`, add what mends that one's errors.

    It is saved in the folder `output`, which is checked before the work begins. `progress` is
    called with the work done and its total, and may raise an exception to stop it.

    >>> labelled = vpematch.Corpus.sample().labelled("gold.tsv")
    >>> vpematch.induce(labelled, pack="sluices.vpm", output="better")  # doctest: +SKIP
    """
    jobs, given = known_jobs(jobs), None if pack is None else load(pack, rules_only=True)
    if output is not None:
        _checked_folder(output, corpora)
        if given:
            companions(given)
    start = Start(given, corpora, FEWEST_TO_INDUCE)
    task, base, quiet = start.task, start.pack, start.corpora
    folds = held_out_folds(task)
    meter = _Meter(progress, len(folds) + 1)

    def additions(kept: Mask) -> Additions:
        tick, needs_verdict = meter.next_search(), base.program.verdict is None
        return Additions.of(selected(*task.part(kept, jobs), needs_verdict, tick), base)

    new = additions(np.ones(len(task.has_node), bool))
    whole = new.added_to(base)
    if not (whole.program.rules or whole.program.emits):
        raise InputError(
            f"nothing sets the {task.right.sum():,} right candidates apart from the "
            f"{(~task.right).sum():,} wrong ones; label at least as many again"
        )
    fitted = fit(whole, *quiet, jobs=jobs)
    trials, earlier = list[Examples](), list[Examples]()
    for held in folds:
        tried = matrix(additions(~held).added_to(base), *quiet)
        trials.append(judged_unseen(tried, held, start.candidates_without(held), jobs))
        if task.matrix.can_learn:
            earlier.append(judged_unseen(task.matrix, held, task.has_node, jobs))
    scores, before = (_scores(own, fitted) if own else None for own in (trials, earlier))
    assert scores
    annotator = Annotator(task, whole)
    proposals = {rule.name: annotator.proposal(rule) for rule in new.every_rule}
    added = new.text(lambda rule: proposals[rule.name].text)
    text = start.text(annotator) + (f"\n{HEADING}{added}" if given and added else added)
    features = {name: 100 * gain for name, gain in new.features.gains.items()}
    meter.finish()
    model, gain = _final_model(fitted, scores, neural, jobs)
    ruled = [proposals[rule.name] for rule in (*new.verdict, *new.rules)]
    text = text if given else HEADING + text
    has_empties = bool((task.matcher.shard.is_leaf & ~task.matcher.shard.is_word).any())
    result = Induced(text, model, ruled, features, scores, before, gain, has_empties, base, corpora)
    if output is not None:
        result.save(output)
    return result


def suggest(
    pack: PackSpec,
    *corpora: Labelled,
    most: int = 8,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> list[Proposal]:
    """Rules that would mend a pack's errors, the best first. Nothing is written.

    The pack needs only its candidates. `progress` is as for `induce`.

    >>> wh_words = "rule wh\\n  match /^W(P|DT|RB)/\\ncandidates wh"
    >>> best = vpematch.suggest(wh_words, vpematch.Corpus.sample().labelled("gold.tsv"))[0]
    >>> best.gain > 0, best.text.startswith("rule ")
    (True, True)
    """
    most, jobs, meter = whole_number("most", most), known_jobs(jobs), _Meter(progress, 1)
    start = Start(load(pack, rules_only=True), corpora, FEWEST_TO_SUGGEST)
    evidence, labels = start.task.part(np.ones(len(start.task.has_node), bool), jobs)
    new = Additions.of(suggested(evidence, labels, most, meter.next_search()), start.pack)
    annotator = Annotator(start.task, new.added_to(start.pack))
    proposals = [annotator.proposal(rule) for rule in new.rules]
    meter.finish()
    return proposals


class _Meter:
    def __init__(self, progress: Progress | None, searches: int) -> None:
        self._tell = progress or (lambda done, total: None)
        self._total, self._done, self._limit = searches * MOST_TICKS + 1, 0, 0

    def next_search(self) -> Callable[[], None]:
        self._done, self._limit = self._limit, self._limit + MOST_TICKS
        return self._tick

    def _tick(self) -> None:
        self._done = min(self._done + 1, self._limit)
        self._tell(self._done, self._total)

    def finish(self) -> None:
        self._tell(self._total, self._total)


def _checked_folder(folder: str | os.PathLike[str], corpora: Sequence[Labelled]) -> Path:
    path = Path(path_text("a folder", folder))
    check_new_folder(path)
    labelled = (own for own in corpora if isinstance(own, Labelled))
    refuse_inside(path, [each for own in labelled for each in own.stream.folders])
    return path


def _scores(trials: Sequence[Examples], fitted: Fit) -> Scores:
    examples = pooled(trials, fitted.matrix().examples.threshold)
    return Scores([measure_stage(examples)], fitted.scores.partial)


def _final_model(
    fitted: Fit, scores: Scores, neural: bool, jobs: int | None
) -> tuple[Model, float | None]:
    """It records the trials' F1, since its own cross-validation is flattered by the rules."""
    final, gain = fitted.with_neural(jobs=jobs) if neural else fitted, None
    if neural:
        gain = final.matrix().scores.final.f1 - fitted.matrix().scores.final.f1
    record = FitRecord(np.zeros(0, np.uint32), {"plain": round(scores.stages[0].final.f1, 4)})
    return replace(final.model, about=record.added_to(final.model.about, keep_figures=False)), gain
