"""Loading a pack once, and running it on one text or on many."""

import os
import pickle
import random
from itertools import count, islice
from pathlib import Path

import pytest
from conftest import needs
from nltk import Tree
from small_pack import write_gold, write_pack

import vpematch
from vpematch import Corpus, VpematchError

TEXTS = [
    "Ann sings. Bo does too.",
    "",
    "He can't.",
    "  Café owners close early,\r\nbut we don't.\n\nShe picked it up.",
    " \n",
    "\ufeffThey left. So did I.",
    "(I would if I could.)",
    "!!!",
    "😀 http://example.org 12",
]


@pytest.fixture(scope="module")
def trees():
    return [match.sentence_tree for match in Corpus.sample().search("_ROOT_")]


def rows(results):
    return [match.to_dict() for match in results]


def test_a_pack_gives_what_run_gives_and_survives_pickling():
    sample = Corpus.sample()
    for name in ("vpe", "vpc"):
        pack = pickle.loads(pickle.dumps(vpematch.load(name)))
        assert rows(pack(sample)) == rows(sample.run(name)) == rows(sample.run(pack)) != []


@pytest.mark.parametrize("name", ["vpe", "vpc"])
def test_pipe_gives_what_each_call_gives_on_prose(name):
    needs("spacy", "text")
    pack = vpematch.load(name)
    alone = [rows(pack(text)) for text in TEXTS]
    assert any(alone)
    for size in (2, 100):
        assert [rows(results) for results in pack.pipe(TEXTS, batch_size=size)] == alone
    for text, matches in zip(TEXTS, alone, strict=True):
        assert all(text[m["start_char"] : m["end_char"]] == m["text"] for m in matches)


def test_no_antecedent_comes_from_the_text_before():
    needs("spacy", "text")
    vpe = vpematch.load("vpe")
    assert vpe("Ann sings well. Bo does too.")[0].antecedent["text"] == "sings well"
    _, [match] = vpe.pipe(["Ann sings well.", "Bo does too."])
    assert match.sentence == 1 and "sings" not in str(match.antecedent)
    assert match.neighbours() == {1: "Bo does too ."}


def test_docs_spans_and_strings_mix():
    needs("spacy", "text")
    import spacy

    doc = spacy.load("en_core_web_sm")("Ann sings. Bo does too.")
    vpe, texts = vpematch.load("vpe"), [doc, doc, doc.text, doc]
    assert [rows(results) for results in vpe.pipe(texts)] == [rows(vpe(text)) for text in texts]
    assert [match.text for match in vpe(doc)] == ["does"]


@pytest.mark.parametrize(
    "pack",
    [
        "vpe",
        "rule a\n match NP\nrule b\n view chunks\n match VP\nrule c\n match MD ,,1 NN",
        "rule w\n match NN\n emit word\ntally w\nrule n\n match NN\n emit f = frequency(w, word)",
    ],
    ids=["pack", "plain rules", "tallies"],
)
def test_all_that_piped_results_give_is_of_their_own_text(pack, trees):
    pack, some = vpematch.load(pack), random.Random(0).sample(trees, 12)
    for tree, results in zip(some, pack.pipe(some, batch_size=5), strict=True):
        alone = pack(tree)
        assert (results.counts(), results.render("csv")) == (alone.counts(), alone.render("csv"))
        assert (rows(results), results.table()) == (rows(alone), alone.table())


def test_pipe_takes_whatever_a_call_takes(trees):
    modals, sample = vpematch.load("rule modal\n match MD"), Corpus.sample()
    texts = [trees[2], sample, Corpus(trees[:3]), trees[2]]
    assert list(map(rows, modals.pipe(texts))) == [rows(modals(text)) for text in texts]


@pytest.mark.parametrize("rule", [None, "one"])
def test_packs_from_two_texts_both_run_though_their_rules_share_a_name(rule):
    packs = [vpematch.load(f"rule one\n match {tag}") for tag in "AB"]
    assert [m.text for m in Corpus("(S (A a) (B b))").run(*packs, rule=rule)] == ["a", "b"]


def test_why_takes_a_path():
    assert Corpus.sample().run("vpe").why(1, Path("sample/kitchen.mrg"))


def test_pipe_reads_only_as_far_as_it_is_asked():
    numbers = count()
    endless = (Tree("A", [str(number)]) for number in numbers)
    piped = vpematch.load("rule a\n match A").pipe(endless, batch_size=3)
    assert [results[0].text for results in islice(piped, 4)] == ["0", "1", "2", "3"]
    assert next(numbers) == 6


def test_long_texts_make_smaller_batches(monkeypatch):
    monkeypatch.setattr("vpematch.api.texts.BATCH_LENGTH", 4)
    texts = iter([Tree("A", ["a", "b"])] * 9)
    next(vpematch.load("rule a\n match A").pipe(texts))
    assert len(list(texts)) == 7


