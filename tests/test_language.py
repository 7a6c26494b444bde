"""Pattern files and expressions, and what is said about bad ones."""

import math
import random
import re

import pytest

from vpematch import limits
from vpematch.errors import LimitError, PatternError, VpematchError
from vpematch.language.fingerprints import fingerprints
from vpematch.language.load import load_file, load_pattern, load_text
from vpematch.language.questions import MatchScope
from vpematch.language.regexes import needle, prefixes
from vpematch.match.columns import as_text
from vpematch.match.expressions.tallies import merge_tallies
from vpematch.match.matcher import Matcher
from vpematch.readers.base import ReadOptions
from vpematch.readers.formats import read_text

TREES = """
(ROOT (S (NP-SBJ-1 (NNP Kim)) (VP (VBD Looked) (NP (PRP$ her) (NN word)) (PRT (RP UP))) (. .)))
(ROOT (S (NP-SBJ (NNP Lee)) (VP (MD ca) (RB n’t) (VP (-NONE- *?*) (ADVP (RB yet)))) (. .)))
(ROOT (S (NP-SBJ (CD 1987) (# #)) (VP (VBZ is) (VP-1 (-NONE- *?*))) (-LRB- -LRB-) (rule match)))
"""


def counts(text):
    matcher = Matcher(read_text(TREES))
    return {name: matcher.count(rule) for name, rule in load_text(text).rules.items()}


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ('"PRP$"', 1),
        ('CD < "1987"', 1),
        ('RP|"."', 5),
        ("VP\t<\tMD", 1),
        ("VP < MD\n  < NP", 0),
        ("VP < MD  # a comment\n | < VBD", 2),
        ("rule < match", 1),
        ("(MD) < ca", 1),
        ("VP !!< MD", 1),
        ("VP ![!< MD]", 1),
        ("VP < (MD | /^VB/ < is)", 2),
        ("/^.$/ < __", 6),
        ("/^M|BZ/", 2),
        (r"/^\p{Lu}\p{Ll}+$/", 3),
        (r"/^\Q*?*\E$/", 2),
        (r"/^[\w&&[^A-Z]]+$/ > CD|NN|NNP", 2),
        (r"/^\($/ > -LRB-", 1),
        (r"/^NP/#0%v : /^(N.)$/#1%v", 2),
        ("NNP=a : (!=a == NNP)", 0),
        ("RB ,+(Q) MD", 1),
        ("RB ,+(Q) NP-SBJ", 0),
        ("VP <+(*T*) MD", 1),
        ("S <# (VP <# MD)", 1),
        ("ROOT <<# Looked", 1),
        ("%lemma(look|be)", 2),
        ("%word(up) > RP", 1),
        ("%tag(/^NN/)", 3),
        ("VBZ ,,2 VBD", 1),
        ("VBZ ,,1 VBD", 0),
        ("NNP :1 RP", 2),
    ],
)
def test_patterns(pattern, expected):
    assert counts(f"rule it\n match {pattern}") == {"it": expected}


def test_a_file_with_everything():
    text = """
    words out = { out "a b" }
    words particle = { up %out n't }
    let subject = /-SBJ/=who
    rule word match %particle
    rule tagged match __ < %particle
    rule _gap tree (VP (-NONE- *?*) ...)
    rule strict tree (VP (-NONE- *?*))
    rule refers match MD|VBZ $++ %_gap
    rule refuses match @VP == !%_gap
    rule macro match @S < (%subject < NNP) : (=who . MD)
    rule middle tree (VP ... (RB _) ...)
    rule named tree (VP /^VB/=v _ (PRT=p ...)) where distance(v, p) == 2
    rule bare view bare match VP <: VBZ
    let headed = @VP < MD|VBZ
    rule chain view bare match S <+(%headed) RB
    rule _as_annotated match VP < VP-1
    rule outward view bare match %_as_annotated
    rule across match VP < VBZ == %bare
    """
    assert counts(text) == {
        **{"word": 2, "tagged": 2, "strict": 1, "refers": 2, "refuses": 3},
        **{"macro": 1, "middle": 1, "named": 1, "bare": 1, "across": 1, "chain": 1, "outward": 1},
    }


