"""A small recurrent network that reads the words around a candidate, and has a say in its score.

It needs no tags, so it errs in other places than trees that were grown on a parser's output. Arrays
have a column for each candidate.
"""

from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from vpematch.arrays import Floats, Ints, offsets
from vpematch.blas import one_blas_thread
from vpematch.corpus.strings import Strings
from vpematch.errors import InputError
from vpematch.learn.calibration import log_odds, probability
from vpematch.learn.extents import first_words
from vpematch.learn.model import StageModel
from vpematch.learn.tables import Table
from vpematch.match.rows import Rows

if TYPE_CHECKING:
    from vpematch.learn.examples import Examples

KEY, NETWORK = "network", "(network)"
"""What a model file calls it, and what `--why` does."""
BEFORE, AFTER = 16, 10
SIDES = {"before": slice(0, BEFORE + 1), "after": slice(None, BEFORE - 1, -1)}
"""Each side is read towards the candidate's own word, and ends with it."""
EDGE, UNKNOWN, FIRST_WORD = 0, 1, 2
"""Rows of the vectors: for a place outside the sentence, for a word that has none, and the rest."""
SHARE = 0.4
"""Of the log-odds. The rest is the trees'."""
LOWEST_SCORE = 0.02
"""Candidates that the trees put below this, as most are, are not worth reading."""
WINDOWS_AT_ONCE = 128
"""Each takes 100 kB while it is read."""

Numbers: TypeAlias = "np.ndarray[Any, np.dtype[np.floating[Any]]]"
"""Of 32 bits in fitting, for speed. Searches take 64, so that batches leave no mark on a score."""
Weights: TypeAlias = dict[str, Numbers]


class Places(NamedTuple):
    """Some words, each within its sentence."""

    words: Strings
    own: Ints
    start: Ints
    stop: Ints

    @classmethod
    def of_rows(cls, rows: Rows) -> "Places":
        trees, starts = rows.shard.tree_of.take(rows.nodes), rows.shard.tree_word_start
        return cls(rows.shard.forms, first_words(rows), starts.take(trees), starts.take(trees + 1))

    @classmethod
    def of_examples(cls, examples: "Examples") -> "Places":
        sites = examples.sites.take(examples.site)
        return cls.of_texts(sites.text, sites.token)

    @classmethod
    def of_texts(cls, texts: Strings, token: Ints) -> "Places":
        """Each text has tabs between its words, which `token` numbers from 1."""
        texts = texts.compact()
        starts = offsets(np.array([text.count("\t") + 1 for text in texts.vocabulary], int))
        start, stop = starts.take(texts.codes), starts.take(texts.codes + 1)
        words = Strings.of("\t".join(texts.vocabulary).split("\t"))
        return cls(words, np.minimum(start + token, stop) - 1, start, stop)


