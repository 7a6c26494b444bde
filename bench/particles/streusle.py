"""How well the whole pack finds STREUSLE's idioms, by cross-validation."""

import numpy as np

from bench.data.corpora import open_set, values
from bench.particles.labels import LABELS, read_rows
from bench.particles.sets import MIX
from bench.tables import figures

SETS = ("ewt-train", "ewt-dev")


def held_out(matrix, corpus):
    """For each site of one corpus, its accepted candidate's answer, or None."""
    own = matrix.keep(sites=matrix.sites()["corpus"] == corpus)
    rows, sites = own.table("sentence", "token", "answer", "accepted"), own.sites()
    answers = dict.fromkeys(zip(sites["sentence"], sites["token"], strict=True))
    for row in np.flatnonzero(rows["accepted"]):
        answers[rows["sentence"][row], rows["token"][row]] = rows["answer"][row]
    return answers


def streusle_figures(data, parsed, pack, pairs, idiomatic):
    """Precision, recall and F1 of the pairs that are found and called idioms.

    `pairs` and `idiomatic` are those stages' matrices with cross-validated scores. Where a stage
    was not fitted on a word, the finished `pack` speaks for it.
    """
    found, right = set(), set()
    for number, name in enumerate(SETS):
        ids = values(open_set(data, parsed, name, "trees"), "_ROOT_", "sentence", "sentence_id")
        reviews = {sentence for sentence, own in ids if own.startswith("reviews")}
        rows = {at[1:]: row for at, row in read_rows(LABELS / name / "idiomatic.tsv").items()}
        corpus = open_set(data, parsed, name, "tokens")
        verbs = {(m.sentence, m.token): str(m.captures["verb"].token) for m in corpus.run(pack)}
        verbs |= held_out(pairs, [part[:2] for part in MIX].index((name, "tokens")))
        idioms = {(m.sentence, m.token): m.idiomatic for m in corpus.run(pack, threshold=0)}
        idioms |= held_out(idiomatic, number)
        for at in verbs.keys() | rows.keys():
            # An empty cell is for part of a longer expression, such as "put up with".
            label = rows[at].get("idiomatic") if at in rows else "false"
            if at[0] in reviews and label and verbs.get(at) and idioms.get(at):
                found.add((name, at, verbs[at]))
            if at[0] in reviews and label == "true":
                right.add((name, at, rows[at]["verb_token"]))
    return figures(found, right)