@pytest.mark.parametrize("trees", ["", "(())", "(S (-NONE- *))", "(S (A a))"])
def test_a_corpus_with_next_to_nothing_in_it(trees):
    program = load_text(
        """
        rule a match __=x ?.{ %word(b)* _=y skipping _ } ?,,2 B=z ?<{ B* } ?<<# %lemma(b) !$++ /b/
          emit y.word, z.lemma, x[1].tag, leaf(x, -1), governor, token
          emit span(x, y), shared(x, y), file
        """
    )
    shard, rule = read_text(trees, ReadOptions("brackets")), program.rules["a"]
    matcher = Matcher(shard)
    fired, emits = matcher.apply(rule, matcher.find(rule))
    assert fired.sum() == len(shard)
    assert as_text(emits["y.word"], shard).tolist(None) == [None] * len(shard)


def test_files_as_people_save_them(tmp_path):
    (tmp_path / "list.txt").write_bytes("\ufeff# verbs\r\n\r\nLOOKED \r\n".encode())
    (tmp_path / "shared.vpm").write_bytes(b'words verbs from "list.txt"\r# old Mac\rlet v = __\r')
    text = '\ufeffimport "shared.vpm"\r\n\r\nrule a "A" # one\r\n\tmatch\xa0%v < %verbs\r\n'
    (tmp_path / "main.vpm").write_bytes(text.encode())
    assert Matcher(read_text(TREES)).count(load_file(tmp_path / "main.vpm").rules["a"]) == 1


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("this", ["Looked her word UP", "ca n’t yet"]),
        ('verb.word + " " + lemma', ["looked look", "ca can"]),
        ("parent.label", ["S", "S"]),
        ("previous.category", ["NP", "NP"]),
        ("previous.label", ["NP-SBJ-1", "NP-SBJ"]),
        ("verb[1].word", ["her", "n't"]),
        ("verb[-2]", [None, None]),
        ("this[1].tag", [".", "."]),
        ("leaf(verb, 2).label", ["word", "*?*"]),
        ("width * 10 + children - -depth", ["45", "35"]),
        ("token + end / 2", ["4.5", "4"]),
        ("prt", ["UP", None]),
        ("prt.width + 1", ["2", None]),
        ('"split" if prt and distance(verb, prt) > 0 else "no"', ["split", "no"]),
        ("span(root, verb)", ["Kim Looked", "Lee ca"]),
        ("last.text in { up down }", ["true", "false"]),
        ("verb not in { ca } or not sentence == 1", ["true", "true"]),
        ("verb ~ /ed$/", ["true", "false"]),
        ("prt.word == prt.word", ["true", "false"]),
        ("suffix(lower(verb), 3) + prefix(verb, 1)", ["kedL", "cac"]),
        ("max(length(verb), 3) + shared(verb, this)", ["7", "4"]),
        ("dep", [None, None]),
        ("governor", [None, None]),
        ("1 / 0", [None, None]),
    ],
)
def test_expressions(expression, expected):
    matcher = Matcher(read_text(TREES))
    rule = load_pattern("VP <1 MD|VBD=verb ?< PRT=prt").rules["pattern"]
    rows = matcher.find(rule)
    parsed = MatchScope(captures=rule.captures).column(expression)[0]
    assert as_text(matcher.evaluate(parsed, rows), rows.shard).tolist(None) == expected
    nothing = rows.take(rows.nodes[:0])
    assert len(as_text(matcher.evaluate(parsed, nothing), rows.shard)) == 0


def test_the_log_likelihood_ratio_is_nltks():
    from nltk.metrics import BigramAssocMeasures

    rng = random.Random(1)
    pairs = [(rng.choice("aabc"), rng.choice("xxyz")) for _ in range(80)]
    program = load_text(
        """
        rule pair match S <1 __=a <2 __=b emit a, b
        tally pair
        rule scored match S <1 __=a <2 __=b emit llr = llr(pair, a, b), n = frequency(pair, a, b)
        """
    )
    shards = [
        read_text("".join(f"(S (A {a}) (B {b}))" for a, b in part))
        for part in (pairs[:30], pairs[30:])
    ]
    counts = ({n: Matcher(s).tally(rule) for n, rule in program.tallies.items()} for s in shards)
    matcher = Matcher(shards[0], merge_tallies(counts))
    rule = program.rules["scored"]
    emits = matcher.apply(rule, matcher.find(rule))[1]
    for pair, llr, frequency in zip(pairs[:30], emits["llr"], emits["n"], strict=True):
        margins = [sum(other[side] == pair[side] for other in pairs) for side in (0, 1)]
        assert frequency == pairs.count(pair)
        assert math.isclose(
            llr, BigramAssocMeasures.likelihood_ratio(frequency, margins, 80), abs_tol=1e-9
        )


