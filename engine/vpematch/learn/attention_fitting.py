"""Fitting the neural pass of a later stage that chooses a span."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vpematch.arrays import Floats, Ints
from vpematch.learn.attention import WINDOW, SpanPass, evidence, revised, short_list
from vpematch.learn.calibration import Calibration, regress
from vpematch.learn.encoder import chosen_encoder, load_encoder
from vpematch.learn.examples import Examples, Labelled
from vpematch.learn.matrix import Matrix
from vpematch.learn.measures import best_threshold
from vpematch.learn.neural_fitting import folds_of, head_of, site_windows, state_cache
from vpematch.learn.settings import read_settings

SHRINKAGE = 150.0


def fit_span_pass(
    examples: Examples, fold: Ints, weight: Floats, corpora: Sequence[Labelled]
) -> tuple[SpanPass, Examples]:
    """The pass, and the examples with their scores as that leaves them."""
    assert examples.extent is not None
    name, settings, site = chosen_encoder(), read_settings(examples.program), examples.site
    encoder = load_encoder(name)
    listed = short_list(site, examples.score, examples.extent)
    sites, place = np.unique(site.take(listed), return_inverse=True)
    texts, same = site_windows(examples.sites.take(sites), corpora, examples.program.lead, WINDOW)
    spans = same.take(place), examples.extent[listed], examples.score.take(listed)
    columns = evidence(encoder, texts, state_cache(corpora), *spans)
    seen = ~np.isnan(columns).any(axis=1)
    listed, columns = listed[seen], columns[seen]
    target = examples.target.take(listed) ** settings["credit_power"]
    # The first pass's score is trusted, where each head of attention must earn its weight.
    shrinkage = np.where(np.arange(columns.shape[1]), SHRINKAGE, 1)
    weights, bias, odds = _cross_regress(columns, target, fold.take(site.take(listed)), shrinkage)
    score = revised(examples.score, listed, odds)
    calibration = Calibration.fit(score, site, examples.target, weight)
    scored = replace(examples, score=calibration.of(score, site))
    threshold = settings["threshold"]
    if threshold < 0:
        threshold = best_threshold(scored, weight, later=True)
    head = head_of(name, encoder, 0, weights, bias)
    return SpanPass(head, calibration, threshold), replace(scored, threshold=threshold)


def _cross_regress(
    columns: Matrix, target: Floats, fold: Ints, shrinkage: Floats
) -> tuple[Floats, float, Floats]:
    """Weights, a bias, and each row's log-odds from a regression that has not seen its fold."""
    odds = np.zeros(len(fold))
    for held in folds_of(fold):
        weights, bias = regress(columns[~held], target[~held], shrinkage)
        odds[held] = columns[held] @ weights + bias
    return *regress(columns, target, shrinkage), odds
