import os
import random
import resource
import stat
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from made_up import sentences_of, treebank

from vpematch import Corpus
from vpematch.readers.base import ReadOptions
from vpematch.readers.brackets import reader as brackets
from vpematch.stream import cache as caching
from vpematch.stream import opened, parts, threads
from vpematch.stream.shards import ShardStream


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("VPEMATCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def reads(monkeypatch):
    """Makes shards small, and records each call of the reader in this process."""
    calls = []

    def read(blocks, options):
        calls.append([block.file for block in blocks])
        return brackets.read(blocks, options)

    monkeypatch.setattr(brackets, "READER", replace(brackets.READER, read=read, shard_chars=8000))
    monkeypatch.setattr(threads, "is_only_thread", lambda ending: False)  # Forks record nothing.
    monkeypatch.setattr(parts, "SMALLEST_BATCH", 4000)
    monkeypatch.setattr(parts, "LARGEST_BATCH", 12000)
    return calls


@pytest.fixture
def corpus(tmp_path):
    folder = tmp_path / "corpus"
    folder.mkdir()
    for number in range(60):
        (folder / f"{number:02}.mrg").write_text(treebank(number, 5), "utf-8")
    (folder / "long.mrg").write_text(treebank(0, 120), "utf-8")
    settle()
    return folder


def settle():
    time.sleep(caching.SETTLING_NS / 1e9 * 1.2)


def contents(path, keep=True, **options):
    stream = ShardStream([path], keep=keep, **options)
    return [row for rows in stream.map(sentences_of) for row in rows]


def test_a_hit_opens_no_corpus_file(cache, corpus, reads, monkeypatch):
    first = contents(corpus)
    monkeypatch.setattr(parts, "blocks", lambda *_: pytest.fail("a file was read"))
    assert contents(corpus) == contents(corpus, keep=False) == first


def test_a_folders_choice_of_files_stands_until_one_changes(cache, tmp_path, monkeypatch):
    def listed():
        settle()
        notes = []
        return Corpus(folder, tell=notes.append).search("S").count(), notes

    (folder := tmp_path / "corpus").mkdir()
    for name, text in {"a": "(S (X a))", "b": "(S (X b))", "c": "We said so."}.items():
        (folder / f"{name}.txt").write_text(text)
    count, (note,) = first = listed()
    assert count == 2 and "c.txt" in note
    with monkeypatch.context() as patch:
        patch.setattr(opened, "sample", lambda *_: pytest.fail("a file was opened"))
        assert listed() == first
    before = (folder / "c.txt").stat()
    (folder / "c.txt").write_text("(S (X c c))")
    os.utime(folder / "c.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert listed() == (3, [])
    (below := folder / "more").mkdir()
    (below / "d.txt").write_text("(S (X d))")
    assert listed() == (4, [])
    below.rename(folder / "backup")
    assert listed()[0] == 3


@pytest.mark.parametrize("waits", [False, True])
def test_an_edit_that_keeps_size_and_time_is_seen(cache, tmp_path, waits):
    path = tmp_path / "x.mrg"
    for word in "abc":
        path.write_text(f"(S {word})")
        os.utime(path, (1e9, 1e9))
        if waits:
            settle()
        assert contents(path)[0][2] == ["S", word]


def test_a_change_rereads_about_one_shard(cache, corpus, reads):
    contents(corpus)
    assert len(reads) > 10
    changes = [
        (lambda: (corpus / "30.mrg").touch(), 0),
        (lambda: (corpus / "02.mrg").write_text(treebank(99, 6), "utf-8"), 3),
        (lambda: (corpus / "10a.mrg").write_text(treebank(98, 5), "utf-8"), 3),
        (lambda: (corpus / "20.mrg").unlink(), 3),
    ]
    for change, most in changes:
        change()
        reads.clear()
        found = contents(corpus)
        assert len(reads) <= most
        assert found == contents(corpus, cache=False)


def test_a_parser_sees_only_new_files_and_never_a_second_pass(cache, corpus, reads, monkeypatch):
    monkeypatch.setattr(brackets, "READER", replace(brackets.READER, parser_version=lambda _: "1"))
    expected = contents(corpus, jobs=1)
    (corpus / "10a.mrg").write_text("(S new)")
    reads.clear()
    assert [row for row in contents(corpus, jobs=1) if row[2] != ["S", "new"]] == expected
    assert reads == [[str(corpus / "10a.mrg")]]
    stream = ShardStream([corpus], cache=False, jobs=1)
    sizes = list(stream.map(len))
    reads.clear()
    assert list(stream.map(len)) == sizes and not reads


def test_options_are_part_of_the_key(cache, tmp_path):
    (path := tmp_path / "x.mrg").write_text("(S é)\n(S", "utf-8")
    settle()
    for encoding, word in [("utf-8", "é"), ("latin-1", "Ã©")]:
        options = ReadOptions(encoding=encoding, skip_bad=True)
        assert contents(path, options=options)[0][2] == ["S", word]
    with pytest.raises(Exception, match="lacks a closing bracket"):
        contents(path, options=ReadOptions(encoding="utf-8"))


def flip(content, rng):
    place = rng.randrange(len(content))
    return content[:place] + bytes([content[place] ^ 4]) + content[place + 1 :]


@pytest.mark.parametrize(
    "damage", [flip, lambda c, rng: c[: rng.randrange(len(c))], lambda c, _: bytes(len(c))]
)
@pytest.mark.parametrize("suffix", [".shard", ".list"])
def test_damage_is_repaired(cache, corpus, reads, damage, suffix):
    expected, rng = contents(corpus), random.Random(0)
    intact = {path: path.read_bytes() for path in cache.glob("*" + suffix)}
    for path in rng.sample(sorted(intact), len(intact) * 2 // 3):
        path.write_bytes(damage(intact[path], rng))
    assert contents(corpus, keep=False) == expected
    assert {path: path.read_bytes() for path in cache.glob("*" + suffix)} == intact


def test_clearing_the_cache_during_a_run_does_no_harm(cache, corpus, reads):
    expected = contents(corpus)

    def clear_and_read(shard):
        for path in cache.glob("*.shard"):
            path.unlink(missing_ok=True)
        return sentences_of(shard)

    assert [row for rows in ShardStream([corpus]).map(clear_and_read) for row in rows] == expected


def test_the_cache_is_private_and_bounded(cache, tmp_path, monkeypatch):
    monkeypatch.setenv("VPEMATCH_CACHE_MB", "1")
    for seed in range(8):
        (tmp_path / "x.mrg").write_text(treebank(seed, 1000), "utf-8")
        contents(tmp_path / "x.mrg")
        assert 0 < sum(path.stat().st_size for path in cache.iterdir()) <= 1_000_000
    assert 1 < len(list(cache.glob("*.shard"))) < 8
    assert all(stat.S_IMODE(path.stat().st_mode) & 0o077 == 0 for path in [cache, *cache.iterdir()])


def test_a_cache_that_cannot_be_written_is_skipped(run, cache, corpus):
    search = [corpus, "-e", "ROOT", "--count"]

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    # Python would leave its own bytecode cut short at the limit.
    done = run(*search, preexec_fn=fill_disk, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"})
    assert (done.stdout, done.stderr) == ("420\n", "")
    assert not [*cache.glob("*.shard"), *cache.glob(".*")]
    done = run(*search, env=os.environ | {"VPEMATCH_CACHE": str(corpus / "00.mrg" / "cache")})
    assert (done.stdout, done.stderr) == ("420\n", "")


def test_runs_may_share_the_cache(cache, corpus):
    command = [sys.executable, "-m", "vpematch", corpus, "-e", "ROOT", "--count"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(4)]
    assert [one.communicate()[0] for one in runs] == ["420\n"] * 4


def test_the_verb_shows_and_clears_only_our_own_files(run, cache, corpus):
    run(corpus, "-e", "ROOT", "--count", "--no-cache", check=True)
    assert not cache.exists()
    run(corpus, "-e", "ROOT", "--count", check=True)
    (cache / "mine.shard").write_text("Not vpematch's.")
    shown = run("cache", check=True).stdout
    assert str(cache) in shown and "shards  1\n" in shown
    assert "shards  0\n" in run("cache", "clear", check=True).stdout
    assert [path.name for path in cache.iterdir()] == ["mine.shard"]
