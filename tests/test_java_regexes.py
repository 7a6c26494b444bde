"""Regexes are Java's. tests/java has the answers of Java 17, and the program that gave them."""

from itertools import product
from pathlib import Path
from urllib.parse import unquote

import pytest

import vpematch
from vpematch.corpus.strings import Strings
from vpematch.errors import PatternError
from vpematch.language.load import load_pattern
from vpematch.match.labels import fitting as rows_fitting

HEADER, *CASES = (Path(__file__).parent / "java/regexes.txt").read_text("utf-8").splitlines()
LABELS = [unquote(label) for label in HEADER.split(" ")]


def fitting(source, labels):
    """By the matcher's own route, which first narrows down the labels to try."""
    try:
        test = load_pattern(f"/{source}/").rules["pattern"].query.pattern.description.test
    except PatternError:
        return "error"
    return [
        label
        for label, fits in zip(labels, rows_fitting(test, Strings.of(labels)), strict=True)
        if fits
    ]


def test_the_answers_are_javas():
    wrong = {}
    for source, answers in (case.split("\t") for case in CASES):
        expected = answers
        if answers != "error":
            expected = [label for label, bit in zip(LABELS, answers, strict=True) if bit == "1"]
        if (found := fitting(source, LABELS)) != expected:
            wrong[source] = set(found) ^ set(expected)
    assert len(CASES) > 300
    assert wrong == {}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"^\w$", ["é", "É", "٣", "a"]),
        (r"\d", ["٣"]),
        (r"\s", ["\xa0"]),
        ("(?i)é", ["é", "É"]),
        ("[[:upper:]]", ["É"]),
        (r"(?P<x>\p{Latin})(?P=x)?", ["é", "É", "a"]),
        (r"\141", ["a"]),
        (r"\b{g}", "error"),
    ],
)
def test_the_differences_that_the_manual_lists(source, expected):
    assert fitting(source, ["é", "É", "٣", "\xa0", "a", "!"]) == expected


def test_punct_is_ascii_in_patterns_templates_and_expressions():
    corpus = vpematch.Corpus("(S (A “) (A $) (A —) (A word))")
    rules = r"""
        rule pattern match A < /\p{Punct}/
        rule template tree (A /\p{Punct}/)
        rule expression match A where text ~ /\p{Punct}/
    """
    assert [match.text for match in corpus.run(rules)] == ["$"] * 3


def test_labels_that_are_passed_over_by_their_opening_could_not_have_matched(monkeypatch):
    labels = ["".join(own) for size in range(4) for own in product("ahl*\n", repeat=size)]
    sources = [
        *(r"^(l+a+l+|a?(ha){2,}h?)$", r"^([*_]+|~~)$", r"^\w$", r"^.?h", r"^a*\*|^.l", r"^[^a]+$"),
        *(r"^(?!al$)a?.", r"^.\B", r"^(.)\1", r"^?hl", r"^.|h$", r"^a?$", r"^.*+h"),
    ]
    expected = [fitting(source, labels) for source in sources]
    assert sum(own != "error" and bool(own) for own in expected) >= 11
    monkeypatch.setattr("vpematch.match.labels.BATCH", 1)
    assert [fitting(source, labels) for source in sources] == expected
