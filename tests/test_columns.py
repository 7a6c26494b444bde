"""Files with a word on each line, and the layouts of tagged text."""

from dataclasses import replace

import pytest
from made_up import sentences_of
from reading import read, resaved, trees, words

from vpematch import Corpus
from vpematch.errors import InputError
from vpematch.readers.formats import reader_for
from vpematch.stream import decoding, parts
from vpematch.stream.shards import ShardStream

SENTENCES = [
    [("She", "PRP", "she"), ("rowed", "VBD", "row"), (".", ".", ".")],
    [("Owls", "NNS", "owl"), ("can", "MD", "can"), ("hunt", "VB", "hunt"), ("!", ".", "!")],
]
TREES = ["(S (PRP She) (VBD rowed) (. .))", "(S (NNS Owls) (MD can) (VB hunt) (. !))"]


def laid_out(row, before="", after="\n", header="", times=1):
    return header + "".join(
        before.format(s=s)
        + "".join(
            row.format(w=w, t=t, l=lemma, n=n, s=s) + "\n" for n, (w, t, lemma) in enumerate(own, 1)
        )
        + after
        for s, own in enumerate(SENTENCES * times, 1)
    )


LAYOUTS = {
    "tabs": {"row": "{w}\t{t}"},
    "spaces": {"row": "{w} {t}"},
    "aligned": {"row": "{w:<12}{t:<6}{l}"},
    "two tabs": {"row": "{w}\t\t{t}"},
    "tag first": {"row": "{t}\t{w}"},
    "lemma last": {"row": "{w}\t{t}\t{l}", "after": ""},
    "lemma with a letter": {"row": "{w}\t{t}\t{l}-x"},
    "probabilities": {"row": "{w} {l} {t} 1"},
    "lemma between": {"row": "{w}\t{l}\t{t}"},
    "lemma first": {"row": "{l}\t{w}\t{t}"},
    "row names, as R writes them": {"row": "{n}\t{w}\t{t}", "header": "word\ttag\n"},
    "header with an unknown name": {"row": "{w}\t{t}", "header": "Wort\tWortart\n"},
    "numbered": {"row": "{n}\t{w}\t{t}"},
    "numbered, no gaps": {"row": "{n}\t{w}\t{l}\t{t}", "after": ""},
    "identifiers": {"row": "doc1\t{s}\t{n}\t{w}\t{t}", "after": ""},
    "blank columns": {"row": "{n}\t{w}\t_\t{t}\t_"},
    "two tags": {"row": "{w}\tNOUN\t{t}"},
    "comments": {"row": "{w}\t{t}", "before": "# sent_id = {s}\n"},
    "TnT's comments": {"row": "{w}\t\t{t}", "before": "%% sentence {s}\n"},
    "header": {"row": "{w}\t{t}", "header": "word\tpos\n"},
    "header, no gaps": {
        "row": "{s}\t{l}\t{w}\t{t}",
        "header": "sent\tlemma\ttoken\ttag\n",
        "after": "",
    },
    "quoted": {"row": '"{w}"\t"{t}"', "header": '"Word"\t"Tag"\n'},
    "vertical": {
        "row": "{w}\t{t}\t{l}\n<g/>",
        "before": '<s n="{s}">\n',
        "after": "</s>\n",
        "header": '<text id="a">\n',
    },
    "slashes": {"row": "{w}/{t}"},
    "underscores, no gaps": {"row": "{w}_{t}", "after": ""},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_trees(layout):
    text = laid_out(**LAYOUTS[layout])
    for saved in [text, *resaved(text)]:
        assert trees(read(saved)) == TREES
    if "{l}" in LAYOUTS[layout]["row"]:
        assert read(text).word_table.lemma.tolist()[:2] == ["she", "row"]


ONTONOTES = """#begin document (a/b); part 000
a/b  0  0  Otters  NNS  (TOP(S(NP*)  -  -  -  Ann_Lee  (ANIMAL)  (ARG0*)  (1)
a/b  0  1  (  -LRB-  (VP*  -  -  -  Ann_Lee  *  *  -
a/b  0  2  dive  VB  *)))  dive  01  1  Ann_Lee  *  (V*)  -

a/b  0  0  #  NN  (TOP(NP*))  -  -  -  -  *  -

#end document
"""
PARSES = ["(TOP (S (NP (NNS Otters)) (VP (-LRB- -LRB-) (VB dive))))", "(TOP (NP (NN #)))"]


@pytest.mark.parametrize("text", [ONTONOTES, ONTONOTES.replace("  ", "\t"), *resaved(ONTONOTES)])
def test_ontonotes(text):
    assert trees(read(text)) == PARSES


def test_conll_2005():
    text = "Otters * NNS (NP*) (S1(S(NP*) - (A0*)\ndive * VBP (VP*) (VP*))) dive (V*)\n"
    assert trees(read(text)) == ["(S1 (S (NP (NNS Otters)) (VP (VBP dive))))"]


@pytest.mark.parametrize(("old", "new"), [("*)))", "*))"), ("*)))", "*))))"), ("*)))", "x")])
def test_a_bad_parse_gives_its_line_or_is_skipped_in_place(old, new):
    text = ONTONOTES.replace(old, new)
    with pytest.raises(InputError, match="^in:4: "):
        read(text, "ontonotes")
    assert trees(read(text, "ontonotes", skip_bad=True)) == [None, PARSES[1]]


def test_a_bad_row_gives_its_line_or_is_skipped_in_place():
    text = laid_out("{w} {t}", times=2).replace("can MD", "can", 1)
    with pytest.raises(InputError, match="^in:6: each row"):
        read(text)
    assert trees(read(text, skip_bad=True)) == [TREES[0], None, *TREES]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("New York\tNNP\n#\t#\n#yolo\tHT\n<\tSYM\n", ["New York", "#", "#yolo", "<"]),
        ("<s>\nAT&amp;T\tNP\n&lt;\tSYM\n</s>\n", ["AT&T", "<"]),
        ("1\tCD\n2\tCD\ngo\tVB\n", ["1", "2", "go"]),
        ("Los\tel\tDA0MP0\ngatos\tgato\tNCMP000\n", ["Los", "gatos"]),
        ("Koty\tkot\tsubst:pl:nom\nśpią\tspać\tfin:pl:ter\n", ["Koty", "śpią"]),
        ("The at\ndog nn\nran vbd\n. .\n", ["The", "dog", "ran", "."]),
        ("她\tr\n会\tv\n。\tw\n" * 4, ["她", "会", "。"] * 4),
        ("Text\tNN\nsells\tVBZ\n", ["Text", "sells"]),
        ("die\tART\tdie\nkatze\tNN\tKatze\ndöst\tVVFIN\tdösen\n", ["die", "katze", "döst"]),
        ("1 CD B-NP\n2 CD I-NP\n", ["1", "2"]),
        ("B-LOC\tOslo\nO\tfreezes\n", ["Oslo", "freezes"]),
        ("#\thttp://a.b\n1\tOslo\tB-LOC\tO\n2\tfriert\tO\tO\n", ["Oslo", "friert"]),
        ("token\tner\nOslo\tB-LOC\nfreezes\tO\n", ["Oslo", "freezes"]),
        ("Speaker 1: Can/MD you/PRP\nSPK_2:\tI/PRP can/MD ;/:\n", ["Can", "you", "I", "can", ";"]),
        ("A.1:\nB.2: Yes/UH ./.\nA.3:", ["Yes", "."]),
        ("1\tShe/PRP can/MD\n2\tHe/PRP can/MD\n", ["She", "can", "He", "can"]),
        ("<Sentence id=1>\nShe_PRP can_MD\n</Sentence>\n", ["She", "can"]),
        ("<s> She/PRP can/MD </s>\n", ["She", "can"]),
        ("她/r 会/v 游泳/v 了/u 。/w\n", ["她", "会", "游泳", "了", "。"]),
    ],
)
def test_the_words_are_found(text, expected):
    assert words(read(text)) == expected


