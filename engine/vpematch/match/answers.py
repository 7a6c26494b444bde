"""Remembering at which nodes a pattern holds, for the many that are asked about more than once.

The binder goes over what the sieve has let through, and a pack's rules have parts in common.
"""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from vpematch.arrays import Ints, Mask, distinct
from vpematch.language.term import Term

Asked = TypeVar("Asked", bound=Term)

REMEMBERED_BYTES = 32_000_000
UNKNOWN, FAILS, HOLDS = np.arange(3, dtype=np.int8)


class Answers:
    def __init__(self, size: int) -> None:
        self._size, self._bytes = size, 0
        self._first: dict[Term, tuple[Ints, Mask]] = {}
        self._tables: dict[Term, Ints] = {}

    def of(self, term: Asked, nodes: Ints, decide: Callable[[Asked, Ints], Mask]) -> Mask:
        if self._bytes > REMEMBERED_BYTES:
            self._first, self._tables, self._bytes = {}, {}, 0
        if (table := self._tables.get(term)) is None:
            # Most are asked about only once, so a table is not made until the second time.
            if (first := self._first.pop(term, None)) is None:
                self._first[term] = first = nodes.astype(np.int32), decide(term, nodes)
                self._bytes += sum(own.nbytes for own in first)
                return first[1]
            table = self._tables[term] = np.zeros(self._size, np.int8)
            table[first[0]] = FAILS + first[1]
            self._bytes += self._size
        known = table.take(nodes)
        if np.count_nonzero(known) < len(known):
            new = distinct(nodes.compress(known == UNKNOWN))
            table[new] = FAILS + decide(term, new)
            known = table.take(nodes)
        holds: Mask = known == HOLDS
        return holds
