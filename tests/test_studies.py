"""From a pattern to a table: further fields, conditions, columns, samples and counts per text."""

import csv
import io
import json
from collections import Counter
from pathlib import Path

import pytest

import vpematch
from vpematch import Corpus, VpematchError
from vpematch.readers.brackets import reader as brackets

THORN = Path(__file__).parent / "faults/historical/thorn.psd"
GAVE = "(S (NP (PRP I)) (VP (VBD gave) (NP (PRP her)) (NP (DT the) (JJ old) (NN book))))"
SLEPT = "(S (NP (NNS Cats)) (VP (VBD slept)))"
RULES = """
rule clause
  match S
rule object
  match NP > VP
  emit size = width
measure objects_per_1000 = 1000 * object / words, per_clause = object / clause
measure doubled = 2 * per_clause
"""


@pytest.fixture
def texts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("c").mkdir()
    for name, text in {"a": f"{GAVE}\n{SLEPT}\n", "b": "", "c": f"{SLEPT}\n(())\n"}.items():
        Path(f"c/{name}.mrg").write_text(text)
    Path("rules.vpm").write_text(RULES)
    return Corpus("c", tell=lambda note: None)


def rows_of(text):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter="\t"))


def test_a_condition_makes_a_pattern_try_its_other_ways():
    found = Corpus(GAVE).search("VP < NP=o").emit("size = o.width").where("size > 1")
    assert [(match.captures["o"].text, match.size) for match in found] == [("the old book", 3)]
    assert found.count() == 1
    assert found.count_by("size + 1") == {"4": 1}


def test_fields_and_conditions_in_the_command(run, texts):
    asked = ["--emit", "verb = v.lemma, v.tag", "--where", "width > 1", "--where", 'verb != "x"']
    assert run("c", "-e", "VP < VBD=v", *asked).stdout.endswith("book**\tverb=give v.tag=VBD\n")
    done = run("c", "--patterns", "rules.vpm", "--where", "size > 1", "--count")
    assert done.stdout == "clause\t0\nobject\t1\n"


def test_a_packs_fields_can_be_tested_and_added_to():
    results = Corpus.sample().run("vpe")
    wanted = [m.token for m in results if m.antecedent and m.antecedent["sentence"] < m.sentence]
    earlier = results.emit("gap = sentence - antecedent.sentence").where("antecedent", "gap > 0")
    assert [match.token for match in earlier] == wanted != []
    assert earlier.count() == len(wanted) == earlier.per().matches
    assert results.count_by("pack") == {"vpe": len(results)}
    with pytest.raises(VpematchError, match=r"such as antecedent\.text"):
        results.columns("antecedent")
    [site] = results.emit("next = this[1].word").why(1, "kitchen")
    assert site.next == "too" and "next=too" in site.grounds()


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda r: r.where("word"), "needs truth here"),
        (lambda r: r.emit("a = word", "a = tag"), "two values are called `a`"),
        (lambda r: r.emit("a = nothing"), "nothing"),
        (lambda r: r.columns("txet"), "no column txet; there are file"),
        (lambda r: r.columns("text").render("trees"), "cannot be written as trees"),
        (lambda r: r.per("word"), "is about a match"),
        (lambda r: r.per("v.file"), "is about a match"),
        (lambda r: r.emit('kind = "a"').per("kind"), "is about a match"),
        (lambda r: r.per('rule == "pattern"'), "is about a match"),
        (lambda r: r.random(0), "whole number"),
    ],
)
def test_mistakes(ask, message):
    with pytest.raises(VpematchError, match=message):
        ask(Corpus(GAVE).search("VP < VBD=v"))


def test_chosen_columns_in_each_format():
    results = (
        Corpus(GAVE).search("VP < VBD=v ?< NN=p").columns("v.text", "sentence", "p.text", "v.lemma")
    )
    assert results.table() == {
        "v.text": ["gave"],
        "sentence": [1],
        "p.text": [None],
        "v.lemma": ["give"],
    }
    assert results.render("tsv") == "v.text\tsentence\tp.text\tv.lemma\ngave\t1\t\tgive\n"
    assert results.render("text") == "gave\t1\t\tgive\n"
    assert json.loads(results.render("jsonl")) == {k: v[0] for k, v in results.table().items()}
    assert "<td>gave</td><td>1</td><td></td><td>give</td>" in results.render("html")


