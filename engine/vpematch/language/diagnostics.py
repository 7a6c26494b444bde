"""Going on after an error, so that all of a file's errors are reported at once."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from vpematch.errors import Diagnostic, PatternError

MOST_ERRORS = 50

Given = TypeVar("Given")
Result = TypeVar("Result")


class Diagnostics:
    """`with diagnostics:` notes the block's errors and goes on; `check` raises them together."""

    def __init__(self) -> None:
        self.found: dict[Diagnostic, None] = {}
        self.excused: set[str] = set()
        """Names that text with an error may have defined, so that their uses are no errors."""
        self.excuses_all = False
        self._dropped = 0

    def add(self, error: PatternError) -> None:
        for each in error.diagnostics:
            if each.missing and (self.excuses_all or each.missing in self.excused):
                self._dropped += 1
            else:
                self.found[each] = None
        # Those that are dropped have taken time too, in finding names to suggest.
        if len(self.found) >= MOST_ERRORS or self._dropped >= 10 * MOST_ERRORS:
            self.check()

    def check(self) -> None:
        if self.found:
            files = list(dict.fromkeys(each.file for each in self.found))
            ordered = sorted(self.found, key=lambda d: (files.index(d.file), d.line, d.column))
            raise PatternError.of(ordered[:MOST_ERRORS])

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, PatternError):
            self.add(error)
        return isinstance(error, PatternError)


def each_of(work: Callable[[Given], Result], items: Iterable[Given]) -> list[Result]:
    """Like `map`, but if some items have errors, the error raised has them all."""
    results, failures = [], None
    for item in items:
        try:
            results.append(work(item))
        except PatternError as error:
            (failures := failures or Diagnostics()).add(error)
    if failures:
        failures.check()
    return results
