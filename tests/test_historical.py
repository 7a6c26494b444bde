"""The Penn historical corpora, and tables of conventions. All trees here are made up."""

import csv
import re
from functools import partial
from pathlib import Path

import pytest
from conftest import needs
from reading import matches, resaved

import vpematch
from vpematch.errors import InputError, PatternError
from vpematch.resources import GRAMMARS

Corpus = partial(vpematch.Corpus, tell=lambda note: None)
HERE = Path(__file__).parent
FAULTS = HERE / "faults/historical"
HIST = FAULTS / "hist.psd"
TREES = {
    "icepahc": "( (IP-MAT (LB |-|) (NP-SBJ (NP-POS (PRO-N mín-minn)) (N-N kýr$-kýr) (D-N $in-hinn))"
    " (VBN farið-fara) (, ---) (HVDI hafði-hafa) (NP-OB1 *con*-D) (, <dash/>) (PP (P á-á)"
    " (NP (NPR-D Ytra<dash/>Felli-ytri<dash/>fell))) (CODE (NP (NUM 6.-6.)))) (ID 1.A,.1))",
    "pceec": "( (METADATA (AUTHOR IDA_LEE:FEMALE:_:1590:40) (LETTER LEE_001:E2:1630))"
    " (IP-MAT (NP-SBJ (D th@) (N @Foot-post)) (MD wold) (VB *) (NP-MSR (NUM 0)) (PUNC ;))"
    " (ID LEE,8.16))",
    "lem": "( (IP-MAT (NP-SBJ (PRO yow#you_pron)) (BEP are#be_v) (ADJP (ADJ ill-set#ill-set_adj))"
    " (PUNC .)) (ID LEE,1.1))",
    "plaeme": "( (IP-MAT (NP-SBJ (N Uuen-wen)) (LINEBREAK \\) (VBD-RH sat-sit) (P on-on{re})"
    " (FW *AMEN) (FW DEO) (FW *ICH*-1) (PUNC para)) (ID A.3))",
    "keyaki": "( (IP-MAT (NP;*SBJ* *speaker*) (PP (NP (N 魚) (N 料理)) (P を)) (NP-OB1 *を*)"
    " (VB 食べ) (AX まし) (AXD た) (PU 。)) (ID 3_a;JP))",
    "wrapped": "( (S (NP-SBJ (-NONE- *)) (VP (VB add) (NP (CD 0) (SYM *)))) (ID W,1))",
    "penn": "( (S (CODE <p>) (NP (NN ID) (NN so-so)) (VP (VBZ is) (NP (CD 0) (-NONE- *U*)))))",
    "chinese": "( (IP-IMP (VP (VV 数) (QP (CD 0)))))",
}
READINGS = {
    "icepahc": ("mín kýr$ $in farið - hafði - á Ytra-Felli", "hafði", "hafa", "1.A,.1"),
    "pceec": ("th@ @Foot-post wold 0 ;", "wold", "wold", "LEE,8.16"),
    "lem": ("yow are ill-set .", "are", "be", "LEE,1.1"),
    "plaeme": ("Uuen sat on *AMEN DEO para", "sat", "sit", "A.3"),
    "keyaki": ("魚 料理 を 食べ まし た 。", "食べ", "食べ", "3_a;JP"),
    "wrapped": ("add 0 *", "add", "add", "W,1"),
    "penn": ("<p> ID so-so is 0", "is", "be", ""),
    "chinese": ("数 0", "数", "数", ""),
}


def readings(corpus):
    counted = corpus.search("_ROOT_").count_by('text + "|" + head.text + "|" + lemma')
    return {tuple(key.split("|")): count for key, count in counted.items()}


def test_the_faults(run):
    corpus = Corpus(HIST)
    assert corpus.search("/^NP-(SBJ|OB1)/").count_by("width") == {"0": 2, "4": 1}
    for pattern in ("%lemma(see)", "%word(saw)", "VBDI .{ @NP }"):
        assert corpus.search(pattern).count() == 1
    assert corpus.search("IP-MAT|NP-OB1").count_by("word") == {"saw": 1, "dog": 1}
    bare = run(FAULTS / "bare.psd", "--view", "bare", "-e", "/^NP/", "--to", "brackets")
    assert bare.stdout == "(NP (PRO he))\n"


def test_tregex_sees_the_same_labels_and_heads():
    corpus = Corpus(HIST)
    assert [match.node for match in corpus.search("saw-see")] == [8]
    assert corpus.search("saw").count() == 0
    assert corpus.search("IP-MAT <# CONJ").count() == corpus.search("ID").count() - 1 == 1


