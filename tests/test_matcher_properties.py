"""Random patterns on random trees: the engine lists the oracle's ways, in the oracle's order."""

import random

import nltk
import numpy as np
import oracle
import pytest

from vpematch import limits, load
from vpematch.errors import LimitError, PatternError
from vpematch.language.load import load_pattern, load_text
from vpematch.language.reach import reach_to_judge
from vpematch.match.batches import joined
from vpematch.match.columns import as_text
from vpematch.match.focus import focused
from vpematch.match.matcher import Matcher
from vpematch.match.rows import Rows
from vpematch.readers.base import ReadOptions
from vpematch.readers.formats import read_text

LABELS = ["A", "A", "B", "B", "C", "A-1", "B-1", "B-2"]
DESCRIPTIONS = [
    "A",
    "B",
    "@A",
    "@B",
    "__",
    "__",
    "!A",
    "A|C",
    "/1/",
    "/^[AB]/",
    "@/^[A-B]$/",
    "x",
    "!@B",
    "_ROOT_",
]
OPERATORS = """< > << >> <1 <2 <-1 <-2 >1 >2 >-1 >-2 <: >: <<, <<- >>, >>- <<: >>: <= ==
    <<< <<<2 <<<-1 $ $++ $-- $+ $- . , .. ,, .. ,, :
    <# ># <<# >># <+(A) >+(!B) .+(@B) ,+(!A)""".split()  # noqa: SIM905


def random_tree(rng, depth=0):
    if depth and (depth > 4 or rng.random() < 0.3):
        return oracle.Node(rng.choice("xyA"))
    return oracle.Node(
        rng.choice(LABELS), [random_tree(rng, depth + 1) for _ in range(rng.randint(1, 3))]
    )


def random_node(rng, names, depth, may_name=True):
    roll = rng.random()
    if names and roll < 0.25:
        text = rng.choice(["=", "~", "@~", "!=", "!~"]) + rng.choice(names)
    else:
        text = r"/-(\d)/#1%i" if roll > 0.92 else rng.choice(DESCRIPTIONS)
        if may_name and rng.random() < 0.5:
            names.append(f"n{len(names)}")
            text += "=" + names[-1]
    count = rng.choice([[1, 1, 2], [0, 0, 1], [0]][min(depth, 2)])
    return f"({text} {' '.join(random_item(rng, names, depth, may_name) for _ in range(count))})"


def random_item(rng, names, depth, may_name):
    prefix = rng.choice(["", "", "", "", "!", "?"])
    may_name = may_name and prefix != "!"

    def relation():
        return f"{rng.choice(OPERATORS)} {random_node(rng, names, depth + 1, may_name)}"

    return prefix + (
        f"[{relation()} {rng.choice('|&')} {relation()}]" if rng.random() < 0.2 else relation()
    )


def random_rule(rng):
    while True:
        text = random_node(rng, [], 0)
        try:
            return text, load_pattern(text).rules["pattern"]
        except PatternError:
            continue


def listed(rows):
    return [
        (node, {name: nodes[row] for name, nodes in rows.captures.items() if nodes[row] >= 0})
        for row, node in enumerate(rows.nodes.tolist())
    ]


def as_set(ways):
    return {(node, frozenset(captures.items())) for node, captures in ways}


@pytest.mark.parametrize("seed", range(12))
def test_the_engine_agrees_with_a_recursive_matcher(seed, monkeypatch):
    if seed % 2:
        # These trees are too few for the planner to list neighbours of its own accord.
        monkeypatch.setattr("vpematch.match.sieve.WORTH_LISTING", 0)
    if seed % 3:
        # Nor are there enough nodes or labels for what is done to spare work on many.
        monkeypatch.setattr("vpematch.match.sieve.FEW_NODES", 0)
        monkeypatch.setattr("vpematch.match.sieve.WORTH_KEEPING", 0)
        monkeypatch.setattr("vpematch.match.labels.WORTH_A_RUN", 1)
        monkeypatch.setattr("vpematch.match.labels.BATCH", 1)
    rng = random.Random(seed)
    trees = [tree for _ in range(40) if len((tree := random_tree(rng)).preorder()) < 22][:6]
    number = {node: n for n, node in enumerate(node for tree in trees for node in tree.preorder())}
    matcher, matching = Matcher(read_text("\n".join(map(str, trees)))), 0
    everywhere = Rows(matcher.shard, np.arange(len(matcher.shard)))
    for _ in range(120):
        text, rule = random_rule(rng)
        expected = [
            (number[node], {name: number[n] for name, n in way.items() if name[0] != "%"})
            for node in number
            for way in oracle.ways(rule.query.pattern, node, {})
        ]
        firsts = list(dict(reversed(expected)).items())[::-1]
        assert listed(matcher.find(rule, "all")) == expected, text
        assert listed(matcher.find(rule)) == firsts, text
        assert (matcher.count(rule), matcher.count(rule, "all")) == (len(firsts), len(expected)), (
            text
        )
        # As for a pack's candidates, which have passed no sieve of this rule's.
        tried = joined(matcher.extend(rule, everywhere, {}))[1]
        assert as_set(listed(tried)) == as_set(expected), text
        matching += bool(expected)
    assert matching > 30


@pytest.mark.parametrize("seed", range(3))
def test_the_plan_for_a_large_corpus_gives_what_the_plan_for_a_small_one_does(seed):
    rng = random.Random(seed)
    text = "\n".join(str(random_tree(rng)) for _ in range(8)) + "\n(C x)\n"
    small, large = Matcher(read_text(text)), Matcher(read_text(text * 120))
    for _ in range(100):
        pattern, rule = random_rule(rng)
        assert large.count(rule) == 120 * small.count(rule), pattern


