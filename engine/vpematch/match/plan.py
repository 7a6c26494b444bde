"""A record of the steps that a search took, for `--explain`."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vpematch.arrays import Ints
from vpematch.language.term import Term
from vpematch.language.titles import sketch


class PlanStep(NamedTuple):
    rule: str
    depth: int
    step: str
    nodes_in: int
    nodes_out: int
    seconds: float


class Plan:
    def __init__(self, wanted: bool) -> None:
        self.steps: list[PlanStep] = []
        self.rule = ""
        self._wanted = wanted
        self._depth = 0

    def run(
        self, verb: str, term: Term, size: int, work: Callable[..., Ints], *given: object
    ) -> Ints:
        """Do some work that gives nodes or a mask, and note it ahead of the steps that it takes."""
        if not self._wanted:
            return work(*given)
        place, started = len(self.steps), time.perf_counter()
        self._depth += 1
        try:
            result = work(*given)
        finally:
            self._depth -= 1
        kept = int(np.count_nonzero(result)) if result.dtype == bool else len(result)
        text, seconds = f"{verb} {sketch(term)}", time.perf_counter() - started
        self.steps.insert(place, PlanStep(self.rule, self._depth, text, size, kept, seconds))
        return result
