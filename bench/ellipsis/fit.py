"""Refit the model in patterns/vpe from the fitting sets.

python -m bench.ellipsis.fit DATA [--parsed FOLDER]
"""

import tempfile
from pathlib import Path

import vpematch
from bench.data.corpora import argument_parser, open_set
from bench.data.passages import WRITTEN, write_set
from bench.ellipsis.teach import write_taught

[PACK] = vpematch.find_packs("vpe")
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
    corpus = open_set(data, parsed, name, folder)
    return corpus.labelled(data / name / "vpe.tsv", view=view, weight=weight)


def passages(source, work, parser):
    folder = work / source.name
    write_set(source, folder)
    tokens = vpematch.Corpus(folder / "tokens", format="tokens", parser=parser, keep=False)
    return tokens.labelled(folder / "vpe.tsv", weight=PASSAGE_WEIGHT)


def fitting_corpora(data, parsed, work):
    """Those of PARTS, then the written and the taught passages, which are saved under `work`."""
    real = [labelled(data, parsed, name, kind, MIX[name][kind]) for name, kind in PARTS]
    sources = WRITTEN, write_taught(work / "marked" / "taught")
    return real + [passages(s, work, parser) for s in sources for parser in PARSERS]


def refit(data, parsed=None):
    with tempfile.TemporaryDirectory() as work:
        corpora = fitting_corpora(data, parsed, Path(work))
        fitted, real = vpematch.fit(PACK, *corpora), corpora[: len(PARTS)]
        # Passages are easier than real text and richer in ellipses, so they get no say in this.
        threshold = fitted.only(*real).matrix().tuned().threshold
        fitted = fitted.only(*corpora[:UNTAUGHT]).with_neural()
    fitted.model.with_threshold(threshold).save(PACK.with_suffix(".model"))
    print(fitted.only(*real).scores.render())


if __name__ == "__main__":
    refit(**vars(argument_parser(__doc__).parse_args()))