def test_a_regex_is_tried_on_every_label_that_it_could_fit():
    rng = random.Random(2)
    pieces = [
        *"aab|?*^$.()",
        "(a|b)",
        "(?:ab|a)",
        "(a+|b?a|[ab]b)",
        "[|(]",
        "[^]|]",
        "|^",
        "+",
        "{0,1}",
        r"\.",
        r"\|",
        r"\\",
        "(?i)",
        "[ab]",
        r"\w",
    ]
    labels = ["".join(rng.choices("abA.|\\", k=rng.randint(0, 3))) for _ in range(300)]
    narrowed = 0
    for _ in range(6000):
        source = rng.choice(["^", "^", ""]) + "".join(rng.choices(pieces, k=rng.randint(1, 4)))
        try:
            fitting = list(filter(re.compile(source).search, labels))
        except re.error:
            continue
        narrowed += prefixes(source) != ("",)
        assert all(
            label.startswith(prefixes(source)) and needle(source) in label for label in fitting
        ), source
    assert narrowed > 300


@pytest.mark.parametrize(
    ("pattern", "column", "said"),
    [
        ("", 1, "starts with a label"),
        ("VP <", 5, "needs a node after it"),
        ("VP < (MD", 9, "a ( has no )"),
        ("VP < MD)", 8, "closes nothing"),
        ("NP < PRP$", 10, '"PRP$"'),
        ("NP < ,", 6, "goes in quotes"),
        ("CD < 1987", 10, "counts children"),
        ("1987", 1, "goes in quotes"),
        ("A $5 B", 4, "take a number"),
        ("A <0 B", 3, "starts at 1"),
        ("A !?< B", 4, "not both"),
        ("@!NP", 2, "negation comes first"),
        ("A < B || < C", 8, "one bar"),
        ("A <... { B ; C}", 16, "space before the closing brace"),
        ("VP < /^VB", 6, "second /"),
        ("VP < /(/", 6, "bad regex"),
        ("VP < _", 6, "written __"),
        ("VP <+ VP", 7, "what it passes through"),
        ("VP MD", 4, "joined by relations"),
        ("A=x < B=x", 9, "declared twice"),
        ("A < =y", 6, "no node is called `y`"),
        ("A !< B=x", 8, "never be bound"),
        ("/(a)/#2%v", 6, "no group 2"),
        ("A < %verb", 5, "nothing is called `verb`"),
        ("A .{ (_ _)=x }", 12, "single node"),
        ("A .{ _=a [~a] }", 3, "from another"),
        ("A .{ _{3,1} }", 7, "smaller count"),
        ("A .{ _{9999} }", 7, "limit of 200"),
        ("/((a{99}){99}){99}/", 1, "limit of 100,000"),
    ],
)
def test_a_bad_pattern_gets_a_caret_and_a_hint(pattern, column, said):
    with pytest.raises(PatternError) as raised:
        load_pattern(pattern)
    message = str(raised.value)
    assert said in message
    assert message.splitlines()[2] == " " * (3 + column) + "^"


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("rule a\n  mtach VP", 2, "did you mean match?"),
        ("Rule a\n  match VP", 1, "did you mean rule?"),
        ("match VP", 1, "add `rule NAME`"),
        ("rule my-rule match VP", 1, "letters, digits and underscores"),
        ("rule a\nrule b match VP", 1, "has no pattern"),
        ("rule a match VP\nrule a match NP", 2, "already defined"),
        ("rule a match VP\n match NP", 2, "only one match"),
        ("let a = %b\nlet b = VP < %a", 2, "a -> b -> a"),
        ("words verbs = { a }\nrule a match %verb", 2, "did you mean verbs?"),
        ("let s = { _ _ }\nrule a match VP < %s", 2, "is a sequence"),
        ('import "nowhere.vpm"', 1, "no such pattern file"),
        ('words w from "../secret.txt"', 1, "no such word list"),
        ("rule a match VP\n view chunk", 2, "no such view"),
        ("rule a match VP=v\n emit v.lema", 2, "did you mean lemma"),
        ("rule a match VP\n where word", 2, "needs truth here, not text"),
        ("rule tag match VP\nrule b match NP emit tag", 2, "both a rule and an attribute"),
        ("rule a match VP\n emit llr(a, word, tag)", 2, "tallied rule"),
        ("rule a match VP\nverdict a", 2, "needs candidates"),
        ("rule a match VP\n yes (VP (VB go)", 2, "a ( has no )"),
    ],
)
def test_a_bad_file_gets_its_line(text, line, said):
    with pytest.raises(PatternError, match=f"^bad.vpm:{line}:") as raised:
        load_text(text, "bad.vpm")
    assert said in str(raised.value)


