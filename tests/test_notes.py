"""Notes on a pattern that probably does not ask what its writer meant."""

import pytest

from vpematch import Corpus

SUBJECTS = """
(S (NP-SBJ (NNP Ada)) (VP (VBD left) (PP-LOC-CLR (IN by) (NP=2 (NN sea)))))
(S (NP-SBJ-1 (NNP Bo)) (grup.verb (VBD tried)) (S.F.C (N:x so)))
(S (NP-SBJ=2 (NNP Cy)) (VP (VBD was)))
"""


def count_and_notes(pattern, *values):
    notes = []
    results = Corpus(SUBJECTS, tell=notes.append).search(pattern)
    return sum(results.count_by(*values or ["label"]).values()), notes


@pytest.mark.parametrize(
    ("pattern", "count", "note", "mended", "all_of_them"),
    [
        ("NP-SBJ < NNP", 1, "NP-SBJ does not match NP-SBJ-1, NP-SBJ=2", "/^NP-SBJ([-=]|$)/", 3),
        ("@NP-SBJ", 0, "@NP-SBJ matches nothing", "/^NP-SBJ([-=]|$)/", 3),
        ("PP-LOC", 0, "PP-LOC occurs nowhere", "/^PP-LOC([-=]|$)/", 1),
        ("NP", 0, "NP=2, NP-SBJ, NP-SBJ-1", "@NP", 4),
        ("grup.verb", 0, "needs quotes", '"grup.verb"', 1),
        ("S < S.F.C", 0, "needs quotes", '"S.F.C"', 1),
        ("N:x", 0, "needs quotes", '"N:x"', 1),
    ],
)
def test_a_note_gives_a_pattern_that_works(pattern, count, note, mended, all_of_them):
    found, (only,) = count_and_notes(pattern)
    assert found == count
    assert note in only
    assert mended in only
    assert count_and_notes(mended) == (all_of_them, [])


@pytest.mark.parametrize(
    ("pattern", "value", "lacking"),
    [
        ("%dep(obj)", "label", "dependencies"),
        ("%upos(NOUN)", "label", "universal tags"),
        ("VBD", "governor.word", "dependencies"),
        ("VBD", "tag_margin", "second choices"),
    ],
)
def test_an_attribute_that_the_input_lacks(pattern, value, lacking):
    (note,) = count_and_notes(pattern, value)[1]
    assert f"the corpus has no {lacking}" in note


@pytest.mark.parametrize("pattern", ['NP-SBJ|NP-SBJ-1|"NP-SBJ=2"', "%lemma(be)", "VP < VBD"])
def test_a_sound_pattern_gets_none(pattern):
    assert count_and_notes(pattern)[1] == []


def test_an_attribute_that_one_file_has_is_not_lacking(tmp_path):
    (tmp_path / "a.mrg").write_text(SUBJECTS)
    (tmp_path / "b.conllu").write_text("1\tGo\tgo\tVERB\tVB\t_\t0\troot\t_\t_\n\n")
    notes = []
    assert Corpus(sorted(tmp_path.iterdir()), tell=notes.append).search("%upos(VERB)").count() == 1
    assert notes == []


@pytest.mark.parametrize(
    ("label", "view"), [("NP-SBJ", "bare"), ("-NONE-", "bare"), ("@PP", "tags")]
)
def test_a_label_that_the_view_leaves_out_is_noted(label, view):
    notes = []
    corpus = Corpus(f"{SUBJECTS}(S (NP (-NONE- *)) (PP-LOC (IN in)))", tell=notes.append)
    assert corpus.search(label, view=view).count() == 0
    assert notes == [
        f"the label {label.lstrip('@')} occurs in the corpus, but not in the view that is searched"
    ]
