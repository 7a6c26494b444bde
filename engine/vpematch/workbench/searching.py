"""The Search view's questions, answered in a worker as plain data."""

import time
from functools import lru_cache
from typing import NamedTuple

from vpematch import Pack, Results, VpematchError
from vpematch.workbench.showing import Spot, shown
from vpematch.workbench.workspace import EVERY_CANDIDATE, Data, Workspace

PAGE, BARS, RATES = 25, 30, 200
OUTDATED = "the rules have changed since the model was fitted, so the verdict decides"


class Ask(NamedTuple):
    """A search, as the page's address has it."""

    text: str = ""
    pack: str = ""
    """The name of the pack that `text` is; empty for a lone pattern."""
    show: str = ""
    """A rule's name, EVERY_CANDIDATE, or empty for what the command would print."""
    view: str = ""
    by: str = ""
    value: str | None = None
    """With `by`: the bar that was clicked."""
    sample: int = 0
    """How many of the matches to draw at random; 0 for all."""
    seed: int = 0


class Whole(NamedTuple):
    """A search before it is narrowed to a bar or a sample."""

    results: Results
    notes: list[str]
    pack: Pack | None = None


def page(space: Workspace, ask: Ask, number: int) -> Data:
    started = time.perf_counter()
    whole = _whole(space, ask)
    results, pack = _narrowed(whole.results, ask), whole.pack
    number = max(0, min(number, (len(results) - 1) // PAGE))
    matches = results[number * PAGE : (number + 1) * PAGE]
    return {
        "spots": list(map(Spot.of, matches)),
        "items": results.html(number * PAGE, (number + 1) * PAGE),
        "page": number,
        "size": PAGE,
        "total": len(results),
        "drawn_from": len(_narrowed(whole.results, ask._replace(sample=0))),
        "notes": whole.notes,
        "captures": results.captures,
        "rules": list(pack.rules) if pack else [],
        "judges": bool(pack and pack.has_candidates),
        "resolves": any("resolved" in match.to_dict() for match in matches),
        "seconds": time.perf_counter() - started,
    }


def chart(space: Workspace, ask: Ask) -> Data:
    counts = _whole(space, ask).results.count_by(ask.by)
    return {"bars": list(counts.items())[:BARS], "values": len(counts)}


def rates(space: Workspace, ask: Ask, per: str) -> Data:
    """For each value of `per`: its matches and its words, the highest rate first."""
    results = _narrowed(_whole(space, ask).results, ask._replace(sample=0))
    table = results.per(per)
    key, _, words, *counts = table.columns
    counts = counts[: len(results.counts())]
    rows = [(row[key], sum(row[name] for name in counts), row[words]) for row in table]
    rows.sort(key=lambda row: -row[1] / max(row[2], 1))
    return {"bars": rows[:RATES], "values": len(rows), "all": [table.matches, table.total[words]]}


def detail(space: Workspace, ask: Ask, place: int) -> Data:
    whole = _whole(space, ask)
    results = _narrowed(whole.results, ask)
    if not 0 <= place < len(results):
        raise VpematchError("there is no such match")
    return shown(results[place], whole.results, whole.pack, ask.view)


def export(space: Workspace, ask: Ask, to: str) -> Data:
    results, parts, done = _narrowed(_whole(space, ask).results, ask), [], 0
    for part, count in results.output(to):
        parts.append(part)
        space.progress(done := done + count, len(results))
    return {"text": b"".join(parts).decode()}


def _whole(space: Workspace, ask: Ask) -> Whole:
    view = ask.view or None
    if not ask.pack:
        return Whole(*space.found(ask.text, "", view))
    pack, show, notes = space.rules(ask.text, ask.pack), ask.show, []
    if show not in pack.rules:
        pack, source, refused = space.judging(ask.text, ask.pack)
        show = EVERY_CANDIDATE * (show == EVERY_CANDIDATE and pack.has_candidates)
        notes = [OUTDATED] if refused and not source else []
    found = space.found(pack, show, view)
    return Whole(found.results, [*notes, *found.notes], pack)


def _narrowed(results: Results, ask: Ask) -> Results:
    if ask.value is not None:
        results = _having(results, ask.by, ask.value)
    return _drawn(results, ask.sample, ask.seed) if 0 < ask.sample < len(results) else results


_having, _drawn = lru_cache(2)(Results.having), lru_cache(2)(Results.random)
