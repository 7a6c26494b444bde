"""One pass over a corpus: handing jobs to workers, and taking the results back in order."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from typing import Any

from vpematch.readers.base import Block
from vpematch.stream import memory
from vpematch.stream.jobs import CachedShard, Job, Task
from vpematch.stream.loading import Loaded, Promise
from vpematch.stream.parts import FileGroup
from vpematch.stream.workers import Ahead, Workers

SHARDS_BETWEEN_TRIMS = 20
WORTH_PROCESSES = 100_000
"""Characters to parse, below which loading a parser in each process takes longer than it saves."""


class Pass:
    def __init__(
        self, task: Task, jobs: int, scheduler: str | None, inherited: Sequence[object]
    ) -> None:
        self._task = task
        self._exits = ExitStack()
        workers = Workers(jobs, scheduler, inherited)
        self._workers = self._exits.enter_context(closing(workers))
        self._to_parse = 0

    def close(self) -> None:
        self._exits.close()

    def load(self, batches: Sequence[FileGroup]) -> Iterator[Loaded]:
        """Cut here, read by the workers, and brought back to have their sentences numbered."""
        memory.reuse_large_blocks()
        self._to_parse += sum(s.size for batch in batches if batch.is_parsed for s in batch.sources)
        loader = self._task.loader
        begun = (part for batch in batches for part in loader.begin(batch, self._read))
        for number, loaded in enumerate(loader.finish(self._ahead(begun)), 1):
            yield loaded
            if not number % SHARDS_BETWEEN_TRIMS:
                memory.return_unused_memory()

    def run(self, jobs: Iterable[Job]) -> Iterator[tuple[Any, int]]:
        submitted = ((job, self._workers.submit(self._task, self._light(job))) for job in jobs)
        for job, future in self._ahead(submitted):
            yield from future.result() or self._task(job)

    def _light(self, job: Job) -> Job:
        if self._workers.forks and isinstance(job, Loaded) and job.key:
            return CachedShard.to(job)
        return job

    def _ahead(self, items: Iterable[Any]) -> Ahead[Any]:
        return self._exits.enter_context(closing(Ahead(items, 2 * self._workers.width)))

    def _read(self, batch: FileGroup, blocks: list[Block], read: Promise) -> Promise:
        if not batch.is_parsed:
            return self._workers.submit(read).result
        if batch.is_piped:
            self._to_parse += sum(len(block.text) for block in blocks)
        return self._workers.submit_parse(read, self._to_parse >= WORTH_PROCESSES).result
