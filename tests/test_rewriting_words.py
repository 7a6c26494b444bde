"""Edits in CoNLL-U."""

import pytest

from vpematch import Corpus, VpematchError

ROWS = """\
# sent_id = a
# text = Dogs don't bark
1 Dogs dog NOUN NNS Number=Plur 4 nsubj _ _
2-3 don't _ _ _ _ _ _ _ _
2 do do AUX VBP _ 4 aux _ _
3 n't not PART RB _ 4 advmod _ _
4 bark bark VERB VB _ 0 root _ SpaceAfter=No

# sent_id = b
1 Cats cat NOUN _ _ 0 root _ _
"""
TEXT = "".join(
    (line if line.startswith("#") else line.replace(" ", "\t")) + "\r\n"
    for line in ROWS.splitlines()
)


def rewritten(rules, text=TEXT):
    return Corpus.from_text(text, "conllu").rewrite(rules).render()


@pytest.mark.parametrize(
    ("rule", "changes"),
    [
        ('match Dogs=w edit set w.form = "Hounds"', {"Dogs": "Hounds"}),
        ("match %lemma(not)=w edit set w.lemma = w.text", {"n't not": "n't n't"}),
        ('match %tag(NNS|NOUN)=w edit set w.tag = "N"', {"NNS": "N", "cat NOUN": "cat N"}),
        (
            "match RB=t < __=w\n edit [relabel w nt] [relabel t /.+/={w}/]",
            {"n't": "nt", "PART RB": "PART nt"},
        ),
        (
            'match %upos(NOUN)=w == !%feat(Case) edit set w.feat.Case = "Nom"',
            {"Number": "Case=Nom|Number", "cat NOUN _ _": "cat NOUN _ Case=Nom"},
        ),
        (
            'match Dogs=w == !%feat(Number[psor]) edit set w.feat.Number[psor] = "Sing"',
            {"Number=Plur": "Number=Plur|Number[psor]=Sing"},
        ),
        ('match %misc(SpaceAfter)=w edit set w.misc.SpaceAfter = ""', {"SpaceAfter=No": "_"}),
        (
            'match __=v -[aux]-> __=x\n edit set x.head = v.governor\n edit set x.dep = "root"\n'
            "rule next match bark=v , (__ , do=x) <-[root]- __ | bark=v == %dep(root) ,, do=x\n"
            ' edit set v.head = x\n edit set v.deprel = "xcomp"',
            {"4 aux": "0 root", "VB _ 0 root": "VB _ 2 xcomp"},
        ),
    ],
)
def test_edits_change_their_cells_and_the_text_alone(rule, changes):
    expected = TEXT
    for old, new in changes.items():
        assert old in ROWS
        expected = expected.replace(old.replace(" ", "\t"), new.replace(" ", "\t"))
    assert rewritten(f"rule r {rule}") == expected


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ("set w.head = 0", "it has 2 roots"),
        ("set w.head = w", "round in a circle"),
        ("set w.head = 9", "there is no word 9"),
        ('set w.form = ""', "cannot be empty"),
        ('set w.upos = "A B"', "UPOS cannot hold"),
        ('set w.feat.A = "b|c"', "FEATS cannot hold"),
        ('set w.feats = "odd"', "well formed"),
        ('set w.root.lemma = "a"', "is a phrase"),
        ("delete w", "has words and no phrases"),
        ('set w.lemma = "dog"', "never ends"),
        ('set w.lemma = w.lemma + "s"', "still grows after 102 matches"),
    ],
)
def test_what_would_spoil_the_file_is_refused(edit, message):
    with pytest.raises(VpematchError, match=rf"rules:1: rule r, in tree 1 \(a\) .*{message}"):
        rewritten(f"rule r match Dogs=w <-[nsubj]- __ edit {edit}")


def test_columns_in_another_order_and_spaces_for_tabs():
    text = "# global.columns = FORM UPOS NOTE\ndogs  NOUN  _\nbark\tNOUN\tx\n"
    rule = 'rule r match %upos(NOUN)=w edit set w.upos = "X"\n edit set w.misc.NOTE = w.text'
    expected = "# global.columns = FORM UPOS NOTE\ndogs  X  dogs\nbark\tX\tbark\n"
    assert rewritten(rule, text) == expected
    with pytest.raises(VpematchError, match="no LEMMA column"):
        rewritten('rule r match dogs=w edit set w.lemma = "dog"', text)


def test_skipped_sentences_stay_and_files_do_not_run_together(tmp_path):
    files = [tmp_path / "a.conllu", tmp_path / "b.conllu"]
    for file in files:
        file.write_bytes(f"1\tbad\r\n\r\n{TEXT}".encode())
    corpus = Corpus(files, skip_bad=True, tell=len).rewrite("Cats=w\n\nrelabel w Mice")
    each = f"1\tbad\r\n\r\n{TEXT}".replace("Cats", "Mice")
    assert corpus.render() == f"{each}\r\n{each}"
    assert [match.sentence for match in corpus.search("Mice")] == [3, 3]


ENHANCED = """\
# text = Kim  sat at im Haus.
# text_en = Kim sat
1 Kim _ X _ _ 2 nsubj 2:nsubj _
2 sat _ X _ _ 0 root 0:root _
3 at _ X _ _ 6 case 6:case _
4-5 im _ _ _ _ _ _ _ _
4 in _ X _ _ 6 case 6:case _
5 dem _ X _ _ 6 det 6:det _
6 Haus _ X _ _ 2 obl 2:obl:at SpaceAfter=No
7 . _ X _ _ 2 punct 2:punct _
"""


@pytest.mark.parametrize(
    ("rule", "changes"),
    [
        ('at=w edit set w.form = "by"', {"t at": "t by", "3 at": "3 by"}),
        ('dem=w edit set w.form = "der"', {"dem": "der"}),
        (
            '%misc(SpaceAfter)=w edit set w.misc.SpaceAfter = ""',
            {"Haus.": "Haus .", "SpaceAfter=No": "_"},
        ),
        (
            '__=w <-[obl]- __ edit set w.dep = "nmod"\n edit set w.head = 1',
            {"2 obl 2:obl": "1 nmod 1:nmod"},
        ),
        ('__=w <-[obl]- __ edit set w.dep = "obj"', {"obl 2:obl:at": "obj 2:obj"}),
        (
            '__=w <-[obl]- __ edit set w.dep = "obj"\n edit set w.deps = "1:x"',
            {"obl 2:obl:at": "obj 1:x"},
        ),
    ],
)
def test_the_text_and_the_enhanced_arcs_follow_an_edit(rule, changes):
    expected = ENHANCED
    for old, new in changes.items():
        expected = expected.replace(old, new)
    assert rewritten(f"rule r match {rule}", ENHANCED) == expected


@pytest.mark.parametrize(
    ("old", "new", "note"),
    [
        ("Kim  sat at", "Kim is at", "did not spell their words"),
        ("2:nsubj", "2:nsubj|6:nsubj", "arcs beside the basic ones"),
        ("2:obl:at", "1:ref", "arcs beside the basic ones"),
        ("text_en = Kim sat", f"constituency = (S {'(X a) ' * 7})", "constituency"),
    ],
)
def test_what_cannot_follow_an_edit_is_told(old, new, note):
    rule = 'rule r match Haus=w edit set w.form = "Hof"\n edit set w.dep = "obj"'
    with pytest.warns(UserWarning, match=f"{note}.*: 1$"):
        rewritten(rule, ENHANCED.replace(old, new))
