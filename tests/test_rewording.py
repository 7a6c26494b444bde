"""Running text, `replace` lines, inflection and `define`."""

import pytest

import vpematch
from vpematch import Corpus, VpematchError

TREE = "(S (NP (PRP She)) (VP (VBD ran) (NP (DT the) (NN shop))) (. .))"
WHOLE = "rule whole match _ROOT_ emit value = {}"


def values(corpus, expression, rules=""):
    return [match["value"] for match in Corpus(corpus).run(f"{rules}\n{WHOLE.format(expression)}")]


def conllu(*rows):
    cells = (row.split() for row in rows)
    return "".join(f"{n}\t{form}\t_\tX\t_\t_\t_\t_\t_\t{misc}\n" for n, form, misc in cells) + "\n"


def test_trees_get_the_usual_spacing():
    words = "``/`` I/PRP ca/MD n't/RB (/-LRB- can/MD not/RB )/-RRB- pay/VB Al/NNP '/POS $/$ 5/CD"
    pairs = (word.rpartition("/") for word in f"{words} ,/, ''/''".split())
    escaped = {"(": "-LRB-", ")": "-RRB-"}
    tree = "(S " + " ".join(f"({tag} {escaped.get(word, word)})" for word, _, tag in pairs) + ")"
    assert values(tree, "reworded(this)") == ["\"I can't (cannot) pay Al' $5,\""]


def test_straight_quotes_open_and_close_in_turn():
    tree = '(S (X a) (X ") (X b) (X ") (X c) (X ")) (S (X ") (X d))'
    assert values(tree, "reworded(this)") == ['a "b" c"', '"d']


def test_conllu_keeps_its_own_spacing_and_multiword_tokens(tmp_path):
    path = tmp_path / "own.conllu"
    path.write_text(
        conllu("1 a SpaceAfter=No", "2 / SpaceAfter=No", "3 b _", "4 ! _")
        + conllu(
            "1-2 im _", "1 in _", "2 dem _", "3-4 it's SpaceAfter=No", "3 it _", "4 's _", "5 * _"
        )
        + conllu("1 Yes _", "2 . _")
    )
    assert values(path, "reworded(this)") == ["a/b !", "im it's*", "Yes."]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ('replace v with inflect(v.lemma, "VBZ")', "She runs the shop."),
        ('replace v with v + " all"', "She ran all the shop."),
        ('replace span(v[1], v[2]) with ""', "She ran."),
        ('replace v[-1] with ""', "ran the shop."),
        ('replace v with "a" replace v.parent with "b" replace v[1] with "c"', "She a c shop."),
        ('replace v[9] with "a" replace v with v[9]', "She ran the shop."),
    ],
)
def test_replace_lines(lines, expected):
    rules = f"rule _change match __ << VBD=v {lines}"
    assert values(TREE, "reworded(this, _change)", rules) == [expected]


def test_deleting_keeps_words_apart_and_brackets_close():
    tree = "(S (X a) (, ,) (, ;) (X b) (-LRB- -LRB-) (, c) (X d) (-RRB- -RRB-))"
    rules = 'rule _drop match __ << ","=mark replace mark with ""'
    assert values(tree, "reworded(this, _drop)", rules) == ["a b (d)"]


def test_a_rewording_can_be_taken_further():
    rules = """rule _a match __ << VBD=v where width > 1 and v.width == 1 replace v with "a"
        rule _b match __ << VBD|DT=w view bare where width > 1 replace w with "b"
        rule _never match __ where width > 9 replace this.first with "c"
        define once = reworded(this, _never, _a)"""
    assert values(TREE, "reworded(once, _b)", rules) == ["She a b shop."]


def test_every_way_counts_but_only_inside_the_span():
    rules = 'rule _shout match __ << (__=word !< __) replace word with cased(word, "AA")'
    part = "span(this.first[1], this.first[2])"
    assert values(TREE, f"reworded({part}, _shout)", rules) == ["RAN THE"]
    assert values(TREE, "reworded(this[1], _shout)", rules) == [None]
    assert values(TREE, f"{part}.first + {part}.last") == ["ranthe"]


