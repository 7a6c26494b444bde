"""Giving the words of annotated input to the parser."""

from pathlib import Path

import pytest
from conftest import needs
from reading import conllu, matches

from vpematch import Corpus
from vpematch.errors import InputError

UNTAGGED = Path(__file__).parent / "faults/formats/untagged.prd"
INPUTS = {
    "a.mrg": "(A (B Ida) (-NONE- *) (B gave) (B up) (B .))\n(())\n(A (B Bo) (B can) (B .))\n",
    "a.conllu": conllu("Ida/B/_/_ gave/B/_/_ up/B/_/_ ./B/_/_")
    + "# sent_id = lost\n\n"
    + conllu("Bo/B/_/_ can/B/_/_ ./B/_/_"),
    "a.psd": "( (METADATA (AUTHOR Ida)) (IP (CODE <P_1>) (NP *con*) (C 0) (N Ida) (V gave) (P up)"
    " (. .)) (ID A,1))\n( (CODE <P_2>))\n( (IP (N Bo) (V can) (VB *) (. .)) (ID A,2))\n",
}


@pytest.fixture(autouse=True)
def spacy():
    needs("en_core_web_sm", "text")


@pytest.mark.parametrize("name", INPUTS)
def test_sentences_and_word_numbers_stay(tmp_path, name):
    (tmp_path / name).write_text(INPUTS[name])
    found = Corpus(tmp_path / name, reparse=True).search("PRT|MD")
    assert [(m.sentence, m.token, m.text) for m in found] == [(1, 3, "up"), (3, 2, "can")]


def test_traces_keep_their_numbers_and_hide_no_ellipsis(tmp_path):
    (tmp_path / "a.prd").write_text(
        "( (S (NP-SBJ-1 Al) (VP tried (S (NP-SBJ *-1) (VP to (VP swim)))) .))\n"
        "( (S (NP-SBJ-1 Bo) (VP wanted (S (NP-SBJ *-1) (VP to (VP *?*)))) ,"
        " but (S (NP-SBJ she) (VP could n't (VP *?*))) .))\n"
    )
    corpus = Corpus(tmp_path / "a.prd", reparse=True)
    corpus.parse(tmp_path / "out")
    places = [
        [(m.sentence, m.token, m.end, m.text) for m in own.search("%word(/^[^*]/)")]
        for own in (Corpus(tmp_path / "a.prd"), corpus, Corpus(tmp_path / "out"))
    ]
    assert places[0] == places[1] == places[2] != []
    assert corpus.search("MD").count_by("token") == {"9": 1}
    found = corpus.run("vpe")
    assert [(m.token, m.text) for m in found] == [(4, "to"), (9, "could")]

    gold = tmp_path / "gold.tsv"
    gold.write_text("file\tsentence\ttoken\tword\na\t2\t9\tcould\n")
    (error,) = corpus.score("vpe", gold).as_data()["stages"][0]["errors"]
    assert error["token"] == 4
    assert error["words"][:4] == ["Bo", "wanted", "*", "to"]
    gold.write_text("file\tsentence\ttoken\na\t2\t3\n")
    with pytest.raises(InputError, match="no word of the text"):
        corpus.score("vpe", gold)


def test_the_packs_run_on_trees_without_tags(run):
    assert run(UNTAGGED, "--reparse", "--patterns", "--count").stdout == "vpe\t1\nvpc\t2\n"


def test_the_parse_is_cached_apart_from_the_input(tmp_path, monkeypatch):
    from vpematch.readers.parsers import spacy_parser

    (tmp_path / "a.mrg").write_text(INPUTS["a.mrg"])
    assert Corpus(tmp_path, reparse=True).search("PRT").count() == 1
    monkeypatch.delattr(spacy_parser, "parse_tokens")
    assert Corpus(tmp_path, reparse=True).search("PRT").count() == 1
    assert Corpus(tmp_path).search("B").count() == 7


def test_ids_offsets_and_tokens_stay_and_the_old_tree_goes(run, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.conllu").write_text(
        "# sent_id = x\n# text = I won't\n# constituency = (OLD (A I) (A wo) (A n't))\n"
        "1\tI\t_\t_\tA\t_\t_\t_\t_\tstart_char=5|end_char=6|Old=1\n"
        "2-3\twon't\t_\t_\t_\t_\t_\t_\t_\t_\n"
        "2\two\t_\t_\tA\t_\t_\t_\t_\tstart_char=7|end_char=9\n"
        "3\tn't\t_\t_\tA\t_\t_\t_\t_\tstart_char=9|end_char=12\n"
    )
    assert run("parse", tmp_path / "in", "--reparse", "-o", tmp_path / "out").returncode == 0
    saved = (tmp_path / "out/a.conllu").read_text()
    assert "# sent_id = x\n# text = I won't\n1\tI" in saved
    assert "\n2-3\twon't\t" in saved
    assert "old" not in saved.lower().replace(str(tmp_path), "")
    (found,) = matches(run(tmp_path / "out", "-e", "MD", "--to", "jsonl"))
    assert (found["token"], found["start_char"], found["end_char"]) == (2, 7, 9)


def test_objects_are_parsed_anew_too():
    from nltk import Tree

    text = "(A (B Ida) (B gave) (B up) (B .))"
    corpus = Corpus([text, Tree.fromstring(text), Corpus(text)], reparse=True)
    assert [match.text for match in corpus.search("PRT")] == ["up"] * 3


def test_several_files_are_parsed_side_by_side_and_may_be_empty(run, tmp_path):
    for name, text in {**INPUTS, "empty.conllu": "", "failed.mrg": "(())"}.items():
        (tmp_path / name).write_text(text)
    assert (
        run(*tmp_path.iterdir(), "--reparse", "--jobs", 2, "-e", "PRT", "--count").stdout == "3\n"
    )
