"""Fitting the neural pass of a pack whose other stages are fitted."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from vpematch.arrays import Floats, Ints
from vpematch.corpus.shard import Shard
from vpematch.errors import InputError
from vpematch.learn.boosting import fit_stage
from vpematch.learn.encoder import TextWindow, chosen_encoder, load_encoder, windows
from vpematch.learn.examples import Examples, Labelled, Sites
from vpematch.learn.matrix import Matrix
from vpematch.learn.model import StageModel
from vpematch.learn.neural import Head, with_opinion
from vpematch.learn.placing import own_files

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
    own = _site_windows(listed.sites.take(listed.site), corpora, listed.program.lead)
    # The views of a document, and the rivals at a word, share one window.
    numbers = {window: number for number, window in enumerate(dict.fromkeys(own))}
    place = np.array([numbers[window] for window in own])
    target, own_fold = np.zeros(len(numbers)), np.zeros(len(numbers), int)
    np.maximum.at(target, place, listed.target)
    own_fold[place] = fold.take(listed.site)
    if len(np.unique(own_fold)) < 2:
        raise InputError("the neural pass needs likely candidates in two folds or more")
    states = encoder.states(list(numbers))
    opinion = np.zeros(len(numbers))
    for held in (own_fold == number for number in np.unique(own_fold)):
        weights, bias = _regress(states[~held], target[~held])
        opinion[held] = states[held] @ weights + bias
    weights, bias = _regress(states, target)
    rounded = [float(f"{weight:.4g}") for weight in weights]
    head = Head(name, encoder.signature, shortlist, rounded, bias, encoder.revision)
    return head, opinion.take(place)


def _regress(states: Matrix, target: Floats) -> tuple[Floats, float]:
    """Logistic regression on standardised columns, as weights for the raw ones."""
    import torch

    mean, spread = states.mean(axis=0), states.std(axis=0) + 1e-6
    inputs, wanted = torch.from_numpy((states - mean) / spread), torch.from_numpy(target).float()
    weights, bias = (torch.zeros(size, requires_grad=True) for size in (len(mean), 1))
    optimiser = torch.optim.LBFGS([weights, bias], max_iter=60, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        misfit = torch.nn.functional.binary_cross_entropy_with_logits(
            inputs @ weights + bias, wanted, reduction="sum"
        )
        total = misfit + SHRINKAGE / 2 * weights @ weights
        torch.autograd.backward(total)
        return total

    optimiser.step(loss)  # type: ignore[no-untyped-call]
    raw = weights.detach().numpy() / spread
    return raw.astype(float), bias.item() - float(raw @ mean)


def _site_windows(sites: Sites, corpora: Sequence[Labelled], lead: int) -> list[TextWindow]:
    """A second reading of the corpora, since a site does not keep the sentences before it."""
    lengths = [text.count("\t") + 1 for text in sites.text.tolist()]
    sites = sites._replace(token=np.minimum(sites.token, lengths))
    places = [identity[:4] for identity in sites.identities()]
    wanted: list[dict[str, set[tuple[int, int]]]] = [{} for _ in corpora]
    for corpus, file, sentence, token in places:
        wanted[corpus].setdefault(file, set()).add((sentence, token))
    found: dict[tuple[int, str, int, int], TextWindow] = {}
    for number in np.unique(sites.corpus).tolist():
        for part in corpora[number].stream.map(partial(_shard_windows, wanted[number], lead), lead):
            found |= {(number, *place): window for place, window in part}
    return [found[place] for place in places]


def _shard_windows(
    wanted: Mapping[str, Collection[tuple[int, int]]], lead: int, shard: Shard
) -> list[tuple[Place, TextWindow]]:
    words = {
        (file, sentence, token): _word(shard, sentence + shift, token)
        for file, sentences, shift in own_files(shard)
        for sentence, token in wanted.get(file, ())
        if sentence in sentences
    }
    return list(zip(words, windows(shard, np.fromiter(words.values(), int), lead), strict=True))


def _word(shard: Shard, tree: int, token: int) -> int:
    words = shard.numbered_words(tree)
    return int(words[token - 1] if len(words) else shard.tree_word_start[tree])