@pytest.mark.parametrize("family", TREES)
def test_each_family_is_told_from_its_content(family, tmp_path):
    for text in resaved(TREES[family] + "\n"):
        (tmp_path / "a.txt").write_text(text, "utf-8", newline="")
        corpus = Corpus(tmp_path / "a.txt", cache=False)
        assert readings(corpus) == {READINGS[family][:3]: 1}
    assert corpus.search("_ROOT_").count_by("sentence_id") == {READINGS[family][3]: 1}


def test_a_file_keeps_its_family_beside_others_and_when_it_is_cut(tmp_path, monkeypatch):
    from dataclasses import replace

    from vpematch.readers.brackets import reader

    for family, tree in TREES.items():
        (tmp_path / f"{family}.psd").write_text(f"{tree}\n" * 2, "utf-8")
    expected = {own[:3]: 2 for own in READINGS.values()}
    assert readings(Corpus(tmp_path)) == readings(Corpus(tmp_path)) == expected
    # The later shards have no sign of their family.
    plain = "( (FRAG (N *pro*) (N dog-dog)))\n"
    (tmp_path / "icepahc.psd").write_text(f"{TREES['icepahc']}\n" * 2 + plain * 3000, "utf-8")
    monkeypatch.setattr(reader, "READER", replace(reader.READER, shard_chars=20_000))
    corpus = Corpus(tmp_path, jobs=1)
    assert len(corpus.stream.shards()) > 3
    assert readings(corpus) == expected | {("dog", "dog", "dog"): 3000}


@pytest.mark.parametrize("family", ["pceec", "lem", "plaeme"])
@pytest.mark.parametrize(
    "start", ["( (CODE <P_1>))", "( (CODE {COM:a-b}) (ID A.1))", "( (LATIN (FW *AVE)) (ID A.1))"]
)
def test_a_file_may_start_with_pages_that_show_no_family(family, start, tmp_path):
    (tmp_path / "a.psd").write_text(f"{start}\n" * 1200 + TREES[family], "utf-8")
    found = readings(Corpus(tmp_path / "a.psd", cache=False))
    assert found.pop(READINGS[family][:3]) == 1
    assert [reading[0] for reading in found] == ["*AVE" if "FW" in start else ""]


def test_heads_of_phrases():
    def heads(family, pattern):
        return [*Corpus(TREES[family]).search(pattern).count_by("word")]

    assert heads("icepahc", "NP-SBJ") + heads("icepahc", "PP") == ["kýr$", "á"]
    assert heads("keyaki", "NP") + heads("keyaki", "PP") == ["料理", "を"]
    assert Corpus(HIST).search("CP-REL").count_by("word") == {"barked": 1}


def test_metadata_has_named_fields():
    found = Corpus(TREES["pceec"]).search("MD")
    assert found.count_by("meta.AUTHOR") == {"IDA_LEE:FEMALE:_:1590:40": 1}
    assert found.count_by("meta.author_sex") == {"FEMALE": 1}
    assert found.count_by("meta.letter_year - meta.author_born") == {"40": 1}
    assert found.count_by("meta.author_kinship") == {"": 1}


@pytest.mark.parametrize("to", ["csv", "jsonl", "conllu", "iob", "text"])
def test_every_output_has_the_words(to):
    output = Corpus(HIST).search("IP-SUB").render(to)
    assert "barked" in output
    assert not any(leaf in output for leaf in ("-bark", "-dog", "*T*", "<P_"))
    assert to not in ("csv", "jsonl", "conllu") or "1400.TOY.NAR-SAG,.2" in output


def test_saved_conllu_reads_back_with_the_same_words(tmp_path):
    for family, tree in TREES.items():
        (tmp_path / f"{family}.psd").write_text(tree, "utf-8")
    corpus = Corpus(list(tmp_path.iterdir()))
    saved = Corpus(corpus.parse(tmp_path / "out"))
    expected = sorted(own[0].split() for own in READINGS.values())
    assert sorted(words for _, _, words in saved.sentences()) == expected
    assert saved.search("IP-MAT < HVDI").count_by("sentence_id") == {"1.A,.1": 1}


def test_nltk_trees_have_conventions_too():
    from nltk import Tree

    assert readings(Corpus(Tree.fromstring(TREES["icepahc"]))) == {READINGS["icepahc"][:3]: 1}


