"""Opening the corpora that fetch.py lays out, and reading plain values from any corpus."""

import argparse
from pathlib import Path

from nltk import Tree

from vpematch import Corpus

WORD = "__ !< __"


def argument_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the corpora")
    parser.add_argument("--parsed", type=Path, help="a folder of `vpematch parse` output per set")
    return parser


def open_set(data, parsed, name, folder):
    """`parsed` holds, for each set, what `vpematch parse` made of its tokens."""
    if folder != "tokens":
        return Corpus(data / name / folder, keep=False)
    if parsed:
        return Corpus(parsed / name, keep=False)
    return Corpus(data / name / folder, format="tokens", keep=False)


def values(corpus, pattern, *expressions, view=None):
    """For each match in corpus order, a tuple of the expressions' values."""
    names = [f"value_{number}" for number in range(len(expressions))]
    emits = ", ".join(map(" = ".join, zip(names, expressions, strict=True)))
    table = corpus.run(f"rule wanted\n  match {pattern}\n  emit {emits}", view=view).table(*names)
    return list(zip(*table.values(), strict=True))


def lemmas(tagged):
    """The lemma that vpematch gives each pair of a word and its tag, where the input has none."""
    pairs = list(dict.fromkeys(tagged))
    found = values(Corpus(Tree("S", [pair]) for pair in pairs), WORD, "lemma")
    return {pair: lemma for pair, (lemma,) in zip(pairs, found, strict=True)}
