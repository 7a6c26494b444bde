"""What users stored in each released format still opens, and gives what it gave."""

import ast
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import vpematch
from vpematch.language.term import Term

FORMATS = sorted((Path(__file__).parent / "stored").iterdir())


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_a_stored_pack_its_model_and_its_labels(folder, run):
    found = run("mystery.mrg", "--patterns", "pack.vpm", "--to", "jsonl", cwd=folder).stdout
    expected = (folder / "expected.jsonl").read_text("utf-8").splitlines()
    for line, stored in zip(found.splitlines(), map(json.loads, expected), strict=True):
        assert {name: json.loads(line)[name] for name in stored} == stored
    scores = vpematch.Corpus(folder / "mystery.mrg").score(folder, folder / "labels.tsv")
    assert scores.stages[0].gold == (folder / "labels.tsv").read_text("utf-8").count("yes")


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_a_stored_model_saved_in_the_current_format_scores_the_same(folder, tmp_path):
    corpus, pack = vpematch.Corpus(folder / "mystery.mrg"), vpematch.load(folder / "pack.vpm")
    pack.model.save(tmp_path / "new.model")
    assert (tmp_path / "new.model").read_text("utf-8").startswith('{"vpematch_model":2,')
    again = vpematch.load(folder / "pack.vpm", model=tmp_path / "new.model")
    assert again(corpus).render("jsonl") == pack(corpus).render("jsonl")


def test_renaming_the_syntax_classes_and_their_fields_breaks_no_stored_model(tmp_path, run):
    def descendants(kind):
        return [each for own in kind.__subclasses__() for each in (own, *descendants(own))]

    def renamed(value):
        if isinstance(value, list):
            return list(map(renamed, value))
        return f"{value}Renamed" if value in names else value

    vpematch.load("rule a match A")
    # `Sequence` is also imported from the standard library.
    names = {kind.__name__ for kind in descendants(Term)} - {"Sequence"}
    names |= {"negated", "by_label", "constraint", "skipping", "basic"}
    assert {"Relation", "Labels", "Call"} < names
    shutil.copytree(Path(vpematch.__file__).parent, tmp_path / "vpematch")
    for path in (tmp_path / "vpematch").rglob("*.py"):
        tree = ast.parse(path.read_text("utf-8"))
        for node in (node for node in ast.walk(tree) if not isinstance(node, ast.Constant)):
            for field, value in ast.iter_fields(node):
                setattr(node, field, renamed(value))
        path.write_text(ast.unparse(tree), "utf-8")
    probe = "import vpematch.language.patterns as p; p.RelationRenamed"
    subprocess.run([sys.executable, "-c", probe], cwd=tmp_path, check=True)
    done = run("check", *FORMATS, cwd=tmp_path)
    assert (done.returncode, done.stdout.count(", ok")) == (0, len(FORMATS)), done.stderr
