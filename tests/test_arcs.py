"""Dependencies, features and multiword tokens in patterns."""

import csv
import re
from pathlib import Path

import pytest
from conftest import needs
from reading import conllu as rows_of

from vpematch import Corpus, VpematchError


def conllu(text):
    rows = (line.strip() for line in text.strip().split("\n"))
    return (
        "".join(f"{row if row[:1] == '#' else chr(9).join(row.split())}\n" for row in rows) + "\n"
    )


GERMAN = conllu("""
    1 Sie sie PRON PPER Case=Nom|Number=Sing 2 nsubj 2:nsubj|9:nsubj _
    2 hilft helfen VERB VVFIN Mood=Ind 0 root 0:root Gloss=help.3SG
    3 dem der DET ART Case=Dat 4 det 4:det _
    4 Mann Mann NOUN NN Case=Dat|Number[psor]=Plur 2 obl:arg 2:obl:arg Checked
    5-6 im _ _ _ _ _ _ _ _
    5 in in ADP APPR _ 7 case 7:case _
    6 dem der DET ART PronType=Int,Rel 7 det 7:det _
    7 Haus Haus NOUN NN Case=Acc,Dat 2 obl 2:obl:in _
    8 und und CCONJ KON _ 9 cc 9:cc _
    9 geht gehen VERB VVFIN _ 2 conj 2:conj:und SpaceAfter=No
""")
ENGLISH = conllu("""
    1 A a DET DT _ 2 det _ _
    2 man man NOUN NN _ 3 nsubj _ _
    3 read read VERB VBD _ 0 root _ _
    4 the the DET DT _ 5 det _ _
    5 book book NOUN NN _ 3 obj _ _
    6 of of ADP IN _ 7 case _ _
    7 Job Job PROPN NNP _ 5 nmod _ _
    8 who who PRON WP _ 9 nsubj _ _
    9 wept weep VERB VBD _ 2 acl:relcl _ _
""")


def corpus(text, notes=None):
    made = Corpus.from_text(text, "conllu")
    made.tell = [].append if notes is None else notes.append
    return made


def texts(text, pattern, **options):
    return [match.text for match in corpus(text).search(pattern, **options)]


def test_the_generated_patterns_agree_with_semgrex(data):
    ewt = Corpus(data / "ewt-dev" / "trees", jobs=1, tell=[].append)
    with (data / "dependencies" / "differential.tsv").open(encoding="utf-8") as file:
        cases = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert len(cases) == 500
    for case in cases:
        found = ewt.search(case["pattern"]).table("sentence", "token")
        checksum = sum(a * b for a, b in zip(found["sentence"], found["token"], strict=True))
        expected = int(case["words"]), int(case["checksum"])
        assert (len(found["token"]), checksum) == expected, case["pattern"]


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("__ -[obl]-> __", "hilft"),
        ("__ <-[@obl]- __", "Mann Haus"),
        ("__ <-[obl:arg | cc]- __", "Mann und"),
        ("__ !<-[]- __", "hilft"),
        ("hilft-[conj]->geht", "hilft"),
        ("__ -[E:nsubj|E:cc]-> Sie", "hilft geht"),
        ("__ <-[!E:det|case|cc|nsubj]- __", "Mann Haus geht"),
        ("__ .{ [__ <-[case]- __] %feat(PronType) } -[det]-> __", "Mann"),
        ("%feat(Case=Dat)", "dem Mann Haus"),
        ("%feat(Case=Nom|Acc)", "Sie Haus"),
        ("%feat(PronType=Rel)", "dem"),
        ("%feat(PronType=Int,Rel)", "dem"),
        ("%feat(Case=/^A/)", "Haus"),
        ("%feat(Number)", "Sie"),
        ("%feat(Number[psor]=Plur)", "Mann"),
        ("%misc(Gloss=help.3SG)", "hilft"),
        ("%misc(Checked)", "Mann"),
        ("%multiword(Im)", "in"),
    ],
)
def test_words_by_their_arcs_and_features(pattern, found):
    assert texts(GERMAN, pattern) == found.split()


