"""Refit the antecedent stage of the model in patterns/vpe. Its other stages are kept.

python -m bench.ellipsis.antecedents DATA [--parsed FOLDER] [--teach]

With --teach, the pack's neural pass first labels the antecedents in the books of teach.py anew.
"""

import tempfile
from pathlib import Path

import vpematch
from bench.data.corpora import argument_parser
from bench.data.passages import WRITTEN, write_apart, write_set
from bench.ellipsis.fit import MODEL, PACK, labelled, passages
from bench.ellipsis.teach import BOOKS, LABELS, write_taught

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


def open_books(work):
    write_set(write_taught(BOOKS, work / "marked" / "taught"), work / "taught")
    return vpematch.Corpus(work / "taught" / "tokens", format="tokens")


def write_labels(books):
    rows = [["# partial"], HEADER.split()]
    for match in books.run(PACK, neural=True):
        if (span := match.antecedent) and span["score"] > SURE:
            place = Path(match.file).stem, match.sentence, match.token, match.text
            rows.append([*place, span["sentence"], span["token"], span["end"]])
    TAUGHT.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), "utf-8")


def fitting_corpora(data, parsed, work):
    """Those of PARTS, then the written passages."""
    apart = write_apart(WRITTEN.with_name("antecedents"), work / "marked" / "apart")
    return [
        *(labelled(data, parsed, name, kind, MIX[name][kind]) for name, kind in PARTS),
        passages(WRITTEN, work, weight=0.5),
        passages(apart, work, weight=1),
    ]


def of_first(phrases, corpora):
    return phrases.keep(sites=phrases.sites()["corpus"] < corpora)


def refit(data, parsed=None, teach=False):
    with tempfile.TemporaryDirectory() as work:
        corpora, books = fitting_corpora(data, parsed, Path(work)), open_books(Path(work))
        if teach:
            write_labels(books)
        pack, taught = vpematch.load(PACK, rules_only=True), books.labelled(TAUGHT, weight=0.7)
        plain = vpematch.matrix(pack, *corpora, taught, stage="antecedent").fit()
        # The encoder learns nothing from its own labels.
        neural = of_first(plain, len(corpora)).with_neural()
    (vpematch.Model.load(MODEL) | neural.model).save(MODEL)
    for name, phrases in (("default", plain), ("--neural", neural)):
        overlap = of_first(phrases, len(PARTS)).scores.final.accuracy
        print(f"Cross-validated overlap of antecedents in the treebanks, {name}: {overlap:.3f}")


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--teach", action="store_true", help="label the books anew first")
    refit(**vars(parser.parse_args()))
