"""No shortcut changes a value: focusing, relaxing, batches, sharding, the cache or more jobs."""

import random
from dataclasses import replace
from pathlib import Path

import pytest

from vpematch import Corpus, matrix
from vpematch.language.load import load_text
from vpematch.language.reach import reach_to_judge
from vpematch.language.signatures import FUNCTIONS, NODE
from vpematch.learn import judge
from vpematch.match import batches, binder, focus, matcher, sieve, words
from vpematch.match.expressions import evaluation
from vpematch.readers.brackets import reader as brackets
from vpematch.stream import decoding, parts

FAULTS = Path(__file__).parent / "faults" / "packs"
WORDS = {"NN": "dog dogs cat", "VB": "run ran see", "DT": "the a", "-NONE-": "*", "RB": "so"}

RULES = """
rule _pair
  match MD ,,3 (VB=verb ?$ NP=object)
rule _unnamed
  match MD ,,2 RB
rule _further
  view bare
  match __ :1 (=verb ,,2 NN=noun)
  where distance(noun, this) > 9
rule _chunked
  view chunks
  match __ ,,1 NP
rule _nearest
  match __ ,,2 NN=noun
  where rank(distance(this, noun)) == 2 and noun.word == "dog"
rule _reaches
  match __ :3 (=verb .{ _{0,4} [=object] })
rule _early
  match __ ,,2 (/^(N)N/#1%letter=noun ?$+ DT=mark) ?,,1 RB=adverb : (__=other > =noun)
  where noun.word == "cat" and letter == "N" and not mark and adverb.word != other.word
rule _inner
  match __ ,,2 (NN=noun ?[$ DT=mark $ RB] > (__=above [< VB=own | < RB=own] << NN|VB=other))
  where noun.word != "cat" and not mark and own.tag == "RB" and other.word == "dog"
rule _twice
  match __ ,,2 (/^(.)/#1%letter $ (VB=own $ /^(.)/#1%letter) $ /^(.)/#1%letter > __=above)
  where letter != own.tag and (letter == "D" or own.word == "see")
rule _nouns
  match NN
  emit word
tally _nouns
"""
NODES = ["this", "verb", "object", "verb.root", "verb[-2]", "leaf(verb, 1)", "object.head"]
VALUES = [
    *(f"{name}({a})" for name, (*takes, _) in FUNCTIONS.items() if takes == [NODE] for a in NODES),
    *(
        f"{name}({a}, {b})"
        for name, (*takes, _) in FUNCTIONS.items()
        if takes == [NODE, NODE]
        for a in NODES[:4]
        for b in NODES[:4]
    ),
    *("_unnamed", "_further", "_chunked", "_nearest", "_reaches", "_early", "_inner", "_twice"),
    *("frequency(_nouns, verb[1].word)", "object.width > 1 or verb[-1].word == word"),
]


def made_up_tree(rng, depth=0):
    if depth and rng.random() < 0.25 + depth / 6:
        tag = rng.choice(list(WORDS))
        return "(MD can)" if rng.random() < 0.02 else f"({tag} {rng.choice(WORDS[tag].split())})"
    children = " ".join(made_up_tree(rng, depth + 1) for _ in range(rng.randint(1, 3)))
    return f"({rng.choice(['NP', 'NP-SBJ', 'VP']) if depth else 'S'} {children})"


@pytest.fixture(scope="module", params=range(3))
def folder(request, tmp_path_factory):
    rng, folder = random.Random(request.param), tmp_path_factory.mktemp("trees")
    for number, size in enumerate([150, 2, 1, 40]):
        trees = [made_up_tree(rng) for _ in range(size)]
        (folder / f"{number}.mrg").write_text("\n".join([*trees, "(S (VB see) (MD can))"]))
    return folder


def write_pack(folder):
    """The same values as reports of two stages, and as columns that choose among rivals."""
    reports = ", ".join(f"{{0}}{number} = {value}" for number, value in enumerate(VALUES))
    (folder / "pack.vpm").write_text(
        f"{RULES}candidates _pair\nreport {reports.format('first')}\n"
        "verdict 20 + rank(distance(this, verb)) - 2 * _further - _nearest - _reaches\n"
        'then "later.vpm"\n'
    )
    (folder / "later.vpm").write_text(
        "rule _noun\n  match __ :3 (=verb ,,2 NN|VB=noun)\ncandidates _noun\n"
        "rule _between\n  match __ :3 (=noun .. DT=mark)\n  where rank(mark.token) == 1\n"
        "verdict distance(this, noun) + shared(noun.root, verb.root) + 3 * _between\n"
        "report gap = distance(this, noun), run = span(noun, noun.root), again = first0\n"
    )
    return folder


def table(folder, patterns, view=None, **options):
    corpus = Corpus(folder, **{"jobs": 1, "cache": False, "tell": [].append, **options})
    return corpus.run(patterns, view=view).table()