@pytest.mark.parametrize("view", [None, "bare", "chunks", "tags"])
def test_views_have_the_same_arcs(view):
    assert texts(ENGLISH, "VBD -[obj]-> (NN -[]->+ IN)", view=view) == ["read"]


def test_a_tag_or_a_phrase_stands_for_its_governing_word():
    found = corpus(ENGLISH).search("VBD -[obj]-> @NP=object", all_ways=True)
    assert [match.captures["object"].text for match in found] == ["the book of Job", "the book"]
    assert texts(ENGLISH, "@PP <-[nmod]- book") == ["of Job"]
    assert texts(ENGLISH, "(__ < DT) <-[obj]- __") == ["the book"]
    assert texts(ENGLISH, "!man <-[nsubj]- __") == ["who"]


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("VP < (__ -[obj]-> __)", "read the book of Job who wept"),
        ("VP <{ [__ -[obj]-> __] _* }", "read the book of Job who wept"),
        ("@PP > (__ <-[obj]- __)", "of Job"),
        ("IN >> (__ <-[obj]- __)", "of"),
        ("VBD $+ (__ <-[obj]- __)", "read"),
        ("__ > VP <-[obj]- __", "the book of Job"),
        ("__ $+ @PP <-[obj]- __", "the book"),
        ("__ >> VP <-[obj]- __", "book"),
        ("__ -[obj]-> (__ > VP)", "read"),
    ],
)
def test_an_end_may_be_placed_in_the_tree(pattern, found):
    assert texts(ENGLISH, pattern) == [found]


def test_a_macro_with_an_arc_means_what_its_text_does():
    pack = "let verb = __ -[obj]-> __\nrule word match %verb\nrule phrase match VP < %verb"
    assert corpus(ENGLISH).run(pack).count_by("label") == {"VP": 1, "read": 1}


def test_the_nearest_word_of_a_chain_is_found_without_listing_the_rest(monkeypatch):
    chain = "".join(f"{n}\tw{n}\t_\t_\tN\t_\t{n - 1}\tx\t{n - 1}:x\t_\n" for n in range(1, 201))
    monkeypatch.setattr("vpematch.limits.BINDINGS", 250)
    monkeypatch.setattr("vpematch.limits.BINDING_PARTS", 1)
    for pattern in ("__ -[]->+ w200|w199=x", "__ -[E:x]->+ w200|w199=x"):
        assert corpus(chain).search(pattern).count_by("x.word") == {"w199": 198, "w200": 1}


def test_crossing_arcs():
    assert texts(ENGLISH, "__ >< __") == []
    crossing = ENGLISH.replace("3\tobj", "1\tobj")
    found = corpus(crossing).search("book >< __=other", all_ways=True)
    assert [match.captures["other"].text for match in found] == ["wept"]


def test_features_in_expressions():
    found = corpus(GERMAN).search("__ -[@obl]-> __=x", all_ways=True)
    assert found.count_by("x.feat.Case", "x.feat.Number[psor]", "misc.Gloss") == {
        ("Dat", "Plur", "help.3SG"): 1,
        ("Acc,Dat", "", "help.3SG"): 1,
    }


def test_arcs_in_packs_with_macros_and_word_sets():
    pack = """
        words oblique = { obl obj }
        let nominal = NN | %upos(PRON)
        rule verb match %upos(VERB)
        candidates verb
        rule has_one match __ -[@%oblique]-> %nominal=x
          where x.feat.Case == "Dat"
        verdict has_one
    """
    assert [match.text for match in corpus(GERMAN).run(pack)] == ["hilft"]


def test_a_files_own_names_win():
    pack = """
        words feat = { dem }
        let misc = NN
        rule multiword match %misc(< Mann)
        rule own match hilft .{ %feat(NN) }
        rule both match NN
          where multiword
    """
    assert corpus(GERMAN).run(pack).counts() == {"multiword": 1, "own": 1, "both": 1}


