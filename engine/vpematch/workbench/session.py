"""One run of the workbench: its files, the model fitted so far, and the page's requests."""

from collections.abc import Mapping
from functools import partial
from threading import Lock
from types import MappingProxyType
from typing import Any

from vpematch import Corpus, LabelFile, Model, VpematchError
from vpematch.files import refuse_inputs
from vpematch.language.parser import keywords
from vpematch.workbench.answers import Answers, Ask, Data
from vpematch.workbench.project import PackFile
from vpematch.workbench.worker import Worker

LONG_JOB = 40
"""Fitting and exporting may take this many times as long as a search."""


class Session:
    """Each name in ACTIONS is a method that takes a request's JSON fields."""

    ACTIONS = (
        "start",
        "page",
        "chart",
        "detail",
        "export",
        "stop",
        "next",
        "label",
        "undo",
        "fit",
        "threshold",
        "save",
    )

    def __init__(
        self, corpus: Corpus, pack: PackFile, labels: LabelFile, seconds: float, jobs: int | None
    ) -> None:
        written = [path for path in (pack.path, pack.model) if path and pack.writable]
        self._inputs = [*corpus.inputs, *labels.paths]
        refuse_inputs(written, self._inputs)
        if labels.path:
            refuse_inputs([labels.path], pack.imported(pack.text()))
        corpus = Corpus(corpus, jobs=jobs)  # All in memory, to be sent to the worker.
        self._size = corpus.size()
        self._packs = [pack, *(own for own in PackFile.bundled() if own.name != pack.name)]
        self._labels, self._seconds = labels, seconds
        self._fitted: Model | None = None
        self._reloaded = False
        self._labelling = Lock()
        self._answers = partial(Answers, corpus, labels, self._packs, jobs)
        self._worker = Worker(self._answers)

    def close(self) -> None:
        self._worker.close()

    def start(self) -> Data:
        self._reloaded = True
        packs = [
            {"name": p.name, "text": p.text(), "path": str(p.path) if p.writable else None}
            for p in self._packs
        ]
        gold = self._labels.path
        files = {"packs": packs, "gold": gold and str(gold)}
        return {**self._size, **files, "keywords": keywords(), **self._tally()}

    def page(self, ask: Mapping[str, Any], number: int = 0) -> Any:
        return self._search("page", _ask(ask), number)

    def chart(self, ask: Mapping[str, Any]) -> Any:
        return self._search("chart", _ask(ask))

    def detail(self, ask: Mapping[str, Any], place: int) -> Any:
        return self._search("detail", _ask(ask), place)

    def export(self, ask: Mapping[str, Any], to: str) -> Data:
        return {"text": self._long_job("export", _ask(ask), to)}

    def stop(self) -> Data:
        self._worker.stop()
        return {}

    def next(self, text: str) -> Data:
        return {**self._search("next", text), **self._tally()}

    def label(
        self,
        file: str,
        sentence: int,
        token: int,
        word: str,
        label: str,
        gold: Mapping[str, str],
        which: Mapping[str, Any] = MappingProxyType({}),
    ) -> Data:
        with self._labelling:
            self._labels.add(file, sentence, token, label, word=word, answers=gold, which=which)
        return self._tally()

    def undo(self) -> Data:
        with self._labelling:
            self._labels.undo()
        return self._tally()

    def fit(self, text: str) -> Any:
        if not self._labels.files:
            raise VpematchError("there are no labels to fit to yet")
        model, report = self._long_job("fit", text)
        self._use(model)
        return report

    def threshold(self, value: float) -> Data:
        if self._fitted is None:
            raise VpematchError("fit a model first")
        self._use(self._fitted.with_threshold(value))
        return {}

    def save(self, text: str, replaces: str) -> Data:
        """Save the rules and, if it was fitted for them, the model."""
        pack = self._packs[0]
        pack.save(text, replaces)
        saved = [pack.path]
        if self._fitted and pack.model and self._long_job("fits", text):
            self._fitted.save(pack.model, [*self._inputs, *pack.imported(text)])
            saved.append(pack.model)
        return {"saved": list(map(str, saved))}

    def _use(self, model: Model) -> None:
        self._fitted = model
        self._worker.make = partial(self._answers, model)
        self._long_job("use", model)

    def _tally(self) -> Data:
        return {"labels": self._labels.tally()}

    def _search(self, method: str, *arguments: Any) -> Any:
        if self._reloaded:  # An imported file or a model may have changed on disk.
            self._reloaded = False
            self._long_job("use", self._fitted)
        return self._worker.call(method, *arguments, seconds=self._seconds, may_stop=True)

    def _long_job(self, method: str, *arguments: Any) -> Any:
        return self._worker.call(method, *arguments, seconds=LONG_JOB * self._seconds)


def _ask(fields: Mapping[str, Any]) -> Ask:
    return Ask(**{name: str(fields[name]) for name in Ask._fields if fields.get(name) is not None})
