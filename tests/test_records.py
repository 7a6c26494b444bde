"""Records and subtitles, as people's programs save them."""

import csv
import gzip
import io
import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conftest import needs
from reading import matches

from vpematch import Corpus, VpematchError, load
from vpematch.readers import source
from vpematch.readers.base import ReadOptions
from vpematch.readers.records import tables
from vpematch.stream.inputs import list_inputs

FAULTS = Path(__file__).parent / "faults/text"
TEXTS = {"17": 'Ann said, "I can".\r\nBo; Cy will.', "18": "", "19": " We must go"}
MODALS = [("17", 13, "can", "x"), ("17", 27, "will", "x"), ("19", 4, "must", "z")]


@pytest.fixture(autouse=True)
def spacy_model():
    needs("en_core_web_sm", "text")


def table(header=("id", "text", "label"), before=(), after=(), **dialect):
    rows = [[*before, *row, *after] for row in zip(TEXTS, TEXTS.values(), "xyz", strict=True)]
    csv.writer(file := io.StringIO(), **dialect).writerows([header, *rows])
    return file.getvalue()


def json_lines(make):
    rows = map(make, map(int, TEXTS), TEXTS.values(), "xyz")
    return "".join(json.dumps(row) + "\n" for row in rows)


def saved(folder, name, text):
    content = text.encode()
    (folder / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    return folder / name


def given_back(shard, edits):
    [text] = source.given_back(shard, edits)
    return text


def modals(corpus, label="meta.label"):
    results = corpus.search("MD")
    labels = dict(results.count_by("document", label).keys())
    return [(m.document, m.start_char, m.text, labels[m.document]) for m in results]


def test_ellipses_are_found_in_their_records(run):
    files = FAULTS / "rows.csv", FAULTS / "rows.jsonl"
    sites = matches(run(*files, "--patterns", "vpe", "--to", "jsonl", "--jobs", 1))
    found = [(site["document"], site["text"]) for site in sites]
    assert found == [("17", "does"), ("19", "do"), ("17", "do"), ("18", "can")]
    [site] = Corpus(FAULTS / "chatlog.txt", format="lines").run("vpe")
    assert (site.document, site.text) == ("2", "have")


def test_files_are_given_back_whole_and_apart_even_without_sentences(tmp_path):
    texts = {
        "a.csv": "\ufeffid,text\r\n",
        "b.csv": "text\nGo",
        "c.csv": "text\n",
        "d.vtt": "WEBVTT\n",
    }
    paths = [saved(tmp_path, *file) for file in texts.items()]
    pack = load("rule r\n match Stop\n emit resolved = text\n")
    for _pass in ("parsed", "cached"):
        written = pack(Corpus(paths, jobs=1, tell=[].append)).render("resolved")
        assert written == "".join(texts.values()).replace("Go", "Go\n")
    prose = ["Go", " \n", ""]
    assert [results.render("resolved") for results in pack.pipe(prose)] == prose


FILES = {
    "plain.csv": table(),
    "marked.CSV": "\ufeff" + table(("ID", " Text", "Label"), delimiter=";"),
    "titled.csv": "Survey of 2020,,\n\n" + table(quoting=csv.QUOTE_ALL) + ",,\n\n",
    "indexed.csv.gz": table(("", "id", "text", "label", ""), before=[0], after=[""]),
    "tabs.tsv": table(delimiter="\t", lineterminator="\r"),
    "no-extension": table(),
    "plain.jsonl": json_lines(lambda i, t, k: {"id": i, "text": t or None, "label": k}),
    "lines.json.gz": "\n"
    + json_lines(lambda i, t, k: {"Label": k, "of": [{}], "ID": i, "Text": t}),
}


@pytest.mark.parametrize("name", FILES)
def test_every_way_of_saving_gives_the_same_records_and_gives_them_back(tmp_path, name):
    corpus = Corpus(saved(tmp_path, name, FILES[name]))
    assert modals(corpus) == MODALS
    [shard] = corpus.stream.shards()
    assert given_back(shard, []) == FILES[name]
    added = 'Ann\t, "é";\n'
    edited = given_back(shard, [(0, 0, 3, added), (shard.tree_count - 1, 1, 3, added)])
    shifted = [(d, at + len(added) - (3 if d == "17" else 2), *rest) for d, at, *rest in MODALS]
    assert modals(Corpus(saved(tmp_path, name, edited))) == shifted


def test_columns_are_named_by_options_and_nested_values_by_dots(tmp_path, run):
    text = json_lines(lambda i, t, k: {"n": i, "text": "No.", "post": {"body": t, "tag": k}})
    path = saved(tmp_path, "a.jsonl", text)
    assert modals(Corpus(path, text_column="post.body", id_column="n"), "meta.post.tag") == MODALS
    columns = "--text-column", "post.body", "--id-column", "n"
    assert run(path, *columns, "-e", "MD", "--count-by", "document").stdout == "17\t2\n19\t1\n"
    assert Corpus(path).size()["words"] == 6


def test_texts_that_are_hardly_texts(tmp_path):
    rows = [12, None, float("nan"), "\0\ud83d I can", "\ufeffI may"]
    lines = (json.dumps({"id": 10**20 + n, "text": own}) for n, own in enumerate(rows))
    corpus = Corpus(saved(tmp_path, "a.jsonl", "\n".join(lines)))
    assert [words[-1:] for _, _, words in corpus.sentences()] == [["12"], [], [], ["can"], ["may"]]
    found = [(match.document[-2:], match.start_char) for match in corpus.search("can|may")]
    assert found == [("03", 5), ("04", 3)]


@pytest.mark.parametrize(
    ("name", "text", "wanted"),
    [
        ("one.csv", 'text\nYes, I can\n""\n"No," I may\n', [("1", 7), ("3", 8)]),
        ("gaps.csv", "text,label\nI can,a\n,\n\nI may,b\n", [("1", 2), ("3", 2)]),
        (
            "ids.csv",
            "id,text\n007,I can\n1e5,I can\n1e5,😀 I may",
            [("007", 2), ("1e5", 2), ("1e5", 4)],
        ),
        ("spaced.csv", 'id, text\na, "Yes, I can"\nb, I may\n', [("a", 7), ("b", 2)]),
        (
            "raw.tsv",
            'id\ttext\na\t"Yes I can\nb\tI may"\nc\t"No" I may',
            [*zip("abc", (7, 2, 7), strict=True)],
        ),
        ("short.csv", "text,id\nI can\nI may,b\ntext,id\nI can,\n", [("1", 2), ("b", 2), ("3", 2)]),
    ],
)
def test_tables_as_they_are_typed(tmp_path, name, text, wanted):
    found = Corpus(saved(tmp_path, name, text)).search("can|may")
    assert [(match.document, match.start_char) for match in found] == wanted


@pytest.mark.parametrize(
    ("name", "bad", "message"),
    [
        ("a.csv", "2,Yes, I will", "too many cells"),
        ("a.csv", '2,"Yes" I will', "must end with one"),
        ("a.csv", '2,"Yes I will', "nothing closes it"),
        ("a.csv", "I will", "stops before 'text'"),
        ("a.jsonl", '{"text": "I will', "whole JSON object"),
        ("a.jsonl", "[" * 5000, "whole JSON object"),
        ("a.jsonl", '{"body": "I will"}', "--text-column .'body'"),
        ("a.jsonl", '{"text": ["I will"]}', "holds a list"),
    ],
)
def test_a_bad_row_is_named_or_skipped_with_its_number_kept(tmp_path, name, bad, message):
    around = 'n,text\n1,"I\ncan"\n%s\n3,I may\n'
    around = around if name == "a.csv" else '\n\n{"text": "I can"}\n%s\n{"text": "I may"}'
    path, notes = saved(tmp_path, name, around % bad), []
    with pytest.raises(VpematchError, match=f"{name}:4: .*{message}"):
        Corpus(path).size()
    found = Corpus(path, skip_bad=True, tell=notes.append).search("can|may|will")
    assert [match.document for match in found] == ["1", "3"]
    assert notes == [f"bad rows skipped in {path}: 1"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,type,body\n1,text,I can\n", {}, r"--text-column \('id', 'type', 'body'\)"),
        ("id,text\n1,I can\n", {"id_column": "key"}, "no column is called 'key'"),
        ("text,text\nI can,I may\n", {}, "two columns"),
        ("file,sentence,token,text\na,1,2,I can\n", {}, "results or of gold"),
    ],
)
def test_a_table_without_one_column_of_text_is_refused(tmp_path, text, options, message):
    with pytest.raises(VpematchError, match=message):
        Corpus(saved(tmp_path, "a.csv", text), **options).size()