def test_a_table_of_ones_own_is_noticed_by_the_cache(tmp_path, run):
    table = tmp_path / "mine.txt"

    def word(*options):
        (found,) = matches(run(HIST, "-e", "IP-MAT", "--to", "jsonl", *options))
        return found["text"].split()[1]

    assert (word(), word("--conventions", "penn")) == ("saw", "*con*")
    table.write_text("apart: CONJ\n")
    assert word("--conventions", table) == "saw-see"
    for text in resaved("# Mine\nlike: icepahc\nhead IP: left /^NP-OB/\n"):
        table.write_text(text, "utf-8", newline="")
        assert Corpus(HIST, conventions=table).search("IP-MAT").count_by("word") == {"dog": 1}
    assert Corpus(HIST, conventions=table).search("IP-MAT <# CONJ").count() == 1


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("apart ID", "a key, a colon"),
        ("apert: ID", "not one of"),
        ("like: nothing", "not one of"),
        ("empty: /(/", "no regex"),
        ("empty: /a b/", "not a whole"),
        ("lemma: /(?P<word>.*)/", "needs a group"),
        ("lemma: -", "takes regexes"),
        ("head: left N", "some names"),
        ("head NP: first N", "not one of"),
        ("head NP:", "not one of"),
        ("head IP: left NP-SBJ", "more than a basic category"),
        ("empty-heads: maybe", "not one of"),
        ("id: X", "already"),
    ],
)
def test_a_bad_table_gets_file_and_line(tmp_path, line, problem):
    (tmp_path / "mine.txt").write_text(f"id: ID\n\n{line}\n")
    with pytest.raises(InputError, match=f"mine.txt:3: .*{problem}"):
        Corpus(HIST, conventions=tmp_path / "mine.txt")


def test_each_bundled_table_would_pass_as_ones_own(tmp_path):
    tables = re.split(r"(?m)^\[.*\]$", (GRAMMARS / "treebanks.txt").read_text("utf-8"))[1:]
    sizes = set()
    for text in tables:
        (tmp_path / "copy.txt").write_text(text, "utf-8")
        sizes.add(Corpus(HIST, conventions=tmp_path / "copy.txt").size()["words"])
    assert sizes == {7, 10, 14}


def test_an_unknown_table_is_refused_with_the_known_ones(run):
    done = run(HIST, "-e", "NP", "--conventions", "icepac")
    assert (done.returncode, "icepahc" in done.stderr) == (2, True)


def test_the_packs_are_refused_and_run_on_a_new_parse():
    with pytest.raises(InputError, match="--reparse"):
        Corpus(FAULTS / "vpe.psd").run().counts()
    needs("en_core_web_sm", "text")
    found = Corpus(FAULTS / "vpe.psd", reparse=True).run()
    assert [(match.token, match.text) for match in found] == [(4, "up"), (9, "will")]


def test_count_takes_a_node_and_a_rule():
    rules = "rule _tag match __ <: (__ !< __)\nrule a match NP-OB1 ?< X=x\n  emit "
    (found,) = Corpus(HIST).run(rules + "tags = count(this, _tag), none = count(x, _tag)")
    assert (found["tags"], found["none"]) == (6, None)
    with pytest.raises(PatternError, match="count takes a node, and a rule"):
        vpematch.load(rules + "n = count(this, width)")


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t", quoting=3))


def test_word_counts_agree_with_corpussearch(data):
    counted = 'import "historical.vpm"\nrule word match %_counted_word'
    for row in rows(data / "icepahc/counts.tsv"):
        corpus = Corpus(data / "icepahc/trees" / row["file"])
        size = corpus.size()
        found = size["sentences"], corpus.run(counted).count(), size["words"]
        assert found == tuple(int(row[name]) for name in ("sentences", "words", "with_punctuation"))


def test_queries_agree_with_corpussearch(data):
    found = Corpus(data / "icepahc/trees").run(HERE / "corpussearch.vpm")
    table = found.table("rule", "file", "sentence")
    hits = list(zip(table["rule"], table["file"], table["sentence"], strict=True))
    expected, ours = {}, {}
    for row in rows(data / "icepahc/queries.tsv"):
        own = [hit for hit in hits if hit[0] == row["name"].replace("-", "_")]
        expected[row["name"]] = int(row["hits"]), int(row["tokens"])
        ours[row["name"]] = len(own), len(set(own))
    assert ours == expected != {}
