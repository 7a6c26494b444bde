"""What a search does with its matches once it has them: filtering, adding fields, sampling."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from vpematch.api.values import Value
from vpematch.arrays import Ints, offsets
from vpematch.corpus.shard import Shard
from vpematch.errors import InputError
from vpematch.match.columns import decided
from vpematch.match.matcher import Matcher
from vpematch.match.rows import Found
from vpematch.report.batch import Batch, take_rows

ShardPlace: TypeAlias = tuple[int, tuple[str, ...], int]


class Having(NamedTuple):
    value: Value
    wanted: str
    """As a frequency table shows it."""

    def apply(self, owner: int, matcher: Matcher, found: Found) -> Found:
        return take_rows(found, np.flatnonzero(self.value.on(owner, matcher, found) == self.wanted))


class Where(NamedTuple):
    value: Value

    def apply(self, owner: int, matcher: Matcher, found: Found) -> Found:
        holds = self.value.column(owner, matcher, found, shown=False)
        return take_rows(found, np.flatnonzero(np.asarray([] if holds is None else decided(holds))))


class Emit(NamedTuple):
    value: Value
    name: str

    def apply(self, owner: int, matcher: Matcher, found: Found) -> Found:
        if (column := self.value.column(owner, matcher, found, shown=True)) is None:
            return found
        asked = tuple(dict.fromkeys([*found.asked, self.name]))
        return replace(found, fields={**found.fields, self.name: column}, asked=asked)


class Draw(NamedTuple):
    """A sample. It is drawn by the matches' numbers, so no cut of the corpus bears on it."""

    places: Mapping[ShardPlace, Ints]
    """For each shard that has any: its drawn matches, by their places in corpus order."""

    @classmethod
    def of(cls, counts: Sequence[tuple[ShardPlace, int]], size: int, seed: int) -> "Draw":
        starts = offsets(np.array([count for _, count in counts], np.int64))
        drawn = _sample(int(starts[-1]), size, seed)
        parts = zip(counts, np.split(drawn, drawn.searchsorted(starts[1:])), starts, strict=False)
        return cls({place: own - start for (place, _), own, start in parts if len(own)})

    def drawn(self, shard: Shard, founds: Sequence[Found]) -> list[Found]:
        batch, places = Batch(shard, founds), self.places.get(place_of(shard), np.zeros(0, int))
        if places.max(initial=-1) >= len(batch):
            raise InputError("the corpus has changed since the sample was drawn")
        return list(batch.take(batch.order.take(places)).founds)


Step: TypeAlias = Having | Where | Emit | Draw


def place_of(shard: Shard) -> ShardPlace:
    """What tells a shard from the others of its corpus, in every pass."""
    return shard.serial, shard.files, shard.first_sentence + shard.lead


def _sample(total: int, size: int, seed: int) -> Ints:
    """Floyd's method, on `random()` alone, whose numbers Python keeps from release to release."""
    from random import Random

    if size >= total:
        return np.arange(total)
    fraction, drawn = Random(seed).random, set[int]()
    for last in range(total - size, total):
        number = int(fraction() * (last + 1))
        drawn.add(last if number in drawn else number)
    return np.sort(np.fromiter(drawn, np.int64, size))
