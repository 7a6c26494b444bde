"""What a model remembers of its fitting. It keeps only digests, so it gives no corpus away."""

from base64 import b64decode, b64encode
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from vpematch.arrays import Ints

KEY = "fitted_on"


class FitRecord(NamedTuple):
    sentences: Ints
    """Their digests."""
    f1: Mapping[str, float]
    """The first stage's by cross-validation, as `plain` and `neural`, where that is known."""

    @classmethod
    def read(cls, about: Mapping[str, Any]) -> "FitRecord":
        stored = about.get(KEY, {})
        f1 = {name: float(figure) for name, figure in stored.get("f1", {}).items()}
        return cls(np.frombuffer(b64decode(stored.get("sentences", "")), "<u4"), f1)

    def added_to(self, about: Mapping[str, Any], keep_figures: bool = True) -> dict[str, Any]:
        earlier = self.read(about)
        digests = np.union1d(earlier.sentences, self.sentences).astype("<u4")
        f1 = {**(earlier.f1 if keep_figures else {}), **self.f1}
        return {**about, KEY: {"f1": f1, "sentences": b64encode(digests.tobytes()).decode()}}
