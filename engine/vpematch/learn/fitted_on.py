"""A model's record of the sentences that it was fitted on, so that scoring can tell them."""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vpematch.arrays import Ints, Mask, number_rows
from vpematch.errors import InputError
from vpematch.learn.documents import digest
from vpematch.learn.examples import Examples, Sites
from vpematch.learn.measures import accepted_rows, counts_by
from vpematch.learn.model import Model

KEY = "fitted_on"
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
    return with_sentences(model, first.sites.text.compact().vocabulary, figures)


def with_sentences(model: Model, sentences: Iterable[str], f1: Mapping[str, float]) -> Model:
    """Only their digests are kept, so a model gives no corpus away."""
    earlier = model.about.get(KEY, {})
    digests = np.union1d(_unpacked(earlier), np.fromiter(map(digest, sentences), np.uint32))
    packed = b64encode(digests.astype("<u4").tobytes()).decode()
    record = {"f1": {**earlier.get("f1", {}), **f1}, "sentences": packed}
    return replace(model, about={**model.about, KEY: record})


def fitted_on(model: Model | None, neural: bool, sites: Sites) -> FittedOn | None:
    if model is None or KEY not in model.about:
        return None
    try:
        known, f1 = _unpacked(model.about[KEY]), model.about[KEY]["f1"]
        figure = f1.get("neural" if neural else "plain")
        figure = None if figure is None else float(figure)
    except (ValueError, TypeError, KeyError, AttributeError):
        raise InputError(f"{model.path}: its record of the fitting data is broken") from None
    sentences = sites.take(number_rows([sites.corpus, sites.file.codes, sites.sentence])[0])
    digests = np.fromiter(map(digest, sentences.text.tolist()), np.uint32)
    file = number_rows([sentences.corpus, sentences.file.codes])[1]
    count = int(_beyond_chance(np.isin(digests, known), file).sum())
    return FittedOn(count, len(digests), figure) if count else None


def _unpacked(record: Mapping[str, Any]) -> Ints:
    return np.frombuffer(b64decode(record.get("sentences", "")), "<u4")


def _beyond_chance(is_known: Mask, file: Ints) -> Mask:
    run = np.cumsum(~is_known)
    is_in_run = np.bincount(run, is_known).take(run) >= RUN
    share = np.bincount(file, is_known) / np.bincount(file)
    counted: Mask = is_known & (is_in_run | (share.take(file) >= SHARE))
    return counted
