"""The public matrix, and fitting on several corpora."""

import numpy as np
import pytest
from test_learn import labelled, write_rows, write_world

import vpematch
from vpematch import Corpus, Gold, VpematchError


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bells")
    return folder, write_world(folder, 4)[1:]


@pytest.fixture(scope="module")
def bells(world):
    return vpematch.matrix(world[0], labelled(world[0]))


def test_the_table_has_places_columns_and_labels(world, bells):
    table = bells.table()
    assert bells.columns == ["brass", "hushed", "feature: ringer.word"]
    assert {len(column) for column in table.values()} == {len(bells)} == {2 * 4 * 40}
    right = table["label"] == 1
    places = zip(*(table[name][right] for name in ("file", "sentence", "answer")), strict=True)
    assert [(file[-8:-4], sentence, int(ringer)) for file, sentence, ringer in places] == [
        (row[0], row[1], row[5]) for row in world[1]
    ]
    is_king = table["feature: ringer.word"] == "king"
    assert right.tolist() == (table["brass"] & ~table["hushed"] & is_king).tolist()
    assert bells.sites()["gold"].sum() == len(world[1])


def test_without_gold_there_are_the_same_rows_and_no_labels(world, bells):
    corpus = Corpus(world[0] / "trees", jobs=1)
    plain = vpematch.matrix(world[0], corpus)
    assert list(plain.table()) == [name for name in bells.table() if name != "label"]
    assert plain.table()["accepted"].sum() == corpus.run(world[0]).count()
    for call in (plain.fit, lambda: vpematch.matrix(world[0], corpus, stage="echo")):
        with pytest.raises(VpematchError, match="labelled"):
            call()


def test_a_later_stage_has_the_candidates_of_the_gold_items(world):
    table = vpematch.matrix(world[0], labelled(world[0]), stage="echo").table("answer", "label")
    assert table["answer"].tolist() == ["flat field", "deep cave"] * len(world[1])
    assert table["label"].tolist() == [0, 1] * len(world[1])


def test_a_rule_keeps_its_column_when_it_is_named_like_a_place_and_missing_text_is_none():
    pack = "rule a\n match A\ncandidates a\nrule site\n match __ < x\nfeature next.word"
    matrix = vpematch.matrix(pack, Corpus("(S (A x) (A y))"))
    table = matrix.keep(columns=matrix.columns).table()
    assert (table["site"].tolist(), table["%site"].tolist()) == ([0, 1], [True, False])
    assert table["feature: next.word"].tolist() == ["y", None]
    assert len(vpematch.matrix(pack, Corpus("(S (B x))")).table()["%site"]) == 0


def test_fitting_a_matrix_is_fitting_its_stage(world, bells):
    whole, alone = vpematch.fit(world[0], labelled(world[0]), jobs=1), bells.fit(jobs=1)
    assert alone.model.stages["pack"].trees == whole.model.stages["pack"].trees
    assert alone.scores == whole.scores.stages[0]
    assert bells.scored_by(whole.model).scores.final.f1 == 1


def test_leaving_out_columns_rows_and_sites(bells):
    deaf = bells.keep(columns=["brass", "feature: ringer.word"]).fit(jobs=1).scores.final
    assert deaf.recall == 1 and deaf.precision < 0.9
    wrong = bells.table()["label"] == 0
    assert bells.keep(rows=wrong).scores.unreachable == bells.scores.gold > 0
    gold = bells.sites()["gold"]
    rejoined = bells.keep(sites=gold) + bells.keep(sites=~gold)
    assert rejoined.scores.final.f1 == bells.scores.final.f1 and len(rejoined) == len(bells)


def test_new_labels_make_the_gold_items(world, bells):
    plain = vpematch.matrix(world[0], Corpus(world[0] / "trees", jobs=1))
    own = plain.assign(label=bells.table()["label"])
    assert own.scores.lines == bells.scores.lines
    assert own.fit(jobs=1).threshold == bells.fit(jobs=1).threshold
    assert bells.assign(label=np.zeros(len(bells))).scores.gold == 0
    missed = bells.keep(rows=bells.table()["label"] == 0)
    assert missed.assign(label=np.zeros(len(missed))).scores.gold == bells.scores.gold


