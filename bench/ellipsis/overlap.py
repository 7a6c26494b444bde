"""The tables of antecedents in docs/accuracy.md."""

from itertools import compress, pairwise

import numpy as np

import vpematch
from bench.ellipsis.fit import PACK, labelled
from bench.tables import percent, print_table

SETS = ("masc-test", "wsj", "ewt-test")
INPUTS = (("gold", False), ("Charniak", False), ("spaCy", False), ("spaCy", True))
BANDS = (0, 0.5, 0.7, 0.9, 1)


def places(table):
    return list(zip(table["file"], table["sentence"], table["token"], strict=True))


def phrases_of_found(pack, corpus):
    """The antecedent stage's matrix, for the true triggers that the pack finds."""
    triggers = vpematch.matrix(pack, corpus).table("file", "sentence", "token", "accepted")
    found = set(compress(places(triggers), triggers["accepted"]))
    phrases = vpematch.matrix(pack, corpus, stage="antecedent")
    return phrases.keep(sites=np.array([place in found for place in places(phrases.sites())]))


def nearest_vp(table):
    """The baseline's overlaps: the last VP to start, as far as its end or the gap's clause."""
    is_vp = (table["feature: phrase.label"] == "VP") & ~table["follows"]
    is_whole = table["whole"] | table["stops_at_gap"] & ~table["enters_clause"]
    nearness = table["feature: size"] / 1000 - table["feature: from_start"]
    order = np.lexsort((np.where(is_vp & is_whole, -nearness, np.inf), table["site"]))
    return table["label"][order[np.unique(table["site"][order], return_index=True)[1]]]


def band_rows(title, score, overlap):
    for low, high in pairwise(BANDS):
        if (inside := (score > low) & (score <= high)).any():
            shares = map(percent, ((overlap[inside] == 1).mean(), overlap[inside].mean()))
            yield [title, f"{low} to {high}", int(inside.sum()), *shares]


def print_tables(data, parsed):
    rows, answers = [], {False: [], True: []}
    for name in SETS:
        for kind, neural in INPUTS:
            pack = vpematch.load(PACK, neural=neural)
            phrases = phrases_of_found(pack, labelled(data, parsed, name, kind))
            table, scores = phrases.table(), phrases.scores
            score, overlap = (table[column][table["accepted"]] for column in ("score", "label"))
            sums = nearest_vp(table).sum(), scores.lines[-2].right, overlap.sum(), sum(overlap == 1)
            title = f"{kind}, `--neural`" if neural else kind
            rows.append([name, title, scores.sites, *(percent(s / scores.sites) for s in sums)])
            answers[neural] += [(score, overlap)] if kind == "spaCy" else []
    header = ["set", "input", "triggers", "nearest VP", "`--rules-only`", "model", "exact"]
    print_table("Antecedents", header, rows)
    bands = [
        row
        for neural, title in ((False, "default"), (True, "`--neural`"))
        for row in band_rows(title, *np.hstack(answers[neural]))
    ]
    header = ["", "`antecedent.score`", "antecedents", "exact", "overlap"]
    print_table("Calibration", header, bands)