def test_names_of_columns_in_the_command(run, texts):
    chosen = run("c", "-e", "PRP", "--columns", 'if(word == ",", 1, 2), word == "(,", text,')
    assert chosen.stdout == "2\tfalse\tI\n2\tfalse\ther\n"
    counted = run("c", "-e", "PRP", "--emit", "count = 7", "--count-by", "count", "--to", "csv")
    assert counted.stdout == "emit_count,count\n7,2\n"


def test_tsv_is_exact_and_csv_says_when_it_is_not(run):
    exact = run(THORN, "-e", "N|D", "--to", "tsv", "--columns", "text")
    assert (exact.stdout, exact.stderr) == ("text\n+te\ncatte\n+tat\n", "")
    guarded = run(THORN, "-e", "N|D", "--to", "csv", "--columns", "text")
    assert "'+te" in guarded.stdout and "2 cells changed" in guarded.stderr
    assert "--to tsv" in run(THORN, "-e", "N|D", "--to", "csv", "--count-by", "word").stderr
    assert run(THORN, "-e", "N", "--to", "csv", "--columns", "text").stderr == ""


def test_tsv_holds_tabs_quotes_and_line_ends(tmp_path):
    path = tmp_path / 'a\t"b\r\n.mrg'
    path.write_text('(S (X ") (X =\x1b) (X "a"))')
    results = Corpus(path).search("X")
    header, *rows = rows_of(results.render("tsv"))
    table = results.table()
    assert rows == [
        ["" if own is None else str(own) for own in row]
        for row in zip(*table.values(), strict=True)
    ]
    assert header == list(table) and rows[0][0] == str(path)


@pytest.mark.parametrize("summary", [[], ["--count-by", "word"]])
def test_a_terminal_is_shown_control_characters(on_terminal, tmp_path, summary):
    (tmp_path / "a.mrg").write_text("(S (X a\x1bb))")
    assert "a\\u001bb" in on_terminal(tmp_path, "-e", "X", "--to", "tsv", *summary)


def test_a_sample_is_even_and_in_order():
    results = Corpus([Corpus(GAVE), Corpus(GAVE)]).search("NP").emit("one = 1")
    samples = [[(m.node) for m in results.random(2, seed)] for seed in range(150)]
    assert {len(sample) for sample in samples} == {2}
    drawn = Counter(node for sample in samples for node in sample)
    assert len(drawn) == 3 and all(70 < count < 130 for count in drawn.values())
    with pytest.warns(UserWarning, match="only 6"):
        assert len(results.random(7)) == 6


def test_a_sample_does_not_depend_on_cuts_or_jobs(tmp_path, monkeypatch):
    (tmp_path / "a.mrg").write_text(f"{GAVE}\n{SLEPT}\n" * 300)

    def drawn(**options):
        results = Corpus(tmp_path, **options).run(RULES).where("width > 1").random(20, seed=3)
        assert results.count() == results.per("file").matches == 20
        return [(match.sentence, match.node) for match in results]

    whole = drawn(jobs=1, cache=False)
    assert whole == sorted(set(whole))
    monkeypatch.setitem(vars(brackets.READER), "shard_chars", 5_000)
    assert drawn(jobs=2, cache=False) == drawn(keep=False) == drawn(keep=False) == whole


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_sample_of_a_file_that_is_named_twice(tmp_path, monkeypatch, jobs):
    (path := tmp_path / "a.mrg").write_text(f"{GAVE}\n{SLEPT}\n" * 100)
    monkeypatch.setitem(vars(brackets.READER), "shard_chars", 5_000)
    for corpus in Corpus([path, path], jobs=jobs, keep=False), Corpus([Corpus(path), path]):
        sample = corpus.run("rule np\n match NP\nrule late\n match NP ,,1 VP", rule="np").random(21)
        # `late` looks into the sentence before, which the count of the matches did not.
        assert len(sample) == len(sample.emit("late")) == 21


