"""Running a pack on a shard: candidates, their scores, the best of rivals, later stages."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from vpematch.arrays import Floats, Ints, Mask, distinct, end_to_end, places_in
from vpematch.corpus import views
from vpematch.corpus.build import no_trees
from vpematch.corpus.select import by_default_conventions
from vpematch.corpus.shard import Shard
from vpematch.errors import InputError, VpematchError
from vpematch.language.expressions import Expression
from vpematch.language.program import Program
from vpematch.language.reach import context, reach_in_all, reach_to_judge, recall
from vpematch.learn.extents import extents
from vpematch.learn.matrix import stage_columns, stage_verdict
from vpematch.learn.model import VERDICT, Model, StageModel
from vpematch.learn.network import NETWORK, Network, Places, blended, blended_shares, network_of
from vpematch.learn.released_words import as_released
from vpematch.learn.stages import (
    EVERY_LEAF,
    FIRST,
    NEURAL,
    as_fitted,
    candidate_rule,
    check_stages,
    model_path,
    stage_key,
    type_stage,
)
from vpematch.learn.tables import Table, best_rivals, take_rows
from vpematch.match.batches import batches, joined, regrouped
from vpematch.match.columns import join, take, taken
from vpematch.match.expressions.tallies import Tally, merge_tallies
from vpematch.match.focus import AnyMatcher, focused
from vpematch.match.matcher import Matcher
from vpematch.match.rows import IS_MATCH, NO_VALUES, Column, Found, Reported, Rows, Values
from vpematch.once import once
from vpematch.stream.cache import Cache
from vpematch.stream.shards import ShardStream

T = TypeVar("T")

CANDIDATES_AT_ONCE = 10_000
"""Each takes a few kilobytes while its columns are worked out."""

_WITHOUT_ROWS: WeakKeyDictionary[Program, dict[object, Any]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Judged:
    """All the candidates of one stage in one shard."""

    stage: Program
    rows: Rows
    given: Values
    """What the earlier stages say of each row."""
    columns: Table
    score: "Floats | None"
    """None where the verdict decides."""
    threshold: float
    best: Ints
    """The row that stands for each set of rivals."""
    accepted: Mask
    opinions: Table
    """The columns that the network and the neural pass add, which are NaN off their short lists."""

    def outcome(self, places: Ints) -> Values:
        """What reports and later stages are told of these rows."""
        score = self.accepted.astype(float) if self.score is None else self.score
        told = {IS_MATCH: self.accepted, **self.given, "score": score, "accepted": self.accepted}
        return taken(told, places)


@dataclass(frozen=True, eq=False)
class Judge:
    program: Program
    model: Model | None = None
    """None leaves every stage to its verdict."""
    threshold: float | None = None
    """For the first stage, in place of the model's own."""
    neural: bool = False
    network: Network | None = None
    cache: Cache | None = None
    """Where the encoder's states are kept, for labelled text: that is read again and again."""

    @classmethod
    def open(
        cls,
        program: Program,
        model: Model | Path | str | None = None,
        threshold: float | None = None,
        rules_only: bool = False,
        neural: bool = False,
    ) -> "Judge":
        """Without `model`, the pack's own is used if it has one. It may reload `program`."""
        check_stages(program)
        if model is None and (own := model_path(program)) and own.exists():
            model = own
        if rules_only or model is None:
            if threshold is not None or neural:
                option = "--neural" if neural else "--threshold"
                raise VpematchError(f"{option} needs a model; {program.name} is run without one")
            return cls(program)
        program, checked = as_fitted(model, program)
        checked.prepare()
        if neural:
            _prepare_neural(checked, program.name)
        return cls(program, checked, threshold, neural, network_of(checked.stages[FIRST]))

    @property
    def name(self) -> str:
        return self.program.name

    @property
    def type_stage(self) -> Program | None:
        return type_stage(self.program)

    @once
    def without_later_stages(self) -> "Judge":
        return replace(self, program=replace(self.program, stages=()))

    @property
    def _is_released(self) -> bool:
        return bool(self.model and self.model.about.get(EVERY_LEAF))

    def tally(
        self, stream: ShardStream, types: bool = False, view: str | None = None
    ) -> dict[str, Tally]:
        """The first pass over the corpus, if a stage that will run asks for statistics."""
        stages = [s for s in self.program.all_stages() if s.tallies and (types or not s.group)]
        tallies: dict[str, Tally] = {}
        for stage in stages:
            if not stage.tallies.keys() <= tallies.keys():
                counts = stream.map(_Counter(stage, view, self._is_released), context(stage))
                tallies |= merge_tallies(list(counts))
        return tallies

    def find(self, matcher: Matcher, rejected: bool = False) -> Found:
        """The accepted candidates or, with `rejected`, the best of each set of rivals."""
        rows = matcher.find(candidate_rule(self.program), "distinct", recall(self.program))
        if len(rows):
            return self._best(matcher, rows, rejected)
        if rejected not in self._nothing:
            # Its columns have only types. The rows would keep this shard alive.
            blank = self._best(matcher, rows, rejected)
            self._nothing[rejected] = replace(blank, rows=Rows(no_trees(), rows.nodes.copy()))
        return replace(self._nothing[rejected], rows=rows)

    @once
    def _nothing(self) -> dict[bool, Found]:
        return {}

    def _best(self, matcher: Matcher, rows: Rows, rejected: bool) -> Found:
        parts = []
        for wider, first in _overlapping(rows, recall(self.program)):
            some = rows.take(wider)
            judged = self.judge_rows(self.program, matcher, some, some.nodes)
            places = judged.best if rejected else judged.accepted.nonzero()[0]
            found = self.report(matcher, judged, places, (places >= first).nonzero()[0])
            own = places[places >= first]
            accepted = {"accepted": judged.accepted.take(own)} if rejected else {}
            parts.append(replace(found, fields={**accepted, **found.fields}))
        return replace(
            parts[0],
            rows=Rows.join([part.rows for part in parts]),
            fields=join([part.fields for part in parts]),
            score=None if parts[0].score is None else join([part.score for part in parts]),
            fired=join([part.fired for part in parts]),
        )

    def judge(self, matcher: Matcher) -> Judged:
        """Every candidate, with those in front of the shard that `at` may ask about."""
        rows = matcher.find(candidate_rule(self.program), "distinct", recall(self.program))
        return self.judge_rows(self.program, matcher, rows, rows.nodes)

    def recalling(self, judged: Judged, places: Ints) -> tuple[Ints, Ints]:
        """These rows and the matches that `at` may ask about, and which of them all these are."""
        if not len(places):
            return places, places
        trees = judged.rows.shard.tree_of.take(judged.rows.nodes)
        is_near = (trees >= trees[places[0]] - recall(self.program)) & (trees <= trees[places[-1]])
        every = distinct(end_to_end(places, (is_near & judged.accepted).nonzero()[0]))
        return every, every.searchsorted(places)

    def report(self, matcher: Matcher, judged: Judged, places: Ints, kept: Ints) -> Found:
        """The `kept` ones of some candidates, with every stage's fields. The rest are for `at`."""
        reported = self._output(matcher, judged, places)
        fields = {name: take(own.shown, kept) for name, own in reported.items()}
        places = places.take(kept)
        fired = {name: np.asarray(judged.columns[name]).take(places) for name in self.program.rules}
        score = None if judged.score is None else judged.score.take(places)
        rule = candidate_rule(self.program).name
        return Found(rule, judged.rows.take(places), fields, self.name, score, fired)

    def _output(self, matcher: Matcher, judged: Judged, places: Ints) -> dict[str, Reported]:
        """The later stages' fields are missing on candidates that were rejected."""
        stages, accepted = judged.stage.stages, judged.accepted.take(places).nonzero()[0]
        if not stages or len(accepted) == len(places):
            return self.fields(matcher, judged, places)
        later = {name for stage in stages if not stage.group for name in stage.kinds}
        own, row = self.fields(matcher, judged, places, stages[0]), places_in(accepted, len(places))
        fields = self.fields(matcher, judged, places.take(accepted))
        return {name: take(fields[name], row) if name in later else own[name] for name in fields}

    def contributions(self, judged: Judged, place: int) -> dict[str, float]:
        """What each column adds to a candidate's log-odds, in the model that scored it last."""
        model = self.stage_model(self.program)
        said = {name: float(np.asarray(own)[place]) for name, own in judged.opinions.items()}
        network = said.pop(NETWORK, np.nan)
        if self.model and np.isfinite(list(said.values())).any():
            model, network = self.model.stages[NEURAL], np.nan
        columns = take_rows({**judged.columns, **judged.opinions}, np.array([place]))
        return blended_shares(model.contributions(columns) if model else {}, network)

    def stage_model(self, stage: Program) -> StageModel | None:
        return self.model.stages.get(stage_key(stage, self.program)) if self.model else None

    def judge_rows(
        self, stage: Program, matcher: AnyMatcher, rows: Rows, site: Ints, given: Values = NO_VALUES
    ) -> Judged:
        """Rows with the same `site` are rivals."""
        matcher = focused(matcher, rows, given, reach_to_judge(stage))
        model, seen = self.stage_model(stage), (matcher, rows, given)
        if model and self._is_released:
            seen = as_released(*seen)
        columns = _spared(stage, "columns", rows, lambda: stage_columns(stage, *seen))
        if model and model.vote:
            columns = {**columns, VERDICT: stage_verdict(stage, *seen)}
        score, threshold, opinions = self._predict(stage, rows, site, columns)
        if self.neural and model and score is not None and NEURAL in model.extra:
            from vpematch.learn.attention import SpanPass
            from vpematch.learn.state_cache import StateCache

            second = SpanPass.read(model.extra[NEURAL])
            extent = extents(rows, evaluated(stage.gold, matcher, rows, given).values())
            assert extent is not None
            score = second.rescore(rows, site, extent, score, stage.lead, StateCache(self.cache))
            threshold = second.threshold
        strength = stage_verdict(stage, matcher, rows, given) if score is None else score
        best = best_rivals(site, strength)
        accepted = np.zeros(len(rows), bool)
        accepted[best] = strength[best] > 0 if score is None else score[best] >= threshold
        return Judged(stage, rows, given, columns, score, threshold, best, accepted, opinions)

    def _predict(
        self, stage: Program, rows: Rows, site: Ints, columns: Table
    ) -> "tuple[Floats | None, float, Table]":
        """Each row's score and the lowest that accepts, if the stage has a model."""
        model = self.stage_model(stage)
        if model is None:
            return None, np.nan, {}
        score, threshold = model.among_rivals(columns, site), model.threshold
        opinions: Table = {}
        if stage is self.program and self.network:
            odds = self.network.opinion(score, columns, Places.of_rows(rows))
            score, opinions = blended(score, odds), {NETWORK: odds}
        if stage is self.program and self.neural and self.model:
            from vpematch.learn.neural import rescore
            from vpematch.learn.state_cache import StateCache

            second = self.model.stages[NEURAL]
            score, added = rescore(second, rows, columns, score, stage.lead, StateCache(self.cache))
            opinions, threshold = {**opinions, **added}, second.threshold
        if stage is self.program and self.threshold is not None:
            threshold = self.threshold
        return score, threshold, opinions

    def fields(
        self, matcher: AnyMatcher, judged: Judged, places: Ints, before: Program | None = None
    ) -> dict[str, Reported]:
        """The reports of a stage and of its later ones: all, or those that come `before` one."""
        rows, given = judged.rows.take(places), judged.outcome(places)
        return self._fields(judged.stage, matcher, rows, given, before)

    def _fields(
        self,
        stage: Program,
        matcher: AnyMatcher,
        rows: Rows,
        given: Values,
        before: Program | None = None,
    ) -> dict[str, Reported]:
        laters = tuple(takewhile(lambda own: own is not before, stage.stages))
        work = partial(self._reports, stage, laters, matcher, rows, given)
        return _spared(stage, len(laters), rows, work)

    def _reports(
        self,
        stage: Program,
        laters: Sequence[Program],
        matcher: AnyMatcher,
        rows: Rows,
        given: Values,
    ) -> dict[str, Reported]:
        matcher = focused(matcher, rows, given, reach_in_all(stage))
        fields = {
            name: Reported(
                shown=matcher.evaluate(value, rows, given, shown=True),
                decided=matcher.evaluate(value, rows, given),
            )
            for name, value in stage.reports.items()
        }
        for later in laters:
            if not later.group:
                fields |= self._later_fields(later, matcher, rows, {**given, **fields})
        return fields

    def judge_later(
        self, stage: Program, matcher: AnyMatcher, earlier: Rows, given: Values
    ) -> tuple[Ints, Judged]:
        """A later stage's candidates, each with its row of `earlier`."""
        matcher = focused(matcher, earlier, given, reach_in_all(stage))
        origin, rows = joined(matcher.extend(candidate_rule(stage), earlier, given))
        return origin, self.judge_rows(stage, matcher, rows, origin, taken(given, origin))

    def _later_fields(
        self, stage: Program, matcher: AnyMatcher, earlier: Rows, given: Values
    ) -> dict[str, Reported]:
        """The reports of each row's best rival. Only these outlive their batch."""
        matcher = focused(matcher, earlier, given, reach_in_all(stage))
        owners, best, outcomes = [], [], []
        candidates = matcher.extend(candidate_rule(stage), earlier, given)
        for site, rows in regrouped(candidates, CANDIDATES_AT_ONCE):
            judged = self.judge_rows(stage, matcher, rows, site, taken(given, site))
            owners.append(site.take(judged.best))
            best.append(rows.take(judged.best))
            outcomes.append(judged.outcome(judged.best))
        fields = self._fields(stage, matcher, Rows.join(best), join(outcomes))
        winner = places_in(np.concatenate(owners), len(earlier))
        return {name: take(own, winner) for name, own in fields.items()}


