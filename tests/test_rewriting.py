"""Tsurgeon's scripts and `edit` lines: what they make of trees, and how that is laid out."""

import hashlib
import random
import re

import pytest
from conftest import needs
from nltk import Tree

import vpematch
from vpematch import Corpus, VpematchError, limits

T = "(A (B (X 1) (Y 2)) (C (Z 3)) (D (W 4) (V 5)))"
B, C, D = "(B (X 1) (Y 2))", "(C (Z 3))", "(D (W 4) (V 5))"
ONCE = "A=a < (B=b < X=x) < (C=c < Z=z) < D=d ?< Q=q !<<- done"
LETTER = """\
( (IP-MAT (NP-SBJ (D the)
\t\t  (N king))
\t  (VBD sent)
\t  (NP-OB1 (PRO it))) (ID LETTER,1.1))
"""


def rewritten(text, script):
    return Corpus.from_text(text, "brackets").rewrite(script).render()


def once(operations):
    """A last child keeps the rule from matching again, and is then deleted."""
    script = f"{ONCE}\n\ninsert (done) >-1 a\n{operations}\n\ndone=end\n\ndelete end"
    return rewritten(T, script)


def normal_form(text):
    text = re.sub(r"\(\s*([^\s()]*)\s*\)", r" \1 ", text.replace("\\/", "/").replace("\\*", "*"))
    tokens, depth = [], 0
    for token in re.findall(r"[()]|[^\s()]+", text):
        depth += (token == "(") - (token == ")")
        tokens.append(f"{token} " if depth else ")\n" * (token == ")"))
    return "".join(tokens)


def test_tsurgeons_own_answers(data):
    files = sorted((data / "wsj/trees").iterdir())[:19]
    corpus = Corpus("".join(file.read_text("utf-8") for file in files))
    rows = (data / "tsurgeon/differential.tsv").read_text("utf-8").splitlines()[1:]
    assert len(rows) == 300
    for script, _, digest in (row.split("\t") for row in rows):
        text = normal_form(corpus.rewrite(script.replace("\\n", "\n")).render())
        assert hashlib.sha1(text.encode()).hexdigest() == digest, script


@pytest.mark.parametrize(
    ("operations", "expected"),
    [
        ("delete z", f"(A {B} C {D})"),
        ("delete x b", f"(A {C} {D})"),
        ("prune z", f"(A {B} {D})"),
        ("excise b x", f"(A 1 {C} {D})"),
        ("delete c\nrelabel c K\ninsert c $- d", f"(A {B} {D} (K (Z 3)))"),
        ("insert b >1 b", f"(A (B {B} (X 1) (Y 2)) {C} {D})"),
        ("move b >2 a", f"(A {C} {B} {D})"),
        ("move d >0 a", f"(A {D} {B} {C})"),
        ("moveprune z >-2 d", f"(A {B} (D (W 4) (Z 3) (V 5)))"),
        ("replace b c\nrelabel c K", f"(A {C} (K (Z 3)) {D})"),
        ("replace b (N=n n) (M m)\nrelabel n /$/={c}/", f"(A (NC n) (M m) {C} {D})"),
        ("replace x b", f"(A (B (B (Y 2)) (Y 2)) {C} {D})"),
        ("replace a b\nrelabel x K", "(B (K 1) (Y 2))"),
        ("createSubtree N=n c b\nif exists n relabel n M", f"(A (M {B} {C}) {D})"),
        ("createSubtree (N O@ (P p)) b", f"(A (N (O {B}) (P p)) {C} {D})"),
        ("createSubtree N a", f"(N {T})"),
        ("adjoin (N (M m) O=o@) b\ncoindex o", f"(A (N (M m) (O-1 (X 1) (Y 2))) {C} {D})"),
        ("adjoin N@ c", f"(A {B} (N (Z 3)) {D})"),
        ("adjoinH (N (M m) O@) b", f"(A (B (M m) (O (X 1) (Y 2))) {C} {D})"),
        ("adjoinF (N (M m) @) b\nrelabel b K", f"(A (N (M m) (K (X 1) (Y 2))) {C} {D})"),
        ("[coindex c] [coindex c z]", f"(A {B} (C-1-2 (Z-2 3)) {D})"),
        ("if not exists q if exists b [delete b] [delete d]", f"(A {C})"),
        ("if exists a delete a\ndelete b", ""),
        (r"insert (Né\=1 a:b [ a\@ 5\%) >1 z", f"(A {B} (C (Z (Né=1 a:b [ a@ 5%) 3)) {D})"),
        ("insert 7 $+ z", f"(A {B} (C 7 (Z 3)) {D})"),
        (r"[relabel c /.*/Q/] [relabel z /a\/\\$/]", f"(A {B} (QQ (a/\\$ 3)) {D})"),
        (r"[relabel c |Q.1|] [relabel z /([A-Z])\d*/$10\$(/]", f"(A {B} (Q.1 (Z0$-LRB- 3)) {D})"),
        ("relabel c /|C/x/", f"(A {B} (xCx (Z 3)) {D})"),
    ],
)
def test_operations(operations, expected):
    assert once(operations) == expected


