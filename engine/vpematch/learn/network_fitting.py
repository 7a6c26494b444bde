"""Fitting the network of a first stage whose trees are fitted, by back-propagation and AdamW."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from vpematch.arrays import Floats, Ints
from vpematch.blas import one_blas_thread
from vpematch.corpus.strings import Strings
from vpematch.errors import VpematchError
from vpematch.learn.calibration import probability
from vpematch.learn.examples import Examples
from vpematch.learn.measures import best_threshold
from vpematch.learn.model import StageModel
from vpematch.learn.network import (
    FIRST_WORD,
    KEY,
    LOWEST_SCORE,
    SIDES,
    Network,
    Numbers,
    Places,
    Reading,
    Weights,
    blended,
    forward,
    numbered,
    vocabulary_key,
)
from vpematch.learn.settings import read_settings
from vpematch.resources import PATTERNS
from vpematch.stream.executor import Executor

CELLS = 64
TUNED_WORDS = 400
"""The vectors of the first words are fitted too. Rarer words' stay as they were given."""
HARD_SCORE, EASY_SHARE = 0.002, 0.05
"""It learns from the candidates that the trees give this score, and from a share of the rest."""
WEIGHT_DECAY = 0.05


class Schedule(NamedTuple):
    passes: int
    rate: float
    batch: int
    dropout: float


PRIMING = Schedule(passes=2, rate=0.01, batch=256, dropout=0.1)
FITTING = Schedule(passes=5, rate=0.006, batch=128, dropout=0.25)

Primer = Iterable[tuple[Sequence[str], int, bool]]


def english_vectors() -> dict[str, Sequence[float]]:
    """Those that ship with the package, the commonest word first."""
    with np.load(PATTERNS / "english.npz") as stored:
        return dict(zip(stored["words"].tolist(), stored["vectors"], strict=True))


def fit_network(
    stage: StageModel,
    first: Examples,
    fold: Ints,
    site_weight: Floats,
    vectors: Mapping[str, Sequence[float]],
    primer: Primer,
    jobs: int | None,
) -> tuple[StageModel, Examples]:
    """The stage with a network, and the examples with their scores as that leaves them."""
    start = _primed(fresh(vectors, first.rules), list(primer))
    places, fold, weight = Places.of_examples(first), fold[first.site], site_weight[first.site]
    window, fired = start.inputs(first.columns, places, np.arange(len(first)))
    is_drawn = np.random.default_rng(0).random(len(first)) < EASY_SHARE
    is_used = (first.score >= HARD_SCORE) | (first.target > 0) | is_drawn
    odds, is_listed = np.full(len(first), np.nan), first.score >= LOWEST_SCORE

    def train(rows: Ints) -> Network:
        given = window[:, rows], fired[:, rows], first.target[rows], weight[rows]
        return replace(start, weights=_trained(start.weights, *given, FITTING))

    def hold_out(number: int) -> None:
        held = is_listed & (fold == number)
        network = train(np.flatnonzero(is_used & (fold != number)))
        odds[held] = network.odds(window[:, held], fired[:, held])

    with Executor(jobs) as cores:
        wait_for_final = cores.submit(train, np.flatnonzero(is_used))
        list(cores.map(hold_out, np.unique(fold).tolist()))
        final = wait_for_final()
    scored, threshold = replace(first, score=blended(first.score, odds)), stage.threshold
    if read_settings(first.program)["threshold"] < 0:
        threshold = best_threshold(scored, site_weight, later=False)
    stage = replace(stage, threshold=threshold, extra={KEY: final.stored()})
    return stage, replace(scored, threshold=threshold)


def fresh(vectors: Mapping[str, Sequence[float]], rules: Sequence[str]) -> Network:
    known = {vocabulary_key(word): np.asarray(own, float) for word, own in vectors.items()}
    shapes = {own.shape for own in known.values()}
    table = np.array(list(known.values())) if len(shapes) == 1 else np.zeros(0)
    if table.ndim != 2 or not table.size or not np.isfinite(table).all():
        raise VpematchError("`vectors` takes some words, each with a list of as many numbers")
    chance, width = np.random.default_rng(0), table.shape[1]

    def drawn(*shape: int) -> Numbers:
        bound = shape[1] ** -0.5
        return chance.uniform(-bound, bound, shape)

    weights = {side: drawn(4 * CELLS, width + 1 + CELLS) for side in SIDES}
    weights["vectors"] = np.vstack([drawn(FIRST_WORD, width), table / (table.std() or 1)])
    weights["hidden"] = np.hstack([drawn(CELLS, 2 * CELLS + 1), np.zeros((CELLS, len(rules)))])
    weights["output"] = drawn(1, CELLS)
    return Network(numbered(list(known)), rules, weights)


