"""Inducing packs and suggesting rules, on a made-up language whose construction is known."""

import random
import re

import numpy as np
import pytest
from conftest import needs

import vpematch
from vpematch.induction import places, terms
from vpematch.induction.evidence import Evidence
from vpematch.language.printer import printed
from vpematch.match.matcher import Matcher

TIMES = ["noon", "dawn", "dusk", "night", "midday", "sunrise", "#9"]
THINGS = ["home", "sea", "church", '"x"', "a|b", "\\", "{", "%x", "__"]
PREPOSITIONS = "rule found\n  match IN\ncandidates found\n"


def sentence(chance):
    """Its rows, and the number of its `at` if that is of time."""
    noun, preposition = chance.choice(TIMES + THINGS), chance.choice(["at", "at", "at", "of"])
    verb, has_object = chance.choice(["ate", "sang", "read"]), chance.random() < 0.5
    words = [(chance.choice(["Ann", "Bo"]), "NNP", 2, "nsubj"), (verb, "VBD", 0, "root")]
    words += [("it", "PRP", 2, "obj")] * has_object
    place = len(words) + 1
    words += [
        (preposition, "IN", place + 1, "case"),
        (noun, "NN", 2, "obl"),
        (".", ".", 2, "punct"),
    ]
    rows = [
        f"{number}\t{word}\t{word.lower()}\t_\t{tag}\t_\t{head}\t{relation}\t_\t_\n"
        for number, (word, tag, head, relation) in enumerate(words, 1)
    ]
    return "".join(rows) + "\n", place * (preposition == "at" and noun in TIMES)


def write_corpus(folder, seed, documents):
    chance, labels = random.Random(seed), ["file\tsentence\ttoken\n"]
    (folder / "texts").mkdir()
    for name in range(documents):
        made = [sentence(chance) for _ in range(30)]
        (folder / "texts" / f"d{name}.conllu").write_text("".join(rows for rows, _ in made))
        labels += [f"d{name}\t{n}\t{token}\n" for n, (_, token) in enumerate(made, 1) if token]
    (folder / "gold.tsv").write_text("".join(labels))
    return vpematch.Corpus(folder / "texts").labelled(folder / "gold.tsv")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("induction")


@pytest.fixture(scope="module")
def labelled(folder):
    return write_corpus(folder, 0, 50)


@pytest.fixture(scope="module")
def unseen(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("unseen"), 1, 3)


@pytest.fixture(scope="module")
def induced(folder, labelled):
    return vpematch.induce(labelled, output=folder / "pack", jobs=1)


def few_labels(folder, tmp_path, yes, no):
    """Partial gold for the first prepositions of each kind."""
    right = {(r["file"], r["sentence"]) for r in vpematch.Gold(folder / "gold.tsv").rows()}
    corpus, rows = vpematch.Corpus(folder / "texts" / "d0.conllu"), {True: [], False: []}
    for match in corpus.search("IN"):
        is_right = ("d0", match.sentence) in right
        rows[is_right].append(f"d0\t{match.sentence}\t{match.token}\t{is_right}\n")
    lines = ["# partial\nfile\tsentence\ttoken\tlabel\n", *rows[True][:yes], *rows[False][:no]]
    (tmp_path / "few.tsv").write_text("".join(lines))
    return corpus.labelled(tmp_path / "few.tsv")


def test_the_pack_finds_the_construction_in_new_text(folder, induced, unseen):
    *_, verdict, reranker = vpematch.score(folder / "pack", unseen).stages[0].lines
    assert verdict.f1 == reranker.f1 == 1
    assert "match %word(at)" in induced.text
    [listed] = re.findall(r"words \w+ = \{(.*?)\}", induced.text, re.S)[:1]
    assert sorted(listed.replace('"', "").split()) == sorted(TIMES)


