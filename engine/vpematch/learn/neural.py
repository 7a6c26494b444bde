"""A second pass over the first model's short list, with an encoder's score as one more column."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from vpematch.arrays import NONE, Floats, Ints, only
from vpematch.errors import InputError, VpematchError
from vpematch.learn.encoder import Encoder, chosen_encoder, load_encoder, windows
from vpematch.learn.model import Model, StageModel
from vpematch.learn.stages import NEURAL
from vpematch.learn.tables import Table, take_rows
from vpematch.match.rows import Rows

FIRST_PASS, ENCODER = "(first pass)", "(encoder)"
"""The columns that it adds to the pack's."""
HEAD_KEYS = ("encoder", "signature", "shortlist", "weights", "bias", "revision")
"""What a model file calls the fields of a `Head`."""


class Head(NamedTuple):
    """Logistic regression on the encoder's states, which is all of it that a model file holds."""

    encoder: str
    signature: float
    shortlist: float
    """The lowest score of the first pass that earns a second."""
    weights: Sequence[float]
    bias: float
    revision: str | None = None
    """The encoder's commit, if it came from the hub."""

    @classmethod
    def read(cls, stored: Mapping[str, Any]) -> "Head":
        *needed, revision = HEAD_KEYS
        return cls._make([*(stored[key] for key in needed), stored.get(revision)])

    def stored(self) -> dict[str, Any]:
        return dict(zip(HEAD_KEYS, self, strict=True))

    def open(self) -> Encoder:
        name = chosen_encoder(self.encoder)
        encoder = load_encoder(name, self.revision if name == self.encoder else None)
        is_same = np.isclose(encoder.signature, self.signature, rtol=1e-4)
        if not is_same or encoder.width != len(self.weights):
            raise VpematchError(f"the model was fitted with {self.encoder}, and {name} differs")
        return encoder


def prepare(model: Model, pack_name: str) -> None:
    """Load the encoder before any worker is forked, so that they share it."""
    if NEURAL not in model.stages:
        raise VpematchError(f"{pack_name}'s model has no neural pass: `fit --neural` makes one")
    try:
        head = Head.read(model.stages[NEURAL].extra)
    except (KeyError, TypeError):
        raise InputError(f"{pack_name}'s model has a broken neural pass; fit it again") from None
    head.open()


def rescore(
    second: StageModel, rows: Rows, columns: Table, score: Floats, lead: int
) -> tuple[Floats, Table]:
    """The new scores, and the columns added for them.

    Candidates below the short list keep their score, which no useful threshold accepts.
    """
    head = Head.read(second.extra)
    own = _first_words(rows)
    listed = np.flatnonzero((score >= head.shortlist) & (own != NONE))
    words, place = np.unique(own.take(listed), return_inverse=True)
    states = head.open().states(windows(rows.shard, words, lead))
    first, opinion = np.full((2, len(score)), np.nan)
    first[listed] = score.take(listed)
    opinion[listed] = (states @ np.asarray(head.weights) + head.bias).take(place)
    added = with_opinion({}, first, opinion)
    rescored = score.copy()
    rescored[listed] = second.predict(take_rows({**columns, **added}, listed), len(listed))
    return rescored, added


def _first_words(rows: Rows) -> Ints:
    """An empty element goes by the next word of its sentence, or else by the last."""
    shard = rows.shard
    trees = shard.tree_of.take(rows.nodes)
    start, stop = shard.tree_word_start.take(trees), shard.tree_word_start.take(trees + 1)
    return only(np.minimum(shard.words_before.take(rows.nodes), stop - 1), start < stop)


def with_opinion(columns: Table, score: Floats, opinion: Floats) -> Table:
    return {**columns, FIRST_PASS: log_odds(score), ENCODER: opinion}


def log_odds(score: Floats) -> Floats:
    kept = score.clip(1e-7, 1 - 1e-7)
    odds: Floats = np.log(kept / (1 - kept))
    return odds
