"""The matrix between rules and learner, in the form that users get."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from vpematch.arguments import known_jobs
from vpematch.arrays import Floats, Ints, marks
from vpematch.corpus.strings import Strings
from vpematch.errors import InputError, VpematchError
from vpematch.learn.examples import Examples, Labelled, join_examples
from vpematch.learn.measures import best_threshold, is_accepted
from vpematch.learn.model import VERDICT, Model
from vpematch.learn.network import Places, blended, network_of
from vpematch.learn.scoring import StageScores, measure_stage
from vpematch.learn.settings import read_settings
from vpematch.learn.stages import FIRST, NEURAL
from vpematch.learn.tables import Feature

Arrays: TypeAlias = "dict[str, np.ndarray[Any, Any]]"

PLACE = ("corpus", "file", "sentence", "token")
OUTCOME = ("site", "answer", "verdict", "score", "accepted", "label")


@dataclass(frozen=True, eq=False, repr=False)
class CandidateMatrix:
    """One stage's candidates, with a column for each rule, emit and feature. `matrix` makes one.

    A *site* is a place to decide: one set of rivals, or a gold item that has no candidate. The
    methods give new matrices, so that one pass over a corpus serves many experiments.

    >>> sample = vpematch.Corpus.sample()
    >>> candidates = vpematch.matrix("vpe", sample)
    >>> table = candidates.table("sentence", "token", "tag_question", "accepted")
    >>> int(table["accepted"].sum()) == len(sample.run("vpe"))
    True
    """

    examples: Examples
    key: str
    """The stage's name in a model file."""
    is_later: bool
    """Whether it is judged by accuracy on the gold's own items."""
    fold: Ints
    weight: Floats
    """These two are for each site."""
    has_gold: bool = True
    model: Model | None = None
    """After `fit`: a model of just this stage."""
    corpora: Sequence[Labelled] = ()
    """What it was made from, unless it joins two matrices."""

    def __len__(self) -> int:
        return len(self.examples)

    def __repr__(self) -> str:
        return f"<{len(self):,} candidates by {len(self.columns):,} columns>"

    def __add__(self, other: CandidateMatrix) -> CandidateMatrix:
        if not isinstance(other, CandidateMatrix):
            return NotImplemented
        if (self.key, self.columns) != (other.key, other.columns):
            raise VpematchError("only matrices of one stage, with the same columns, can be joined")
        return CandidateMatrix(
            join_examples([self.examples, other.examples]),
            self.key,
            self.is_later,
            np.concatenate([self.fold, other.fold]),
            np.concatenate([self.weight, other.weight]),
            self.has_gold and other.has_gold,
        )

    @property
    def columns(self) -> list[str]:
        """What a learner sees. A rule that is named like a column of `table` has `%` in front."""
        return list(self._features)

    @property
    def threshold(self) -> float | None:
        """The lowest score that is accepted, if the rows have scores."""
        return self.examples.threshold if self.examples.has_scores else None

    @property
    def scores(self) -> StageScores:
        """Each rule, the verdict and the reranker against the gold."""
        return measure_stage(self._labelled, self.is_later)

    def table(self, *names: str) -> Arrays:
        """A row for each candidate, as `pandas.DataFrame` takes them: all columns, or those named.

        >>> table = vpematch.matrix("vpc", vpematch.Corpus.sample()).table()
        >>> list(table)[:9]
        ['corpus', 'file', 'sentence', 'token', 'site', 'answer', 'verdict', 'score', 'accepted']
        """
        own = self.examples
        outcome = own.site, own.answer, own.verdict, own.score, is_accepted(own), own.target
        columns = {name: getattr(own.sites, name).take(own.site) for name in PLACE}
        columns |= dict(zip(OUTCOME, outcome, strict=True)) | self._features
        if not self.has_gold:
            del columns["label"]
        return {name: _array(column) for name, column in _named(columns, names or columns).items()}

    def sites(self) -> Arrays:
        """A row for each site: its place, `fold`, `weight`, `node`, and whether it is `gold`.

        >>> list(vpematch.matrix("vpc", vpematch.Corpus.sample()).sites())
        ['corpus', 'file', 'sentence', 'token', 'fold', 'weight', 'node']
        """
        columns = {name: getattr(self.examples.sites, name) for name in PLACE}
        columns |= {"fold": self.fold, "weight": self.weight, "node": self.examples.sites.node}
        columns |= {"gold": self.examples.sites.wanted} if self.has_gold else {}
        return {name: _array(column) for name, column in columns.items()}

    def keep(
        self,
        *,
        rows: ArrayLike | None = None,
        sites: ArrayLike | None = None,
        columns: Iterable[str] | None = None,
    ) -> CandidateMatrix:
        """Part of it. `rows` and `sites` have true or false for each; a site outlives its rows.

        >>> candidates = vpematch.matrix("vpe", vpematch.Corpus.sample())
        >>> tags = candidates.keep(rows=candidates.table()["tag_question"], columns=["negated"])
        >>> len(tags) < len(candidates), tags.columns
        (True, ['negated'])
        """
        own, fold, weight = self.examples, self.fold, self.weight
        if columns is not None:
            chosen = _named(self._features, [columns] if isinstance(columns, str) else columns)
            own = replace(own, columns={n.removeprefix("%"): c for n, c in chosen.items()})
        if rows is not None:
            own = own.take(np.flatnonzero(_one_each("rows", rows, len(own), "b")))
        if sites is not None:
            kept = _one_each("sites", sites, len(fold), "b")
            own, fold, weight = own.at(kept), fold[kept], weight[kept]
        return replace(self, examples=own, fold=fold, weight=weight)

    def assign(
        self,
        *,
        label: ArrayLike | None = None,
        fold: ArrayLike | None = None,
        weight: ArrayLike | None = None,
    ) -> CandidateMatrix:
        """With a new label from 0 to 1 for each row, or a new fold or weight for each site.

        A site is then a gold item if it has a label of 0.5 or more. A gold item that had no such
        candidate remains one.

        >>> candidates = vpematch.matrix("vpe", vpematch.Corpus.sample())
        >>> candidates.assign(label=candidates.table()["accepted"]).scores.final.f1
        1.0
        """
        result, size = self, len(self.fold)
        if label is not None:
            own, target = self.examples, _one_each("label", label, len(self), "biuf", 1)
            was, now = (marks(own.site[t >= 0.5], size)[:-1] for t in (own.target, target))
            sites = own.sites._replace(wanted=now | (own.sites.wanted & ~was))
            own = replace(own, sites=sites, target=target.astype(float))
            result = replace(result, examples=own, has_gold=True)
        if fold is not None:
            result = replace(result, fold=_one_each("fold", fold, size, "iu").astype(int))
        if weight is not None:
            result = replace(result, weight=_one_each("weight", weight, size, "iuf").astype(float))
        return result

    def fit(
        self, *, settings: Mapping[str, float] | None = None, jobs: int | None = None
    ) -> CandidateMatrix:
        """With a `model` fitted to the labels, and each row scored by cross-validation.

        `settings` stand in for the stage's `set` lines of the same names.

        >>> candidates = vpematch.matrix("vpe", vpematch.Corpus.sample())
        >>> taught = candidates.assign(label=candidates.table()["accepted"])
        >>> list(taught.fit(settings={"trees": 5}).model.stages)
        ['pack']
        """
        from vpematch.learn.boosting import fit_stage
        from vpematch.learn.fitted_on import recorded

        own = self._labelled
        if not self._can_fit:
            raise InputError("fitting needs a column, and candidates in two folds or more")
        program = replace(own.program, settings={**own.program.settings, **(settings or {})})
        own = replace(own, program=program)
        stage, scored = fit_stage(own, self.fold, self.weight, self.is_later, known_jobs(jobs))
        if self.key == FIRST and read_settings(program)["network"]:
            from vpematch.learn.network_fitting import english_vectors, fit_network

            given = self.fold, self.weight, english_vectors(), (), jobs
            stage, scored = fit_network(stage, scored, *given)
        scored = replace(scored, program=self.examples.program)
        model = Model({self.key: stage})
        return replace(
            self, examples=scored, model=recorded(model, scored) if self.key == FIRST else model
        )

    def with_neural(self) -> CandidateMatrix:
        """After `fit`, for a later stage that chooses a span: with its neural pass as well.

        >>> spans = vpematch.matrix("vpe", labelled, stage="antecedent")  # doctest: +SKIP
        >>> model = vpematch.load("vpe").model | spans.fit().with_neural().model  # doctest: +SKIP
        """
        from vpematch.learn.attention_fitting import fit_span_pass

        if not (self.model and self.chooses_span and self.corpora):
            raise VpematchError(
                "with_neural follows `fit`, on one matrix of a later stage whose gold is a span"
            )
        if NEURAL in self.model.stages[self.key].extra:
            return self
        second, scored = fit_span_pass(self.examples, self.fold, self.weight, self.corpora)
        stage = replace(self.model.stages[self.key], extra={NEURAL: second.stored()})
        return replace(self, examples=scored, model=Model({self.key: stage}))

    @property
    def chooses_span(self) -> bool:
        """Whether it is of a later stage whose gold is a span."""
        return self.is_later and self.examples.extent is not None

    def scored_by(self, model: Model) -> CandidateMatrix:
        """With the scores and the threshold of a model that has this stage.

        >>> bare = vpematch.matrix(vpematch.load("vpe", rules_only=True), vpematch.Corpus.sample())
        >>> bare.threshold, bare.scored_by(vpematch.load("vpe").model).threshold > 0
        (None, True)
        """
        if not isinstance(model, Model):
            raise VpematchError("scored_by takes a Model, such as Model.load(path) gives")
        own, stage = self.examples, model.stages.get(self.key)
        if stage is None:
            raise VpematchError(f"the model was not fitted for the stage {own.program.name}")
        score = stage.among_rivals({**own.columns, VERDICT: own.verdict}, own.site)
        if network := network_of(stage):
            score = blended(score, network.opinion(score, own.columns, Places.of_examples(own)))
        return replace(self, examples=replace(own, score=score, threshold=stage.threshold))

    def tuned(self) -> CandidateMatrix:
        """With the threshold that `fit` would choose for these scores, labels and weights.

        >>> fitted = vpematch.Corpus.sample().fit("sluices.vpm", "gold.tsv").matrix()
        >>> fitted.tuned().threshold == fitted.threshold
        True
        """
        if self.threshold is None:
            raise VpematchError("a threshold needs scores, and no model has given any")
        threshold = best_threshold(self._labelled, self.weight, self.is_later)
        return replace(self, examples=replace(self.examples, threshold=threshold))

    @property
    def can_learn(self) -> bool:
        """Whether it has a column, two folds and two different labels."""
        return self._can_fit and len(np.unique(self.examples.target)) > 1

    @property
    def _can_fit(self) -> bool:
        site = self.examples.site
        return bool(self.columns) and len(np.unique(self.fold[site[self.weight[site] > 0]])) > 1

    @property
    def _labelled(self) -> Examples:
        if not self.has_gold:
            raise VpematchError("this needs labels: make the matrix from corpus.labelled(GOLD)")
        return self.examples

    @property
    def _features(self) -> dict[str, Feature]:
        columns = self.examples.columns.items()
        return {"%" * (name in PLACE + OUTCOME) + name: column for name, column in columns}


def _named(columns: Mapping[str, Feature], names: Iterable[str]) -> dict[str, Feature]:
    try:
        return {name: columns[name] for name in names}
    except KeyError as error:
        raise VpematchError(f"there is no column {error}; there are {', '.join(columns)}") from None


def _array(column: Feature) -> np.ndarray[Any, Any]:
    """A copy, with None for a missing string."""
    if isinstance(column, Strings):
        return np.array([*column.vocabulary, None], object).take(column.codes)
    return np.array(column)


def _one_each(
    name: str, values: ArrayLike, size: int, kinds: str, most: float = sys.float_info.max
) -> np.ndarray[Any, Any]:
    """`kinds` are NumPy's letters for the types that will do."""
    array = np.asarray(values)
    is_typed = array.dtype.kind in kinds or not size
    if array.shape != (size,) or not is_typed or not ((array >= 0) & (array <= most)).all():
        what = {"b": "true or false", "iu": "whole numbers from 0", "iuf": "numbers from 0"}
        raise VpematchError(f"{name} takes {size:,} values: {what.get(kinds, 'from 0 to 1')}")
    return array.astype(bool) if kinds == "b" else array
