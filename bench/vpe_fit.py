"""Refit the model in patterns/vpe from the fitting sets.

python bench/vpe_fit.py DATA [--parsed FOLDER]
"""

import tempfile
from dataclasses import replace
from pathlib import Path

from vpc_fit import argument_parser, stream
from vpe_teach import write_taught
from vpe_written import WRITTEN, write_set

from vpematch.language.load import load_file
from vpematch.learn.examples import Labelled
from vpematch.learn.fitting import fit
from vpematch.learn.gold import Gold
from vpematch.learn.measures import best_threshold
from vpematch.learn.model import Model
from vpematch.learn.neural_fitting import fit_neural
from vpematch.learn.stages import model_path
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
# Every view of a set at once, so that one model serves any input, each with its weight. Only gold
# trees show what empty elements mean, so they count for more.
MIX = {
    "masc-train": {"gold": 3, "bare": 1.5, "Charniak": 1, "spaCy": 2, "tagged": 0.5},
    "ewt-train": {"gold": 1, "Charniak": 1, "spaCy": 1},
    "ewt-dev": {"gold": 1, "Charniak": 1, "spaCy": 1},
    "craft": {"gold": 2, "bare": 1, "spaCy": 1},
}
PASSAGE_WEIGHT = 0.7
PARTS = [(name, kind) for name, kinds in MIX.items() for kind in kinds]
PARSERS = ("en_core_web_sm", "charniak")
UNTAUGHT = len(PARTS) + len(PARSERS)
"""How many of the corpora come before those that the encoder labelled."""


def labelled(data, parsed, name, kind, weight=1):
    folder, view = INPUTS[kind]
    gold = Gold(data / name / "vpe.tsv")
    return Labelled(stream(data, parsed, name, folder), gold, view, weight)


def passages(source, work, parser):
    folder = work / source.name
    write_set(source, folder)
    tokens = ShardStream([folder / "tokens"], ReadOptions("tokens", parser=parser))
    return Labelled(tokens, Gold(folder / "vpe.tsv"), weight=PASSAGE_WEIGHT)


def fitting_corpora(data, parsed, work):
    """Those of PARTS, then the written and the taught passages, which are saved under `work`."""
    real = [labelled(data, parsed, name, kind, MIX[name][kind]) for name, kind in PARTS]
    sources = WRITTEN, write_taught(work / "marked" / "taught")
    return real + [passages(s, work, parser) for s in sources for parser in PARSERS]


def of_first(fitted, count):
    """A fit, as far as it concerns the first so many corpora."""
    kept = fitted.stages["pack"].sites.corpus < count
    stages = {key: stage.at(stage.sites.corpus < count) for key, stage in fitted.stages.items()}
    return replace(fitted, stages=stages, fold=fitted.fold[kept], weight=fitted.weight[kept])


def with_real_threshold(fitted):
    """The passages are easier than real text and richer in ellipses, so they get no say in it."""
    real = of_first(fitted, len(PARTS))
    threshold = best_threshold(real.stages["pack"], real.weight, later=False)
    first = replace(fitted.model.stages["pack"], threshold=threshold)
    return replace(fitted, model=Model({**fitted.model.stages, "pack": first}))


def refit(data, parsed=None):
    program = load_file(FOLDER / "pack.vpm")
    with tempfile.TemporaryDirectory() as work:
        corpora = fitting_corpora(data, parsed, Path(work))
        fitted = with_real_threshold(fit(program, corpora))
        fitted = fit_neural(of_first(fitted, UNTAUGHT), corpora[:UNTAUGHT])
    fitted.model.save(model_path(program))
    print(scores.text(of_first(fitted, len(PARTS)).scores.as_data()))


if __name__ == "__main__":
    refit(**vars(argument_parser(__doc__).parse_args()))
