"""How a pack judged its candidates: those of one sentence explained, or all as tokens of types."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from vpematch.api.matches import Match
from vpematch.api.query import ShardSearch
from vpematch.arrays import Ints
from vpematch.corpus.metadata import ids
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.learn.judge import Judge, Judged
from vpematch.learn.lexicon import Tokens, type_tokens
from vpematch.learn.model import BASE
from vpematch.learn.stages import NEURAL
from vpematch.match.columns import as_text
from vpematch.match.matcher import Matcher
from vpematch.match.rows import Column, Spans
from vpematch.report.batch import Batch
from vpematch.report.fields import records
from vpematch.report.reasons import text as reasons_text

PLACE = "#place"
"""Carried among the fields, under a name that none can have."""


class Explanation(Match):
    """A candidate with the further fields `accepted`, `threshold`, `base`, `reasons` and `gold`.

    `base` and the reasons' contributions add up to the log-odds of the score. `gold` is what the
    pack's own gold columns would say if this candidate were right.
    """

    def grounds(self, colour: bool = False) -> str:
        """What `--why` prints for it.

        >>> "vpe accepted" in vpematch.Corpus.sample().run("vpe").why(1, "kitchen")[0].grounds()
        True
        """
        return reasons_text(self.line(colour), self.to_dict())


def explain(
    sentence: int, files: Collection[str] | None, run: ShardSearch
) -> list[Explanation] | None:
    """None if the shard lacks the sentence."""
    trees = _trees(run.shard, sentence, files)
    if not len(trees):
        return None
    packs = [place for place, (search, _) in enumerate(run.matchers) if search.pack]
    return [one for place in packs for one in _explain(run, place, trees)]


def shard_tokens(place: int, cited: Sequence[str], run: ShardSearch) -> Tokens:
    pack, matcher, judged, places, asked = _judged(run, place)
    assert pack.type_stage
    rows = judged.rows.take(places)
    known = ids(run.shard, rows.shard.tree_of.take(rows.nodes))
    known |= {name: as_text(column, rows.shard) for name, column in asked.items()}
    citation = {name: known.get(name, Strings.missing(len(rows))) for name in cited}
    return type_tokens(pack, pack.type_stage, matcher, judged, places, citation)


def _judged(
    run: ShardSearch, place: int, trees: "Ints | None" = None
) -> tuple[Judge, Matcher, Judged, Ints, dict[str, Column]]:
    """One pack's candidates, those that lie in `trees` and pass the steps, and what those add."""
    (_, _, pack, _), matcher = run.matchers[place]
    assert pack
    judged = pack.judge(matcher)
    own = judged.rows.shard.tree_of.take(judged.rows.nodes)
    places = np.flatnonzero(own >= run.shard.lead if trees is None else np.isin(own, trees))
    if not run.query.steps:
        return pack, matcher, judged, places, {}
    found = pack.report(matcher, judged, *pack.recalling(judged, places))
    fields: dict[str, Any] = {
        "accepted": judged.accepted.take(places),
        **found.fields,
        PLACE: places,
    }
    found = run.stepped(place, replace(found, fields=fields))
    asked = {name: found.fields[name] for name in found.asked}
    return pack, matcher, judged, np.asarray(found.fields[PLACE]), asked


def _trees(shard: Shard, sentence: int, files: Collection[str] | None) -> Ints:
    named = [files is None or own in files for own in shard.files]
    wanted = (shard.sentence_of == sentence) & np.array(named, bool).take(shard.file_of)
    return np.flatnonzero(wanted[shard.lead :]) + shard.lead


def _explain(run: ShardSearch, place: int, trees: Ints) -> Iterator[Explanation]:
    pack, matcher, judged, places, asked = _judged(run, place, trees)
    if len(places):
        found = pack.report(matcher, judged, *pack.recalling(judged, places))
        found = replace(found, fields={**found.fields, **asked}, asked=tuple(asked))
        [fields] = records(Batch(run.shard, [found]))
        for row, more in enumerate(_grounds(pack, matcher, judged, places)):
            yield Explanation(run.shard, found, row, fields[row] | more)


def _grounds(
    pack: Judge, matcher: Matcher, judged: Judged, places: Ints
) -> Iterator[dict[str, Any]]:
    program, shard = pack.program, judged.rows.shard
    opinions = {name: np.round(np.asarray(own), 2) for name, own in judged.opinions.items()}
    columns = {**judged.columns, **opinions}
    values = {name: as_text(own.take(places), shard).tolist() for name, own in columns.items()}
    answers = {
        name: matcher.evaluate(expression, judged.rows.take(places))
        for name, expression in program.gold.items()
    }
    gold = {n: as_text(c, shard).tolist() for n, c in answers.items() if not isinstance(c, Spans)}
    for row, place in enumerate(places):
        shares = pack.contributions(judged, place)
        base = shares.pop(BASE, None)
        reasons = [
            {"column": name, "value": values[name][row], "contribution": share}
            for name, share in sorted(shares.items(), key=lambda own: -abs(own[1]))
            if share
        ]
        yield {
            "accepted": bool(judged.accepted[place]),
            "threshold": None if judged.score is None else judged.threshold,
            "base": base,
            "reasons": reasons,
            "gold": {name: column[row] for name, column in gold.items()},
        }


def threshold_of(pack: Judge) -> float | None:
    model = (
        pack.model.stages[NEURAL] if pack.model and pack.neural else pack.stage_model(pack.program)
    )
    return model.threshold if model and pack.threshold is None else pack.threshold
