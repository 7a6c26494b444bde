"""No command loses a file: what may be written, and how."""

import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from vpematch import Corpus, VpematchError
from vpematch.files import writing
from vpematch.resources import PATTERNS
from vpematch.workbench.project import PackFile

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a shell, links and modes")

TREES = "(S (NP (PRP I)) (VP (MD can)))\n(S (NP (PRP We)) (VP (MD may)))\n"
FILES = {
    "trees/a.mrg": TREES,
    "pack/pack.vpm": 'import "more.vpm"\ncandidates modal\nverdict ok\nthen "later.vpm"\n',
    "pack/more.vpm": 'words able from "able.txt"\nrule modal\n match MD\nrule ok\n match %able\n',
    "pack/able.txt": "can\n",
    "pack/later.vpm": 'words rare from "rare.txt"\ncandidates it\nrule it\n match __\nverdict 1\n',
    "pack/rare.txt": "",
    "gold.tsv": "file\tsentence\ttoken\na\t1\t2\n",
    "unused.vpm": "rule r\n match NP\n",
    "log": "earlier\n",
}
SEARCH = "vpematch trees -e MD --count"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


def shell(line):
    line = line.replace("vpematch", f"'{sys.executable}' -m vpematch")
    return subprocess.run(line, shell=True, capture_output=True, text=True, timeout=60)


def mode(name):
    return stat.S_IMODE(Path(name).stat().st_mode)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("vpematch trees --patterns pack --output pack/able.txt", "is an input"),
        ("vpematch trees --patterns pack --output pack/rare.txt", "is an input"),
        ("vpematch trees --patterns pack >> pack/more.vpm", "standard output is an input"),
        ("vpematch -e MD --output log < log --from brackets", "is an input"),
        (f"ln trees/a.mrg hard; {SEARCH} --output hard", "is an input"),
        (f"{SEARCH} --output /dev/stdout >> trees/a.mrg", "is an input"),
        (f"{SEARCH} --output unused.vpm", "not overwritten"),
        (f"{SEARCH} --output pack", "is a folder"),
        (f"chmod 444 log; {SEARCH} --output log", "read-only"),
        ("vpematch trees -e MD --to brackets --output trees/b.mrg", "would become part of"),
        ("vpematch fit trees --patterns pack --gold gold.tsv -o pack/rare.txt", "is an input"),
        ("vpematch fit trees --patterns pack --gold gold.tsv -o log", "is not a model"),
        ("vpematch score trees --patterns pack --gold gold.tsv >> gold.tsv", "is an input"),
        ("vpematch serve trees --port 0 --patterns pack --gold pack/rare.txt", "is an input"),
        ("vpematch serve trees --port 0 --patterns new.vpm --gold new.vpm", "is an input"),
    ],
)
def test_what_would_lose_a_file_is_refused(line, reason):
    done = shell(line)
    assert (done.returncode, reason in done.stderr) == (2, True), done.stderr
    assert {name: Path(name).read_text() for name in FILES} == FILES


def test_nothing_is_saved_beside_any_bundled_file_unasked():
    variant = Path("linked", "no-lists.vpm")
    Path("linked").symlink_to(PATTERNS / "vpc")
    done = shell(f"vpematch fit trees --gold gold.tsv --patterns '{variant}'")
    assert (done.returncode, "-o MODEL" in done.stderr) == (2, True), done.stderr
    assert not PackFile.named(str(variant)).writable


def test_a_model_under_any_name_is_an_input():
    model = Path(__file__).parents[1] / "patterns/vpc/pack.model"
    Path("weights").write_bytes(model.read_bytes())
    with pytest.raises(VpematchError, match="is an input"):
        Corpus("trees").run("vpc", model="weights").save("weights")


def test_the_shell_may_make_the_output_in_the_folder_that_is_searched():
    assert shell(f"{SEARCH} > trees/count.txt").returncode == 0
    assert Path("trees/count.txt").read_text() == "2\n"


@pytest.mark.parametrize(
    "output", ["/dev/stdout", "/dev/fd/3 3>&1", "link", "/dev/stderr 2>&1", "/dev/fd/../fd/1"]
)
def test_a_descriptor_is_written_through(output):
    Path("link").symlink_to("/dev/stdout")
    shell(f"(echo before; {SEARCH} --output {output}; echo after) > new")
    assert Path("new").read_text() == "before\n2\nafter\n"
    shell(f"({SEARCH} --output {output}) >> log")
    assert Path("log").read_text() == "earlier\n2\n"


def test_a_fifo_is_written_through():
    os.mkfifo("fifo")
    assert shell(f"{SEARCH} --output fifo & cat fifo; wait").stdout == "2\n"
    assert Path("fifo").is_fifo()


@pytest.mark.parametrize("permissions", [0o600, 0o640, 0o666])
def test_a_file_keeps_its_mode_and_links_and_its_draft_is_private(permissions):
    Path("log").chmod(permissions)
    Path("link").symlink_to("log")
    with writing("link") as stream:
        stream.write(b"new")
        assert [mode(draft) for draft in Path().glob(".*")] == [0o600]
        assert Path("log").read_text() == FILES["log"]
    assert (Path("log").read_text(), mode("log")) == ("new", permissions)
    assert Path("link").is_symlink()


def test_a_name_may_be_as_long_as_the_system_allows():
    assert Corpus("trees").search("MD").save("n" * 255) == 2


@pytest.mark.parametrize("cache", [True, False])
@pytest.mark.parametrize("to", ["conllu", "iob"])
def test_parse_keeps_a_corrected_file_and_saves_the_others(to, cache):
    def parse():
        return Corpus("trees", cache=cache).parse("out", to=to)

    (saved,) = parse()
    assert parse() == [saved] == [Path(f"out/a.{to}")]
    saved.write_text(corrected := saved.read_text().replace("MD", "VB"))
    Path("trees/b.mrg").write_text(TREES)
    with pytest.raises(VpematchError, match=f"not overwritten.*\n  {saved}$"):
        parse()
    assert saved.read_text() == corrected
    assert Corpus(f"out/b.{to}").search("MD").count() == 2


def test_parse_brings_its_own_untouched_file_up_to_date():
    assert shell("vpematch parse trees -o out").returncode == 0
    Path("trees/a.mrg").write_text(TREES * 2)
    assert shell("vpematch parse trees -o out").returncode == 0
    assert Corpus("out").search("MD").count() == 4
