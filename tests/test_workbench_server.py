"""The workbench's server: whom it answers, what it writes, and what it survives."""

import json
import random
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from serving import Workbench
from small_pack import RULES, write_pack

from vpematch import Corpus, Gold, LabelFile, VpematchError, files
from vpematch.workbench.material import Material
from vpematch.workbench.merging import merged

PLACE = {"file": "sample/mystery.mrg", "sentence": 1, "token": 9, "word": "who", "gold": {}}


@pytest.fixture(scope="module")
def read_only(tmp_path_factory):
    folder = tmp_path_factory.mktemp("read_only")
    (folder / "a.mrg").write_text(f"(S (A {'a' * 60}!) (B b))")
    with Workbench("a.mrg", "--timeout", 1, cwd=folder) as bench:
        yield bench
    assert [path.name for path in folder.iterdir()] == ["a.mrg"]


def test_a_foreign_host_or_origin_is_refused(read_only):
    own = f"127.0.0.1:{read_only.port}"
    assert read_only.request("/api/start", {}, Origin=f"http://{own}")[0] == 200
    assert read_only.request("/", Host=f"localhost:{read_only.port}")[0] == 200
    for host in ("other.example", f"127.0.0.1.other.example:{read_only.port}"):
        assert read_only.request("/", Host=host)[0] == 403
    for origin in ("http://other.example", "null", "http://127.0.0.1"):
        assert read_only.request("/api/start", {}, Origin=origin)[0] == 403


@pytest.mark.parametrize(
    ("path", "fields"),
    [("/", None), ("/static/main.js", None), ("/report.css", None), ("/api/start", {})],
)
def test_every_request_needs_the_token(read_only, path, fields):
    for wrong in ("", read_only.token[:-1], read_only.token + "0", "%C3%A9"):
        assert read_only.request(f"{path}?token={wrong}", fields, Authorization="")[0] == 403
        assert read_only.request(path, fields, Authorization=f"token {wrong}")[0] == 403
        assert "Set-Cookie" not in read_only.headers
    assert read_only.request(f"{path}?token={read_only.token}", fields, Authorization="")[0] == 200


def test_the_cookie_which_other_ports_are_sent_opens_no_data(read_only):
    read_only.request("/")
    cookie = read_only.headers["Set-Cookie"].partition(";")[0]
    assert read_only.token not in cookie
    assert read_only.request("/static/main.js", Authorization="", Cookie=cookie)[0] == 200
    assert read_only.request("/api/start", {}, Authorization="", Cookie=cookie)[0] == 403


def test_an_earlier_runs_address_is_refused_in_a_browser_that_has_the_new_one(read_only):
    read_only.request("/")
    cookie = read_only.headers["Set-Cookie"].partition(";")[0]
    assert read_only.request("/", Authorization="", Cookie=cookie)[0] == 200
    assert read_only.request("/?token=0123", Authorization="", Cookie=cookie)[0] == 403


@pytest.mark.parametrize("scheme", ["token", "Token", "Bearer"])
def test_a_script_may_send_the_token_as_it_would_to_jupyter(read_only, scheme):
    assert (
        read_only.request("/api/start", {}, Authorization=f"{scheme} {read_only.token}")[0] == 200
    )


def test_malformed_requests_are_refused(read_only):
    assert read_only.request("/api/start", {}, **{"Content-Type": "text/plain"})[0] == 415
    assert read_only.request("/api/close", {})[0] == 404
    assert read_only.request("/api/save", {"text": "", "replaces": "", "path": "x"})[0] == 400
    for fields in ({"ask": 3}, {"ask": {}, "number": 1.5}, {"ask": {"sample": "5"}}, [], "x"):
        assert read_only.request("/api/page", fields)[0] == 400


def test_nothing_is_written_unless_a_file_was_named(read_only):
    assert "--patterns" in read_only.call("save", text="", replaces="")["error"]
    assert "--gold" in read_only.call("label", **PLACE, label="yes")["error"]


