"""Refit the models in patterns/vpc from the fitting sets.

python bench/vpc_fit.py DATA [--parsed FOLDER]
"""

import argparse
from pathlib import Path

from vpematch.language.load import load_file
from vpematch.learn.examples import Labelled
from vpematch.learn.fitting import fit
from vpematch.learn.gold import read_gold
from vpematch.learn.neural_fitting import fit_neural
from vpematch.learn.pack import model_path
from vpematch.readers.base import ReadOptions
from vpematch.report import scores
from vpematch.resources import PATTERNS
from vpematch.stream.shards import ShardStream

FOLDER = PATTERNS / "vpc"
PACKS = ("pack.vpm", "no-lists.vpm")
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


def stream(data, parsed, name, folder):
    """`parsed` holds, for each set, what `vpematch parse` made of its tokens."""
    if folder != "tokens":
        return ShardStream([data / name / folder])
    if parsed:
        return ShardStream([parsed / name])
    return ShardStream([data / name / folder], ReadOptions("tokens"))


def labelled(data, parsed, name, folder, view=None, weight=1.0):
    gold = read_gold([data / name / "vpc.tsv"])
    return Labelled(stream(data, parsed, name, folder), gold, view, weight)


def refit(data, parsed=None):
    corpora = [labelled(data, parsed, *part) for part in MIX]
    for pack in PACKS:
        program = load_file(FOLDER / pack)
        fitted = fit(program, corpora)
        print(scores.text(fitted.scores.as_data()), flush=True)
        if pack == "pack.vpm":
            fitted = fit_neural(fitted, corpora)
            print(f"With --neural: F1 {100 * fitted.scores.stages[0].final.f1:.1f}\n")
        fitted.model.save(model_path(program))


def argument_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the corpora")
    parser.add_argument("--parsed", type=Path, help="a folder of `vpematch parse` output per set")
    return parser


if __name__ == "__main__":
    refit(**vars(argument_parser(__doc__).parse_args()))
