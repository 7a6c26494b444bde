"""What the page can ask about the corpus, answered as plain data through the Python API."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from vpematch import Corpus, Match, Pack, Results
from vpematch.api.why import threshold_of
from vpematch.corpus.shard import Shard
from vpematch.errors import InputError, VpematchError
from vpematch.language.program import Program
from vpematch.learn.documents import Documents
from vpematch.learn.gold import Gold
from vpematch.learn.judge import Judge
from vpematch.learn.model import Model
from vpematch.learn.placing import labels_by_file
from vpematch.workbench.choosing import Queue
from vpematch.workbench.project import PackFile

PAGE, BARS = 25, 30
EVERY_CANDIDATE = "*"
Data = dict[str, Any]


class Ask(NamedTuple):
    """What the page is showing."""

    text: str = ""
    pack: str = ""
    """The name of the pack that `text` is; empty for a lone pattern."""
    show: str = ""
    """A rule's name, EVERY_CANDIDATE, or empty for what the command would print."""
    view: str = ""
    by: str = ""
    value: str | None = None
    """With `by`: the bar that was clicked."""


class PageSearch(NamedTuple):
    results: Results
    about: Data


class Answers:
    def __init__(
        self,
        shards: Sequence[Shard],
        documents: Documents,
        packs: Sequence[PackFile],
        jobs: int | None,
        fitted: Model | None = None,
    ) -> None:
        self._notes: list[str] = []
        self._corpus = Corpus(shards, jobs=jobs, tell=self._notes.append)
        self._documents = documents
        self._packs = {pack.name: pack for pack in reversed(packs)}
        self._own = packs[0].name
        self._fitted = fitted
        self._search = lru_cache(4)(self._new_search)
        self._queue = lru_cache(1)(self._new_queue)
        # The first search would otherwise pay for the columns that every search derives.
        self.page(Ask("@NP <, (__ $+ __) . __"), 0)

    def use(self, model: Model | None) -> None:
        """Score the user's own pack with this model, while its rules stay the same."""
        self._fitted = model
        self._search.cache_clear()
        self._queue.cache_clear()

    def page(self, ask: Ask, number: int) -> Data:
        started = time.perf_counter()
        results, about = self._search(_bare(ask))
        number = max(0, min(number, (len(results) - 1) // PAGE))
        items = results.html(number * PAGE, (number + 1) * PAGE)
        place = {"page": number, "size": PAGE, "total": len(results)}
        return {**about, **place, "items": items, "seconds": time.perf_counter() - started}

    def chart(self, ask: Ask) -> Data:
        counts = self._search(_bare(ask._replace(value=None))).results.count_by(ask.by)
        return {"bars": list(counts.items())[:BARS], "values": len(counts)}

    def detail(self, ask: Ask, place: int) -> Data:
        results = self._search(_bare(ask)).results
        if not 0 <= place < len(results):
            raise VpematchError("there is no such match")
        return _detail(results, results[place])

    def export(self, ask: Ask, to: str) -> str:
        return self._search(_bare(ask)).results.render(to)

    def next(self, text: str, gold: Sequence[Path]) -> Data:
        ask = Ask(text, self._own, EVERY_CANDIDATE)
        queue, (results, about) = self._queue(ask), self._search(ask)
        program = results.query.searches[0].program
        labels = labels_by_file(Gold(*gold), program, self._documents, True, Counter())
        place, left = queue.next(labels)
        if place is None:
            return {**about, "left": left}
        which = queue.which(place)._asdict()
        return {**about, "left": left, "which": which, **self.detail(ask, place)}

    def fit(self, text: str, gold: Sequence[Path]) -> tuple[Model, Data]:
        program = self._packs[self._own].load(text)
        fitted = self._corpus.fit(_pack(program), *gold, subset=True)
        report = fitted.scores.as_data()
        report["candidates"] = (
            self._corpus.run(_pack(program), rules_only=True).candidates().count()
        )
        report["descriptions"] = {name: rule.description for name, rule in program.rules.items()}
        return fitted.model, report

    def fits(self, text: str) -> bool:
        """Whether the model fitted here belongs to these rules."""
        with suppress(VpematchError):
            program = self._packs[self._own].load(text)
            return bool(self._fitted and Judge.open(program, self._fitted))
        return False

    def _new_search(self, ask: Ask) -> PageSearch:
        if ask.value is not None:
            results, about = self._search(_bare(ask._replace(value=None)))
            return PageSearch(results.having(ask.by, ask.value), about)
        self._notes.clear()
        search = self._run_pack(ask) if ask.pack else self._run_pattern(ask)
        len(search.results)
        search.about.update(notes=list(self._notes), captures=search.results.query.captures)
        return search

    def _run_pattern(self, ask: Ask) -> PageSearch:
        return PageSearch(self._corpus.search(ask.text, view=ask.view or None), {"rules": []})

    def _run_pack(self, ask: Ask) -> PageSearch:
        if ask.pack not in self._packs:
            raise VpematchError(f"this workbench has no pack called {ask.pack}")
        file = self._packs[ask.pack]
        program = file.load(ask.text)
        rule = ask.show if ask.show in program.rules else None
        model = self._model(file, program) if program.candidates and not rule else None
        results = self._corpus.run(_pack(program), rule=rule, view=ask.view or None, model=model)
        if ask.show == EVERY_CANDIDATE and program.candidates:
            results = results.candidates()
        judges = program.candidates is not None
        about = {"rules": list(program.rules), "judges": judges, "scored": model is not None}
        return PageSearch(results, about)

    def _model(self, file: PackFile, program: Program) -> Model | None:
        """The newest model that was fitted for these rules."""
        models = [self._fitted] if self._fitted and file.name == self._own else []
        if file.model and file.model.exists() and file.model.stat().st_size:
            models.append(Model.load(file.model))
        for model in models:
            with suppress(InputError):
                return Judge.open(program, model).model
        if models:
            self._notes.append(
                "the rules have changed since the model was fitted, so the verdict decides"
            )
        return None

    def _new_queue(self, ask: Ask) -> Queue:
        results = self._search(ask).results
        pack = results.query.searches[0].pack
        if pack is None:
            raise VpematchError("labelling needs a pack with a `candidates RULE` line")
        return Queue(results, threshold_of(pack))


def _pack(program: Program) -> Pack:
    return Pack(program, Judge(program) if program.candidates else None)


def with_threshold(model: Model, threshold: float) -> Model:
    if not 0 <= threshold <= 1:
        raise VpematchError("a threshold lies between 0 and 1")
    (name, first), *others = model.stages.items()
    return Model({name: replace(first, threshold=threshold), **dict(others)})


def _bare(ask: Ask) -> Ask:
    """Changing what the chart counts needs no new search."""
    return ask if ask.value is not None else ask._replace(by="")


def _detail(results: Results, match: Match) -> Data:
    """A candidate comes with its rivals, itself first."""
    shown = [match]
    if "pack" in match.to_dict():
        rivals = [one for one in results.why(match.sentence, match.file) if one.node == match.node]
        own = match.to_dict()["captures"]
        shown = sorted(rivals, key=lambda one: one.to_dict()["captures"] != own)
    rules = {n: r.description for s in results.query.searches for n, r in s.program.rules.items()}
    views = [{**one.to_dict(), "svg": one.svg(), "item": one.html()} for one in shown]
    return {"matches": views, "neighbours": match.neighbours(2), "descriptions": rules}