def test_closing_marks_stay_with_their_sentence():
    shard = read("Go\tVV\tgo\n!\tSENT\t!\n''\t''\t''\nZork\tNP\t<unknown>\n")
    assert trees(shard) == ["(S (VV Go) (SENT !) ('' ''))", "(S (NP Zork))"]
    assert shard.word_table.lemma.tolist() == ["go", "!", "''", ""]


def test_a_long_list_of_words_and_tags_is_no_corpus():
    with pytest.raises(InputError, match="table"):
        read("".join(f"word{'s' * n}\tNN\n" for n in range(70)))


@pytest.mark.parametrize("layout", [*LAYOUTS, "ontonotes"])
def test_a_file_reads_the_same_cut_up_or_beside_others(layout, tmp_path, monkeypatch):
    text = ONTONOTES * 120 if layout == "ontonotes" else laid_out(**LAYOUTS[layout], times=500)
    (tmp_path / "a").write_text(laid_out("{w}\t{l}\t{t}"))
    (tmp_path / "b").write_text(text)
    whole = [row[1:] for row in sentences_of(read(text))]

    def streamed():
        shards = ShardStream([tmp_path / "a", tmp_path / "b"], cache=False).shards()
        return len(shards), [row[1:] for shard in shards for row in sentences_of(shard)][2:]

    assert streamed()[1] == whole
    monkeypatch.setattr(parts, "reader_for", lambda n: replace(reader_for(n), shard_chars=5000))
    monkeypatch.setattr(decoding, "CHUNK_BYTES", 17_000)
    count, found = streamed()
    assert count > 3 and found == whole


