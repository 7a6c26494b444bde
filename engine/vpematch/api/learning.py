"""Fitting a pack to labelled corpora, scoring it on them, and the matrix behind both."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from vpematch.api.notes import Notes, ShardNotes
from vpematch.api.packs import PackSpec, load
from vpematch.api.searched import Searched
from vpematch.arguments import known_jobs, one_of, whole_number
from vpematch.errors import VpematchError
from vpematch.files import File, check_output
from vpematch.learn.candidates import CandidateMatrix
from vpematch.learn.collect import collect
from vpematch.learn.examples import Labelled, Stages
from vpematch.learn.fitted_on import FittedOn, fitted_on, recorded
from vpematch.learn.fitting import FOLDS, fit_stages, matrix_of
from vpematch.learn.gold import Gold
from vpematch.learn.judge import Judge
from vpematch.learn.model import MODELS, Model
from vpematch.learn.scoring import StageScores, measure, with_types
from vpematch.learn.stages import FIRST, NEURAL, completed
from vpematch.learn.uses import RuleUse, rule_uses
from vpematch.stream.shards import ShardStream


@dataclass(frozen=True)
class Scores:
    """The table of `vpematch score`: for each stage, a line for each rule and for the whole.

    >>> scores = vpematch.Corpus.sample().score("sluices.vpm", "gold.tsv")
    >>> line = scores.stages[0].final
    >>> line.name, round(line.precision, 2)
    ('verdict', 0.91)
    """

    stages: list[StageScores]
    partial: bool
    """If so, the figures are of the labelled candidates and not of the corpus."""
    folds: int | None = None
    """How many, if the reranker's figures come from cross-validation."""
    fitted_on: FittedOn | None = None
    """If the model was fitted on some of this data, which flatters the reranker: on how much."""
    rules: Sequence[RuleUse] = ()
    """With a model: how much it relies on each of the first stage's rules, and which could go."""
    unread: int = 0
    """In a neural fit: how many candidates on the short list the encoder did not read."""

    def as_data(self) -> dict[str, Any]:
        """As `--to json` gives it.

        >>> vpematch.Corpus.sample().score("sluices.vpm", "gold.tsv").as_data()["partial"]
        True
        """
        optional = ("fitted_on", "rules", "unread", "document", "sentence_id")
        return asdict(
            self, dict_factory=lambda own: {k: v for k, v in own if v or k not in optional}
        )

    def render(self, to: str = "text", *, errors: bool = False) -> str:
        """What the command would print, as `text`, `json`, `jsonl` or `html`.

        >>> scores = vpematch.Corpus.sample().score("sluices.vpm", "gold.tsv")
        >>> "miss (no_clause)" in scores.render(errors=True)
        True
        """
        from vpematch.report import scores

        one_of("format", to, ("text", "json", "jsonl", "html"))
        if to.startswith("json"):
            return json.dumps(self.as_data(), indent=1 if to == "json" else None) + "\n"
        return scores.page(self.as_data()) if to == "html" else scores.text(self.as_data(), errors)


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A fitted `model`, with its cross-validated `scores`.

    >>> fitted = vpematch.Corpus.sample().fit("sluices.vpm", "gold.tsv")
    >>> fitted.scores.folds, fitted.scores.stages[0].final.name
    (5, 'reranker')
    >>> fitted.model.save("sluices.model")
    """

    model: Model
    _stages: Mapping[str, CandidateMatrix]
    _corpora: Sequence[Labelled]
    _unread: int | None = None
    """Once a neural pass has been fitted: how many on its short list the encoder did not read."""

    @cached_property
    def scores(self) -> Scores:
        """Each candidate is scored by a model that was fitted without its fold."""
        first = self.matrix()
        used = (self._corpora[place] for place in np.unique(first.examples.sites.corpus))
        stages = measure({key: stage.examples for key, stage in self._stages.items()})
        partial, folds = any(own.gold.partial for own in used), len(np.unique(first.fold))
        uses = rule_uses(first.examples, self.model.stages[FIRST])
        return Scores(stages, partial, folds, rules=uses, unread=self._unread or 0)

    def matrix(self, stage: str | None = None) -> CandidateMatrix:
        """The first stage's candidates or a later one's, with their cross-validated scores.

        >>> table = vpematch.Corpus.sample().fit("sluices.vpm", "gold.tsv").matrix().table()
        >>> bool(table["score"][table["label"] == 1].mean() > 0.5)
        True
        """
        stages = {key: own.examples for key, own in self._stages.items()}
        return self._stages[_stage_key(stages, stage)]

    def only(self, *corpora: Labelled) -> Fit:
        """The same model, with the scores and matrices of just some of its corpora.

        >>> sample = vpematch.Corpus.sample()
        >>> trees, tags = (sample.labelled("gold.tsv", view=view) for view in (None, "tags"))
        >>> fitted = vpematch.fit("sluices.vpm", trees, tags)
        >>> fitted.scores.stages[0].gold, fitted.only(tags).scores.stages[0].gold
        (28, 14)
        """
        if not corpora or any(all(own is not c for c in self._corpora) for own in corpora):
            raise VpematchError("`only` takes some of the labelled corpora that `fit` was given")
        kept = np.array([any(own is c for c in corpora) for own in self._corpora])
        stages = {
            key: stage.keep(sites=kept.take(stage.examples.sites.corpus))
            for key, stage in self._stages.items()
        }
        return replace(self, _stages=stages)

    def with_threshold(self, threshold: float) -> Fit:
        """With another threshold for the first stage, in its `model` and its `scores` alike.

        >>> fitted = vpematch.Corpus.sample().fit("sluices.vpm", "gold.tsv")
        >>> fitted.with_threshold(0).scores.stages[0].final.recall
        1.0
        """
        model, first = self.model.with_threshold(threshold), self.matrix()
        first = replace(first, examples=replace(first.examples, threshold=threshold))
        return replace(self, model=model, _stages={**self._stages, first.key: first})

    def completed_by(self, model: Model) -> Fit:
        """With those stages of an earlier model that were not fitted now, and still fit the pack.

        >>> fitted = vpematch.Corpus.sample().fit("sluices.vpm", "gold.tsv")
        >>> fitted.completed_by(vpematch.load("vpe").model).model
        <Model of pack>
        """
        return replace(self, model=completed(self.model, model, self.matrix().examples.program))

    def without_trees(self) -> Fit:
        """The same, but small enough to pickle. A neural pass can then no longer be added.

        >>> vpematch.Corpus.sample().fit("sluices.vpm", "gold.tsv").without_trees().scores.folds
        5
        """
        corpora = [Labelled(ShardStream.of([]), own.gold) for own in self._corpora]
        stages = {key: replace(stage, corpora=()) for key, stage in self._stages.items()}
        return replace(self, _stages=stages, _corpora=corpora)

    def with_network(
        self,
        vectors: Mapping[str, Sequence[float]],
        primer: Iterable[tuple[Sequence[str], int, bool]] = (),
        *,
        jobs: int | None = None,
    ) -> Fit:
        """With a small network that reads the words around each candidate of the first stage.

        `vectors` has a list of numbers for each word that it is to know, the commonest first. It
        practises on `primer` first: sentences, each with a word's number and a yes or no.

        >>> fitted = vpematch.Corpus.sample().fit("sluices.vpm", "gold.tsv")
        >>> vectors = {".": [1, 0], "who": [0, 1], "why": [0, 1]}
        >>> fitted.with_network(vectors, [(["Guess", "who", "."], 2, True)]).model
        <Model of pack>
        """
        from vpematch.learn.network_fitting import fit_network

        first, stage = self.matrix(), self.model.stages[FIRST]
        if NEURAL in self.model.stages or stage.extra:
            raise VpematchError("with_network comes once, and before with_neural")
        given = first.examples, first.fold, first.weight, vectors, primer, known_jobs(jobs)
        stage, scored = fit_network(stage, *given)
        model = recorded(self.model | Model({FIRST: stage}), scored)
        first = replace(first, examples=scored, model=Model({FIRST: stage}))
        return replace(self, model=model, _stages={**self._stages, FIRST: first})

    def with_neural(self, *, jobs: int | None = None) -> Fit:
        """With a neural pass as well, whose scores the first stage and any for spans then have.

        It needs the `neural` extra, and downloads the encoder on first use.

        >>> fitted = vpematch.Corpus.sample().fit("sluices.vpm", "gold.tsv")
        >>> fitted.with_neural().model.save("sluices.model")  # doctest: +SKIP
        """
        from vpematch.learn.encoder import torch_threads
        from vpematch.learn.neural_fitting import fit_neural

        if self._unread is not None:  # A second would learn from scores that no search gives it.
            return self
        first, jobs = self.matrix(), known_jobs(jobs)
        given = first.examples, first.fold, first.weight, self._corpora, jobs
        second, scored, unread = fit_neural(*given)
        models = {**self.model.stages, NEURAL: second}
        stages = {**self._stages, first.key: replace(first, examples=scored)}
        for key, later in self._stages.items():
            if later.model and later.chooses_span and later.can_learn:
                with torch_threads(jobs):
                    stages[key] = later = later.with_neural()
                models |= later.model.stages if later.model else {}
        model = replace(self.model, stages=models)
        return Fit(recorded(model, scored, neural=True), stages, self._corpora, unread)


def fit(
    pack: PackSpec,
    *corpora: Labelled,
    folds: int = FOLDS,
    neural: bool = False,
    jobs: int | None = None,
    output: str | os.PathLike[str] | None = None,
) -> Fit:
    """Fit a pack's reranker to labelled corpora, and cross-validate it.

    Files of one name and one text, in whichever corpus, are views of one document and share a
    fold. The model is saved as `output`, which is checked before the work begins.

    >>> sample = vpematch.Corpus.sample()
    >>> corpora = sample.labelled("gold.tsv"), sample.labelled("gold.tsv", view="bare", weight=0.5)
    >>> vpematch.fit("sluices.vpm", *corpora).matrix().sites()["weight"][[0, -1]].tolist()
    [1.0, 0.5]
    """
    folds, jobs = whole_number("folds", folds, 2), known_jobs(jobs)
    judge = _judge(pack, rules_only=True)
    inputs: list[File] = [
        *judge.program.files,
        *(f for own in _checked(corpora) for f in own.files),
    ]
    if output is not None:
        check_output(output, inputs, MODELS)
    model, stages = fit_stages(_collect(judge, corpora), corpora, folds, jobs)
    fitted = Fit(replace(model, edition=judge.program.edition), stages, corpora)
    fitted = fitted.with_neural(jobs=jobs) if neural else fitted
    if output is not None:
        fitted.model.save(Path(output), inputs)
    return fitted


def score(pack: PackSpec, *corpora: Labelled, only: str | None = None) -> Scores:
    """Score each rule, the verdict and the reranker on labelled corpora.

    `only` names a field of the pack's. The verdict and the reranker then accept only the matches
    for which it is true, or has a value.

    >>> labelled = vpematch.Corpus.sample().labelled("gold.tsv")
    >>> print(vpematch.score("sluices.vpm", labelled).render())
    sluices: ... gold items, ... candidates; 0 missed for want of a candidate
    ...
    """
    judge = _judge(pack)
    one_of("field", only, judge.program.kinds)
    stages = with_types(judge, _collect(judge, _checked(corpora), only))
    first, partial = stages[FIRST], any(corpus.gold.partial for corpus in corpora)
    seen = fitted_on(judge.model, judge.neural, first.sites)
    stage = None if only else judge.stage_model(judge.program)
    if stage and not judge.neural:  # The user may have set the threshold.
        stage = replace(stage, threshold=first.threshold)
    uses = rule_uses(first, stage) if stage else ()
    return Scores(measure(stages), partial, fitted_on=seen, rules=uses)


def matrix(
    pack: PackSpec, *corpora: Labelled | Searched, stage: str | None = None
) -> CandidateMatrix:
    """A pack's candidates by its columns, with labels if the corpora are labelled.

    `stage` names a later stage. Its candidates are those of the gold's own items.

    >>> labelled = vpematch.Corpus.sample().labelled("gold.tsv")
    >>> vpematch.matrix("sluices.vpm", labelled).columns
    ['no_clause', 'final', 'feature: word']
    """
    judge = _judge(pack)
    has_gold = not any(isinstance(corpus, Searched) for corpus in corpora)
    if not has_gold and not all(isinstance(corpus, Searched) for corpus in corpora):
        raise VpematchError("a matrix is of corpora that are all labelled, or all unlabelled")
    labelled = [
        Labelled(own.stream, Gold(), tell=own.tell) if isinstance(own, Searched) else own
        for own in corpora
    ]
    stages = with_types(judge, _collect(judge, _checked(labelled)))
    key = _stage_key(stages, stage)
    result = matrix_of(stages, key, labelled)
    if result.is_later and not has_gold:
        raise VpematchError(f"the stage {stage} starts from gold items: use corpus.labelled(GOLD)")
    return replace(result, has_gold=has_gold)


def _judge(pack: PackSpec, rules_only: bool = False) -> Judge:
    loaded = load(pack, rules_only=rules_only)
    return loaded.judge or Judge.open(loaded.program)  # This says what plain rules lack.


def _checked(corpora: Sequence[Labelled]) -> Sequence[Labelled]:
    if not corpora or not all(isinstance(corpus, Labelled) for corpus in corpora):
        raise VpematchError("give one or more corpora with their gold, as corpus.labelled(GOLD)")
    return corpora


def _collect(judge: Judge, corpora: Sequence[Labelled], only: str | None = None) -> Stages:
    stages = collect(judge, corpora, only)
    for corpus in corpora:
        notes = Notes()
        notes.add(ShardNotes(corpus.notes, set(), ()))
        corpus.notes.clear()
        for message in notes.messages():
            corpus.tell(message)
    return stages


def _stage_key(stages: Stages, name: str | None) -> str:
    keys = {examples.program.name: key for key, examples in stages.items()}
    one_of("stage that learns", name, keys)
    return next(iter(stages)) if name is None else keys[name]