def without_shortcuts(patch):
    patch.setattr(judge, "focused", lambda whole, *_: whole)
    patch.setattr(matcher.Matcher, "_first_ways", lambda *a: a[0]._ways(*a[1:], "first"))
    patch.setattr(matcher, "early_tests", lambda _: {})
    for module in (matcher, binder):
        patch.setattr(module, "screen", matcher.relaxed)
    patch.setattr(evaluation.Evaluation, "share", lambda *_: None)
    patch.setattr(words.WordFacts, "_has_fewer", lambda *_: False)
    patch.setattr(sieve, "WORTH_KEEPING", float("inf"))


def with_small_shards(patch):
    patch.setattr(brackets, "READER", replace(brackets.READER, shard_chars=1500))
    patch.setattr(parts, "SMALLEST_BATCH", 500)
    patch.setattr(decoding, "CHUNK_BYTES", 301)


@pytest.mark.parametrize("view", ["", "view bare"])
def test_rules_emit_the_same_with_and_without_each_shortcut(folder, view, monkeypatch):
    emits = [*VALUES[::7], "rank(verb.token)", "span(verb, verb.root)"]
    emits += ["own.word + verb.word", "own.token > object.token", "verb.word ~ /n$/"]
    fields = ", ".join(f"value{number} = {value}" for number, value in enumerate(emits))
    patterns = [
        "__=own",
        "__ , %word(/g.?$/)=own",
        "__ $ NN=own",
        "__ < never=own",
        "=verb . __=own",
    ]
    pack = f"{RULES}candidates _pair\n" + "".join(
        f"rule r{number}\n  {view}\n  match {pattern}\n  where verb.token > 1 or own.width > 1\n"
        f"  emit {fields}\n"
        for number, pattern in enumerate(patterns)
    )

    def columns():
        found = matrix(pack, Corpus(folder, jobs=1, cache=False, tell=[].append)).table()
        return {name: repr(column.tolist()) for name, column in found.items()}

    with monkeypatch.context() as patch:
        without_shortcuts(patch)
        plain = columns()
    assert ["True" in plain[f"r{number}"] for number in range(5)] == [True] * 3 + [False, True]
    monkeypatch.setattr(sieve, "WORTH_KEEPING", 0)
    assert columns() == plain


@pytest.mark.parametrize("view", [None, "bare"])
def test_a_pack_gives_the_same_with_and_without_each_shortcut(folder, view, tmp_path, monkeypatch):
    pack = write_pack(tmp_path)
    with monkeypatch.context() as patch:
        without_shortcuts(patch)
        plain = table(folder, pack, view)
    assert len(set(plain["gap"])) > 5
    assert table(folder, pack, view) == plain
    monkeypatch.setattr(focus, "NODES_WORTH_SHEDDING", 0)
    monkeypatch.setattr(judge, "CANDIDATES_AT_ONCE", 25)
    monkeypatch.setattr(batches, "WAYS_AT_ONCE", 30)
    assert table(folder, pack, view) == plain
    with_small_shards(monkeypatch)
    assert len(Corpus(folder, cache=False).stream.shards()) > 4
    for jobs in (1, 2):  # The second run reads the cache.
        assert table(folder, pack, view, cache=True, jobs=jobs, keep=False) == plain


def write_passages(folder):
    """In each, a UH, an NN and an MD are four sentences apart."""
    filler = "(S (DT a) (JJ b))\n" * 3
    passage = f"{filler * 5}(S (UH oh))\n{filler}(S (NN n) (VB v{{}}))\n{filler}(S (MD can))\n"
    (trees := folder / "trees.mrg").write_text("".join(map(passage.format, range(PASSAGES))))
    return trees


PASSAGES = 60
TWO_STAGES = {
    "pack": 'rule own match MD\nthen "source.vpm"\nthen "use.vpm"',
    "source": "rule own match __ ,,4 (NN=a $+ VB=b)\nreport source = span(a, b)",
}
AFTER_MARK = "rule _after_mark match __ ,,4 UH\n"
REPLACING = 'rule _r match __ ,,4 NN=n\n  replace this with "yes" if _after_mark(n) else "no"\n'


