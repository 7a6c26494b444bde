"""What `induce` makes of awkward corpora, labels and packs."""

import os

import pytest
from conftest import needs

import vpematch

PREPOSITIONS = "rule found\n  match IN\n"
CANDIDATES = "candidates found\n"


def labelled_files(folder, order=1, loud="noon", more=""):
    """Each `at` is right before one of two nouns. No two sentences are alike."""
    labels, files = ["file\tsentence\ttoken\n"], []
    for name in "abc":
        nouns = [loud, "sea", "dawn", "home", "church"] * 3
        trees = (f"(S (NNP {name}{n}) (IN at) (NN {noun}){more})\n" for n, noun in enumerate(nouns))
        files.append(folder / f"{name}.mrg")
        files[-1].write_text("".join(trees), encoding="utf-8")
        labels += [f"{name}\t{n}\t2\n" for n, noun in enumerate(nouns, 1) if noun in (loud, "dawn")]
    (folder / "gold.tsv").write_text("".join(labels))
    return vpematch.Corpus(files[::order], jobs=1).labelled(folder / "gold.tsv")


def suggested_text(labelled):
    proposals = vpematch.suggest(PREPOSITIONS + CANDIDATES, labelled, jobs=1)
    assert proposals
    return "".join(own.text for own in proposals)


def test_the_order_of_the_files_changes_no_rule_or_example(tmp_path):
    first, second = (suggested_text(labelled_files(tmp_path, order)) for order in (1, -1))
    assert first == second


@pytest.mark.parametrize("word", ['"#{\\', "a\x1b[31m", "\u202enoon"])
def test_odd_words_pass_check_and_control_characters_stay_out(tmp_path, word):
    text = suggested_text(labelled_files(tmp_path, loud=word))
    assert text.replace("\n", "").isprintable()
    assert vpematch.check(PREPOSITIONS + CANDIDATES + text)[0].failures == []


@pytest.mark.parametrize("name", ["link.vpm", "../mine/found.vpm", "{folder}/found.vpm"])
def test_a_pack_whose_copy_would_lack_a_file_is_refused_at_once(tmp_path, name):
    labelled, folder = labelled_files(tmp_path), tmp_path / "mine"
    folder.mkdir()
    (folder / "found.vpm").write_text(PREPOSITIONS)
    (folder / "link.vpm").symlink_to("found.vpm")
    (folder / "pack.vpm").write_text(f'import "{name.format(folder=folder)}"\n{CANDIDATES}')
    with pytest.raises(vpematch.VpematchError, match="would not find its files"):
        vpematch.induce(
            labelled, pack=folder, output=tmp_path / "new", progress=lambda *_: pytest.fail("late")
        )


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("IN $+ (NN < sea)", "only 0 of the 18 `yes` labels.* 5 more of them, or .* wider"),
        ("IN $+ (NN < noon)", "5 more `no` labels.* add text or widen the candidates"),
    ],
)
def test_candidates_that_are_too_narrow_are_named_as_the_cause(tmp_path, pattern, message):
    with pytest.raises(vpematch.VpematchError, match=message):
        vpematch.induce(
            labelled_files(tmp_path), pack=f"rule found\n  match {pattern}\n{CANDIDATES}"
        )


@pytest.mark.parametrize("more", ["", " (-NONE- *)"])
def test_the_report_says_when_a_pack_is_for_treebanks_only(tmp_path, more):
    report = vpematch.induce(labelled_files(tmp_path, more=more), jobs=1).render()
    assert ("induce with --reparse" in report) == bool(more)


def test_a_query_labels_a_treebank_that_comes_through_a_pipe():
    needs("en_core_web_sm", "text")
    theirs, ours = os.pipe()
    with os.fdopen(ours, "w") as pipe:
        pipe.write("(S (NP (PRP I)) (VP (VBD left) (NP-TMP (NN today))))\n")
    with os.fdopen(theirs):
        labelled = vpematch.Corpus(f"/dev/fd/{theirs}", keep=False).labelled_by("/-TMP/")
        assert [row["word"] for row in labelled.gold.rows()] == ["today"]


def test_a_corpus_without_labels_is_refused():
    with pytest.raises(vpematch.VpematchError, match=r"labelled\(GOLD\)"):
        vpematch.induce(vpematch.Corpus.sample())