@pytest.mark.parametrize(
    ("operations", "message"),
    [
        ("delete b x", "script:1: this rule, in tree 1 of <text>: delete: `x` has already left"),
        ("delete q", "`q` is unbound"),
        ("delete nobody", "no node is called `nobody`"),
        ("excise a a", "several roots"),
        ("replace a (N n) (M m)", "several roots"),
        ("excise b d", "`d` is not under `b`"),
        ("move b >1 x", "`x` is inside `b`"),
        ("insert b $+ a", "can have no sister"),
        ("insert b >3 c", "too few children"),
        ("insert b >-3 c", "too few children"),
        ("createSubtree N x z", "not sisters"),
        ("relabel b /a b/", "cannot hold a space"),
        (r"relabel b /B/\%{v}/", "`v` has no value"),
        ("relabel b /B/$1/", r"script:4:11: the regex has no group \$1"),
        ("relabel b /B/$/", "needs a number"),
        ("relabel b Q R", "script:4:13: unexpected `R`"),
        ("replace b c d", "unexpected `d`"),
        ("excise b", "give its name twice"),
        ("adjoin (N n) b", "no foot"),
        ("adjoin (N a@ b@) b", "two feet"),
        ("delete b\nC=c\n\ndelete c", "script:5:1: unexpected `C=c`"),
        ("delte b", "did you mean delete"),
        ("\nB\n\n\ndelete b", "script:5:1: this pattern has no operations"),
    ],
)
def test_what_cannot_be_done_is_an_error(operations, message):
    with pytest.raises(VpematchError, match=message):
        once(operations)


def test_a_script_as_people_write_it(tmp_path):
    script, macros = tmp_path / "fix.ts", tmp_path / "macros"
    lines = [
        *("% für alle", "", "", r"/^(VERB)$/#1\%v=n % why", "% no blank line", "< é", " \t"),
        *("% nor this", r"relabel n /.+/\%{v}2/", "", "Q|", "NP=x", "", "relabel x K", ""),
        *("never", "", "delete unknown"),
    ]
    script.write_bytes("\r\n".join(lines).encode("latin-1"))
    macros.write_text("# verbs\n\nVERB\tVB|MODAL\nMODAL\tMD\n")
    loaded = vpematch.load_script(script, macros=macros, encoding="latin-1")
    corpus = Corpus("(S (NP a) (MD é) (VB b))").rewrite(loaded)
    assert corpus.render() == "(S (K a) (MD2 é) (VB b))"
    assert corpus.counts() == {f"{script}:4": 1, f"{script}:11": 1, f"{script}:16": 0}


@pytest.mark.parametrize(
    "pattern",
    ["< NN|\nNNS", "< NN\n% why\n|NNS", "< NN\n| < NNS", "< /^N\nNS$/", "<\n-NONE-|NNS"],
)
def test_a_pattern_of_several_lines(pattern):
    assert rewritten("(NP (NNS a))", f"NP=n {pattern}\n\nrelabel n X") == "(X (NNS a))"


@pytest.mark.parametrize(
    ("operations", "message"),
    [
        ("relabel b B", "comes back to a tree"),
        ("if exists q delete b", "comes back to a tree"),
        ("move x >-1 b", "comes back to a tree"),
        ("insert (N n) $+ b", "still grows"),
        ("insert b >1 b", "still grows"),
        ("coindex x", "still grows"),
        ("insert b >1 x", "still grows"),
        ("relabel x /.+/$0$0/", "a label has grown"),
    ],
)
def test_a_rule_that_never_ends_is_stopped(operations, message, monkeypatch):
    monkeypatch.setattr(limits, "GROWING_ROUNDS", 20)
    with pytest.raises(VpematchError, match=f"script:1: .* tree 2 of <text>: .*{message}"):
        rewritten(f"(S a)\n{T * 50}", f"B=b <1 __=x\n\n{operations}")


