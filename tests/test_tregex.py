"""Conformance: the answers are Tregex's own."""

import csv
import json

import numpy as np
import pytest

from vpematch.errors import PatternError
from vpematch.language.load import load_pattern
from vpematch.match.matcher import Matcher
from vpematch.readers.base import ReadOptions
from vpematch.readers.formats import read_text


def rule_of(pattern):
    return load_pattern(pattern).rules["pattern"]


def ways_found(case):
    rows = Matcher(read_text(case["tree"], ReadOptions("brackets"))).find(
        rule_of(case["pattern"]), "all"
    )
    variables = {name: column.tolist(None) for name, column in rows.variables.items()}
    return [
        {
            "node": node + 1,
            "names": {name: c[row] + 1 for name, c in rows.captures.items() if c[row] >= 0},
            "vars": {name: c[row] for name, c in variables.items() if c[row] is not None},
        }
        for row, node in enumerate(rows.nodes.tolist())
    ]


def test_tregex_suite(data):
    cases = [
        json.loads(line) for line in (data / "tregex/suite.jsonl").read_text("utf-8").splitlines()
    ]
    assert len(cases) == 478
    wrong = []
    for case in cases:
        if "error" in case:
            with pytest.raises(PatternError):
                rule_of(case["pattern"])
        elif "compiles" in case:
            rule_of(case["pattern"])
        elif (found := ways_found(case)) != case["matches"]:
            wrong.append((case, found))
    assert wrong == []


def test_generated_patterns(data):
    files = sorted((data / "wsj/trees").iterdir())[:19]
    shard = read_text("".join(path.read_text("utf-8") for path in files))
    with (data / "tregex/differential.tsv").open(encoding="utf-8") as table:
        cases = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert (shard.tree_count, len(cases)) == (212, 1000)
    matcher, wrong = Matcher(shard), []
    for case in cases:
        rule = rule_of(case["pattern"])
        nodes = matcher.find(rule).nodes
        trees = shard.tree_of[nodes].astype(np.int64)
        checksum = ((trees + 1) * (nodes - shard.tree_start[trees] + 1)).sum()
        found = [len(nodes), matcher.count(rule, "all"), len(matcher.find(rule, "all")), checksum]
        if found != [int(case[key]) for key in ("nodes", "ways", "ways", "checksum")]:
            wrong.append((case, found))
    assert wrong == []
