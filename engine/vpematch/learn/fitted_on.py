"""Recording the sentences that a model is fitted on, and telling them when it is scored."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from vpematch.arrays import Ints, Mask, number_rows
from vpematch.errors import InputError
from vpematch.learn.documents import digest
from vpematch.learn.examples import Examples, Sites
from vpematch.learn.fit_record import FitRecord
from vpematch.learn.measures import accepted_rows, counts_by
from vpematch.learn.model import Model

RUN = 5
SHARE = 0.2
"""Unrelated texts share the odd "I do." So a known sentence counts only in a run of RUN of them,
or in a file with SHARE of them."""


@dataclass(frozen=True)
class FittedOn:
    """How much of the scored data the model was fitted on."""

    sentences: int
    of: int
    """Both count the sentences with a candidate or a gold item."""
    cross_validated_f1: float | None
    """Of the first stage, when the model was fitted."""


def recorded(model: Model, first: Examples, neural: bool = False) -> Model:
    """With a record of the first stage's examples, which cross-validation has scored."""
    f1 = counts_by(first, accepted_rows(first), np.zeros(len(first.sites.token), int)).f1
    figures = {"neural" if neural else "plain": round(float(f1[0]), 4)}
    record = FitRecord(_digests(first.sites.text.compact().vocabulary), figures)
    return replace(model, about=record.added_to(model.about))


def fitted_on(model: Model | None, neural: bool, sites: Sites) -> FittedOn | None:
    if model is None:
        return None
    try:
        known, f1 = FitRecord.read(model.about)
    except (ValueError, TypeError, AttributeError):
        raise InputError(f"{model.path}: its record of the fitting data is broken") from None
    sentences = sites.take(number_rows([sites.corpus, sites.file.codes, sites.sentence])[0])
    digests = _digests(sentences.text.tolist())
    file = number_rows([sentences.corpus, sentences.file.codes])[1]
    count = int(_beyond_chance(np.isin(digests, known), file).sum())
    return FittedOn(count, len(digests), f1.get("neural" if neural else "plain")) if count else None


def _digests(sentences: Iterable[str]) -> Ints:
    return np.fromiter(map(digest, sentences), np.uint32)


def _beyond_chance(is_known: Mask, file: Ints) -> Mask:
    run = np.cumsum(~is_known)
    is_in_run = np.bincount(run, is_known).take(run) >= RUN
    share = np.bincount(file, is_known) / np.bincount(file)
    counted: Mask = is_known & (is_in_run | (share.take(file) >= SHARE))
    return counted