def test_a_long_tree_is_given_rounds_only_while_the_rule_gets_on(monkeypatch):
    monkeypatch.setattr(limits, "GROWING_ROUNDS", 30)
    wide = f"(S{' (A a)' * 60})"
    with pytest.raises(VpematchError, match="still grows after 32 matches"):
        rewritten(wide, "A=a\n\ninsert (B b) $+ a")
    script = "S < A=a\n\nreplace a (B b)\n\nS < B=b\n\nrelabel b LONGER"
    assert rewritten(wide, script) == f"(S{' (LONGER b)' * 60})"


def test_a_rule_that_passes_another_limit_is_named(monkeypatch):
    monkeypatch.setattr(limits, "TREE_DEPTH", 10)
    with pytest.raises(VpematchError, match="script:1: a tree is nested past the limit"):
        rewritten(T, "B=b\n\ncreateSubtree N b")


def test_long_runs_that_end_are_left_to(monkeypatch):
    monkeypatch.setattr(limits, "GROWING_ROUNDS", 0)
    unsorted = f"(S{' b' * 12}{' a' * 12})\n"
    assert (
        rewritten(unsorted * 5, "b=b $+ a=a\n\nmove b $- a") == f"(S{' a' * 12}{' b' * 12})\n" * 5
    )
    monkeypatch.undo()
    assert rewritten("(S a)", "S=s !<150 __\n\ninsert (a) >1 s") == f"(S{' a' * 150})"


