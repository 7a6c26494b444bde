"""Refusing a file that lacks what the `needs` lines of a pattern file ask for.

Each file is judged in stretches of sentences, whichever shards they lie in, so that a long file is
refused at once and the decision does not depend on how the corpus is cut.
"""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from vpematch.arrays import Ints, marks, run_starts
from vpematch.corpus.shard import Shard
from vpematch.errors import InputError
from vpematch.language.program import Program, Rule
from vpematch.match.matcher import Matcher
from vpematch.stream.shards import ShardStream

T = TypeVar("T")

STRETCH = 200
"""How many of a file's sentences are judged together."""
STRAYS = 2
"""So few sentences may be a heading or a fragment, even where they are all that a file has."""
STRAY_SHARE = 0.1
"""Of all the sentences so far; more than this are no accident."""


class Stretch(NamedTuple):
    """What has been seen of it. Sentences without words do not count."""

    file: str
    first: int
    sentences: int
    lacking: Ints
    """For each need, how many of the sentences lack it."""

    @property
    def shortfall(self) -> int:
        """How many sentences lack a need, if most of them do."""
        most = int(self.lacking.max())
        return most if 2 * most > self.sentences else 0


def map_needing(
    programs: Iterable[Program],
    stream: ShardStream,
    work: Callable[[Shard], T],
    lead: int,
    note: Callable[[dict[str, int]], None],
    last: bool = False,
    flat: bool = False,
) -> Generator[T]:
    """`stream.map`, which stops at the first file that does not meet the programs' needs."""
    # Packs that import one file share its rule.
    needs = {rule.query: (program.name, rule) for program in programs for rule in program.needs}
    if not needs:
        yield from stream.map(work, lead, last, flat)
        return
    rules = [rule for _, rule in needs.values()]
    lead = max(lead, *(rule.reach for rule in rules))
    audit, held = _Audit(list(needs.values())), []
    with closing(stream.map(partial(_with_stretches, rules, work), lead, last)) as outcomes:
        for result, stretches in outcomes:
            for stretch in stretches:
                audit.add(stretch)
            held.append(result)
            if not audit.is_in_doubt:
                yield from held
                held = []
    note(audit.finish())
    yield from held


def _with_stretches(
    rules: Sequence[Rule], work: Callable[[Shard], T], shard: Shard
) -> tuple[T, list[Stretch]]:
    trees = shard.lead + np.diff(shard.tree_word_start)[shard.lead :].nonzero()[0]
    if not len(trees):
        return work(shard), []
    names = shard.files or ("",) * (len(shard.file_start) - 1)
    files, numbers = shard.file_of.take(trees), shard.sentence_of.take(trees)
    firsts = numbers - (numbers - 1) % STRETCH
    starts = (run_starts(files) | run_starts(firsts)).nonzero()[0]
    met = [
        marks(rows.shard.tree_of.take(rows.nodes), shard.tree_count).take(trees)
        for rows in map(Matcher(shard).find, rules)
    ]
    lacking = np.add.reduceat(np.logical_not(met).T, starts, dtype=np.intp)
    sizes = np.diff(starts, append=len(trees))
    return work(shard), [
        Stretch(names[files[start]], int(firsts[start]), int(size), own)
        for start, size, own in zip(starts, sizes, lacking, strict=True)
    ]


class _Audit:
    """Takes the corpus's stretches in order, whole or in pieces, and raises what refuses it."""

    def __init__(self, owners: Sequence[tuple[str, Rule]]) -> None:
        self._owners = owners
        self._current = Stretch("", 0, 0, np.zeros(len(owners), np.intp))
        self._first_stray: Stretch | None = None
        self._sentences = self._strays = 0

    @property
    def is_in_doubt(self) -> bool:
        return bool(self._current.shortfall) or self._has_many_strays

    @property
    def _has_many_strays(self) -> bool:
        return self._strays > STRAY_SHARE * self._sentences

    def add(self, new: Stretch) -> None:
        old = self._current
        if (new.file, new.first) == (old.file, old.first):
            sentences, lacking = old.sentences + new.sentences, old.lacking + new.lacking
            new = new._replace(sentences=sentences, lacking=lacking)
        else:
            self._close(judge_strays=self._sentences >= STRETCH)
        self._current = new

    def finish(self) -> dict[str, int]:
        """The note on stray sentences, with their number."""
        self._close(judge_strays=True)
        if not (stray := self._first_stray):
            return {}
        return {f"{self._need(stray)}; stray sentences without that, from here on": self._strays}

    def _close(self, judge_strays: bool) -> None:
        stretch = self._current
        if stretch.shortfall > STRAYS:
            raise self._refusal(stretch)
        self._sentences += stretch.sentences
        self._strays += stretch.shortfall
        if stretch.shortfall:
            self._first_stray = self._first_stray or stretch
        if judge_strays and self._first_stray and self._has_many_strays:
            raise self._refusal(self._first_stray)

    def _need(self, stretch: Stretch) -> str:
        name, rule = self._owners[int(stretch.lacking.argmax())]
        return f"{stretch.file or 'the input'}: {name} needs {rule.description or rule.name}"

    def _refusal(self, stretch: Stretch) -> InputError:
        where = f"from sentence {stretch.first} on" if stretch.first > 1 else "at its start"
        return InputError(
            f"{self._need(stretch)}, but {stretch.shortfall} of the {stretch.sentences} sentence(s)"
            f" {where} lack that; --reparse sets the annotation aside and parses the words afresh"
        )
