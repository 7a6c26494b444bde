"""Each rule, the verdict and the reranker against gold, as plain data."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from vpematch.arrays import NONE, Floats, Ints
from vpematch.corpus.strings import Strings
from vpematch.learn.examples import Examples, Stages
from vpematch.learn.folds import blocks
from vpematch.learn.grouping import score_types, type_examples
from vpematch.learn.judge import Judge
from vpematch.learn.measures import THRESHOLDS, Counts, accepted_rows, chosen_rows, counts_by, curve
from vpematch.learn.tables import best_rivals

RESAMPLINGS = 1_000
BOOTSTRAP_BLOCKS = 40


@dataclass(frozen=True)
class Line:
    name: str
    kind: str
    """`candidates` (accept them all), `rule`, `verdict` or `reranker`."""
    accepted: int
    right: float
    precision: float
    recall: float
    f1: float
    accuracy: float
    interval: tuple[float, float]
    """Of the stage's `measure`: the middle 95% of resamplings of the documents."""
    coverage: float
    """The share of sites that it accepts."""
    overlap: float | None
    """For a rule: the share of its candidates on which another rule fires too."""


@dataclass(frozen=True)
class Mistake:
    kind: str
    """`false hit`, `miss`, `no candidate` or `wrong answer`."""
    file: str
    sentence: int
    token: int
    words: list[str]
    score: float | None
    answer: str
    expected: str
    fired: list[str]
    node: int | None = None
    """The candidate's number in its tree, which tells it from others at its word."""
    document: str | None = None
    sentence_id: str | None = None
    """Where the input has them."""


@dataclass(frozen=True)
class StageScores:
    name: str
    measure: str
    """`f1`, or `accuracy` for a later stage: its mean credit on what was rightly found."""
    candidates: int
    sites: int
    gold: int
    unreachable: int
    """Gold items with no right candidate, which every line misses."""
    threshold: float | None
    lines: list[Line]
    curve: list[dict[str, float]]
    errors: list[Mistake]

    @property
    def final(self) -> Line:
        """The reranker's line, or else the verdict's."""
        return self.lines[-1]


def with_types(pack: Judge, collected: Stages) -> Stages:
    """The same stages, but with types in place of the tokens that `collect` gives for them."""
    stages = dict(collected)
    first = next(iter(stages.values()))
    for key, tokens in stages.items():
        if tokens.program.group:
            types, _ = type_examples(tokens, first, np.zeros(len(first.sites.token), int))
            stages[key] = score_types(types, pack.stage_model(tokens.program))
    return stages


def measure(stages: Stages) -> list[StageScores]:
    first, *others = stages.values()
    accepted = accepted_rows(first)
    right = first.site.take(accepted[first.target.take(accepted) > 0])
    found = set(first.sites.take(right).identities())
    results = [measure_stage(first)]
    for examples in others:
        if not examples.program.group:
            reached = np.array([site in found for site in examples.sites.identities()], bool)
            results += [measure_stage(examples.at(reached), later=True)] if reached.any() else []
        elif examples.sites.wanted.any():
            results.append(measure_stage(examples))
    return results


def measure_stage(examples: Examples, later: bool = False) -> StageScores:
    sites = examples.sites
    reachable = np.unique(examples.site[examples.target > 0])
    return StageScores(
        name=examples.program.name,
        measure="accuracy" if later else "f1",
        candidates=len(examples),
        sites=len(sites.token),
        gold=int(sites.wanted.sum()),
        unreachable=int(sites.wanted.sum()) - len(reachable),
        threshold=examples.threshold if examples.has_scores else None,
        lines=list(_lines(examples, later)),
        curve=_curve(examples) if examples.has_scores else [],
        errors=list(_mistakes(examples)),
    )