def test_a_rule_lists_no_ways_on_a_candidate_that_a_nameless_test_rules_out(monkeypatch):
    monkeypatch.setattr(limits, "BINDINGS", 1_000)
    pack = """
        rule clause match S
        candidates clause
        verdict repeats
        rule repeats match __ [<< __=a << __=b < Q | < F=a] where a.word == b.word
    """
    wide, narrow = (nltk.Tree.fromstring(f"(S {own})") for own in ("(X x)" * 50, "(Q q)"))
    assert [len(load(pack)(tree)) for tree in (wide, narrow)] == [0, 1]


def test_no_ways_are_listed_on_a_node_that_a_later_sequence_rules_out(monkeypatch):
    monkeypatch.setattr(limits, "BINDINGS", 1_000)
    matcher = Matcher(read_text(f"(S {'(X x)' * 50}) (S (Q q))"))
    rule = load_pattern("S=s : (=s << __ << __ <{ Q=a })").rules["pattern"]
    assert len(matcher.find(rule, "all")) == 4


def test_a_word_that_holds_a_null_character_does_not_shift_the_others():
    tree = nltk.Tree("S", [nltk.Tree("X", [word]) for word in ("a\0c", "b", "c")])
    assert [match.text for match in load("rule r\n  match %word(B)")(tree)] == ["b"]


def test_work_past_the_limit_on_rows_is_done_in_parts(monkeypatch):
    rule = load_pattern("A << __=a << (__ !== =a $ ~a)").rules["pattern"]
    shard = read_text("(A (B x) (B y) (C x x))\n" * 50)
    expected = listed(Matcher(shard).find(rule))
    monkeypatch.setattr(limits, "BINDINGS", 100)
    assert len(expected) == 50
    assert listed(Matcher(shard).find(rule)) == expected


DEEP = "(X " * 3000 + "w" + ")" * 3000
WIDE = "(S " + "(X w) " * 70_000 + ")"


@pytest.mark.parametrize(
    ("tree", "pattern", "nodes", "ways"),
    [
        (DEEP, "X << X=b", 2999, 3000 * 2999 // 2),
        (DEEP, "X >> X=b", 2999, 3000 * 2999 // 2),
        (DEEP, "X <<# w=b", 3000, 3000),
        (DEEP, "X <+(X) w", 3000, 3000),
        (DEEP, "X .. X", 0, 0),
        (WIDE, "S << w=b", 1, 70_000),
        (WIDE, "X .. X=b", 69_999, 70_000 * 69_999 // 2),
        (WIDE, "X ,, X=b", 69_999, 70_000 * 69_999 // 2),
        (WIDE, "X $++ X=b", 69_999, 70_000 * 69_999 // 2),
        (WIDE, "X=a $ ~a", 70_000, None),
        (WIDE, "X .{ _* w=b $ }", 69_999, None),
        (WIDE, "X .{ X* $ }", 70_000, None),
        (WIDE, "X $+{ X* $ }", 70_000, None),
        (WIDE, "X .+(X) X", 69_999, None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_deep_and_wide_trees(tree, pattern, nodes, ways):
    matcher, rule = (
        Matcher(read_text(tree, ReadOptions("brackets"))),
        load_pattern(pattern).rules["pattern"],
    )
    assert len(matcher.find(rule)) == nodes
    assert ways is None or matcher.count(rule, "all") == ways


def test_rules_give_the_same_on_just_the_trees_around_their_candidates():
    rng = random.Random(5)
    shard = read_text("\n".join(str(random_tree(rng)) for _ in range(300)))
    program = load_text(
        """
        rule some match C <: (B-2=child < y)
        candidates some
        rule earlier match __ ,,2 (@A=a ,,1 B=b) : (=child . __=c)
          emit span(a, a), b.sentence, c.token, distance(this, b), leaf(a, -1).label, file
        """
    )
    whole, rule = Matcher(shard), program.rules["earlier"]
    rows = whole.find(program.candidates, "distinct")
    narrow = focused(whole, rows, {}, reach_to_judge(program))
    assert narrow is not whole
    (fired, emits), (expected, wanted) = narrow.apply(rule, rows, {}), whole.apply(rule, rows)
    assert fired.tolist() == expected.tolist() and fired.any()
    for name, column in emits.items():
        assert as_text(column, shard).tolist() == as_text(wanted[name], shard).tolist()
    narrowly, wholly = (joined(own.extend(rule, rows, {}))[1] for own in (narrow, whole))
    assert listed(narrowly) == listed(wholly)


def test_a_condition_sifts_the_ways_before_the_limit_counts_them(monkeypatch):
    rule = load_text("rule r match A << __=a << __=b where a.token == b.token + 3").rules["r"]
    shard = read_text("(A (B x) (B y) (C x x))\n" * 50)
    monkeypatch.setattr(limits, "BINDINGS", 300)
    assert len(Matcher(shard).find(rule, "all")) == 100


@pytest.mark.parametrize("pattern", ["X $++ X", "X .+(__) X=b"])
def test_too_many_ways_are_refused_before_they_fill_the_memory(pattern, monkeypatch):
    monkeypatch.setattr(limits, "BINDINGS", 100_000)
    matcher = Matcher(read_text(WIDE, ReadOptions("brackets")))
    with pytest.raises(LimitError, match="more ways"):
        matcher.find(load_pattern(pattern).rules["pattern"], "all")
