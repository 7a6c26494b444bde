"""A reported value that is computed from a missing one is missing; a decision never is."""

import csv
import json
from pathlib import Path

import pytest

from vpematch import Corpus

FAULTS = Path(__file__).parent / "faults" / "packs"
TREES = FAULTS / "missing.mrg"
RULE = "rule r\n  match VP ?< PP=pp\n"


def test_every_output_leaves_the_values_out(run):
    names = ("heavy", "class", "least")
    arguments = (TREES, "--patterns", FAULTS / "missing.vpm", "--to")
    rows = map(json.loads, run(*arguments, "jsonl").stdout.splitlines())
    assert [[row[name] for name in names] for row in rows] == [[None] * 3, [False, "light", 2]]
    rows = csv.DictReader(run(*arguments, "csv").stdout.splitlines())
    assert [[row[name] for name in names] for row in rows] == [[""] * 3, ["false", "light", "2"]]
    table = run(*arguments, "jsonl", "--count-by", "heavy").stdout.splitlines()
    assert [json.loads(row)["heavy"] for row in table] == [None, "false"]
    results = Corpus(TREES).run(FAULTS / "missing.vpm")
    assert results.table("heavy") == {"heavy": [None, False]}
    assert [match["heavy"] for match in results] == [None, False]
    for value in ("heavy", "pp.width > 3"):
        assert results.count_by(value) == {"": 1, "false": 1}
        assert results.having(value, "false").table("sentence") == {"sentence": [2]}


@pytest.mark.parametrize(
    ("expression", "reported", "holds"),
    [
        ("pp.width <= 3", None, False),
        ("not pp.width > 3", None, True),
        ('pp.word == "to"', None, False),
        ('pp.word != "to"', None, True),
        ("pp == this", None, False),
        ("pp.word in { to }", None, False),
        ("pp.word not in { to }", None, True),
        ("pp.word ~ /^/", None, False),
        ("max(pp.width, 3) == 3", None, True),
        ("(pp.width > 3) + 1 == 1", None, True),
        ("(1 if pp.width > 3 else 2) == 2", None, True),
        ("rank(min(pp.width, 3)) == 1", None, True),
        ("1 / (width - width) > 0", None, False),
        ("width > 0 if pp.width > 3 else width > 1", None, True),
        ("pp.width > 3 if pp else width > 1", True, True),
        ("pp.width > 3 and width > 0", None, False),
        ("pp.width > 3 and width > 9", False, False),
        ("pp.width > 3 or width > 0", True, True),
        ("pp.width > 3 or width > 9", None, False),
        ("pp and pp.width > 3", False, False),
        ("not pp", True, True),
        ("not pp.parent", True, True),
        ("not _never", True, True),
    ],
)
def test_reports_and_conditions_where_the_capture_is_unbound(expression, reported, holds):
    corpus, helper = Corpus(TREES), "rule _never\n  match __ ?< PP=x\n  where x.width > 0\n"
    assert corpus.run(f"{helper}{RULE}  emit value = {expression}")[0]["value"] is reported
    kept = corpus.run(f"{helper}{RULE}  where {expression}").table("sentence")["sentence"]
    assert (1 in kept) is holds


def test_later_stages_decide_on_what_the_output_leaves_missing(tmp_path):
    (tmp_path / "pack.vpm").write_text(
        f"{RULE}candidates r\nreport heavy = pp.width > 3, least = min(pp.width, 3)\n"
        'then "judged.vpm"\nthen "absent.vpm"\nthen "types.vpm"\n'
    )
    (tmp_path / "judged.vpm").write_text(
        "rule same\n  match __\n  where not heavy\ncandidates same\nverdict least == 3\n"
        "report three = accepted, light = not heavy\n"
    )
    (tmp_path / "absent.vpm").write_text(
        "rule with_pp\n  match __ < PP\ncandidates with_pp\nreport wide = width > 1\n"
    )
    (tmp_path / "types.vpm").write_text("group size = width\nreport ever = heavy\n")
    results = Corpus(TREES).run(tmp_path)
    assert results.table("heavy", "least", "three", "light", "wide") == {
        "heavy": [None, False],
        "least": [None, 2],
        "three": [True, False],
        "light": [None, True],
        "wide": [None, True],
    }
    assert [row["ever"] for row in results.types()] == [None, False]
