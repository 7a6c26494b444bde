"""Parsing with a spaCy pipeline."""

import gc
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zlib import crc32

import numpy as np

from vpematch.arrays import Floats, Ints, only, pick
from vpematch.blas import one_blas_thread
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.errors import VpematchError
from vpematch.readers.parsers.spacy_docs import shard_from_docs
from vpematch.readers.parsers.stand_ins import StandIn

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

UNUSED_COMPONENTS = ("ner", "senter", "textcat", "entity_linker", "vpematch")
BATCH_SENTENCES = 128
BATCH_PASSAGES = 32
BATCH_CHARS = 16_000
"""Short passages, such as records, go so many more to a batch."""
MOST_WORDS_REMEMBERED = 50_000


def version(name: str) -> str:
    """Of the library and the model. A model in a folder may be retrained under one version."""
    library = _package("spacy")
    if library is None:
        raise VpematchError("parsing text needs spaCy: pip install 'vpematch[text]'")
    folder = _model_folder(name)
    described = (library.with_name("about.py"), folder / "meta.json")
    stamps = [crc32(file.read_bytes()) for file in described]
    if _package(name) is None:
        stamps += [file.stat().st_mtime_ns for file in sorted(folder.rglob("*")) if file.is_file()]
    return " ".join(map(str, stamps))


def parse_tokens(name: str, sentences: Sequence[list[str]]) -> Shard:
    pipeline = _lean_pipeline(name)
    from spacy.tokens import Doc

    docs = (
        Doc(pipeline.vocab, words, sent_starts=[n == 0 for n in range(len(words))])
        for words in sentences
    )
    shard = _parse(pipeline, docs, BATCH_SENTENCES)
    shard.word_table.start_char = shard.word_table.end_char = None
    return shard


def parse_text(name: str, passages: Sequence[str]) -> Shard:
    pipeline = _lean_pipeline(name)
    size = max(BATCH_PASSAGES, BATCH_CHARS * len(passages) // (sum(map(len, passages)) or 1))
    shard = _parse(pipeline, map(pipeline.make_doc, passages), size)
    if any(" " in word for word in shard.label.vocabulary):
        raise VpematchError(f"{name} merges words; give its Docs to Corpus, or use another parser")
    return shard


def _lean_pipeline(name: str) -> "Language":
    """A pipeline remembers every word, so it is renewed before memory grows with the file.

    spaCy's memory zones would do too, but they turn off the tokenizer's cache.
    """
    if len(load(name).vocab) > MOST_WORDS_REMEMBERED:
        load.cache_clear()
        _quicker_steps.cache_clear()
        gc.collect()
    return load(name)


def _parse(pipeline: "Language", written: "Iterable[Doc]", batch_size: int) -> Shard:
    stand_ins = list(map(StandIn.of, written))
    tagger: Any = dict(pipeline.pipeline).get("tagger")
    with one_blas_thread():
        docs = _annotated(pipeline, [own.shown for own in stand_ins], batch_size)
        has_choice = docs and tagger is not None and len(tagger.labels) > 1
        # This repeats only the tagger's last layer, as each Doc keeps its vectors.
        scores = tagger.model.ops.flatten(tagger.model.predict(docs)) if has_choice else None
    shard = shard_from_docs(map(StandIn.as_written, stand_ins, docs))
    if scores is not None:
        runner_up, margin = _second_choices(tagger.model.ops.to_numpy(scores))
        is_shown = np.concatenate([own.is_shown for own in stand_ins])
        row = only(np.cumsum(is_shown) - 1, is_shown)
        shard.word_table.second_tag = Strings.of(tagger.labels).take(pick(runner_up, row))
        tenths = np.rint(10 * margin).astype(np.int32)
        shard.word_table.tag_margin = pick(tenths, row).astype(np.int32)
    return shard


def _annotated(pipeline: "Language", docs: "list[Doc]", batch_size: int) -> "list[Doc]":
    steps = _quicker_steps(pipeline)
    for name, step in steps.items() if docs else ():
        if step:
            step(docs)
        else:
            docs = list(pipeline.pipe(docs, batch_size=batch_size, disable=steps.keys() - {name}))
    return docs


def _second_choices(scores: Floats) -> tuple[Ints, Floats]:
    """Each row's second best column, and how far that is behind the best."""
    rows, first = np.arange(len(scores)), scores.argmax(axis=1)
    best = scores[rows, first]
    scores[rows, first] = -np.inf
    second = scores.argmax(axis=1)
    return second, best - scores[rows, second]


@cache
def load(name: str) -> "Language":
    version(name)
    import spacy
    from thinc.api import use_ops
    from thinc.compat import has_cupy_gpu

    try:
        # spacy.prefer_gpu would move the models that the user loads later as well.
        with use_ops("cupy") if has_cupy_gpu else nullcontext():
            pipeline = spacy.load(name, exclude=UNUSED_COMPONENTS)
    except (OSError, ValueError, AttributeError) as error:
        raise VpematchError(f"{name} is not a spaCy model that can be loaded: {error}") from None
    # Words must stay as they were split, and the tagger's second choice needs the Doc's vectors.
    for component in pipeline.pipe_names:
        meta = pipeline.get_pipe_meta(component)
        if meta.retokenizes or meta.factory == "doc_cleaner":
            pipeline.disable_pipe(component)
    assigned = (pipeline.get_pipe_meta(component).assigns for component in pipeline.pipe_names)
    if not any("token.dep" in attributes for attributes in assigned):
        raise VpematchError(f"the spaCy model {name} has no dependency parser")
    if hasattr(pipeline.tokenizer, "max_cache_size"):
        pipeline.tokenizer.max_cache_size = 2 * MOST_WORDS_REMEMBERED
    return pipeline


@cache
def _quicker_steps(pipeline: "Language") -> "dict[str, Callable[[list[Doc]], None] | None]":
    """For each component, what is to be run in its place, if anything."""
    from vpematch.readers.parsers.spacy_layers import quickened
    from vpematch.readers.parsers.spacy_tables import tabulated

    return {name: quickened(own) or tabulated(own) for name, own in pipeline.pipeline}


def _package(name: str) -> Path | None:
    spec = find_spec(name) if name.isidentifier() else None
    return Path(spec.origin) if spec and spec.origin else None


def _model_folder(name: str) -> Path:
    package = _package(name)
    folder = package.parent if package else Path(name)
    if (folder / "meta.json").is_file():
        return folder
    if not name.isidentifier() or folder.is_dir():
        raise VpematchError(f"{name} is not a spaCy model: it has no meta.json")
    raise VpematchError(f"the spaCy model {name} is not installed: python -m spacy download {name}")
