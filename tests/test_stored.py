"""What users stored in each released format still opens, and gives what it gave."""

import json
from pathlib import Path

import pytest

FORMATS = sorted((Path(__file__).parent / "stored").iterdir())


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_a_stored_pack_its_model_and_its_labels(folder, run):
    found = run("mystery.mrg", "--patterns", "pack.vpm", "--to", "jsonl", cwd=folder).stdout
    expected = (folder / "expected.jsonl").read_text("utf-8").splitlines()
    for line, stored in zip(found.splitlines(), map(json.loads, expected), strict=True):
        assert {name: json.loads(line)[name] for name in stored} == stored
    scored = run(
        "score", "mystery.mrg", "--patterns", "pack.vpm", "--gold", "labels.tsv", cwd=folder
    )
    assert f"{(folder / 'labels.tsv').read_text('utf-8').count('yes')} gold items" in scored.stdout
