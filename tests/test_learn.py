"""Fitting and scoring, on a made-up corpus whose right answers are known."""

import json
import pickle
import random
import zlib
from dataclasses import replace

import numpy as np
import pytest

import vpematch
from vpematch import fit, load, score
from vpematch.errors import InputError, PatternError
from vpematch.language.load import load_text
from vpematch.learn.judge import Judge
from vpematch.learn.model import Model
from vpematch.learn.tables import best_rivals

# A bell rings if it is brass and no hush follows. Its ringer is the king, wherever he stands.
PACK = """\
candidates bell
rule bell
  match BELL $ PERSON=ringer
rule brass
  match __ < brass
rule hushed
  match __ $ HUSH
feature ringer.word
verdict brass
gold ringer = ringer.token
then "loud.vpm"
then "echo.vpm"
"""
LOUD = """\
candidates same
rule same
  match __
rule hall
  match __ $ HALL
gold volume = "loud"
report volume = "loud" if accepted else "soft"
"""
ECHO = """\
candidates place
rule place
  match __ $ PLACE=place
feature place.first.word
verdict 1
gold echo = span(place, place)
report echo = span(place, place)
"""
HEADER = "file sentence token word label ringer volume echo_sentence echo_token echo_end"


def write_world(folder, documents=6, sentences=40):
    chance, rows = random.Random(1), [HEADER.split()]
    (folder / "trees").mkdir()
    for name in (f"doc{n}" for n in range(documents)):
        lines = []
        for number in range(1, sentences + 1):
            metal, people = chance.choice(["brass", "tin"]), chance.sample(["king", "cook"], 2)
            hush, hall = chance.random() < 0.3, chance.random() < 0.5
            lines.append(
                f"(S (PERSON {people[0]}) (PERSON {people[1]}) (BELL {metal})"
                " (PLACE (W flat) (W field)) (PLACE (W deep) (W cave))"
                f"{' (HUSH hush)' * hush}{' (HALL hall)' * hall})\n"
            )
            if metal == "brass" and not hush:
                ringer, volume = people.index("king") + 1, "loud" if hall else "soft"
                rows.append([name, number, 3, metal, "yes", ringer, volume, number, 6, 7])
        (folder / "trees" / f"{name}.mrg").write_text("".join(lines))
    for name, text in {"pack": PACK, "loud": LOUD, "echo": ECHO}.items():
        (folder / f"{name}.vpm").write_text(text)
    write_rows(folder / "gold.tsv", rows)
    return rows


def write_rows(path, rows, top=""):
    path.write_text(top + "".join("\t".join(map(str, row)) + "\n" for row in rows))
    return path


def labelled(folder, gold="gold.tsv", trees="trees", **options):
    return vpematch.Corpus(folder / trees, jobs=1).labelled(folder / gold, **options)


def rules_scores(folder, **options):
    return score(load(folder, rules_only=True), labelled(folder, **options))


@pytest.fixture(scope="module")
def fitted(tmp_path_factory, run):
    folder = tmp_path_factory.mktemp("bells")
    rows = write_world(folder)
    done = run("fit", "trees", "--patterns", ".", "--gold", "gold.tsv", cwd=folder)
    assert done.returncode == 0, done.stderr
    assert "5-fold cross-validation" in done.stdout
    return folder, rows[1:]


def test_a_fitted_pack_finds_the_gold_at_every_stage(fitted, run):
    folder, rows = fitted
    done = run("trees", "--patterns", ".", "--to", "jsonl", cwd=folder)
    found = [
        (m["sentence"], m["captures"]["ringer"]["token"], m["volume"], m["echo"]["text"])
        for m in map(json.loads, done.stdout.splitlines())
    ]
    assert found == [(row[1], row[5], row[6], "deep cave") for row in rows]


def test_score_sets_rules_verdict_and_reranker_side_by_side(fitted, run):
    folder, rows = fitted
    done = run(
        "score", "trees", "--patterns", ".", "--gold", "gold.tsv", "--to", "json", cwd=folder
    )
    first, loud, echo = json.loads(done.stdout)["stages"]
    lines = {line["name"]: line for line in first["lines"]}
    brass = sum(path.read_text().count("brass") for path in (folder / "trees").iterdir())
    first_rival_right = sum(row[5] == 1 for row in rows)
    assert lines["verdict"]["precision"] == pytest.approx(first_rival_right / brass)
    assert lines["verdict"]["recall"] == pytest.approx(first_rival_right / len(rows))
    assert (
        lines["verdict"]["interval"][0] < lines["verdict"]["f1"] < lines["verdict"]["interval"][1]
    )
    assert (lines["hushed"]["f1"], lines["reranker"]["f1"], first["errors"]) == (0, 1, [])
    loud_share = sum(row[6] == "loud" for row in rows) / len(rows)
    assert [line["accuracy"] for line in loud["lines"][-2:]] == [pytest.approx(loud_share), 1]
    assert [line["accuracy"] for line in echo["lines"][-2:]] == [0, 1]


