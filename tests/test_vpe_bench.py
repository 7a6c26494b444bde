"""The scripts that fetch the corpora and make gold from them."""

import csv
import filecmp
import io
import subprocess
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

import pytest
from conftest import needs

ROOT = Path(__file__).parent.parent


def script(name, *arguments):
    command = [sys.executable, "-m", f"bench.data.{name}", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", cwd=ROOT)


def read_rows(text):
    return list(csv.DictReader(text.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))


def upstream_files(data):
    """What each repository holds, by path, rebuilt from the corpora."""
    files = {}
    for source in read_rows((ROOT / "bench/data/sources.tsv").read_text()):
        target, path = data / source["target"], source["path"]
        if source["members"]:
            with zipfile.ZipFile(files.setdefault(path, io.BytesIO()), "a") as archive:
                for member in target.iterdir():
                    archive.write(member, f"{source['members'].rpartition('/')[0]}/{member.name}")
        else:
            files[path] = io.BytesIO(target.read_bytes())
    return {path: content.getvalue() for path, content in files.items()}


@pytest.fixture
def mirror(data):
    needs("pooch", "bench")
    files, asked = upstream_files(data), []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            content = files.get(unquote(self.path).split("/", 4)[4])
            self.send_response(404 if content is None else 200)
            self.end_headers()
            self.wfile.write(content or b"")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", files, asked
        server.shutdown()


def test_bos_and_spenaders_files_are_asked_for_where_they_are_published():
    sources = read_rows((ROOT / "bench/data/sources.tsv").read_text())
    paths = [source["path"] for source in sources if source["repository"] == "bos-spenader"]
    assert paths == [f"candc/src/data/vpe/wsj/{section}.ann" for section in ("00", "01")]


def test_fetching_gives_the_layout_and_asks_only_once(mirror, data, tmp_path):
    host, _, asked = mirror
    arguments = tmp_path, "--host", host, "--sets", "masc-test", "ewt-test", "wsj", "conll2000"
    result = script("fetch", *arguments)
    assert result.returncode == 0, result.stderr
    for folder in ("masc-test/trees", "ewt-test/trees", "ewt-test/tokens", "wsj/raw", "conll2000"):
        names = [path.name for path in (data / folder).iterdir()]
        assert filecmp.cmpfiles(data / folder, tmp_path / folder, names, False)[0] == names
    assert filecmp.cmp(data / "masc-test/vpe.tsv", tmp_path / "masc-test/vpe.tsv", False)
    for name in ("masc-test", "ewt-test"):
        ours = ROOT / "bench/data/labels" / name / "vpc-all.tsv"
        assert filecmp.cmp(ours, tmp_path / name / ours.name, False)
    for name in ("masc-test", "wsj"):
        for row in read_rows((tmp_path / name / "vpe.tsv").read_text("utf-8")):
            lines = (tmp_path / name / "tokens" / f"{row['file']}.txt").read_text("utf-8")
            words = lines.split("\n")[int(row["sentence"]) - 1].split(" ")
            assert words[int(row["token"]) - 1] == row["word"]
    asked.clear()
    assert script("fetch", *arguments).returncode == 0
    assert asked == []


@pytest.mark.parametrize("name", ["ewt-test", "conll2000"])
def test_a_changed_file_is_refused_and_not_kept(mirror, tmp_path, name):
    host, files, _ = mirror
    files["en_ewt-ud-test.conllu"] += b"\n"
    files["packages/corpora/conll2000.zip"] = files["packages/corpora/treebank.zip"]
    result = script("fetch", tmp_path, "--host", host, "--sets", name)
    assert result.returncode == 2
    assert "SHA256" in result.stderr
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_bos_and_spenader_offsets_become_gold(data):
    folders = (data / "wsj" / name for name in ("bos-spenader", "raw", "trees"))
    ours = read_rows(script("bos_spenader", *folders).stdout)
    theirs = read_rows((data / "wsj" / "vpe.tsv").read_text())
    assert len(ours) == len(theirs) == 50

    def triggers(rows):
        return sorted(tuple(row.values())[:6] for row in rows)

    assert triggers(ours) == triggers(theirs)
    # Only letters and digits are aligned, so a mark at an antecedent's edge is left out.
    assert sum(row in theirs for row in ours) >= 49


def test_offsets_that_fit_nothing_name_their_line(data, tmp_path):
    (tmp_path / "00.ann").write_text("\nwsj_0001 9000 9002 1 5 do vp x y\n")
    result = script("bos_spenader", tmp_path, data / "wsj" / "raw", data / "wsj" / "trees")
    assert result.returncode == 2
    assert "00.ann:2" in result.stderr


def test_the_script_that_refits_every_model_starts():
    command = [sys.executable, "-m", "bench.refit", "--help"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=ROOT)
    assert done.returncode == 0, done.stderr


def test_the_written_passages_are_read_as_marked(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from bench.data.passages import read_passage

    sentences = []
    rows = list(read_passage('"We [row well], don\'t^t we?" I cannot^.', sentences))
    assert sentences[1] == ["I", "can", "not", "."]
    assert rows == [(1, 6, "do", "yes", "tag", 1, 3, 4), (2, 2, "can", "yes", "vpe", 1, 3, 4)]
