"""Records, gold and metadata find their header row in the same files."""

import pytest

from vpematch import Corpus, Gold, LabelFile
from vpematch.readers.base import Block, ReadOptions
from vpematch.readers.records.tables import entries

TABLE = "file,sentence,token,text\na,1,1,cat\n"


@pytest.mark.parametrize(
    "table",
    [
        "Words, by file\n\n" + TABLE,
        "Exported:,Monday,by,me,alone\n,,,\n" + TABLE,
        "#a,b,c,d,e\n" + TABLE.replace(",", ", "),
        "Words, by file, and more, and more\n" + TABLE.replace(",", "\t"),
        '"Words;\nby file";;;\n' + TABLE.replace(",", ";"),
        TABLE.replace(",", "|").replace("file", '"File"'),
    ],
)
def test_titles_and_separators(table, tmp_path):
    (path := tmp_path / "table.csv").write_text(table)
    (trees := tmp_path / "a.mrg").write_text("(S (NN cat))")
    assert [row["file"] for row in Gold(path).rows()] == ["a"]
    assert Corpus(trees, meta=path).search("NN").count_by("meta.text") == {"cat": 1}
    assert [record.text for record in entries(Block("", table), ReadOptions())] == ["cat"]


@pytest.mark.parametrize(
    "top",
    [
        "Text:,Year:",
        "#,year",
        "# file, year and so on\nname,year",
        "Document, year and genre of each text\nname\tyear",
    ],
)
def test_metadata_keeps_an_odd_header_and_passes_over_a_title_that_looks_like_one(top, tmp_path):
    rows = "\nspare,1\na,2\n".replace(",", "\t" if "\t" in top else ",")
    (path := tmp_path / "table.csv").write_text(top + rows)
    (trees := tmp_path / "a.mrg").write_text("(S (NN cat))")
    assert len(Corpus(trees, meta=path).search("NN").where("meta.year == 2")) == 1


@pytest.mark.parametrize("title", ['"', '"my\nnote"'])
def test_a_label_adds_a_column_to_a_header_with_an_odd_title(title, tmp_path):
    (path := tmp_path / "gold.tsv").write_text(
        f"# partial\nfile\tsentence\ttoken\tlabel\t{title}\n"
    )
    LabelFile(Corpus.sample(), path).add("sample/mystery.mrg", 1, 9, "yes", answers={"kind": "a"})
    assert [row["kind"] for row in Gold(path).rows()] == ["a"]