DOCUMENTS = {
    "-DOCSTART- -X- O\n\n": ("{w} {t} O", ["1", "2", "3"]),
    "-DOCSTART- -X-\n": ("{w} {t}", ["1", "2", "3"]),
    "# newdoc id = d{d}\n": ("{w}\t{t}", ["d0", "d1", "d2"]),
    '<doc n="1">\n<text id="d{d}" genre="R&amp;B">\n': ("{w}\t{t}", ["d0", "d1", "d2"]),
    "#begin document (d{d}); part 000\n": ("a 0 {n} {w} {t} {{parse}}", ["d0", "d1", "d2"]),
}


def in_documents(heading, count):
    body = laid_out(DOCUMENTS[heading][0])
    for bit in ("(TOP*", "*", "*)", "(TOP*", "*", "*", "*)"):
        body = body.replace("{parse}", bit, 1)
    return "".join(heading.format(d=d) + body for d in range(count))


@pytest.mark.parametrize("heading", DOCUMENTS)
def test_nothing_reaches_across_the_line_that_opens_a_document(heading):
    text, names = in_documents(heading, 3), DOCUMENTS[heading][1]
    for saved in [text, *resaved(text)]:
        corpus = Corpus.from_text(saved)
        assert corpus.search("MD ,,1 VBD").table("document")["document"] == names
        assert corpus.search("VBD ,,1 MD").count() == 0
    if "genre" in heading:
        assert corpus.search("MD").count_by("meta.genre") == {"R&B": 3}


@pytest.mark.parametrize("heading", DOCUMENTS)
@pytest.mark.parametrize("to", ["source", "conllu"])
def test_documents_survive_being_written(heading, to):
    written = Corpus.from_text(in_documents(heading, 3)).search("MD").render(to)
    assert (
        list(Corpus.from_text(written).search("MD").count_by("document")) == DOCUMENTS[heading][1]
    )


@pytest.mark.parametrize("heading", DOCUMENTS)
def test_no_cut_parts_a_document_from_its_heading(heading, tmp_path, monkeypatch):
    (tmp_path / "a").write_text(in_documents(heading, 500))
    monkeypatch.setattr(parts, "reader_for", lambda n: replace(reader_for(n), shard_chars=2000))
    monkeypatch.setattr(decoding, "CHUNK_BYTES", 17_000)
    corpus = Corpus(tmp_path / "a", cache=False, jobs=1)
    assert list(corpus.search("MD").count_by("document").values()) == [1] * 500
    assert corpus.search("VBD ,,1 MD").count() == 0
