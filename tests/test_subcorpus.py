"""`--to source`: the sentences that have a match, as a corpus of the input's own format."""

import gzip

import pytest
from conftest import needs

from vpematch import Corpus, VpematchError
from vpematch.readers.dependencies import conllu


def row(word):
    return f"1\t{word}\t_\tNOUN\tNN\t_\t0\troot\t_\t_\n\n"


# Each file is a heading, then sentences that alternate between no match and a match.
CASES = {
    "a.mrg": [
        "",
        "(S (NN dog))\n",
        "( (S\n    (NN cat)  (X a\\/b) ))\n",
        "(())\n",
        "(S (NN cat))\n",
    ],
    "spaced.psd": ["", "( (IP (N dog)) (ID A,1))\n\n", "( (IP (N cat)) (ID A,2))\n\n"],
    "a.conllu": ["", row("dog"), "# sent_id = 2\n# any comment\n" + row("cat")],
    "a.conllup": ["# global.columns = ID FORM UPOS\n", "1\tdog\tNOUN\n\n", "1\tcat\tNOUN\n\n"],
    "a.iob": ["", "the DT B-NP\ndog NN I-NP\n\n", "a DT B-NP\ncat NN I-NP\n\n"],
    "a.vrt": [
        "",
        "<s>\nthe\tDT\tthe\ndog\tNN\tdog\n</s>\n",
        '<s n="2">\na\tDT\ta\ncat\tNN\tcat\n</s>\n',
    ],
    "a.conll": ["", "d 0 0 dog NN (TOP(NP*))\n\n", "d 0 0 a DT (TOP(NP*\nd 0 1 cat NN *))\n\n"],
    "a.pos": ["", "the/DT dog/NN ./.\n", "Ann: a/DT  cat/NN ./.\n"],
    "a.tok": ["", "I saw a dog .\n", "I saw  a cat .\n"],
    "a.txt": ["", "I saw a dog. ", "We saw\nthe cat.\n\n"],
    "a.csv": ["id,text\n", "1,I saw a dog.\n", '2,"It is late. Well, the cat is here. A cat!"\n'],
    "a.jsonl": ["", '{"text": "I saw a dog."}\n', '{"text":  "I saw a cat.", "n": 1}\n'],
    "a.vtt": [
        "WEBVTT\n\n",
        "00:01.000 --> 00:02.000\nI saw a dog.\n\n",
        "00:03.000 --> 00:04.000\nWe saw\n\n00:05.000 --> 00:06.000\nthe cat.\n\n",
    ],
}
RAW = ("a.tok", "a.txt", "a.csv", "a.jsonl", "a.vtt")


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", CASES)
def test_each_format_is_given_back(tmp_path, name, end):
    if name in RAW:
        needs("spacy", "text")
    heading, *sentences = (text.replace("\n", end) for text in CASES[name])
    # The last sentence lacks its line ends, and must still be set off from the next file's.
    for folder in "12":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / name).write_bytes((heading + "".join(sentences)).rstrip().encode())
    results = Corpus([tmp_path / "1" / name, tmp_path / "2" / name]).search("cat")
    before = results.table("before", "after")
    results.save(tmp_path / name, "source")
    assert (tmp_path / name).read_bytes().decode() == heading + "".join(sentences[1::2]) * 2
    assert Corpus(tmp_path / name).search("cat").table("before", "after") == before


def test_comments_and_bad_trees_stay_out(run, tmp_path):
    text = "A title\n/* (S (NN cat)) */\n(S (NN a)\n(S (NN cat)) (S (NN b))\n# (\n7 (S (X  cat))\n"
    (tmp_path / "a.mrg.gz").write_bytes(gzip.compress(text.encode()))
    done = run(tmp_path / "a.mrg.gz", "-e", "cat", "--to", "source", "--skip-bad")
    assert done.stdout == "(S (NN cat))\n(S (X  cat))\n"


def test_a_sentence_may_start_within_a_line():
    text = "[ the/DT dog/NN ]\nran/VBD ./. Then/RB \n[ a/DT cat/NN ]\n./.\n"
    written = Corpus.from_text(text).search("cat").render("source")
    assert written == "Then/RB \n[ a/DT cat/NN ]\n./.\n\n"


def test_sentences_keep_their_documents(tmp_path, monkeypatch):
    words = ["dog", *["cat", "dog"] * 20]
    (tmp_path / "a.conllu").write_text(
        "".join(
            f"# newdoc id = d{n}\n# meta::year = 190{n}\n" + "".join(map(row, words[n:]))
            for n in range(3)
        )
    )
    (tmp_path / "b.conllu").write_text(row("cat"))
    monkeypatch.setitem(vars(conllu.READER), "shard_chars", 500)
    results = Corpus(tmp_path).search("cat")
    again = Corpus.from_text(results.render("source"))
    asked = "document", "meta.year"
    assert again.search("cat").count_by(*asked) == results.count_by(*asked)
    assert again.size()["sentences"] == results.count() == 60


def test_what_could_not_be_read_back_is_refused(tmp_path):
    (tmp_path / "a.mrg").write_text("(S (NN cat))")
    (tmp_path / "b.conllu").write_text(row("cat"))
    with pytest.raises(VpematchError, match="differ in their format"):
        Corpus(tmp_path).search("cat").render("source")
    tree = Corpus("(S (NN cat))").search("S")[0].tree
    with pytest.raises(VpematchError, match="use --to brackets"):
        Corpus(tree).search("cat").render("source")


def test_a_corpus_made_of_others(tmp_path):
    trees = [f"(S (NN cat)  (CD {n}))\n" for n in range(3)]
    for name, tree in zip("ab", trees, strict=False):
        (tmp_path / f"{name}.mrg").write_text(tree + "(S (NN dog))\n")
    (tmp_path / "texts.csv").write_text("file,year\na,1900\nb,2000\n")
    members = [Corpus(tmp_path / "a.mrg"), tmp_path / "b.mrg"]
    assert Corpus([*members, trees[2]]).search("cat").render("source") == "".join(trees)
    results = Corpus(members, meta=tmp_path / "texts.csv").search("cat")
    assert results.where("meta.year > 1950").random(1).render("source") == trees[1]


def test_the_sample(run):
    written = run("--sample", "-e", "must", "--to", "source").stdout
    assert Corpus(written).search("must").count() == Corpus(written).size()["sentences"] == 1
