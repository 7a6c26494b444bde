"""The questions about the user's candidates and their labels, answered in a worker."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from vpematch import Match, Pack, Results, VpematchError
from vpematch.workbench.searching import PAGE
from vpematch.workbench.showing import Spot, described, rivals
from vpematch.workbench.workspace import EVERY_CANDIDATE, Data, Workspace


class LabelFilter(NamedTuple):
    """Which labels to list."""

    label: str = ""
    """`yes`, `no`, `unsure`, `unanswered` (a yes that a later stage cannot use), or empty."""
    words: str = ""
    """Text that the sentence or the file's name must have."""
    order: str = ""
    """`doubt`, or empty for the newest first."""
    page: int = 0


class Spots:
    """Some candidates, found by where they are."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.all = list(map(Spot, *results.table(*Spot._fields).values()))
        self._at_word = defaultdict(list)
        for place, spot in enumerate(self.all):
            self._at_word[spot[:3]].append(place)

    def find(self, spot: Spot) -> int | None:
        """The candidate at that node or, failing that, one with the same words."""
        here = self._at_word.get(spot[:3], [])
        fitting = [place for place in here if spot.end in (None, self.all[place].end)]
        return min(fitting, key=lambda place: self.all[place].node != spot.node, default=None)


def marks(space: Workspace, text: str, wanted: Collection[Spot]) -> Data:
    """For each spot: its label, or None if it has none and is no candidate."""
    spots = _unjudged(space, text)
    labels = defaultdict(list)
    for label in space.labels.of(spots.results):
        labels[label[:3]].append(label)

    def mark(spot: Spot) -> Data | None:
        label = _label_of(spot, place := spots.find(spot), labels[spot[:3]])
        return None if place is None and label is None else {"label": label and label.label}

    return {"marks": list(map(mark, wanted))}


def following(space: Workspace, text: str, keep: Spot | None, later: Collection[Spot]) -> Data:
    """The candidate to label next, which is `keep` for as long as that has no label."""
    spots = _judged(space, text)
    put_off = [place for place in map(spots.find, later) if place is not None]
    question = space.labels.next(spots.results, put_off)
    if question is None:
        return {"left": 0}
    kept = keep and spots.find(keep) is not None and candidate(space, text, keep)
    if not kept or kept["label"] is not None:
        return {"left": question.left, **candidate(space, text, spots.all[question.place], spots)}
    return {"left": question.left, **kept}


def candidate(space: Workspace, text: str, spot: Spot, judged: Spots | None = None) -> Data:
    """With its label. Where the pack has no candidate, the word itself stands in for one."""
    pack, spots = space.judging(text).pack, _unjudged(space, text)
    place = spots.find(spot)
    here = [own for own in space.labels.of(spots.results) if own[:3] == spot[:3]]
    label = _label_of(spot, place, here)
    cells = label.cells if label else {}
    if place is None:
        which, matches = dict(label.which) if label else {}, [_word_at(space, spot)]
    else:
        spot, which = spots.all[place], space.labels.which(spots.results, place)
        best = judged and judged.results[judged.find(spot) or 0].to_dict()["captures"]
        matches = rivals(pack(space.corpus), spot)
        matches.sort(key=lambda one: _standing(one, cells, best), reverse=True)
    asked = [line._asdict() for line in pack.gold_lines if line.is_later or line.kind == "span"]
    labelled = {"label": label and label.label, "cells": cells, "which": which, "asked": asked}
    return {"spot": spot, **labelled, **described(matches, None if place is None else pack)}


def review(space: Workspace, text: str, choice: LabelFilter, held_out: Mapping[Any, float]) -> Data:
    """A page of the labels. `held_out` has cross-validated scores by file, sentence and node."""
    pack, spots = space.judging(text).pack, _judged(space, text)
    table, rows = _opinions(spots.results), list[Data]()
    for label in (own for own in space.labels.of(spots.results) if own.origin):
        words = space.words.get((label.file, label.sentence), [])
        is_open = label.label == "yes" and _lacks_answers(pack, label.cells)
        if choice.label not in ("", label.label, "unanswered" * is_open):
            continue
        if choice.words.casefold() not in f"{label.file} {' '.join(words)}".casefold():
            continue
        row: Data = {"label": label.label, "origin": label.origin, "words": words}
        if not label.places:
            spot = Spot(*label[:3], label.which["end"], label.which["node"])
            rows.append({**row, "spot": spot, "score": None, "accepted": None})
            continue
        spot, own = spots.all[label.places[0]], {n: table[n][label.places[0]] for n in table}
        score = held_out.get((spot.file, spot.sentence, spot.node), own["score"])
        rows.append({**row, **own, "spot": spot, "score": score})
    rows.sort(key=lambda row: _age(row["origin"], str(space.labels.path)))
    rows.sort(key=lambda row: -_doubt(row) * (choice.order == "doubt"))
    number = max(0, min(choice.page, (len(rows) - 1) // PAGE))
    place = {"page": number, "size": PAGE, "total": len(rows)}
    return {**place, "rows": rows[number * PAGE : (number + 1) * PAGE], "held_out": bool(held_out)}


def _label_of(spot: Spot, place: int | None, here: Collection[Any]) -> Any:
    """Among the labels at its word: the candidate's or, for no candidate, one that has none."""
    if place is not None:
        return next((own for own in here if place in own.places), None)
    lone = (own for own in here if not own.places)
    return next((own for own in lone if spot.end in (None, own.which["end"] or spot.token)), None)


