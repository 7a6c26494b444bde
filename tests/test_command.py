"""The command as scripts and people meet it: statuses, streams, messages and files."""

import json
import math
import os
import signal
import subprocess
import sys
import time

import pytest
from small_pack import write_gold, write_pack

COMMAND = [sys.executable, "-m", "vpematch"]
TREES = "(S (NP-SBJ (PRP I)) (VP (MD can) (VP (VB swim))))\n(S (NP-SBJ (NNP Zoë)) (VP (MD will)))\n"
RULES = (
    "rule modal\n match MD\nrule verb\n match VB=v\n emit v.word\nrule never\n match MD < swim\n"
)


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.mrg").write_text(TREES, encoding="utf-8")
    (tmp_path / "a.vpm").write_text(RULES)
    return tmp_path


def test_status_says_whether_anything_was_found(run, here):
    found, nothing = run("a.mrg", "-e", "MD"), run("search", "a.mrg", "-e", "MD < swim", "--count")
    assert (found.returncode, found.stderr) == (0, "")
    assert found.stdout == "a.mrg:1: I **can** swim\na.mrg:2: Zoë **will**\n"
    assert (nothing.returncode, nothing.stdout) == (1, "0\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.mrg", "nothing to look for"),
        ("absent.mrg -e MD", "absent.mrg: No such file"),
        ("a.mrg -e MD<", "MD<\n       ^\nhint:"),
        ("a.mrg -e MD -e VB", "-e takes one pattern"),
        ("a.mrg -e MD --threshold 0", "--threshold goes with --patterns"),
        ("a.mrg -e MD --count --to trees", "cannot be written as trees"),
        ("a.mrg -e MD --count-by x.word", "called `x`"),
        ("a.mrg -e MD --jobs 0", "not a whole number above 0"),
        ("a.mrg --patterns a.vpm --rule modle", "no rule called modle; try modal"),
        ("a.mrg --patterns a.vpm --model m", "not to plain rules"),
        ("a.mrg --patterns a.vpm --types", "groups its matches"),
        ("a.mrg --patterns a.vpm --why 1", "`candidates` line"),
        ("a.mrg -e MD --output ./a.mrg", "is an input"),
        ("a.mrg --patterns a.vpm --output a.vpm", "is an input"),
        ("parse a.mrg -o -", "standard output"),
        ("a.mrg -e MD --output absent/out", "no such folder"),
    ],
)
def test_mistakes_get_a_message_and_status_2(run, here, arguments, message):
    result = run(*arguments.split())
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr and "Traceback" not in result.stderr
    assert (here / "a.mrg").read_text(encoding="utf-8") == TREES


def test_a_file_of_rules_is_counted_by_rule_and_printed_in_corpus_order(run, here):
    assert run("a.mrg", "--patterns", "a.vpm", "--count").stdout == "modal\t2\nverb\t1\nnever\t0\n"
    assert run("a.mrg", "--patterns", "a.vpm").stdout.splitlines() == [
        "a.mrg:1: I **can** swim\tmodal",
        "a.mrg:1: I can **swim**\tverb v.word=swim",
        "a.mrg:2: Zoë **will**\tmodal",
    ]
    table = run("a.mrg", "--patterns", "a.vpm", "--count-by", "rule", "--count-by", "v.word")
    assert table.stdout == "modal\t\t2\nverb\tswim\t1\n"


def test_a_rule_that_two_files_of_a_folder_share_is_counted_once(run, here):
    (here / "b.vpm").write_text('import "a.vpm"\nrule name\n match NNP\n')
    (here / "c.vpm").write_text("words only = { these }\n")
    counts = run("a.mrg", "--patterns", ".", "--count").stdout
    assert counts == "modal\t2\nverb\t1\nnever\t0\nname\t1\n"


def test_a_label_that_is_nowhere_gets_a_note(run, here):
    result = run("a.mrg", "-e", "S [< NP | < vp]")
    assert (result.returncode, result.stdout) == (1, "")
    assert "label NP occurs nowhere in the corpus; @NP matches NP-SBJ" in result.stderr
    assert "label vp occurs nowhere in the corpus; near it are VP" in result.stderr


def test_standard_input_a_hyphened_pattern_and_an_ascii_locale(run):
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = run("-e", "-NONE-", input="(S (NNP Zoë) (-NONE- *) (. .))", env=ascii_only)
    assert result.stdout.endswith(":1: Zoë **∅** .\n")


def test_a_hyphen_is_standard_output(run, here):
    assert run("a.mrg", "-e", "VB", "--to", "brackets", "--output", "-").stdout == "(VB swim)\n"
    assert not (here / "-").exists()


def test_a_failed_run_leaves_the_old_output(run, here):
    assert run("a.mrg", "-e", "VB", "--to", "brackets", "--output", "out").stdout == ""
    (here / "bad.mrg").write_text("(S (VB go)")
    assert run("a.mrg", "bad.mrg", "-e", "MD", "--output", "out").returncode == 2
    assert (here / "out").read_text() == "(VB swim)\n"
    assert sorted(path.name for path in here.iterdir()) == ["a.mrg", "a.vpm", "bad.mrg", "out"]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and terminals")
