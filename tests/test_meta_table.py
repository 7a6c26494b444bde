"""`--meta`: metadata from a table beside the corpus, and citing it in each output."""

from pathlib import Path

import pytest

from vpematch import Corpus, VpematchError

WORD = "1\tcat\t_\tNOUN\tNN\t_\t0\troot\t_\t_\n\n"


@pytest.fixture(autouse=True)
def texts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("c").mkdir()
    for name in ("1.old", "new"):
        Path(f"c/{name}.mrg").write_text("(S (NN cat))")
    Path("d.conllu").write_text(
        "".join(f"# newdoc id = {name}\n# sent_id = {name}-1\n{WORD}" for name in "xy")
    )


def years(table, corpus="c", **options):
    Path("t.csv").write_bytes(table.encode())
    return Corpus(corpus, meta="t.csv", **options).search("NN").emit("year = meta.year")


@pytest.mark.parametrize("keep", [True, False])
@pytest.mark.parametrize(
    "table",
    [
        "file\tyear\n1.old\t950\nnew.mrg\t1350\nspare\t1\n",
        '\ufeffTexts;;\r\n;;\r\nText;"A, B";Year\r\n1.old;"a\r\nb";950,0\r\nnew;;1350\r\n;;\r\n',
        "#name,year\n1.old,950\nnew,1350\n",
        '"","file","year"\n"1","1.old",950\n"2","new",1350\n',
        "# dates, roughly\nfile, year\r1.old, 950\rnew, 1350\rnew, 1350",
    ],
)
def test_tables_as_they_are_saved(table, keep):
    results = years(table, keep=keep)
    assert results.where("year < 1000").table("file") == {"file": ["c/1.old.mrg"]}
    assert results.count_by("year + 1") == {"1351": 1, "951": 1}


def test_a_table_of_documents():
    with pytest.warns(UserWarning, match="no row for 1 document: x"):
        results = years("id,year\ny,1900\n", "d.conllu")
    assert [(row["meta.year"], row["pattern"]) for row in results.per("meta.year")] == [
        (None, 1),
        ("1900", 1),
    ]
    assert "1900" not in results.render("source")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("file,year\n\nother,1\n", "t.csv:3: the corpus has no file called 'other'"),
        ("file,year\nnew,1\nnew.mrg,2\n", "t.csv:3: c/new.mrg has other values at t.csv:2"),
        ("new,1\n1.old,2\n", "t.csv:1: the table needs a header"),
        ("file,year,Year\nnew,1,2\n", "t.csv:1: two columns"),
        ("file,year\nnew,1,2\n", "t.csv:2: this row has more columns"),
        ("file,year\n", "t.csv:1: the table has no rows"),
        ("", "t.csv:1: a table of metadata needs a header"),
    ],
)
def test_bad_tables(table, message):
    with pytest.raises(VpematchError, match=message):
        years(table)


def test_the_table_is_an_input_and_no_part_of_the_cache(run):
    for year in (1, 2):
        Path("t.csv").write_text(f"file,year\nnew,{year}\n")
        done = run("c", "-e", "NN", "--meta", "t.csv", "--per", "meta.year")
        assert done.stdout == f"\t1\t1\t1\n{year}\t1\t1\t1\n"
        assert "no row for 1 file: c/1.old.mrg" in done.stderr
    assert run("c", "-e", "NN", "--meta", "t.csv", "--output", "t.csv").returncode == 2
    assert Path("t.csv").read_text() == "file,year\nnew,2\n"


@pytest.mark.parametrize("to", ["text", "trees", "html"])
def test_an_example_can_be_cited(to):
    shown = years("id,year\nx,1800\ny,1900\n", "d.conllu").render(to)
    assert "document=y sentence_id=y-1" in shown and "year=1900" in shown
    assert Corpus("c").search("NN")[0].line() == "c/1.old.mrg:1: **cat**"


def test_types_explanations_and_errors_are_cited():
    Path("types.vpm").write_text("group word\nverdict count > 0")
    Path("p.vpm").write_text(
        'rule noun\n match NN\ncandidates noun\nverdict document == "y"\nthen "types.vpm"'
    )
    Path("gold.tsv").write_text("file\tsentence\ttoken\nd\t1\t1\n")
    corpus = Corpus("d.conllu")
    results = corpus.run("p.vpm").emit("n = sentence")
    [row] = results.types()
    assert list(row) == results.type_columns
    assert (row["document"], row["sentence_id"], row["n"]) == ("y", "y-1", "2")
    assert "document=x sentence_id=x-1" in results.why(1)[0].grounds()
    scores = corpus.score("p.vpm", "gold.tsv")
    assert "sentence_id=x-1" in scores.render(errors=True)
    assert "sentence_id=y-1" in scores.render("html")


def test_a_line_break_in_a_cell_parts_its_words():
    table = 'file,year\n1.old,"about\n950"\nnew,"about 950"\n'
    assert years(table).count_by("year") == {"about 950": 2}
