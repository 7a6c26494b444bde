"""The shipped ellipsis pack, on sentences of our own and on the report-only corpora."""

import json

import numpy as np
import pytest
from conftest import needs

import vpematch
from vpematch.language.load import load_file
from vpematch.learn.judge import Judge
from vpematch.match.matcher import Matcher
from vpematch.resources import PATTERNS

GOLD = """\
(ROOT (S (NP-SBJ (NNP Ada)) (VP (VBZ grows) (NP (NNS leeks))) (. .)))
(ROOT (S (NP-SBJ (PRP$ Her) (NN uncle)) (VP (VBZ does) (VP (-NONE- *?*) (ADVP (RB too)))) (. .)))
(ROOT (S (NP-SBJ (PRP We)) (VP (VBP know) (SBAR (WHNP-1 (WP what))
  (S (NP-SBJ (PRP he)) (VP (VBZ does) (NP (-NONE- *T*-1)))))) (. .)))
"""
BARE = """\
(S1 (S (NP (NNP Ada)) (VP (VBZ grows) (NP (NNS leeks))) (. .)))
(S1 (S (NP (PRP$ Her) (NN uncle)) (VP (VBZ does) (ADVP (RB too))) (. .)))
(S1 (S (NP (PRP We)) (VP (VBP know) (SBAR (WHNP (WP what))
  (S (NP (PRP he)) (VP (VBZ does))))) (. .)))
"""
TAGGED = """\
Ada/NNP grows/VBZ leeks/NNS ./.
Her/PRP$ uncle/NN does/VBZ too/RB ./.
We/PRP know/VBP what/WP he/PRP does/VBZ ./.
"""
TEXT = "Ada grows leeks. Her uncle does too. We know what he does.\n"


def found(run, path, *options):
    result = run(path, "--patterns", "vpe", "--to", "jsonl", *options)
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def first_stages(run, data, name, folder, *options):
    arguments = data / name / folder, "--patterns", "vpe", "--gold", data / name / "vpe.tsv"
    result = run("score", *arguments, "--to", "json", *options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["stages"]


@pytest.mark.parametrize("options", [(), ("--rules-only",)])
@pytest.mark.parametrize("name", ["gold.mrg", "bare.mrg", "tagged.txt", "text.txt"])
def test_every_kind_of_input_gives_the_same_ellipsis(run, tmp_path, name, options):
    if name == "text.txt":
        needs("spacy", "text")
    text = {"gold.mrg": GOLD, "bare.mrg": BARE, "tagged.txt": TAGGED, "text.txt": TEXT}[name]
    (tmp_path / name).write_text(text)
    [match] = found(run, tmp_path / name, *options)
    assert (match["sentence"], match["token"], match["kind"]) == (2, 3, "vpe")
    expected = {"sentence": 1, "token": 2, "end": 3, "text": "grows leeks"}
    assert match["antecedent"].items() >= expected.items()


def test_kinds_and_curly_apostrophes(run, tmp_path):
    needs("spacy", "text")
    (tmp_path / "talk.txt").write_text(
        "The ferry was late, wasn’t it? It worries her more than it does me. "
        "Olga did so at once. I wanted to row, but Per didn’t.\n",
        encoding="utf-8",
    )
    kinds = [(match["sentence"], match["kind"]) for match in found(run, tmp_path / "talk.txt")]
    assert kinds == [(1, "tag"), (2, "pseudogap"), (4, "vpe")]


def test_an_antecedent_is_never_taken_from_another_file(run, tmp_path):
    first, second, *_ = BARE.splitlines()
    (tmp_path / "a.mrg").write_text(first)
    (tmp_path / "b.mrg").write_text(second)
    [match] = found(run, tmp_path)
    assert match["antecedent"] is None


def test_the_paper_alone_is_a_pack():
    paper = PATTERNS / "vpe" / "nielsen.vpm"
    matches = vpematch.Corpus.sample().run(paper)
    assert {match.text for match in matches} >= {"could", "does", "will"}


def test_hardts_search_on_the_wall_street_journal(run, data):
    lines = {line["name"]: line for line in first_stages(run, data, "wsj", "trees")[0]["lines"]}
    assert (lines["empty_vp"]["accepted"], lines["empty_vp"]["right"]) == (25, 24)
    assert lines["reranker"]["f1"] >= 0.88


@pytest.mark.parametrize(("folder", "floor"), [("trees", 0.86), ("charniak", 0.79)])
def test_accuracy_on_masc(run, data, folder, floor):
    triggers, antecedents = first_stages(run, data, "masc-test", folder)
    assert triggers["lines"][-1]["f1"] >= floor
    assert antecedents["lines"][-1]["accuracy"] >= 0.7


def test_the_verdicts_vote_and_the_network_are_parts_of_the_score():
    pack = Judge.open(load_file(PATTERNS / "vpe" / "pack.vpm"))
    judged = pack.judge(Matcher(vpematch.Corpus.sample().stream.shards()[0]))
    shares = [pack.contributions(judged, place) for place in range(len(judged.score))]
    votes = {round(own["(verdict)"] / (0.6 if "(network)" in own else 1), 2) for own in shares}
    assert votes == {-0.75, 0.75}
    assert any("(network)" in own for own in shares)
    log_odds = np.array([sum(own.values()) for own in shares])
    assert 1 / (1 + np.exp(-log_odds)) == pytest.approx(judged.score, abs=0.01)
