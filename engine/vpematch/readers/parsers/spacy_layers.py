"""The same sums as spaCy's networks do, in less time. Only our own pipeline's layers are changed.

Layers that are on a GPU, or of a kind not known here, stay as they are.
"""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import Any

import numpy as np
from spacy.ml.models.tok2vec import MaxoutWindowEncoder
from spacy.pipeline import DependencyParser, Tok2Vec
from spacy.tokens import Doc
from thinc.api import Model, NumpyOps, chain, with_array

from vpematch.arrays import Floats, Ints, distinct, number_rows, ranges

EMBEDDING = ["extract_features", "list2ragged", "with_array", "with_array", "ragged2list"]
"""The layers of MultiHashEmbed, whose third and fourth look at one word at a time."""
PARSED_AT_ONCE = 6_000
"""The parser holds 4 kB for each word, and takes a step in all of a batch's Docs at once."""
ENCODED_AT_ONCE = 1_000
"""The vectors of so many words stay in the processor's cache."""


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
    """Change the component's layers. Some also get a function to be run in their place."""
    model = getattr(component, "model", None)
    if not isinstance(model, Model) or type(model.ops) is not NumpyOps:
        return None
    embeddings = [layer for layer in model.walk() if _kinds(layer) == EMBEDDING]
    for layer in embeddings:
        each_word: Model[Any, Any] = chain(*(part.layers[0] for part in layer.layers[2:4]))
        layer.layers[2:4] = [with_array(Model("distinct", _once_each, layers=[each_word]))]
    ops = _PredictingOps()
    for layer in model.walk():
        layer.ops = ops
    if type(component) is Tok2Vec and embeddings:
        encode = model.maybe_get_ref("encode")
        is_usual = model.layers == [embeddings[0], encode] and _is_maxout_encoder(encode)
        return partial(_encode, component) if is_usual else None
    is_parser = type(component) is DependencyParser and _is_usual(component)
    return partial(_parse, component) if is_parser else None


def _kinds(layer: Model[Any, Any]) -> list[str]:
    return [part.name.partition("(")[0] for part in layer.layers]


def _encode(tok2vec: Tok2Vec, docs: list[Doc]) -> None:
    """Words recur, so all are embedded at once. Their contexts are worked in a few at a time."""
    embed, encode = tok2vec.model.layers
    if docs := list(filter(len, docs)):
        tok2vec.set_annotations(docs, embed.predict(docs))
    for batch in _batches(docs, ENCODED_AT_ONCE):
        tok2vec.set_annotations(batch, _in_context(encode, [doc.tensor for doc in batch]))


def _is_maxout_encoder(encode: Any) -> bool:
    """Built just as spaCy builds one of two or more layers. Names alone do not show the nesting."""
    windows = [own.attrs["window_size"] for own in encode.walk() if "window_size" in own.attrs]
    if len(windows) < 2 or not isinstance(windows[0], int):
        return False
    usual = MaxoutWindowEncoder(1, windows[0], 1, len(windows))
    return _outline(encode) == _outline(usual)


def _outline(model: Model[Any, Any]) -> list[tuple[object, ...]]:
    return [
        (own.name, len(own.layers), own.attrs.get("pad"), own.attrs.get("window_size"))
        for own in model.walk()
    ]


def _in_context(encode: Any, vectors: list[Floats]) -> list[Floats]:
    """What `encode.predict` gives, but a layer skips the padding that can no longer reach a word.

    spaCy puts four rows of padding between Docs, which is two rows in five for six-word records.
    """
    pad, layers = encode.attrs["pad"], encode.layers[0].layers
    window, lengths = pad // len(layers), np.array(list(map(len, vectors)))
    stops = (lengths + pad).cumsum()
    starts, words = stops - lengths, np.concatenate(vectors)
    state = np.zeros((stops[-1] + pad, words.shape[1]), words.dtype)
    state[ranges(starts, stops)] = words
    for done, layer in enumerate(layers, 1):
        reach, (_, maxout) = pad - done * window, layer.layers[0].layers
        rows = distinct(ranges(starts - reach, stops + reach))
        around = state.take(rows[:, None] + np.arange(-window, window + 1), axis=0)
        state[rows] += maxout.predict(around.reshape(len(rows), -1))
    return [state[start:stop] for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)]


def _once_each(model: Model[Any, Any], features: Ints, is_train: bool) -> tuple[Any, None]:
    firsts, kinds = number_rows(list(features.T))
    batches = np.array_split(features.take(firsts, axis=0), len(firsts) // ENCODED_AT_ONCE + 1)
    return np.concatenate(list(map(model.layers[0].predict, batches))).take(kinds, axis=0), None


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
    for batch in _batches(sorted(filter(len, docs), key=len), PARSED_AT_ONCE):
        states, step = parser.moves.init_batch(batch), parser.model.predict(batch)
        going = [state for state in states if not state.is_final()]
        while going:
            hidden = step.state2vec.predict(step.get_token_ids(going))
            going = parser.transition_states(going, hidden.dot(weights) + bias)
        step.clear_memory()
        parser.set_annotations(batch, states)


def _batches(docs: list[Doc], size: int) -> Iterator[list[Doc]]:
    start = words = 0
    for stop, doc in enumerate(docs, 1):
        words += len(doc)
        if words >= size or stop == len(docs):
            yield docs[start:stop]
            start, words = stop, 0
