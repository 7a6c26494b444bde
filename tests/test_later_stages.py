"""What a later stage can say of its answer: that there is none, and how likely it is."""

import csv
import io
import random
from dataclasses import replace

import numpy as np
import pytest

import vpematch

PACK = """
rule gap
  match GAP
candidates gap
feature word
verdict word == "gap"
then "source.vpm"
"""
SOURCE = """
rule earlier
  match __ $-- N=noun
  where accepted
candidates earlier
feature noun.word
verdict noun.word != "dull"
gold source = span(noun, noun)
report source = span(noun, noun) if accepted
report source.score = score if accepted
"""
HEADER = "file\tsentence\ttoken\tsource_sentence\tsource_token\tsource_end\n"


def tree(*nouns, gap="gap"):
    return f"(S {' '.join(f'(N {noun})' for noun in nouns)} (GAP {gap}))\n"


@pytest.fixture
def pack(tmp_path):
    (tmp_path / "pack.vpm").write_text(PACK)
    (tmp_path / "source.vpm").write_text(SOURCE)
    return tmp_path / "pack.vpm"


@pytest.fixture
def corpus(tmp_path):
    trees = tree("dull", "bright"), tree("bright", "bright"), tree("dull", "dull")
    (tmp_path / "new.mrg").write_text("".join(trees) + tree("bright", gap="other"))
    return vpematch.Corpus(tmp_path / "new.mrg")


@pytest.fixture
def labelled(tmp_path):
    """The source is a bright noun, either one if there are two, and else there is none."""
    choose, trees, rows = random.Random(0), [], []
    for number in range(1, 401):
        nouns = choose.choices(["dull", "bright"], k=2)
        bright = [place for place, noun in enumerate(nouns, 1) if noun == "bright"]
        cells = [number, *[choose.choice(bright)] * 2] if bright else ["none", "None", "none"]
        trees.append(tree(*nouns))
        rows.append("\t".join(map(str, ["old", number, 3, *cells])) + "\n")
    (tmp_path / "old.mrg").write_text("".join(trees) + tree("dull", gap="other") * 100)
    (tmp_path / "gold.tsv").write_text(HEADER + "".join(rows))
    return vpematch.Corpus(tmp_path / "old.mrg").labelled(tmp_path / "gold.tsv")


def test_a_score_is_the_chance_of_being_right_and_unlikely_answers_are_null(
    pack, labelled, corpus, tmp_path
):
    fitted = vpematch.fit(pack, labelled, output=tmp_path / "pack.model")
    sure, even, none = (match.to_dict()["source"] for match in corpus.run(pack))
    assert sure["text"] == "bright"
    assert sure["score"] > 0.9
    assert 0.35 < even["score"] < 0.65
    assert none is None
    stage = fitted.scores.stages[1]
    assert stage.gold < stage.sites == 400
    assert stage.final.accepted == stage.gold


def test_a_rejected_candidate_has_no_answer(pack, corpus):
    assert corpus.run(pack).candidates().count_by("source") == {"bright": 2, "": 2}
    assert corpus.run(pack).why(4)[0].to_dict()["source"] is None


def test_a_member_is_a_column_and_a_name_in_expressions(pack, corpus):
    results = corpus.run(pack)
    rows = list(csv.DictReader(io.StringIO(results.render("csv"))))
    assert [row["source.score"] for row in rows] == ["1", "1", ""]
    assert "source.score" not in next(iter(results)).to_dict()
    assert results.count_by("source.score > 0.5") == {"true": 2, "": 1}


def test_an_attribute_is_no_member_of_a_span_of_the_same_name(corpus):
    rule = "rule r\n  match N=noun\n  emit noun = span(noun, noun), noun.width"
    assert next(iter(corpus.run(rule))).to_dict()["noun.width"] == 1


@pytest.mark.parametrize(("value", "shown"), [("word", "dull"), ("width", "1"), ("1 < 0", "false")])
def test_a_value_without_else_is_missing(corpus, value, shown):
    assert corpus.search("N").count_by(f'{value} if word == "dull"') == {shown: 3, "": 4}


def test_none_must_stand_in_all_of_a_spans_cells(pack, corpus, tmp_path):
    (tmp_path / "gold.tsv").write_text(HEADER + "new\t1\t3\t1\tnone\t2\n")
    with pytest.raises(vpematch.VpematchError, match="gold.tsv:2: `source_token` must be a number"):
        corpus.score(pack, tmp_path / "gold.tsv")


def test_a_model_without_a_calibration_keeps_the_scores_of_its_trees(pack, labelled):
    spans = vpematch.matrix(pack, labelled, stage="source")
    [(key, stage)] = spans.fit().model.stages.items()
    table = spans.scored_by(vpematch.Model({key: replace(stage, calibration=None)})).table()
    assert len(np.unique(table["score"][table["feature: noun.word"] == "bright"])) == 1


@pytest.mark.parametrize("text", ["(S (N dog))", tree("dog", gap="no"), tree(), tree("dull")])
def test_a_text_that_stops_at_any_stage_has_the_columns_of_one_that_does_not(pack, text):
    loaded = vpematch.load(pack)
    whole = loaded(vpematch.Corpus("(S (N dog) (GAP gap))")).table()
    first, again = (loaded(vpematch.Corpus(text)).table() for _ in range(2))
    assert first == again and first.keys() == whole.keys()
    assert whole["source.text"] == ["dog"] and not any(first["source.text"])
