"""Fitting the neural pass of a pack whose other stages are fitted."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from vpematch.arrays import Floats, Ints
from vpematch.corpus.shard import Shard
from vpematch.errors import InputError
from vpematch.learn.boosting import fit_stage
from vpematch.learn.calibration import regress
from vpematch.learn.encoder import (
    WINDOW,
    Encoder,
    TextWindow,
    chosen_encoder,
    load_encoder,
    windows,
)
from vpematch.learn.examples import Examples, Labelled, Sites
from vpematch.learn.matrix import Matrix
from vpematch.learn.model import StageModel
from vpematch.learn.neural import Head, with_opinion
from vpematch.learn.placing import own_files
from vpematch.learn.state_cache import StateCache

SHORTLIST_RECALL = 0.995
"""The share of right candidates that the short list keeps, in cross-validation."""
HIGHEST_SHORTLIST = 0.002
SHRINKAGE = 150.0
SECOND_PASS = {"trees": 150, "leaves": 4, "rate": 0.05, "column_share": 1, "shrinkage": 5}

Place = tuple[str, int, int]


def fit_neural(
    first: Examples, fold: Ints, weight: Floats, corpora: Sequence[Labelled], jobs: int | None
) -> tuple[StageModel, Examples]:
    """The neural pass, and the first stage's examples with their scores as that leaves them."""
    lowest = np.quantile(first.score[first.target > 0], 1 - SHORTLIST_RECALL)
    shortlist = min(float(lowest), HIGHEST_SHORTLIST)
    rows = np.flatnonzero(first.score >= shortlist)
    listed = first.take(rows)
    head, opinion = _fit_head(listed, corpora, fold, shortlist)
    second = replace(
        listed,
        program=replace(first.program, settings=SECOND_PASS),
        columns=with_opinion(listed.columns, listed.score, opinion),
    )
    model, scored = fit_stage(second, fold, weight, jobs=jobs)
    score = first.score.copy()
    score[rows] = scored.score
    return replace(model, extra=head.stored()), replace(
        first, score=score, threshold=model.threshold
    )


def _fit_head(
    listed: Examples, corpora: Sequence[Labelled], fold: Ints, shortlist: float
) -> tuple[Head, Floats]:
    """The head, and each candidate's log-odds from a head that has not seen its fold."""
    name = chosen_encoder()
    encoder = load_encoder(name)
    texts, place = site_windows(listed.sites.take(listed.site), corpora, listed.program.lead)
    target, own_fold = np.zeros(len(texts)), np.zeros(len(texts), int)
    np.maximum.at(target, place, listed.target)
    own_fold[place] = fold.take(listed.site)
    states = encoder.states(texts, state_cache(corpora))
    weights, bias, opinion = cross_regress(states, target, own_fold, SHRINKAGE)
    return head_of(name, encoder, shortlist, weights, bias), opinion.take(place)


def state_cache(corpora: Sequence[Labelled]) -> StateCache:
    """Nothing is kept if any corpus is to stay out of the cache."""
    streams = [corpus.stream for corpus in corpora]
    cache = streams[0].cache if all(stream.cache for stream in streams) else None
    return StateCache(cache, next((own.progress for own in streams if own.progress), None))


def head_of(name: str, encoder: Encoder, shortlist: float, weights: Floats, bias: float) -> Head:
    rounded = [float(f"{weight:.4g}") for weight in weights]
    return Head(name, encoder.signature, shortlist, rounded, bias, encoder.revision)


def cross_regress(
    columns: Matrix, target: Floats, fold: Ints, shrinkage: "Floats | float"
) -> tuple[Floats, float, Floats]:
    """Weights, a bias, and each row's log-odds from a regression that has not seen its fold."""
    if len(np.unique(fold)) < 2:
        raise InputError("the neural pass needs likely candidates in two folds or more")
    odds = np.zeros(len(fold))
    for held in (fold == number for number in np.unique(fold)):
        weights, bias = regress(columns[~held], target[~held], shrinkage)
        odds[held] = columns[held] @ weights + bias
    return *regress(columns, target, shrinkage), odds


def site_windows(
    sites: Sites, corpora: Sequence[Labelled], lead: int, size: tuple[int, int] = WINDOW
) -> tuple[list[TextWindow], Ints]:
    """The distinct windows, which the views of a document share, and each site's.

    It reads the corpora again, since a site does not keep the sentences before it.
    """
    lengths = [text.count("\t") + 1 for text in sites.text.tolist()]
    sites = sites._replace(token=np.minimum(sites.token, lengths))
    places = [identity[:4] for identity in sites.identities()]
    wanted: list[dict[str, set[tuple[int, int]]]] = [{} for _ in corpora]
    for corpus, file, sentence, token in places:
        wanted[corpus].setdefault(file, set()).add((sentence, token))
    found: dict[tuple[int, str, int, int], TextWindow] = {}
    for number in np.unique(sites.corpus).tolist():
        work = partial(_shard_windows, wanted[number], lead, size)
        for part in corpora[number].stream.map(work, lead):
            found |= {(number, *place): window for place, window in part}
    numbers = {window: number for number, window in enumerate(dict.fromkeys(found.values()))}
    return list(numbers), np.array([numbers[found[place]] for place in places], int)


def _shard_windows(
    wanted: Mapping[str, Collection[tuple[int, int]]],
    lead: int,
    size: tuple[int, int],
    shard: Shard,
) -> list[tuple[Place, TextWindow]]:
    words = {
        (file, sentence, token): _word(shard, sentence + shift, token)
        for file, sentences, shift in own_files(shard)
        for sentence, token in wanted.get(file, ())
        if sentence in sentences
    }
    texts = windows(shard, np.fromiter(words.values(), int), lead, size)
    return list(zip(words, texts, strict=True))


def _word(shard: Shard, tree: int, token: int) -> int:
    words = shard.numbered_words(tree)
    return int(words[token - 1] if len(words) else shard.tree_word_start[tree])