class TestProcess:
    def start(self, here):
        (here / "big.mrg").write_text(TREES * 20_000, encoding="utf-8")
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen([*COMMAND, "big.mrg", "-e", "__"], **pipes)
        process.stdout.readline()
        return process

    def test_a_closed_pipe_is_no_error(self, here):
        with self.start(here) as process:
            process.stdout.close()
            assert (process.wait(30), process.stderr.read()) == (0, b"")

    @pytest.mark.parametrize(("closed", "printed"), [(1, b""), (2, b"1\n")])
    def test_a_stream_may_be_closed_from_the_start(self, closed, printed):
        search = [*COMMAND, "--sample", "-e", "must|NOWHERE", "--count"]
        done = subprocess.run(["sh", "-c", f'"$@" {closed}>&-', "-", *search], capture_output=True)
        assert (done.returncode, done.stdout) == (0, printed)

    def test_ctrl_c_ends_it_quietly(self, here):
        process = self.start(here)
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=30)[1], process.returncode) == (b"", 130)

    def test_a_terminal_gets_colour_unless_it_is_refused(self, here, on_terminal):
        assert "I \x1b[1;31mcan\x1b[m swim" in on_terminal("a.mrg", "-e", "MD")
        assert "\x1b" not in on_terminal("a.mrg", "-e", "MD", NO_COLOR="1")

    @pytest.mark.parametrize("to", ["conllu", "iob"])
    def test_control_characters_do_not_reach_a_terminal(self, here, on_terminal, to):
        (here / "a.conllu").write_text("1\tgo\x1b[2J\tgo\tVERB\tVB\t_\t0\troot\t_\t_\n\n")
        shown = on_terminal("a.conllu", "-e", "VB", "--to", to)
        assert "go\\u001b[2J" in shown and "\x1b" not in shown


def test_long_work_shows_a_bar_that_gives_way_to_messages(monkeypatch, capsys):
    from vpematch.cli import terminal

    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    terminal.Progress.hide()
    terminal.Progress()(1, 4)
    assert capsys.readouterr().err == ""
    later = time.monotonic() + 2
    monkeypatch.setattr(terminal.time, "monotonic", lambda: later)
    terminal.Progress()(1, 4)
    terminal.note("done")
    shown = capsys.readouterr().err
    assert "25%" in shown and shown.endswith("vpematch: note: done\n")


def test_a_small_search_imports_nothing_heavy(here):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "a.mrg", "-e", "MD"]
    lines = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    imported = {line.split("|")[-1].strip() for line in lines}
    assert "numpy" in imported
    assert not imported & {"nltk", "rich", "lightgbm", "flask", "svgling", "spacy"}


@pytest.mark.parametrize("verb", ["search", "check", "fit", "score", "parse", "serve", "cache"])
def test_help_has_examples(run, verb):
    result = run(verb, "--help")
    assert result.returncode == 0 and "  vpematch " in result.stdout.partition("examples:")[2]


def test_explain_gives_each_step_with_its_sizes(run, here):
    lines = run("a.mrg", "-e", "VP < MD", "--explain").stdout.splitlines()
    assert lines[1].endswith("rule pattern")
    assert [line.split()[1] for line in lines if line.endswith("MD")][0] == "2"


def test_check_tells_a_miss_from_a_false_hit(run, here):
    (here / "b.vpm").write_text(
        "rule modal\n match MD\n yes (MD can)\n yes (VB go)\n no (MD may)\nrule twin\n match MD\n"
    )
    result = run("check", "b.vpm")
    assert result.returncode == 1 and "twin is the same as modal" in result.stderr
    assert result.stdout.splitlines() == [
        "b.vpm:4: modal misses its `yes` example",
        "b.vpm:5: modal falsely hits its `no` example",
        "b: 2 rules, 3 examples, 2 failed",
    ]


def test_check_tries_a_packs_rules_on_its_candidates(run, here):
    (here / "b.vpm").write_text(
        "candidates modal\nrule modal\n match MD\nrule final\n match __ !. __\n"
        " yes (VP (MD can))\n no (VP (MD can) (VB go))\nverdict final\n"
    )
    assert run("check", "b.vpm").stdout == "b: 2 rules, 2 examples, ok\n"


def test_the_bundled_packs_pass_check_and_run_on_the_sample(run):
    assert run("check").returncode == 0
    lines = run("--sample", "--patterns").stdout
    assert "her brother **does** [bake her own bread] too" in lines
    assert "**does** n't [need more salt] it" in lines
    assert "She looked **up** the recipe" in lines and "ran **up** the stairs" not in lines


def test_why_accounts_for_the_score_of_accepted_and_rejected_candidates(run, here):
    pack = ["--sample", "--patterns", write_pack(here)]
    assert (
        "rejected by the verdict\n  fired: no_clause\n" in run(*pack, "--why", "mystery:20").stdout
    )
    assert run("fit", *pack, "--gold", write_gold(here)).returncode == 0
    lines = run(*pack, "--why", "20", "--to", "jsonl").stdout
    lines += run(*pack, "--why", "mystery.mrg:21", "--to", "jsonl").stdout
    candidates = list(map(json.loads, lines.splitlines()))
    assert [(c["text"], c["accepted"]) for c in candidates] == [("why", True), ("Who", False)]
    for candidate in candidates:
        odds = candidate["base"] + sum(reason["contribution"] for reason in candidate["reasons"])
        assert 1 / (1 + math.exp(-odds)) == pytest.approx(candidate["score"], abs=1e-3)
    assert "++ no_clause = true" in run(*pack, "--why", "mystery:20").stdout
    assert "has no sentence 99" in run(*pack, "--why", "99").stderr
    assert run(*pack, "--why", "kitchen:1").returncode == 1


def test_a_pattern_in_another_script_under_an_ascii_locale(run, tmp_path):
    (tmp_path / "zh.mrg").write_text("(IP (NP (NN 中国)) (VP (VV 发展)))", "utf-8")
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = run(tmp_path / "zh.mrg", "-e", "NN < 中国", "--count-by", "text", env=ascii_only)
    assert done.stdout == "中国\t1\n"


def test_running_a_pack_does_not_import_lightgbm():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "--sample", "--patterns", "vpe"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "vpematch.learn.ensemble" in done.stderr and "lightgbm" not in done.stderr