@pytest.mark.parametrize(
    "text",
    [
        "rule a match " + "A < (" * 5000 + "A" + ")" * 5000,
        "rule a match A " + "!" * 5000 + "< B",
        "rule a match A emit " + "1 + " * 5000 + "1",
        "rule a match A " + "< B " * 5_000,
        "let m0 = A\n" + "".join(f"let m{n + 1} = A < %m{n} < %m{n}\n" for n in range(60)),
        "".join(f"let m{n} = A < %m{n + 1}\n" for n in range(999)) + "let m999 = A",
    ],
    ids=["brackets", "negation", "expression", "length", "expansion", "references"],
)
def test_patterns_past_a_limit_are_refused(text):
    with pytest.raises(PatternError, match="past the limit"):
        load_text(text)


def test_a_pattern_just_within_the_nesting_limit_runs():
    depth = 38
    pattern = "A < (" * depth + "A=last" + ")" * depth + " : =last"
    shard = read_text("(A " * 50 + "x" + ")" * 50)
    assert len(Matcher(shard).find(load_pattern(pattern).rules["pattern"], "all")) == 50 - depth


@pytest.mark.parametrize(
    ("pattern", "said"),
    [
        (r"/^(a|aa)+\1$/", "takes longer"),
        ("A .{ ((_?){200}){200} }", "unrolls"),
        ("S << __=a << __=b << __=c << __=d << __=e", "more ways"),
    ],
)
def test_work_past_a_limit_is_refused(pattern, said, monkeypatch):
    monkeypatch.setattr(limits, "REGEX_SECONDS", 0.1)
    shard = read_text(f"(S (S {'(A a) ' * 40}) (B {'a' * 80}b))", ReadOptions("brackets"))
    with pytest.raises(LimitError, match=said):
        Matcher(shard).find(load_pattern(pattern).rules["pattern"], "all")


def test_garbled_pattern_files_give_only_our_own_errors():
    rng = random.Random(3)
    seed = 'words w = { up } let s = { "," _+? } rule a "A" view bare tree ( VP ... ( RB _ ) )'
    seed += " rule b match /^V(.)/#1%v =x .{ [ @NP ] =o upto 5 words %w skipping %s } | < %a"
    seed += " where o . width > 1 emit x [ 1 ] . word + v , n = rank ( 2 ) if a else 0 yes ( A b )"
    words, corpus, ran = seed.split(), read_text(TREES), 0
    for _ in range(700):
        garbled = list(words)
        for _ in range(rng.randint(0, 2)):
            garbled[rng.randrange(len(garbled))] = rng.choice([*words, ""])
        try:
            for rule in load_text(" ".join(garbled)).rules.values():
                matcher = Matcher(corpus)
                matcher.apply(rule, matcher.find(rule))
                ran += 1
        except VpematchError:
            continue
    assert ran > 250


def test_a_needed_rule_is_no_column_here_or_where_it_is_imported(tmp_path):
    plain = "rule modal match MD\ncandidates modal\nrule last match __ !. __\n"
    (tmp_path / "a.vpm").write_text(f"{plain}rule tagged match /^VB/ ,,2 NN\nneeds tagged\n")
    needy, importer = load_file(tmp_path / "a.vpm"), load_text('import "a.vpm"', "", tmp_path)
    assert [rule.name for rule in needy.needs] == ["tagged"]
    assert (list(needy.rules), needy.lead) == (["last"], 0)
    assert fingerprints(needy) == fingerprints(load_text(plain))
    assert (list(importer.rules), importer.needs) == (["modal", "last"], ())


def test_needs_is_still_a_label_and_a_name():
    text = "rule needs match VBZ <\nneeds\nrule b match needs=needs .{ a\nneeds b } emit\nneeds"
    renamed = load_text(text.replace("needs", "wants"))
    assert repr([rule.query for rule in load_text(text).checked]) == repr(
        [rule.query for rule in renamed.checked]
    ).replace("wants", "needs")
