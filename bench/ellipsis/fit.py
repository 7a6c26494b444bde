"""Refit the first stage and the neural pass of the model in patterns/vpe. Later stages are kept.

python -m bench.ellipsis.fit DATA [--parsed FOLDER]
"""

import re
import shutil
import tempfile
from pathlib import Path

import vpematch
from bench.data import informal
from bench.data.corpora import argument_parser, open_set
from bench.data.passages import WRITTEN, write_set
from bench.ellipsis import primer
from bench.ellipsis.teach import BOOKS, EXEMPLARS, REVIEWS, write_taught

[PACK] = vpematch.find_packs("vpe")
MODEL = PACK.with_suffix(".model")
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
    "masc-train": {"gold": 3, "bare": 1.5, "Charniak": 1, "spaCy": 3, "tagged": 0.5},
    "ewt-train": {"gold": 1, "Charniak": 1, "spaCy": 2},
    "ewt-dev": {"gold": 1, "Charniak": 1, "spaCy": 2},
    "craft": {"gold": 2, "bare": 1, "spaCy": 1},
}
CHATTY = {"masc-train": 1, "ewt-train": 1, "ewt-dev": 1}
"""The sets that are also fitted on as they might be typed in chat."""
TAUGHT = {"taught": BOOKS, "exemplars": EXEMPLARS, "reviews": REVIEWS}
FOLDS = 3
SPACY = "en_core_web_sm"
PARTS = [(name, kind) for name, kinds in MIX.items() for kind in kinds]
REAL = len(PARTS) + len(CHATTY)
UNTAUGHT = REAL + 2
"""How many of the corpora come before the passages, and before those that the encoder labelled."""


def labelled(data, parsed, name, kind, weight=1):
    folder, view = INPUTS[kind]
    corpus = open_set(data, parsed, name, folder)
    return corpus.labelled(data / name / "vpe.tsv", view=view, weight=weight)


def open_tokens(folder, parsed=None, parser=SPACY):
    """A set that these scripts made. `parsed` may hold its parses, as NAME-PARSER."""
    if parsed and (stored := parsed / f"{folder.name}-{parser}").is_dir():
        return vpematch.Corpus(stored, keep=False)
    return vpematch.Corpus(folder / "tokens", format="tokens", parser=parser, keep=False)


def from_tokens(folder, parsed=None, parser=SPACY, **options):
    return open_tokens(folder, parsed, parser).labelled(folder / "vpe.tsv", **options)


def retyped(data, parsed, work, name, style, weight=1):
    folder = work / f"{style.__name__}-{name}"
    informal.write_copy(data / name / "tokens", data / name / "vpe.tsv", folder, style)
    return from_tokens(folder, parsed, weight=weight)


def passages(source, work):
    write_set(source, work / source.name)
    return work / source.name


def taught(name, work):
    return passages(write_taught(TAUGHT[name], work / "marked" / name), work)


def fitting_corpora(data, parsed, work):
    """Those of PARTS and CHATTY, then the written and the taught text, saved under `work`."""
    written = passages(WRITTEN, work)
    books, exemplars, reviews = (taught(name, work) for name in TAUGHT)
    return [
        *(labelled(data, parsed, name, kind, MIX[name][kind]) for name, kind in PARTS),
        *(retyped(data, parsed, work, name, informal.chatty, CHATTY[name]) for name in CHATTY),
        from_tokens(written, weight=1.5),
        from_tokens(written, weight=0.7, view="tags"),
        from_tokens(books, parsed, weight=0.7),
        from_tokens(books, parsed, "charniak", weight=0.7),
        from_tokens(exemplars, parsed, weight=0.7),
        from_tokens(reviews, parsed, weight=1.5),
    ]


def with_network(fitted, data, parsed, work):
    """It is primed on the parsed text that `fitting_corpora` has laid out."""
    corpora = [open_set(data, parsed, name, "tokens") for name in CHATTY]
    examples = list(primer.practice([*corpora, *(open_tokens(work / n, parsed) for n in TAUGHT)]))
    return fitted.with_network(primer.word_vectors(words for words, *_ in examples), examples)


def first_stage(work):
    """A copy of the pack without its later stages, which other scripts fit."""
    pack = shutil.copytree(PACK.parent, work / "vpe", ignore=lambda *_: [MODEL.name]) / PACK.name
    pack.write_text(re.sub("(?m)^then .*", "", PACK.read_text("utf-8")), "utf-8")
    return pack


def refit(data, parsed=None):
    with tempfile.TemporaryDirectory() as work:
        corpora = fitting_corpora(data, parsed, Path(work))
        fitted, real = vpematch.fit(first_stage(Path(work)), *corpora, folds=FOLDS), corpora[:REAL]
        fitted = with_network(fitted, data, parsed, Path(work))
        # Passages are easier than real text and richer in ellipses, so they get no say in this.
        # Nor do treebanks' own trees, on which the threshold matters less than on a parser's.
        from_words = [own for own, part in zip(real, PARTS, strict=False) if part[1] == "spaCy"]
        threshold = fitted.only(*from_words).matrix().tuned().threshold
        # Of the taught text, only the reviews have been corrected, and so can teach the teacher.
        fitted = fitted.only(*corpora[:UNTAUGHT], corpora[-1]).with_neural()
    (vpematch.Model.load(MODEL) | fitted.model.with_threshold(threshold)).save(MODEL)
    print(fitted.only(*real).scores.render())


if __name__ == "__main__":
    refit(**vars(argument_parser(__doc__).parse_args()))
