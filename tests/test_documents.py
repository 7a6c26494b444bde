"""Documents: their edges, their ids and their metadata."""

import csv
import json
import random
from dataclasses import replace
from pathlib import Path

import pytest
from reading import conllu, matches

from vpematch import Corpus, VpematchError, fit
from vpematch.readers.dependencies import conllu as conllu_reader

NEWDOC = Path(__file__).parent / "faults/text/newdoc.conllu"
GO = conllu("Go/VB/0/root")
TREE = "(S (NP (PRP I)) (VP (MD can)))"
STUDY = (
    f"# sent_id = loose\n{GO}"
    f"# newdoc id = a\n# meta::genre = news\n# meta::year = 999\n# sent_id = a1\n{GO}"
    f"# sent_id = a2\n# Speaker name = Ann\n# genre = quote\n{GO}"
    f"# newdoc\n# meta::year = 1850.0\n{GO}{GO}"
    f"# newdoc id = c\n# meta::year = unknown\n{GO}"
)


def study(notes=None):
    corpus = Corpus.from_text(STUDY, "conllu")
    return Corpus(corpus, tell=([] if notes is None else notes).append).search("VB")


def test_no_antecedent_comes_from_the_document_before(run):
    [site] = matches(run(NEWDOC, "--patterns", "vpe", "--to", "jsonl"))
    assert (site["document"], site["sentence_id"]) == ("B", "B-1")
    assert (site["antecedent"] or site)["sentence"] == 2
    joined = Corpus.from_text(NEWDOC.read_text().replace("# newdoc id = B\n", ""), "conllu")
    assert joined.run("vpe")[0].antecedent["text"] == "sold cars"


@pytest.mark.parametrize(("shard_chars", "jobs"), [(60, 1), (250, 2), (99_999, 1)])
def test_edges_and_ids_are_the_same_however_a_file_is_cut(tmp_path, monkeypatch, shard_chars, jobs):
    rng = random.Random(5)
    sizes = [rng.choice([1, 1, 2, 3, 9]) for _ in range(25)]
    text = "".join(f"# newdoc\n# meta::size = {size}\n{GO * size}" for size in sizes)
    (tmp_path / "a.conllu").write_text(text)
    cut = replace(conllu_reader.READER, shard_chars=shard_chars)
    monkeypatch.setattr(conllu_reader, "READER", cut)
    corpus = Corpus(tmp_path / "a.conllu", jobs=jobs, cache=False, keep=False)
    pairs = {(str(n), str(s)): sum(min(at, 2) for at in range(s)) for n, s in enumerate(sizes, 1)}
    for pattern in ("VB ,,2 VB=other", "VB=own :2 (VB=other !== =own)"):
        found = corpus.search(pattern, all_ways=True).count_by("other.document", "meta.size")
        assert found == {key: count for key, count in pairs.items() if count}


def test_neighbours_stay_in_the_document():
    around = [list(match.neighbours(3)) for match in study()]
    assert around == [[1], [2, 3], [2, 3], [4, 5], [4, 5], [6]]


def test_ids_are_in_the_output_only_where_the_input_has_them():
    objects = [json.loads(line) for line in study().render("jsonl").splitlines()]
    assert objects == [match.to_dict() for match in study()]
    assert [own.get("document", 0) for own in objects] == [0, "a", "a", "2", "2", "c"]
    assert [own.get("sentence_id", 0) for own in objects] == ["loose", "a1", "a2", 0, 0, 0]
    plain = Corpus(TREE).search("MD")
    assert "document" not in plain.render("csv") + plain.render("jsonl")
    assert plain.count_by("document") == {"<text>": 1}


def test_a_table_has_the_columns_of_ids_that_only_a_later_file_gives(tmp_path, run):
    (tmp_path / "a.mrg").write_text(TREE)
    table = run(tmp_path / "a.mrg", NEWDOC, "-e", "PRP", "--to", "csv").stdout
    rows = [(row["document"], row["sentence_id"]) for row in csv.DictReader(table.splitlines())]
    assert rows == [("", ""), ("A", "A-1"), ("B", "B-1")]