def test_errors_are_listed_in_context(fitted, run):
    options = "--gold", "gold.tsv", "--rules-only", "--errors"
    done = run("score", "trees", "--patterns", ".", *options, cwd=fitted[0])
    assert "cook king **brass** flat field" in done.stdout
    assert "wrong answer, says 1, gold 2 (brass)" in done.stdout
    assert "false hit" in done.stdout


def test_fitting_is_reproducible_whatever_the_jobs(fitted, tmp_path):
    folder, _ = fitted
    fit(folder, labelled(folder), jobs=1).model.save(tmp_path / "m")
    assert (tmp_path / "m").read_bytes() == (folder / "pack.model").read_bytes()


def test_contributions_add_up_and_a_pack_survives_pickling(fitted):
    pack = pickle.loads(pickle.dumps(load(fitted[0])))
    results = pack(vpematch.Corpus(fitted[0] / "trees", jobs=1))
    assert len(results) >= 5
    for match in results[:5]:
        [site] = [own for own in results.why(match.sentence, match.file) if own.accepted]
        shares = {reason["column"]: reason["contribution"] for reason in site.reasons}
        odds = site.base + sum(shares.values())
        assert 1 / (1 + np.exp(-odds)) == pytest.approx(match.score, abs=1e-3)
        assert shares["brass"] > 0


def test_a_threshold_overrides_the_models(fitted):
    corpus = vpematch.Corpus(fitted[0] / "trees", jobs=1)
    assert corpus.run(fitted[0], threshold=0).count() == 240
    assert corpus.run(fitted[0]).count() == len(fitted[1])


def test_spans_earn_their_overlap(tmp_path):
    header, *rows = write_world(tmp_path, 1)
    rows = [[*row[:8], 5, 7] for row in rows]  # One word of "flat field", among three.
    write_rows(tmp_path / "gold.tsv", [header, *rows])
    assert rules_scores(tmp_path).stages[2].final.accuracy == pytest.approx(0.4)


def test_gold_without_a_candidate_is_a_miss_and_unsure_is_left_out(tmp_path):
    header, *rows = write_world(tmp_path, 1)
    rows[0][4] = "unsure"
    write_rows(tmp_path / "gold.tsv", [header, *rows, ["doc0", 1, 4, "flat", "yes"]])
    first = rules_scores(tmp_path).stages[0]
    assert (first.candidates, first.gold, first.unreachable) == (78, len(rows), 1)
    assert [e.token for e in first.errors if e.kind == "no candidate"] == [4]


def test_partial_gold_says_nothing_of_unlisted_candidates(tmp_path):
    header, *rows = write_world(tmp_path, 2)
    listed = [header, *rows[:5], [*rows[5][:4], "yes"], [*rows[5][:4], "no"]]
    write_rows(tmp_path / "some.tsv", listed, "# partial\n")
    scores = rules_scores(tmp_path, gold="some.tsv")
    assert (scores.partial, scores.stages[0].sites, scores.stages[0].gold) == (True, 6, 5)


def test_a_stage_without_gold_falls_back_on_its_verdict(tmp_path):
    write_rows(tmp_path / "gold.tsv", [row[:6] for row in write_world(tmp_path, 2)])
    model = fit(tmp_path, labelled(tmp_path), jobs=1).model
    matches = vpematch.Corpus(tmp_path / "trees", jobs=1).run(tmp_path, model=model)
    matches.save(tmp_path / "found.jsonl")
    lines = (tmp_path / "found.jsonl").read_text().splitlines()
    assert list(model.stages) == ["pack"]
    assert {json.loads(line)["echo"]["text"] for line in lines} == {"flat field"}


def test_nested_candidates_earn_one_gold_item_once(tmp_path):
    (tmp_path / "trees").write_text("(S (NP (NP (N cats)) (N food)))\n")
    write_rows(tmp_path / "gold.tsv", [["file", "sentence", "token"], ["trees", 1, 1]])
    (tmp_path / "pack.vpm").write_text("rule np\n match NP\ncandidates np\n")
    with pytest.warns(UserWarning, match="fit several candidates"):
        line = rules_scores(tmp_path).stages[0].final
    assert (line.precision, line.recall) == (0.5, 1)