def test_each_rule_has_a_description_its_counts_and_examples_that_pass(folder, induced, labelled):
    [checked] = vpematch.check(folder / "pack")
    assert checked.failures == checked.warnings == []
    lines = {own.name: own for own in vpematch.score(folder / "pack", labelled).stages[0].lines}
    assert induced.proposals
    for rule in induced.proposals:
        line = lines[rule.name]
        assert (rule.right, rule.right + rule.wrong) == (line.right, line.accepted)
        assert rule.description and "\n  yes (" in rule.text and "\n  no (" in rule.text


def test_the_figures_are_of_documents_that_were_set_aside(folder, induced, labelled):
    scores = vpematch.score(folder / "pack", labelled)
    assert 0 < induced.scores.stages[0].gold < scores.stages[0].gold / 2
    assert scores.fitted_on.cross_validated_f1 == round(induced.scores.stages[0].final.f1, 4)


def test_labels_without_a_pattern_do_not_get_a_good_figure(tmp_path):
    corpus, chance = write_corpus(tmp_path, 2, 4), random.Random(0)
    found = vpematch.Corpus(tmp_path / "texts").search("IN")
    rows = [f"{m.file}\t{m.sentence}\t{m.token}\n" for m in found if chance.random() < 0.3]
    (tmp_path / "gold.tsv").write_text("file\tsentence\ttoken\n" + "".join(rows))
    corpus = vpematch.Corpus(tmp_path / "texts").labelled(tmp_path / "gold.tsv")
    everything, *others = vpematch.induce(corpus, jobs=1).scores.stages[0].lines
    assert max(line.f1 for line in others) < everything.f1 + 0.1


def test_the_command_writes_the_same_pack_with_other_jobs(folder, induced, run, tmp_path):
    gold = folder / "gold.tsv"
    done = run("induce", folder / "texts", "--gold", gold, "-o", tmp_path, "--jobs", 2)
    assert done.returncode == 0, done.stderr
    assert done.stdout == induced.render()
    written = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert written == {path.name: path.read_bytes() for path in (folder / "pack").iterdir()}


