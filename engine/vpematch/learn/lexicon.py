"""A corpus's types, for a pack with a `group` stage."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from vpematch.arrays import Floats, Ints, Mask, number_rows
from vpematch.corpus.strings import Strings
from vpematch.language.program import Program
from vpematch.learn.grouping import highest, total, type_columns, type_verdict
from vpematch.learn.judge import Judge, Judged, evaluated
from vpematch.learn.matrix import stage_columns
from vpematch.learn.tables import (
    Feature,
    Table,
    as_feature,
    best_rivals,
    sentence_texts,
)
from vpematch.match.columns import as_text, join, taken
from vpematch.match.matcher import Matcher
from vpematch.match.rows import Truths

Tokens = tuple[Table, Table, Table, Table, Mapping[str, Strings]]
"""Each candidate's type, its outcome, its reports, its columns, and how to cite it."""


def type_names(stage: Program) -> list[str]:
    return [*stage.group, *stage.reports, "count", "score", "example"]


def for_tokens(pack: Judge, stage: Program) -> Judge:
    """Where types have a model, it is they that the user's threshold cuts off."""
    return replace(pack, threshold=None) if pack.stage_model(stage) else pack


def find_types(pack: Judge, stage: Program, parts: Sequence[Tokens]) -> list[dict[str, Any]]:
    """The accepted types in alphabetical order, however the corpus is ordered or split."""
    model = pack.stage_model(stage)
    if model and pack.threshold is not None:
        model = replace(model, threshold=pack.threshold)
    if not parts:
        return []
    keys, facts, reports, tokens, citation = map(join, zip(*parts, strict=True))
    member, group = number_rows([cast(Strings, key).codes for key in keys.values()])
    token_score, accepted = np.asarray(facts["score"], float), np.asarray(facts["accepted"], bool)
    columns = type_columns(tokens, group, token_score, accepted)
    score = model.predict(columns, len(member)) if model else type_verdict(stage, columns)
    stands = score >= model.threshold if model else score > 0
    texts = cast(Strings, facts["text"])
    best = _examples(group, token_score, accepted, texts)
    counted = _counted(group, token_score, accepted)
    fields: dict[str, list[Any]] = {name: key.take(member).tolist() for name, key in keys.items()}
    fields |= {name: _summary(column, group, counted) for name, column in reports.items()}
    fields["count"] = total(counted, group, len(member)).astype(int).tolist()
    fields["score"] = score.round(4).tolist() if model else [None] * len(member)
    fields["example"] = [text.replace("\t", " ") for text in texts.take(best).tolist()]
    for name in (name for name in citation if name not in fields):
        fields[name] = [text or None for text in citation[name].take(best).tolist()]
    return [{name: fields[name][row] for name in fields} for row in np.flatnonzero(stands)]


def type_tokens(
    pack: Judge,
    stage: Program,
    matcher: Matcher,
    judged: Judged,
    places: Ints,
    citation: Mapping[str, Strings],
) -> Tokens:
    shard, rows = matcher.shard, judged.rows.take(places)
    every, kept = pack.recalling(judged, places)
    given = {**judged.outcome(places), **taken(pack.fields(matcher, judged, every), kept)}
    keys = {n: as_text(c, shard) for n, c in evaluated(stage.group, matcher, rows, given).items()}
    reported = evaluated(stage.reports, matcher, rows, given, shown=True)
    reports = {name: as_feature(column, shard) for name, column in reported.items()}
    facts: Table = {
        "score": np.asarray(given["score"]),
        "accepted": judged.accepted.take(places),
        "text": sentence_texts(shard, rows.shard.tree_of.take(rows.nodes)),
    }
    return keys, facts, reports, stage_columns(stage, matcher, rows, given), citation


def _counted(group: Ints, score: Floats, accepted: Mask) -> Mask:
    """A type's occurrences: its accepted tokens or, failing those, its best."""
    size = int(group.max(initial=-1)) + 1
    lacks = total(accepted, group, size).take(group) == 0
    counted: Mask = accepted | (lacks & (score == highest(score, group, size).take(group)))
    return counted


def _examples(group: Ints, score: Floats, accepted: Mask, texts: Strings) -> Ints:
    """Each type's best token; of equals, that whose sentence is first in the alphabet."""
    order = np.lexsort((texts.codes, group))
    return order.take(best_rivals(group.take(order), (score + accepted).take(order)))


def _summary(column: Feature, group: Ints, counted: Mask) -> list[Any]:
    """Over a type's occurrences: the distinct strings, the highest number, or whether ever true."""
    size = int(group.max(initial=-1)) + 1
    if isinstance(column, Truths):
        peaks = highest(column.codes[counted].astype(float), group[counted], size)
        return [bool(peak) if peak >= 0 else None for peak in peaks.tolist()]
    if isinstance(column, Strings):
        present = counted & (column.codes >= 0)
        strings: list[list[str]] = [[] for _ in range(size)]
        for own, code in np.unique(np.stack([group, column.codes], 1)[present], axis=0).tolist():
            strings[own].append(column.vocabulary[code])
        return strings
    peaks = highest(column[counted].astype(float), group[counted], size)
    return [None if np.isnan(peak) else peak for peak in peaks.tolist()]
