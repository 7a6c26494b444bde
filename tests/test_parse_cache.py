"""A parse outlives changes to our code, so a change to what it stores must raise PARSE_VERSION."""

import io
import json
from zlib import crc32

import pytest
from conftest import needs

from vpematch import Corpus
from vpematch.corpus.conventions import bundled
from vpematch.corpus.tables import load_table
from vpematch.readers.base import ReadOptions
from vpematch.readers.formats import read_text
from vpematch.stream import cache
from vpematch.stream.shard_file import write_shard

TEXT = """\
The old man has picked up his hat, but I can’t.

She said that the dog, which was very small, would sleep in the kitchen. What did you buy?
"""
TABLES = ("phrases", "dependencies-spacy", "dependencies-ud", "dependencies-tiger", "informal")
PINNED = {
    "version": 2,
    "tables": 1575743976,
    "reparsed": 578937380,
    "text": 1526659731,
    "tokens": 3351177779,
}


@pytest.fixture(autouse=True)
def spacy_model():
    needs("en_core_web_sm", "text")


def stored(format_name):
    shard, file = read_text(TEXT, ReadOptions(format_name)), io.BytesIO()
    # The tagger's runner-up and its margin vary with the processor's rounding.
    words = shard.word_table
    words.second_tag, words.tag_margin = words.upos, words.tag_margin * 0
    write_shard(shard, file)
    return crc32(file.getvalue())


def test_what_a_parse_stores_changes_only_with_its_version():
    found = {
        "version": cache.PARSE_VERSION,
        "tables": crc32(json.dumps(list(map(load_table, TABLES))).encode()),
        "reparsed": crc32(repr([bundled(), load_table("not-words")]).encode()),
        "text": stored("text"),
        "tokens": stored("tokens"),
    }
    assert found == PINNED, f"raise PARSE_VERSION if {PINNED['version']} was released; pin {found}"


def test_only_the_version_makes_the_same_text_be_parsed_again(tmp_path, monkeypatch):
    monkeypatch.setenv("VPEMATCH_CACHE", str(tmp_path / "cache"))

    def parses_after_reading(name, encoding="utf-8"):
        (tmp_path / name).write_text(TEXT, encoding)
        assert Corpus(tmp_path / name, encoding=encoding).search("RP").count() == 1
        return len(list((tmp_path / "cache").glob(f"*{cache.PARSED}")))

    assert parses_after_reading("a.txt") == 1
    monkeypatch.setattr(cache, "_code_digest", lambda: "upgraded")
    assert parses_after_reading("a.txt") == parses_after_reading("b.txt", "utf-16") == 1
    monkeypatch.setattr(cache, "PARSE_VERSION", cache.PARSE_VERSION + 1)
    assert parses_after_reading("a.txt") == 2
