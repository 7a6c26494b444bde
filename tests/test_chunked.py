"""IOB and tagged text."""

import numpy as np
import pytest
from reading import read, resaved, trees

from vpematch.corpus.views import view
from vpematch.errors import InputError
from vpematch.report.batch import Batch
from vpematch.report.iob import render

IOB = "She PRP B-NP\ngave VBD B-VP\nthe DT B-NP\ndog NN I-NP\n# # B-NP\n. . O\n\nRun VB B-VP\n\n"
TREES = [
    "(S (NP (PRP She)) (VP (VBD gave)) (NP (DT the) (NN dog)) (NP (# #)) (. .))",
    "(S (VP (VB Run)))",
]


@pytest.mark.parametrize(
    "text",
    [
        IOB,
        *resaved(IOB),
        IOB.replace(" ", "\t"),
        "-DOCSTART- -X- -X- O\n\n# a remark\n" + IOB,
        IOB.replace("B-VP", "I-VP").replace("the DT B", "the DT I"),
        IOB.replace("I-NP", "E-NP").replace("# B-NP", "# S-NP"),
        IOB.replace("P\n", "P B-PER\n").replace(" O\n", " O O\n"),
    ],
)
def test_iob(text):
    assert trees(read(text)) == TREES


def test_iob_without_tags():
    assert trees(read("the B-NP\ndog I-NP\n", "iob")) == ["(S (NP (X the) (X dog)))"]


@pytest.mark.parametrize("row", ["dog", "dog NN", "dog I-NP", "dog NN NP", "# #"])
def test_a_bad_iob_row_gives_its_line_or_is_skipped_in_place(row):
    text = IOB.replace("dog NN I-NP", row)
    with pytest.raises(InputError, match="^in:4: an IOB row"):
        read(text, "iob")
    assert trees(read(text, "iob", skip_bad=True)) == [None, TREES[1]]


def test_given_chunks_are_the_chunk_view():
    shard = read("the DT B-NP\ndog NN I-NP\n'' '' I-NP\n")
    assert trees(view(shard, "chunks")) == trees(shard)


def test_trees_are_written_as_their_chunks():
    assert render(Batch(read("\n".join(TREES)), [])) == IOB.replace("# B-NP", "# O")


def test_matches_are_one_more_column(run, tmp_path):
    (tmp_path / "a.iob").write_text(IOB)
    result = run(tmp_path / "a.iob", "-e", "NP < DT", "--to", "iob")
    added = [line.split()[3] for line in result.stdout.splitlines() if line]
    assert added == ["O", "O", "B-pattern", "I-pattern", "O", "O", "O"]


def test_conll2000_is_read_as_nltk_reads_it_and_written_back_unchanged(data, run, tmp_path):
    from nltk.chunk import conlltags2tree

    file = data / "conll2000/test.txt"
    assert run("parse", file, "--to", "iob", "-o", tmp_path).returncode == 0
    assert (tmp_path / "test.iob").read_bytes() == file.read_bytes()
    text = file.read_text()
    shard = read(text)
    parts = text.strip().split("\n\n")
    expected = [conlltags2tree(map(str.split, part.splitlines())) for part in parts]
    chunks = [(c.label(), len(c)) for tree in expected for c in tree if not isinstance(c, tuple)]
    nodes = [n for n in range(len(shard) - 1) if shard.parent[n] >= 0 and shard.end[n] > n + 2]
    sizes = (shard.end[nodes] - nodes) // 2
    assert list(zip(shard.label.take(np.array(nodes)).tolist(), sizes, strict=True)) == chunks


TAGGED = "Tea/NN and/or/CC e_mail/NN\n\n1\\/2/CD -LRB-/-LRB-\n"


@pytest.mark.parametrize(
    "text", [TAGGED, *resaved(TAGGED), "Tea_NN and/or_CC e_mail_NN\n1/2_CD (_-LRB-\n"]
)
def test_tagged(text):
    assert trees(read(text)) == [
        "(S (NN Tea) (CC and/or) (NN e_mail))",
        "(S (CD 1/2) (-LRB- -LRB-))",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "[ The/DT cat/NN ] sat/VBD ./.\n[NP It/PRP ] [ me/PRP ]\n",
        "=======\n\n[ The/DT cat/NN ]\n\nsat/VBD ./. \n[ It/PRP ]\n[ me/PRP ]\n\n=======\n",
    ],
)
def test_bracketed_chunks(text):
    assert trees(read(text, "tagged")) == [
        "(S (NP (DT The) (NN cat)) (VBD sat) (. .))",
        "(S (NP (PRP It)) (NP (PRP me)))",
    ]


@pytest.mark.parametrize(
    ("line", "reason"),
    [("a/DT cat", "needs a tag"), ("[ a/DT cat/NN", "needs its ]"), ("a/DT ] b/NN", "needs its ]")],
)
def test_a_bad_tagged_line_gives_its_line_or_is_skipped_in_place(line, reason):
    text = f"Oh/UH\n{line}\nOh/UH [ no/DT ]\n"
    with pytest.raises(InputError, match=f"^in:2: .*{reason}"):
        read(text, "tagged")
    expected = ["(S (UH Oh))", None, "(S (UH Oh) (NP (DT no)))"]
    assert trees(read(text, "tagged", skip_bad=True)) == expected


@pytest.mark.parametrize("format_name", ["conllu", "iob", "tagged"])
@pytest.mark.parametrize("text", ["", "\n \n"])
def test_an_empty_file_has_no_trees(format_name, text):
    assert read(text, format_name).tree_count == 0