def test_a_runaway_query_is_stopped_and_the_next_is_answered(read_only):
    runaway = {"text": "/^(a|aa)+\\1$/"}
    assert "stopped after 1 second" in read_only.call("page", ask=runaway)["error"]
    # On a loaded machine even this search may pass the timeout.
    assert any(read_only.call("page", ask={"text": "B"}).get("total") == 1 for _ in range(30))


def test_a_stop_counts_even_if_it_overtakes_its_search(read_only):
    read_only.call("stop", ticket="late")
    _, body = read_only.request("/api/page", {"ask": {"text": "B"}}, **{"X-Ticket": "late"})
    assert json.loads(body)["error"] == "stopped"


def test_a_taken_port_gets_a_message(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("serve", "--sample", "--port", taken.getsockname()[1])
    assert result.returncode == 2 and "--port" in result.stderr


def test_labels_join_a_spreadsheets_file_and_edits_made_elsewhere_are_kept(tmp_path):
    pack, gold = write_pack(tmp_path), tmp_path / "gold.csv"
    complete = tmp_path / "complete.tsv"
    complete.write_text("file\tsentence\ttoken\nkitchen\t13\t3\n")
    before = "# partial;;;;\nLabel;File;Note;Token;Sentence\nno;mystery;hm;4;2\n"
    gold.write_bytes(before.replace("\n", "\r\n").encode("utf-8-sig"))
    with Workbench("--sample", "--patterns", pack, "--gold", complete, "--gold", gold) as bench:
        status = bench.call("label", **PLACE, label="yes")["status"]
        assert status["labels"]["tally"] == {"yes": 2, "no": 1}
        assert gold.read_text() == before + "yes;mystery;;9;1\n"
        assert bench.call("next", text=RULES)["left"] == 32
        bench.call("undo")
        assert gold.read_text() == before
        pack.write_text(RULES + "# edited\n")
        assert "changed elsewhere" in bench.call("save", text="", replaces=RULES)["error"]
    assert pack.read_text().endswith("# edited\n")


def test_a_pack_can_be_started_from_nothing(tmp_path, run):
    with Workbench("--sample", "--patterns", "new", cwd=tmp_path) as bench:
        starter = bench.call("start")["pack"]["starter"]
        bench.call("save", text=starter, replaces=None)
    assert run("--sample", "--patterns", tmp_path / "new").returncode == 0


@pytest.mark.parametrize("seed", range(20))
def test_merging_keeps_what_either_side_wrote_and_drops_what_either_removed(seed):
    chance, base = random.Random(seed), [f"line {n}" for n in range(8)]

    def edited(side):
        lines = [line for line in base if chance.random() < 0.8]
        for n in range(3):
            lines.insert(chance.randint(0, len(lines)), f"{side} {n}")
        return lines

    theirs, ours = edited("theirs"), edited("ours")
    result = merged(*("\n".join(lines) for lines in (base, theirs, ours))).splitlines()
    for own, other in ((theirs, ours), (ours, theirs)):
        wanted = [line for line in own if line in other or line not in base]
        assert [line for line in result if line in own] == wanted


def test_undo_takes_a_whole_row_and_a_label_that_would_be_overruled_is_refused(tmp_path):
    first, last = tmp_path / "first.csv", tmp_path / "last.csv"
    head = "# partial\nfile,sentence,token,label,note\n"
    first.write_text(head + 'mystery,2,4,no,"two\nlines"\n# the end\n')
    last.write_text(head + "mystery,1,9,no,\n")
    labels = LabelFile(Corpus.sample(), first, last)
    assert labels.undo()["sentence"] == "2" and first.read_text() == head + "# the end\n"
    with pytest.raises(VpematchError, match="last.csv:3 labels this candidate"):
        labels.add("sample/mystery.mrg", 1, 9, "yes")


def test_two_workbenches_on_one_file_lose_no_label(tmp_path):
    gold = tmp_path / "gold.tsv"

    def label_all(bench, token):
        for sentence in range(1, 13):
            place = PLACE | {"sentence": sentence, "token": token, "word": ""}
            assert "error" not in bench.call("label", **place, label="no")

    options = "--sample", "--gold", gold
    with Workbench(*options) as one, Workbench(*options) as two, ThreadPoolExecutor() as threads:
        list(threads.map(label_all, (one, two), (1, 2)))
    assert len(Gold(gold).rows()) == 24 and list(tmp_path.iterdir()) == [gold]


def test_what_an_editor_saves_while_a_label_is_being_written_is_kept(tmp_path, monkeypatch):
    gold, head = tmp_path / "gold.tsv", "# partial\nfile\tsentence\ttoken\tlabel\n"
    gold.write_text(head)
    labels = LabelFile(Corpus.sample(), gold)
    # It counts the labels just after it has begun to read the file.
    monkeypatch.setattr(labels, "tally", lambda: gold.write_text(head + "mystery\t2\t4\tno\n"))
    with pytest.raises(VpematchError, match="not as it was a moment ago"):
        labels.add("sample/mystery.mrg", 1, 9, "yes")
    assert [row["sentence"] for row in Gold(gold).rows()] == [2]


def test_an_edited_corpus_is_read_again_and_takes_no_label_meant_for_the_old_one(tmp_path):
    trees, gold, tree = tmp_path / "a.mrg", tmp_path / "gold.tsv", "(S (N I) (MD can))\n"
    trees.write_text(tree)
    label = {"file": str(trees), "sentence": 1, "token": 2, "word": "can", "gold": {}}
    with Workbench(trees, "--gold", gold) as bench:
        old = bench.call("status")["corpus"]
        assert bench.call("page", ask={"text": "MD"})["total"] == 1
        trees.write_text("(S (N You) (MD can)\n" + tree)
        assert "a.mrg:1" in bench.call("page", ask={"text": "MD"})["error"]
        trees.write_text("(S (N You) (MD can))\n" + tree)
        assert "has changed" in bench.call("label", **label, label="yes", corpus=old)["error"]
        assert bench.call("page", ask={"text": "MD"})["total"] == 2 and not gold.exists()
        start = bench.call("start")
        bench.call("label", **label, label="yes", corpus=start["status"]["corpus"])
        trees.write_text("(S (N They) (MD must))\n" + tree)
        moved = bench.call("next", text="candidates modal\nrule modal\n match MD")["error"]
        assert "gold.tsv:3: token 2 in sentence 1" in moved and "'must', not 'can'" in moved
    assert start["sentences"] == 2 and len(Gold(gold).rows()) == 1


def test_a_corpus_that_changed_while_the_labels_were_faulty_is_read_once_they_are_mended(tmp_path):
    trees, gold = tmp_path / "a.mrg", tmp_path / "gold.tsv"
    trees.write_text("(S (N I))\n")
    material = Material(lambda: Corpus(trees, keep=True), [gold], [], 1)
    gold.write_text("no header")
    trees.write_text("(S (N I))\n" * 2)
    material.look()
    with pytest.raises(VpematchError, match="no header"):
        material.check()
    gold.unlink()
    material.check()
    assert material.about["sentences"] == 2


def test_an_empty_element_after_the_last_word_can_be_labelled_and_scored(tmp_path):
    (trees := tmp_path / "a.mrg").write_text("(S (N I) (MD can) (VP (-NONE- *?*)))")
    corpus, gold = Corpus(trees), tmp_path / "gold.tsv"
    labels, gaps = LabelFile(corpus, gold), corpus.search("VP")
    labels.add(str(trees), 1, 3, "no")
    assert [label.places for label in labels.of(gaps)] == [[0]]
    labels.undo()
    labels.add(str(trees), 1, 3, "yes", which=labels.which(gaps, 0))
    scores = corpus.score("candidates gap\nrule gap\n match VP", gold)
    assert "1 gold item, 1 candidate; 0 missed" in scores.render()


def test_a_label_is_saved_though_its_turn_never_comes_or_there_are_no_locks(tmp_path, monkeypatch):
    labels = LabelFile(Corpus.sample(), gold := tmp_path / "gold.tsv")
    monkeypatch.setattr(files, "TURN_SECONDS", 0.02)
    with files.revising(gold):
        labels.add("sample/mystery.mrg", 1, 9, "yes")
    monkeypatch.setitem(sys.modules, "fcntl", None)
    labels.add("sample/mystery.mrg", 2, 4, "no")
    assert labels.tally() == {"yes": 1, "no": 1}
