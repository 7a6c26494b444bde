"""How a pack judged the candidates of one sentence."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from vpematch.api.matches import Match
from vpematch.api.query import ShardSearch
from vpematch.arrays import Ints
from vpematch.corpus.shard import Shard
from vpematch.learn.judge import Judge, Judged
from vpematch.match.columns import as_text
from vpematch.match.matcher import Matcher
from vpematch.match.rows import Spans
from vpematch.report import jsonl
from vpematch.report.batch import Batch, take_rows

BASE = "(base)"


class Explanation(Match):
    """A candidate with the further fields `accepted`, `threshold`, `base`, `reasons` and `gold`.

    `base` and the reasons' contributions add up to the log-odds of the score. `gold` is what the
    pack's own gold columns would say if this candidate were right.
    """


def explain(
    sentence: int, files: Collection[str] | None, run: ShardSearch
) -> list[Explanation] | None:
    """None if the shard lacks the sentence."""
    trees = _trees(run.shard, sentence, files)
    if not len(trees):
        return None
    packs = [(search.pack, matcher) for search, matcher in run.matchers if search.pack]
    return [one for pack, matcher in packs for one in _explain(run.shard, pack, matcher, trees)]


def _trees(shard: Shard, sentence: int, files: Collection[str] | None) -> Ints:
    named = [files is None or own in files for own in shard.files]
    wanted = (shard.sentence_of == sentence) & np.array(named, bool).take(shard.file_of)
    return np.flatnonzero(wanted[shard.lead :]) + shard.lead


def _explain(shard: Shard, pack: Judge, matcher: Matcher, trees: Ints) -> Iterator[Explanation]:
    judged = pack.judge(matcher)
    places = np.flatnonzero(np.isin(judged.rows.shard.tree_of.take(judged.rows.nodes), trees))
    if not len(places):
        return
    found = pack.report(matcher, judged, places)
    lines = jsonl.render(Batch(shard, [found])).split("\n")
    for row, more in enumerate(_grounds(pack, matcher, judged, places)):
        explanation = Explanation(shard, take_rows(found, np.array([row])), 0, lines[row])
        explanation.to_dict().update(more)
        yield explanation


def _grounds(
    pack: Judge, matcher: Matcher, judged: Judged, places: Ints
) -> Iterator[dict[str, Any]]:
    program, shard = pack.program, judged.rows.shard
    shares = pack.contributions(judged, places)
    base = shares.pop(BASE, None)
    values = {
        name: as_text(judged.columns[name].take(places), shard).tolist() for name in judged.columns
    }
    answers = {
        name: matcher.evaluate(expression, judged.rows.take(places))
        for name, expression in program.gold.items()
    }
    gold = {n: as_text(c, shard).tolist() for n, c in answers.items() if not isinstance(c, Spans)}
    for row, place in enumerate(places):
        ranked = sorted(shares, key=lambda name: -abs(shares[name][row]))
        reasons = [
            {"column": name, "value": values[name][row], "contribution": float(shares[name][row])}
            for name in ranked
            if shares[name][row]
        ]
        yield {
            "accepted": bool(judged.accepted[place]),
            "threshold": threshold_of(pack),
            "base": None if base is None else float(base[row]),
            "reasons": reasons,
            "gold": {name: column[row] for name, column in gold.items()},
        }


def threshold_of(pack: Judge) -> float | None:
    model = pack.stage_model(pack.program)
    return model.threshold if model and pack.threshold is None else pack.threshold
