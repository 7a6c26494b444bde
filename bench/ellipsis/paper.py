"""Nielsen's (2004) tables on our corpora, from patterns/vpe/nielsen.vpm.

EWT stands in for the BNC, MASC for the Penn Treebank and spaCy for RASP.
"""

from functools import cache, reduce
from operator import add

import numpy as np

import vpematch
from bench.ellipsis.fit import PACK, labelled
from bench.ellipsis.learners import LEARNERS
from bench.tables import figures, print_table

CORPORA = {"MASC": ["masc"], "EWT": ["ewt"], "both": ["masc", "ewt"]}
MAIN_LEARNERS = ("MBL", "GIS", "L-BFGS", "LightGBM")
# The features in the paper's order, each with how its columns' names start.
STEPS = {
    "words and tags": ("feature: word", "feature: tag", "feature: this["),
    "close to punctuation": ("close_to_punctuation",),
    "heuristic": ("heuristic",),
    "surrounding categories": ("surrounding_categories:",),
    "auxiliary-final VP": ("auxiliary_final_vp",),
    "empty VP": ("empty_vp",),
    "empty categories": ("feature: leaf(",),
}
PARSED_STEPS = 5
"""Parsers give no empty elements, so the steps end with the auxiliary-final VP."""

# The paper's F1. Alone: on the treebank, then as Charniak's parser and RASP reparse it.
PAPER_ALONE = {
    "close_to_punctuation": (4.3, 4.6, 5.2),
    "heuristic": (35.2, 32.5, 40.9),
    "auxiliary_final_vp": (47.4, 42.8, 23.7),
    "strict_empty_vp": (60, None, None),
    "empty_vp": (70.3, None, None),
}
PAPER_LEARNERS = {"MBL": 72.0, "GIS": 67.6, "L-BFGS": 76.0, "tree": 68.9, "TBL": 76.6}
PAPER_STEPS = [
    (53.3, 48.2, 67.4),
    (55.4, 51.3, 65.7),
    (60.1, 55.7, 69.1),
    (63.6, 58.0, 70.7),
    (67.1, 64.1, 74.1),
    (77.4, 78.1, 85.8),
    (81.4, 83.0, 88.3),
]
# With words and tags, then with the features too.
PAPER_PARSED = {
    ("MASC", "Charniak"): [(57.9, 52.0, 63.2), (61.5, 60.1, 68.5)],
    ("MASC", "spaCy"): [(60.9, 49.3, 62.5), (63.5, 66.7, 67.8)],
    ("EWT", "Charniak"): [(65.0, 63.8, 70.8), (67.3, 69.9, 72.1)],
    ("EWT", "spaCy"): [(62.6, 58.8, 68.0), (72.2, 66.5, 68.8)],
    ("both", "Charniak"): [(65.6, 64.0, 67.2), (68.7, 67.8, 70.4)],
    ("both", "spaCy"): [(65.5, 57.4, 63.8), (69.2, 69.5, 71.1)],
}


@cache
def examples(data, parsed, name, kind):
    return vpematch.matrix(PACK.with_name("nielsen.vpm"), labelled(data, parsed, name, kind))


def measures(test, accepted):
    """Ellipses that are no candidate count as misses."""
    found = set(test.table("site")["site"][accepted].tolist())
    return figures(found, set(np.flatnonzero(test.sites()["gold"]).tolist()))


def numbered(column):
    """Strings by their places in the alphabet, with -1 for a missing one."""
    if column.dtype != object:
        return column
    places = {string: place for place, string in enumerate(sorted(set(column) - {None}))}
    return np.array([places.get(string, -1) for string in column])


def beside(ours, theirs):
    return ours if theirs is None else f"{ours} ({theirs})"


def learnt(source, corpus, kind, steps, learners):
    """Each learner's precision, recall and F1 with the first so many features."""
    train, test = (
        reduce(add, [examples(*source, f"{name}-{part}", kind) for name in CORPORA[corpus]])
        for part in ("train", "test")
    )
    starts = sum(list(STEPS.values())[:steps], ())
    both = (train + test).table(*(name for name in train.columns if name.startswith(starts)))
    table = np.column_stack(list(map(numbered, both.values())))
    answers = train.table("label")["label"] > 0
    rows, questions = np.split(table.astype(int), [len(train)])
    return [measures(test, LEARNERS[name](rows, answers, questions)) for name in learners]


def f1_cells(results, paper):
    return [beside(ours[2], theirs) for ours, theirs in zip(results, [*paper, None], strict=True)]


def features_alone(source):
    kinds = ("gold", "bare", "Charniak", "spaCy")
    for rule, (gold, *parsed) in PAPER_ALONE.items():
        tests = (examples(*source, "masc-test", kind) for kind in kinds)
        results = [measures(test, test.table(rule)[rule]) for test in tests]
        paper = zip(results, [gold, None, *parsed], strict=True)
        yield [f"`{rule}`", *results[0][:2], *(beside(ours[2], theirs) for ours, theirs in paper)]


def learners_compared(source):
    for name, result in zip(LEARNERS, learnt(source, "EWT", "gold", 1, LEARNERS), strict=True):
        yield [name, *result[:2], beside(result[2], PAPER_LEARNERS.get(name))]


def features_added(source):
    for steps, (step, paper) in enumerate(zip(STEPS, PAPER_STEPS, strict=True), 1):
        yield [step, *f1_cells(learnt(source, "MASC", "gold", steps, MAIN_LEARNERS), paper)]
    results = learnt(source, "MASC", "bare", PARSED_STEPS, MAIN_LEARNERS)
    yield ["bare trees, the first five", *(result[2] for result in results)]


def parsed_text(source):
    for (corpus, kind), papers in PAPER_PARSED.items():
        for steps, paper in zip((1, PARSED_STEPS), papers, strict=True):
            results = learnt(source, corpus, kind, steps, MAIN_LEARNERS)
            features = "words and tags" if steps == 1 else "the first five"
            yield [corpus, kind, features, *f1_cells(results, paper)]


def print_tables(data, parsed):
    source = data, parsed
    header = ["rule", "P", "R", "gold", "bare", "Charniak", "spaCy"]
    print_table("Each feature alone, masc-test", header, features_alone(source))
    print_table("Words and tags, EWT", ["learner", "P", "R", "F1"], learners_compared(source))
    print_table("Features added, MASC", ["added", *MAIN_LEARNERS], features_added(source))
    header = ["corpus", "parser", "features", *MAIN_LEARNERS]
    print_table("Parsed text", header, parsed_text(source))
