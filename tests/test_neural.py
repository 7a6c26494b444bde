"""The neural pass: fitted on a tiny encoder made here, and as shipped with the ellipsis pack."""

import json
import os
import random
import shutil
import socket
from dataclasses import replace

import numpy as np
import pytest
from conftest import needs

import vpematch
from vpematch.learn.encoder import Encoder, windows
from vpematch.learn.model import Model

# No rule looks at the word that decides, so only the encoder can find it.
PACK = """\
candidates bell
rule bell
  match BELL
feature token
"""
WORDS = ["[UNK]", "[CLS]", "[SEP]", "[PAD]", "[MASK]", "loud", "soft", "bell"]


def save_encoder(folder, seed):
    needs("transformers", "neural")
    import torch
    import transformers

    torch.manual_seed(seed)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    config = transformers.BertConfig(
        vocab_size=len(WORDS), num_hidden_layers=2, initializer_range=0.2, **sizes
    )
    transformers.BertModel(config).save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(WORDS))
    return str(folder)


@pytest.fixture(scope="module")
def bells(tmp_path_factory, run):
    folder = tmp_path_factory.mktemp("bells")
    chance = random.Random(0)
    words = [chance.choice(["loud", "soft"]) for _ in range(300)]
    trees = (f"(S (V ring{n}) (A {word}) (BELL bell))\n" for n, word in enumerate(words))
    (folder / "bells.mrg").write_text("".join(trees))
    loud = [number for number, word in enumerate(words, 1) if word == "loud"]
    rows = "".join(f"bells\t{number}\t3\n" for number in loud)
    (folder / "gold.tsv").write_text("file\tsentence\ttoken\n" + rows)
    (folder / "bells.vpm").write_text(PACK)
    environment = os.environ | {"VPEMATCH_ENCODER": save_encoder(folder / "encoder", 0)}
    arguments = "bells.mrg", "--patterns", "bells.vpm", "--gold", "gold.tsv", "--neural"
    result = run("fit", *arguments, cwd=folder, env=environment)
    assert result.returncode == 0, result.stderr
    return folder, loud


def search(folder, **options):
    return vpematch.Corpus(folder / "bells.mrg").run(folder / "bells.vpm", **options)


def test_the_encoder_sees_what_the_rules_do_not(bells):
    folder, loud = bells
    assert [match.sentence for match in search(folder, neural=True)] == loud
    assert [match.sentence for match in search(folder)] != loud


def test_why_gives_the_grounds_of_the_pass_that_decided(bells):
    folder, loud = bells
    results = search(folder, neural=True)
    for sentence in range(1, 7):
        [site] = results.why(sentence)
        log_odds = site.base + sum(reason["contribution"] for reason in site.reasons)
        assert site.accepted == (sentence in loud) == (site.score >= site.threshold)
        assert 1 / (1 + np.exp(-log_odds)) == pytest.approx(site.score, abs=1e-3)
        assert site.reasons[0]["column"] == "(encoder)"


@pytest.fixture
def refit(bells, tmp_path, monkeypatch):
    """Fits with an empty cache of its own. It gives the scores, and how many windows were read."""
    monkeypatch.setenv("VPEMATCH_ENCODER", str(bells[0] / "encoder"))
    monkeypatch.setenv("VPEMATCH_CACHE", str(tmp_path / "cache"))
    read, real = [], Encoder._states
    monkeypatch.setattr(Encoder, "_states", lambda *own: read.extend(own[2]) or real(*own))

    def fit(**options):
        read.clear()
        corpus = vpematch.Corpus(bells[0] / "bells.mrg", **options)
        fitted = corpus.fit(bells[0] / "bells.vpm", bells[0] / "gold.tsv", folds=2, neural=True)
        return fitted.matrix().table()["score"].tolist(), len(read)

    return fit


def test_states_are_kept_between_fits_until_the_cache_is_cleared(refit, tmp_path, monkeypatch):
    scores, read = refit(cache=False)
    assert read and not vpematch.cache().size
    assert (refit(), refit()) == ((scores, read), (scores, 0))
    monkeypatch.setenv("VPEMATCH_ENCODER", save_encoder(tmp_path / "other", 1))
    assert refit()[1] == read
    assert vpematch.cache(clear=True).size == 0 and refit()[1] == read


@pytest.mark.parametrize("place", [5, -5])
def test_damaged_states_are_worked_out_again(refit, tmp_path, place):
    scores, _ = refit()
    for entry in (tmp_path / "cache").glob("*.states"):
        content = bytearray(entry.read_bytes())
        content[place] ^= 0x80
        entry.write_bytes(content)
    again, read = refit()
    assert read and again == scores


