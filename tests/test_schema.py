"""What a shard keeps of its input's annotation, through selecting, joining and caching."""

import io
from dataclasses import replace

import numpy as np
import pytest
from reading import read

from vpematch.corpus.arcs import arcs
from vpematch.corpus.select import concatenate, keep_nodes, last_trees
from vpematch.readers.dependencies import conllu
from vpematch.report.conllu import sentences
from vpematch.stream.shard_file import read_shard, write_shard
from vpematch.stream.shards import ShardStream

FIRST = """\
# newdoc id = A
# meta::genre = news
# sent_id = A-1
# text = Sie wohnt im Wald
1	Sie	sie	PRON	PPER	Case=Nom	2	nsubj	2:nsubj	_
2	wohnt	wohnen	VERB	VVFIN	_	0	root	0:root	Gloss=lives
3-4	im	_	_	_	_	_	_	_	_
3	in	in	ADP	APPR	_	5	case	5:case	_
4	dem	der	DET	ART	Case=Dat	5	det	5:det	_
5	Wald	Wald	NOUN	NN	Case=Dat	2	obl	2:obl:in|5.1:obl	_
5.1	wohnt	wohnen	VERB	VVFIN	_	_	_	2:conj	_

"""
SECOND = """\
# newdoc id = B
# sent_id = B-1
# text = Er schläft
1	Er	er	PRON	PPER	Case=Nom	2	nsubj	_	_
2	schläft	schlafen	VERB	VVFIN	_	0	root	_	_

"""


def test_the_reader_fills_every_table():
    shard = read(FIRST + SECOND)
    assert shard.word_table.feats.tolist()[:4] == ["Case=Nom", "", "", "Case=Dat"]
    assert shard.word_table.misc.tolist()[1] == "Gloss=lives"
    assert shard.word_table.multiword.tolist()[:4] == ["", "", "im", ""]
    assert shard.word_table.multiword_end[2] == 4
    assert shard.sentence_table.id.tolist() == ["A-1", "B-1"]
    assert shard.document_table.id.tolist() == ["A", "B"]
    assert shard.document_table.comments.tolist() == ["# genre = news", ""]


@pytest.mark.parametrize("opening", ["#newdoc id=A", "# newdoc_id = A", "#  newdoc = A"])
def test_a_document_may_be_announced_loosely(opening):
    shard = read(FIRST.replace("# newdoc id = A", opening).replace("# meta", "#meta"))
    assert documents(shard) == [(1, "A", "# genre = news")]


def test_arcs_are_basic_and_enhanced_and_join_words_only():
    for enhanced, relation in ((False, "obl"), (True, "obl:in")):
        table = arcs(read(SECOND + FIRST), enhanced)
        rows = zip(table.dependent, table.head, table.relation.tolist(), strict=True)
        assert [row for row in rows if row[0] in (1, 6)] == [(6, 3, relation)]


@pytest.mark.parametrize("count", [0, 1, 2, 3, 4])
def test_selecting_joining_and_storing_lose_nothing(count):
    texts = [FIRST, SECOND, FIRST]
    joined = concatenate([last_trees(read("".join(texts)), count), read(SECOND)])
    stored = io.BytesIO()
    write_shard(joined, stored)
    shard = read_shard(stored.getvalue())
    kept = [*texts[max(3 - count, 0) :], SECOND]
    assert sentences(shard) == kept
    assert shard.document_table.id.tolist() == ["A" if text is FIRST else "B" for text in kept]


def test_a_part_that_lacks_a_column_has_missing_values_there():
    joined = concatenate([read("(S (UH Oh))"), read(SECOND)])
    assert joined.word_table.governor.tolist() == [-1, 2, 0]
    assert joined.sentence_table.id.tolist() == ["", "B-1"]


def test_words_leave_with_their_nodes():
    shard = read(FIRST + SECOND)
    part = keep_nodes(shard, np.arange(shard.tree_start[1], len(shard)))
    assert part.word_table.lemma.tolist() == ["er", "schlafen"]
    assert part.tree_word_start.tolist() == [0, 0, 2]


def documents(shard):
    table = shard.documents(np.arange(shard.tree_count))
    columns = (shard.sentence_of, table.id, table.comments)
    return list(zip(*(column.tolist() for column in columns), strict=True))


@pytest.mark.parametrize(("shard_chars", "lead", "jobs"), [(300, 0, 1), (300, 3, 2), (9999, 0, 1)])
def test_a_document_runs_on_through_shards_but_not_files(
    tmp_path, monkeypatch, shard_chars, lead, jobs
):
    more = SECOND.partition("\n")[2]
    (tmp_path / "a.conllu").write_text(more + FIRST + more * 9 + SECOND + more * 9, "utf-8")
    (tmp_path / "b.conllu").write_text(more, "utf-8")
    monkeypatch.setattr(conllu, "READER", replace(conllu.READER, shard_chars=shard_chars))
    monkeypatch.setattr("vpematch.stream.parts.LARGEST_BATCH", shard_chars)
    right = {(1, "", ""), *((n, "A", "# genre = news") for n in range(2, 12))}
    right |= {(n, "B", "") for n in range(12, 22)}
    for _ in ("read", "cached"):
        shards = list(ShardStream([tmp_path], jobs=jobs).map(documents, lead))
        assert (len(shards) > 3) == (shard_chars == 300)
        assert {row for shard in shards for row in shard} == right