def _primed(network: Network, primer: Sequence[tuple[Sequence[str], int, bool]]) -> Network:
    """No rule fires on these examples, so only the reading of words is learnt."""
    if not primer:
        return network
    if not all(1 <= token <= len(words) for words, token, _ in primer):
        raise VpematchError("in `primer`, a word's number is from 1 to its sentence's length")
    sentences, tokens, labels = zip(*primer, strict=True)
    places = Places.of_texts(Strings.of(map("\t".join, sentences)), np.array(tokens))
    silent = dict.fromkeys(network.rules, np.zeros(len(primer), bool))
    given = *network.inputs(silent, places, np.arange(len(primer))), np.array(labels, float)
    weights = _trained(network.weights, *given, np.ones(len(primer)), PRIMING)
    return replace(network, weights=weights)


@one_blas_thread()
def _trained(
    start: Weights,
    window: Ints,
    fired: Numbers,
    target: Floats,
    weight: Floats,
    schedule: Schedule,
) -> Weights:
    chance, (passes, rate, batch, dropout) = np.random.default_rng(0), schedule
    weights: Weights = {name: own.astype(np.float32) for name, own in start.items()}
    tuned = weights | {"vectors": weights["vectors"][:TUNED_WORDS]}
    moments = {name: np.zeros((2, *own.shape), np.float32) for name, own in tuned.items()}
    order = chance.permuted(np.tile(np.arange(len(target)), (passes, 1)), axis=1).ravel()
    batches = np.array_split(order, max(1, len(order) // batch))
    heights = weights["vectors"].shape[1], weights["hidden"].shape[1], CELLS
    for step, rows in enumerate(batches, 1):
        kept = (chance.random((height, len(rows))) > dropout for height in heights)
        noise = [own / np.float32(1 - dropout) for own in kept]
        given = window[:, rows], fired[:, rows], noise, target[rows], weight[rows] / len(rows)
        # The rate climbs for a tenth of the steps, and then falls to nothing.
        done = step / (len(batches) + 1)
        now = rate * min(10 * done, (1 - done) / 0.9)
        for name, gradient in gradients(weights, *given).items():
            mean, square = moments[name]
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            move = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
            tuned[name] -= now * (move + WEIGHT_DECAY * (name != "vectors") * tuned[name])
    return weights


def gradients(
    weights: Weights,
    window: Ints,
    fired: Numbers,
    noise: Sequence[Numbers],
    target: Floats,
    weight: Floats,
) -> Weights:
    """Of the weighted cross-entropy. Each `at_x` is the gradient at `forward`'s `x`."""
    seen = forward(weights, window, fired, noise)
    at_odds = (weight * (probability(seen.odds.astype(float)) - target)).astype(seen.odds.dtype)[
        None
    ]
    at_hidden = weights["output"].T * at_odds * noise[2] * (seen.hidden > 0)
    at_joined = weights["hidden"].T @ at_hidden * noise[1]
    found: Weights = {"output": at_odds @ seen.hidden.T, "hidden": at_hidden @ seen.joined.T}
    at_vectors = np.zeros((len(window), *noise[0].shape), seen.odds.dtype)
    at_states = np.split(at_joined[: 2 * CELLS], 2)
    for (side, steps), at_state in zip(SIDES.items(), at_states, strict=True):
        found[side], at_inputs = _read_back(weights[side], seen.sides[side], at_state)
        at_vectors[steps] += at_inputs[:, : len(noise[0])] * noise[0]
    uses = np.ones(window.size, seen.odds.dtype), (window.ravel(), np.arange(window.size))
    by_word = csr_array(uses, (len(weights["vectors"]), window.size))[:TUNED_WORDS]
    return found | {"vectors": by_word @ at_vectors.transpose(0, 2, 1).reshape(window.size, -1)}


def _read_back(weights: Numbers, seen: Reading, at_state: Numbers) -> tuple[Numbers, Numbers]:
    """The gradients at an LSTM's weights and at its inputs, from that at its last state."""
    at_weights, at_inputs = np.zeros_like(weights), np.empty_like(seen.inputs[:-1])
    at_cell = np.zeros_like(at_state)
    for step in reversed(range(len(seen.gates))):
        enter, keep, show, content = seen.gates[step]
        shown = np.tanh(seen.cells[step + 1])
        at_cell += at_state * show * (1 - shown**2)
        at_gates = np.vstack(
            [
                at_cell * content * 2 * enter * (1 - enter),
                at_cell * seen.cells[step] * 2 * keep * (1 - keep),
                at_state * shown * 2 * show * (1 - show),
                at_cell * enter * (1 - content**2),
            ]
        )
        at_weights += at_gates @ seen.inputs[step].T
        at_inputs[step] = weights.T @ at_gates
        at_state, at_cell = at_inputs[step, -CELLS:], at_cell * keep
    return at_weights, at_inputs
