"""Raw text and tokens through the real parsers, and `vpematch parse`."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import lacking, needs
from reading import matches, read, trees, words

from vpematch import Corpus
from vpematch.corpus.lemmas import lemmas
from vpematch.errors import VpematchError
from vpematch.readers.parsers import text as text_reader
from vpematch.readers.parsers.charniak import FAILED
from vpematch.report.batch import Batch
from vpematch.report.conllu import render
from vpematch.stream.cache import PARSED

STORY = (
    "A TITLE\r\n\r\n  “Zoë 🙂 likes the\r\nsea,” Mr. Ames said, “but her brother doesn’t.”\r\n"
    "She sails (when she can), and so do I. Nobody\xa0else does.\r\n"
)


@pytest.fixture
def spacy_model():
    needs("spacy", "text")
    needs("en_core_web_sm", "text")
    return "en_core_web_sm"


@pytest.fixture
def charniak():
    needs("bllipparser", "charniak")
    import nltk

    try:
        nltk.data.find("models/bllip_wsj_no_aux")
    except LookupError:
        lacking("needs Charniak's model: python -m nltk.downloader bllip_wsj_no_aux")
    return "charniak"


@pytest.fixture(params=["spacy_model", "charniak"])
def parser(request):
    return request.getfixturevalue(request.param)


def slices(shard, text):
    bounds = (getattr(shard.word_table, name).tolist() for name in ("start_char", "end_char"))
    return [text[start:end] for start, end in zip(*bounds, strict=True)]


def test_raw_text(parser):
    shard = read(STORY, "text", parser=parser)
    assert slices(shard, STORY) == words(shard)
    assert "".join(words(shard)) == "".join(STORY.split())
    title, quotation, sailing, last = trees(shard)
    assert "(VBZ does) (RB n’t)" in quotation
    assert "(PRP I)" in sailing
    assert "(VP (MD can))" in sailing
    assert {"like", "not", "say"} <= set(lemmas(shard).tolist())


def test_saving_loses_nothing(parser):
    shard = read(STORY, "text", parser=parser)
    saved = read(render(Batch(shard, [])), "conllu")
    assert trees(saved) == trees(shard)
    assert lemmas(saved).tolist() == lemmas(shard).tolist()
    for name, column in shard.word_table.columns().items():
        assert getattr(saved.word_table, name).tolist() == column.tolist()


def test_a_line_of_tokens_is_one_sentence_whatever_it_holds(parser):
    shard = read("I ran . He did too .\r\n\r\n*\r-LRB- é -RRB- a\fb\n", "tokens", parser=parser)
    assert shard.tree_word_start.tolist() == [0, 7, 7, 8, 13]
    assert words(shard)[7:] == ["*", "(", "é", ")", "a", "b"]
    assert read(render(Batch(shard, [])), "conllu").tree_word_start.tolist() == [0, 7, 7, 8, 13]


@pytest.mark.parametrize("format_name", ["text", "tokens"])
def test_an_empty_file(parser, format_name):
    assert read("", format_name, parser=parser).tree_count == 0


def test_odd_characters_keep_their_offsets(parser):
    text = (
        "\x1b[1m a\u200bb \x1f ''so'' ``x`` \"'\" ... … cannot 3\\/4 (a(b "
        + "z" * 5000
        + " 字 \x85."
    )
    shard = read(text, "text", parser=parser)
    assert slices(shard, text) == words(shard)
    assert "".join(words(shard)) == "".join(text.split())
    assert words(read(render(Batch(shard, [])), "conllu")) == words(shard)


def test_a_sentence_that_charniak_fails_on_stays_in_place_as_a_flat_tree(charniak):
    shard = read("I ran .\n" + "so " * 121 + "\nI ran .\n", "tokens", parser=charniak)
    assert trees(shard)[1] == f"(S1 (X{' (X so)' * 121}))"
    assert shard.notes == {FAILED: 1}


def test_a_book_without_paragraphs_is_cut_between_sentences(spacy_model):
    sentence = "We met Dr. Ames in the old town. "
    assert read(sentence * 300, "text").tree_count == 300
    assert text_reader.last_break((sentence * 3)[:-10]) == 2 * len(sentence)


def test_docs_with_white_space_or_without_a_parse(spacy_model):
    import spacy

    from vpematch.readers.parsers.spacy_docs import shard_from_docs
    from vpematch.readers.parsers.spacy_parser import load

    docs = [
        load(spacy_model)("\nDogs\n bark.\n\n"),
        spacy.blank("en")(""),
        spacy.blank("en")("Oh no"),
    ]
    shard = shard_from_docs(docs)
    assert words(shard) == ["Dogs", "bark", ".", "Oh", "no"]
    assert shard.file_start.tolist() == [0, 1, 1, 2]
    assert shard.word_table.start_char.tolist() == [1, 7, 11, 0, 3]
    assert trees(shard)[1] == "(ROOT (X (X Oh) (X no)))"


def test_a_missing_model_gives_the_command(spacy_model):
    with pytest.raises(VpematchError, match="python -m spacy download xx_absent_sm"):
        read("Hello.", "text", parser="xx_absent_sm")


def test_charniaks_missing_model_gives_the_command(charniak, tmp_path):
    (tmp_path / "a.txt").write_text("Hello there.")
    script = "import nltk; nltk.data.path.clear(); from vpematch.cli.main import run; run()"
    arguments = [tmp_path / "a.txt", "-e", "NP", "--parser", charniak, "--jobs", "1"]
    result = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    assert result.returncode == 2
    assert "python -m nltk.downloader bllip_wsj_no_aux" in result.stderr


def test_a_model_without_a_parser_is_refused(spacy_model, tmp_path):
    import spacy

    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(VpematchError, match="no dependency parser"):
        read("Hello.", "text", parser=str(tmp_path))


def test_missing_spacy_gives_the_command(tmp_path):
    (tmp_path / "a.txt").write_text("Hello there.")
    script = "import sys; sys.modules['spacy'] = None; from vpematch.cli.main import run; run()"
    command = [sys.executable, "-c", script, tmp_path / "a.txt", "-e", "NP"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 2
    assert "pip install 'vpematch[text]'" in result.stderr


def test_parse_saves_each_file_and_a_search_of_it_gives_the_same(spacy_model, run, tmp_path):
    for name in ("in/a.txt", "in/deep/a.txt"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_bytes(("\ufeff" + STORY).encode())
    assert run("parse", "in", "-o", "out", cwd=tmp_path).returncode == 0
    search = ["-e", "VP <: MD", "--to", "jsonl"]
    direct, saved = (matches(run(folder, *search, cwd=tmp_path)) for folder in ("in", "out"))
    assert [Path(m["file"]).as_posix() for m in saved] == ["out/a.conllu", "out/deep/a.conllu"]
    # The saved files have ids, which raw text lacks.
    names = dict.fromkeys(("file", "document", "sentence_id"))
    assert [m | names for m in direct] == [m | names for m in saved]
    assert STORY[saved[0]["start_char"] : saved[0]["end_char"]] == "can"


def test_a_killed_parse_leaves_no_half_file_and_resumes(spacy_model, run, tmp_path):
    paragraphs = (
        f"Boat number {n} came in late, and ours did too.{' ' * 500}\n\n" for n in range(999)
    )
    (tmp_path / "log.txt").write_text("".join(paragraphs))
    cache = tmp_path / "cache"
    options = {"cwd": tmp_path, "env": {**os.environ, "VPEMATCH_CACHE": str(cache)}}
    arguments = ["parse", "log.txt", "-o", "out", "--jobs", "1"]
    with subprocess.Popen([sys.executable, "-m", "vpematch", *arguments], **options) as first:
        while first.poll() is None and not any(cache.glob(f"*{PARSED}")):
            time.sleep(0.02)
        first.kill()
    assert first.returncode == 0 or not (tmp_path / "out/log.conllu").exists()
    saved = {file: file.stat().st_ino for file in cache.glob(f"*{PARSED}")}
    assert run(*arguments, **options).returncode == 0
    assert saved and saved == {file: file.stat().st_ino for file in saved}
    shard = read((tmp_path / "out/log.conllu").read_text())
    assert shard.tree_count == 999
    assert slices(shard, (tmp_path / "log.txt").read_text()) == words(shard)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["a.conllu", "-o", "."], "not overwritten"),
        (["a.conllu", "a.mrg", "-o", "out"], "would both be saved"),
        ([".", "-o", "out"], "would become part of"),
    ],
)
def test_parse_never_writes_over_an_input_or_its_own_output(run, tmp_path, arguments, reason):
    (tmp_path / "a.conllu").write_text("# kept\n")
    (tmp_path / "a.mrg").write_text("(S (UH Oh))")
    result = run("parse", *arguments, cwd=tmp_path)
    assert (result.returncode, reason in result.stderr) == (2, True)
    assert (tmp_path / "a.conllu").read_text() == "# kept\n"


def test_chunks_from_tokens_reach_the_papers_level(spacy_model, data):
    from vpematch.report import iob

    sentences = (data / "conll2000/test.txt").read_text().split("\n\n")[:300]
    rows = [[line.split() for line in sentence.splitlines()] for sentence in sentences]
    shard = read("\n".join(" ".join(row[0] for row in own) for own in rows), "tokens")
    found = [line.split()[2] for line in iob.render(Batch(shard, [])).splitlines() if line]
    right = [a == b[2] for a, b in zip(found, (row for own in rows for row in own), strict=True)]
    assert sum(right) / len(right) > 0.93


@pytest.mark.parametrize(
    ("format_name", "text"),
    [
        ("text", "Boat {} came in. Ours did too."),
        ("tokens", "Boat {} came in .\n\nOurs did too .\n"),
        ("csv", "text\nBoat {} came in.\nOurs did too.\n"),
        ("srt", "1\n00:00:01,000 --> 00:00:02,000\nBoat {} came in.\n"),
    ],
)
def test_tiny_files_are_parsed_in_runs_as_each_would_be_alone(
    spacy_model, tmp_path, monkeypatch, format_name, text
):
    monkeypatch.setenv("VPEMATCH_CACHE", str(cache := tmp_path / "cache"))
    monkeypatch.setattr("vpematch.stream.parts.MANY_FILES", 5)
    monkeypatch.setattr("vpematch.stream.parts.RUNS_A_SHARD", 1_700)
    files = [tmp_path / f"{number}.txt" for number in range(16)]
    for number, file in enumerate(files):
        file.write_text(text.format(number + 2))

    def found(source, **options):
        corpus = Corpus(source, format=format_name, jobs=1, **options)
        return corpus.search("__ !< __").render("jsonl"), len(list(cache.glob(f"*{PARSED}")))

    together, runs = found(files)
    assert together == "".join(found(file, cache=False)[0] for file in files)
    files = [file.rename(file.with_stem(f"new{file.stem}")) for file in files]
    assert 1 < runs == found(files)[1] < 9
    files[7].write_text(text.format(99))
    edited, later = found(files)
    assert '"99"' in edited and later - runs in (1, 2)
