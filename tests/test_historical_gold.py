"""Labels and models that version 0.1.0 made on a .psd file, whose words it numbered otherwise.

It wrote `labels.tsv` through its workbench's labelling, and `found.csv` as the pack's output.
"""

import csv
import re
from pathlib import Path

import pytest
from conftest import needs

import vpematch
from vpematch.errors import InputError

HERE = Path(__file__).parent / "historical"
SAGA, PACK, LABELS = HERE / "saga.psd", HERE / "pack.vpm", HERE / "labels.tsv"
OLD = list(csv.DictReader(LABELS.read_text("utf-8").splitlines()[1:], delimiter="\t"))


def corpus(**options):
    return vpematch.Corpus(SAGA, tell=lambda note: None, **options)


def written(path, rows, without=()):
    names = [name for name in dict.fromkeys(n for row in rows for n in row) if name not in without]
    lines = ["\t".join(str(row.get(name, "")) for name in names) for row in rows]
    path.write_text("\n".join(["# partial", "\t".join(names), *lines, ""]), "utf-8")
    return path


def figures(gold, **options):
    """Each stage's gold items, how many of them no candidate has, and each line's right ones."""
    stages = corpus(**options).score(PACK, gold).as_data()["stages"]
    return [(s["gold"], s["unreachable"], [round(n["right"]) for n in s["lines"]]) for s in stages]


AS_RELEASED = [(26, 0, [26, 10, 26]), (26, 0, [22, 22, 25])]


@pytest.mark.parametrize("without", [(), ("word",)])
def test_old_labels_score_as_they_did(tmp_path, without):
    gold = written(tmp_path / "old.tsv", OLD, without)
    assert figures(gold) == figures(gold, conventions="penn") == AS_RELEASED


def test_an_old_model_gives_the_same_matches_and_scores(tmp_path):
    stored = csv.DictReader((HERE / "found.csv").read_text("utf-8").splitlines())
    expected = [(int(row["sentence"]), int(row["node"]), float(row["score"])) for row in stored]
    vpematch.load(PACK).model.save(tmp_path / "again.model")
    for model in (None, tmp_path / "again.model"):
        found = corpus().run(PACK, model=model)
        assert [(m.sentence, m.node, round(m.score, 6)) for m in found] == expected
    with pytest.raises(InputError, match="--conventions penn"):
        corpus().run(PACK, view="bare").count()


@pytest.mark.parametrize("is_old", [True, False])
def test_judged_output_of_either_version(tmp_path, is_old):
    text = (HERE / "found.csv").read_text("utf-8") if is_old else corpus().run(PACK).render("csv")
    header, *lines = text.splitlines()
    (tmp_path / "a.csv").write_text("\n".join([f"{header},ok", *(f"{own},yes" for own in lines)]))
    assert figures(tmp_path / "a.csv")[0] == AS_RELEASED[0]


def new_rows(pattern):
    found = corpus().search(pattern)
    return [
        {"file": "saga", "sentence": m.sentence, "token": m.token, "word": m.text} for m in found
    ]


@pytest.mark.parametrize("without", [(), ("word",)])
def test_new_labels_are_not_taken_for_old(tmp_path, without):
    rows = new_rows("VBDI < saw-see|took-take !$- (NP-SBJ < /^\\*/)")
    gold, unreachable, (_, _, right) = figures(written(tmp_path / "new.tsv", rows, without))[0]
    assert gold == right == len(rows) == 4
    assert not unreachable


def test_new_labels_are_told_by_candidates_that_only_the_new_words_give(tmp_path):
    rows = new_rows("%lemma(see)")
    pack = "rule seeing match %lemma(see)\ncandidates seeing"
    (stage,) = corpus().score(pack, written(tmp_path / "new.tsv", rows, ["word"])).stages
    assert (stage.gold, stage.unreachable) == (len(rows), 0)


def test_a_row_that_fits_neither_numbering_is_refused(tmp_path):
    gold = written(tmp_path / "old.tsv", [*OLD[:5], {**OLD[5], "word": "other-other"}])
    with pytest.raises(InputError, match=r"old.tsv:8: token 3 .* 'sold-sell'"):
        figures(gold)


def test_a_doubtful_file_is_refused_until_it_says(tmp_path):
    rows = [*new_rows("IP-MAT < CONJ <# __ << CP-REL"), *new_rows("VBDI !$- (NP-SBJ < /^\\*/)")]
    with pytest.raises(InputError, match=re.escape("Add a column `numbering`")):
        figures(written(tmp_path / "a.tsv", rows, ["word"]))
    rows = [{**row, "numbering": "words"} for row in rows]
    assert figures(written(tmp_path / "a.tsv", rows, ["word"]))[0][0] == len(rows)


def test_labelling_goes_on_in_an_old_file(tmp_path):
    gold = written(tmp_path / "old.tsv", [row for row in OLD if row["sentence"] != "8"], ["word"])
    own = corpus()
    labels, candidates, asked = vpematch.LabelFile(own, gold), own.run(PACK).candidates(), 0
    while question := labels.next(candidates):
        match, asked = candidates[question.place], asked + 1
        assert match.sentence == 8
        label = "yes" if match["accepted"] else "no"
        labels.add(match.file, 8, match.token, label, which=question.which)
    assert asked == sum(row["sentence"] == "8" for row in OLD)
    assert figures(gold)[0] == AS_RELEASED[0]


def test_old_labels_serve_a_new_parse(tmp_path):
    needs("en_core_web_sm", "text")
    rows = [row for row in OLD if row["word"] == "took-take"]
    pack = "rule any match took\ncandidates any"
    scores = corpus(reparse=True).score(pack, written(tmp_path / "old.tsv", rows))
    assert (scores.stages[0].gold, scores.stages[0].unreachable) == (len(rows), 0)


OBJECTS = """rule verb match /^VB/ $+ NP=o
candidates verb
gold object = o.text
gold object_token = o.token
"""
JOINED = {  # A tree, and its verb's token, word, object and object's token, then and now.
    "lemmas": (
        "(S (NP (DT The the) (NNS dogs dog)) (VP (VBD saw see) (NP (DT the the) (NNS cats cat))))",
        (5, "saw", "the the cats cat", 7),
        (3, "saw", "the cats", 4),
    ),
    "bracketed": (
        "(S (NP (NN (rumah sakit umum)) (DT (itu))) (VP (VB (ambil alih)) (NP (NN (orang tua)))))",
        (4, "alih", "tua", 5),
        (3, "ambil alih", "orang tua", 4),
    ),
    "parts": (
        "(S (NP (DT the) (NN owner(s))) (VP (VBD sold) (NP (DT the) (NN dog(s)))))",
        (4, "sold", "the dog s", 5),
        (3, "sold", "the dog(s)", 4),
    ),
}


@pytest.mark.parametrize("without", [(), ("word",)])
@pytest.mark.parametrize("kind", JOINED)
def test_lemmas_and_parts_of_words_had_numbers_too(tmp_path, kind, without):
    tree, *versions = JOINED[kind]
    (tmp_path / "a.mrg").write_text(tree, "utf-8")
    own = vpematch.Corpus([tmp_path / "a.mrg", SAGA], tell=lambda note: None)
    for values in versions:
        row = dict(zip(("token", "word", "object", "object_token"), values, strict=True))
        gold = written(tmp_path / "a.tsv", [{"file": "a", "sentence": 1, **row}], without)
        (stage,) = own.score(OBJECTS, gold).stages
        assert (stage.gold, stage.unreachable, stage.final.right) == (1, 0, 1)
