"""Reading and writing CoNLL-U."""

import random
from pathlib import Path

import pytest
from reading import conllu, matches, read, resaved, trees, words

from vpematch import limits
from vpematch.errors import InputError, LimitError
from vpematch.readers.base import Block, ReadOptions
from vpematch.readers.dependencies.conllu import READER
from vpematch.report.batch import Batch
from vpematch.report.conllu import render

FAULTS = Path(__file__).parent / "faults/formats"
TEXT = """\
# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC
# sent_id = a
# text = I won't.
1	I	I	PRON	PRP	Case=Nom	2	nsubj	3.1:nsubj	_
2-3	won't	_	_	_	_	_	_	_	SpaceAfter=No
2	wo	will	AUX	MD	_	0	root	3.1:aux	Note=kept
3	n't	not	PART	_	_	2	advmod	3.1:advmod	_
3.1	go	go	VERB	VB	_	_	_	0:root	_
4	.	.	PUNCT	.	_	2	punct	3.1:punct	_

# sent_id = b
# text = New York slept
1	New York	_	PROPN	NNP	_	2	nsubj	_	_
2	slept	_	VERB	VBD	_	0	root	_	_

"""
GOOD = conllu("Dogs/NNS/2/nsubj bark/VBP/0/root")


def test_ranges_and_empty_nodes_are_no_words_and_upos_stands_in_for_xpos():
    shard = read(TEXT)
    assert words(shard) == ["I", "wo", "n't", ".", "New York", "slept"]
    assert shard.tags.tolist() == ["PRP", "MD", "PART", ".", "NNP", "VBD"]
    assert shard.word_table.governor.tolist() == [2, 0, 2, 2, 2, 0]
    assert shard.tree_count == 2


@pytest.mark.parametrize("text", resaved(TEXT))
def test_as_people_save_it(text):
    assert trees(read(text)) == trees(read(TEXT))


def test_forms_are_literal_but_for_spelt_out_brackets():
    assert words(read(conllu("-LRB-/X/0/root \\*/X/1/dep"))) == ["(", "\\*"]


def test_spaces_for_tabs():
    assert trees(read(GOOD.replace("\t", "   "))) == trees(read(GOOD))


def test_without_heads_the_tree_is_flat():
    assert trees(read(conllu("Dogs/NNS/_/_ bark/VBP/_/_"))) == ["(ROOT (X (NNS Dogs) (VBP bark)))"]


def test_a_constituency_comment_gives_the_tree():
    given = "(ROOT (FRAG (NP (NNS Dogs) (VBP bark))))"
    assert trees(read(f"{GOOD}# constituency = {given}\n{GOOD}")) == [*trees(read(GOOD)), given]


@pytest.mark.parametrize(
    ("bad", "line", "reason"),
    [
        ("1\tDogs\tdog\n", 4, "ten columns"),
        ("A title\n" + GOOD, 4, "ten columns"),
        (GOOD.strip() + "\n" + GOOD, 6, "IDs must run"),
        (GOOD.replace("2\tbark", "two\tbark"), 5, "IDs must run"),
        (GOOD.replace("Dogs", ""), 4, "FORM is empty"),
        (conllu("a/DT/0/root b/NN/3/dep"), 5, "HEAD must"),
        (conllu("a/DT/x/root"), 4, "HEAD must"),
        (conllu("a/DT/0/root b/NN/3/dep c/NN/2/dep"), 5, "circle"),
        (conllu("a/DT/1/root"), 4, "circle"),
        ("# constituency = (S (NN a))\n" + GOOD, 4, "one tree"),
        ("# constituency = (S (NN a) (NN b)\n" + GOOD, 4, "one tree"),
        ("# constituency = none\n" + GOOD, 4, "one tree"),
    ],
)
def test_a_bad_row_gives_its_line_or_is_skipped_in_place(bad, line, reason):
    text = GOOD + bad + "\n" + GOOD
    with pytest.raises(InputError, match=f"^in:{line}: .*{reason}"):
        read(text, "conllu")
    shard = read(text, "conllu", skip_bad=True)
    assert trees(shard) == [*trees(read(GOOD)), None, *trees(read(GOOD))]
    assert shard.notes == {"bad sentences skipped in in": 1}


