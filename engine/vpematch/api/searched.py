"""A query at work on a corpus: the passes over its shards, and the matches that are kept."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from vpematch.api.notes import Notes, ShardNotes
from vpematch.api.query import SearchSet, ShardSearch, reach_of
from vpematch.api.values import Value
from vpematch.corpus.shard import Shard
from vpematch.learn.needs import map_needing
from vpematch.report.batch import Batch

if TYPE_CHECKING:
    from vpematch.files import File
    from vpematch.match.rows import Found
    from vpematch.stream.shards import ShardStream

T = TypeVar("T")


class Searched:
    """What a search needs of a corpus: its shards, and where to send notes."""

    def __init__(
        self, stream: ShardStream, tell: Callable[[str], None], is_one_text: bool = False
    ) -> None:
        self.stream, self.tell, self.is_one_text = stream, tell, is_one_text

    @property
    def inputs(self) -> list[File]:
        """The files that it reads."""
        return list(self.stream.inputs)


class QueryRun:
    """The corpus is searched when the matches are first asked for."""

    def __init__(self, corpus: Searched, query: SearchSet) -> None:
        self.corpus, self.query = corpus, query
        self._found: list[Batch] | None = None
        self._plain: QueryRun | None = None
        """The run that it was made from by adding steps."""

    def __len__(self) -> int:
        return sum(map(len, self._batches))

    @property
    def inputs(self) -> list[File]:
        """The files that the search reads: the corpus, pattern files, word lists and models."""
        packs = [file for s in self.query.searches for file in s.program.files]
        models = [s.pack.model.path for s in self.query.searches if s.pack and s.pack.model]
        return [*self.corpus.stream.inputs, *packs, *filter(None, models)]

    @property
    def _batches(self) -> list[Batch]:
        if self._found is None:
            self._found = list(filter(None, self._map(batch_if_any)))
        return self._found

    def _slice(self, start: int, stop: int) -> Iterator[Batch]:
        for batch in self._batches:
            if start < len(batch) and stop > max(start, 0):
                yield batch.slice(max(start, 0), stop)
            start, stop = start - len(batch), stop - len(batch)

    def _nothing(self) -> Batch:
        """No matches, with the fields that they would have."""
        from vpematch.corpus.build import no_trees

        return batch_of(ShardSearch(self.query, no_trees()))

    def _map(
        self,
        work: Callable[[ShardSearch], T],
        query: SearchSet | None = None,
        shown: Sequence[Value] | None = None,
        stream: ShardStream | None = None,
        is_trial: bool = False,
    ) -> Generator[T]:
        """`shown` is given if the work needs only the matches' words and these values.

        Other work may tell of phrases, if only by the number of a `node`. After a trial comes
        the pass that tells the notes.
        """
        known = self._known() if query is None and stream is None else {}
        notes, query = Notes(), query or self.query
        outcomes = map_needing(
            [search.program for search in query.searches],
            stream or self.corpus.stream,
            partial(_on_shard, query, known, work),
            query.lead + reach_of(shown or ()),
            notes.counts.update,
            last=not is_trial,
            flat=shown is not None and query.is_blind_to_phrases(shown),
        )
        with closing(outcomes):
            for result, noted in outcomes:
                # One text lacks most labels, and that is no sign of a mistake.
                notes.add(noted.of_one_text() if self.corpus.is_one_text else noted)
                yield result
        for message in () if is_trial else notes.messages():
            self.corpus.tell(message)

    def _known(self) -> dict[Shard, Sequence[Found]]:
        """What an earlier pass has found, before any steps, so that a table or a sample of it
        needs no second search. A view is made afresh in each pass, so its rows do not serve.
        """
        plain = self if self._plain is None else self._plain
        is_usable = self.corpus.stream.is_shared and not plain.query.steps
        return {
            batch.shard: batch.founds
            for batch in (plain._found or () if is_usable else ())
            if all(found.rows.shard is batch.shard for found in batch.founds)
        }


def _on_shard(
    query: SearchSet,
    known: Mapping[Shard, Sequence[Found]],
    work: Callable[[ShardSearch], T],
    shard: Shard,
) -> tuple[T, ShardNotes]:
    run = ShardSearch(query, shard, known.get(shard, ()))
    return work(run), run.notes()


def batch_of(run: ShardSearch) -> Batch:
    return Batch(run.shard, run.founds())


def batch_if_any(run: ShardSearch) -> Batch | None:
    """A shard with no match is neither sent back nor kept."""
    return batch_of(run) or None