def test_weights_say_which_corpus_is_believed(world, tmp_path):
    folder, rows = world
    header = ["file", "sentence", "token"]
    tin = Corpus(folder / "trees").search("BELL < tin").table(*header)
    contrary = write_rows(tmp_path / "tin.tsv", [header, *zip(*tin.values(), strict=True)])
    corpus = Corpus(folder / "trees", jobs=1)
    for weight, word in [(0.1, "brass"), (10, "tin")]:
        both = corpus.labelled(Gold(folder / "gold.tsv")), corpus.labelled(contrary, weight=weight)
        fitted = vpematch.fit(folder, *both, jobs=1)
        assert set(corpus.run(folder, model=fitted.model).count_by("word")) == {word}
        assert fitted.only(both[0]).scores.stages[0].gold == len(rows)


def test_fit_checks_where_it_will_save_before_it_begins(world, monkeypatch):
    monkeypatch.setattr("vpematch.api.learning.collect", None)
    with pytest.raises(VpematchError, match="gold.tsv"):
        vpematch.fit(world[0], labelled(world[0]), output=world[0] / "gold.tsv")


def test_notes_of_reading_are_told_once_for_each_use(tmp_path):
    write_world(tmp_path, 1)
    with (tmp_path / "trees/doc0.mrg").open("a") as file:
        file.write("(S (BELL tin)\n")
    notes = []
    corpus = Corpus(tmp_path / "trees", skip_bad=True, tell=notes.append)
    corpus = corpus.labelled(tmp_path / "gold.tsv")
    vpematch.score(tmp_path, corpus), vpematch.score(tmp_path, corpus)
    assert len(notes) == 2 and notes[0] == notes[1] and notes[0].endswith(": 1")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f, m: vpematch.fit(f, labelled(f), folds=1), "folds"),
        (lambda f, m: vpematch.fit(f, labelled(f), folds=2.5), "folds"),
        (lambda f, m: vpematch.fit(f, labelled(f), jobs=0), "jobs"),
        (lambda f, m: vpematch.fit(f, Corpus.sample()), "labelled"),
        (lambda f, m: vpematch.score(f), "labelled"),
        (lambda f, m: vpematch.score("rule a\n match A", labelled(f)), "candidates"),
        (lambda f, m: vpematch.score(f, labelled(f)).render("csv"), "no format"),
        (lambda f, m: vpematch.matrix(f, labelled(f), stage="eco"), "loud, echo"),
        (lambda f, m: labelled(f, view="tag"), "no view"),
        (lambda f, m: labelled(f, weight=0), "weight"),
        (lambda f, m: Corpus.sample().fit(f), "gold"),
        (lambda f, m: Corpus.sample().fit(f, ["gold.tsv"]), "not as list"),
        (lambda f, m: m.table("bras"), "no column"),
        (lambda f, m: m.keep(rows=np.arange(len(m))), "true or false"),
        (lambda f, m: m.keep(sites=np.ones(len(m), bool)), "160 values"),
        (lambda f, m: m.assign(label=np.full(len(m), 2)), "from 0 to 1"),
        (lambda f, m: m.assign(weight=np.full(160, np.inf)), "numbers from 0"),
        (lambda f, m: m.assign(weight=np.zeros(160)).fit(), "fitting needs"),
        (lambda f, m: m.fit(settings={"tres": 3}), "no setting"),
        (lambda f, m: m.fit(jobs=0), "jobs"),
        (lambda f, m: m.fit(settings={"trees": None}), "set trees"),
        (lambda f, m: m.scored_by("pack.model"), "takes a Model"),
        (lambda f, m: m.tuned(), "needs scores"),
        (lambda f, m: m + m.keep(columns=["brass"]), "same columns"),
    ],
)
def test_a_bad_value_is_an_error(world, bells, call, message):
    with pytest.raises(VpematchError, match=message):
        call(world[0], bells)


@pytest.mark.parametrize("method", ["fit", "score", "labelled"])
def test_a_misspelt_keyword_is_an_error(method):
    with pytest.raises(TypeError, match="treshold"):
        getattr(Corpus.sample(), method)("vpe", "gold.tsv", treshold=0.5)
