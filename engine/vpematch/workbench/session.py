"""One run of the workbench: the page's requests, and the status by which it keeps up.

Each thing has one owner. The disk owns the corpus, the labels, the saved rules and the files that
they read; a tab owns its unsaved rules; `ModelKeeper` owns the model; and the address owns the
search. The status gives versions, and the page renews or marks what it made from another version.
"""

import secrets
import time
import zlib
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import lru_cache
from itertools import count
from threading import Event, RLock
from typing import Any

from vpematch import Corpus, LabelFile, VpematchError
from vpematch.files import File, refuse_inputs
from vpematch.workbench import fitting, labelling, searching
from vpematch.workbench.keeper import ModelKeeper
from vpematch.workbench.labelling import LabelFilter
from vpematch.workbench.material import Material
from vpematch.workbench.merging import merged
from vpematch.workbench.project import STARTER, PackFile
from vpematch.workbench.searching import Ask
from vpematch.workbench.showing import Spot
from vpematch.workbench.versions import Watch, version_of
from vpematch.workbench.worker import Errand, Workers
from vpematch.workbench.workspace import Data

LONG_JOB = 40
"""Fitting, suggesting and exporting may take this many times as long as a search."""
CORPUS = "the corpus"
TICKETS = 256
TICKET: ContextVar[str] = ContextVar("ticket", default="")
"""What the page calls the request that is being answered, so that it can stop just that one."""
ACTIONS: dict[str, Callable[..., Any]] = {}
"""The methods that the page can call, with a request's JSON fields."""


def action(method: Callable[..., Any]) -> Callable[..., Any]:
    ACTIONS[method.__name__] = method
    return method


