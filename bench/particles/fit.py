"""Refit the models in patterns/vpc from the fitting sets.

python -m bench.particles.fit DATA [--parsed FOLDER]
"""

import tempfile
from pathlib import Path

import numpy as np

import vpematch
from bench.data.corpora import argument_parser
from bench.particles.sets import FittingSets
from bench.particles.streusle import streusle_figures

FOLDER = vpematch.find_packs("vpc")[0].parent
FOLDS = 5
DOUBTFUL = 0.015, 0.97
"""The neural pass seldom overturns a score outside these, so it is not asked."""
TAUGHT_WEIGHT = 0.6
SURELY_WRONG = 0.002
"""A lower score becomes a plain no, most of which fitting can then skip."""


def taught_matrix(model, sets):
    """The unlabelled text's candidates, with the neural pass's scores as their labels."""
    corpus = sets.unlabelled()
    plain = vpematch.matrix(vpematch.load(FOLDER, model=model), corpus)
    rows = plain.table("site", "score")
    in_doubt = rows["site"][(DOUBTFUL[0] < rows["score"]) & (rows["score"] < DOUBTFUL[1])]
    is_asked = np.isin(np.arange(len(plain.sites()["token"])), in_doubt)
    listed = corpus.labelled(sets.listing(plain.keep(sites=is_asked).sites()))
    asked = vpematch.matrix(vpematch.load(FOLDER, model=model, neural=True), listed)
    both = plain.keep(sites=~is_asked) + asked
    score, sentence = both.table("score")["score"], both.sites()["sentence"]
    return both.assign(
        label=np.where(score < SURELY_WRONG, 0, score),
        fold=sentence % FOLDS,
        weight=np.full(len(sentence), TAUGHT_WEIGHT),
    )


def pupil(real, taught):
    """The first stage fitted on both, with the scores and the threshold of the real labels."""
    fitted = (real + taught).fit()
    is_real = np.arange(len(fitted.sites()["token"])) < len(real.sites()["token"])
    return fitted.model, fitted.keep(sites=is_real).tuned()


def refit(data, parsed=None):
    with tempfile.TemporaryDirectory() as work:
        sets = FittingSets(data, parsed, Path(work))
        corpora = sets.pairs()
        kind = vpematch.matrix(_rules(), *sets.kinds(), stage="kind").fit()
        idiomatic = vpematch.matrix(_rules(), *sets.idioms(), stage="idiomatic").fit()
        later = kind.model | idiomatic.model
        no_lists = vpematch.fit(FOLDER / "no-lists.vpm", *corpora, folds=FOLDS)
        (no_lists.model | later).save(FOLDER / "no-lists.model")
        teacher = vpematch.fit(FOLDER, *corpora, folds=FOLDS, neural=True)
        print(f"The teacher, which is --neural:\n{teacher.scores.render()}", flush=True)
        first, scored = pupil(teacher.matrix(), taught_matrix(teacher.model, sets))
    (teacher.model | later | first.with_threshold(scored.threshold)).save(FOLDER / "pack.model")
    idioms = streusle_figures(data, parsed, FOLDER, scored, idiomatic)
    print("STREUSLE's idioms, cross-validated: precision {}, recall {}, F1 {}".format(*idioms))


def _rules():
    return vpematch.load(FOLDER, rules_only=True)


if __name__ == "__main__":
    refit(**vars(argument_parser(__doc__).parse_args()))
