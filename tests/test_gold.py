"""Gold files as people save them, and gold that does not line up."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from serving import Workbench

from vpematch import Corpus, score
from vpematch.errors import InputError
from vpematch.learn.documents import find_documents
from vpematch.learn.examples import Labelled
from vpematch.learn.gold import Gold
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
    "with extension": CLEAN.replace("a\t", "a.mrg\t"),
    "with a compression's extension": CLEAN.replace("a\t", "./a.mrg.bz2\t"),
    "another column of yes and no": CLEAN.replace("label", "label\tsure").replace("yes", "yes\tno"),
    "columns of our names": CLEAN.replace("label", "label\tnode\ttext").replace(
        "yes", "yes\t1\tAnn can"
    ),
    "a bare quotation mark": CLEAN + 'a\t3\t1\t"\tno\na\t3\t2\t-LRB-\tno\n',
    "a quoted quotation mark": CLEAN + 'a\t3\t1\t""""\tno\n',
}
REFUSED = {
    "no header": ("a\t1\t2\n", ":1: no header row"),
    "other word": (HEADER + "a\t1\t1\tcan\tyes\n", ":2: token 1 in sentence 1 of .* is 'Ann'"),
    "past the sentence": (HEADER + "a\t1\t3\t\tyes\n", ":2: no token 3"),
    "past the file": (CLEAN + "a\t4\t1\t\tyes\n", ":5: no sentence 4"),
    "other file": (CLEAN + "b\t1\t1\t\tyes\n", ":5: the corpus has no file called 'b'"),
    "other extension": (HEADER + "a.txt\t1\t1\t\tyes\n", "a.mrg is called 'a'"),
    "other folder": (HEADER + "news/a\t1\t1\t\tyes\n", "no file called 'news/a'"),
    "mark below the header": (CLEAN + "# partial\n", ":5: `# partial` must have a line"),
    "mark beside the header": (CLEAN.replace("label", "label\t# partial"), ":1: `# partial` must"),
    "unclear mark": ("# partial parses of the news\n" + CLEAN, ":1: is this file partial"),
    "both marks": ("# partial\n# complete\n" + CLEAN, ":1: marked both"),
    "node labels alone": ("file,sentence,node,label,token\na,1,4,V,2\n", ":2: .* add a column"),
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


PARTIAL = [
    *("# partial", "Title\n#Partial,,,,", '"# partial"\t\t', "# partial labels", "PARTIAL"),
    *("# Partial: first two sentences only", "# partially labelled", "# partial=true"),
    *("# these labels are partial", "# partial annotation of chapter 1", "# partial (so far)"),
    *("# gold: partial", "// incomplete", "# partial_labels", "# partial parses\n# partial"),
]
COMPLETE = [
    *("# not partial", "# partial: no", "# non-partial labels", "# these are not partial labels"),
    *("# impartial judge", "# on partial ellipsis", "# complete\n# partial parses of the news"),
]
PACK = "rule v\n match V\ncandidates v\n"
FAULTS = Path(__file__).with_name("faults") / "gold"


def first_stage(folder, gold, encoding="utf-8", subset=False, pack=PACK):
    (folder / "a.mrg").write_text(TREES)
    (folder / "gold.tsv").write_bytes(gold.encode(encoding))
    stream = ShardStream([folder / "a.mrg"], jobs=1)
    return score(pack, Labelled(stream, Gold(folder / "gold.tsv"), subset=subset)).stages[0]


@pytest.mark.parametrize("name", SAVED)
def test_saved_forms_give_the_clean_result(tmp_path, name):
    stage = first_stage(tmp_path, SAVED[name])
    assert (stage.candidates, stage.gold, stage.final.right) == (4, 1, 1)


@pytest.mark.parametrize("mark", PARTIAL)
def test_ways_to_say_partial(tmp_path, mark):
    assert first_stage(tmp_path, f"{mark}\n{CLEAN}").candidates == 2


@pytest.mark.parametrize("mark", COMPLETE)
def test_comments_that_do_not_say_partial(tmp_path, mark):
    assert first_stage(tmp_path, f"{mark}\n{CLEAN}").candidates == 4


@pytest.mark.parametrize(
    "cells", ["yes no", "Y N", "1 0", "TRUE FALSE", "ok wrong", "ja nein", "+ -", "x ", "yes "]
)
def test_labels_under_another_name_are_not_all_taken_for_yes(tmp_path, cells):
    gold = "file,sentence,token,is_it\na,1,2,{}\na,2,2,{}\n".format(*cells.split(" "))
    with pytest.raises(InputError, match="gold.tsv:1: if `is_it` says which rows are right"):
        first_stage(tmp_path, gold)


@pytest.mark.parametrize("name", ["correct", "Gold", "answer"])
def test_the_obvious_names_for_labels_get_the_message_too(tmp_path, name):
    with pytest.raises(InputError, match=f"if `{name.lower()}` says which rows are right"):
        first_stage(tmp_path, CLEAN.replace("label", name))


def test_beside_a_label_column_yes_and_no_are_the_users_own(tmp_path):
    gold = "file,sentence,token,negated,label\na,1,2,yes,yes\na,2,2,no,yes\n"
    assert first_stage(tmp_path, gold).gold == 2


@pytest.mark.parametrize(
    "cells",
    ["yes yes", "1 1", "1 ", "0 7", "- -", "? ", "keep give", "ok ok", "right right", "N V"],
)
def test_other_columns_leave_every_row_a_yes(tmp_path, cells):
    gold = "file,sentence,token,other\na,1,2,{}\na,2,2,{}\n".format(*cells.split(" "))
    assert first_stage(tmp_path, gold).gold == 2


def test_a_packs_own_column_may_hold_yes_and_no(tmp_path):
    gold = "file,sentence,token,last\na,1,2,yes\na,2,2,no\na,2,3,no\n"
    stage = first_stage(tmp_path, gold, pack=PACK + "rule z\n match __ !. __\ngold last = z\n")
    assert (stage.gold, stage.final.right) == (3, 2)


@pytest.mark.parametrize("name", REFUSED)
def test_faults_are_named_with_their_line(tmp_path, name):
    gold, message = REFUSED[name]
    with pytest.raises(InputError, match=f"gold.tsv.*{message}"):
        first_stage(tmp_path, gold)


def test_another_encoding_is_named(tmp_path):
    with pytest.raises(InputError, match="gold.tsv:1: not UTF-8"):
        first_stage(tmp_path, CLEAN, "utf-16")


def test_a_files_accents_may_be_stored_apart(tmp_path):
    (tmp_path / "gold.tsv").write_text(HEADER + "caf\xe9\t1\t2\t\tyes\n", "utf-8")
    (tmp_path / "cafe\u0301.MRG").write_text(TREES)
    scores = Corpus(tmp_path / "cafe\u0301.MRG").score(PACK, tmp_path / "gold.tsv")
    assert scores.stages[0].gold == 1


def test_subset_ignores_other_files(tmp_path):
    assert first_stage(tmp_path, REFUSED["other file"][0], subset=True).gold == 1


def test_the_command_exits_2(tmp_path, run):
    (tmp_path / "a.mrg").write_text(TREES)
    (tmp_path / "gold.tsv").write_text(REFUSED["other word"][0])
    (tmp_path / "v.vpm").write_text("rule v\n match V\ncandidates v\n")
    done = run("score", "a.mrg", "--patterns", "v.vpm", "--gold", "gold.tsv", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "gold.tsv:2" in done.stderr


@pytest.fixture
def scored(run):
    """The first stage of the real command's report, with its notes; or its error."""

    def score_command(*corpus, gold, pack=FAULTS / "p.vpm", cwd=FAULTS):
        done = run("score", *corpus, "--patterns", pack, "--gold", gold, "--to", "json", cwd=cwd)
        stage = json.loads(done.stdout)["stages"][0] if done.returncode == 0 else {}
        return {**stage, "said": done.stderr}

    return score_command


def test_the_listed_faults(scored):
    assert "if `correct` says which rows" in scored("a.mrg", gold="correct.tsv")["said"]
    assert scored("a.mrg", gold="partial-labels.tsv")["candidates"] == 1
    assert scored("a.mrg.xz", gold="label.tsv") == scored("a.mrg", gold="label.tsv")
    paths = scored("same-names", gold="paths.tsv")
    assert (paths["gold"], paths["errors"]) == (2, [])
    assert "write 'blog/001' or 'news/001'" in scored("same-names", gold="stem.tsv")["said"]


@pytest.mark.parametrize("name", ["a", "trees/a", "trees\\a.mrg"])
def test_a_row_labels_every_view_of_its_document(tmp_path, name):
    for folder, trees in {"trees": TREES, "parsed": TREES.replace("(N Bo)", "(X (N bo))")}.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.mrg").write_text(trees)
    (tmp_path / "gold.tsv").write_text(CLEAN.replace("a\t", f"{name}\t"))
    corpus = Corpus([tmp_path / "trees", tmp_path / "parsed"])
    assert corpus.score(PACK, tmp_path / "gold.tsv").stages[0].gold == 2


def test_namesakes_are_documents_of_their_own_in_folds():
    folders = [FAULTS / "same-names" / name for name in ("news", "blog", "news")]
    documents = find_documents([ShardStream([folder]) for folder in folders])
    news, blog, again = (set(own.of_file.values()) for own in documents)
    assert news == again != blog


@pytest.mark.parametrize("name", ["news/001", "news/001.mrg", "same-names/news/001.mrg"])
def test_why_finds_one_of_two_namesakes(run, name):
    done = run("same-names", "--patterns", "p.vpm", "--why", f"{name}:1", cwd=FAULTS)
    assert "accepted" in done.stdout and "blog" not in done.stdout


NESTED = "(S (NP (NP (N Ann)) (C and) (NP (N Bo))) (V sang))\n"
PHRASES = "rule phrase\n match NP|N\ncandidates phrase\nverdict width > 1\n"


@pytest.mark.parametrize(
    ("columns", "rows", "figures", "note"),
    [
        ("end", ["yes,3", "no,1"], (1, 1, 0), ""),
        ("end,node_label", ["yes,1,N", "no,1,NP"], (1, 0, 0), ""),
        ("end", ["yes,3", "yes,2"], (2, 1, 1), ""),
        ("node", ["yes,3"], (1, 0, 0), ""),
        ("end,node_label", ["yes,2,NP"], (1, 0, 1), ""),
        ("end", ["yes,"], (1, 1, 0), "fit several candidates"),
        ("end", ["yes,4"], (1, 1, 0), "does not stop at their `end`"),
    ],
)
def test_candidates_that_start_at_one_word(tmp_path, scored, columns, rows, figures, note):
    (tmp_path / "a.mrg").write_text(NESTED)
    (tmp_path / "p.vpm").write_text(PHRASES)
    lines = [f"file,sentence,token,label,{columns}", *(f"a,1,1,{row}" for row in rows)]
    (tmp_path / "gold.csv").write_text("\n".join(lines))
    stage = scored("a.mrg", gold="gold.csv", pack="p.vpm", cwd=tmp_path)
    assert (stage["gold"], stage["lines"][-1]["right"], stage["unreachable"]) == figures
    assert note in stage["said"] if note else not stage["said"]


@pytest.mark.parametrize(
    ("column", "place", "yes", "no"),
    [("correct", 99, "yes", "no"), ("Label", 99, "Y", "N"), ("ok", 0, "1", "0")],
)
def test_our_own_csv_with_one_more_column_is_gold(tmp_path, column, place, yes, no):
    (tmp_path / "a.mrg").write_text(NESTED)
    corpus, pack = Corpus(tmp_path / "a.mrg"), PHRASES + "report first = token == 1\n"
    header, *rows = csv.reader(corpus.run(pack).candidates().render("csv").splitlines())
    cells = [column, *(yes if row[3] == "N" else no for row in rows)]
    with (tmp_path / "gold.csv").open("w", newline="") as stream:
        for row, cell in zip([header, *rows], cells, strict=True):
            csv.writer(stream).writerow([*row[:place], cell, *row[place:]])
    quiet = Corpus(tmp_path / "a.mrg", tell=lambda note: None)
    stage = quiet.score(pack.replace("width > 1", 'label == "N"'), tmp_path / "gold.csv").stages[0]
    assert (stage.gold, stage.final.f1) == (2, 1)


def test_our_own_csv_of_several_packs_is_gold_for_each(tmp_path):
    corpus = Corpus(Corpus.sample(), tell=lambda note: None)
    results = corpus.run("vpe", "vpc")
    header, *rows = results.render("csv").splitlines()
    (tmp_path / "gold.csv").write_text("\n".join([f"{header},ok", *(f"{r},yes" for r in rows)]))
    for pack, count in results.counts().items():
        stage = corpus.score(pack, tmp_path / "gold.csv").stages[0]
        assert (stage.gold, stage.final.f1) == (count, 1)
    kept = [f"{row},yes" for row in rows if ",vpc," in row]
    (tmp_path / "gold.csv").write_text("\n".join([f"{header},ok", *kept]))
    assert corpus.score("vpc", tmp_path / "gold.csv").stages[0].gold == len(kept)
    # The other pack's true and false are not taken for the labels.
    (tmp_path / "gold.csv").write_text("\n".join([header, *rows]))
    with pytest.raises(InputError, match="add a column"):
        corpus.score("vpe", tmp_path / "gold.csv")


def test_our_own_csv_is_checked_against_the_words(tmp_path):
    with pytest.raises(InputError, match="is 'can', not 'may'"):
        first_stage(tmp_path, "file,sentence,node,label,token,text,rule,ok\na,1,4,V,2,may,v,yes\n")


def test_the_workbench_names_namesakes_and_nodes_apart(tmp_path):
    shutil.copytree(FAULTS / "same-names", tmp_path / "corpus")
    pack = "rule c\n match NP|PRP\ncandidates c\n"
    (tmp_path / "p.vpm").write_text(pack)
    with Workbench("corpus", "--patterns", "p.vpm", "--gold", "gold.tsv", cwd=tmp_path) as bench:
        for left in range(8, 0, -1):
            question = bench.call("next", text=pack)
            match = question["matches"][0]["fields"]
            assert question["left"] == left
            place = {name: match[name] for name in ("file", "sentence", "token")}
            label = "yes" if match["label"] == "PRP" and "news" in match["file"] else "no"
            bench.call("label", **place, word="He", label=label, gold={}, which=question["which"])
    rows = [row for row in Gold(tmp_path / "gold.tsv").rows() if row["label"] == "yes"]
    assert [(row["file"], row["node_label"]) for row in rows] == [("news/001", "PRP")] * 2
