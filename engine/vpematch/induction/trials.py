"""Trials: the same search and fit without some documents, scored on those documents."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vpematch.arrays import Mask, number_rows
from vpematch.corpus.strings import Strings
from vpematch.induction.task import InductionTask
from vpematch.learn.candidates import CandidateMatrix
from vpematch.learn.examples import Examples, Sites, join_examples

ENOUGH_ITEMS = 100
"""Folds are set aside, one after another, until they have held so many gold items."""
MOST_CANDIDATES = 40_000
"""No further trial starts once they have judged or learnt from so many."""


def held_out_folds(task: InductionTask) -> list[Mask]:
    """For each trial, the sites that it does not see."""
    fold, wanted, chosen = task.matrix.fold, task.matrix.examples.sites.wanted, list[Mask]()
    for number in np.unique(fold).tolist():
        chosen.append(fold == number)
        if (
            wanted[fold <= number].sum() >= ENOUGH_ITEMS
            or len(chosen) * len(fold) > MOST_CANDIDATES
        ):
            break
    return chosen


def same_sentences(sites: Sites, others: Sites) -> Mask:
    """Which of the sites share a sentence with any of the others."""
    documents = Strings.join([sites.document, others.document]).codes
    sentence = number_rows([documents, np.concatenate([sites.sentence, others.sentence])])[1]
    return np.isin(sentence[: len(sites.sentence)], sentence[len(sites.sentence) :])


def judged_unseen(
    matrix: CandidateMatrix, held: Mask, is_candidate: Mask, jobs: int | None
) -> Examples:
    """The held sites, by a model and a threshold from the others. The masks are of sites."""
    seen = matrix.keep(sites=~held)
    unseen = matrix.keep(rows=is_candidate.take(matrix.examples.site)).keep(sites=held)
    # Two folds are enough to find the threshold.
    seen = seen.assign(fold=np.unique(seen.fold, return_inverse=True)[1] % 2)
    if seen.can_learn and (model := seen.fit(jobs=jobs).model):
        return unseen.scored_by(model).examples
    own = unseen.examples
    return replace(own, score=(own.verdict > 0).astype(float), threshold=0.5)


def pooled(trials: Sequence[Examples], threshold: float) -> Examples:
    """Without their columns, which differ, and with each one's threshold moved to this."""
    moved = [
        replace(
            own, columns={}, score=np.interp(own.score, [0, own.threshold, 1], [0, threshold, 1])
        )
        for own in trials
    ]
    return replace(join_examples(moved), threshold=threshold)
