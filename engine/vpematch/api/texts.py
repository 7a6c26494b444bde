"""Running a pack on texts that are in memory, one at a time or in batches."""

import warnings
from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import replace
from functools import cached_property
from itertools import groupby, islice
from typing import Any

from vpematch.api.query import Search
from vpematch.api.records import one_by_one, text_of
from vpematch.api.results import Results
from vpematch.api.searched import Searched
from vpematch.api.searches import results_of
from vpematch.api.sources import kind_of, sources_of
from vpematch.corpus.select import concatenate, one_file
from vpematch.corpus.shard import Shard
from vpematch.errors import InputError
from vpematch.readers.base import ReadOptions
from vpematch.readers.records.record import parse_apart
from vpematch.stream.shards import ShardStream

PROSE = "<text>"
BATCH_LENGTH = 500_000
"""A batch ends early once its texts are so long together, which bounds its memory."""
TAKES = (
    "for many texts use pipe, and for files Corpus(path); "
    "a pack runs on a string, a spaCy Doc or Span, an nltk.Tree or a Corpus"
)


def one_text(text: Any, parser: str) -> Searched:
    return _searched(_shard([text], parser))


def each_text(pack: Search, texts: Iterable[Any], size: int, parser: str) -> Iterator[Results]:
    is_one = isinstance(texts, str | bytes | Searched) or _annotated_kind(texts)
    if is_one or not isinstance(texts, Iterable):
        raise InputError("pipe takes an iterable of texts; for one text or a corpus, call the pack")
    rows = results_in_batches([pack], one_by_one(texts, "the texts of a pipe"), size, parser)
    return (results for (results,) in rows)


def results_in_batches(
    packs: Sequence[Search], texts: Iterator[Any], size: int, parser: str = ReadOptions.parser
) -> Iterator[Sequence[Results]]:
    """Each text's results from each pack. A batch is read once for all of them."""
    while batch := list(_next_batch(texts, size)):
        for (is_corpus, _), alike in groupby(batch, _kind):
            if is_corpus:
                yield from ([results_of(corpus, [pack]) for pack in packs] for corpus in alike)
            else:
                shard = _shard(list(alike), parser)
                yield from zip(*(_by_file(pack, shard) for pack in packs), strict=True)


def _kind(text: object) -> tuple[bool, str | None]:
    return isinstance(text, Searched), _annotated_kind(text)


def _next_batch(texts: Iterator[Any], size: int) -> Iterator[Any]:
    length = 0
    for text in islice(texts, size):
        yield text
        length += len(text) if isinstance(text, Sized) else 0
        if length >= BATCH_LENGTH:
            return


def _by_file(pack: Search, shard: Shard) -> Iterator[Results]:
    parts = [_OneOfBatch(shard, file) for file in range(len(shard.files))]
    whole = results_of(_searched(shard), [pack])
    if any(search.tallies for search in whole.query.searches):
        # What a pack counts over its corpus, it must count over each text alone.
        return (results_of(part, [pack]) for part in parts)
    return whole.split(parts)


class _OneOfBatch(Searched):
    """Most texts are asked only for the matches that their batch's search has found already."""

    def __init__(self, batch: Shard, file: int) -> None:
        self._batch, self._file, self.tell, self.is_one_text = batch, file, warnings.warn, True

    @cached_property
    def stream(self) -> ShardStream:  # type: ignore[override]
        return _searched(one_file(self._batch, self._file)).stream


def _shard(texts: Sequence[Any], parser: str) -> Shard:
    """A file for each of some texts of one kind, named as it would be alone."""
    options = ReadOptions(parser=parser)
    if kind := _annotated_kind(texts[0]):
        # Trees in a row would be the sentences of one file.
        runs = [texts] if kind == "doc" else texts
        shards = [own for run in runs for own in sources_of(run, options) if isinstance(own, Shard)]
        return replace(concatenate(shards), files=shards[0].files[:1] * len(texts))
    shard = parse_apart((text_of(text, TAKES) for text in texts), options)
    return replace(shard, files=(PROSE,) * len(texts))


def _annotated_kind(text: object) -> str | None:
    kind = None if isinstance(text, str) else kind_of(text)
    return kind if kind in ("doc", "trees") else None


def _searched(shard: Shard) -> Searched:
    return Searched(ShardStream.of([shard], jobs=1), warnings.warn, is_one_text=True)
