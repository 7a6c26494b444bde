"""Testing strings: each distinct one once, however many nodes carry it."""

import operator
import time
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import chain, compress, count, pairwise

import numpy as np

from vpematch import limits
from vpematch.arrays import Ints, Mask, marks, run_starts
from vpematch.corpus.categories import basic_category, codes_in_category, starting_with
from vpematch.corpus.strings import Strings
from vpematch.errors import LimitError
from vpematch.language import patterns as p
from vpematch.language.regexes import compiled, needle, prefixes, reads_from_start
from vpematch.once import once

FEW_RUNS = 8
WORTH_A_RUN = 2_000
BATCH = 256
LONGEST_OPENING = 2


def fitting_codes(test: p.Test, strings: Strings, basic: bool = False) -> Ints:
    """The sorted codes of the strings that pass."""
    vocabulary = strings.vocabulary
    codes: set[int] = set()
    match test:
        case p.Labels() if basic:
            codes.update(*(codes_in_category(vocabulary, member) for member in test.members))
        case p.Labels() if len(vocabulary) < 8 * len(test.members):
            codes.update(compress(count(), map(test.members.__contains__, vocabulary)))
        case p.Labels():
            codes = {code for code in map(strings.code, test.members) if code >= 0}
        case p.Words():
            is_member = map(test.members.__contains__, folded(vocabulary))
            return np.fromiter(is_member, bool).nonzero()[0]
        case p.Regex():
            tried, strings_tried = _worth_trying(test.source, vocabulary, basic)
            codes.update(compress(tried, search(test.source, strings_tried, basic)))
    return np.array(sorted(codes), np.intp)


def fitting(test: p.Test, strings: Strings, basic: bool = False) -> Mask:
    """Which rows pass; missing ones do not."""
    used = strings.compact()
    return marks(fitting_codes(test, used, basic), len(used.vocabulary)).take(used.codes)


def _worth_trying(
    source: str, vocabulary: Sequence[str], basic: bool
) -> tuple[list[int], list[str]]:
    text = needle(source)
    ranges = [starting_with(vocabulary, prefix) for prefix in prefixes(source)]
    # A basic category may end within the opening, as S does in S-TPC.
    if ranges == [range(len(vocabulary))] and reads_from_start(source) and not basic:
        ranges = list(_promising(source, vocabulary, ranges[0], 1))
    strings = list(vocabulary) if sum(map(len, ranges)) > BATCH else vocabulary
    codes = list(chain(*ranges))
    codes = [code for code in codes if text in strings[code]] if text else codes
    return codes, list(map(strings.__getitem__, codes))


def _promising(source: str, vocabulary: Sequence[str], codes: range, size: int) -> Iterator[range]:
    """Without the strings whose first few characters show that they cannot match."""
    if size > LONGEST_OPENING or len(codes) < BATCH:
        yield codes
        return
    first = codes.start
    while first < codes.stop:
        opening = vocabulary[first][:size]
        same = (
            starting_with(vocabulary, opening) if opening[size - 1 :] else range(first, first + 1)
        )
        if compiled(source).match(opening, partial=True):
            yield from _promising(source, vocabulary, same, size + 1)
        first = same.stop


def folded(vocabulary: Sequence[str]) -> list[str]:
    """In one call, unless some string holds the separator."""
    strings = p.fold("\0".join(vocabulary)).split("\0")
    return strings if len(strings) == len(vocabulary) else list(map(p.fold, vocabulary))


def search(source: str, strings: Sequence[str], basic: bool) -> list[Sequence[str | None] | None]:
    """Each string's first match of a regex, refusing one that backtracks without end."""
    find, seconds = compiled(source).search, limits.REGEX_SECONDS
    strings = list(map(basic_category, strings)) if basic else strings
    found: list[Sequence[str | None] | None] = []
    deadline = time.thread_time() + seconds + len(strings) * 1e-4
    try:
        for start in range(0, len(strings), BATCH):
            batch = strings[start : start + BATCH]
            found += [find(text, None, None, False, False, seconds) for text in batch]  # type: ignore[misc]
            if time.thread_time() > deadline:
                raise TimeoutError
    except TimeoutError:
        problem = f"/{source}/ takes longer than the limit of {seconds:g} seconds"
        raise LimitError(f"{problem}; avoid a repeat inside a repeat, such as (a+)+") from None
    return found


class CodeSet:
    """Some of a vocabulary's codes."""

    def __init__(self, codes: Ints, size: int) -> None:
        self.table = marks(codes, size)
        self._codes = codes

    def __bool__(self) -> bool:
        return len(self._codes) > 0

    @once
    def _runs(self) -> list[tuple[int, int]]:
        codes = self._codes
        starts = run_starts(codes - np.arange(len(codes))).nonzero()[0].tolist()
        bounds = pairwise([*starts[: FEW_RUNS + 1], len(codes)])
        return [(int(codes[start]), stop - start) for start, stop in bounds]

    def among(self, codes: Ints) -> Mask:
        # On a whole column, a few comparisons beat one look-up in a table.
        if not self:
            return np.zeros(len(codes), bool)
        if len(codes) < WORTH_A_RUN or len(self._runs) > min(FEW_RUNS, len(codes) // WORTH_A_RUN):
            return self.table.take(codes)
        in_runs = (_in_run(codes, first, length) for first, length in self._runs)
        found: Mask = reduce(operator.ior, in_runs)
        return found


def _in_run(codes: Ints, first: int, length: int) -> Mask:
    if length == 1:
        return np.equal(codes, first)
    found = np.greater_equal(codes, first)
    found &= codes <= first + length - 1
    return found
