"""What the treebanks' own trees add to the particle labels in bench/data/labels.

python -m bench.particles.labels DATA

It rewrites each vpc-all.tsv with the valence of its adverbs, and makes CRAFT's from vpc.tsv.
"""

import csv
from pathlib import Path

from bench.data.corpora import argument_parser, open_set
from vpematch import Gold

LABELS = Path(__file__).parents[1] / "data" / "labels"
TREE_RULES = Path(__file__).with_name("trees.vpm")
COLUMNS = ["file", "sentence", "token", "word", "label", "verb_token", "lemma", "valence", "kind"]


def read_rows(path):
    """By file, sentence and token."""
    return {(row["file"], row["sentence"], row["token"]): row for row in Gold(path).rows()}


def write_rows(path, rows, columns=COLUMNS):
    with path.open("w", encoding="utf-8", newline="") as stream:
        table = csv.DictWriter(
            stream, columns, extrasaction="ignore", delimiter="\t", lineterminator="\n"
        )
        table.writeheader()
        table.writerows(rows)
    return path


def scheme(name):
    return "ud" if name.startswith("ewt") else "penn"


def in_trees(data, name, rule):
    """The matches of a rule of trees.vpm, by file, sentence and token."""
    results = open_set(data, None, name, "trees").run(TREE_RULES, rule=rule)
    return {(Path(match.file).stem, match.sentence, match.token): match for match in results}


def with_adverbs(data, name):
    """A Penn treebank's particles, and its adverbs as in MASC's vpc-all.tsv."""
    rows = read_rows(LABELS / name / "vpc.tsv")
    rows = {at: row | {"kind": "particle" * (row["label"] == "yes")} for at, row in rows.items()}
    for rule, label in {"bare_adverb": "yes", "other_adverb": "unsure"}.items():
        for at, match in in_trees(data, name, rule).items():
            place = dict(zip(COLUMNS, (*at, match.text, label), strict=False))
            rows.setdefault(at, place | {name: getattr(match, name, "") for name in COLUMNS[5:]})
    return dict(sorted(rows.items()))


def complete(data, name):
    path = LABELS / name / "vpc-all.tsv"
    rows = with_adverbs(data, name) if name == "craft" else read_rows(path)
    verbs = in_trees(data, name, f"{scheme(name)}_verb")
    for (file, sentence, _), row in rows.items():
        if row.get("kind") == "adverb":
            verb = verbs.get((file, sentence, int(row["verb_token"])))
            row["valence"] = verb.valence if verb else ""
    write_rows(path, rows.values())


if __name__ == "__main__":
    options = argument_parser(__doc__).parse_args()
    for labelled in sorted(LABELS.glob("*/vpc.tsv")):
        complete(options.data, labelled.parent.name)
