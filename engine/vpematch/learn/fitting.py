"""Fitting every stage of a pack."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import or_

import numpy as np

from vpematch.arrays import Ints
from vpematch.errors import InputError, PatternError
from vpematch.learn.candidates import CandidateMatrix
from vpematch.learn.examples import Examples, Labelled, Stages
from vpematch.learn.folds import assign_folds
from vpematch.learn.grouping import type_examples
from vpematch.learn.model import VERDICT, Model

FOLDS = 5


def matrix_of(
    stages: Stages, key: str, corpora: Sequence[Labelled], folds: int = FOLDS
) -> CandidateMatrix:
    examples = stages[key]
    is_later = key != next(iter(stages)) and not examples.program.group
    return _matrix(examples, key, is_later, assign_folds(examples.sites, folds), corpora)


def fit_stages(
    stages: Stages, corpora: Sequence[Labelled], folds: int, jobs: int | None
) -> tuple[Model, dict[str, CandidateMatrix]]:
    """A later stage that the gold cannot teach is left to its verdict."""
    first_key, *later_keys = stages
    first = matrix_of(stages, first_key, corpora, folds)
    _check_learnable(first, any(corpus.gold.partial for corpus in corpora))
    first = first.fit(jobs=jobs)
    fitted = {first_key: first}
    for key in later_keys:
        if stages[key].program.group:
            types, fold = type_examples(stages[key], first.examples, first.fold)
            later = _matrix(types, key, False, fold, corpora)
        else:
            later = matrix_of(stages, key, corpora, folds)
        fitted[key] = later.fit(jobs=jobs) if later.can_learn else later
    return reduce(or_, (own.model for own in fitted.values() if own.model)), fitted


def _matrix(
    examples: Examples, key: str, is_later: bool, fold: Ints, corpora: Sequence[Labelled]
) -> CandidateMatrix:
    weight = np.array([corpus.weight for corpus in corpora], float).take(examples.sites.corpus)
    columns = {name: column for name, column in examples.columns.items() if name != VERDICT}
    examples = replace(examples, columns=columns)
    return CandidateMatrix(examples, key, is_later, fold, weight, corpora=corpora)


def _check_learnable(first: CandidateMatrix, partial: bool) -> None:
    program = first.examples.program
    if not first.columns:
        raise PatternError(f"{program.path or program.name}: no rule or feature to learn from")
    if not first.can_learn:
        right = int((first.examples.target > 0).sum())
        unlisted = "; with `# partial`, only listed candidates count" if partial else ""
        raise InputError(
            "fitting needs right and wrong candidates in two sentences or more; the gold makes "
            f"{right} right and {len(first) - right} wrong{unlisted}"
        )