def test_a_fit_tells_of_the_encoders_progress(refit):
    steps = []
    refit(progress=lambda *step: steps.append(step))
    assert steps[-2:] == [(256, 300), (300, 300)]


def test_a_fit_reads_the_candidates_in_doubt_and_a_search_reads_the_rest(bells, tmp_path, refit):
    folder, loud = bells
    # This rule knows the answer in the first half.
    rule = "rule known\n  match BELL $- (A < loud)\n  where sentence <= 150\n"
    pack = tmp_path / "half.vpm"
    settings = "set trees = 30\nset column_share = 1\nset neural_sample = 100"
    pack.write_text(PACK.replace("token", "sentence <= 150") + rule + settings)
    corpus = vpematch.Corpus(folder / "bells.mrg")
    plain = corpus.fit(pack, folder / "gold.tsv")
    fitted = plain.with_neural()
    before, after = (own.matrix().table() for own in (plain, fitted))
    read = after["sentence"][before["score"] != after["score"]]
    assert len(read) == 100 and read.min() > 150
    assert "The other 200 on the short list" in fitted.scores.render()
    assert fitted.with_neural() is fitted and not plain.completed_by(fitted.model).scores.unread
    found = corpus.run(pack, model=fitted.model, neural=True)
    assert len({match.sentence for match in found} ^ set(loud)) < 10


def test_the_encoder_reads_the_whole_sentence(bells, tmp_path, monkeypatch):
    read, real = [], Encoder.states
    monkeypatch.setattr(Encoder, "states", lambda *own: read.extend(own[1]) or real(*own))
    far = vpematch.Corpus.from_text(f"(S {'(A so) ' * 30}(BELL bell){' (A so)' * 30})")
    len(far.run(bells[0] / "bells.vpm", neural=True))
    assert [len(window.places) for window in read] == [61]


def test_a_window_of_more_pieces_than_the_encoder_takes_is_cut(bells):
    words = "(A a-b-c-d-e-f-g-h) " * 50
    long = vpematch.Corpus(f"(S {words}(BELL bell) {words})")
    assert len(long.run(bells[0] / "bells.vpm", neural=True, threshold=0)) == 1


@pytest.mark.parametrize(
    "change",
    [{"bias": None}, {"bias": np.nan}, {"weights": "abc"}, {"taps": []}, {"window": [10**30, 1]}],
)
def test_a_broken_neural_pass_is_refused(change):
    model = vpematch.load("vpe").model
    second = replace(model.stages["neural"], extra=model.stages["neural"].extra | change)
    with pytest.raises(vpematch.VpematchError, match="broken neural pass"):
        vpematch.load("vpe", model=model | Model({"neural": second}), neural=True)


SPANS = """\
rule before
  match __ $-- A=own
candidates before
feature own.token
gold source = span(own, own)
report source = span(own, own)
report source.score = score
"""


def test_attention_finds_the_span_that_the_rules_do_not(bells, tmp_path, monkeypatch):
    monkeypatch.setenv("VPEMATCH_ENCODER", str(bells[0] / "encoder"))
    chance, trees = random.Random(0), []
    rows = ["file,sentence,token,source_sentence,source_token,source_end"]
    for number in range(1, 201):
        first, second = chance.sample(["loud", "soft"], 2)
        place = 2 if first == "loud" else 3
        trees.append(f"(S (V ring{number}) (A {first}) (A {second}) (BELL bell) (BELL bell))\n")
        rows.append(f"bells,{number},4,{number},{place},{place}")
    (tmp_path / "bells.mrg").write_text("".join(trees))
    (tmp_path / "gold.csv").write_text("\n".join(rows))
    (tmp_path / "bells.vpm").write_text(PACK + 'then "spans.vpm"')
    (tmp_path / "spans.vpm").write_text(SPANS)
    labelled = vpematch.Corpus(tmp_path / "bells.mrg").labelled(tmp_path / "gold.csv")
    model = tmp_path / "bells.model"
    fitted = vpematch.fit(tmp_path / "bells.vpm", labelled, neural=True, output=model)
    assert fitted.scores.stages[1].final.accuracy > 0.9
    assert search(tmp_path, neural=True).count_by("source")["loud"] > 180
    assert search(tmp_path).count_by("source")["loud"] < 130


