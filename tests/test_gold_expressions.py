"""Gold as PARSEME and STREUSLE publish it, gold by offsets, and writing PARSEME's column."""

import gzip
import json
from pathlib import Path

import pytest

import vpematch
from vpematch import Corpus, Gold, VpematchError

PACK = """rule pair
  match RP $ VB=verb
candidates pair
gold verb_token = verb.token
report idiomatic = word != "down"
set categories = "VPC.full VPC.semi"
"""
HEADER = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC PARSEME:MWE\n"
SENTENCES = [
    "give/VB/1:VPC.full it/PRP/* up/RP/1",
    "sit/VB/* down/RP/*",
    "out/RP/1:VPC.semi help/VB/1;2:LVC.full work/NN/2",
    "come/VB/1:VPC.full on/RP/1 in/IN/1",
    "run/VB/_ off/RP/_",
]


def cupt(sentences):
    rows = (
        "".join(
            "{}\t{}\t_\t_\t{}\t_\t_\t_\t_\t_\t{}\n".format(number, *word.split("/"))
            for number, word in enumerate(sentence.split(), 1)
        )
        for sentence in sentences
    )
    return HEADER + "".join(row + "\n" for row in rows)


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("p.vpm", PACK)
    write("x.cupt", cupt(SENTENCES))


def counts(corpus, gold, pack="p.vpm", **options):
    notes = []
    labelled = Corpus(corpus).labelled(gold)
    labelled = type(labelled)(labelled.stream, labelled.gold, tell=notes.append)
    stage = vpematch.score(pack, labelled, **options).stages[0]
    return stage.gold, stage.final.accepted, stage.final.right, " ".join(notes)


def test_the_command_scores_a_cupt_file_against_itself(run):
    done = run("score", "x.cupt", "--patterns", "p.vpm", "--gold", "x.cupt", "--to", "json")
    stage = json.loads(done.stdout)["stages"][0]
    assert (stage["gold"], stage["lines"][-1]["accepted"], stage["lines"][-1]["right"]) == (3, 4, 2)
    assert "only some words" in done.stderr
    assert "marks with `_`" in done.stderr


def test_categories_and_a_field_narrow_the_comparison():
    assert counts("x.cupt", Gold("x.cupt", categories="vpc.semi"))[:3] == (1, 4, 1)
    assert counts("x.cupt", "x.cupt", only="idiomatic")[:3] == (3, 3, 2)
    with pytest.raises(VpematchError, match=r"'VID'; x.cupt has LVC.full, VPC.full, VPC.semi"):
        counts("x.cupt", Gold("x.cupt", categories=["VID"]))


def test_sentences_are_found_under_another_name_order_and_tokenisation():
    other = ["gi/X/* ve/X/* it/PRP/* up/RP/*", *SENTENCES[1:]]
    assert counts(write("y.cupt", cupt(SENTENCES[::-1])), "x.cupt")[:3] == (3, 4, 2)
    assert counts(write("z.cupt", cupt(other)), "x.cupt")[:3] == (3, 3, 1)
    with pytest.raises(VpematchError, match=r"x.cupt:2: the corpus lacks this sentence"):
        counts(write("w.cupt", cupt(SENTENCES[1:])), "x.cupt")


def test_either_of_two_verbs_that_share_a_particle_is_right():
    write("x.cupt", cupt(["wash/VB/1:VPC.semi dry/VB/2:VPC.semi up/RP/1;2"]))
    assert counts("x.cupt", "x.cupt")[:3] == (2, 1, 1)


def test_compressed_gold_is_read_as_the_corpus_is():
    packed = gzip.compress(cupt(SENTENCES).replace("\n", "\r\n").encode("utf-8-sig"))
    Path("x.cupt.gz").write_bytes(packed)
    assert counts("x.cupt.gz", "x.cupt.gz")[:3] == counts("x.cupt", "x.cupt")[:3]
    Path("x.cupt.gz").write_bytes(packed[:-9])
    with pytest.raises(VpematchError, match="cannot be decompressed"):
        Gold("x.cupt.gz")


def test_streusle_is_read():
    rows = [("1\tgive", "VB", "1:1\tV.VPC.full"), ("2\tup", "RP", "1:2\t_")]
    text = "".join(f"{a}\t_\t_\t{b}" + "\t_" * 5 + f"\t{c}" + "\t_" * 7 + "\n" for a, b, c in rows)
    assert counts(write("s.conllulex", text), "s.conllulex")[:3] == (1, 1, 1)


@pytest.mark.parametrize("code", ["1", "VPC"])
def test_a_bad_code_is_refused_with_its_line(code):
    with pytest.raises(VpematchError, match=r"bad.cupt:3: "):
        Gold(write("bad.cupt", cupt([f"sit/VB/* down/RP/{code}"])))


def test_written_expressions_are_read_back(run):
    write("p.vpm", PACK + 'report category = "VPC.full" if word != "down" else ""\n')
    run("x.cupt", "--patterns", "p.vpm", "--to", "conllu", "--output", "out.cupt")
    lines = Path("out.cupt").read_text(encoding="utf-8").splitlines(keepends=True)
    assert [line for line in lines if "global.columns" in line] == [HEADER] == lines[:1]
    before, after = (
        [line.rpartition("\t")[0] for line in text if line[0].isdigit()]
        for text in (cupt(SENTENCES).splitlines(keepends=True), lines)
    )
    assert before == after
    assert counts("out.cupt", "out.cupt", only="category") == (4, 4, 4, "")


