"""Fitting every stage of a pack."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vpematch.arrays import Floats, Ints
from vpematch.errors import InputError, PatternError
from vpematch.language.program import Program
from vpematch.learn.boosting import fit_stage
from vpematch.learn.collect import collect
from vpematch.learn.examples import Examples, Labelled, Stages
from vpematch.learn.folds import assign_folds
from vpematch.learn.grouping import type_examples
from vpematch.learn.judge import Judge
from vpematch.learn.model import Model
from vpematch.learn.scoring import Scores, measure
from vpematch.learn.stages import check_stages
from vpematch.once import once

FOLDS = 5


@dataclass(frozen=True)
class Fit:
    model: Model
    stages: Stages
    """The examples, with the scores that cross-validation gave them."""
    fold: Ints
    weight: Floats
    """These two are for each site of the first stage."""
    partial: bool = False

    @once
    def scores(self) -> Scores:
        return measure(self.stages, self.partial, folds=len(np.unique(self.fold)))


def fit(
    program: Program, corpora: Sequence[Labelled], folds: int = FOLDS, jobs: int | None = None
) -> Fit:
    """Files of one name, in whichever corpus, are views of one document and share a fold."""
    check_stages(program)
    stages = collect(Judge(program), corpora)
    weights = [corpus.weight for corpus in corpora]
    partial = any(corpus.gold.partial for corpus in corpora)
    return fit_examples(stages, weights, folds, jobs, partial)


def fit_examples(
    stages: Stages,
    weights: Sequence[float],
    folds: int = FOLDS,
    jobs: int | None = None,
    partial: bool = False,
) -> Fit:
    """`weights` has a number for each corpus that `collect` was given."""
    (first_key, first), *others = stages.items()
    fold = assign_folds(first.sites, folds)
    weight = np.array(weights, float).take(first.sites.corpus)
    _check_learnable(first, fold, partial)
    models, scored = {}, {}
    models[first_key], scored[first_key] = fit_stage(first, fold, weight, jobs=jobs)
    for key, examples in others:
        if examples.program.group:
            examples, own_fold = type_examples(examples, scored[first_key], fold)
        else:
            own_fold = assign_folds(examples.sites, folds)
        scored[key] = examples
        if _can_learn(examples, own_fold):
            own_weight = np.array(weights, float).take(examples.sites.corpus)
            later = not examples.program.group
            models[key], scored[key] = fit_stage(examples, own_fold, own_weight, later, jobs)
    return Fit(Model(models), scored, fold, weight, partial)


def _can_learn(examples: Examples, fold: Ints) -> bool:
    varied = len(np.unique(examples.target)) > 1 and len(np.unique(fold.take(examples.site))) > 1
    return varied and bool(examples.columns)


def _check_learnable(examples: Examples, fold: Ints, partial: bool) -> None:
    program = examples.program
    if not examples.columns:
        raise PatternError(f"{program.path or program.name}: no rule or feature to learn from")
    if not _can_learn(examples, fold):
        right = int((examples.target > 0).sum())
        unlisted = "; with `# partial`, only listed candidates count" if partial else ""
        raise InputError(
            "fitting needs right and wrong candidates in two sentences or more; the gold makes "
            f"{right} right and {len(examples) - right} wrong{unlisted}"
        )