@pytest.mark.parametrize("separator", ",\t")
def test_records_are_the_same_however_the_file_is_cut(tmp_path, monkeypatch, separator):
    rng = random.Random(3)
    pieces = ["I can", '"', "\n", "\r\n", ",", "\n\n", "you go", ";"]
    texts = [" ".join(rng.choices(pieces, k=rng.randrange(6))) for _ in range(40)]
    rows = [("text", "n"), *((text, n) for n, text in enumerate(texts, 1))]
    csv.writer(file := io.StringIO(), delimiter=separator).writerows(rows)
    path = saved(tmp_path, "a.csv", file.getvalue())
    monkeypatch.setattr(tables, "READER", replace(tables.READER, shard_chars=50))
    corpus = Corpus(path, jobs=1)
    found = [(int(match.document), match.start_char) for match in corpus.search("can")]
    places = ((n, at) for n, text in enumerate(texts, 1) for at in range(len(text)))
    assert found == [(n, at) for n, at in places if texts[n - 1].startswith("can", at)]
    assert len(shards := corpus.stream.shards(lead=2)) > 5
    assert "".join(given_back(shard, []) for shard in shards) == file.getvalue()
    pairs = corpus.search("can ,,3 can=other", all_ways=True)
    assert list(pairs.count_by("meta.n == other.document")) == ["true"]


