"""A second pass over the first model's short list, with an encoder's score as one more column."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from vpematch.arrays import NONE, Floats
from vpematch.errors import VpematchError
from vpematch.learn.calibration import log_odds
from vpematch.learn.encoder import WINDOW, Encoder, Taps, chosen_encoder, load_encoder, windows
from vpematch.learn.extents import first_words
from vpematch.learn.model import StageModel
from vpematch.learn.state_cache import StateCache
from vpematch.learn.tables import Table, take_rows
from vpematch.match.rows import Rows

FIRST_PASS, ENCODER = "(first pass)", "(encoder)"
"""The columns that it adds to the pack's."""
HEAD_KEYS = ("encoder", "signature", "shortlist", "weights", "bias", "revision", "taps", "window")
"""What a model file calls the fields of a `Head`."""
UNRECORDED_TAPS = (0, -3), (0, -2), (0, -1)
"""Those of a model that names none."""
WIDEST = 1_000
"""More words than these on one side of a window are a sign of damage."""


class Head(NamedTuple):
    """A regression on the encoder's states, which is all of it that a model file holds."""

    encoder: str
    signature: float
    shortlist: float
    """The lowest score of the first pass that earns a second."""
    weights: Sequence[float]
    bias: float
    revision: str | None = None
    """The encoder's commit, if it came from the hub."""
    taps: Taps = ()
    window: tuple[int, int] = WINDOW
    """These say which states the weights are for. A pass that weighs attention stores neither."""

    @classmethod
    def read(cls, stored: Mapping[str, Any]) -> "Head":
        encoder, signature, shortlist, weights, bias, revision, taps, window = HEAD_KEYS
        numbers = [float(stored[key]) for key in (signature, shortlist, bias)]
        slopes = [float(weight) for weight in stored[weights]]
        pairs = [(int(word), int(layer)) for word, layer in stored.get(taps, UNRECORDED_TAPS)]
        before, after = map(int, stored.get(window, WINDOW))
        if not (
            np.isfinite([*numbers, *slopes]).all()
            and max(layer for _, layer in pairs) < 0
            and all(0 <= side <= WIDEST for side in (before, after))
        ):
            raise ValueError
        name, commit = str(stored[encoder]), stored.get(revision) and str(stored[revision])
        return cls(name, numbers[0], numbers[1], slopes, numbers[2], commit, pairs, (before, after))

    def stored(self) -> dict[str, Any]:
        return dict(zip(HEAD_KEYS, self if self.taps else self[:-2], strict=False))

    def open(self, width: Callable[[Encoder], int] | None = None) -> Encoder:
        """`width` says how many columns the weights are for, if those are not states."""
        name = chosen_encoder(self.encoder)
        encoder = load_encoder(name, self.revision if name == self.encoder else None)
        is_same = np.isclose(encoder.signature, self.signature, rtol=1e-4)
        columns = width(encoder) if width else encoder.width(self.taps)
        if not is_same or columns != len(self.weights):
            raise VpematchError(f"the model was fitted with {self.encoder}, and {name} differs")
        return encoder


def rescore(
    second: StageModel, rows: Rows, columns: Table, score: Floats, lead: int, kept: StateCache
) -> tuple[Floats, Table]:
    """The new scores, and the columns added for them.

    Candidates below the short list keep their score, which no useful threshold accepts.
    """
    head = Head.read(second.extra)
    own = first_words(rows)
    listed = np.flatnonzero((score >= head.shortlist) & (own != NONE))
    words, place = np.unique(own.take(listed), return_inverse=True)
    states = head.open().states(windows(rows.shard, words, lead, head.window), head.taps, kept)
    first, opinion = np.full((2, len(score)), np.nan)
    first[listed] = score.take(listed)
    opinion[listed] = (states @ np.asarray(head.weights) + head.bias).take(place)
    added = opinions(first, opinion)
    rescored = score.copy()
    rescored[listed] = second.predict(take_rows({**columns, **added}, listed), len(listed))
    return rescored, added


def opinions(score: Floats, opinion: Floats) -> Table:
    return {FIRST_PASS: log_odds(score), ENCODER: opinion}