class Session:
    def __init__(
        self,
        open_corpus: Callable[[], Corpus],
        pack: PackFile,
        gold: Sequence[str],
        seconds: float,
        jobs: int | None,
    ) -> None:
        self._pack, self._seconds = pack, seconds
        self._others = [own for own in PackFile.bundled() if own.name != pack.name]
        self._material = Material(open_corpus, gold, [pack, *self._others], jobs)
        labels = self._material.labels
        written = [path for path in (pack.path, pack.model) if path and pack.writable]
        refuse_inputs(written, self._inputs)
        if labels.path:
            refuse_inputs([labels.path], pack.imported(pack.text() or STARTER))
        self._workers = Workers(self._material.workspace)
        self._keeper, self._imports = ModelKeeper(pack.model), Watch()
        files = [path and path.resolve() for path in (pack.path, labels.path)]
        self._setup = zlib.crc32(ascii([files, self._material.inputs]).encode())
        self._run, self._ticks = secrets.token_hex(4), count()
        self._tally = lru_cache(1)(self._count_labels)
        self._unwanted = lru_cache(TICKETS)(lambda _ticket: Event())
        """By ticket, so that a stop counts even if it overtakes its request."""
        self._job: tuple[str, Errand] | None = None
        self._lock = RLock()
        """For the files and all of the above. It is never held while a worker works."""

    def close(self) -> None:
        self._workers.close()

    @action
    def start(self) -> Data:
        pack, gold = self._pack, self._labels.path
        own = {"name": pack.name, "starter": STARTER, "writable": pack.writable}
        own |= {"path": pack.path and str(pack.path.resolve())}
        others = {other.name: other.text() for other in self._others}
        files = {"pack": own, "others": others, "gold": gold and str(gold)}
        with self._lock:
            return {"status": self.status(), **self._material.about, **files}

    @action
    def status(self) -> Data:
        with self._lock:
            self._look()
            labels, job = version_of(*self._labels.paths), None
            if self._job:
                title, errand = self._job
                seconds = time.monotonic() - errand.started
                job = {"title": title, "progress": errand.progress, "seconds": seconds}
            return {
                "setup": self._setup,
                "run": self._run,
                "tick": next(self._ticks),
                "corpus": self._material.version,
                "rules": _or_problem(lambda: {"text": self._pack.text()}),
                "imports": self._imports.changes(self._pack.neighbours()),
                "labels": {"version": labels, **self._tally(labels)},
                "model": self._keeper.status(self._basis(labels)),
                "job": job,
            }

    @action
    def page(self, ask: Ask, number: int = 0) -> Any:
        return self._search(searching.page, ask, number)

    @action
    def chart(self, ask: Ask) -> Any:
        return self._search(searching.chart, ask)

    @action
    def rates(self, ask: Ask, per: str) -> Any:
        return self._search(searching.rates, ask, per)

    @action
    def detail(self, ask: Ask, place: int) -> Any:
        return self._search(searching.detail, ask, place)

    @action
    def export(self, ask: Ask, to: str) -> Any:
        return self._long_job("Exporting", searching.export, ask, to)

    @action
    def marks(self, text: str, spots: tuple[Spot, ...]) -> Any:
        return self._search(labelling.marks, text, spots)

    @action
    def next(self, text: str, keep: Spot | None = None, later: tuple[Spot, ...] = ()) -> Any:
        return self._search(labelling.following, text, keep, later)

    @action
    def candidate(self, text: str, spot: Spot) -> Any:
        return self._search(labelling.candidate, text, spot)

    @action
    def review(self, text: str, choice: LabelFilter) -> Any:
        with self._lock:
            self._look()
            held_out = self._keeper.held_out() if self._has_fitted_corpus() else {}
        return self._search(labelling.review, text, choice, held_out)

    @action
    def label(
        self,
        file: str,
        sentence: int,
        token: int,
        word: str,
        label: str,
        gold: dict[str, str],
        which: dict[str, int | str | None] | None = None,
        corpus: str = "",
    ) -> Data:
        """`corpus` is the version of it in which the candidate was shown."""
        with self._lock:
            self._look()
            self._material.check(corpus)
            self._labels.add(file, sentence, token, label, word=word, answers=gold, which=which)
            return {"status": self.status()}

    @action
    def undo(self) -> Data:
        with self._lock:
            return {"row": self._labels.undo(), "status": self.status()}

    @action
    def check(self, text: str) -> Any:
        checked, reads = self._search(fitting.check, text)
        with self._lock:
            self._imports.add(reads)
        return checked

    @action
    def fit(self, text: str) -> Data:
        with self._lock:
            before = self.status()
            basis = self._basis(before["labels"]["version"])
        fitted = self._long_job("Fitting", fitting.fit, text)
        with self._lock:
            self._keeper.look()
            self._keeper.take(fitted, basis, before["model"]["file"])
            return {"status": self.status()}

    @action
    def report(self) -> Data:
        with self._lock:
            self._look()
            fit, about = self._keeper.report()
            scores = fit.scores.as_data()
            if not self._has_fitted_corpus():
                scores["stages"] = [{**stage, "errors": []} for stage in scores["stages"]]
        return {**scores, **about}

    @action
    def suggest(self, text: str) -> Any:
        return self._long_job("Looking for rules", fitting.suggest, text)

    @action
    def induce(self, text: str) -> Any:
        return self._long_job("Writing rules", fitting.induce, text)

    @action
    def threshold(self, value: float) -> Data:
        with self._lock:
            self._keeper.look()
            self._keeper.set_threshold(value)
            return {"status": self.status()}

    @action
    def discard(self) -> Data:
        with self._lock:
            self._keeper.discard()
            return {"status": self.status()}

    @action
    def merge(self, base: str, theirs: str, ours: str) -> Data:
        return {"text": merged(base, theirs, ours)}

    @action
    def save(self, text: str, replaces: str | None, over: str = "") -> Data:
        """Save the rules and, if it was fitted for them, the model. `over` is the keeper's."""
        pack, keeper = self._pack, self._keeper
        with self._lock:
            pack.save(text, replaces)
            keeper.look()
            model = keeper.model
        checked, outcome = _or_problem(lambda: self.check(text)), Data()
        with self._lock:
            keeper.look()
            is_due = checked.get("source") == "fit" and keeper.model is model
            if is_due and not keeper.is_saved:
                inputs = [*self._inputs, *pack.imported(text)]
                outcome = _or_problem(lambda: {"model": keeper.save(inputs, over)})
            saved = [path.name for path in (pack.path, outcome.get("model") and pack.model) if path]
            about = {"saved": saved, "checked": checked, "problem": outcome.get("problem")}
            return {**about, "status": self.status()}

    @action
    def stop(self, ticket: str) -> Data:
        with self._lock:
            self._unwanted(ticket).set()
        return {}

    @action
    def cancel(self) -> Data:
        if job := self._job:
            job[1].unwanted.set()
        return {}

    @property
    def _labels(self) -> LabelFile:
        return self._material.labels

    @property
    def _inputs(self) -> list[File]:
        return [*self._material.inputs, *self._labels.paths]

    def _look(self) -> None:
        self._material.look()
        self._keeper.look()

    def _basis(self, labels: str) -> dict[str, str]:
        """The versions of what a fit is made from, beside the rules."""
        return {"the labels": labels, CORPUS: self._material.version}

    def _has_fitted_corpus(self) -> bool:
        """If not, the places in the fit may be those of other words by now."""
        return self._keeper.basis.get(CORPUS) == self._material.version

    def _count_labels(self, _version: str) -> Data:
        return _or_problem(lambda: {"tally": self._labels.tally()})

    def _errand(
        self, work: Callable[..., Any], arguments: tuple[Any, ...], seconds: float
    ) -> Errand:
        with self._lock:
            self._look()
            self._material.check()
            return Errand(work, arguments, self._material.workspace, self._keeper.model, seconds)

    def _search(self, work: Callable[..., Any], *arguments: Any) -> Any:
        with self._lock:
            errand = self._errand(work, arguments, self._seconds)
            if ticket := TICKET.get():
                errand.unwanted = self._unwanted(ticket)
        return self._workers.do(errand)

    def _long_job(self, title: str, work: Callable[..., Any], *arguments: Any) -> Any:
        with self._lock:
            if self._job:
                raise VpematchError(f"{self._job[0]} is under way; wait for it, or cancel it")
            errand = self._errand(work, arguments, LONG_JOB * self._seconds)
            self._job = title, errand
        try:
            return self._workers.do_aside(errand)
        finally:
            self._job = None


def _or_problem(get: Callable[[], Data]) -> Data:
    """A faulty file is part of the status, and no reason to give none."""
    try:
        return get()
    except (VpematchError, OSError) as error:
        return {"problem": str(error)}
