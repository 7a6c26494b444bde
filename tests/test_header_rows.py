"""Records, gold and metadata find their header row in the same files."""

import pytest

from vpematch import Corpus, Gold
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