def test_reparsing_writes_each_heading_once():
    written = Corpus(FAULTS / "newdoc.conllu", reparse=True).search("PRP").render("conllu")
    assert written.count("# newdoc") == 2


def test_reparsed_text_can_be_given_as_it_stands():
    tree = "(S (NP (PRP I)) (VP (MD can)))\n"
    assert Corpus(tree, reparse=True).search("can").render("source") == tree


def test_prose_is_given_back_with_its_byte_order_mark(tmp_path):
    [shard] = Corpus(saved(tmp_path, "a.txt", "\ufeffI can.\r\n")).stream.shards()
    assert given_back(shard, [(0, 2, 5, "may")]) == "\ufeffI may.\r\n"


def test_long_other_columns_make_no_more_shards(tmp_path):
    row = json.dumps({"text": "Go.", "vector": "0" * 20_000}) + "\n"
    assert len(Corpus(saved(tmp_path, "a.jsonl", row * 30)).stream.shards()) == 1


def test_lines_are_numbered_with_the_blank_ones(tmp_path):
    corpus = Corpus(saved(tmp_path, "a.txt", "I can\r\n\r\nand you may"), format="lines")
    assert [(m.document, m.start_char) for m in corpus.search("can|may")] == [("1", 2), ("3", 8)]


def test_a_saved_parse_keeps_ids_documents_and_metadata(tmp_path):
    corpus = Corpus(saved(tmp_path, "a.csv", table()))
    [path] = corpus.parse(tmp_path / "parsed")
    assert modals(Corpus(path)) == MODALS
    assert modals(Corpus.from_text(corpus.search("MD").render("conllu"))) == MODALS
    assert [m.sentence for m in Corpus(path).search("MD")] == [
        m.sentence for m in corpus.search("MD")
    ]


def test_gold_names_a_record_and_an_offset_in_it(tmp_path):
    gold = saved(tmp_path, "gold.csv", "file,document,start_char\na,17,27\na,19,4\n")
    corpus, pack = Corpus(saved(tmp_path, "a.csv", table())), "rule m\n match MD\ncandidates m\n"
    line = corpus.score(pack, gold).stages[0].final
    assert (line.precision, line.recall) == (pytest.approx(2 / 3), 1)


GOLD = "token\tsentence\tfile\ttext\n1\t1\ta\tI can\n"
PROSE = "She said that the dog would sleep in the kitchen, and so it did."


@pytest.mark.parametrize(
    ("files", "chosen"),
    [
        ({"a.csv": table(), "b.jsonl": FILES["plain.jsonl"], "notes.txt": PROSE}, "a.csv b.jsonl"),
        ({"a.csv": table(), "gold.tsv": GOLD, "speakers.csv": "id,age\n1,20\n"}, "a.csv"),
        ({"a.csv": table(), "hits.csv": table(), "metadata.csv": table()}, "a.csv"),
        ({"a.csv": table(), "b.csv": table(), "codebook.txt": PROSE}, "a.csv b.csv"),
        ({"a.csv": table(), "b.tsv": FILES["tabs.tsv"], "c.mrg": "(S (V Go))"}, "c.mrg"),
        ({"a.csv": table(), "vocab.json": json.dumps(dict.fromkeys(range(999), 1))}, "a.csv"),
        ({"a.txt": PROSE, "quotes.csv": table()}, "a.txt"),
        ({"a.txt": PROSE, "b.srt": "1\n00:00:01,000 --> 00:00:02,000\nGo.\n"}, "a.txt b.srt"),
    ],
)
def test_which_files_of_a_folder_are_records(tmp_path, files, chosen):
    for name, text in files.items():
        saved(tmp_path, name, text)
    listing = list_inputs([str(tmp_path)], ReadOptions(), {})
    assert [Path(source.name).name for source in listing.sources] == chosen.split()
    assert listing.notes.total() == len(files) - len(listing.sources)