def test_too_long_a_sentence_is_refused():
    with pytest.raises(LimitError, match="in:4: .*limit"):
        read(GOOD + conllu("a/DT/0/root " * (limits.SENTENCE_WORDS + 1)))


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_long_file_is_cut_only_between_sentences(line_end):
    text = (GOOD * 2).replace("\n", line_end)
    cuts = {READER.last_break(text[:size]) for size in range(len(text))}
    assert cuts == {0, len(text) // 2}


def test_results_go_into_misc_and_all_else_stays(run, tmp_path):
    (tmp_path / "a.conllu").write_text(TEXT)
    result = run(tmp_path / "a.conllu", "-e", "VP < MD=modal", "--to", "conllu")
    assert result.stdout == TEXT.replace("Note=kept", "Note=kept|pattern=2-3|pattern.modal=2-2")
    (tmp_path / "b.conllu").write_text(result.stdout)
    assert (
        run(tmp_path / "b.conllu", "-e", "VP < MD=modal", "--to", "conllu").stdout == result.stdout
    )


def test_word_numbers_are_the_files_own(run, tmp_path):
    (tmp_path / "A.CONLLU").write_text(TEXT)
    (found,) = matches(run(tmp_path / "A.CONLLU", "-e", "PART", "--to", "jsonl"))
    assert (found["sentence"], found["token"], found["text"]) == (1, 3, "n't")


def test_brackets_survive_being_written_as_conllu():
    shard = read("(S (NP-SBJ (PRP I)) (VP (VBD ran) (-LRB- -LRB-)))\n(())\n(X (UH Oh))")
    assert trees(read(render(Batch(shard, [])), "conllu")) == trees(shard)


def test_a_whole_treebank_is_written_back_unchanged(data):
    (file,) = (data / "ewt-dev/trees").iterdir()
    text = file.read_text("utf-8")
    assert render(Batch(read(text), [])) == text


@pytest.mark.parametrize(
    ("name", "arguments", "right"),
    [
        ("plus.cupt", ["-e", "VP < PRT", "--count"], "1"),
        ("a.conllup", ["-e", "AUX", "--count"], "1"),
        ("spaced.conllu", ["-e", "V", "--count-by", "token"], "2\t1"),
        ("no-relations.conllu", ["--patterns", "vpc", "--count"], "vpc\t1"),
        ("german.conllu", ["-e", "SBAR < WHNP", "--count"], "1"),
    ],
)
def test_files_as_other_tools_write_them(run, name, arguments, right):
    assert run(FAULTS / name, "--from", "conllu", *arguments).stdout.strip() == right


def test_a_word_of_white_space_keeps_its_place_and_reads_back():
    shard = read((FAULTS / "space-token.conllu").read_text())
    assert words(shard) == words(read(trees(shard)[0])) == ["Tea", "_", "cools"]


@pytest.mark.parametrize("seed", range(20))
def test_plus_columns_may_come_in_any_order_and_some_may_be_missing(seed):
    chance = random.Random(seed)
    cells = {
        "FORM": ("#dogs", "bark"),
        "XPOS": ("NNS", "VBP"),
        "HEAD": "20",
        "DEPREL": ("nsubj", "root"),
        "OWN:NOTE": ("a|b", "_"),
    }
    optional = {"ID": "12", "LEMMA": ("dog", "bark"), "MISC": "__"}
    cells |= {name: own for name, own in optional.items() if chance.random() < 0.5}
    names = chance.sample(list(cells), len(cells))
    rows = "".join("\t".join(cells[name][n] for name in names) + "\n" for n in (0, 1))
    text = f"# global.columns = {' '.join(names)}\n" + f"# text = #dogs bark\n{rows}\n" * 2
    shard = read(chance.choice(resaved(text)), "conllu")
    assert trees(shard) == trees(read(GOOD.replace("Dogs", "#dogs") * 2))
    assert shard.word_table.misc.tolist() == ["OWN:NOTE=a%7Cb", ""] * 2
    assert trees(read(render(Batch(shard, [])), "conllu")) == trees(shard)


@pytest.mark.parametrize(("count", "name"), [(1, "PARSEME:MWE"), (9, "SMWE"), (2, "COLUMN11")])
def test_further_columns_need_no_header(count, name):
    text = GOOD.replace("_\n", "_\tx" + "\t_" * (count - 1) + "\n")
    shard = read(text, "conllu")
    assert trees(shard) == trees(read(GOOD))
    assert shard.word_table.misc.tolist() == [f"{name}=x"] * 2


def test_the_header_holds_for_every_stretch_of_a_long_file():
    header, rows = (FAULTS / "a.conllup").read_text().split("\n", 1)
    stretch = READER.read([Block("in", rows, 9, 99, header)], ReadOptions())
    assert words(stretch) == ["She", "can", "swim"]


def test_a_row_that_does_not_fit_the_header_gives_its_line():
    with pytest.raises(InputError, match="^in:3: .*that its file names"):
        read("# global.columns = FORM UPOS\nDogs\tNOUN\nbark\n", "conllu")
    with pytest.raises(InputError, match="^in:2: .*no FORM"):
        read("# global.columns = ID UPOS\n1\tNOUN\n", "conllu")


def test_stanzas_words_take_the_offsets_of_their_multiword_token():
    rows = [("1-2", "du", 0, 2), ("1", "de"), ("2", "le"), ("3", "pain", 3, 7)]
    misc = "start_char={}|end_char={}".format
    lines = ("\t".join([n, word, *"_" * 7, misc(*at) if at else "_"]) for n, word, *at in rows)
    table = read("\n".join(lines), "conllu").word_table
    assert (table.start_char.tolist(), table.end_char.tolist()) == ([0, 0, 3], [2, 2, 7])


def test_tigers_relations_give_phrases():
    sentence = (
        "Er/PRP/2/sb fängt/VBZ/0/ROOT mit/IN/2/mo Tee/NN/3/nk und/CC/4/cd Brot/NN/5/cj an/IN/2/svp"
    )
    assert trees(read(conllu(sentence))) == [
        "(ROOT (S (NP-SBJ (PRP Er)) (VP (VBZ fängt) "
        "(PP (IN mit) (NP (NN Tee) (CC und) (NN Brot))) (PRT (IN an)))))"
    ]


def test_relations_without_a_table_give_no_guessed_phrases():
    shard = read(conllu("Dogs/NNS/2/SBJ bark/VBP/0/ROOT") + GOOD)
    assert trees(shard) == ["(ROOT (X (NNS Dogs) (VBP bark)))", *trees(read(GOOD))]
    assert list(shard.notes.values()) == [1]
    assert shard.word_table.governor.tolist() == [2, 0, 2, 0]


def test_joined_files_each_keep_their_own_columns():
    parts = [GOOD, *((FAULTS / name).read_text() for name in ("a.conllup", "plus.cupt"))]
    apart = [tree for part in parts for tree in trees(read(part, "conllu"))]
    assert trees(read("\n".join(parts), "conllu")) == apart
