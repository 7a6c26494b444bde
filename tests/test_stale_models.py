"""An edit to a pack either leaves its model's results as they were, or refuses the model."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import vpematch
from vpematch.corpus import tables
from vpematch.language.fingerprints import fingerprints
from vpematch.language.load import load_file, load_text
from vpematch.learn.stages import as_fitted

STORED = Path(__file__).parent / "stored"
BOTH_FORMATS = pytest.mark.parametrize("stored", ["1-stages", "2"])


def copy(tmp_path, stored="2"):
    return Path(shutil.copytree(STORED / stored, tmp_path / "pack"))


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def results(folder):
    found = vpematch.load(folder)(vpematch.Corpus(folder / "mystery.mrg"))
    return found.render("jsonl"), found.types()


def refusal(folder):
    with pytest.raises(vpematch.VpematchError, match="vpematch fit CORPUS") as raised:
        vpematch.load(folder)
    assert vpematch.check(folder)[0].failures == [str(raised.value)]
    return str(raised.value)


@BOTH_FORMATS
@pytest.mark.parametrize(
    "names",
    [{"asker": "subject"}, {"types": "kinds"}, {"asker": "types", "types": "asker"}],
    ids=["a later stage", "a group stage", "two swapped"],
)
def test_a_renamed_stage_keeps_its_model(tmp_path, stored, names):
    folder = copy(tmp_path, stored)
    before = results(folder)
    texts = {new: (folder / f"{old}.vpm").read_text() for old, new in names.items()}
    for old, new in names.items():
        (folder / f"{old}.vpm").unlink()
        edit(folder / "pack.vpm", f'then "{old}.vpm"', f'then  "{new}.vpm"')
    for new, text in texts.items():
        (folder / f"{new}.vpm").write_text(text)
    assert results(folder) == before


@BOTH_FORMATS
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('then "asker.vpm"\nthen "types.vpm"', 'then "types.vpm"\nthen "asker.vpm"'),
        ("commas", "pauses"),
        ("_gap", "_hole"),
        ("$++ (", "$..\n  # A comment.\n  ("),
        ("know wonder", "WONDER know"),
        ("set trees = 8", "set trees = 80"),
        ("  yes (SBAR (WHNP (WP who)))\n", ""),
    ],
)
def test_an_edit_that_changes_no_value_keeps_the_model(tmp_path, stored, old, new):
    folder = copy(tmp_path, stored)
    before = results(folder)
    edit(folder / "pack.vpm", old, new)
    assert results(folder) == before


@BOTH_FORMATS
def test_a_stage_of_the_model_that_nothing_claims_is_refused(tmp_path, stored):
    folder = copy(tmp_path, stored)
    edit(folder / "pack.vpm", 'then "asker.vpm"', "")
    assert "asker.vpm, but no stage" in refusal(folder)
    edit(folder / "asker.vpm", "subject.width", "subject.depth")
    (folder / "asker.vpm").rename(folder / "other.vpm")
    edit(folder / "pack.vpm", 'then "types.vpm"', 'then "types.vpm" then "other.vpm"')
    assert "asker.vpm, but no stage" in refusal(folder)


@BOTH_FORMATS
def test_a_model_is_not_given_to_one_of_two_equal_stages_by_chance(tmp_path, stored):
    folder = copy(tmp_path, stored)
    for name in "ab":
        shutil.copy(folder / "asker.vpm", folder / f"{name}.vpm")
    edit(folder / "pack.vpm", 'then "asker.vpm"', 'then "a.vpm" then "b.vpm"')
    assert "more than one stage" in refusal(folder)


@pytest.mark.parametrize("stored", ["1", "1-stages", "2"])
def test_the_model_of_another_pack_is_refused(stored):
    with pytest.raises(vpematch.VpematchError, match="fitted for other rules"):
        vpematch.load("vpe", model=STORED / stored / "pack.model")


def test_a_model_without_a_first_stage_is_refused():
    model = vpematch.load(STORED / "2").model
    with pytest.raises(vpematch.VpematchError, match="no first stage"):
        vpematch.load(STORED / "2", model=replace(model, stages={}))


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("pack.vpm", "verdict no_clause and", "verdict no_clause or", "`verdict` has changed"),
        ("pack.vpm", "verdict no_clause and final", "", "`verdict` has changed"),
        ("pack.vpm", "vote = 0.5", "vote = 2", "`set verdict_vote` has changed"),
        ("pack.vpm", "set verdict_vote = 0.5", "", "`set verdict_vote` is gone"),
        ("pack.vpm", "threshold = 0.6", "threshold = 0.9", "`set threshold` has changed"),
        ("pack.vpm", '"bare" if', '"naked" if', "`earlier report shape` has changed"),
        ("pack.vpm", "upto 2", "upto 3", "(`rule final` has changed, `verdict` has changed)"),
        ("pack.vpm", "1 if before", "2 if before", "(`emit earlier of governed` has changed)"),
        ("pack.vpm", "{ who why }", "{ who }", "(`feature known` has changed)"),
        ("pack.vpm", '"find"', "", "`rule governed` has changed"),
        ("pack.vpm", "needs tagged", "", "(`rule tagged` is new)"),
        ("wh.txt", "why", "whither", "`candidates` has changed"),
        ("asker.vpm", "match /^N/", "match /^V/", "(`tally noun` has changed)"),
        ("asker.vpm", 'gold place = "late"', 'gold place = "early"', "(`gold place` has changed)"),
        ("asker.vpm", "set trees", "set verdict_vote = 1 set trees", "`set verdict_vote` is new"),
        ("types.vpm", "wh = word", "wh = tag", "(`group wh` has changed)"),
    ],
)
def test_the_refusal_says_what_has_changed(tmp_path, file, old, new, said):
    folder = copy(tmp_path)
    edit(folder / file, old, new)
    assert said in refusal(folder)


def test_the_command_fails_check_and_refuses_to_search(tmp_path, run):
    folder = copy(tmp_path)
    edit(folder / "pack.vpm", "verdict no_clause and", "verdict no_clause or")
    assert run("check", ".", cwd=folder).returncode == 1
    assert run("mystery.mrg", "--patterns", ".", cwd=folder).returncode == 2
    assert run("mystery.mrg", "--patterns", ".", "--rules-only", cwd=folder).returncode == 0


FIRST = """rule a match A=x candidates a rule b match B verdict b
    report plain = x.width, unread = 1, judged = accepted then "one.vpm" then "two.vpm" """
ONE = "rule c match __ < C=y candidates c verdict y.width report chosen = y.width"


@pytest.mark.parametrize(
    ("reads", "old", "new", "matters"),
    [
        ("plain", "unread = 1", "unread = 2", False),
        ("plain", "verdict b", "verdict not b", False),
        ("plain", "verdict y.width", "verdict 1", False),
        ("plain", "plain = x.width", "plain = x.depth", True),
        ("plain", "A=x", "AA=x", True),
        ("score", "verdict b", "verdict not b", True),
        ("judged", "match B", "match BB", True),
        ("chosen", "chosen = y.width", "chosen = plain", True),
        ("chosen", "C=y", "CC=y", True),
        ("chosen", "verdict y.width", "verdict 1", True),
    ],
)
def test_a_later_stage_depends_on_just_what_it_reads(tmp_path, reads, old, new, matters):
    def last_stage(first, one):
        (tmp_path / "one.vpm").write_text(one)
        (tmp_path / "two.vpm").write_text(f"rule d match __ candidates d feature f = {reads}")
        return fingerprints(load_text(first, folder=tmp_path).stages[1])

    assert old in FIRST + ONE
    edited = last_stage(FIRST.replace(old, new), ONE.replace(old, new))
    assert (edited != last_stage(FIRST, ONE)) == matters


@pytest.mark.parametrize(
    ("lines", "read"),
    [
        ("match %word(a) < %tag(B) emit text, this[1].label, first", ""),
        ("match A <<# B", "heads"),
        ("match A emit this[0]", "heads"),
        ("match A where tag ~ /B/", "heads"),
        ("match A .{ %lemma(be) }", "lemmas"),
        ("match A emit shared(this, parent)", "lemmas"),
        ("match A emit lemma", "heads lemmas"),
        ("match %_inner rule _inner view chunks match NP", "chunks"),
    ],
)
def test_a_table_counts_only_where_a_column_reads_it(lines, read):
    parts = fingerprints(load_text(f"rule c match __ candidates c rule a {lines}"))
    assert sorted(part[9:] for part in parts if part.startswith("table of ")) == read.split()


@pytest.mark.parametrize(
    ("table", "old", "new"),
    [
        ("heads.txt", "S: left TO IN", "S: left IN TO"),
        ("lemmas.toml", "[forms", "[forms.XX]\nx = 'y'\n[forms"),
        ("chunks.toml", '"NAC", ', ""),
    ],
)
def test_a_table_counts_by_its_content_and_not_its_comments(tmp_path, monkeypatch, table, old, new):
    def opened():
        tables.load_table.cache_clear()
        tables.head_rules.cache_clear()
        return as_fitted(STORED / "2/pack.model", load_file(STORED / "2/pack.vpm"))[1]

    text = (tables.GRAMMARS / table).read_text("utf-8")
    shutil.copytree(tables.GRAMMARS, tmp_path, dirs_exist_ok=True)
    try:
        monkeypatch.setattr(tables, "GRAMMARS", tmp_path)
        (tmp_path / table).write_text(f"# A comment.\n\n{text}", "utf-8")
        assert len(opened().stages) == 3
        (tmp_path / table).write_text(text.replace(old, new, 1), "utf-8")
        with pytest.raises(vpematch.VpematchError, match=f"`table of {Path(table).stem}` has"):
            opened()
    finally:
        monkeypatch.undo()
        opened()


def test_two_stages_cannot_tally_different_things_under_one_name(tmp_path):
    folder = copy(tmp_path)
    edit(folder / "types.vpm", "set trees", "rule noun match /^V/ emit word tally noun set trees")
    with pytest.raises(vpematch.VpematchError, match=r"types.vpm:4: .* also called noun"):
        vpematch.load(folder, rules_only=True)
