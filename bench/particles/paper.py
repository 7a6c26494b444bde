"""Tables 1 to 5 of Baldwin and Villavicencio (2002), on MASC, beside the paper's figures."""

import re
from pathlib import Path

import numpy as np

import vpematch
from bench.data.corpora import open_set, values
from bench.particles.fit import FOLDER
from bench.particles.front_end import NEIGHBOURS, chunked, timbl
from bench.particles.gold import read_types, type_figures
from bench.tables import figures, print_table

INPUTS = {"Brill and TiMBL": "iob", "spaCy": "tokens", "gold trees": "trees"}
GRAMMAR = ["intransitive_for", "intransitive_against", "transitive_for", "transitive_against"]
ATTACHED = [*GRAMMAR, "intransitive_attached", "transitive_attached"]
ALL_COUNTS = ["method_1", "method_2", *ATTACHED]
# Table, system, its counts, whether it has section 6's features, and the paper's F-scores from
# its own front end and from the Penn Treebank.
CLASSIFIERS = [
    (4, "Classifier-att", GRAMMAR, False, "70.2", "78.4"),
    (4, "Classifier+att", ATTACHED, False, "70.7", "77.3"),
    (5, "Combine", ALL_COUNTS, False, "73.1", ""),
    (5, "M2*", ["method_2"], True, "76.6", ""),
    (5, "M3-att*", GRAMMAR, True, "77.1", ""),
    (5, "M3+att*", ATTACHED, True, "83.8", ""),
    (5, "Combine*", ALL_COUNTS, True, "86.5", "89.6"),
]
FEATURE = r"feature: .*(?<! \(mean\))(?<! \(share\))"
"""The column of a `feature` line, and not the further summaries of it that a type has."""
CHUNK = "__ > _ROOT_ < (__ < __)"


def corpus(options, name, folder):
    if folder == "iob":
        return vpematch.Corpus(chunked(options.data, name, options.work), keep=False)
    return open_set(options.data, options.parsed, name, folder)


def types_of(options, name, folder):
    labelled = corpus(options, name, folder).labelled(options.data / name / "vpc.tsv")
    return vpematch.matrix(FOLDER / "paper.vpm", labelled, stage="combination")


def by_rule(types, attached):
    count = types.table()
    return np.logical_or.reduce(
        [
            (count[f"{kind}_for"] + attached * count[f"{kind}_attached"] > 0)
            & (count[f"{kind}_against"] == 0)
            for kind in ("intransitive", "transitive")
        ]
    )


def detected(types, counts, extra):
    """The types that some count sees, with only the columns that the system has."""
    features = [name for name in types.columns if extra and re.fullmatch(FEATURE, name)]
    is_seen = sum(types.table(*counts).values()) > 0
    return types.keep(rows=is_seen, columns=[*counts, *features])


def by_timbl(train, test):
    def rows(types, *more):
        columns = (column.tolist() for column in types.table(*types.columns, *more).values())
        return [
            ["" if cell is None else cell for cell in row] for row in zip(*columns, strict=True)
        ]

    kinds = [column.dtype for column in train.table(*train.columns).values()]
    words = [str(number) for number, kind in enumerate(kinds, 1) if kind.hasobject]
    metric = "-mN" + (f":O{','.join(words)}" if words else "")
    return np.array(timbl(rows(train, "label"), rows(test), [*NEIGHBOURS, metric])) == "1.0"


def by_lightgbm(train, test):
    model = train.assign(fold=np.arange(len(train.sites()["fold"])) % 5).fit().model
    return test.scored_by(model).table("accepted")["accepted"]


def systems(train, test):
    """Each system's table, name, figures in the paper, and the types that it accepts."""

    def named(types, accepted):
        return {tuple(name.split("\t")) for name in types.table("answer")["answer"][accepted]}

    count = test.table("method_1", "method_2")
    yield 1, "Method 1", "30.1", "67.3", named(test, count["method_1"] > 0)
    yield 3, "Method 2", "64.1", "76.6", named(test, count["method_2"] > 0)
    yield 4, "Rule-att", "64.6", "", named(test, by_rule(test, False))
    yield 4, "Rule+att", "44.4", "", named(test, by_rule(test, True))
    for table, name, counts, extra, *paper in CLASSIFIERS:
        learn, asked = detected(train, counts, extra), detected(test, counts, extra)
        yield table, f"{name}, TiMBL", *paper, named(asked, by_timbl(learn, asked))
        yield table, f"{name}, LightGBM", "", "", named(asked, by_lightgbm(learn, asked))


def chunks_of(source):
    found = values(source, CHUNK, "file", "sentence", "token", "end", "label", view="chunks")
    return {(Path(file).stem, *rest) for file, *rest in found}


def chunking(options):
    gold = chunks_of(corpus(options, "masc-test", "trees"))
    conll = chunks_of(vpematch.Corpus(options.data / "conll2000/test.txt"))
    runs = [
        ("TiMBL, CoNLL-2000", "conll2000", "iob", conll, "91.9"),
        ("Brill and TiMBL, masc-test", "masc-test", "iob", gold, "90.0 (WSJ)"),
        ("spaCy, masc-test", "masc-test", "tokens", gold, ""),
    ]
    return [
        [title, paper, *figures(chunks_of(corpus(options, name, folder)), right)]
        for title, name, folder, right, paper in runs
    ]


def print_tables(options):
    gold = read_types("masc-test", "vpc.tsv")
    rows = {}
    for folder in INPUTS.values():
        train, test = (types_of(options, name, folder) for name in ("masc-train", "masc-test"))
        for table, name, own, penn, found in systems(train, test):
            precision, recall, f1, *_ = type_figures(found, gold)
            row = rows.setdefault(name, [table, name, own])
            row += [penn] * (folder == "trees") + [f"{f1} ({precision} / {recall})"]
    header = ["table", "system", "paper", *list(INPUTS)[:2], "paper, gold trees", "gold trees"]
    print_table("Tables 1, 3, 4 and 5: F1 (precision / recall) of types", header, rows.values())
    print_table("Table 2: chunks", ["", "paper F1", "precision", "recall", "F1"], chunking(options))
