import random
import re

import pytest

from vpematch.language.load import load_pattern
from vpematch.match.matcher import Matcher
from vpematch.match.sequences.edges import Jumps, Shifts
from vpematch.match.sequences.runner import Runner
from vpematch.match.sequences.tracks import WordTrack
from vpematch.match.sequences.trellis import Trellis
from vpematch.readers.formats import read_text

WORD_CLASSES = [("%word(A)", "a"), ("%word(B)", "b"), ("%word(A|C)", "[ac]")]
QUANTIFIERS = ["*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}", "{1,3}?", "{2,}"]


def random_item(rng, depth, names):
    """The same expression in our syntax and in that of `re`."""
    roll = rng.random() if depth < 3 else 0
    if roll < 0.35:
        ours, theirs = rng.choice(
            [("a", "a"), ("b", "b"), ("_", "."), ("a|c", "[ac]"), ("[T < b]", "b"), *WORD_CLASSES]
        )
        if names is not None and rng.random() < 0.3:
            names.append(f"n{len(names)}")
            return f"{ours}={names[-1]}", f"(?P<{names[-1]}>{theirs})"
        return ours, theirs
    if roll < 0.42:
        ours, theirs = random_item(rng, depth + 1, None)
        look = rng.choice(["(?=", "(?!"])
        return rng.choice(
            [(f"{look} {ours})", f"{look}{theirs})"), ("$", "$"), (f"!({ours})", f"(?!{theirs}).")]
        )
    if roll < 0.7:
        ours, theirs = random_item(rng, depth + 1, names)
        quantifier = rng.choice(QUANTIFIERS)
        if names is not None:
            # Which empty repeat is preferred is an accident of `re`, so captures avoid them.
            ours, theirs = f"{ours} _", f"(?:{theirs})."
        return f"({ours}){quantifier}", f"(?:{theirs}){quantifier}"
    ours, theirs = zip(*(random_item(rng, depth + 1, names) for _ in range(2)), strict=True)
    joint = rng.choice(["", "", "|"])
    return f"({f' {joint} '.join(ours)})", f"(?:{joint.join(f'(?:{t})' for t in theirs)})"


@pytest.fixture(params=[False, True], ids=["round by round", "all at once"])
def rounds(request, monkeypatch):
    """These trees are too short for a repeat to be taken for a long one."""
    for module in ("runner", "trellis") if request.param else ():
        monkeypatch.setattr(f"vpematch.match.sequences.{module}.MANY_ROUNDS", 0)
    return request.param


@pytest.mark.parametrize("captures", [False, True])
@pytest.mark.parametrize("operator", [".", ",", "$+", "$-", "<"])
def test_quantifiers_and_captures_agree_with_re(operator, captures, rounds):
    rng = random.Random(f"{operator}{captures}{rounds}")
    sentences = ["".join(rng.choices("aabbc", k=rng.randint(1, 8))) for _ in range(12)]
    shard = read_text("\n".join(f"(S {' '.join(f'(T {w})' for w in s)})" for s in sentences))
    matcher, leftwards = Matcher(shard), operator in (",", "$-")
    for _ in range(60):
        ours, theirs = random_item(rng, 0, [] if captures else None)
        if operator[0] in "$<":
            ours = re.sub(r"%word\((.*?)\)", lambda m: m[1].lower(), ours)
            ours = re.sub(
                r"\[T < b\]|a\|c|\b[ab]\b", lambda m: f"[T < {m[0].strip('[T <]')}]", ours
            )
        expected = {}
        for tree, sentence in enumerate(sentences):
            root, first = shard.tree_start[tree], shard.tree_word_start[tree]
            for place in [-1] if operator == "<" else range(len(sentence)):
                rest = sentence[:place][::-1] if leftwards else sentence[place + 1 :]
                if found := (re.fullmatch if operator == "<" else re.match)(theirs, rest):
                    steps = {n: found.start(n) + 1 for n, text in found.groupdict().items() if text}
                    words = {n: first + place + (-s if leftwards else s) for n, s in steps.items()}
                    expected[root + max(2 * place + 1, 0)] = words
        pattern = f"{'S' if operator == '<' else 'T'} {operator}{{ {ours} }}"
        rows = matcher.find(load_pattern(pattern).rules["pattern"])
        found = {
            node: {n: shard.words_before[c[row]] for n, c in rows.captures.items() if c[row] >= 0}
            for row, node in enumerate(rows.nodes)
        }
        assert found == expected, pattern


TREES = """
(S (NP (PRP They)) (VP (VBP do) (, ,) (ADVP (RB however)) (, ,) (VP (VB sing))) (. .))
(S (NP (PRP We)) (VP (VBP do) (, ,) (PRN (PRP I) (VBP think)) (, ,) (ADVP (RB too))) (. .))
(S (NP (-NONE- *)) (VP (VB Put) (NP (NP (DT the) (NN cup)) (PP (IN of) (NP (NN tea))))
  (ADVP (RB right)) (PRT (RP down))))
"""


