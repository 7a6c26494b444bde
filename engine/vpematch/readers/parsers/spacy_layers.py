"""The same sums as spaCy's networks do, in less time. Only our own pipeline's layers are changed.

Layers that are on a GPU, or of a kind not known here, stay as they are.
"""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import Any

import numpy as np
from spacy.pipeline import DependencyParser
from spacy.tokens import Doc
from thinc.api import Model, NumpyOps, chain, with_array

from vpematch.arrays import Ints, number_rows

EMBEDDING = ["extract_features", "list2ragged", "with_array", "with_array", "ragged2list"]
"""The layers of MultiHashEmbed, whose third and fourth look at one word at a time."""
BATCH_WORDS = 6_000
"""The parser holds 4 kB for each word, and takes a step in all of a batch's Docs at once."""


class _PredictingOps(NumpyOps):  # type: ignore[misc]
    """NumPy's BLAS multiplies two or three times as fast as Thinc's own, BLIS."""

    def gemm(
        self, x: Any, y: Any, out: Any = None, trans1: Any = False, trans2: Any = False
    ) -> Any:
        return np.matmul(x.T if trans1 else x, y.T if trans2 else y, out=out)

    def maxout(self, X: Any) -> Any:
        """Only training asks which piece won."""
        return reduce(np.maximum, np.moveaxis(X, -1, 0)), None


def quickened(component: Any) -> Callable[[list[Doc]], None] | None:
    """Change the component's layers. A parser also gets a function to be run in its place."""
    model = getattr(component, "model", None)
    if not isinstance(model, Model) or type(model.ops) is not NumpyOps:
        return None
    for layer in list(model.walk()):
        if [part.name.partition("(")[0] for part in layer.layers] == EMBEDDING:
            each_word: Model[Any, Any] = chain(*(part.layers[0] for part in layer.layers[2:4]))
            layer.layers[2:4] = [with_array(Model("distinct", _once_each, layers=[each_word]))]
    ops = _PredictingOps()
    for layer in model.walk():
        layer.ops = ops
    is_parser = type(component) is DependencyParser and _is_usual(component)
    return partial(_parse, component) if is_parser else None


def _once_each(model: Model[Any, Any], features: Ints, is_train: bool) -> tuple[Any, None]:
    firsts, kinds = number_rows(list(features.T))
    return model.layers[0].predict(features.take(firsts, axis=0)).take(kinds, axis=0), None


def _is_usual(parser: Any) -> bool:
    """Greedy, with a maxout layer and then one for the scores, and trained on every move."""
    model = parser.model
    return bool(
        parser.cfg["beam_width"] == 1
        and model.attrs.get("has_upper")
        and not model.attrs["unseen_classes"]
        and model.get_ref("lower").get_dim("nP") > 1
    )


def _parse(parser: Any, docs: list[Doc]) -> None:
    """spaCy's own loop over the steps is compiled, but can multiply only with BLIS."""
    upper = parser.model.get_ref("upper")
    weights, bias = upper.get_param("W").T.copy(), upper.get_param("b")
    for batch in _batches(sorted(filter(len, docs), key=len)):
        states, step = parser.moves.init_batch(batch), parser.model.predict(batch)
        going = [state for state in states if not state.is_final()]
        while going:
            hidden = step.state2vec.predict(step.get_token_ids(going))
            going = parser.transition_states(going, hidden.dot(weights) + bias)
        step.clear_memory()
        parser.set_annotations(batch, states)


def _batches(docs: list[Doc]) -> Iterator[list[Doc]]:
    start = words = 0
    for stop, doc in enumerate(docs, 1):
        words += len(doc)
        if words >= BATCH_WORDS or stop == len(docs):
            yield docs[start:stop]
            start, words = stop, 0