@dataclass(frozen=True, eq=False)
class Network:
    """An LSTM for each side, and a hidden layer over their last states and the rules that fired."""

    words: Mapping[str, int]
    """Each one's row of the vectors."""
    rules: Sequence[str]
    weights: Weights

    @classmethod
    def read(cls, stored: Mapping[str, Any]) -> "Network":
        weights = {
            name: np.frombuffer(b64decode(own), np.int8).reshape(rows, -1) * float(scale)
            for name, (rows, scale, own) in stored["weights"].items()
        }
        return cls(numbered(stored["words"]), list(stored["rules"]), weights)

    def stored(self) -> dict[str, Any]:
        """A byte for each weight is exact enough."""
        weights = {}
        for name, own in self.weights.items():
            scale = float(np.abs(own).max()) / 127 or 1
            rounded = np.rint(own / scale).astype(np.int8)
            weights[name] = len(own), scale, b64encode(rounded.tobytes()).decode()
        return {"words": list(self.words), "rules": self.rules, "weights": weights}

    def opinion(self, score: Floats, columns: Table, places: Places) -> Floats:
        """Each candidate's log-odds, or NaN where the trees' `score` is too low to ask."""
        rows, odds = np.flatnonzero(score >= LOWEST_SCORE), np.full(len(score), np.nan)
        if len(rows):
            odds[rows] = self.odds(*self.inputs(columns, places, rows))
        return odds

    def inputs(self, columns: Table, places: Places, rows: Ints) -> tuple[Ints, Numbers]:
        """For some candidates: each nearby word's row of the vectors, and the rules that fired."""
        around = places.own.take(rows) + np.arange(-BEFORE, AFTER + 1)[:, None]
        inside = (around >= places.start.take(rows)) & (around < places.stop.take(rows))
        words = places.words.take(around[inside]).compact()
        known = [self.words.get(vocabulary_key(word), UNKNOWN) for word in words.vocabulary]
        window: Ints = np.full(around.shape, EDGE)
        window[inside] = np.array(known, int).take(words.codes)
        fired = np.array([columns[rule].take(rows) for rule in self.rules], np.float32)
        return window, fired.reshape(len(self.rules), len(rows))

    def odds(self, window: Ints, fired: Numbers) -> Numbers:
        return self.odds_from(self.states(window), fired)

    @one_blas_thread()
    def states(self, window: Ints) -> Numbers:
        """What it makes of the words: nearly all of the work, and no rule bears on it."""
        parts = np.array_split(window, window.shape[1] // WINDOWS_AT_ONCE + 1, axis=1)
        return np.hstack([_last_states(_read_sides(self.weights, part)) for part in parts])

    @one_blas_thread()
    def odds_from(self, states: Numbers, fired: Numbers) -> Numbers:
        return _decide(self.weights, states, fired)[-1]


class Reading(NamedTuple):
    """Each step of one side's LSTM, as fitting needs them."""

    inputs: Numbers
    """The word's vector, a 1 for the bias, and the state so far."""
    gates: Numbers
    """How much to let in, to keep and to show, and what to let in."""
    cells: Numbers


class Activations(NamedTuple):
    sides: dict[str, Reading]
    joined: Numbers
    hidden: Numbers
    odds: Numbers


def forward(
    weights: Weights, window: Ints, fired: Numbers, noise: Sequence[Numbers]
) -> Activations:
    """For fitting. `noise` drops some of the words' vectors, of `joined` and of `hidden`."""
    sides = _read_sides(weights, window, noise[0])
    return Activations(sides, *_decide(weights, _last_states(sides), fired, noise[1:]))


def _read_sides(weights: Weights, window: Ints, noise: "Numbers | float" = 1) -> dict[str, Reading]:
    vectors = weights["vectors"][window].transpose(0, 2, 1) * noise
    return {side: _read(weights[side], vectors[steps]) for side, steps in SIDES.items()}


def _last_states(sides: Mapping[str, Reading]) -> Numbers:
    return np.vstack([own.inputs[-1, -own.cells.shape[1] :] for own in sides.values()])


def _decide(
    weights: Weights, states: Numbers, fired: Numbers, noise: Sequence["Numbers | float"] = (1, 1)
) -> tuple[Numbers, Numbers, Numbers]:
    joined = np.vstack([states, np.ones_like(states[:1]), fired]) * noise[0]
    hidden = np.maximum(weights["hidden"] @ joined, 0) * noise[1]
    return joined, hidden, (weights["output"] @ hidden)[0]


def _read(weights: Numbers, vectors: Numbers) -> Reading:
    (steps, width, size), cell = vectors.shape, len(weights) // 4
    inputs = np.zeros((steps + 1, width + 1 + cell, size), weights.dtype)
    inputs[:-1, :width], inputs[:, width] = vectors, 1
    gates = np.empty((steps, 4, cell, size), weights.dtype)
    cells = np.zeros((steps + 1, cell, size), weights.dtype)
    for step, own in enumerate(gates):
        # The gates are (1 + tanh) / 2 and the content is tanh, but NumPy's exp is twice as quick.
        own[:] = probability(2 * (weights @ inputs[step])).reshape(own.shape)
        own[3] = 2 * own[3] - 1
        enter, keep, show, content = own
        cells[step + 1] = keep * cells[step] + enter * content
        inputs[step + 1, -cell:] = show * np.tanh(cells[step + 1])
    return Reading(inputs, gates, cells)


def network_of(stage: StageModel | None) -> Network | None:
    if stage is None or KEY not in stage.extra:
        return None
    # Trying it once shows whether its shapes agree.
    with suppress(KeyError, TypeError, ValueError, IndexError, AttributeError, OverflowError):
        network = Network.read(stage.extra[KEY])
        last_word = np.full((BEFORE + 1 + AFTER, 1), max(network.words.values()))
        odds = network.odds(last_word, np.zeros((len(network.rules), 1)))
        if np.isfinite(odds).all() and set(network.rules) <= set(stage.columns):
            return network
    raise InputError("the model has a broken network; fit it again")


def blended(score: Floats, opinion: Floats) -> Floats:
    odds = (1 - SHARE) * log_odds(score) + SHARE * np.nan_to_num(opinion)
    return np.where(np.isnan(opinion), score, probability(odds))


def blended_shares(shares: dict[str, float], opinion: float) -> dict[str, float]:
    """The same, for the parts of one candidate's log-odds."""
    if np.isnan(opinion):
        return shares
    return {name: (1 - SHARE) * own for name, own in shares.items()} | {NETWORK: SHARE * opinion}


def vocabulary_key(word: str) -> str:
    return word.lower().replace("’", "'")


def numbered(words: Sequence[str]) -> dict[str, int]:
    return {word: row for row, word in enumerate(words, FIRST_WORD)}
