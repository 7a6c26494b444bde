"""What the page can ask about the corpus, answered as plain data through the Python API."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from vpematch import Corpus, LabelFile, Match, Model, Pack, Results, VpematchError, load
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
    descriptions: Mapping[str, str]
    """Of the rules."""


class Answers:
    def __init__(
        self,
        corpus: Corpus,
        labels: LabelFile,
        packs: Sequence[PackFile],
        jobs: int | None,
        fitted: Model | None = None,
    ) -> None:
        self._notes: list[str] = []
        self._corpus = Corpus(corpus, jobs=jobs, tell=self._notes.append)
        self._labels = labels
        self._packs = {pack.name: pack for pack in reversed(packs)}
        self._own = packs[0].name
        self._fitted = fitted
        self._search = lru_cache(4)(self._new_search)
        # The first search would otherwise pay for the columns that every search derives.
        self.page(Ask("@NP <, (__ $+ __) . __"), 0)

    def use(self, model: Model | None) -> None:
        """Score the user's own pack with this model, while its rules stay the same."""
        self._fitted = model
        self._search.cache_clear()

    def page(self, ask: Ask, number: int) -> Data:
        started = time.perf_counter()
        results, about, _ = self._search(_bare(ask))
        number = max(0, min(number, (len(results) - 1) // PAGE))
        items = results.html(number * PAGE, (number + 1) * PAGE)
        place = {"page": number, "size": PAGE, "total": len(results)}
        return {**about, **place, "items": items, "seconds": time.perf_counter() - started}

    def chart(self, ask: Ask) -> Data:
        counts = self._search(_bare(ask._replace(value=None))).results.count_by(ask.by)
        return {"bars": list(counts.items())[:BARS], "values": len(counts)}

    def detail(self, ask: Ask, place: int) -> Data:
        results, _, descriptions = self._search(_bare(ask))
        if not 0 <= place < len(results):
            raise VpematchError("there is no such match")
        return {**_detail(results, results[place]), "descriptions": descriptions}

    def export(self, ask: Ask, to: str) -> str:
        return self._search(_bare(ask)).results.render(to)

    def next(self, text: str) -> Data:
        ask = Ask(text, self._own, EVERY_CANDIDATE)
        results, about, _ = self._search(ask)
        question = self._labels.next(results)
        if question is None:
            return {**about, "left": 0}
        place, left, which = question
        return {**about, "left": left, "which": which, **self.detail(ask, place)}

    def fit(self, text: str) -> tuple[Model, Data]:
        pack = self._packs[self._own].load(text)
        fitted = self._corpus.fit(pack, *self._labels.files, subset=True)
        more = {"candidates": pack(self._corpus).candidates().count()}
        return fitted.model, {**fitted.scores.as_data(), **more, "descriptions": _described(pack)}

    def fits(self, text: str) -> bool:
        """Whether the model fitted here belongs to these rules."""
        with suppress(VpematchError):
            return load(self._packs[self._own].load(text), model=self._fitted).model is not None
        return False

    def _new_search(self, ask: Ask) -> PageSearch:
        if ask.value is not None:
            whole = self._search(_bare(ask._replace(value=None)))
            return whole._replace(results=whole.results.having(ask.by, ask.value))
        self._notes.clear()
        search = self._run_pack(ask) if ask.pack else self._run_pattern(ask)
        len(search.results)
        search.about.update(notes=list(self._notes), captures=search.results.captures)
        return search

    def _run_pattern(self, ask: Ask) -> PageSearch:
        return PageSearch(self._corpus.search(ask.text, view=ask.view or None), {"rules": []}, {})

    def _run_pack(self, ask: Ask) -> PageSearch:
        if ask.pack not in self._packs:
            raise VpematchError(f"this workbench has no pack called {ask.pack}")
        file = self._packs[ask.pack]
        pack = file.load(ask.text)
        rule = ask.show if ask.show in pack.rules else None
        if pack.has_candidates and not rule:
            pack = self._with_model(file, pack)
        results = pack(self._corpus, rule=rule, view=ask.view or None)
        if ask.show == EVERY_CANDIDATE and pack.has_candidates:
            results = results.candidates()
        about = {
            "rules": list(pack.rules),
            "judges": pack.has_candidates,
            "scored": bool(pack.model),
        }
        return PageSearch(results, about, _described(pack))

    def _with_model(self, file: PackFile, pack: Pack) -> Pack:
        """The newest model that was fitted for these rules."""
        models = [self._fitted] if self._fitted and file.name == self._own else []
        if file.model and file.model.exists() and file.model.stat().st_size:
            models.append(Model.load(file.model))
        for model in models:
            with suppress(VpematchError):
                return load(pack, model=model)
        if models:
            self._notes.append(
                "the rules have changed since the model was fitted, so the verdict decides"
            )
        return pack


def _described(pack: Pack) -> dict[str, str]:
    return {name: rule.description for name, rule in pack.rules.items()}


def _bare(ask: Ask) -> Ask:
    """Changing what the chart counts needs no new search."""
    return ask if ask.value is not None else ask._replace(by="")


def _detail(results: Results, match: Match) -> Data:
    """A candidate comes with its rivals, itself first."""
    shown = [match]
    if "pack" in match.to_dict():
        others = results.why(match.sentence, match.file)
        rivals = [one for one in others if (one.file, one.node) == (match.file, match.node)]
        own = match.to_dict()["captures"]
        shown = sorted(rivals, key=lambda one: one.to_dict()["captures"] != own)
    views = [{**one.to_dict(), "svg": one.svg(), "item": one.html()} for one in shown]
    return {"matches": views, "neighbours": match.neighbours(2)}
