"""Refit the models in patterns/vpc from the fitting sets.

python bench/vpc_fit.py DATA [--parsed FOLDER]
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from vpc_unlabelled import write_unlabelled

from vpematch.language.load import load_file
from vpematch.learn.boosting import fit_stage
from vpematch.learn.collect import collect
from vpematch.learn.examples import Labelled, join_examples
from vpematch.learn.fitting import FOLDS, fit
from vpematch.learn.gold import Gold
from vpematch.learn.judge import Judge
from vpematch.learn.measures import best_threshold
from vpematch.learn.model import Model
from vpematch.learn.neural_fitting import fit_neural
from vpematch.learn.stages import model_path
from vpematch.readers.base import ReadOptions
from vpematch.report import scores
from vpematch.resources import PATTERNS
from vpematch.stream.shards import ShardStream

FOLDER = PATTERNS / "vpc"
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


def stream(data, parsed, name, folder):
    """`parsed` holds, for each set, what `vpematch parse` made of its tokens."""
    if folder != "tokens":
        return ShardStream([data / name / folder])
    if parsed:
        return ShardStream([parsed / name])
    return ShardStream([data / name / folder], ReadOptions("tokens"))


def labelled(data, parsed, name, folder, view=None, weight=1.0):
    gold = Gold(data / name / "vpc.tsv")
    return Labelled(stream(data, parsed, name, folder), gold, view, weight)


def taught_stage(program, teacher, unlabelled):
    """The first stage again, with the neural pass's scores as labels for EWT and other text."""
    real = teacher.stages["pack"]
    stream = ShardStream(sorted(unlabelled.glob("*.txt")), ReadOptions("tokens"))
    extra = collect(Judge.open(program, teacher.model, neural=True), [Labelled(stream, Gold())])
    both, added = join_examples([real, extra["pack"]]), extra["pack"].sites.sentence
    is_relabelled = np.array([part[:2] in RELABELLED for part in MIX])[real.sites.corpus]
    is_taught = np.concatenate([is_relabelled, np.ones(len(added), bool)])
    opinion = np.where(both.score < SURELY_WRONG, 0, both.score)
    stage, scored = fit_stage(
        replace(both, target=np.where(is_taught[both.site], opinion, both.target)),
        fold=np.concatenate([teacher.fold, added % FOLDS]),
        weight=np.where(is_taught, TAUGHT_WEIGHT, np.pad(teacher.weight, (0, len(added)))),
    )
    against_gold = replace(real, score=scored.score[: len(real)])
    return replace(
        stage,
        threshold=best_threshold(against_gold, teacher.weight, later=False),
        # The two predict alike, but LightGBM stops early on a settled candidate only for `binary`.
        trees=stage.trees.replace("objective=cross_entropy", "objective=binary sigmoid:1"),
    )


def refit(data, parsed=None):
    corpora = [labelled(data, parsed, *part) for part in MIX]
    listless, program = (load_file(FOLDER / name) for name in ("no-lists.vpm", "pack.vpm"))
    fit(listless, corpora).model.save(model_path(listless))
    teacher = fit_neural(fit(program, corpora), corpora)
    print(f"The teacher, which is --neural:\n{scores.text(teacher.scores.as_data())}", flush=True)
    with tempfile.TemporaryDirectory() as work:
        first = taught_stage(program, teacher, write_unlabelled(Path(work)))
    stages = {**teacher.model.stages, "pack": first}
    Model(stages).save(model_path(program))


def argument_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the corpora")
    parser.add_argument("--parsed", type=Path, help="a folder of `vpematch parse` output per set")
    return parser


if __name__ == "__main__":
    refit(**vars(argument_parser(__doc__).parse_args()))