def test_another_encoder_is_refused(bells, tmp_path, monkeypatch):
    monkeypatch.setenv("VPEMATCH_ENCODER", save_encoder(tmp_path, 1))
    with pytest.raises(vpematch.VpematchError, match="differs"):
        list(search(bells[0], neural=True))


def test_a_folder_with_no_encoder_is_an_error(bells, tmp_path, monkeypatch):
    monkeypatch.setenv("VPEMATCH_ENCODER", str(tmp_path))
    with pytest.raises(vpematch.VpematchError, match="cannot load the encoder"):
        list(search(bells[0], neural=True))


@pytest.fixture
def offline(tmp_path):
    """An environment with an empty cache of encoders, whose hub refuses every connection."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{closed.getsockname()[1]}"
        own = {"HF_ENDPOINT": hub, "HF_HUB_CACHE": str(tmp_path / "hub"), "NO_PROXY": "127.0.0.1"}
        yield os.environ | own | {"no_proxy": "127.0.0.1"}


def test_offline_the_cached_revision_that_was_fitted_is_used(bells, tmp_path, offline, run):
    folder, loud = bells
    cached, fitted, newer = tmp_path / "hub" / "models--made--up", "a" * 40, "b" * 40
    shutil.copytree(folder / "encoder", cached / "snapshots" / fitted)
    save_encoder(cached / "snapshots" / newer, 1)
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text(fitted)
    arguments, model = ("bells.mrg", "--patterns", "bells.vpm", "--neural"), tmp_path / "b.model"
    named = offline | {"VPEMATCH_ENCODER": "made/up"}
    done = run("fit", *arguments, "--gold", "gold.tsv", "-o", model, cwd=folder, env=named)
    assert done.returncode == 0, done.stderr
    (cached / "refs" / "main").write_text(newer)
    done = run(*arguments, "--model", model, "--count", cwd=folder, env=offline)
    assert (done.stdout, done.stderr) == (f"bells\t{len(loud)}\n", "")


def test_offline_with_no_copy_is_a_clear_error(offline, run):
    needs("transformers", "neural")
    done = run("--sample", "--patterns", "vpe", "--neural", env=offline)
    assert done.returncode == 2 and "it is not on this machine" in done.stderr
    assert "Retrying" not in done.stderr and "Traceback" not in done.stderr


def test_an_encoder_without_its_vocabulary_is_an_error(bells, tmp_path, monkeypatch):
    monkeypatch.setenv("VPEMATCH_ENCODER", save_encoder(tmp_path, 0))
    (tmp_path / "vocab.txt").unlink()
    with pytest.raises(vpematch.VpematchError, match="cannot load the encoder"):
        list(search(bells[0], neural=True))


def test_a_model_without_the_pass_says_how_to_fit_one(bells, tmp_path):
    stages = Model.load(bells[0] / "bells.model").stages
    Model({"pack": stages["pack"]}).save(tmp_path / "plain.model")
    with pytest.raises(vpematch.VpematchError, match="fit --neural"):
        list(search(bells[0], neural=True, model=tmp_path / "plain.model"))


def test_a_window_is_running_text_and_stays_within_its_lead(tmp_path):
    (tmp_path / "two.mrg").write_text(
        "(S (VB Row) (. !)) (S (`` ``) (PRP I) (MD ca) (RB n’t) (, ,) (NN Per) ('' ''))", "utf-8"
    )
    [shard] = vpematch.Corpus(tmp_path / "two.mrg").stream.shards()
    [(text, places, number)] = windows(shard, np.array([4]), 0)
    assert (text, places[number]) == (' "I can\'t, Per"', 4)
    found = [(own.text, own.places[own.number]) for own in windows(shard, np.array([0, 4]), 1)]
    assert found == [(" Row!", 1), (' Row! "I can\'t, Per"', 9)]


def test_the_shipped_head_in_forked_workers(run, data):
    needs("transformers", "neural")
    corpus = data / "ewt-test" / "charniak", data / "wsj" / "trees" / "wsj_0018.mrg"
    arguments = *corpus, "--patterns", "vpe", "--gold", data / "ewt-test" / "vpe.tsv"
    plain, neural = (
        run("score", *arguments, *more, "--jobs", "2", "--to", "json")
        for more in ([], ["--neural"])
    )
    assert (neural.returncode, neural.stderr) == (0, "")
    before, after = (json.loads(r.stdout)["stages"][0]["lines"][-1]["f1"] for r in (plain, neural))
    assert after > before