@pytest.mark.parametrize(
    ("stages", "value", "expected"),
    [
        (TWO_STAGES | {"use": "rule own match __"}, "source.last.word", "v{}"),
        (
            TWO_STAGES | {"use": f"{AFTER_MARK}rule own match __"},
            "_after_mark(source.first)",
            "True",
        ),
        ({"pack": f"{AFTER_MARK}{REPLACING}rule own match MD"}, "reworded(this, _r)", "yes"),
        ({"pack": "rule own match MD|NN ,,4 NN|UH=n\nverdict own(n)"}, "n.next.word", "v{}"),
    ],
)
def test_no_sentence_is_lost_by_a_step_back_from_an_earlier_one(
    stages, value, expected, tmp_path, monkeypatch
):
    trees = write_passages(tmp_path)
    for name, text in stages.items():
        report = f"report seen = {value}" if name == list(stages)[-1] else ""
        (tmp_path / f"{name}.vpm").write_text(f"candidates own\n{text}\n{report}\n")
    monkeypatch.setattr(focus, "NODES_WORTH_SHEDDING", 0)
    wanted = list(map(expected.format, range(PASSAGES)))
    assert list(map(str, table(trees, tmp_path)["seen"])) == wanted
    with_small_shards(monkeypatch)
    assert len(Corpus(trees, cache=False).stream.shards()) > 4
    assert list(map(str, table(trees, tmp_path)["seen"])) == wanted


@pytest.mark.parametrize(("key", "expected"), [("seen", "oh"), ("reworded(this, _r)", "yes")])
def test_types_and_explanations_see_what_a_search_does(key, expected, tmp_path, monkeypatch):
    trees, rules = write_passages(tmp_path), f"{AFTER_MARK}{REPLACING}"
    (tmp_path / "types.vpm").write_text(f"{rules}group key = {key}, tag")
    (tmp_path / "pack.vpm").write_text(
        "rule own match MD|NN ,,4 NN|UH=before\ncandidates own\n"
        'report seen = at(before, before.word)\nthen "types.vpm"'
    )
    with_small_shards(monkeypatch)
    results = Corpus(trees, cache=False, jobs=1).run(tmp_path)
    modal = [(own["key"], own["count"]) for own in results.types() if own["tag"] == "MD"]
    assert modal == [(expected, PASSAGES)]
    last = results.table("sentence")["sentence"][-1]
    assert [own.to_dict()["seen"] for own in results.why(last)] == ["oh"]


def test_a_rejected_candidate_is_no_match_to_ask_about(tmp_path):
    (trees := tmp_path / "trees.mrg").write_text("(S (NN a) (NN b) (MD can) (NN c) (MD may))")
    (tmp_path / "types.vpm").write_text("group word, seen")
    (tmp_path / "pack.vpm").write_text(
        'rule own match __ $- __=before\ncandidates own\nverdict word != "c"\n'
        'report seen = at(before, word + "!")\nthen "types.vpm"'
    )
    results, wanted = Corpus(trees, cache=False).run(tmp_path), {"can": "b!", "may": None}
    explained = (own.to_dict() for own in results.why(1))
    assert {own["text"]: own["seen"] for own in explained if own["label"] == "MD"} == wanted
    grouped = {own["word"]: own["seen"] or None for own in results.types()}
    assert grouped == {"b": None, **wanted}


@pytest.mark.parametrize(
    ("rule", "reach"),
    [
        ("match __ ,,2 (A ,,3 B)", (5, 0)),
        ("match __ ,,2 A where _after_mark", (4, 0)),
        ("match __ :6 (=noun . A)", (0, 0)),
        ("match =noun ,,2 A", (0, 2)),
        ("match __ ,,2 A=a where _after_mark(a)", (0, 6)),
    ],
)
def test_only_steps_back_that_can_follow_one_another_widen_the_focus(rule, reach):
    pack = f"{AFTER_MARK}rule own match MD ,,1 NN=noun\ncandidates own\nrule asked {rule}"
    assert reach_to_judge(load_text(pack)) == reach


def test_a_pack_reports_what_a_plain_rule_emits(folder):
    # A plain rule gives no captures to others.
    values = [value for value in VALUES if value not in ("_further", "_reaches")]
    fields = ", ".join(f"value{number} = {value}" for number, value in enumerate(values))
    helpers = "rule ".join(rule for rule in RULES.split("rule ") if "=verb" not in rule)
    pattern = "match MD ,,3 (VB=verb ?$+ NP=object)\n  where rank(-distance(this, verb)) == 1"
    rule = f"{helpers}\nrule pair\n  {pattern}\n"
    emitted = table(folder, f"{rule}  emit {fields}")
    reported = table(folder, f"{rule}candidates pair\nreport {fields}")
    assert len(emitted["sentence"]) > 5
    assert {name: reported[name] for name in emitted} == emitted


@pytest.mark.parametrize("name", ["short.mrg", "long.mrg"])
def test_distance_counts_the_sentences_between(name, run):
    done = run(FAULTS / name, "--patterns", FAULTS / "distance.vpm")
    assert not done.stderr
    assert f"{name}:3:" not in done.stdout


def test_a_verdict_may_name_the_candidates_own_rule():
    pack = "rule after\n  match MD ,,2 VBD\ncandidates after\nverdict after"
    assert Corpus(FAULTS / "short.mrg").run(pack).count() == 1
