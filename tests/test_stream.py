import bz2
import gzip
import lzma
import signal
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from made_up import sentences_of, treebank

from vpematch import limits
from vpematch.errors import InputError, LimitError
from vpematch.readers.base import ReadOptions
from vpematch.readers.brackets import reader as brackets
from vpematch.readers.dependencies import conllu
from vpematch.readers.formats import read_text
from vpematch.stream import decoding, parts, threads
from vpematch.stream.cache import SETTLING_NS
from vpematch.stream.shards import ShardStream

TREE = "(S (NP (NN a)) (VP (MD can)))\n"
COMMAND = [sys.executable, "-m", "vpematch"]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only on Linux")


@pytest.fixture
def small_shards(monkeypatch):
    for module in (brackets, conllu):
        monkeypatch.setattr(module, "READER", replace(module.READER, shard_chars=3000))
    monkeypatch.setattr(parts, "SMALLEST_BATCH", 1500)
    monkeypatch.setattr(parts, "LARGEST_BATCH", 4500)
    monkeypatch.setattr(decoding, "CHUNK_BYTES", 701)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Several shards' worth of small files, and one long file."""
    folder, text = tmp_path_factory.mktemp("large"), treebank(0, 1500)
    for number in range(8_000_000 // len(text)):
        (folder / f"{number:02}.mrg").write_text(text, "utf-8")
    (folder / "long.mrg").write_text(text * (11_000_000 // len(text)), "utf-8")
    return folder


def streamed(path, lead=0, **options):
    return [row for rows in ShardStream([path], **options).map(sentences_of, lead) for row in rows]


LAYOUTS = {
    "lines": lambda text: text,
    "one line": lambda text: text.replace("\n", " "),
    "indented": lambda text: text.replace(" (", "\r\n  (").replace(")\n", ")\r\n"),
    "unindented": lambda text: text.replace(" (", "\r("),
    "comments": lambda text: text.replace("\n", "\n/*\n(S (NP x))\n*/\n# so :)\n"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("keep", [False, True])
def test_a_long_file_reads_as_it_does_whole(small_shards, tmp_path, layout, keep):
    path, text = tmp_path / "long.mrg", treebank(1, 200)
    path.write_bytes(LAYOUTS[layout](text).encode())
    assert len(list(ShardStream([path]).map(len))) > 5
    assert streamed(path, lead=3, keep=keep) == sentences_of(read_text(text, name=str(path)))


def test_earlier_trees_stand_in_front_with_their_words(small_shards, tmp_path):
    row = "# sent_id = {0}\n1\tw{0}\tl{0}\tNOUN\tNN\t_\t0\troot\t_\t_\n\n"
    (tmp_path / "long.conllu").write_text("".join(row.format(n + 1) for n in range(300)))
    shards = ShardStream([tmp_path]).shards(lead=3)
    assert [shard.lead for shard in shards] == [0] + [3] * (len(shards) - 1) != [0]
    for shard in shards:
        assert shard.word_table.lemma.tolist() == [f"l{n}" for n in shard.sentence_of]
    assert sum(shard.tree_count - shard.lead for shard in shards) == 300


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("bad", [b"(S (NP a)", b"(S (NP a)))", b"(S (NP \xe9))", b"(S (NP \0))"])
def test_a_fault_far_into_a_file_has_its_line(small_shards, tmp_path, line_end, bad):
    lines = treebank(2, 200).encode().splitlines()
    (tmp_path / "x.mrg").write_bytes(line_end.join([*lines[:150], bad, *lines[150:]]))
    with pytest.raises(InputError, match=r"x\.mrg:151:"):
        streamed(tmp_path)


@pytest.mark.parametrize("forks", [False, True])
def test_workers_read_a_long_files_bytes_and_number_its_sentences(
    small_shards, tmp_path, monkeypatch, forks
):
    """The file is many joined, each with a byte-order mark, and is mostly not ASCII."""
    if not forks:
        monkeypatch.setattr(threads, "is_only_thread", lambda ending: False)
    row = "\ufeff# newdoc id = d{0}\r\n1\tслово{0}…\xa0à\t_\tX\tX\t_\t0\troot\t_\t_\r\n\r\n"
    path, text = tmp_path / "long.conllu", "".join(map(row.format, range(400)))
    path.write_bytes(text.encode())
    time.sleep(SETTLING_NS / 1e9 * 1.2)
    expected = sentences_of(read_text(text, ReadOptions("conllu"), str(path)))
    assert len(list(ShardStream([path], cache=False, jobs=1).map(len))) > 5
    assert streamed(path, lead=2, jobs=3) == expected == streamed(path, lead=2, jobs=3)
    path.write_bytes(text.replace("слово70…", "слово\t70").encode())
    with pytest.raises(InputError, match=r"long\.conllu:212: a CoNLL-U row needs ten columns"):
        streamed(path, jobs=3)


def test_a_long_file_that_is_saved_anew_while_it_is_read(small_shards, tmp_path):
    """Places to cut are found in the old file, so the new one would be read only in part."""
    path, draft = tmp_path / "long.mrg", tmp_path / "draft"
    path.write_text(TREE * 500)
    draft.write_text(TREE * 600)
    sizes = ShardStream([path], cache=False, jobs=1).map(len)
    next(sizes)
    draft.replace(path)
    with pytest.raises(InputError, match=r"long\.mrg: this file changed while it was read"):
        list(sizes)


@pytest.mark.parametrize("suffix", [".gz", ".BZ2", ".xz"])
def test_compressed_files(small_shards, tmp_path, suffix):
    path, text = tmp_path / f"x.txt{suffix}", treebank(3, 100)
    packed = {".gz": gzip, ".BZ2": bz2, ".xz": lzma}[suffix].compress(text.encode())
    path.write_bytes(packed)
    assert streamed(path) == sentences_of(read_text(text, name=str(path)))
    path.write_bytes(packed[:-40])
    with pytest.raises(InputError, match="cannot be decompressed"):
        streamed(path)


def test_a_compressed_pipe_is_named_as_such():
    packed = gzip.compress(TREE.encode())
    done = subprocess.run([*COMMAND, "-", "-e", "VP"], input=packed, capture_output=True)
    assert done.returncode == 2 and b"gunzip" in done.stderr


def test_limits_on_expansion_and_on_text_without_a_break(small_shards, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_FREE_BYTES", 10_000)
    (tmp_path / "x.mrg.xz").write_bytes(lzma.compress(TREE.encode() * 50_000))
    with pytest.raises(LimitError, match="expands"):
        streamed(tmp_path / "x.mrg.xz")
    monkeypatch.setattr(limits, "UNBROKEN_CHARS", 20_000)
    (tmp_path / "x.mrg").write_text(TREE + "(S " + "(NN a) " * 9000 + ")")
    with pytest.raises(LimitError, match=r"x\.mrg:2: no sentence ends"):
        streamed(tmp_path / "x.mrg")


def test_encodings(tmp_path):
    (tmp_path / "x.txt").write_bytes(TREE.encode("utf-16"))
    with pytest.raises(InputError, match="--encoding"):
        streamed(tmp_path)
    assert len(streamed(tmp_path, options=ReadOptions(encoding="utf-16"))) == 1
    for name in ("klingon", "zip"):
        with pytest.raises(InputError, match="no text encoding"):
            streamed(tmp_path, options=ReadOptions(encoding=name))


def test_a_folder_gives_its_corpus_files_in_order(run, tmp_path):
    (tmp_path / "odd [1] é").mkdir()
    (tmp_path / "odd [1] é" / "loop").symlink_to(tmp_path)
    wanted = ["B.MRG", "a.txt", "odd [1] é/wsj_0001", "readme.mrg"]
    for name in [*wanted, ".hidden.mrg", "README", "a.txt~", "old.bak"]:
        (tmp_path / name).write_text(TREE)
    (tmp_path / "notes.txt").write_text("These trees were checked twice.")
    (tmp_path / "photo.raw").write_bytes(bytes(range(256)))
    assert ShardStream([tmp_path]).files == [str(tmp_path / name) for name in wanted]
    done = run(tmp_path, "-e", "S", "--count")
    assert done.stdout == "4\n"
    assert "passed over" in done.stderr


def test_missing_paths_and_empty_folders_are_errors(run, tmp_path):
    (tmp_path / "README.md").write_text("Nothing yet.")
    for path, message in [(tmp_path, "no corpus files"), (tmp_path / "x.mrg", "No such file")]:
        done = run(path, "-e", "S")
        assert done.returncode == 2
        assert str(path) in done.stderr and message in done.stderr


def test_a_pipe_can_be_read_twice(small_shards, tmp_path):
    (tmp_path / "x").write_text(text := treebank(4, 100), "utf-8")
    with subprocess.Popen(["cat", tmp_path / "x"], stdout=subprocess.PIPE) as cat:
        stream = ShardStream([name := f"/dev/fd/{cat.stdout.fileno()}"])
        for _ in range(2):
            found = [row for rows in stream.map(sentences_of) for row in rows]
            assert found == sentences_of(read_text(text, name=name))


def test_a_pipe_is_not_copied_on_its_last_pass(small_shards, tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "COPIED_ANYWAY", 1000)
    (tmp_path / "x").write_text(treebank(4, 300), "utf-8")
    with subprocess.Popen(["cat", tmp_path / "x"], stdout=subprocess.PIPE) as cat:
        stream = ShardStream([f"/dev/fd/{cat.stdout.fileno()}"])
        assert sum(map(len, stream.map(sentences_of, last=True))) == 300
        with pytest.raises(InputError, match="cannot be read again"):
            list(stream.map(len))


def test_progress_rises_to_the_total(small_shards, tmp_path):
    for number, count in enumerate([3, 80, 5, 5]):
        (tmp_path / f"{number}.mrg").write_text(treebank(number, count), "utf-8")
    reports = []
    streamed(tmp_path, progress=lambda done, total: reports.append(done / total))
    assert len(reports) > 3 and reports == sorted(set(reports)) and reports[-1] == 1


def test_output_is_the_same_for_any_jobs_and_cache(run, large):
    search = [large, "-e", "MD < can ,,3 (SBAR < (DT < café))", "--to", "jsonl"]
    ways = [["--no-cache", "--jobs", 1], ["--jobs", 3], ["--jobs", 2]]
    outputs = {run(*search, *way, check=True).stdout for way in ways}
    assert len(outputs) == 1
    alone = run(large / "long.mrg", *search[1:], check=True).stdout
    piped = run("-", *search[1:], input=(large / "long.mrg").read_text("utf-8"), check=True).stdout
    assert outputs.pop().endswith(alone)
    assert piped == alone.replace(str(large / "long.mrg"), "-")


def test_results_come_before_the_input_ends_and_a_closed_pipe_ends_the_run():
    endless = f"import sys\nwhile True: sys.stdout.write({TREE * 1000!r})"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", endless], **pipes) as source:
        search = subprocess.Popen([*COMMAND, "-", "-e", "VP"], stdin=source.stdout, **pipes)
        try:
            assert b"can" in search.stdout.readline()
            search.stdout.close()
            assert search.wait(30) == 0
            assert search.stderr.read() == b""
        finally:
            search.kill()
            search.stderr.close()
            source.kill()


@on_linux
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_the_command(large, stop):
    command = [*COMMAND, large, "-e", "__", "--no-cache"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as search:
        search.stdout.readline()
        search.send_signal(stop)
        # The pipes close only when every worker has gone too.
        _, errors = search.communicate(timeout=30)
    assert b"Traceback" not in errors


def test_work_does_not_run_far_ahead(small_shards, tmp_path):
    (tmp_path / "x.mrg").write_text(treebank(6, 800), "utf-8")
    seen = []
    results = ShardStream([tmp_path], jobs=2, keep=True).map(lambda shard: seen.append(len(shard)))
    next(results)
    time.sleep(0.3)
    assert len(seen) <= 6
    assert len(list(results)) > 30
