"""Treebanks whose words come with lemmas, brackets or numbers."""

import pytest
from reading import read, resaved, trees, words

from vpematch import Corpus
from vpematch.errors import InputError

LEMMAS = (
    "(S (sn.e *0*)\n  (v ladran ladrar)\n  (sn (d los el) (n perros perro)) (Fpa -LRB- -LRB-))\n"
)


@pytest.mark.parametrize("text", [LEMMAS, "# a (small) test\n" + LEMMAS, *resaved(LEMMAS)])
def test_a_second_leaf_is_the_lemma(text):
    shard = read(text)
    assert words(shard) == ["*0*", "ladran", "los", "perros", "("]
    assert shard.word_table.lemma.tolist() == ["", "ladrar", "el", "perro", "("]


@pytest.mark.parametrize(
    "text",
    [
        "(S (NP the dog) (VP ran off))",
        "(S (NP the theatre) (VP had had) (ADVP very very))",
        "(S (NNP New York) (VBZ wakes up))",
        "(S (NN dogs dog) (VB bark) (RB now))",
        "(A (B x x) (C y y))",
        "(S (NP) (VP (V)) (.))",
        "(S (NP (NN dog)) (VP (VB run)))",
        "(S (CD 1) (CD 2))",
    ],
)
def test_other_trees_stay_as_tregex_reads_them(text):
    assert trees(read(text)) == [text.replace("(NP)", "NP").replace("(V)", "V").replace("(.)", ".")]


def test_irregular_lemmas_under_known_tags():
    assert words(read("(S (NP (NNS mice mouse)) (VP (VBD were be)) (. . .))")) == [
        "mice",
        "were",
        ".",
    ]


def test_each_file_is_read_in_its_own_way(tmp_path):
    (tmp_path / "a.mrg").write_text(LEMMAS)
    (tmp_path / "b.mrg").write_text("(S (NP the dogs) (VBD barked))")
    corpus = Corpus(tmp_path)
    assert [match.text for match in corpus.search("NP")] == ["the dogs"]
    assert [match.text for match in corpus.search("%lemma(perro|bark)")] == ["perros", "barked"]


def test_the_opening_settles_it_for_all_of_a_long_file(tmp_path):
    (tmp_path / "a.tbf").write_text(LEMMAS * 300 + "(S (v fue ir))\n" * 420_000)
    assert Corpus(tmp_path, cache=False).search("%lemma(ir)").count() == 420_000


@pytest.mark.parametrize("word", ["owner(s)", "(s)he", "401(k)", "poly(A)+", "a(b)c(d)"])
def test_brackets_inside_a_word_stay_in_it(word):
    assert words(read(f"(S(NP(DT the)(NN {word}))(VP(VB go)))")) == ["the", word, "go"]


def test_words_in_brackets_of_their_own():
    text = (
        "(S (NP-SBJ (NNP (Bank Dunia))) (VP (VB (tutup)) (NP (*))) (Z (.)))\n(NP (NN (air\nminum)))"
    )
    assert words(read(text)) == ["Bank Dunia", "tutup", "*", ".", "air minum"]


@pytest.mark.parametrize(
    "text",
    ["(S (VP (VB 0=Wake) (RP 2=up)) (PRP 1=her))", "(S (VP (VB 0) (RP 2)) (PRP 1))\tWake her up"],
)
def test_crossing_branches_are_named(text):
    with pytest.raises(InputError, match="^in: .*crossing branches"):
        read(text)
    assert len(words(read(text, "brackets"))) == 3