def with_offsets(name, *sentences):
    """The words are those of one text, in which `+` joins two without a space."""
    lines, start = [], 0
    for sentence in sentences:
        if sentence.startswith("#"):
            lines.append(sentence)
            start = 0
            continue
        for number, item in enumerate(sentence.split(), 1):
            word, tag = item.removesuffix("+").split("/")
            misc = f"start_char={start}|end_char={start + len(word)}"
            lines.append(f"{number}\t{word}\t_\t_\t{tag}\t_\t_\t_\t_\t{misc}")
            start += len(word) + (not item.endswith("+"))
        lines.append("")
    return write(name, "\n".join(lines) + "\n")


SPLIT = "I/PRP ca/MD+ n't/RB", "give/VB up/RP"
WHOLE = ("I/PRP can't/MD give/VB up/RP",)
COLUMNS = "file,start_char,end_char,word,verb_start_char\n"


@pytest.mark.parametrize("sentences", [SPLIT, WHOLE])
def test_offsets_outlive_a_change_of_parser(sentences):
    corpus = with_offsets("a.conllu", *sentences)
    assert counts(corpus, write("g.csv", COLUMNS + "a,13,15,up,8\n")) == (1, 1, 1, "")
    assert counts(corpus, write("g.csv", COLUMNS + "a,13,15,up,0\n"))[:3] == (1, 1, 0)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a,4,7,n't,", 'g.csv:2: `start_char` 4 falls inside the word "can\'t"'),
        ("a,2,4,ca,", "g.csv:2: `end_char` 4 falls inside"),
        ("a,13,15,out,", "g.csv:2: .* is 'up', not 'out'"),
        ("a,99,,,", "g.csv:2: `start_char` 99 is not at the edge"),
    ],
)
def test_offsets_that_do_not_line_up_are_refused(row, message):
    with pytest.raises(VpematchError, match=message):
        counts(with_offsets("a.conllu", *WHOLE), write("g.csv", COLUMNS + row))


def test_a_word_that_the_corpus_splits_gets_a_note():
    gold = write("g.csv", COLUMNS + "a,2,7,can't,\n")
    assert "corpus splits" in counts(with_offsets("a.conllu", *SPLIT), gold)[3]


def test_offsets_that_start_again_need_a_document():
    parts = "# newdoc id = p", "sit/VB down/RP", "# newdoc id = q", "eat/VB up/RP"
    corpus = with_offsets("a.conllu", *parts)
    gold = write("g.csv", "file,document,start_char,word\na,q,4,up\n")
    assert counts(corpus, gold)[:3] == (1, 2, 1)
    with pytest.raises(VpematchError, match="`document`"):
        counts(corpus, write("g.csv", "file,start_char\na,4\n"))


def test_stored_gold_with_offsets_of_its_own_goes_by_its_numbers():
    gold = write("g.csv", "file,sentence,token,word,start_char\na,2,2,up,5\n")
    assert counts(with_offsets("a.conllu", *SPLIT), gold) == (1, 1, 1, "")


def test_our_output_and_our_labels_are_lined_up_by_offsets(run):
    corpus = with_offsets("a.conllu", *SPLIT)
    top, row = run(corpus, "--patterns", "p.vpm", "--to", "csv").stdout.splitlines()
    write("own.csv", f"{top},ok\n{row},yes\n")
    labels = vpematch.LabelFile(Corpus(corpus), "new.tsv")
    labels.add(corpus, 2, 2, "yes", word="up", answers={"verb_token": "1"})
    with_offsets("a.conllu", *WHOLE)
    assert counts(corpus, "own.csv")[:3] == counts(corpus, "new.tsv")[:3] == (1, 1, 1)


def test_a_match_has_the_packs_first_category_and_overlaps_are_numbered(run):
    write("x.cupt", cupt(["on/RP/* come/VB/* in/RP/*"]))
    lines = run("x.cupt", "--patterns", "p.vpm", "--to", "cupt").stdout.splitlines()
    codes = [line.split("\t")[10] for line in lines if line[:1].isdigit()]
    assert codes == ["1:VPC.full", "1;2:VPC.full", "2"]


def test_offsets_in_documents_that_share_an_id(run):
    parts = "# newdoc id = p", "sit/VB down/RP", "# newdoc id = p", "eat/VB up/RP"
    corpus = with_offsets("a.conllu", *parts)
    top, *rows = run(corpus, "--patterns", "p.vpm", "--to", "csv").stdout.splitlines()
    write("own.csv", f"{top},ok\n{rows[0]},no\n{rows[1]},yes\n")
    assert counts(corpus, "own.csv")[:3] == (1, 2, 1)
    with pytest.raises(VpematchError, match="several documents .* `sentence`"):
        counts(corpus, write("g.csv", "file,document,start_char\na,p,4\n"))


def test_labelling_asks_only_of_sentences_that_the_gold_leaves_open():
    corpus = Corpus("x.cupt")
    labels, found = (
        vpematch.LabelFile(corpus, "x.cupt", "new.tsv"),
        corpus.run("p.vpm").candidates(),
    )
    question = labels.next(found)
    assert (found[question.place].text, question.left) == ("off", 1)
    labels.add("x.cupt", 5, 2, "yes")
    assert labels.next(found) is None
    assert counts("x.cupt", Gold(*labels.files))[0] == counts("x.cupt", "x.cupt")[0] + 1
