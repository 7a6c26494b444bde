"""Fitting the neural pass of a pack whose other stages are fitted."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from vpematch.arrays import Floats, Ints, Mask
from vpematch.corpus.shard import Shard
from vpematch.errors import InputError
from vpematch.learn.boosting import fit_stage
from vpematch.learn.encoder import (
    WINDOW,
    Encoder,
    TextWindow,
    chosen_encoder,
    load_encoder,
    torch_threads,
    windows,
)
from vpematch.learn.examples import Examples, Labelled, Sites
from vpematch.learn.matrix import Matrix
from vpematch.learn.measures import best_threshold
from vpematch.learn.model import StageModel
from vpematch.learn.neural import Head, opinions
from vpematch.learn.placing import own_files
from vpematch.learn.settings import read_settings
from vpematch.learn.state_cache import StateCache

SHORTLIST_RECALL = 0.995
"""The share of right candidates that the short list keeps, in cross-validation."""
HIGHEST_SHORTLIST = 0.002
LONGEST_SHORTLIST = 3
"""In samples. It goes no further down for the sake of recall, since searches read all of it."""
WHOLE_SENTENCE = 60, 60
"""The window where no earlier sentence is read. It costs little more, as candidates share it."""
TAPS = (0, -5), (0, -3), (0, -1), (-1, -3), (1, -3)
SHRINKAGE_A_STATE = 0.6
SECOND_PASS = {"trees": 150, "leaves": 4, "rate": 0.05, "column_share": 1, "shrinkage": 5}

Place = tuple[str, int, int]


def fit_neural(
    first: Examples, fold: Ints, weight: Floats, corpora: Sequence[Labelled], jobs: int | None
) -> tuple[StageModel, Examples, int]:
    """The neural pass, and the first stage's examples with their scores as that leaves them.

    The encoder reads a sample of the short list. The others keep their scores, and are counted.
    """
    sample = int(read_settings(first.program)["neural_sample"])
    shortlist = _lowest_listed(first, sample)
    listed = np.flatnonzero(first.score >= shortlist)
    sites = first.sites.take(first.site.take(listed))
    window = WINDOW if first.program.lead else WHOLE_SENTENCE
    texts, place = site_windows(sites, corpora, first.program.lead, window)
    chosen = _most_doubtful(place, first.score.take(listed), sample)
    is_read = np.isin(place, chosen)
    rows, place = listed[is_read], chosen.searchsorted(place[is_read])
    read, texts = first.take(rows), [texts[number] for number in chosen]
    name = chosen_encoder()
    encoder = load_encoder(name)
    with torch_threads(jobs):
        states = encoder.states(texts, TAPS, state_cache(corpora))
    weights, bias, opinion = _fit_head(read, states, place, fold)
    head = head_of(name, encoder, shortlist, weights, bias)._replace(taps=TAPS, window=window)
    program = replace(first.program, settings=SECOND_PASS)
    second = replace(read, program=program, columns=opinions(read.score, opinion))
    model, rescored = fit_stage(second, fold, weight, jobs=jobs)
    score = first.score.copy()
    score[rows] = rescored.score
    threshold = best_threshold(replace(first, score=score), weight, later=False)
    model = replace(model, threshold=threshold, extra=head.stored())
    return model, replace(first, score=score, threshold=threshold), len(listed) - len(rows)


def _lowest_listed(first: Examples, sample: int) -> float:
    for_recall = np.quantile(first.score[first.target > 0], 1 - SHORTLIST_RECALL)
    for_length = np.sort(first.score)[-LONGEST_SHORTLIST * sample :][0]
    return min(float(max(for_recall, for_length)), HIGHEST_SHORTLIST)


def _most_doubtful(place: Ints, score: Floats, count: int) -> Ints:
    """The windows with a score nearest to even odds, in order. Ties go by lot, not by file."""
    doubt = np.zeros(place.max() + 1)
    np.maximum.at(doubt, place, np.minimum(score, 1 - score))
    lot = np.random.default_rng(0).random(len(doubt))
    return np.sort(np.lexsort((lot, -doubt))[:count])


def _fit_head(
    read: Examples, states: Matrix, place: Ints, fold: Ints
) -> tuple[Floats, float, Floats]:
    """Weights, a bias, and the opinion of each candidate when its fold is left out."""
    target, own_fold = np.zeros(len(states)), np.zeros(len(states), int)
    np.maximum.at(target, place, read.target)
    own_fold[place] = fold.take(read.site)
    weights, bias, opinion = _cross_ridge(states, target, folds_of(own_fold))
    return weights, bias, opinion.take(place)


def _cross_ridge(
    states: Matrix, target: Floats, folds: Sequence[Mask]
) -> tuple[Floats, float, Floats]:
    """Weights, a bias, and each row's value from a ridge regression that has not seen its fold.

    With about as many columns as rows, least squares does better than logistic regression.
    """
    from scipy.linalg import cho_factor, cho_solve

    mean, spread = states.mean(axis=0), states.std(axis=0) + 1e-6
    inputs, aims = (states - mean) / spread, (target - target.mean()).astype(np.float32)
    products = inputs.T @ inputs
    products[np.diag_indices_from(products)] += SHRINKAGE_A_STATE * len(products)
    sums, values = aims @ inputs, np.full(len(target), target.mean())
    for held in folds:
        own = inputs[held]
        values[held] += own @ cho_solve(cho_factor(products - own.T @ own), sums - aims[held] @ own)
    weights = cho_solve(cho_factor(products), sums) / spread
    return weights, float(target.mean() - weights @ mean), values


def folds_of(fold: Ints) -> list[Mask]:
    if len(numbers := np.unique(fold)) < 2:
        raise InputError("the neural pass needs likely candidates in two folds or more")
    return [fold == number for number in numbers]


def state_cache(corpora: Sequence[Labelled]) -> StateCache:
    """Nothing is kept if any corpus is to stay out of the cache."""
    streams = [corpus.stream for corpus in corpora]
    cache = streams[0].cache if all(stream.cache for stream in streams) else None
    return StateCache(cache, next((own.progress for own in streams if own.progress), None))


def head_of(name: str, encoder: Encoder, shortlist: float, weights: Floats, bias: float) -> Head:
    rounded = [float(f"{weight:.4g}") for weight in weights]
    return Head(name, encoder.signature, shortlist, rounded, bias, encoder.revision)


def site_windows(
    sites: Sites, corpora: Sequence[Labelled], lead: int, size: tuple[int, int]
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