def _spared(stage: Program, part: object, rows: Rows, work: Callable[[], T]) -> T:
    """Some columns of a stage. Without rows they have only types, which are worked out once."""
    if len(rows):
        return work()
    known = _WITHOUT_ROWS.setdefault(stage, {})
    if part not in known:
        known[part] = join([work()])  # Joining lets go of the shard's vocabulary.
    blank: T = copy(known[part])
    return blank


def _overlapping(rows: Rows, early: int) -> Iterator[tuple[Ints, int]]:
    """Batches that start so many sentences early, each with the place where its own rows start."""
    trees = rows.shard.tree_of.take(rows.nodes)
    first_own = int(trees.searchsorted(rows.shard.lead))
    for own in batches((trees if early else rows.nodes)[first_own:], CANDIDATES_AT_ONCE):
        own = own + first_own
        start = trees.searchsorted(trees[own[0]] - early) if early and len(own) else None
        before = own[:0] if start is None else np.arange(start, own[0])
        yield np.concatenate([before, own]), len(before)


def _prepare_neural(model: Model, pack_name: str) -> None:
    """Load the encoder before any worker is forked, so that they share it."""
    from vpematch.learn.attention import SpanPass
    from vpematch.learn.neural import Head

    if NEURAL not in model.stages:
        raise VpematchError(f"{pack_name}'s model has no neural pass: `fit --neural` makes one")
    later = [own.extra[NEURAL] for own in model.stages.values() if NEURAL in own.extra]
    try:
        passes: list[Head | SpanPass] = [Head.read(model.stages[NEURAL].extra)]
        passes += map(SpanPass.read, later)
    except (KeyError, TypeError, ValueError, OverflowError):
        raise InputError(f"{pack_name}'s model has a broken neural pass; fit it again") from None
    for each in passes:
        each.open()


def evaluated(
    expressions: Mapping[str, Expression],
    matcher: AnyMatcher,
    rows: Rows,
    given: Values,
    shown: bool = False,
) -> dict[str, Column]:
    return {
        name: matcher.evaluate(value, rows, given, shown) for name, value in expressions.items()
    }


@dataclass(frozen=True)
class _Counter:
    stage: Program
    view: str | None
    is_released: bool

    def __call__(self, shard: Shard) -> dict[str, Tally]:
        shard = by_default_conventions(shard) if self.is_released else shard
        matcher = Matcher(views.view(shard, self.view) if self.view else shard)
        return {name: matcher.tally(rule) for name, rule in self.stage.tallies.items()}
