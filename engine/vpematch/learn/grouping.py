"""Types from tokens. Nothing here depends on the order in which the tokens come."""

from dataclasses import replace

import numpy as np

from vpematch.arrays import Floats, Ints, Mask, marks, number_rows, only
from vpematch.corpus.build import from_depths
from vpematch.corpus.strings import Strings
from vpematch.language.program import Program
from vpematch.learn.agreement import comparable
from vpematch.learn.examples import Examples
from vpematch.learn.matrix import stage_verdict
from vpematch.learn.measures import is_accepted
from vpematch.learn.model import StageModel
from vpematch.learn.tables import Feature, Table, best_rivals
from vpematch.match.matcher import Matcher
from vpematch.match.rows import Rows

GRAIN = 2.0**-20
"""Numbers are rounded to this before adding, so that sums are exact in any order."""


def type_columns(tokens: Table, group: Ints, score: Floats, accepted: Mask) -> Table:
    """A row for each group, numbered from 0: counts of rules, and summaries of the rest."""
    size = int(group.max(initial=-1)) + 1
    count = np.bincount(group, minlength=size).astype(float)
    columns: dict[str, Feature] = {
        "count": count,
        "accepted": total(accepted, group, size),
        "score": highest(score, group, size),
        "score (sum)": total(score, group, size),
        "score (mean)": total(score, group, size) / count,
    }
    is_best = score == np.asarray(columns["score"]).take(group)
    for name, column in tokens.items():
        if isinstance(column, Strings):
            codes = highest(np.where(is_best, column.codes, -1.0), group, size)
            columns[name] = Strings(codes.astype(np.int32), column.vocabulary)
        elif column.dtype == bool:
            columns[name] = counts = total(column, group, size)
            columns[f"{name} (share)"] = counts / count
        else:
            columns[name] = highest(column.astype(float), group, size)
            known = total(~np.isnan(column), group, size)
            columns[f"{name} (mean)"] = total(column, group, size) / np.where(known, known, np.nan)
    return columns


def total(values: "Floats | Mask", group: Ints, size: int) -> Floats:
    rounded = np.round(np.nan_to_num(values.astype(float)) / GRAIN) * GRAIN
    return np.bincount(group, rounded, size).astype(float)


def highest(values: Floats, group: Ints, size: int) -> Floats:
    peaks = np.full(size, np.nan)
    np.fmax.at(peaks, group, values)
    return peaks


def type_verdict(stage: Program, columns: Table) -> Floats:
    """Without a `verdict` line, a type stands if one of its tokens does."""
    accepted = np.asarray(columns["accepted"], float)
    if stage.verdict is None:
        return accepted
    # The verdict reads counts alone, but expressions run on a shard: here, one of a single word.
    blank = from_depths(Strings.of([""]), np.zeros(1, int), np.arange(2), np.arange(2))
    rows = Rows(blank, np.zeros(len(accepted), int))
    return stage_verdict(stage, Matcher(blank), rows, columns)


def type_examples(tokens: Examples, first: Examples, fold: Ints) -> tuple[Examples, Ints]:
    """The types of each corpus within each fold, with their folds. `first` scores the tokens."""
    sites, size = tokens.sites, len(tokens)
    accepted = is_accepted(first)
    score = first.score if first.has_scores else accepted.astype(float)
    is_stated = sites.wanted & sites.stated()
    # One list of mentions of a type: by each token, and then by each gold row.
    home = np.concatenate([tokens.site, np.flatnonzero(is_stated)])
    names = Strings.join([tokens.answer, sites.expected.take(home[size:])]).map(comparable)
    firsts, kind = number_rows([sites.corpus.take(home), fold.take(home), names.codes])
    wanted = marks(kind[size:], len(firsts))[:-1]
    own, group = np.unique(kind[:size], return_inverse=True)
    order = np.argsort(group, kind="stable")
    firsts[own] = order.take(best_rivals(group.take(order), score.take(order)))
    expected = Strings.of(names.take(only(firsts, wanted)).tolist())
    columns = type_columns(tokens.columns, group, score, accepted)
    types = Examples(
        program=tokens.program,
        sites=sites.take(home.take(firsts))._replace(wanted=wanted, expected=expected),
        site=own,
        columns=columns,
        target=wanted.take(own).astype(float),
        verdict=type_verdict(tokens.program, columns),
        answer=names.take(firsts.take(own)),
        score=np.full(len(own), np.nan),
    )
    # A right token whose gold row names no type leaves its own in doubt.
    doubtful = kind[:size][(tokens.target > 0) & ~is_stated.take(tokens.site)]
    kept = wanted | ~marks(doubtful, len(firsts))[:-1]
    return types.at(kept), fold.take(home.take(firsts))[kept]


def score_types(types: Examples, model: StageModel | None) -> Examples:
    if model is None:
        return types
    return replace(types, score=model.predict(types.columns, len(types)), threshold=model.threshold)
