"""A stage that judges types."""

import random

import pytest

import vpematch
from vpematch.errors import PatternError

PACK = """\
rule pair
  match P $- V=verb
candidates pair
rule stressed
  match __ $ STRESS
verdict stressed
report mood = "late" if this.root.last.word == "late" else "early"
then "kinds.vpm"
"""
KINDS = """\
group verb = verb.word, particle = word
gold verb = verb.word, word = word
rule stressed
  match __ $ STRESS
rule any_verb
  match V
  emit word
tally any_verb
feature share = 1 / frequency(any_verb, verb.word)
report mood = mood, common = frequency(any_verb, verb.word) > 2
"""
FEW = [
    "(S (V give) (P up) (STRESS so))",
    "(S (V Give) (P up) (STRESS so) (T late))",
    "(S (V give) (P up))",
    "(S (V sit) (P on))",
    "(S (V set) (P off) (STRESS so))",
]


def write_pack(folder, verdict=""):
    (folder / "pack.vpm").write_text(PACK)
    (folder / "kinds.vpm").write_text(KINDS + verdict)
    return folder


def test_a_type_gathers_its_accepted_tokens(tmp_path):
    rows = vpematch.Corpus("".join(FEW), jobs=1).run(write_pack(tmp_path)).types()
    assert [list(row.values()) for row in rows] == [
        ["give", "up", ["early", "late"], True, 2, None, "Give up so late"],
        ["set", "off", ["early"], False, 1, None, "set off so"],
    ]


def test_a_types_verdict_reads_counts(tmp_path):
    pack = write_pack(tmp_path, "verdict count - stressed == 1\n")
    rows = vpematch.Corpus("".join(FEW), jobs=1).run(pack).types()
    assert [(row["verb"], row["count"]) for row in rows] == [("give", 2), ("sit", 1)]


def test_types_are_scored_against_those_that_the_gold_names(tmp_path):
    (tmp_path / "a.mrg").write_text("\n".join([*FEW, "(S (V log) (X in))"]))
    rows = "a,1,2,up,give\na,4,2,on,sit\na,6,2,in,log\n"
    (tmp_path / "gold.csv").write_text("file,sentence,token,word,verb\n" + rows)
    corpus = vpematch.Corpus(tmp_path / "a.mrg", jobs=1)
    types = corpus.score(write_pack(tmp_path), tmp_path / "gold.csv").stages[1]
    assert (types.gold, types.unreachable, types.final.accepted, types.final.right) == (3, 1, 2, 1)
    with (tmp_path / "gold.csv").open("a") as gold:
        gold.write("a,5,2,off,\n")
    assert corpus.score(tmp_path, tmp_path / "gold.csv").stages[1].final.precision == 1


def test_a_fitted_lexicon_is_the_same_in_any_order_and_split(tmp_path):
    chance, lines, gold = random.Random(0), [], "file,sentence,token,word,verb\n"
    for number in range(1, 1501):
        verb = chance.randrange(150)
        is_right = verb % 3 == 0
        stress = " (STRESS so)" * (chance.random() < (0.8 if is_right else 0.1))
        lines.append(f"(S (V v{verb}) (P up){stress} (T t{chance.randrange(9)}))\n")
        gold += f"a,{number},2,up,v{verb}\n" * is_right
    (tmp_path / "a.mrg").write_text("".join(lines))
    (tmp_path / "gold.csv").write_text(gold)
    corpus = vpematch.Corpus(tmp_path / "a.mrg", jobs=1)
    model = corpus.fit(write_pack(tmp_path), tmp_path / "gold.csv").model
    whole = corpus.run(tmp_path, model=model).types()
    assert "then kinds" in model.stages
    assert sum(int(row["verb"][1:]) % 3 == 0 for row in whole) > 0.9 * max(len(whole), 50)
    assert len(corpus.run(tmp_path, model=model, threshold=0).types()) == 150
    for parts in (2, 7):
        chance.shuffle(lines)
        shards = ["".join(lines[start::parts]) for start in range(parts)]
        assert vpematch.Corpus(shards, jobs=1).run(tmp_path, model=model).types() == whole


def test_a_second_group_stage_is_refused(tmp_path):
    (write_pack(tmp_path) / "more.vpm").write_text(KINDS)
    (tmp_path / "pack.vpm").write_text(PACK + 'then "more.vpm"\n')
    with pytest.raises(PatternError, match="one `group` stage"):
        vpematch.Corpus(FEW[0]).run(tmp_path)
