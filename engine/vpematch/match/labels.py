"""Testing strings: each distinct one once, however many nodes carry it."""

import operator
import time
from collections.abc import Sequence
from functools import reduce
from itertools import compress, pairwise

import numpy as np

from vpematch import limits
from vpematch.arrays import Ints, Mask, marks, run_starts
from vpematch.corpus.categories import basic_category, codes_in_category, starting_with
from vpematch.corpus.strings import Strings
from vpematch.errors import LimitError
from vpematch.language import patterns as p
from vpematch.language.regexes import compiled, needle, prefixes

FEW_RUNS = 8
BATCH = 256


def fitting_codes(test: p.Test, strings: Strings, basic: bool = False) -> Ints:
    """The sorted codes of the strings that pass."""
    vocabulary = strings.vocabulary
    codes: set[int] = set()
    match test:
        case p.Labels() if basic:
            codes.update(*(codes_in_category(vocabulary, member) for member in test.members))
        case p.Labels():
            codes = {code for code in map(strings.code, test.members) if code >= 0}
        case p.Words():
            return np.flatnonzero(
                np.fromiter(map(test.members.__contains__, folded(vocabulary)), bool)
            )
        case p.Regex():
            tried, strings_tried = _worth_trying(test.source, vocabulary)
            codes.update(compress(tried, search(test.source, strings_tried, basic)))
    return np.array(sorted(codes), np.intp)


def fitting(test: p.Test, strings: Strings, basic: bool = False) -> Mask:
    """Which rows pass; missing ones do not."""
    used = strings.compact()
    return marks(fitting_codes(test, used, basic), len(used.vocabulary)).take(used.codes)


def _worth_trying(source: str, vocabulary: Sequence[str]) -> tuple[list[int], list[str]]:
    text = needle(source)
    ranges = [starting_with(vocabulary, prefix) for prefix in prefixes(source)]
    strings = list(vocabulary) if sum(map(len, ranges)) > BATCH else vocabulary
    codes = [code for codes in ranges for code in codes if text in strings[code]]
    return codes, [strings[code] for code in codes]


def folded(vocabulary: Sequence[str]) -> list[str]:
    return p.fold("\0".join(vocabulary)).split("\0") if vocabulary else []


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
        starts = run_starts(codes - np.arange(len(codes))).nonzero()[0].tolist()
        bounds = pairwise([*starts[: FEW_RUNS + 1], len(codes)])
        self._runs = [(int(codes[start]), stop - start) for start, stop in bounds]

    def __bool__(self) -> bool:
        return bool(self._runs)

    def among(self, codes: Ints) -> Mask:
        # On a whole column, a few comparisons beat one look-up in a table.
        if not 0 < len(self._runs) <= FEW_RUNS or len(codes) < 2_000 * len(self._runs):
            return self.table.take(codes) if self._runs else np.zeros(len(codes), bool)
        in_runs = (_in_run(codes, first, length) for first, length in self._runs)
        found: Mask = reduce(operator.ior, in_runs)
        return found


def _in_run(codes: Ints, first: int, length: int) -> Mask:
    if length == 1:
        return np.equal(codes, first)
    found = np.greater_equal(codes, first)
    found &= codes <= first + length - 1
    return found
