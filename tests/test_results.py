"""Every method of `Results` speaks of the same matches, even when there are none."""

import csv
import json

import pytest

import vpematch
from vpematch import Corpus, VpematchError

RULES = """\
rule phrase
  match NP < DT=d ?< JJ=j
  emit third = width / 3, label = d.word, heavy = j.width > 0, opening = span(d, d)
rule after_modal
  match /^VB/ ,,1 MD=m
"""
PACK = """\
rule noun
  match NN
candidates noun
rule subject
  match __ >> NP-SBJ
verdict subject
then "kinds.vpm"
"""


@pytest.fixture(scope="module")
def sample():
    return Corpus.sample()


@pytest.mark.parametrize("packs", [(RULES,), ("vpe", "vpc")])
def test_a_match_has_just_what_its_json_has(sample, packs):
    results = sample.run(*packs)
    written = [json.loads(line) for line in results.render("jsonl").splitlines()]
    assert written and repr([match.to_dict() for match in results]) == repr(written)


def test_no_matches_still_have_columns(sample):
    some, none = sample.search("MD=m"), sample.search("MD=m < NP")
    assert none.table() == {name: [] for name in some.table()}
    assert none.table("m.text") == {"m.text": []}
    with pytest.raises(VpematchError, match="no column"):
        none.table("n.text")


@pytest.mark.parametrize("pack", [RULES, "vpe", "vpc"])
def test_an_empty_corpus_still_has_columns(sample, pack):
    header = sample.run(pack).render("csv").splitlines(keepends=True)[0]
    results = Corpus([]).run(pack)
    assert results.render("csv") == header
    assert list(results.table()) == next(csv.reader([header]))
    assert "0 matches" in results.render("html")


@pytest.mark.parametrize(
    ("arguments", "header"),
    [
        (["-e", "MD", "--count-by", "word"], "word,count"),
        (["-e", "MD"], "file,sentence,node,"),
        (
            ["--patterns", "vpc", "--types"],
            "verb,particle,valence,known,kind,idiomatic,count,score,example",
        ),
    ],
)
def test_an_empty_table_has_its_header(run, arguments, header):
    done = run(*arguments, "--to", "csv", input="")
    assert done.returncode == 1 and done.stdout.startswith(header)


def test_types_are_of_the_matches_that_having_keeps(sample):
    results = sample.run("vpe", "vpc")
    everything = results.types()
    ups = [row for row in everything if row["particle"] == "up"]
    assert results.having("word", "up").types() == ups != everything
    assert results.having("rule", "vpe").types() == []
    kitchen = results.having("file", "sample/kitchen.mrg")
    assert sum(row["count"] for row in kitchen.types()) == kitchen.counts()["vpc"]


def test_types_are_of_the_view(tmp_path):
    (tmp_path / "pack.vpm").write_text(PACK)
    (tmp_path / "kinds.vpm").write_text("group noun = word\n")
    corpus = Corpus("(S (NP-SBJ (NN rain)) (VP (VBD fell)))")
    assert [row["noun"] for row in corpus.run(tmp_path).types()] == ["rain"]
    assert corpus.run(tmp_path, view="bare").types() == []


def test_tallies_are_of_the_view():
    rules = """\
tally _noun_phrase
rule _noun_phrase
  match NP
  emit label
rule verb
  match VP
  emit phrases = frequency(_noun_phrase, "NP")
"""
    corpus = Corpus("(S (NP-SBJ (NN rain)) (VP (VBD hit) (NP (NN roofs))))")
    assert [corpus.run(rules, view=view)[0].phrases for view in (None, "bare")] == [1, 2]


def test_why_is_of_the_candidates_that_having_keeps(sample):
    results = sample.run("vpe")
    assert [site.text for site in results.why(1, "kitchen")] == ["does"]
    assert len(results.having("word", "does").why(1, "kitchen")) == 1
    assert results.having("word", "could").why(1, "kitchen") == []


def test_having_takes_values_as_matches_have_them(sample):
    results = sample.run("vpe").candidates()
    assert results.having("accepted", True).count() == sample.run("vpe").count()
    assert {match.sentence for match in results.having("sentence", 3)} == {3}


def test_candidates_can_be_told_by_a_later_stages_field(sample):
    results = sample.run("vpc")
    kept = results.having("valence", "transitive")
    assert kept.candidates().having("accepted", "true").count() == kept.count() > 0
    assert "transitive" in results.candidates().count_by("valence")


def test_a_value_named_like_the_csvs_context_keeps_its_column(sample):
    table = sample.run("rule must\n match must\n emit before = token - 1").table()
    assert (table["emit_before"], table["before"]) == ([1], ["Passengers"])


def test_a_piped_text_is_written_as_it_would_be_alone(sample):
    vpe, trees = vpematch.load("vpe"), [root.tree for root in sample.search("_ROOT_")[:4]]
    for piped, alone in zip(vpe.pipe(trees), map(vpe, trees), strict=True):
        assert piped.table() == alone.table()
        for to in ("text", "csv", "trees", "conllu", "html"):
            assert piped.render(to) == alone.render(to)


def test_wrong_arguments_are_named(sample):
    results = sample.search("MD")
    for call in (results.count_by, lambda: results.count_by(["word"]), lambda: results.render("x")):
        with pytest.raises(VpematchError):
            call()


@pytest.mark.parametrize(("pack", "view"), [("vpe", None), ("vpc", "bare")])
def test_matches_that_are_at_hand_are_not_sought_again(pack, view, monkeypatch):
    def answers(results):
        narrowed = results.emit("size = width").where("sentence > 2").random(3, seed=1)
        tables = results.count_by("lemma", "previous.word"), list(results.per("file"))
        return tables, results.render("conllu"), narrowed.render("jsonl")

    corpus = Corpus.sample()
    expected, results = answers(corpus.run(pack, view=view)), corpus.run(pack, view=view)
    assert len(results) > 3
    if not view:  # A view is searched again, so only its answers are compared.
        monkeypatch.delattr("vpematch.api.query.ShardSearch._pack")
    assert answers(results) == expected
