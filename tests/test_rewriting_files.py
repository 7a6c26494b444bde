"""`vpematch rewrite`: its files, diffs, counts and refusals."""

import bz2
import codecs
import gzip
from dataclasses import replace
from pathlib import Path

import pytest

from vpematch import Corpus, VpematchError
from vpematch.readers.brackets import reader

SCRIPT = "NN=n\n\nrelabel n NOUN\n"
TEXT = "/* é */\r\n(S (NN café)\r\n   (VB shuts))\r\n(())\r\n(S (VB go))"
NEW = TEXT.replace("NN", "NOUN")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("fix.ts").write_text(SCRIPT)
    for name in ("a", "b"):
        Path(name).mkdir()
        Path(name, "one.mrg").write_bytes(TEXT.encode())


def test_the_command(run):
    Path("more.vpm").write_text("rule noun match NOUN=n edit relabel n N")
    done = run("rewrite", "a", "b", "--script", "fix.ts", "--patterns", "more.vpm", "-o", "out")
    assert (done.returncode, done.stdout) == (0, "")
    assert done.stderr == "vpematch: note: fix.ts:1: 2 matches\nvpematch: note: noun: 2 matches\n"
    for name in ("a", "b"):
        assert Path("out", name, "one.mrg").read_bytes() == TEXT.replace("NN", "N").encode()
    done = run("rewrite", "--patterns", "more.vpm", input="(S  (VB go))\n")
    assert (done.returncode, done.stdout) == (1, "(S  (VB go))\n")


@pytest.mark.parametrize(
    ("encoding", "mark", "codec"),
    [
        (None, b"", "utf-8"),
        (None, codecs.BOM_UTF8, "utf-8"),
        ("utf-8", codecs.BOM_UTF8, "utf-8"),
        ("latin-1", b"", "latin-1"),
        ("utf-16", codecs.BOM_UTF16_BE, "utf-16-be"),
        ("utf-16-le", codecs.BOM_UTF16_LE, "utf-16-le"),
    ],
)
def test_encodings_and_marks_stay(encoding, mark, codec):
    Path("in.mrg").write_bytes(mark + TEXT.encode(codec))
    corpus = Corpus("in.mrg", encoding=encoding).rewrite(SCRIPT)
    assert corpus.save("out")[0].read_bytes() == mark + NEW.encode(codec)
    assert corpus.search("NOUN < café").count() == 1


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2)])
def test_compressed_files_are_saved_compressed(suffix, module):
    Path(name := f"in.mrg.{suffix}").write_bytes(module.compress(TEXT.encode()))
    corpus = Corpus(name).rewrite(SCRIPT)
    assert corpus.save("out") == [Path("out", name)]
    assert module.decompress(Path("out", name).read_bytes()).decode() == corpus.render() == NEW


def test_no_input_is_overwritten_and_no_output_is_partial():
    for source, output in (("a", "a"), ("a/one.mrg", "a"), ("a", "a/new")):
        with pytest.raises(VpematchError, match="is an input|would become part"):
            Corpus(source).rewrite("fix.ts").save(output)
    with pytest.raises(VpematchError, match="its encoding, latin-1, has no 'ř'"):
        Corpus("a", encoding="latin-1").rewrite("NN=n\n\nrelabel n ř").save("b")
    assert [file.name for file in Path().glob("[ab]/*")] == ["one.mrg"] * 2
    assert {Path(name, "one.mrg").read_bytes() for name in "ab"} == {TEXT.encode()}


def test_other_formats_are_refused_with_the_way_out():
    Path("story.txt").write_text("The dog barks. The cat sleeps all day.\n")
    with pytest.raises(VpematchError, match="story.txt is read as text.*`vpematch parse`"):
        Corpus("story.txt").rewrite(SCRIPT)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_file_of_many_shards(jobs, monkeypatch):
    monkeypatch.setattr(reader, "READER", replace(reader.READER, shard_chars=100))
    lines = [f" (S ({'NN' if n in (1, 7, 30, 40) else 'VB'} w{n}))\n" for n in range(1, 41)]
    Path("long.mrg").write_bytes(codecs.BOM_UTF8 + "".join(lines).rstrip().encode())
    corpus = Corpus("long.mrg", jobs=jobs, cache=False).rewrite(SCRIPT)
    expected = Path("long.mrg").read_bytes().replace(b"NN", b"NOUN")
    assert corpus.save("out")[0].read_bytes() == expected
    assert [match.sentence for match in corpus.search("NOUN")] == [1, 7, 30, 40]
    diff = corpus.diff().splitlines()
    hunks = ["@@ -1,10 +1,10 @@", "@@ -27,7 +27,7 @@", "@@ -37,4 +37,4 @@"]
    assert [line for line in diff if line.startswith("@@")] == hunks
    assert [line[1:] for line in diff if line[0] in " +"][11:18] == [
        line.rstrip().replace("NN", "NOUN") for line in lines[26:33]
    ]
    assert diff[-2:] == ["+ (S (NOUN w40))", "\\ No newline at end of file"]
    with pytest.raises(VpematchError, match="tree 30 of long.mrg"):
        Corpus("long.mrg", jobs=jobs, cache=False).rewrite("w30=w\n\nrelabel w w30").counts()


@pytest.mark.parametrize(
    ("script", "removed", "added"),
    [(SCRIPT, 1000, 1000), ("JJ=n\n\ndelete n", 1, 0)],
)
def test_the_diff_of_a_long_tree_shows_only_what_changes(script, removed, added):
    half = "\n  (NN a)\n  (VB b)" * 500
    lines = Corpus(f"(S{half}\n  (JJ c){half})\n").rewrite(script).diff().splitlines()[2:]
    marks = [line[0] for line in lines]
    assert (marks.count("-"), marks.count("+")) == (removed, added)


def test_treebanks_come_back_byte_for_byte(data):
    for name in ("wsj", "icepahc", "ewt-dev"):
        corpus = Corpus(data / name / "trees", cache=False, tell=len)
        saved = corpus.rewrite("absent=n\n\ndelete n").save(name)
        originals = sorted((data / name / "trees").iterdir())
        assert [own.read_bytes() for own in saved] == [own.read_bytes() for own in originals]
