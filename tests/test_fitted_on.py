"""Scoring a model on the data that it was fitted on says so."""

import json
import random
import re

import pytest

import vpematch
from vpematch import Corpus

PACK = "rule noun\n match N\ncandidates noun\nfeature word\n"


def write(folder, name, numbers, mark="", tree="(S (V Sees{0}) (N thing{1}) (. .))\n"):
    """A sentence for each number, with a label that nothing predicts."""
    (folder / f"{name}.mrg").write_text("".join(tree.format(n, n % 40) for n in numbers))
    labels = (random.Random(n).choice(["yes", "no"]) for n in numbers)
    rows = "".join(f"{name},{line},2,{label}\n" for line, label in enumerate(labels, 1))
    (folder / f"{name}.csv").write_text(f"{mark}file,sentence,token,label\n{rows}")
    return Corpus(folder / f"{name}.mrg").labelled(folder / f"{name}.csv")


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted")
    (folder / "p.vpm").write_text(PACK)
    fit = vpematch.fit(folder / "p.vpm", write(folder, "a", range(200)), output=folder / "p.model")
    return folder, fit.scores.stages[0].final.f1


@pytest.mark.parametrize("to", ["text", "html", "json"])
def test_every_output_says_so(fitted, run, to):
    folder, f1 = fitted
    done = run("score", "a.mrg", "--patterns", "p.vpm", "--gold", "a.csv", "--to", to, cwd=folder)
    if to == "json":
        seen = {"sentences": 200, "of": 200, "cross_validated_f1": round(f1, 4)}
        assert json.loads(done.stdout)["fitted_on"] == seen
    else:
        assert re.search(rf"fitted on all of the 200 sentences(?s:.*) {100 * f1:.1f}", done.stdout)


@pytest.mark.parametrize(
    ("numbers", "seen"),
    [
        (range(50), 50),
        (range(180, 1000), 20),
        (random.Random(0).sample(range(400), 400), 200),
        (range(200, 400), None),
        ([7, *range(200, 400), 9], None),
    ],
    ids=["part", "a little", "shuffled", "new", "stock phrases"],
)
def test_renamed_and_mixed_data(fitted, tmp_path, numbers, seen):
    scores = vpematch.score(fitted[0] / "p.vpm", write(tmp_path, "other", numbers))
    assert (scores.fitted_on and scores.fitted_on.sentences) == seen
    assert ("fitted on" in scores.render()) == bool(seen)


def test_another_view_of_the_text(fitted, tmp_path):
    labelled = write(tmp_path, "b", range(50), tree="(X (V sees{0}) (Y (N thing{1})))\n")
    assert vpematch.score(fitted[0] / "p.vpm", labelled).fitted_on.sentences == 50


def test_the_unlabelled_part_of_a_file_was_not_fitted_on(fitted, tmp_path):
    write(tmp_path, "a", range(400), "# partial\n")
    lines = (tmp_path / "a.csv").read_text().splitlines(keepends=True)
    (tmp_path / "first.csv").write_text("".join(lines[:202]))
    (tmp_path / "second.csv").write_text("".join(lines[:2] + lines[202:]))
    corpus = Corpus(tmp_path / "a.mrg")
    model = corpus.fit(PACK, tmp_path / "first.csv").model
    assert corpus.score(PACK, tmp_path / "first.csv", model=model).fitted_on
    assert not corpus.score(PACK, tmp_path / "second.csv", model=model).fitted_on


def test_rules_alone_were_fitted_on_nothing(fitted):
    folder, _ = fitted
    assert not Corpus(folder / "a.mrg").score(PACK, folder / "a.csv", rules_only=True).fitted_on


def test_joined_models_know_both_sets_and_only_a_figure_that_still_holds(fitted, tmp_path):
    old, first = vpematch.Model.load(fitted[0] / "p.model"), write(tmp_path, "a", range(200))
    new = vpematch.fit(PACK, second := write(tmp_path, "b", range(300, 350)), jobs=1)

    def seen(model):
        return vpematch.score(vpematch.load(PACK, model=model), first, second).fitted_on

    joined = seen(old | new.model)
    assert joined.sentences == 250
    assert joined.cross_validated_f1 == round(new.scores.stages[0].final.f1, 4)
    assert joined.cross_validated_f1 != seen(old).cross_validated_f1
    strict = seen(old.with_threshold(0.9))
    assert (strict.sentences, strict.cross_validated_f1) == (200, None)


def test_the_record_holds_no_text(fitted):
    assert "sees" not in (fitted[0] / "p.model").read_text().lower()


@pytest.mark.parametrize("pack", ["vpe", "vpc"])
def test_the_bundled_models_know_their_fitting_sets(data, pack):
    def seen(name):
        corpus = Corpus(data / name / "charniak")
        return corpus.score(pack, data / name / f"{pack}.tsv").fitted_on

    fitting = seen("ewt-dev")
    assert fitting.sentences > 0.95 * fitting.of
    assert seen("ewt-test") is None