def _standing(rival: Match, cells: Mapping[str, str], best: object) -> tuple[object, ...]:
    """The rival that the label names comes first, and then the one that the pack prefers."""
    fields = rival.to_dict()
    is_named = all(cells.get(name.lower(), own) == own for name, own in fields["gold"].items())
    return is_named, fields["captures"] == best, fields["accepted"], fields["score"] or 0


def _lacks_answers(pack: Pack, cells: Mapping[str, str]) -> bool:
    names = (own.name + "_token" * (own.kind == "span") for own in pack.gold_lines if own.is_later)
    return any(name.lower() not in cells for name in names)


def _age(origin: str, written: str) -> tuple[bool, str, int]:
    file, _, line = origin.rpartition(":")
    return file != written, file, -int(line)


def _doubt(row: Data) -> float:
    """How likely the pack finds it that the label is wrong. It misses a yes with no candidate."""
    belief = float(bool(row["accepted"]) if row["score"] is None else row["score"])
    return {"yes": 1 - belief, "no": belief}.get(row["label"], -1)


def _word_at(space: Workspace, spot: Spot) -> Match:
    here = f"width > 0 and sentence == {spot.sentence:d} and token == {spot.token:d}"
    words = space.corpus.search("__ !< __").where(here).having("file", spot.file)
    if not len(words):
        raise VpematchError(f"sentence {spot.sentence} of {spot.file} has no word {spot.token}")
    return words[0]


def _judged(space: Workspace, text: str) -> Spots:
    return _spots(space.found(_pack(space, text)[0], EVERY_CANDIDATE, None).results)


def _unjudged(space: Workspace, text: str) -> Spots:
    """Finding the candidates is far quicker than judging them."""
    return _spots(space.found(*_pack(space, text), None).results)


def _pack(space: Workspace, text: str) -> tuple[Pack, str]:
    """With the name of the rule that finds its candidates."""
    pack = space.judging(text).pack
    if pack.candidates is None:
        raise VpematchError("labelling needs a pack with a `candidates` line")
    return pack, pack.candidates.name


@lru_cache(1)
def _opinions(candidates: Results) -> dict[str, list[Any]]:
    return candidates.table("score", "accepted", "fired")


_spots = lru_cache(2)(Spots)
