"""Refusing a file that lacks what the `needs` lines of a pattern file ask for.

Each file is judged by its opening, whichever shards that lies in, so that a long file is refused at
once and the decision does not depend on how the corpus is cut.
"""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from vpematch.arrays import Ints, distinct
from vpematch.corpus.shard import Shard
from vpematch.errors import InputError
from vpematch.language.program import Program, Rule
from vpematch.match.matcher import Matcher
from vpematch.stream.shards import ShardStream

T = TypeVar("T")

OPENING = 200
"""How many of a file's sentences are looked at."""


class Opening(NamedTuple):
    """What has been seen of one file's first sentences. Those without words do not count."""

    file: str
    sentences: int
    met: Ints
    """For each need, how many of the sentences meet it."""
    is_whole: bool

    @property
    def falls_short(self) -> bool:
        return bool(2 * self.met.min() < self.sentences)


def map_needing(
    programs: Iterable[Program],
    stream: ShardStream,
    work: Callable[[Shard], T],
    lead: int,
    last: bool = False,
) -> Generator[T]:
    """`stream.map`, which stops at the first file that does not meet the programs' needs."""
    # Packs that import one file share its rule.
    needs = {rule.query: (program.name, rule) for program in programs for rule in program.needs}
    if not needs:
        yield from stream.map(work, lead, last)
        return
    owners = list(needs.values())
    rules = [rule for _, rule in owners]
    lead = max(lead, *(rule.reach for rule in rules))
    current, held = Opening("", 0, np.zeros(len(rules), int), False), []
    with closing(stream.map(partial(_with_openings, rules, work), lead, last)) as outcomes:
        for result, openings in outcomes:
            for continues, new in openings:
                if continues:
                    met, sentences = current.met + new.met, current.sentences + new.sentences
                    current = Opening(new.file, sentences, met, new.is_whole)
                else:
                    _check(current, owners)
                    current = new
                if current.is_whole:
                    _check(current, owners)
            held.append(result)
            if not current.falls_short:
                yield from held
                held = []
    _check(current, owners)


def _with_openings(
    rules: Sequence[Rule], work: Callable[[Shard], T], shard: Shard
) -> tuple[T, list[tuple[bool, Opening]]]:
    """The work's result, and each opening with whether it runs on from the shard before."""
    own = np.arange(shard.lead, shard.tree_count)
    trees = own.compress(shard.sentence_of.take(own) <= OPENING)
    if not len(trees):
        return work(shard), []
    counted = np.zeros(shard.tree_count, bool)
    counted[trees] = np.diff(shard.tree_word_start).take(trees) > 0
    names = shard.files or ("",) * (len(shard.file_start) - 1)

    def by_file(some: Ints) -> Ints:
        files = shard.file_of.take(some.compress(counted.take(some)))
        return np.bincount(files, minlength=len(names))

    founds = map(Matcher(shard).find, rules)
    met = np.array([by_file(distinct(rows.shard.tree_of.take(rows.nodes))) for rows in founds])
    sentences, files, numbers = by_file(trees), shard.file_of[trees], shard.sentence_of[trees]
    opened, whole = set(files[numbers == 1].tolist()), set(files[numbers == OPENING].tolist())
    return work(shard), [
        (file not in opened, Opening(names[file], sentences[file], met[:, file], file in whole))
        for file in distinct(files).tolist()
    ]


def _check(opening: Opening, owners: Sequence[tuple[str, Rule]]) -> None:
    if opening.falls_short:
        name, rule = owners[int(opening.met.argmin())]
        raise InputError(
            f"{opening.file or 'the input'}: {name} needs {rule.description or rule.name}, but"
            f" {opening.sentences - opening.met.min()} of the {opening.sentences} sentence(s)"
            " looked at lack that; --reparse sets the annotation aside and parses the words afresh"
        )
