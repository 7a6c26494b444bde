"""Types from tokens. Nothing here depends on the order in which the tokens come."""

from dataclasses import replace

import numpy as np

from vpematch.arrays import Floats, Ints, Mask
from vpematch.corpus.build import from_depths
from vpematch.corpus.strings import Strings
from vpematch.language.program import Program
from vpematch.learn.agreement import plain
from vpematch.learn.examples import Examples
from vpematch.learn.matrix import stage_verdict
from vpematch.learn.measures import accepted_rows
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
    sites = tokens.sites
    accepted = np.zeros(len(first), bool)
    accepted[accepted_rows(first)] = True
    score = first.score if first.has_scores else accepted.astype(float)
    items = np.flatnonzero(sites.wanted)
    names = Strings.join([tokens.answer, sites.expected.take(items)]).map(plain)
    is_whole = np.array([all(name.split("\t")) for name in names.vocabulary], bool)
    home = np.concatenate([tokens.site, items])
    unit = sites.corpus.take(home) * (fold.max(initial=0) + 1) + fold.take(home)
    keys = unit.astype(np.int64) * len(names.vocabulary) + names.codes
    own, group = np.unique(keys[: len(tokens)], return_inverse=True)
    stated = len(tokens) + np.flatnonzero(is_whole.take(names.codes[len(tokens) :]))
    gold, first_item = np.unique(keys.take(stated), return_index=True)
    order = np.argsort(group, kind="stable")
    best = order.take(best_rivals(group.take(order), score.take(order)))
    shown = np.concatenate([best, stated.take(first_item)[~np.isin(gold, own)]])
    wanted = np.isin(keys.take(shown), gold)
    expected = names.take(np.where(wanted, shown, -1))
    type_sites = sites.take(home.take(shown))._replace(
        wanted=wanted, expected=Strings.of(expected.tolist())
    )
    columns = type_columns(tokens.columns, group, score, accepted)
    types = Examples(
        program=tokens.program,
        sites=type_sites,
        site=np.arange(len(own)),
        columns=columns,
        target=wanted[: len(own)].astype(float),
        verdict=type_verdict(tokens.program, columns),
        answer=names.take(best),
        score=np.full(len(own), np.nan),
    )
    return types, fold.take(home.take(shown))


def score_types(types: Examples, model: StageModel | None) -> Examples:
    if model is None:
        return types
    return replace(types, score=model.predict(types.columns, len(types)), threshold=model.threshold)