def test_tregex_patterns_with_hyphens_mean_what_they_did():
    trees = Corpus("(S (-LRB- a) (- b) (NP- (X c) (Y d)))")
    patterns = ["-LRB-[< a]", "-[< b]", "NP-[<- Y]", "NP- <-1 Y", "S [<- NP-]", "Q | -[< b]"]
    trees.tell = [].append
    assert [trees.search(pattern).count() for pattern in patterns] == [1] * len(patterns)


@pytest.mark.parametrize(
    ("pattern", "hint"),
    [
        ("A -[obj] B", "an arc is written"),
        ("A -[obj]- B", "an arc is written"),
        ("A <-[obj]-> B", "an arc is written"),
        ("A -> B", "any relation"),
        ("A -[^obj]-> B", "negation is written with !"),
        ("A -[obj|@obl]-> B", "cover the whole list"),
        ("A -[obj|E:obl]-> B", "write E: first"),
        ("A -[obj]->", "needs a node after it"),
        ("%dep(nsubj:pass)", "a subtype goes in quotes"),
        ("%feat(Case!=Dat)", "negation comes first"),
        ("%feat(Case=Dat|Number=Sing)", "each test has one name"),
    ],
)
def test_slips_get_hints(pattern, hint):
    with pytest.raises(VpematchError, match=hint):
        corpus(GERMAN).search(pattern)


@pytest.mark.parametrize(
    ("text", "pattern", "note"),
    [
        (GERMAN, "__ -[nsubj|dett]-> __", "the relation dett occurs nowhere in the corpus; near"),
        (
            GERMAN,
            "__ -[E:obl]-> __",
            "in the corpus; @obl matches obl:arg, obl:in",
        ),
        (GERMAN, "__ <-[root]- __", "%dep(root) finds the roots"),
        (
            GERMAN,
            "%feat(case=Dat)",
            "case occurs nowhere in the corpus; near it are Case",
        ),
        (GERMAN, "%feat(Case=Gen)", "the value Case=Gen occurs nowhere"),
        (GERMAN, "%misc(Glos)", "the MISC name Glos occurs nowhere"),
        (GERMAN, "%word(im)", "%multiword(im) finds it"),
        (ENGLISH, "%feat(Case=Dat)", "the corpus has no features"),
        (ENGLISH, "__ -[E:obj]-> __", "the corpus has no enhanced dependencies"),
        (GERMAN, "%feat(PronType=Rel) <-[@det]- (__ <-[E:@obl]- __)", None),
    ],
    ids=lambda value: "" if "\t" in str(value) else None,
)
def test_what_occurs_nowhere_gets_one_note(text, pattern, note):
    notes = []
    corpus(text, notes).search(pattern).count()
    assert [note in own for own in notes] == [True] * bool(note)


@pytest.mark.parametrize(
    ("old", "new", "line", "problem"),
    [
        ("Mood=Ind", "Mood", 2, "FEATS"),
        ("Mood=Ind", "Mood=", 2, "FEATS"),
        ("Mood=Ind", "Mood=Ind|", 2, "FEATS"),
        ("Mood=Ind", "Mood=Ind,Tense=Pres", 2, "FEATS"),
        ("Mood=Ind", "Mood=Ind|Mood=Sub", 2, "FEATS"),
        ("4:det", "det", 3, "DEPS must"),
        ("4:det", "4:det|10:dep", 3, "head in DEPS"),
        ("4:det", "12.1:det", 3, "head in DEPS"),
        ("4:det", "3:det", 3, "head in DEPS"),
        ("4\tdet", "14\tdet", 3, "HEAD"),
        ("2\tobl:arg", "3\tobl:arg", 3, "circle"),
    ],
)
def test_bad_annotation_gets_its_file_and_line(tmp_path, old, new, line, problem):
    path = tmp_path / "a.conllu"
    path.write_text(GERMAN.replace(old, new) + GERMAN, encoding="utf-8")
    with pytest.raises(VpematchError, match=f"a.conllu:{line}: .*{problem}"):
        Corpus(path).size()
    found = Corpus(path, skip_bad=True, tell=[].append).search("hilft")
    assert [match.sentence for match in found] == [2]


