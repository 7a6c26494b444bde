"""Tables 1 to 5 of Baldwin and Villavicencio (2002), on MASC, beside the paper's figures."""

from dataclasses import replace

import numpy as np
from vpc_fit import FOLDER, stream
from vpc_front_end import NEIGHBOURS, chunked, timbl
from vpc_gold import figures, print_table, read_types, type_figures

from vpematch.corpus.strings import Strings
from vpematch.language.load import load_file, load_text
from vpematch.learn.boosting import fit_stage
from vpematch.learn.collect import collect
from vpematch.learn.documents import document_name
from vpematch.learn.examples import Labelled
from vpematch.learn.gold import Gold
from vpematch.learn.grouping import type_examples
from vpematch.learn.judge import Judge
from vpematch.match.matcher import Matcher
from vpematch.stream.shards import ShardStream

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
CHUNKS = """rule chunk
  view chunks
  match __ > _ROOT_ < (__ < __)
  emit file, sentence, token, end, label"""


def corpus(options, name, folder):
    if folder == "iob":
        return ShardStream([chunked(options.data, name, options.work)])
    return stream(options.data, options.parsed, name, folder)


def types_of(options, name, folder):
    gold = Gold(options.data / name / "vpc.tsv")
    pack = Judge(load_file(FOLDER / "paper.vpm"))
    first, tokens = collect(pack, [Labelled(corpus(options, name, folder), gold)]).values()
    return type_examples(tokens, first, np.zeros(len(first.sites.token), int))[0]


def by_rule(types, attached):
    count = types.columns
    return np.logical_or.reduce(
        [
            (count[f"{kind}_for"] + attached * count[f"{kind}_attached"] > 0)
            & (count[f"{kind}_against"] == 0)
            for kind in ("intransitive", "transitive")
        ]
    )


def detected(types, counts, extra):
    """The types that some count sees, with only the columns that the system has."""
    features = [f"feature: {name}" for name in types.program.emits if extra]
    kept = types.take(np.flatnonzero(sum(types.columns[name] for name in counts)))
    return replace(kept, columns={name: kept.columns[name] for name in [*counts, *features]})


def by_timbl(train, test):
    def rows(types, *more):
        return list(zip(*(c.tolist() for c in [*types.columns.values(), *more]), strict=True))

    words = [str(n) for n, c in enumerate(train.columns.values(), 1) if isinstance(c, Strings)]
    metric = "-mN" + (f":O{','.join(words)}" if words else "")
    return np.array(timbl(rows(train, train.target), rows(test), [*NEIGHBOURS, metric])) == "1.0"


def by_lightgbm(train, test):
    sites = len(train.sites.token)
    model, _ = fit_stage(train, np.arange(sites) % 5, np.ones(sites))
    return model.predict(test.columns, len(test)) >= model.threshold


def systems(train, test):
    """Each system's table, name, figures in the paper, and the types that it accepts."""

    def named(types, accepted):
        return {
            tuple(name.split("\t")) for name in types.answer.take(np.flatnonzero(accepted)).tolist()
        }

    yield 1, "Method 1", "30.1", "67.3", named(test, test.columns["method_1"])
    yield 3, "Method 2", "64.1", "76.6", named(test, test.columns["method_2"])
    yield 4, "Rule-att", "64.6", "", named(test, by_rule(test, False))
    yield 4, "Rule+att", "44.4", "", named(test, by_rule(test, True))
    for table, name, counts, extra, *paper in CLASSIFIERS:
        learn, asked = detected(train, counts, extra), detected(test, counts, extra)
        yield table, f"{name}, TiMBL", *paper, named(asked, by_timbl(learn, asked))
        yield table, f"{name}, LightGBM", "", "", named(asked, by_lightgbm(learn, asked))


def chunks_of(source):
    rule, found = load_text(CHUNKS).rules["chunk"], set()
    for shard in source.shards():
        matcher = Matcher(shard)
        rows = matcher.find(rule)
        file, *rest = (matcher.evaluate(value, rows) for value in rule.emits.values())
        found.update(zip(*(c.tolist() for c in [file.map(document_name), *rest]), strict=True))
    return found


def chunking(options):
    gold = chunks_of(corpus(options, "masc-test", "trees"))
    conll = chunks_of(ShardStream([options.data / "conll2000/test.txt"]))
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
    gold = read_types(options.data, "masc-test")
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
