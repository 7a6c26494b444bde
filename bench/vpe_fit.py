"""Refit the model in patterns/vpe from the fitting sets.

python bench/vpe_fit.py DATA [--parsed FOLDER]
"""

import tempfile
from pathlib import Path

from vpc_fit import argument_parser, stream
from vpe_written import write_set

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

FOLDER = PATTERNS / "vpe"
# Each kind of input: its folder, and the view of it.
INPUTS = {
    "gold": ("trees", None),
    "bare": ("trees", "bare"),
    "Charniak": ("charniak", None),
    "spaCy": ("tokens", None),
    "tagged": ("charniak", "tags"),
}
# Every view of a set at once, so that one model serves any input.
MIX = {
    "masc-train": ("gold", "bare", "Charniak", "spaCy", "tagged"),
    "ewt-train": ("gold", "Charniak", "spaCy"),
    "ewt-dev": ("gold", "Charniak", "spaCy"),
    "craft": ("gold", "bare", "spaCy"),
}


def labelled(data, parsed, name, kind):
    folder, view = INPUTS[kind]
    return Labelled(stream(data, parsed, name, folder), read_gold([data / name / "vpe.tsv"]), view)


def written(folder):
    write_set(folder)
    gold = read_gold([folder / "vpe.tsv"])
    options = ReadOptions("tokens"), ReadOptions("tokens", parser="charniak")
    return [Labelled(ShardStream([folder / "tokens"], each), gold) for each in options]


def fitting_corpora(data, parsed, work):
    """The sets of MIX in its order, then the written passages, which are saved under `work`."""
    real = [labelled(data, parsed, name, kind) for name, kinds in MIX.items() for kind in kinds]
    return real + written(work)


def refit(data, parsed=None):
    program = load_file(FOLDER / "pack.vpm")
    with tempfile.TemporaryDirectory() as work:
        corpora = fitting_corpora(data, parsed, Path(work))
        fitted = fit_neural(fit(program, corpora), corpora)
    fitted.model.save(model_path(program))
    print(scores.text(fitted.scores.as_data()))


if __name__ == "__main__":
    refit(**vars(argument_parser(__doc__).parse_args()))