def test_half_a_character_does_not_stop_a_stream_of_texts():
    needs("spacy", "text")
    text = "Ann sings \ud83d. Bo does too."
    [[match]] = vpematch.load("vpe").pipe([text])
    assert text[match.start_char : match.end_char] == "does"


def test_running_reads_no_file(tmp_path):
    sample, file = Corpus.sample(), write_pack(tmp_path)
    sample.fit(file, write_gold(tmp_path)).model.save(file.with_suffix(".model"))
    pack, expected = vpematch.load(file), rows(sample.run(file))
    assert {path.name for path in pack.files} == {"sluices.vpm", "source.vpm", "sluices.model"}
    for path in pack.files:
        path.unlink()
    assert rows(pack(sample)) == rows(sample.run(pack)) == expected


def test_a_file_is_loaded_again_only_when_something_that_it_reads_changes(tmp_path):
    corpus, pack, words = Corpus("(S (A a) (A b) (A b))"), tmp_path / "p.vpm", tmp_path / "w.txt"
    pack.write_text('import "english.vpm"\nwords mine from "w.txt"\nrule r\n match %mine')
    words.write_text("a")
    assert vpematch.load(pack) is vpematch.load(pack)
    assert corpus.run(pack).count() == 1
    before = words.stat()
    words.write_text("b")
    os.utime(words, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert corpus.run(pack).count() == 2
    (tmp_path / "english.vpm").write_text("rule hides_the_bundled_one\n match S")
    assert corpus.run(pack).counts() == {"hides_the_bundled_one": 1, "r": 2}


def test_a_model_that_appears_is_used_and_options_change_a_loaded_pack(tmp_path):
    sample, file = Corpus.sample(), write_pack(tmp_path)
    assert sample.run(file)[0].score is None
    sample.fit(file, write_gold(tmp_path)).model.save(file.with_suffix(".model"))
    assert sample.run(file)[0].score is not None
    generous = vpematch.load(file, threshold=0)
    assert len(sample.run(generous)) == len(generous(sample).candidates())
    assert len(sample.run(generous, threshold=0.5)) < len(sample.run(generous))
    assert sample.run(generous, rules_only=True)[0].score is None
    assert vpematch.load(file).threshold > 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: vpematch.load("vpe", threshold=2), "between 0 and 1"),
        (lambda: vpematch.load("vpe", threshold="0.5"), "between 0 and 1"),
        (lambda: vpematch.load("vpe", model=3), "a model is"),
        (lambda: vpematch.load("vpe", rules_only=True, threshold=0.5), "needs a model"),
        (lambda: vpematch.load("rule a\n match A", threshold=0.5), "plain rules"),
        (lambda: vpematch.load(["vpe"]), "not as list"),
        (lambda: vpematch.load("vpe")(["Ann sings."]), "use pipe"),
        (lambda: vpematch.load("vpe").pipe("Ann sings."), "call the pack"),
        (lambda: list(vpematch.load("vpe").pipe([b"Ann sings."])), "not bytes"),
        (lambda: vpematch.load("vpe").pipe({"a": "Ann sings."}), "values"),
        (lambda: vpematch.load("vpe", parser=3), "a parser"),
        (lambda: Corpus.sample().run("vpe", rule=3), "a rule's name"),
        (lambda: Corpus.sample().run("vpe").why("1"), "a whole number"),
        (lambda: Corpus.from_text(b"(A a)"), "not as bytes"),
        (lambda: vpematch.load("vpe").pipe([], batch_size=0), "batch_size"),
        (lambda: Corpus.sample().run("vpe", view="chunk"), "no view"),
        (lambda: Corpus.sample().search("NP", view="chunk"), "no view"),
        (lambda: Corpus.sample().search(3), "a pattern is given as a string"),
        (lambda: Corpus("(A a)", jobs=0), "jobs"),
        (lambda: Corpus(Tree("A", ["a"]), format="penn"), "no format"),
    ],
)
def test_a_bad_value_is_an_error_where_it_is_given(call, message):
    with pytest.raises(VpematchError, match=message):
        call()


def test_a_misspelt_keyword_is_an_error():
    with pytest.raises(TypeError, match="treshold"):
        Corpus.sample().run("rule a\n match MD", treshold=0.5)


def test_check_goes_on_after_a_file_with_an_error(tmp_path, run):
    (tmp_path / "a.vpm").write_text("rule broken\n match VP <\n")
    (tmp_path / "b.vpm").write_text("rule fine\n match VP\n")
    done = run("check", tmp_path)
    assert (done.returncode, done.stdout) == (2, "b: 1 rule, 0 examples, ok\n")
    assert "a.vpm:" in done.stderr
