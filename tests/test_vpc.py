"""The verb-particle pack."""

import json
import random

import pytest
from conftest import needs

import vpematch
from vpematch.resources import PATTERNS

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
    assert header == ["verb", "particle", "valence", "known", "count", "score", "example"]
    assert [(row[0], row[1], row[3], row[4]) for row in rows] == [
        ("give", "up", "true", "2"),
        ("glitch", "out", "false", "1"),
        ("look", "up", "true", "1"),
    ]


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


def test_accuracy_on_charniaks_trees_holds(data):
    folder = data / "masc-test"
    pairs, _, valence = vpematch.Corpus(folder / "charniak").score("vpc", folder / "vpc.tsv").stages
    assert pairs.final.f1 > max(0.85, pairs.lines[-2].f1)
    assert valence.final.accuracy > 0.9