@pytest.mark.parametrize(
    ("script", "old", "new"),
    [
        ("NP-SBJ=n\n\nrelabel n NP", "NP-SBJ", "NP"),
        ("VBD=n\n\ndelete n", "\t  (VBD sent)\n", ""),
        ("D=n\n\ndelete n", "(D the)\n\t\t  ", ""),
        ("D=n $+ N\n\ninsert (ADJ old) $- n", "(D the)", "(D the)\n\t\t  (ADJ old)"),
        ("D=n >1 __\n\ninsert (Q all) $+ n", "(D the)", "(Q all)\n\t\t  (D the)"),
        ("PRO=n >: __\n\ninsert (Q all) $- n", "(PRO it)", "(PRO it)\n\t\t  (Q all)"),
        ("VBD=n\n\nreplace n (V (A a) (B b))", "(VBD sent)", "(V (A a)\n\t     (B b))"),
        ("VBD=n !> V\n\ncreateSubtree V n", "(VBD sent)", "(V (VBD sent))"),
        ("NP-OB1=n\n\nexcise n n", "(NP-OB1 (PRO it))", "(PRO it)"),
        (
            "NP-SBJ=n $ (NP-OB1 < PRO=p)\n\nreplace p n",
            "(PRO it)",
            "(NP-SBJ (D the)\n\t\t\t  (N king))",
        ),
        ("IP-MAT=n\n\nprune n", LETTER[2 : LETTER.index("(ID")], ""),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_only_what_an_edit_touches_changes(script, old, new, end):
    expected = LETTER.replace(old, new).replace("\n", end)
    assert rewritten(LETTER.replace("\n", end), script) == expected


@pytest.mark.parametrize(
    "text",
    [
        "% (NN no)\n(S (NN dog)\n% (inside)\n  (VB runs) )\n(())\n(S (NN cat))",
        "Title\n\n1 (S (NN owner(s)) (VB 1\\/2))\n( S (VB a)\n  (NN -LRB-))\n",
        "(S\n\xa0 \xa0(NN a\xa0b)\u3000(VB\xa0😀))\r(S(NN x)(X))",
        "(S (NN dogs dog) (VBZ runs run) (NN cats cat))",
        "(S (NN (rumah sakit)) (VB (ada)) (NN (buku)))",
    ],
)
@pytest.mark.filterwarnings("ignore:pieces of text")
def test_irregular_files_keep_their_ways(text):
    corpus = Corpus.from_text(text, "brackets").rewrite("NN=n\n\nrelabel n NOUN")
    assert corpus.render() == re.sub(r"\(NN (?!no)", "(NOUN ", text)


def test_a_comment_stays_when_the_node_before_it_goes():
    assert rewritten("%\n(S (A a)\n% why\n  (B b))", "A=a\n\ndelete a") == "%\n(S\n% why\n  (B b))"


def test_a_removed_tree_leaves_no_line():
    text = "(A a)\n\n(B\n b)\n\n(A a) (B b) (B b)\n  (B b)\n( (B b))\n(B b) (A a)\n"
    assert rewritten(text, "B=b\n\nprune b") == "(A a)\n\n(A a)\n(A a)\n"


def test_new_words_are_spelt_so_that_they_are_read_back():
    assert rewritten(r"(CD 1\/2)", "/^1.2$/=w\n\nrelabel w /2/4/") == r"(CD 1\/4)"
    assert rewritten("( (A a) (ID x))", "a=w\n\ndelete w") == "( (A) (ID x))"
    assert rewritten("((A a))", "/^$/=w\n\nrelabel w ROOT") == "(ROOT (A a))"


def test_trees_are_edited_alike_together_apart_and_in_any_layout():
    rng = random.Random(17)

    def tree(depth=0):
        below = [tree(depth + 1) for _ in range(rng.randint(1, 3))] if depth < 3 else ["w"]
        return Tree(rng.choice("ABC"), below)

    forms = [
        *("prune a", "excise a a", "insert p $- a", "moveprune a $+ p", "replace a (N n) (M m)"),
        *("createSubtree (N n O@) a", "adjoinH (N O@ (P p)) a", "adjoinF (N n @) p", "coindex a p"),
    ]
    for form in forms:
        script = vpematch.load_script(f"A=a > (B=p > __) !$ A\n\nrelabel a Z\n{form}")
        trees = [tree() for _ in range(8)]
        apart = "".join(Corpus(own).rewrite(script).render() for own in trees)
        together = rewritten("\n".join(own.pformat(margin=20) for own in trees), script)
        assert normal_form(together) == normal_form(apart) != normal_form("".join(map(str, trees)))


def test_patterns_see_edited_trees_as_a_search_does(tmp_path):
    file = tmp_path / "saga.psd"
    tree = "( (IP-MAT (NP-SBJ *con*) (VBDI sá-sjá) (NP-OB1 (PRO hann-hann))) (ID S,.{}))\n"
    file.write_text(tree.format(1) + tree.format(2), "utf-8")
    rules = """
        rule respell match "sá-sjá"=w where sentence_id(w) == "S,.2" and w.sentence == 2
          edit relabel w /leit-líta/
        rule retag match __=tag < %lemma(líta)=w !== V where w.text == "leit" and w.token == 1
          edit relabel tag V
        rule in_view view bare match NP=n $- V where n.width == 1
          edit excise n n
    """
    corpus = Corpus(file).rewrite(rules)
    assert corpus.counts() == {"respell": 1, "retag": 1, "in_view": 1}
    [match] = corpus.search("V $+ PRO")
    assert (match.file, match.sentence, match.text) == (str(file), 2, "leit")
    assert corpus.rewrite("V=v\n\nrelabel v W").search("W").count() == 1


def test_rules_of_the_same_name_are_counted_apart():
    corpus = Corpus("(S (A a) (B b))").rewrite("A=n\n\nrelabel n B", "B=n\n\nrelabel n C")
    assert corpus.counts() == {"script:1": 1, "script:1 (2)": 2}


def test_check_tries_the_outcome_of_examples():
    rule = "rule r\n match A=a\n edit relabel a {}  # why\n yes (A (# #)) -> (B (# #))"
    assert vpematch.check(rule.format("B"))[0].failures == []
    assert vpematch.check(rule.format("C"))[0].failures == [
        "rules:4: r makes something else of its example:\n(C (# #))"
    ]
    assert "never ends" in vpematch.check(rule.format("A"))[0].failures[0]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("edit delete b", "rules:3:14: no node is called `b`"),
        ("edit move a\n edit delete", r"(?s)rules:3:13: it ends too soon.*\$\+ n.*rules:4:13"),
        ("edit set a.lema = 1", "did you mean lemma"),
        ('edit set a.head = "b"', "needs number"),
        (",,2 B edit delete a", "earlier sentences"),
        ("yes (A a) -> (B a)", "has an outcome"),
        ("", "no rule has an `edit` line"),
        ('edit set a.lemma = "b"', "this is for CoNLL-U"),
    ],
)
def test_errors_in_edit_lines(lines, message):
    with pytest.raises(VpematchError, match=message):
        rewritten("(A a)", f"rule r\n match A=a\n {lines}")


def test_edit_remains_a_label_and_a_name():
    assert Corpus("(A edit)").run("rule edit\n match A <\n edit").count() == 1


def test_a_rewritten_corpus_can_label_its_words():
    needs("spacy", "text")
    corpus = Corpus("(S (NP (PRP I)) (VP (MD can)))").rewrite("MD=modal\n\nrelabel modal AUX")
    assert [row["word"] for row in corpus.labelled_by("AUX").gold.rows()] == ["can"]
