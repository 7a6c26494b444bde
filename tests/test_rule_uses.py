"""What `fit` and `score` say of the rules that a model uses, and of its errors."""

import json

import pytest

import vpematch

PACK = """\
candidates bell
rule bell
  match BELL
rule loud
  match __ $- (A < loud)
rule maker
  match __ $-- (N=noun < Ann)
  emit noun.word
rule never
  match __ $- Z
rule always
  match __ > S
rule quoted
  match __ > Q
rule helped
  match __ > R
rule helper_user
  match %helped $- Z
verdict loud and not quoted
"""


@pytest.fixture(scope="module")
def bells(tmp_path_factory):
    """Loud bells and Ann's are right, and so is the last one, for no reason."""
    folder = tmp_path_factory.mktemp("uses")
    kinds = [("Ann", "soft"), ("Bo", "loud"), ("Bo", "loud"), ("Bo", "soft")] * 30
    trees = (f"(S (N {maker}) (A {sound}) (BELL bell))\n" for maker, sound in kinds)
    (folder / "bells.mrg").write_text("".join(trees))
    rows = (f"bells,{n},3\n" for n in range(1, 121) if n % 4 or n == 120)
    (folder / "gold.csv").write_text("file,sentence,token\n" + "".join(rows))
    (folder / "bells.vpm").write_text(PACK)
    return folder


def test_fit_and_score_name_the_rules_that_are_used_and_those_that_could_go(bells, run):
    arguments = "bells.mrg", "--patterns", "bells.vpm", "--gold", "gold.csv"
    shown = run("fit", *arguments, "--errors", cwd=bells, check=True).stdout
    assert "bells.mrg:120: Bo soft **bell** \n    miss, score 0.0" in shown
    assert "turn on each: loud (60), maker (30).\n" in shown
    assert shown.endswith("turns on them: never, always, helper_user.\n")
    report = json.loads(run("score", *arguments, "--to", "json", cwd=bells, check=True).stdout)
    assert report["rules"][0] == {"name": "loud", "decides": 60, "could_go": False}


def test_of_two_rules_that_stand_in_for_each_other_one_stays(bells):
    twins = "".join(f"rule {name}\n  match __ $- (A < soft)\n" for name in ("soft", "quiet"))
    pack = "candidates bell\nrule bell\n  match BELL\n" + twins
    (bells / "soft.csv").write_text(
        "file,sentence,token\n" + "".join(f"bells,{n},3\n" for n in range(1, 121) if n % 4 < 2)
    )
    (bells / "twins.vpm").write_text(pack + "set threshold = 0.01\n")
    fitted = vpematch.Corpus(bells / "bells.mrg").fit(bells / "twins.vpm", bells / "soft.csv")
    assert sorted(rule.could_go for rule in fitted.scores.rules) == [False, True]


def test_the_decisions_are_those_at_the_threshold_that_was_asked_for(bells):
    corpus, files = vpematch.Corpus(bells / "bells.mrg"), (bells / "bells.vpm", bells / "gold.csv")
    scores = corpus.score(*files, model=corpus.fit(*files).model, threshold=0)
    assert {rule.decides for rule in scores.rules} == {0}


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ("rule _arcs\n  match __ -[nsubj]-> %never", ""),
        ("let odd = __ $- %never\nrule _macro\n  match %odd < __", ""),
        ("rule _run\n  match __ .{ %never+ }", ""),
        ("report others = count(this, never)", ""),
        ("", 'import "shared.vpm"'),
        ("", 'import "shared.vpm"\nreport odd = never'),
    ],
)
def test_a_rule_that_is_needed_elsewhere_stays(bells, tmp_path, first, later):
    start = "candidates {0}\nrule {0}\n  match BELL\n".format
    (tmp_path / "shared.vpm").write_text("rule never\n  match __ $- Z")
    (tmp_path / "later.vpm").write_text(start("again") + later)
    lines = 'import "shared.vpm"\nthen "later.vpm"\nset trees = 2\nrule idle\n  match Y\n'
    (tmp_path / "pack.vpm").write_text(start("bell") + lines + first)
    fitted = vpematch.Corpus(bells / "bells.mrg").fit(tmp_path, bells / "gold.csv", folds=2)
    assert [rule.name for rule in fitted.scores.rules if rule.could_go] == ["idle"]


def test_without_a_model_nothing_is_said(bells):
    corpus = vpematch.Corpus(bells / "bells.mrg")
    scores = corpus.score(bells / "bells.vpm", bells / "gold.csv", rules_only=True)
    assert "rules" not in scores.as_data() and "Rules" not in scores.render()