def _lines(examples: Examples, later: bool) -> Iterator[Line]:
    size = len(examples.sites.token)
    if examples.program.group:  # A type belongs to no one document.
        block = np.arange(size) % 1_000
    else:
        block = blocks(examples.sites, BOOTSTRAP_BLOCKS)
    draws = _resamplings(block.max(initial=0) + 1)

    def line(name: str, kind: str, rows: Ints, overlap: float | None = None) -> Line:
        by_block = [c if size else np.zeros(1) for c in counts_by(examples, rows, block)]
        total = Counts(*(column.sum() for column in by_block))
        drawn = Counts(*(draws @ column for column in by_block))
        low, high = np.percentile(drawn.accuracy if later else drawn.f1, [2.5, 97.5]).tolist()
        figures = total.right, total.precision, total.recall, total.f1, total.accuracy
        right, precision, recall, f1, accuracy = map(float, figures)
        rates = precision, recall, f1, accuracy
        return Line(
            name, kind, len(rows), right, *rates, (low, high), len(rows) / max(size, 1), overlap
        )

    yield line("all candidates", "candidates", chosen_rows(examples, np.ones(len(examples))))
    fired = {name: np.asarray(examples.columns[name]) > 0 for name in examples.rules}
    firings = sum(fired.values(), np.zeros(len(examples), int))
    for name, mask in fired.items():
        overlap = float((firings[mask] > 1).sum() / max(mask.sum(), 1))
        yield line(name, "rule", chosen_rows(examples, mask.astype(float)), overlap)
    yield line("verdict", "verdict", chosen_rows(examples, examples.verdict))
    if examples.has_scores:
        yield line("reranker", "reranker", accepted_rows(examples))


def _resamplings(count: int) -> Floats:
    """How often each block is drawn, in each resampling."""
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLINGS)
    return draws.astype(float)


def _curve(examples: Examples) -> list[dict[str, float]]:
    counts = curve(examples, np.ones(len(examples.sites.token)))
    names = "threshold", "accepted", "precision", "recall", "f1"
    points = np.stack([THRESHOLDS, counts.accepted, counts.precision, counts.recall, counts.f1])
    return [dict(zip(names, point, strict=True)) for point in points.T.tolist()]


def _mistakes(examples: Examples) -> Iterator[Mistake]:
    sites = examples.sites
    best = best_rivals(examples.site, examples.score if examples.has_scores else examples.verdict)
    shown = np.full(len(sites.token), NONE)
    shown[examples.site.take(best)] = best
    rows = accepted_rows(examples)
    accepted, credit = np.zeros(len(shown), bool), np.zeros(len(shown))
    accepted[examples.site.take(rows)] = True
    credit[examples.site.take(rows)] = examples.target.take(rows)
    wrong = np.flatnonzero(np.where(sites.wanted, credit < 1, accepted))
    kinds = np.select(
        [shown < 0, ~accepted, sites.wanted], ["no candidate", "miss", "wrong answer"], "false hit"
    )
    for site in wrong.tolist():
        yield _mistake(examples, str(kinds[site]), site, int(shown[site]))


def _id_at(ids: Strings, site: int) -> str | None:
    return ids.vocabulary[code] if (code := ids.take(np.array([site])).codes[0]) >= 0 else None


def _mistake(examples: Examples, kind: str, site: int, row: int) -> Mistake:
    sites, columns = examples.sites, examples.columns
    rules = examples.rules if row >= 0 else ()
    answer = examples.answer.vocabulary[examples.answer.codes[row]] if row >= 0 else ""
    return Mistake(
        kind=kind,
        file=sites.file.vocabulary[sites.file.codes[site]],
        sentence=int(sites.sentence[site]),
        token=int(sites.token[site]),
        words=sites.text.vocabulary[sites.text.codes[site]].split("\t"),
        score=float(examples.score[row]) if examples.has_scores and row >= 0 else None,
        answer=" ".join(answer.split()),
        expected=" ".join(sites.expected.vocabulary[sites.expected.codes[site]].split()),
        fired=[name for name in rules if np.asarray(columns[name])[row]],
        node=int(sites.node[site]) if sites.node[site] != NONE else None,
        document=_id_at(sites.document_id, site),
        sentence_id=_id_at(sites.sentence_id, site),
    )
