"""The Python API: what goes in, and what comes out."""

import pytest
from conftest import needs
from nltk import Tree
from nltk.corpus.reader import BracketParseCorpusReader, TaggedCorpusReader
from small_pack import write_gold, write_pack

from vpematch import Corpus, VpematchError

TEXT = "(S (NP (PRP I)) (VP (MD can) (VP (VB swim))))\n(S (NP (PRP You)) (VP (MD may)))\n"


def test_every_kind_of_source_gives_the_same_matches(tmp_path, monkeypatch):
    monkeypatch.setattr("nltk.data.path", [str(tmp_path)])
    path = tmp_path / "a.mrg"
    path.write_text(TEXT)
    trees = [Tree.fromstring(line) for line in TEXT.splitlines()]
    reader = BracketParseCorpusReader(str(tmp_path), r".*\.mrg")
    for source in (path, str(path), [tmp_path], TEXT, trees, iter(trees), reader):
        found = [(m.sentence, m.node, m.text) for m in Corpus(source).search("MD")]
        assert found == [(1, 6, "can"), (2, 6, "may")]
    files = [match.file for match in Corpus([trees[0], path, TEXT]).search("MD")]
    assert files == ["<trees>", str(path), str(path), "<text>", "<text>"]


def test_tagged_words_from_nltk(tmp_path, monkeypatch):
    monkeypatch.setattr("nltk.data.path", [str(tmp_path)])
    (tmp_path / "a.pos").write_text("The/DT cat/NN\n")
    chunked = Tree("S", [Tree("NP", [("a", "DT"), ("dog", "NN")])])
    corpus = Corpus([TaggedCorpusReader(str(tmp_path), "a.pos"), chunked])
    assert [match.text for match in corpus.search("NN , DT")] == ["cat", "dog"]


def test_spacy_docs_keep_their_offsets():
    needs("spacy", "text")
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

    words = {"words": ["Dogs", "bark"], "tags": ["NNS", "VBP"], "pos": ["NOUN", "VERB"]}
    doc = Doc(Vocab(), **words, heads=[1, 1], deps=["nsubj", "ROOT"])
    matches = Corpus([doc, doc]).search("VP")
    assert [(m.file, doc.text[m.start_char : m.end_char]) for m in matches] == [
        ("<doc 1>", "bark"),
        ("<doc 2>", "bark"),
    ]


def test_sentences_are_numbered_on_across_shards():
    results = Corpus([Tree("A", [str(n)]) for n in range(1, 5003)]).search("A")
    assert [(m.sentence, m.text) for m in results[4999:5001]] == [(5000, "5000"), (5001, "5001")]
    assert sum(1 for _ in results) == results.count() == 5002


def test_a_match_gives_its_trees():
    match = Corpus(TEXT).search("VP < MD=modal")[0]
    assert match.tree == Tree.fromstring("(VP (MD can) (VP (VB swim)))")
    assert match.sentence_tree[match.position] == match.tree
    modal = match.captures["modal"]
    assert (modal.tree, modal.position, modal.token) == (Tree("MD", ["can"]), (1, 0), 2)
    assert match.neighbours() == {1: "I can swim", 2: "You may"}
    assert match._repr_svg_().startswith("<svg") and str(match) == "<text>:1: I **can swim**"


def test_results_are_a_sequence():
    results = Corpus.sample().search("MD")
    texts = [match.text for match in results]
    assert results[-1].text == texts[-1] and [m.text for m in results[9:2:-2]] == texts[9:2:-2]
    assert results[5:5] == [] and not Corpus(TEXT).search("MD < swim")
    assert results._repr_html_().count("<mark>") == len(texts)
    with pytest.raises(IndexError):
        results[len(texts)]


def test_each_row_of_a_frequency_table_leads_back_to_its_matches():
    results = Corpus.sample().search("@VP ?< MD=modal")
    for expression in ("modal.word", "width", "width > 2"):
        table = results.count_by(expression)
        assert sum(table.values()) == len(results)
        assert {value: len(results.having(expression, value)) for value in table} == table


def test_a_name_that_only_another_rule_has_is_missing():
    results = Corpus(TEXT).run("rule a\n match VB=v\nrule b\n match MD=m")
    assert results.count_by("v.word", "m.word") == {("swim", ""): 1, ("", "can"): 1, ("", "may"): 1}


def test_all_ways():
    corpus = Corpus(TEXT)
    assert [len(corpus.search("S << VP", all_ways=ways)) for ways in (False, True)] == [2, 3]


def test_errors_and_notes():
    with pytest.raises(VpematchError, match="hint"):
        Corpus(TEXT).search("VP <")
    with pytest.raises(VpematchError, match="cannot be made from"):
        Corpus(7)
    with pytest.warns(UserWarning, match="NPP occurs nowhere"):
        assert Corpus(TEXT).search("NPP").count() == 0


def test_saving_never_replaces_an_input(tmp_path):
    (tmp_path / "a.mrg").write_text(TEXT)
    (tmp_path / "link").symlink_to("a.mrg")
    for source in (tmp_path / "a.mrg", [tmp_path / "a.mrg", TEXT]):
        with pytest.raises(VpematchError, match="is an input"):
            Corpus(source).search("MD").save(tmp_path / "link")
    assert Corpus(TEXT).search("MD").save(tmp_path / "out.csv", "csv") == 2


def test_fit_run_and_score(tmp_path):
    corpus, pack, gold = Corpus.sample(), write_pack(tmp_path), write_gold(tmp_path)
    model = corpus.fit(pack, gold).model
    results = corpus.run(pack, model=model)
    table = results.candidates().table("accepted", "score")
    assert len(table["score"]) == len(corpus.run(pack, rule="wh_word")) > len(results)
    assert [s for s, yes in zip(table["score"], table["accepted"], strict=True) if yes] == [
        pytest.approx(match.score, abs=1e-6) for match in results
    ]
    assert corpus.score(pack, gold, model=model).stages[0].final.accepted == len(results)
    assert len(corpus.run(pack, model=model, threshold=0)) == len(table["score"])
    assert results.count_by("kind") == {"sluice": len(results)}