def test_views_of_a_document_share_a_fold_and_a_long_file_is_cut_in_blocks(tmp_path):
    write_world(tmp_path, 1, 200)
    corpora = [labelled(tmp_path), labelled(tmp_path, view="bare")]
    result = fit(tmp_path, *corpora, jobs=1)
    sites = result.matrix().sites()
    one, other = (sites["fold"][sites["corpus"] == number] for number in (0, 1))
    assert one.tolist() == other.tolist()
    assert len(set(one)) == 5
    assert np.count_nonzero(np.diff(one)) < 10


def test_cross_validation_does_not_see_the_held_out_labels(tmp_path):
    (tmp_path / "trees").mkdir()
    rows = [["file", "sentence", "token"]]
    for number in range(60):  # Each document has its own word, which gives its label away.
        (tmp_path / "trees" / f"d{number}.mrg").write_text(f"(N w{number})\n" * 30)
        rows += [[f"d{number}", line, 1] for line in range(1, 31) if number % 2]
    write_rows(tmp_path / "gold.tsv", rows)
    pack = "rule n\n match N\ncandidates n\nfeature word\n"
    result = fit(pack, labelled(tmp_path), jobs=1)
    assert result.scores.stages[0].final.f1 < 0.7
    assert score(load(pack, model=result.model), labelled(tmp_path)).stages[0].final.f1 == 1


def test_changed_rules_refuse_the_model_but_comments_do_not(fitted):
    folder, _ = fitted
    model = folder / "pack.model"
    assert Judge.open(load_text("# Bells.\n" + PACK, folder=folder), model).model
    with pytest.raises(InputError, match="vpematch fit CORPUS"):
        Judge.open(load_text(PACK.replace("< brass", "< tin"), folder=folder), model)


@pytest.mark.parametrize(
    "damage",
    [lambda text: "", lambda text: text[: len(text) // 2], lambda text: "[1]\n" + text],
    ids=["empty", "cut short", "other JSON"],
)
def test_a_damaged_model_is_refused(fitted, tmp_path, damage):
    (tmp_path / "m").write_text(damage((fitted[0] / "pack.model").read_text()))
    with pytest.raises(InputError, match="model"):
        Model.load(tmp_path / "m")


@pytest.mark.parametrize("line", ["split_feature=", "left_child=", "num_leaves=", "num_cat="])
def test_trees_with_stray_indices_never_reach_lightgbm(fitted, tmp_path, line):
    stage = Model.load(fitted[0] / "pack.model").stages["pack"]
    Model({"pack": replace(stage, trees=stage.trees.replace(line, line + "9"))}).save(
        tmp_path / "m"
    )
    with pytest.raises(InputError, match="not a model"):
        Model.load(tmp_path / "m")


def test_a_model_survives_windows_line_ends(fitted, tmp_path):
    (tmp_path / "m").write_bytes((fitted[0] / "pack.model").read_bytes().replace(b"\n", b"\r\n"))
    assert Model.load(tmp_path / "m") == Model.load(fitted[0] / "pack.model")


@pytest.mark.parametrize("target", ["gold.tsv", "loud.vpm", "trees/doc0.mrg", "trees"])
def test_fit_overwrites_nothing_but_a_model(fitted, run, target):
    folder, _ = fitted

    def contents():
        return {path: zlib.crc32(path.read_bytes()) for path in folder.rglob("*.*")}

    before = contents()
    done = run("fit", "trees", "--patterns", ".", "--gold", "gold.tsv", "-o", target, cwd=folder)
    assert (done.returncode, contents()) == (2, before)


def test_fit_says_why_it_cannot_learn(tmp_path):
    header, *rows = write_world(tmp_path, 1)
    write_rows(tmp_path / "gold.tsv", [header])
    with pytest.raises(InputError, match="0 right and 80 wrong"):
        fit(tmp_path, labelled(tmp_path))
    for line, message in [("machines = 1", "no setting `machines`"), ("trees = 99999", "limit")]:
        with pytest.raises(PatternError, match=message):
            fit(load(f"{PACK}set {line}\n", folder=tmp_path), labelled(tmp_path))


def test_the_best_rival_is_the_first_of_the_strongest():
    chance = np.random.default_rng(0)
    for size in range(40):
        site, strength = np.sort(chance.integers(0, 9, size)), chance.integers(0, 3, size) / 2
        expected = [max(np.flatnonzero(site == s), key=strength.take) for s in np.unique(site)]
        assert best_rivals(site, strength).tolist() == expected