def test_a_sample_is_the_same_with_phrases_and_without(tmp_path):
    path = tmp_path / "a.conllu"
    words = [("I", "PRP", 2), ("saw", "VBD", 0), ("big", "JJ", 4), ("cats", "NNS", 2)]
    rows = (f"{n}\t{w}\t_\t_\t{tag}\t_\t{h}\tdep\t_\t_\n" for n, (w, tag, h) in enumerate(words, 1))
    path.write_text(("".join(rows) + "\n") * 20)

    def drawn(keep):
        results = Corpus(path, cache=False, keep=keep).search("VBD|NNS -[]-> __=d", all_ways=True)
        sample = results.where("d.token > 1").emit("d.word").random(9)
        return sample.render(), sample.per("root.width"), sample.count_by("d.parent.label")

    assert drawn(keep=False) == drawn(keep=True)
    assert len(drawn(keep=False)[0].splitlines()) == 9


def test_a_sample_of_a_pack_and_of_a_pipe(run):
    results = Corpus.sample().run("vpc")
    everything, sample = [str(match) for match in results], [str(m) for m in results.random(3)]
    assert [line for line in everything if line in sample] == sample and len(sample) == 3
    done = run("-e", "NP", "--random", 2, "--seed", 1, "--to", "source", input=f"{SLEPT}\n" * 9)
    assert done.stdout == f"{SLEPT}\n" * 2


def test_counts_per_file_have_zeros_and_measures(run, texts):
    assert rows_of(run("c", "--patterns", "rules.vpm", "--per", "file", "--to", "tsv").stdout) == [
        [
            "file",
            "sentences",
            "words",
            "clause",
            "object",
            "objects_per_1000",
            "per_clause",
            "doubled",
        ],
        ["c/a.mrg", "2", "8", "2", "2", "250", "1", "2"],
        ["c/b.mrg", "0", "0", "0", "0", "", "", ""],
        ["c/c.mrg", "1", "2", "1", "0", "0", "0", "0"],
    ]
    assert texts.run("rules.vpm").per("file").total["objects_per_1000"] == 200
    nothing = run("c", "-e", "S < S", "--per", "file", "--columns", "pattern,words")
    assert (nothing.stdout, nothing.returncode) == ("0\t8\n0\t0\n0\t2\n", 1)


def test_counts_per_kind_of_sentence(texts):
    table = texts.run(RULES, rule="object").per("root.width > 2")
    assert [list(row.values()) for row in table] == [
        ["true", 1, 6, 2, 333.333333],
        ["false", 2, 4, 0, 0],
    ]


def test_a_rules_name_wins_over_a_size(texts):
    row = texts.run("rule words\n match VBD\nmeasure twice = 2 * words").per().total
    assert row == {"sentences": 3, "corpus_words": 10, "words": 3, "twice": 6}


@pytest.mark.parametrize("measure", ["width", "clause > 1", "_helper", "later", '"text"'])
def test_a_measure_is_a_number_made_from_counts(measure):
    with pytest.raises(VpematchError, match=":5"):
        vpematch.load(f"rule clause\n match S\nrule _helper\n match NP\nmeasure m = {measure}")


def test_measure_is_still_a_name_and_a_label():
    rules = "rule measure\n match S <{ /x/ measure } | < measure\nrule b\n match S\n where measure"
    assert Corpus("(S (x a) (measure b))").run(rules).counts() == {"measure": 1, "b": 1}


def test_a_rule_can_be_tested_on_a_capture():
    rules = """
    rule pronoun
      match NP < PRP
    rule head
      match NP < NN
    rule object
      match VP < NP=o ?< NN=p
      where not pronoun(o)
      emit before = o.previous.pronoun, absent = p.pronoun, noun = %head(o)
    """
    results = Corpus(GAVE).run(rules, rule="object")
    [match] = results
    assert (match.captures["o"].text, match.before, match.absent) == ("the old book", True, None)
    assert results.count_by("noun", "o.%head", "o.pronoun") == {("true", "true", "false"): 1}


def test_sizes_agree_with_corpussearch(data):
    folder = data / "icepahc"
    table = (
        Corpus(folder / "trees", meta=folder / "texts.tsv").search("ID").per("file", "meta.year")
    )
    _, *wanted = rows_of((folder / "counts.tsv").read_text())
    assert [
        [Path(row["file"]).name, row["meta.year"], row["sentences"], row["words"]] for row in table
    ] == [[name, name[:4], int(sentences), int(words)] for name, sentences, _, words in wanted]
