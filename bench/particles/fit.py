"""Refit the models in patterns/vpc from the fitting sets.

python -m bench.particles.fit DATA [--parsed FOLDER]
"""

import tempfile
from pathlib import Path

import numpy as np

import vpematch
from bench.data.corpora import argument_parser, open_set
from bench.particles.unlabelled import write_unlabelled

FOLDER = vpematch.find_packs("vpc")[0].parent
FOLDS = 5
# Set, folder, view and weight. EWT marks far fewer particles than the Penn guidelines ask for, so
# its parsed text counts for less: at equal weight, cross-validated F1 on MASC falls by 2.
MIX = [
    ("masc-train", "tokens", None, 1.0),
    ("craft", "tokens", None, 0.5),
    ("ewt-train", "tokens", None, 0.2),
    ("ewt-dev", "tokens", None, 0.2),
    ("masc-train", "charniak", None, 0.5),
    ("ewt-train", "charniak", None, 0.1),
    ("masc-train", "charniak", "chunks", 0.1),
    ("masc-train", "charniak", "tags", 0.1),
    ("masc-train", "trees", None, 0.3),
    ("ewt-train", "trees", None, 0.3),
]
RELABELLED = [("ewt-train", "tokens"), ("ewt-dev", "tokens")]
TAUGHT_WEIGHT = 0.6
SURELY_WRONG = 0.002
"""A lower score becomes a plain no, most of which fitting can then skip."""


def labelled(data, parsed, name, folder, view=None, weight=1.0):
    corpus = open_set(data, parsed, name, folder)
    return corpus.labelled(data / name / "vpc.tsv", view=view, weight=weight)


def taught_stage(teacher, unlabelled):
    """The first stage again, with the neural pass's scores as labels for EWT and other text."""
    pack = vpematch.load(FOLDER, model=teacher.model, neural=True)
    real = teacher.matrix()
    extra = vpematch.matrix(pack, vpematch.Corpus(unlabelled, format="tokens", keep=False))
    both, sites, added = real + extra, real.sites(), extra.sites()["sentence"]
    gold, rows = real.table("label")["label"], both.table("site", "score")
    is_relabelled = np.array([part[:2] in RELABELLED for part in MIX])[sites["corpus"]]
    is_taught = np.concatenate([is_relabelled, np.ones(len(added), bool)])
    opinion = np.where(rows["score"] < SURELY_WRONG, 0, rows["score"])
    pupil = both.assign(
        label=np.where(is_taught[rows["site"]], opinion, np.pad(gold, (0, len(extra)))),
        fold=np.concatenate([sites["fold"], added % FOLDS]),
        weight=np.where(is_taught, TAUGHT_WEIGHT, both.sites()["weight"]),
    ).fit()
    on_real = pupil.keep(sites=np.arange(len(is_taught)) < len(is_relabelled))
    threshold = on_real.assign(label=gold, weight=sites["weight"]).tuned().threshold
    return pupil.model.with_threshold(threshold)


def refit(data, parsed=None):
    corpora = [labelled(data, parsed, *part) for part in MIX]
    vpematch.fit(FOLDER / "no-lists.vpm", *corpora, folds=FOLDS, output=FOLDER / "no-lists.model")
    teacher = vpematch.fit(FOLDER, *corpora, folds=FOLDS, neural=True)
    print(f"The teacher, which is --neural:\n{teacher.scores.render()}", flush=True)
    with tempfile.TemporaryDirectory() as work:
        first = taught_stage(teacher, write_unlabelled(Path(work)))
    (teacher.model | first).save(FOLDER / "pack.model")


if __name__ == "__main__":
    refit(**vars(argument_parser(__doc__).parse_args()))
