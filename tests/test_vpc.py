"""The verb-particle pack."""

import json
import random
from pathlib import Path

import pytest
from conftest import needs

import vpematch
from bench.particles.labels import LABELS, in_trees, read_rows
from vpematch.resources import PATTERNS

FAULTS = Path(__file__).parent / "faults"
TREES = """\
(S (NP-SBJ (NNP Ada)) (VP (VBD looked) (NP (DT the) (NN word)) (PRT (RP up))) (. .))
(S (NP-SBJ (NNP Ada)) (VP (VBD walked) (PP-DIR (IN up) (NP (DT the) (NN hill)))) (. .))
(S (NP-SBJ (PRP We)) (VP (VBD tried) (S (VP (TO to) (VP (VB give) (PRT (RP up)))))) (. .))
(S (NP-SBJ (PRP They)) (VP (VBD gave) (PRT (RP up)) (NP (NN sugar))) (. .))
(S (NP-SBJ (PRP He)) (VP (VBD glitched) (PRT (RP out))) (. .))
"""


def found(results):
    return [
        (m["sentence"], m["captures"]["verb"]["text"], m["text"], m["order"], m["valence"])
        for m in map(json.loads, results.render("jsonl").splitlines())
    ]


def test_the_rules_examples_hold_and_the_models_are_current(run):
    done = run("check", "vpc", "vpc/paper.vpm", "vpc/no-lists.vpm")
    assert done.returncode == 0, done.stdout + done.stderr
    assert not list((PATTERNS / "vpc").glob("*.py"))


@pytest.mark.parametrize(
    ("pack", "rules_only"), [("vpc", False), ("vpc", True), ("vpc/no-lists.vpm", False)]
)
def test_occurrences_have_their_verb_order_and_valence(pack, rules_only):
    assert found(vpematch.Corpus(TREES).run(pack, rules_only=rules_only)) == [
        (1, "looked", "up", "split", "transitive"),
        (3, "give", "up", "joined", "intransitive"),
        (4, "gave", "up", "joined", "transitive"),
        (5, "glitched", "out", "joined", "intransitive"),
    ]


def test_the_lexicon_exports_as_csv_and_marks_new_pairs(run):
    done = run("-", "--patterns", "vpc", "--types", "--to", "csv", input=TREES)
    header, *rows = (line.split(",") for line in done.stdout.splitlines())
    assert ",".join(header) == "verb,particle,valence,known,kind,idiomatic,count,score,example"
    assert [(*row[:2], *row[3:7]) for row in rows] == [
        ("give", "up", "true", "particle", "true", "2"),
        ("glitch", "out", "false", "particle", "true", "1"),
        ("look", "up", "true", "particle", "true", "1"),
    ]


@pytest.mark.parametrize("rules_only", [False, True])
def test_adverbs_are_reported_and_literal_pairs_are_no_idioms(rules_only):
    trees = """\
(S (NP-SBJ (PRP She)) (VP (VBD sent) (NP (DT the) (NN soup)) (ADVP-DIR (RB back))) (. .))
(S (NP-SBJ (PRP He)) (VP (VBD sat) (PRT (RP down))) (. .))
(S (NP-SBJ (PRP They)) (VP (VBD messed) (ADVP (RB around))) (. .))
(S (NP-SBJ (PRP We)) (VP (VBD left) (ADVP-TMP (RB right) (RB away))) (. .))
(S (NP-SBJ (PRP It)) (VP (VBD broke) (PRT (RP down))) (. .))
"""
    results = vpematch.Corpus(trees).run("vpc", rules_only=rules_only)
    assert [(m.sentence, m.kind, m.valence, m.idiomatic) for m in results] == [
        (1, "adverb", "transitive", False),
        (2, "particle", "intransitive", False),
        (3, "adverb", "intransitive", True),
        (5, "particle", "intransitive", True),
    ]
    assert [row["verb"] for row in results.types() if row["idiomatic"]] == ["break", "mess"]


def in_prose(*texts):
    needs("en_core_web_sm", "text")
    return [
        [(m.captures["verb"].text.lower(), m.text.lower(), m.valence) for m in results]
        for results in vpematch.load("vpc").pipe(texts)
    ]


def test_everyday_phrasal_verbs_are_all_found():
    (pairs,) = in_prose((FAULTS / "text" / "particles.txt").read_text("utf-8"))
    assert ", ".join(f"{verb} {particle}" for verb, particle, _ in pairs) == (
        "give back, threw away, fooling around, walked away, put together, set aside, fell apart, "
        "bring along, put forward, came back, gave away, call back, took apart, hung around, "
        "passed away, go ahead"
    )