def test_nothing_is_overwritten_or_left_half_written(folder, induced, labelled, tmp_path):
    (tmp_path / "mine.vpm").write_text("# mine")
    for output in (tmp_path, tmp_path / "mine.vpm", folder / "texts" / "pack"):
        with pytest.raises(vpematch.VpematchError, match="not overwritten|write elsewhere"):
            vpematch.induce(labelled, output=output, progress=lambda *_: pytest.fail("too late"))

    def cancel(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        vpematch.induce(labelled, output=tmp_path / "new", progress=cancel)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(vpematch.Model, "save", cancel)
        induced.save(tmp_path / "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["# mine"]


def test_a_pack_keeps_its_lines_and_files_and_gains_what_it_lacked(labelled, unseen, tmp_path):
    (tmp_path / "list.txt").write_text("at\n")
    own = 'words there from "list.txt"\nrule is_at  # mine\n  match __ < %there\nverdict is_at\n'
    (tmp_path / "mine.vpm").write_text(PREPOSITIONS + own)
    better = vpematch.induce(labelled, pack=tmp_path / "mine.vpm", output=tmp_path / "new", jobs=1)
    assert better.text.startswith(PREPOSITIONS + own)
    assert (tmp_path / "mine.vpm").read_text() == PREPOSITIONS + own
    assert better.proposals[0].gain > 10
    assert better.before.stages[0].final.f1 < 0.8
    assert vpematch.score(tmp_path / "new", unseen).stages[0].final.f1 == 1
    assert vpematch.check(tmp_path / "new")[0].failures == []


def test_a_few_labels_bring_suggestions_that_can_be_added(folder, labelled, tmp_path):
    steps, few = [], few_labels(folder, tmp_path, 8, 12)
    proposals = vpematch.suggest(PREPOSITIONS, few, progress=lambda *step: steps.append(step))
    assert proposals and steps == sorted(steps) and steps[-1][0] == steps[-1][1]
    pack = PREPOSITIONS + "".join(own.text for own in proposals)
    assert vpematch.check(pack)[0].failures == []
    table = vpematch.matrix(pack, few).table()
    assert [table[own.name].sum() for own in proposals] == [p.right + p.wrong for p in proposals]


@pytest.mark.parametrize(
    ("yes", "no", "message"),
    [
        (2, 9, "3 more `yes` labels to"),
        (6, 4, "1 more `no` label to"),
        (6, 0, "without `# partial`"),
    ],
)
def test_too_few_labels_say_how_many_more(folder, labelled, tmp_path, yes, no, message):
    with pytest.raises(vpematch.VpematchError, match=message):
        vpematch.induce(few_labels(folder, tmp_path, yes, no))


def test_a_treebank_query_labels_the_reparsed_words(tmp_path):
    needs("en_core_web_sm", "text")
    (tmp_path / "a.mrg").write_text(
        "(S (NP (-NONE- *)) (VP (VB Go) (ADVP-TMP (RB right) (RB now))))\n"
        "(S (NP (PRP I)) (VP (MD can) (VP (-NONE- *?*))))\n"
    )
    treebank, notes = tmp_path / "a.mrg", []
    labelled = vpematch.Corpus(treebank, tell=notes.append).labelled_by("/-TMP/ | -NONE-")
    rows = [(row["sentence"], row["word"], row["numbering"]) for row in labelled.gold.rows()]
    assert rows == [(1, "Go", "words"), (1, "right", "words"), (2, "can", "words")]
    assert notes == ["2 matches of no words, each labelled at the next word"]
    parsed = vpematch.matrix("rule r\n  match %dep(/./)\ncandidates r\n", labelled)
    assert parsed.table()["label"].tolist() == [1, 1, 0, 0, 1]
    with pytest.raises(vpematch.VpematchError, match="matches nowhere"):
        vpematch.Corpus(treebank, tell=notes.append).labelled_by("VP < VP < NP")


@pytest.mark.parametrize("start", ["%word(/./)", "/^(VB|NN|IN)/", "@NP|VP"])
@pytest.mark.parametrize("has_arcs", [False, True])
def test_a_written_rule_fires_where_the_search_took_it_to(folder, labelled, start, has_arcs):
    corpus = vpematch.Corpus(folder / "texts/d0.conllu") if has_arcs else vpematch.Corpus.sample()
    [shard], chance = corpus.stream.shards(), random.Random(0)
    candidates = f"rule found\n  match {start}\ncandidates found\n"
    matcher = Matcher(shard)
    evidence = Evidence(matcher, matcher.find(vpematch.load(candidates).candidates).nodes)
    known = places.first_places(evidence.to_word, evidence.to_phrase)
    known += places.far_places(evidence.to_phrase)

    def clue():
        place = chance.choice(known)
        known.extend(chance.sample([*further(place)] * 2 or [place] * 2, 2))
        aspect = chance.choice([a for a in evidence.aspects(place) if places.suits_rules(a)])
        values = evidence.findings(aspect).values.tolist()
        if not values:
            return clue()
        chosen = () if aspect.attribute == places.EXISTS else sorted({*chance.choices(values, k=6)})
        return places.Clue(aspect, tuple(chosen), chance.random() < 0.4)

    def further(place):
        return places.onward(place, evidence.kind(place), ["obl", "case"])

    rules = [[clue() for _ in range(chance.randint(1, 3))] for _ in range(60)]
    patterns = [printed(terms.pattern_of(clues, {})) for clues in rules]
    text = "".join(f"rule r{number}\n  match {own}\n" for number, own in enumerate(patterns))
    table = vpematch.matrix(candidates + text, corpus).table()
    for number, clues in enumerate(rules):
        assert np.array_equal(table[f"r{number}"], evidence.fires(*clues)), patterns[number]
    assert sum(0 < table[f"r{number}"].mean() < 1 for number in range(len(rules))) > 20
