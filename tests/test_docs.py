"""The manual's examples, run page by page in an empty folder."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import needs

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?(?: needs="([\w ]+)")?\n(.*?)^```$', re.M | re.S)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_commands(text):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for example in re.split(r"^\$ ", text, flags=re.M)[1:]:
        command, expected = re.match(r"((?:.*\\\n)*.*\n)((?s:.*))", example).groups()
        done = subprocess.run(
            ["bash", "-c", command],
            capture_output=True,
            encoding="utf-8",
            stdin=subprocess.DEVNULL,
            env={**os.environ, "PATH": path, "COLUMNS": "100"},
        )
        assert done.returncode in (0, 1) or "2>&1" in command, command + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        same = doctest.OutputChecker().check_output(expected, done.stdout, FLAGS)
        assert same, f"$ {command}{done.stdout}\nThe manual has:\n{expected}"


def run_python(text, page, names):
    test = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
    report = []
    result = doctest.DocTestRunner(optionflags=FLAGS).run(
        test, out=report.append, clear_globs=False
    )
    assert not result.failed, "".join(report)
    names.update(test.globs)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if re.search("^```(console|pycon|vpm)", page.read_text("utf-8"), re.M)],
    ids=lambda page: page.name,
)
def test_examples(page, tmp_path, monkeypatch, run):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, title, modules, text in BLOCK.findall(page.read_text("utf-8")):
        for module in modules.split():
            needs(module, "text")
        file = Path(title or "example.vpm")
        if title or language == "vpm":
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, "utf-8")
        if language == "vpm":
            checked = run("check", file)
            assert checked.returncode == 0, text + checked.stdout + checked.stderr
        elif language == "console":
            run_commands(text)
        elif language == "pycon":
            run_python(text, page, names)


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", text):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