@pytest.mark.parametrize(
    "row",
    ["run VBN run", "go VBD went", "bathe VBN bathed", "be VBG being", "Fly VBZ flies", "go VB go"]
    + [
        "mouse NNS mice",
        "big JJR bigger",
        "glorp VBD glorped",
        "zib VBG zibbing",
        "frozz VBZ frozzes",
    ]
    + ["snarfle VBG snarfling", "yeet VBN yeeted", "blorify VBD blorified"],
)
def test_inflection(row):
    lemma, tag, form = row.split()
    assert values(TREE, f'inflect("{lemma}", "{tag}")') == [form]


def test_a_lemma_from_the_dictionary():
    assert values(TREE, 'uninflect("lay", "VBD") + " " + uninflect("lay", "VB")') == ["lie lay"]


def test_letter_case():
    expression = 'cased("an Oslo", "Ab") + cased("Bb", "a") + cased("cc", "AB") + cased("dd", "I")'
    assert values(TREE, expression) == ["An OslobbCCDd"]


def test_new_keywords_and_functions_remain_labels_and_names():
    words = ["define", "replace", "with", "measure", "at", "cased", "inflect", "reworded"]
    for word in words:
        tree = f"(S (A a) ({word} b) (B c))"
        rules = f"""words set_ = {{ b {word} }}
            let own = {word}
            rule {word} match {word} $- A
            rule step match A .{{ [__] {word}? }} $+{{ /x/? {word} B }} $+ %own
            rule named match S < (%{word}={word} < %set_) where {word} and {word}.width == 1
            rule field match S < B emit a = 1, {word} = 2"""
        assert list(Corpus(tree).run(rules).counts().values()) == [1] * 4, word


def test_definitions_build_on_each_other_in_any_order():
    assert values(TREE, "twice", "define twice = size + size\ndefine size = width - 1") == [8]


def test_at_gives_the_value_of_another_match():
    pack = "rule noun match PRP|NN candidates noun report value = at(this.root.first.parent, word)"
    pack += ", other = at(this[1].parent, word)"
    assert [(m["value"], m["other"]) for m in Corpus(TREE).run(pack)] == [("she", None)] * 2


def test_at_follows_nodes_from_match_to_match():
    pack = """rule noun match NN ?,,1 (NN=before !. __) candidates noun
        report value = at(at(before, before), word)"""
    trees = "".join(f"(S (NN {word}))" for word in "abcd")
    assert [match["value"] for match in Corpus(trees).run(pack)] == [None, None, "a", "b"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_at_sees_across_shards_and_batches(jobs, tmp_path, monkeypatch):
    monkeypatch.setattr("vpematch.learn.judge.CANDIDATES_AT_ONCE", 70)
    (tmp_path / "pack.vpm").write_text('rule noun match NN candidates noun then "later.vpm"')
    (tmp_path / "later.vpm").write_text(
        "rule link match __ ,,1 NN=before candidates link report value = at(before, before.word)"
    )
    trees = (f"(S (X {'x' * 4000}) (NN w{number}))\n" for number in range(1600))
    (tmp_path / "long.mrg").write_text("".join(trees))
    results = vpematch.load(tmp_path / "pack.vpm")(Corpus(tmp_path / "long.mrg", jobs=jobs))
    assert sum(count > 0 for _, count in results.output("csv")) > 1
    assert results.table("value")["value"] == [None, None, *(f"w{n}" for n in range(1598))]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("define a = b define b = a + 1", "defined by itself"),
        ("define a = nothing_known", "no capture, rule or attribute"),
        ("define a = at(this, word) rule r match __ emit a", "only a `report`"),
        (
            "rule c match NP=n candidates c define a = n rule t match VP emit a tally t",
            "not given here",
        ),
        ("rule r match /(N)/#1%n replace this with at(this, n)", "has no `n`"),
        ("define a = 1 rule r match %a", "is a value, not a node"),
        ("rule r match __ emit reworded(this, r)", "rules that have `replace` lines"),
        ("rule r match __ emit reworded(this, 1)", "rules that have `replace` lines"),
        ("rule r match __ replace this with reworded(this, r)", "its own `replace` line"),
        ("rule r match __ replace 1 with word", "needs span here"),
        ("rule r match __ where at(this, width) > 1", "only a `report`"),
        (
            "rule _r match __ replace this with at(this, word) emit reworded(this, _r)",
            "only a `report`",
        ),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(VpematchError, match=message):
        vpematch.load(f"{text}\nrule other match NP")
