"""Models and pattern files that were made on an earlier release's bundled files keep working.

Version 0.1.0 fitted the models in `editions/` on `stories.mrg`, which was model-labelled by its
bundled packs, and gave the results beside them.
"""

import json
import re
import shutil
from hashlib import sha256
from pathlib import Path

import pytest

import vpematch
from vpematch.language import editions
from vpematch.language.imports import read_source
from vpematch.language.parser import parse_file
from vpematch.language.syntax import Definition
from vpematch.resources import PATTERNS

HERE = Path(__file__).parent / "editions"
STORIES = HERE / "stories.mrg"
PACKS = {"vpe": "vpe", "vpc": "vpc", "own": HERE / "own.vpm"}
DIGESTS = {1: "2484ceb228b657c1"}
"""Of each earlier edition, which must never change."""


def assert_as_released(jsonl, name):
    expected = map(json.loads, (HERE / f"{name}.jsonl").read_text("utf-8").splitlines())
    for line, stored in zip(jsonl.splitlines(), expected, strict=True):
        assert {key: json.loads(line)[key] for key in stored} == stored


def found(pack, **options):
    return vpematch.load(pack, **options)(vpematch.Corpus(STORIES)).render("jsonl")


@pytest.fixture
def bundled(tmp_path, monkeypatch):
    """A copy of the bundled files, for a later version to change."""
    shutil.copytree(PATTERNS, tmp_path / "bundled", ignore=shutil.ignore_patterns("*.model"))
    monkeypatch.setattr(editions, "PATTERNS", tmp_path / "bundled")
    editions.editions.cache_clear()
    yield tmp_path / "bundled"
    editions.editions.cache_clear()


def test_the_command_runs_a_model_that_was_fitted_for_a_bundled_pack(run):
    done = run(STORIES, "--patterns", "vpe", "--model", HERE / "vpe.model", "--to", "jsonl")
    assert_as_released(done.stdout, "vpe")


@pytest.mark.parametrize("name", PACKS)
def test_a_released_model_gives_its_results_also_once_it_is_saved_again(name, tmp_path):
    pack = vpematch.load(PACKS[name], model=HERE / f"{name}.model")
    assert_as_released(found(pack), name)
    pack.model.save(tmp_path / "again.model")
    assert_as_released(found(PACKS[name], model=tmp_path / "again.model"), name)


def test_a_pack_follows_whichever_model_it_is_given():
    today = vpematch.load("vpe")
    earlier = vpematch.load(today, model=HERE / "vpe.model")
    assert earlier.path == PATTERNS / "earlier/1/vpe/pack.vpm"
    assert vpematch.load(earlier, model=today.model).path == today.path == PATTERNS / "vpe/pack.vpm"
    with pytest.raises(vpematch.VpematchError, match="vpc.model: fitted for other rules"):
        vpematch.load(today, model=HERE / "vpc.model")


def test_a_users_own_edit_still_needs_a_new_fit():
    edited = (HERE / "own.vpm").read_text("utf-8").replace("so|too", "so")
    with pytest.raises(vpematch.VpematchError, match="fitted for other rules"):
        vpematch.load(edited, model=HERE / "own.model")


def test_a_model_fitted_today_outlasts_the_next_edition(bundled, tmp_path):
    (tmp_path / "gold.tsv").write_text(
        "file\tsentence\ttoken\n"
        + "".join(
            f"stories\t{m.sentence}\t{m.token}\n" for m in vpematch.Corpus(STORIES).run("vpe")
        )
    )
    pack, model = tmp_path / "mine.vpm", tmp_path / "mine.model"
    pack.write_text('import "vpe/nielsen.vpm"\ncandidates auxiliary\nverdict heuristic')
    labelled = vpematch.Corpus(STORIES).labelled(tmp_path / "gold.tsv")
    vpematch.fit(pack, labelled, folds=2, jobs=1, output=model)
    before = found(pack)
    shutil.copytree(bundled, kept := tmp_path / "kept", ignore=shutil.ignore_patterns("earlier"))
    kept.rename(bundled / f"earlier/{max(editions.editions())}")
    editions.editions.cache_clear()
    (bundled / "vpe/nielsen.vpm").write_text("rule auxiliary match MD\nrule heuristic match __")
    assert found(pack) == before
    assert list(vpematch.load(pack, rules_only=True).rules) == ["heuristic"]


@pytest.mark.parametrize(
    "later", [None, "rule other match MD", "let mine = X\nrule auxiliary match X"]
)
def test_a_file_outlasts_a_lost_import_a_lost_name_and_a_new_name_like_its_own(bundled, later):
    (bundled / "vpe/nielsen.vpm").unlink()
    if later:
        (bundled / "vpe/nielsen.vpm").write_text(later)
    text = f'import "vpe/nielsen.vpm"\nlet mine = MD\nrule r match %mine == %auxiliary # {later!r}'
    corpus = vpematch.Corpus(STORIES)
    assert len(corpus.run(text, rule="r")) == len(corpus.search("MD")) == 17


def test_a_lost_file_can_still_be_named_but_a_broken_bundled_one_is_an_error(bundled):
    (bundled / "vpc/paper.vpm").unlink()
    assert vpematch.find_packs("vpc/paper.vpm") == [bundled / "earlier/1/vpc/paper.vpm"]
    (bundled / "english.vpm").write_text("rule")
    with pytest.raises(vpematch.VpematchError, match="english.vpm:1"):
        vpematch.load(bundled / "vpe/pack.vpm")


def test_earlier_editions_are_not_packs():
    assert len(vpematch.find_packs(PATTERNS)) > len(vpematch.find_packs())
    assert not [path for path in vpematch.find_packs(PATTERNS) if "earlier" in path.parts[-4:]]


def test_every_release_has_left_its_edition_unchanged():
    """docs/architecture.md says how to add one."""
    headings = re.findall(
        "(?m)^## ", (Path(__file__).parents[1] / "CHANGELOG.md").read_text("utf-8")
    )
    assert list(editions.editions()) == list(range(len(headings), 0, -1))
    digests = {}
    for folder in (PATTERNS / "earlier").iterdir():
        files = {
            p.relative_to(folder).as_posix(): p.read_text("utf-8") for p in folder.rglob("*.*")
        }
        digests[int(folder.name)] = sha256(json.dumps(files, sort_keys=True).encode()).hexdigest()[
            :16
        ]
    assert digests == DIGESTS


def test_what_english_vpm_defines_keeps_its_meaning():
    """A file without a model gets today's edition, and the manual teaches this import."""

    def defined(folder):
        statements, _ = parse_file(read_source(folder / "english.vpm"))
        return {line for line in statements if isinstance(line, Definition)}

    assert all(defined(folder) <= defined(PATTERNS) for folder in editions.editions().values())


@pytest.mark.parametrize(
    "name", ["document", "sentence_id", "meta", "feat", "misc", "needs", "edit"]
)
def test_a_users_rule_keeps_a_name_that_the_language_may_gain(name):
    text = f"rule {name} match MD rule other match __ == %{name} where {name}"
    assert vpematch.Corpus(STORIES).run(text).counts() == {name: 17, "other": 17}
