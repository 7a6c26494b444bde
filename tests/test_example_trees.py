"""The arcs and attributes that the words of a `yes` or `no` example may have."""

import pytest

import vpematch

TREE = "(S (NP (-NONE- *)) (PRP It 2:nsubj Case=Nom) (VBD saw 0:root lemma=espy upos=VERB))"


def failures(pattern, tree=TREE):
    return vpematch.check(f"rule mine\n  match {pattern}\n  yes {tree}")[0].failures


@pytest.mark.parametrize(
    "pattern",
    ["saw -[nsubj]-> %feat(Case=Nom)", "%lemma(espy) == %upos(VERB)", "%lemma(it)", "PRP <: It"],
)
def test_a_rule_sees_what_follows_a_word(pattern):
    assert failures(pattern) == []


@pytest.mark.parametrize("pattern", ["It -[]-> __", "%upos(VERB) == It", "/=|:/", "%lemma(see)"])
def test_it_belongs_to_that_word_alone_and_is_no_node(pattern):
    assert "misses its `yes`" in failures(pattern)[0]


def test_words_that_only_look_like_notes_stay_words():
    assert failures('X < "A=b"', "(X A=b)") == []
    assert failures('X < "12:30"', "(X at 12:30)") == []


@pytest.mark.parametrize("arc", ["3:obj", "2:obj"])
def test_an_arc_from_no_other_word_is_refused(arc):
    with pytest.raises(vpematch.VpematchError, match="rules:3: an arc must come from another"):
        failures("__", f"(S (VB See 0:root) (PRP it {arc}))")