SRT = """1
00:00:01,000 --> 00:00:02,000
{\\an8}<i>Tom &amp; I
would like</i>

2
00:00:02,100 --> 00:00:03,000
to be <b>do</b>ne

3
00:00:04,000 --> 00:00:05,000
- 42
- We can.
"""
VTT = """WEBVTT - a film
Language: en

NOTE This is
not said.

first cue
00:01.000 --> 00:02.000 align:start
<v Ann>Tom &#38; I<00:01.500> would like

00:02.100 --> 00:03.000
<v Ann><c.loud>to be done</c>

00:04.000 --> 00:05.000
<v Bo>42</v> <v Ann>We can.
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("name", "text"), [("a.srt", SRT), ("a.vtt", VTT), ("a.txt", SRT)])
def test_subtitles_are_running_text(tmp_path, name, text, line_end):
    text = text.replace("\n", line_end)
    corpus = Corpus(saved(tmp_path, name, text))
    said = [" ".join(words) for _, _, words in corpus.sentences()]
    assert said == ["Tom & I would like to be done", "42", "We can ."]
    [like], [to] = corpus.search("like"), corpus.search("to")
    assert text[like.start_char : like.end_char] == "like"
    edited = given_back(corpus.stream.shards()[0], [(0, like.start_char, to.end_char, "want")])
    assert (edited.count("-->"), edited.count("want"), edited.count("like")) == (3, 1, 0)


def test_subtitles_break_lines_in_many_ways(tmp_path):
    text = "1\n00:00:01,000 --> 00:00:02,000\n{i}We{/i}<br>can<BR/>all\\Ngo\n"
    [(_, _, words)] = Corpus(saved(tmp_path, "a.srt", text)).sentences()
    assert words == ["We", "can", "all", "go"]


def test_rolling_captions_are_read_once(tmp_path):
    cues = [" \nwe<00:00:00.500><c> can</c>", "we can\n ", "we can\ngo", "go\n ", "go\ngo"]
    text = "WEBVTT\n" + "".join(f"\n00:00:01.000 --> 00:00:02.000\n{cue}\n" for cue in cues)
    corpus = Corpus(saved(tmp_path, "a.vtt", text))
    assert [word for *_, words in corpus.sentences() for word in words] == ["we", "can", "go", "go"]
    assert corpus.search("go")[0].start_char == text.index("go")


def test_a_raw_tab_in_json_can_be_edited(tmp_path):
    [shard] = Corpus(saved(tmp_path, "a.jsonl", '{"text": "I\tcan"}')).stream.shards()
    assert given_back(shard, [(0, 2, 5, "may")]) == '{"text": "I\\tmay"}'


def test_tagged_sentences_are_no_paths(tmp_path):
    sentences = [[(".", ".")], [("We", "PPSS"), ("can", "MD"), ("go", None)]]
    assert Corpus(iter(sentences)).search("MD").table("sentence", "token") == {
        "sentence": [2],
        "token": [2],
    }
    paths = tuple(str(saved(tmp_path, name, "(S (V Go))")) for name in ("a.mrg", "b.mrg"))
    assert Corpus([paths]).size()["files"] == 2


def test_texts_in_memory_are_records():
    texts = ["He sold cars.", None, np.nan, 7, "She did too."]
    [site] = Corpus.from_texts(iter(texts), np.arange(10, 15)).run("vpe")
    assert (site.document, site.start_char, site.neighbours()) == ("14", 4, {5: "She did too ."})
    assert (site.antecedent or site.to_dict())["sentence"] == 5
    assert Corpus.from_texts(np.array(texts, object)).search("did").table()["document"] == ["5"]
    assert Corpus.from_texts([]).size()["sentences"] == 0


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Corpus.from_texts("I can."), "not in a str"),
        (lambda: Corpus.from_texts(["I can.", ["I may"]]), "text 2 must be a string"),
        (lambda: Corpus.from_texts(["I can.", "I may"], ["a"]), "only 1 ids"),
        (lambda: Corpus(np.array([np.nan, "Yes"], object)), "from_texts"),
        (lambda: Corpus(["I can, and you?"]), "from_texts"),
        (lambda: Corpus("my trees.mrg"), "No such file"),
    ],
)
def test_prose_in_the_wrong_place_gets_a_message(make, message):
    with pytest.raises(VpematchError, match=message):
        make()
