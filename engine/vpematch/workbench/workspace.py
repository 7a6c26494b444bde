"""What a worker holds: the corpus, the labels, and what it has lately loaded and found.

Nothing here can go stale. A pack is asked for anew each time, and is the same object only while its
files are unchanged; all that is remembered is remembered under that object.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from vpematch import Corpus, LabelFile, Model, Pack, Results, VpematchError, load
from vpematch.workbench.project import PackFile
from vpematch.workbench.versions import ABSENT, version_of

Data = dict[str, Any]
EVERY_CANDIDATE = "*"
REMEMBERED = 8


class Judging(NamedTuple):
    """A pack with the newest model that fits its rules."""

    pack: Pack
    source: str = ""
    """Of that model: `fit` for the one fitted here, `file`, or empty where the verdict decides."""
    refused: tuple[str, ...] = ()
    """The sources that were tried and do not fit."""


class Finding(NamedTuple):
    results: Results
    notes: list[str]


class Workspace:
    def __init__(
        self, corpus: Corpus, labels: LabelFile, packs: Sequence[PackFile], jobs: int | None
    ) -> None:
        self.notes: list[str] = []
        self.corpus = Corpus(corpus, jobs=jobs, tell=self.notes.append)
        self.labels, self.own, self.jobs = labels, packs[0], jobs
        self.fitted: Model | None = None
        """For the user's own pack."""
        self.progress: Callable[[int, int], None] = lambda done, total: None
        self._packs = {pack.name: pack for pack in reversed(packs)}
        self._judging = lru_cache(REMEMBERED)(self._with_model)
        self.found = lru_cache(REMEMBERED)(self._find)
        # The first search would otherwise pay for the columns that every search derives.
        self.found("@NP <, (__ $+ __) . __").results.html(0, 1)

    def use(self, model: Model | None) -> None:
        self.fitted = model
        self._judging.cache_clear()

    def rules(self, text: str, name: str = "") -> Pack:
        """Without a model. With no `name`, they are the user's own pack."""
        return self._file(name).load(text)

    def judging(self, text: str, name: str = "") -> Judging:
        file, pack = self._file(name), self.rules(text, name)
        if not pack.has_candidates:
            return Judging(pack)
        return self._judging(pack, file, version_of(file.model))

    @cached_property
    def words(self) -> dict[tuple[str, int], list[str]]:
        """Of each sentence, by its file and number."""
        return {(file, number): words for file, number, words in self.corpus.sentences()}

    def _file(self, name: str) -> PackFile:
        if name and name not in self._packs:
            raise VpematchError(f"this workbench has no pack called {name}")
        return self._packs[name] if name else self.own

    def _with_model(self, pack: Pack, file: PackFile, version: str) -> Judging:
        models: dict[str, Model | Path | None] = {
            "fit": self.fitted if file == self.own else None,
            "file": file.model if version != ABSENT else None,
        }
        refused: tuple[str, ...] = ()
        for source in filter(models.get, models):
            try:
                return Judging(load(pack, model=models[source]), source, refused)
            except VpematchError:
                refused += (source,)
        return Judging(pack, "", refused)

    def _find(self, sought: Pack | str, show: str = "", view: str | None = None) -> Finding:
        """`show` is a rule's name, EVERY_CANDIDATE, or empty for what the command would print."""
        self.notes.clear()
        if isinstance(sought, str):
            results = self.corpus.search(sought, view=view)
        elif show == EVERY_CANDIDATE:
            results = sought(self.corpus, view=view).candidates()
        else:
            results = sought(self.corpus, rule=show or None, view=view)
        len(results)
        return Finding(results, list(self.notes))