@pytest.mark.parametrize(
    ("pattern", "ways", "expected"),
    [
        ('VBP .{ VB=x skipping ("," (!/^VB/)+? ",") }', "first", ["sing"]),
        ('VBP !.{ _{0,3} RB skipping ("," (!/^VB/)+? ",") } < __=x', "first", ["do", "do"]),
        ('VB ,{ VBP=x skipping ("," _+? ",") }', "first", ["do"]),
        ("VB .{ NP=x }", "first", ["the cup of tea"]),
        ("VB .{ NP=x }", "all", ["the cup of tea", "the cup"]),
        ("VB .{ NP=x upto 3 words }", "first", ["the cup"]),
        ("VB .{ (NP ADVP?) upto 5 words RP=x }", "all", ["down"]),
        ("VB .{ (NP ADVP?) upto 4 words RP=x }", "all", []),
        ("VB .{ (_+) upto 2 words _=x }", "all", ["of", "cup"]),
        ("VB ,{ $ } < __=x", "first", ["Put"]),
        ("S <{ [NP < -NONE-] VP=x }", "first", ["Put the cup of tea right down"]),
        ("NN=a .{ _* [~a < __=x] }", "first", ["tea"]),
        ("VB .{ _* NN=x } : (=x . RB)", "first", ["tea"]),
        ("VB .{ _*? NN=x } : (=x . RB)", "first", ["tea"]),
        ("DT=x > (NP $+ (PP ,{ NN [=x] }))", "all", ["the"]),
        ("DT=x > (NP $+ (PP ,{ [=x] }))", "all", []),
        ("VB=x $++ (PRT $-{ ADVP NP [=x < Put] $ })", "all", ["Put"]),
        ("VB .{ (_*)* RP=x }", "all", ["down"]),
        ("VB .{ [__=x [== %word(the) | == %tag(IN)] . NN] }", "all", ["the"]),
        ("VB .{ [__=x [== %word(the) | == NP] . IN] }", "all", ["the cup"]),
        ("VB .{ [__=x !== %word(the) . ADVP] }", "all", ["the cup of tea"]),
    ],
)
def test_sequences_over_phrases(pattern, ways, expected, rounds):
    shard = read_text(TREES)
    nodes = Matcher(shard).find(load_pattern(pattern).rules["pattern"], ways).captures["x"]
    words = shard.label.take(shard.words).tolist()
    assert [" ".join(words[a:b]) for a, b in zip(*shard.word_span(nodes), strict=True)] == expected


@pytest.mark.parametrize(
    "pattern",
    [
        'A .{ _* Z=z skipping "," }',
        "A=a .{ [!~a]* Z=z }",
        "A .{ %lemma(w|v)* Z=z }",
        "A .{ (X Y)* Z=z }",
        "A $+{ (X Y)* Z=z }",
        "A $+{ X|Y* Z=z }",
    ],
)
def test_a_repeat_takes_no_more_rounds_in_a_longer_sentence(pattern, monkeypatch):
    rule, calls = load_pattern(pattern).rules["pattern"], []

    def count(owner, name):
        method = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: calls.append(name) or method(*given))

    def rounds_for(pairs):
        middle = "(X w) (Y v) " * pairs
        shard = read_text(f"(S (A a) {middle} (Z z)) (S (A a) {middle} (B a) {middle})")
        calls.clear()
        assert Matcher(shard).find(rule).captures["z"].tolist() == [3 + 4 * pairs]
        return len(calls)

    for owner, name in [(Runner, "_arrows"), (WordTrack, "fitting"), (Trellis, "leave")]:
        count(owner, name)
    for owner in (Shifts, Jumps):
        count(owner, "before")
    assert rounds_for(200) == rounds_for(400)


STEPS = ["_", "NP", "DT", "%tag(NN|DT)", "%lemma(the)", "[%word(the) .{ NN }]", "[!%tag(VB)]"]


@pytest.mark.parametrize("operator", [".", ","])
def test_shifting_all_positions_at_once_gives_what_listing_each_edge_does(operator, monkeypatch):
    rng, shard = random.Random(operator), read_text(TREES)

    def item(name=""):
        step = f"({rng.choice(STEPS)}{name}){rng.choice(['', '', *QUANTIFIERS])}"
        return rng.choice(
            [step, step, f"({step} upto 2 words)", f"(?! {rng.choice(STEPS)}) {step}"]
        )

    patterns = [f"__ {operator}{{ {item()} {item('=x')} {item()} }}" for _ in range(60)]
    rules = [load_pattern(pattern).rules["pattern"] for pattern in patterns]

    def found():
        ways = (Matcher(shard).find(rule, "all") for rule in rules)
        return [(own.nodes.tolist(), own.captures["x"].tolist()) for own in ways]

    shifted = found()
    assert sum(bool(nodes) for nodes, _ in shifted) > 20
    monkeypatch.setattr(Runner, "_shifts", lambda *_: False)
    assert found() == shifted
