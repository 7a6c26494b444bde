"""Gold files as people save them, and gold that does not line up."""

import pytest

from vpematch.errors import InputError
from vpematch.language.load import load_text
from vpematch.learn.examples import Labelled
from vpematch.learn.gold import document_name, read_gold
from vpematch.learn.judge import Judge
from vpematch.learn.scoring import score
from vpematch.stream.shards import ShardStream

TREES = "(S (N Ann) (V can))\n(S (N Bo) (V 's) (V here))\n(S (V \") (V -LRB-))\n"
HEADER = "file\tsentence\ttoken\tword\tlabel\n"
CLEAN = HEADER + "a\t1\t2\tcan\tyes\na\t2\t2\t's\tno\na\t2\t3\there\tunsure\n"
SAVED = {
    "clean": CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + CLEAN,
    "commas": CLEAN.replace("\t", ","),
    "commas and spaces": CLEAN.replace("\t", ", "),
    "semicolons": "sep=;\n" + CLEAN.replace("\t", ";") + ";;;;\n",
    "quoted": "".join('"' + line.replace("\t", '","') + '"\n' for line in CLEAN.splitlines()),
    "title and blank rows": "My labels, May\t\t\n\n" + CLEAN.replace("\n", "\n\t\t\n"),
    "capitals": CLEAN.replace(HEADER, HEADER.title()).replace("yes", "Yes").replace("no", "NO"),
    "numbers": CLEAN.replace("yes", "1").replace("no", "0").replace("\t2\t", "\t2.0\t"),
    "truth values": CLEAN.replace("yes", "TRUE").replace("no", "FALSE"),
    "reordered": "".join("\t".join(row.split("\t")[::-1]) + "\n" for row in CLEAN.splitlines()),
    "lost apostrophe": CLEAN.replace("'s", "s"),
    "two files joined": CLEAN + CLEAN,
    "a note of two lines": CLEAN.replace("label", "label\tnote").replace("yes", 'yes\t"so\nit is"'),
    "a bare quotation mark": CLEAN + 'a\t3\t1\t"\tno\na\t3\t2\t-LRB-\tno\n',
    "a quoted quotation mark": CLEAN + 'a\t3\t1\t""""\tno\n',
}
REFUSED = {
    "no header": ("a\t1\t2\n", ":1: no header row"),
    "other word": (HEADER + "a\t1\t1\tcan\tyes\n", ":2: token 1 in sentence 1 of .* is 'Ann'"),
    "past the sentence": (HEADER + "a\t1\t3\t\tyes\n", ":2: no token 3"),
    "past the file": (CLEAN + "a\t4\t1\t\tyes\n", ":5: no sentence 4"),
    "other file": (CLEAN + "b\t1\t1\t\tyes\n", ":5: the corpus has no file called 'b'"),
    "with extension": (HEADER + "a.mrg\t1\t1\t\tyes\n", "without folder or extension"),
    "from 0": (HEADER + "a\t0\t1\t\tyes\n", ":2: `sentence` must be a number from 1"),
    "thousands": (HEADER + "a\t1.000\t1\t\tyes\n", ":2: `sentence` must be a number"),
    "other label": (HEADER + "a\t1\t2\tcan\tmaybe\n", ":2: the label 'maybe'"),
    "no label": (HEADER + "a\t1\t2\tcan\t\n", ":2: the label is empty"),
    "contradiction": (CLEAN + "a\t1\t2\tcan\tno\n", ":5: the label contradicts .*:2"),
    "long row": (HEADER + "a\t1\t2\tcan\tyes\tno\n", ":2: this row has more columns"),
    "twin columns": ("file\tsentence\ttoken\tToken\n", ":1: two columns"),
    "misspelt": (CLEAN.replace("label", "Labels"), ":1: rename `labels` to `label`"),
    "open quote": (CLEAN + 'a\t1\t1\t"Ann\tno\n', ":5: a badly quoted cell"),
}


def first_stage(folder, gold, encoding="utf-8", subset=False):
    (folder / "a.mrg").write_text(TREES)
    (folder / "gold.tsv").write_bytes(gold.encode(encoding))
    stream = ShardStream([folder / "a.mrg"], jobs=1)
    corpus = Labelled(stream, read_gold([folder / "gold.tsv"]), subset=subset)
    return score(Judge.open(load_text("rule v\n match V\ncandidates v\n")), [corpus]).stages[0]


@pytest.mark.parametrize("name", SAVED)
def test_saved_forms_give_the_clean_result(tmp_path, name):
    stage = first_stage(tmp_path, SAVED[name])
    assert (stage.candidates, stage.gold, stage.final.right) == (4, 1, 1)


@pytest.mark.parametrize("mark", ["# partial\n", "Title\n#Partial,,,,\n", '"# partial"\t\t\n'])
def test_the_partial_mark_survives_a_spreadsheet(tmp_path, mark):
    assert first_stage(tmp_path, mark + CLEAN).candidates == 2


@pytest.mark.parametrize("name", REFUSED)
def test_faults_are_named_with_their_line(tmp_path, name):
    gold, message = REFUSED[name]
    with pytest.raises(InputError, match=f"gold.tsv.*{message}"):
        first_stage(tmp_path, gold)


def test_another_encoding_is_named(tmp_path):
    with pytest.raises(InputError, match="gold.tsv:1: not UTF-8"):
        first_stage(tmp_path, CLEAN, "utf-16")


def test_a_files_accents_may_be_stored_apart(tmp_path):
    (tmp_path / "gold.tsv").write_text(HEADER + "caf\xe9\t1\t1\t\tyes\n", "utf-8")
    assert document_name("x/cafe\u0301.MRG.GZ") in read_gold([tmp_path / "gold.tsv"]).documents


def test_subset_ignores_other_files(tmp_path):
    assert first_stage(tmp_path, REFUSED["other file"][0], subset=True).gold == 1


def test_the_command_exits_2(tmp_path, run):
    (tmp_path / "a.mrg").write_text(TREES)
    (tmp_path / "gold.tsv").write_text(REFUSED["other word"][0])
    (tmp_path / "v.vpm").write_text("rule v\n match V\ncandidates v\n")
    done = run("score", "a.mrg", "--patterns", "v.vpm", "--gold", "gold.tsv", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "gold.tsv:2" in done.stderr
