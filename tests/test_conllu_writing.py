"""The CoNLL-U that we write passes UD's validator, and reads back with the same numbers."""

import subprocess
import sys
from dataclasses import replace

import pytest
from conftest import needs
from reading import conllu, read

from vpematch import Corpus
from vpematch.corpus.select import concatenate
from vpematch.readers.dependencies import conllu as reader
from vpematch.readers.parsers import tokens
from vpematch.report.conllu import sentences

PROSE = "“I can’t row,” said Ada of the cafe\u0301,\tbut  he can.\n\n# 1 | a_b = _ ...\n\nHi!Bye."
TOKENS = "\nIda gave up .\n\n\nBo was seen by Al 's dog .\n\n" * 3
STANZA = (
    "# text = Dogs bark\n# sent_id = 0\n"
    "1\tDogs\tdog\tNOUN\tNNS\t_\t2\tnsubj\t_\t_\n2\tbark\tbark\tVERB\tVBP\t_\t0\troot\t_\t_\n\n"
)
UNNAMED = (
    "1-2\tdu\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No\n"
    "1\tde\tde\tADP\t_\t_\t2\tcase\t_\t_\n2\tle\tle\tPRON\t_\t_\t0\troot\t_\t_\n"
    "3\t!\t!\tPUNCT\t_\t_\t2\tpunct\t_\t_\n\n"
)


def validate(*files):
    needs("udtools", "test")
    program = "import sys, udtools.cli; sys.exit(udtools.cli.main())"
    command = [sys.executable, "-c", program, "--lang", "ud", "--level", "2", *files]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def folder(path, **files):
    path.mkdir(parents=True)
    for name, text in files.items():
        (path / name.replace("_", ".")).write_text(text, "utf-8")
    return path


def words(corpus):
    return [(m.sentence, m.token) for m in corpus.search("%word(/./)")]


def test_the_validator_can_fail(tmp_path):
    with pytest.raises(AssertionError, match="non-unique-sent-id"):
        validate(folder(tmp_path / "in", a_conllu=STANZA * 2) / "a.conllu")


def test_parses_of_several_files_are_valid_together_and_apart(tmp_path):
    needs("en_core_web_sm", "text")
    first = folder(tmp_path / "in", a_txt=PROSE, b_tok=TOKENS)
    source = [first / "a.txt", first / "b.tok", folder(first / "more texts", a_txt=PROSE)]
    corpus = Corpus(source, jobs=1)
    corpus.search("NP=it").save(tmp_path / "all.conllu", "conllu")
    assert (tmp_path / "all.conllu").read_text("utf-8").count("# newdoc") == 3
    validate(tmp_path / "all.conllu")
    validate(*corpus.parse(tmp_path / "out"))
    assert words(Corpus(tmp_path / "out")) == words(corpus)
    assert Corpus(tmp_path / "out").search("%dep(pobj)").count() > 0


def test_a_long_file_is_one_document_and_keeps_its_blank_lines(tmp_path, monkeypatch):
    needs("en_core_web_sm", "text")
    monkeypatch.setattr(tokens, "READER", replace(tokens.READER, shard_chars=40))
    monkeypatch.setattr(reader, "READER", replace(reader.READER, shard_chars=900))
    corpus = Corpus(folder(tmp_path / "in", a_tok=TOKENS), jobs=1, cache=False)
    corpus.run("vpe").save(tmp_path / "a.conllu", "conllu")
    assert len(corpus.stream.shards()) > 2
    assert (tmp_path / "a.conllu").read_text().count("# newdoc") == 1
    validate(tmp_path / "a.conllu")
    assert words(Corpus(tmp_path / "a.conllu", jobs=1)) == words(corpus)


def test_conllu_input_gains_what_it_lacks(run, tmp_path):
    source = folder(tmp_path / "in", a_conllu=STANZA, b_conllu=f"1\tbad\n\n{STANZA}{UNNAMED}")
    written = run(source, "--skip-bad", "-e", "NP", "--to", "conllu").stdout
    assert written.count("# newdoc") == 2
    assert "# text = du!\n" in written
    validate(folder(tmp_path / "out", a_conllu=written) / "a.conllu")


def test_a_doc_with_several_roots_is_written_with_one(tmp_path):
    needs("spacy", "text")
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

    doc = Doc(Vocab(), ["Al", "Bo", "ran"], heads=[2, 2, 2], deps=["nsubj", "intj", "ROOT"])
    Corpus(doc[:2]).search("_ROOT_").save(tmp_path / "a.conllu", "conllu")
    validate(tmp_path / "a.conllu")


def test_a_corrected_relation_wins_over_the_parsers():
    text = conllu("See/VB/0/root it/PRP/1/obj").replace("obj\t_\t_", "obj\t_\tparser_dep=dobj")
    assert read(text).word_table.dep.tolist() == ["root", "dobj"]
    assert read(text.replace("\tobj", "\tnsubj")).word_table.dep.tolist() == ["root", "nsubj"]


def test_parts_with_and_without_respelt_words_are_written_as_they_came():
    texts = [STANZA.replace("Dogs", "-LRB-"), STANZA]
    assert sentences(concatenate([read(text) for text in texts])) == texts