def test_a_preposition_of_place_or_path_is_no_particle():
    texts = [
        "A bean is stuck up his nose.",
        "The ball was wedged up the chimney.",
        "A squirrel ran up the tree.",
        "Tears rolled down her cheeks.",
    ]
    assert in_prose(*texts) == [[]] * len(texts)


def test_a_noun_phrase_of_time_is_no_object():
    texts = {
        "She perks up the moment he calls.": "intransitive",
        "The printer gave out the day we needed it.": "intransitive",
        "He came back the next week.": "intransitive",
        "She perks up the room.": "transitive",
    }
    assert [valence for ((*_, valence),) in in_prose(*texts)] == list(texts.values())


def test_informal_text_and_markdown_give_what_plain_prose_does():
    texts = [
        "I can't turn it off.",
        "i cant turn it off lol",
        "I CAN'T TURN IT OFF",
        "im gonna turn it off 😂",
        "- I can't **turn** it *off*",
        "## Turn it off",
        "> Please turn it off.",
    ]
    assert in_prose(*texts) == [[("turn", "off", "transitive")]] * len(texts)


def test_emphasis_neither_splits_a_pair_nor_hides_a_prepositions_object():
    needs("en_core_web_sm", "text")
    results = vpematch.load("vpc")("She **gave** up. He walked *up* the hill.")
    assert [(match.sentence, match.order) for match in results] == [(1, "joined")]


def test_one_sentence_of_text_works_and_scores_as_it_does_in_company():
    needs("en_core_web_sm", "text")
    sentence = "She turned the lamp off and climbed up the ladder .\n"
    alone = vpematch.Corpus.from_text(sentence, "tokens").run("vpc")
    among = vpematch.Corpus.from_text(sentence + "They turned off the road .\n" * 9, "tokens")
    assert found(alone) == [(1, "turned", "off", "split", "transitive")]
    assert among.run("vpc")[0].score == pytest.approx(alone[0].score)


def test_tagged_text_needs_no_trees():
    corpus = vpematch.Corpus.from_text("She/PRP put/VBD it/PRP off/RP ./.\n", "tagged")
    assert found(corpus.run("vpc")) == [(1, "put", "off", "split", "transitive")]


def test_attachment_follows_the_corpus():
    def clause(verb, *rest):
        return f"(S (NP (PRP We)) (VP (VBD {verb}) {' '.join(rest)}) (. .))\n"

    def attached(context):
        doubtful = clause("handed", "(PP (IN in) (NP (NNS essays)))")
        noise = clause("saw", "(PP (IN on) (NP (NNS films)))") * 5
        results = vpematch.Corpus(doubtful + noise + context * 5).run(
            "vpc", rule="transitive_attached"
        )
        return 1 in [match.sentence for match in results]

    verbs_object = clause("handed", "(NP (NNS essays))") + clause(
        "sat", "(PP (IN in) (NP (NNS cars)))"
    )
    assert attached(verbs_object)
    assert not attached(clause("argued", "(PP (IN in) (NP (NNS essays)))"))


def test_the_lexicon_is_the_same_however_the_files_are_split_or_ordered(data, tmp_path):
    files = sorted((data / "masc-train" / "charniak").iterdir())[:60]
    trees = [line for file in files for line in file.read_text("utf-8").splitlines()]
    random.Random(0).shuffle(trees)
    for part in range(3):
        (tmp_path / f"{part}.mrg").write_text("\n".join(trees[part::3]), "utf-8")
    lexicon = vpematch.Corpus(files).run("vpc").types()
    parts = [
        shard for file in tmp_path.iterdir() for shard in vpematch.Corpus(file).stream.shards()
    ]
    assert len(lexicon) > 50
    assert vpematch.Corpus(parts).run("vpc").types() == lexicon


@pytest.mark.parametrize(("gold", "least"), [("vpc-all.tsv", 0.9), ("vpc.tsv", 0.75)])
def test_accuracy_on_charniaks_trees_holds(data, gold, least):
    scores = vpematch.Corpus(data / "masc-test/charniak").score("vpc", LABELS / "masc-test" / gold)
    pairs, _, valence, *_ = scores.stages
    assert pairs.final.f1 > max(least, pairs.lines[-2].f1)
    assert valence.final.accuracy > 0.9


def test_the_valence_that_the_trees_give_is_that_of_the_labels(data):
    rows = read_rows(LABELS / "ewt-dev" / "vpc-all.tsv")
    verbs = in_trees(data, "ewt-dev", "ud_verb")
    valences = [
        (row["kind"], row["valence"], verbs[file, sentence, int(row["verb_token"])].valence)
        for (file, sentence, _), row in rows.items()
        if "valence" in row
    ]
    assert {kind for kind, *_ in valences} == {"particle", "adverb"}
    assert all(labelled == derived for _, labelled, derived in valences)