@pytest.mark.parametrize(
    ("expression", "values"),
    [
        ("meta.genre", ["", "news", "quote", "", "", ""]),
        ("this.parent.meta.speaker_name", ["", "", "Ann", "", "", ""]),
        ('meta(this, "Speaker name")', ["", "", "Ann", "", "", ""]),
        ("length(meta.genre)", ["", "4", "5", "", "", ""]),
        ("meta.year < 1000", ["", "true", "true", "false", "false", ""]),
        ("meta.year == 1850", ["", "false", "false", "true", "true", ""]),
        ("meta.year + 1", ["", "1000", "1000", "1851", "1851", ""]),
        ('meta.year == "unknown"', ["", "false", "false", "false", "false", "true"]),
        ("meta.genre in {news}", ["", "true", "false", "", "", ""]),
    ],
)
def test_metadata_in_expressions(expression, values):
    assert [value for _, value in sorted(study().count_by("sentence", expression))] == values


def test_a_file_that_marks_no_documents_may_describe_itself(tmp_path, monkeypatch):
    (tmp_path / "a.conllu").write_text(
        f"# meta::genre = news\n{GO * 9}# meta::genre = quote\n{GO * 2}"
    )
    monkeypatch.setattr(conllu_reader, "READER", replace(conllu_reader.READER, shard_chars=60))
    found = Corpus(tmp_path / "a.conllu", jobs=1, cache=False).search("VB ,,1 VB")
    assert found.count_by("meta.genre", "document == file") == {
        ("news", "true"): 9,
        ("quote", "true"): 1,
    }
    assert "document" not in found[0].to_dict()


def test_notes_tell_of_unknown_names_and_of_values_that_are_no_numbers():
    notes = []
    study(notes).count_by("meta.gnere", "meta.genre", "meta.year > 5")
    assert len(notes) == 2
    assert "`meta.year` is no number" in notes[0] and notes[0].endswith(": 1")
    assert "called `gnere`; it has genre, " in notes[1]
    with pytest.raises(VpematchError, match=r"meta\.NAME"):
        study().count_by("meta")


def test_the_users_names_win():
    corpus = Corpus(NEWDOC)
    rules = "rule document\n match PRP < He\nrule other\n match PRP\n where not document\n"
    assert [match.text for match in corpus.run(rules, rule="other")] == ["She"]
    assert corpus.search("@NP < PRP=meta").count_by("meta.text") == {"He": 1, "She": 1}
    assert corpus.search("@NP < PRP=document").count_by("document") == {"He": 1, "She": 1}
    emitting = corpus.run("rule r\n match PRP\n emit document = text, sentence_id = next.word\n")
    assert emitting.table("document")["document"] == ["He", "She"]
    assert (emitting[0].document, emitting[0].sentence_id) == ("He", None)


def test_no_document_is_divided_among_folds(tmp_path):
    sizes = [7, 11, 3, 13] * 4
    (tmp_path / "a.conllu").write_text("".join(f"# newdoc\n{GO * size}" for size in sizes))
    rows = "".join(f"a,{number},1\n" for number in range(1, sum(sizes), 3))
    (tmp_path / "gold.csv").write_text(f"file,sentence,token\n{rows}")
    labelled = Corpus(tmp_path / "a.conllu").labelled(tmp_path / "gold.csv")
    result = fit("rule v\n match VB\ncandidates v\nfeature sentence\n", labelled, jobs=1)
    folds = result.matrix().sites()["fold"].tolist()
    documents = [number for number, size in enumerate(sizes) for _ in range(size)]
    assert len(set(zip(documents, folds, strict=True))) == len(sizes) and len(set(folds)) == 5
