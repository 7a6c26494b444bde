"""Refit the antecedent stage of the model in patterns/vpe. Its other stages are kept.

python -m bench.ellipsis.antecedents DATA [--parsed FOLDER] [--teach]

With --teach, the pack's neural pass first labels the antecedents in the books and reviews anew.
"""

import tempfile
from itertools import chain
from pathlib import Path

import vpematch
from bench.data.corpora import argument_parser
from bench.data.passages import WRITTEN, write_apart
from bench.ellipsis.fit import MODEL, PACK, from_tokens, labelled, open_tokens, passages, taught
from bench.ellipsis.teach import LABELS
from bench.tables import tsv

# As in fit.py, but a second view of a set adds little here, and the papers' cases are all alike.
MIX = {
    "masc-train": {"gold": 1, "Charniak": 0.5, "spaCy": 1, "tagged": 0.3},
    "ewt-train": {"gold": 0.5, "Charniak": 0.3, "spaCy": 1},
    "ewt-dev": {"gold": 0.5, "spaCy": 1},
    "craft": {"gold": 0.5, "spaCy": 0.5},
}
PARTS = [(name, kind) for name, kinds in MIX.items() for kind in kinds]
TAUGHT = LABELS.with_name("taught-antecedents.tsv")
HEADER = "file sentence token word antecedent_sentence antecedent_token antecedent_end"
SURE = 0.5


def write_labels(texts):
    rows = [["# partial"], HEADER.split()]
    for match in chain.from_iterable(text.run(PACK, neural=True) for text in texts):
        if (span := match.antecedent) and span["score"] > SURE:
            place = Path(match.file).stem, match.sentence, match.token, match.text
            rows.append([*place, span["sentence"], span["token"], span["end"]])
    TAUGHT.write_text(tsv(rows), "utf-8")


def fitting_corpora(data, parsed, work):
    """Those of PARTS, then the written passages."""
    apart = write_apart(WRITTEN.with_name("antecedents"), work / "marked" / "apart")
    return [
        *(labelled(data, parsed, name, kind, MIX[name][kind]) for name, kind in PARTS),
        from_tokens(passages(WRITTEN, work), weight=0.5),
        from_tokens(passages(apart, work)),
    ]


def of_first(phrases, corpora):
    return phrases.keep(sites=phrases.sites()["corpus"] < corpora)


def refit(data, parsed=None, teach=False):
    with tempfile.TemporaryDirectory() as work:
        corpora = fitting_corpora(data, parsed, Path(work))
        texts = [open_tokens(taught(name, Path(work)), parsed) for name in ("taught", "reviews")]
        if teach:
            write_labels(texts)
        lessons = [text.labelled(TAUGHT, weight=0.7, subset=True) for text in texts]
        pack = vpematch.load(PACK, rules_only=True)
        plain = vpematch.matrix(pack, *corpora, *lessons, stage="antecedent").fit()
        # The encoder learns nothing from its own labels.
        neural = of_first(plain, len(corpora)).with_neural()
    (vpematch.Model.load(MODEL) | neural.model).save(MODEL)
    for name, phrases in (("default", plain), ("--neural", neural)):
        overlap = of_first(phrases, len(PARTS)).scores.final.accuracy
        print(f"Cross-validated overlap of antecedents in the treebanks, {name}: {overlap:.3f}")


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--teach", action="store_true", help="label the taught text anew first")
    refit(**vars(parser.parse_args()))
