"""Corpora made from strings, NLTK's readers and spaCy's objects."""

import os
import subprocess
import sys

import pytest
from conftest import needs
from nltk import Tree
from nltk.corpus import reader as readers

from vpematch import Corpus
from vpematch.errors import InputError

STORY = "Ida gave up the old lease. Bo can swim, and Al can too."


@pytest.fixture(scope="module")
def nlp():
    needs("en_core_web_sm", "text")
    import spacy

    return spacy.load("en_core_web_sm")


@pytest.fixture(autouse=True)
def nltk_reads_tmp_path(tmp_path, monkeypatch):
    monkeypatch.setattr("nltk.data.path", [str(tmp_path)])


def places(corpus, pattern):
    return [(match.file, match.sentence, match.text) for match in corpus.search(pattern)]


def test_strings_are_the_sentences_of_one_file():
    corpus = Corpus(["(S (A a))", ["(S (A b)) (S (A c))"], Tree("A", ["d"]), "(S (A e))"])
    assert places(corpus, "A") == [
        ("<text>", 1, "a"),
        ("<text>", 2, "b"),
        ("<text>", 3, "c"),
        ("<trees>", 1, "d"),
        ("<text 2>", 1, "e"),
    ]


def test_an_empty_tree_keeps_its_place_and_a_missing_tag_is_x():
    corpus = Corpus([Tree("S", []), Tree("S", [("a", None)])])
    assert places(corpus, "X") == [("<trees>", 2, "a")]


def test_a_reader_gives_the_richest_annotation_that_it_really_has(tmp_path):
    (tmp_path / "a").write_text("The DT B-NP\ndog NN I-NP\nran VBD B-VP\n")
    reader = readers.ConllChunkCorpusReader(str(tmp_path), ["a"], ("NP", "VP"))
    assert places(Corpus(reader), "NP") == [("a", 1, "The dog")]


def test_nltks_own_loader_of_conll2000_gives_chunks(tmp_path):
    folder = tmp_path / "corpora/conll2000"
    folder.mkdir(parents=True)
    for name in ("train.txt", "test.txt"):
        (folder / name).write_text("The DT B-NP\ndog NN I-NP\nran VBD B-VP\n\n")
    program = (
        "from nltk.corpus import conll2000; from vpematch import Corpus\n"
        "for m in Corpus(conll2000).search('NP'): print(m.file, m.text)"
    )
    # The loader keeps the first folder that it finds, so it gets a process of its own.
    environment = {**os.environ, "NLTK_DATA": str(tmp_path)}
    found = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert found == "train.txt The dog\ntest.txt The dog\n"


def test_a_bad_file_is_named_and_does_not_cost_the_others_their_chunks(tmp_path):
    (tmp_path / "a").write_text("The DT B-NP\n")
    (tmp_path / "b").write_text("ran VBD wrong\n")
    reader = readers.ConllChunkCorpusReader(str(tmp_path), ["a", "b"], ("NP", "VP"))
    with pytest.raises(InputError, match="b: NLTK cannot read"):
        Corpus(reader)


def test_dependency_graphs_become_phrases(tmp_path):
    (tmp_path / "a").write_text("Dogs\tNNS\t2\tnsubj\nbark\tVBP\t0\tROOT\n")
    reader = readers.DependencyCorpusReader(str(tmp_path), ["a"])
    assert places(Corpus(reader), "NP-SBJ") == [("a", 1, "Dogs")]


def test_a_reader_of_plain_text_is_refused(tmp_path):
    with pytest.raises(InputError, match="neither trees, chunks nor tags"):
        Corpus(readers.PlaintextCorpusReader(str(tmp_path), ".*"))


def test_a_span_keeps_its_docs_offsets(nlp):
    doc = nlp(STORY)
    (match,) = Corpus(list(doc.sents)[1]).search("VB")
    assert (match.token, STORY[match.start_char : match.end_char]) == (3, "swim")
    for start in range(len(doc)):
        part = doc[start : start + 4]
        found = Corpus(part).search("_ROOT_")
        assert " ".join(match.text for match in found).split() == [word.text for word in part]


def test_an_unparsed_doc_is_parsed(nlp):
    doc = nlp.make_doc(STORY)
    assert places(Corpus(doc), "PRT|MD") == places(Corpus(nlp(STORY)), "PRT|MD") != []
    assert not doc.has_annotation("SENT_START")
    mixed = Corpus([nlp(""), doc, nlp(" "), nlp(STORY)])
    assert [match.file for match in mixed.search("PRT")] == ["<doc 2>", "<doc 4>"]


def test_a_doc_that_is_only_tagged_keeps_its_tags_and_gains_phrases(nlp):
    doc = nlp(STORY, disable=["parser"])
    doc[5].tag_, doc[5].lemma_ = "OWN", "own"
    assert places(Corpus(doc), "PRT|MD") == places(Corpus(nlp(STORY)), "PRT|MD")
    assert Corpus(doc).search("OWN > NP").count_by("lemma") == {"own": 1}
    assert places(Corpus(doc, reparse=True), "NN") == [("<doc 1>", 1, "lease")]


def test_a_doc_in_another_language_is_not_parsed_as_english(nlp):
    import spacy

    with pytest.raises(InputError, match="parser="):
        Corpus(spacy.blank("de")("Sie wohnt im Wald."))


def test_components_that_merge_words_or_clean_docs_change_nothing(nlp, tmp_path):
    import spacy

    odd = spacy.load("en_core_web_sm")
    for component in ("merge_noun_chunks", "merge_entities", "merge_subtokens", "doc_cleaner"):
        odd.add_pipe(component)
    odd.to_disk(tmp_path / "odd")
    for form in ("text", "tokens"):
        usual, own = (Corpus.from_text(STORY, form, name) for name in (None, str(tmp_path / "odd")))
        assert places(own, "NP") == places(usual, "NP") != []
    assert ("<doc 1>", 1, "the old lease") in places(Corpus(odd(STORY)), "NP")


def test_a_corpus_that_nltk_lacks_is_named():
    from nltk.corpus.util import LazyCorpusLoader

    with pytest.raises(InputError, match="cannot find"):
        Corpus(LazyCorpusLoader("absent", readers.TaggedCorpusReader, ".*"))


def test_chunks_of_chunks_and_labels_that_are_no_strings():
    tree = Tree(
        "S", [Tree(None, [Tree("NE", ["New", "York"])]), ["of"], Tree(3, [("ran", "V", 1)])]
    )
    assert places(Corpus(tree), "NE|V") == [("<trees>", 1, "New York"), ("<trees>", 1, "ran")]