def test_the_older_notation_of_conll_x_is_no_error():
    older = "".join(f"{n}\tw\tw\tN\tN\tnom|sg\t{n - 1}\tx\t{n - 1}\tx\n" for n in (1, 2, 3))
    assert len(texts(older, "%feat(nom) <-[x]- __")) == 2


def test_features_that_are_not_uds_may_be_named_twice_or_be_empty():
    cells = ["gen=F|num=S", "gen=F|gen=M|num=P", "gen=M", "gen=M|case=", "num=S"]
    older = "".join(f"{n + 1}\tw{n}\tw\tN\tN\t{c}\t{n}\tx\t_\t_\n" for n, c in enumerate(cells))
    assert texts(older, "%feat(gen=F)") == ["w0", "w1"]
    assert texts(older, "%feat(gen=M)") == ["w1", "w2", "w3"]


def test_features_and_arcs_from_spacy():
    needs("spacy", "spacy")
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

    morphs = ["Number[psor]=Sing|PronType=Prs", "Case=Acc,Nom"]
    doc = Doc(Vocab(), ["my", "dog"], heads=[1, 1], deps=["poss", "ROOT"], morphs=morphs)
    found = Corpus(doc).search("%feat(Case=Nom) -[poss]-> %feat(Number[psor]=Sing)")
    assert [match.text for match in found] == ["dog"]
    assert all(f"\t{morph}\t" in found.render("conllu") for morph in morphs)


def test_a_match_by_arcs_is_drawn_with_them():
    by_words = corpus(GERMAN).search("VVFIN -[E:obl:in]-> NN")
    by_phrase = corpus(GERMAN).search("VVFIN -[E:obl:in]-> PP=x")
    assert "╭───▶ 1 Sie   PPER  2 nsubj   2:nsubj|9:nsubj\n" in by_words.render("trees")
    assert "ROOT" not in by_words.render("trees") + by_words[0].svg()
    assert "PP  ◀ =x" in by_phrase.render("trees") and 'data-label="PP"' in by_phrase[0].svg()
    # There are eight basic arcs, and three enhanced ones that differ from those.
    for drawing in (by_words[0]._repr_svg_(), by_phrase[0].svg(), by_words.render("html")):
        assert drawing.count('class="arc"') == 11 and ">E:obl:in<" in drawing
    plain = corpus(GERMAN).search("VVFIN")
    assert "▶" not in plain.render("trees") and 'class="arc"' not in plain.render("html")


def test_lines_cross_only_where_arcs_do_and_wide_words_line_up():
    sentence = rows_of("a/X/4/det b/X/4/amod 大学/X/4/amod d/X/6/nsubj e/X/4/amod f/X/0/root")
    drawn = Corpus.from_text(sentence).search("f -[nsubj]-> __").render("trees")
    assert "│ ╰─▶ 5 e" in drawn and "3 大学 X" in drawn and "4 d    X" in drawn


def test_a_tree_of_one_node_is_drawn():
    assert ">alone<" in Corpus.from_text("(S (A b) (C d))\n(alone)").search("alone")[0].svg()


def test_relations_stay_text_in_drawings():
    found = corpus(ENGLISH.replace("nmod", "<b>\x1b")).search("book -[]-> __")
    assert "<b>" not in found[0].svg() and "\x1b" not in found.render("trees")


def test_the_manuals_translations_find_what_it_says():
    docs = Path(__file__).parents[1] / "docs"
    language = (docs / "language.md").read_text("utf-8")
    text = re.search(r'title="de.conllu"\n(.*?)```', language, re.S)[1]
    tables = re.search(
        r"## Semgrex(.*)## Corpus", (docs / "other-tools.md").read_text("utf-8"), re.S
    )
    rows = re.findall(r"(?m)^\| `.* \| `(.*)` \| (.*) \|$", tables[1])
    assert len(rows) > 20
    for patterns, found in rows:
        for pattern in patterns.replace("\\|", "|").split("`; `"):
            assert texts(text, pattern) == found.split(), pattern
