"""The small network that reads the words around a candidate."""

import random
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import vpematch
from vpematch.learn import network_fitting
from vpematch.learn.network import AFTER, BEFORE, forward, network_of

PACK = """\
rule modal
  match MD
candidates modal
rule last
  match __ !. __
set trees = 5
"""
VECTORS = dict(zip(["can", "red", "blue", "and", "so"], np.eye(5).tolist(), strict=True))


def sentences(count, seed):
    """A modal is right if red, and not blue, comes before it. No rule of the pack can tell."""
    chance = random.Random(seed)
    for _ in range(count):
        colour, between = chance.choice(["red", "blue"]), chance.choices(["and", "so", "odd"], k=2)
        yield [colour, *between, "can", *["so"] * chance.randrange(2)], 4, colour == "red"


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("network")
    text, gold = "", "file\tsentence\ttoken\n"
    for number, (words, token, is_right) in enumerate(sentences(300, 0), 1):
        text += " ".join(f"{word}/{'MD' if word == 'can' else 'NN'}" for word in words) + "\n"
        gold += f"a\t{number}\t{token}\n" * is_right
    for name, content in {"a.txt": text, "gold.tsv": gold, "pack.vpm": PACK}.items():
        (folder / name).write_text(content)
    corpus = vpematch.Corpus(folder / "a.txt", format="tagged")
    trees = vpematch.fit(folder / "pack.vpm", corpus.labelled(folder / "gold.tsv"), folds=2)
    both = trees.with_network(VECTORS, sentences(2000, 1), jobs=1)
    both.model.save(folder / "pack.model")
    return folder, corpus, trees, both


def test_it_learns_what_no_rule_shows_and_is_saved_with_the_model(fitted):
    folder, corpus, trees, both = fitted
    assert trees.scores.stages[0].final.f1 < 0.8
    assert both.scores.stages[0].final.f1 == 1
    assert corpus.score(folder / "pack.vpm", folder / "gold.tsv").stages[0].final.f1 == 1


def test_a_setting_has_fit_add_one_with_the_bundled_vectors(fitted):
    folder, corpus, trees, _ = fitted
    model = vpematch.fit(
        PACK + "set network = 1\n", corpus.labelled(folder / "gold.tsv"), folds=2
    ).model
    assert network_of(trees.model.stages["pack"]) is None
    assert {"red", "blue"} <= network_of(model.stages["pack"]).words.keys()


def test_a_search_a_matrix_and_why_agree_on_the_score(fitted):
    folder, corpus, _, both = fitted
    scores = [match.score for match in corpus.run(folder / "pack.vpm", threshold=0)]
    table = vpematch.matrix(folder / "pack.vpm", corpus).scored_by(both.model).table("score")
    assert table["score"] == pytest.approx(scores, abs=1e-3)
    candidate = corpus.run(folder / "pack.vpm").why(1)[0].to_dict()
    shares = {reason["column"]: reason["contribution"] for reason in candidate["reasons"]}
    assert max(shares, key=lambda name: abs(shares[name])) == "(network)"
    assert len(candidate["reasons"][0]["value"].partition(".")[2]) <= 2
    odds = candidate["base"] + sum(shares.values())
    assert 1 / (1 + np.exp(-odds)) == pytest.approx(scores[0], abs=1e-3)


def test_a_rule_on_which_only_the_network_relies_could_not_go(fitted):
    folder, corpus, _, both = fitted
    stage = both.model.stages["pack"]
    network = network_of(stage)
    hidden = np.zeros_like(network.weights["hidden"])
    hidden[:, -1] = 1
    output = np.full_like(network.weights["output"], -1)
    network = replace(network, weights=network.weights | {"hidden": hidden, "output": output})
    stage = replace(stage, threshold=0.05, extra={"network": network.stored()})
    model = replace(both.model, stages={"pack": stage})
    [rule] = corpus.score(folder / "pack.vpm", folder / "gold.tsv", model=model).rules
    assert (rule.decides, rule.could_go) == (corpus.search("MD !. __").count(), False)


def test_it_runs_on_one_thread_and_leaves_the_users_setting(fitted, monkeypatch):
    def threads():
        return {own["num_threads"] for own in threadpool_info() if "numpy" in own["filepath"]}

    seen, tanh = set(), np.tanh
    monkeypatch.setattr(np, "tanh", lambda *own, **out: seen.update(threads()) or tanh(*own, **out))
    with threadpool_limits(2, "blas"):
        before = threads()
        fitted[1].run(fitted[0] / "pack.vpm").count()
        assert seen == {1 for _ in before} and threads() == before


def test_many_likely_candidates_take_little_memory(fitted):
    pack = vpematch.load(fitted[0] / "pack.vpm")
    corpus = vpematch.Corpus("(S (NN red) (NN so) (NN so) (MD can))\n" * 2000)
    tracemalloc.start()
    count, peak = pack(corpus).count(), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 2000 and peak < 40e6


@pytest.mark.parametrize("change", [{"rules": ["gone"]}, {"words": list("abcdef")}, {"weights": 1}])
def test_a_broken_network_is_refused(fitted, change):
    folder, *_, both = fitted
    stage = both.model.stages["pack"]
    stage = replace(stage, extra={"network": stage.extra["network"] | change})
    with pytest.raises(vpematch.VpematchError, match="broken network"):
        vpematch.load(folder / "pack.vpm", model=replace(both.model, stages={"pack": stage}))


def test_bad_arguments_are_named(fitted):
    *_, trees, both = fitted
    with pytest.raises(vpematch.VpematchError, match="`vectors`"):
        trees.with_network({"a": [1], "b": [1, 2]})
    with pytest.raises(vpematch.VpematchError, match="`primer`"):
        trees.with_network(VECTORS, [(["can"], 2, True)])
    with pytest.raises(vpematch.VpematchError, match="once"):
        both.with_network(VECTORS)


def test_the_gradients_are_those_of_the_loss():
    chance = np.random.default_rng(0)
    weights = network_fitting.fresh(VECTORS, ["last"]).weights
    window, fired = chance.integers(7, size=(BEFORE + 1 + AFTER, 3)), chance.random((1, 3))
    noise = [chance.random((height, 3)) for height in (5, *weights["hidden"].shape[::-1])]
    target, weight = np.array([0, 1, 0.5]), chance.random(3)

    def loss(name, change):
        odds = forward(weights | {name: weights[name] + change}, window, fired, noise).odds
        return weight @ (np.logaddexp(0, odds) - target * odds)

    found = network_fitting.gradients(weights, window, fired, noise, target, weight)
    assert found.keys() == weights.keys()
    for name, gradient in found.items():
        step = 1e-7 * chance.normal(size=gradient.shape)
        assert loss(name, step) - loss(name, -step) == pytest.approx(
            2 * (gradient * step).sum(), 1e-4
        )
