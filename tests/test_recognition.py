"""Only prose goes to a parser unasked. Everything else is read as what it is, or named."""

import random
from pathlib import Path

import pytest
from reading import resaved, words

from vpematch import Corpus
from vpematch.errors import InputError, VpematchError
from vpematch.readers.base import ReadOptions
from vpematch.readers.formats import format_by_content, kind_by_content, read_text
from vpematch.stream.inputs import list_inputs

FAULTS = Path(__file__).parent / "faults" / "formats"
LONG = "The ferry left the harbour at dawn and nobody on the quay was awake to see it go."

PROSE = [
    "Hello",
    "and/or",
    "I can.",
    "So do I",
    "(Laughter)",
    "(She can swim, and he can too.)",
    "(I can.)\n(He cannot.)",
    "(1) Ann can swim.\n(2) Bo can too.\n(3) Cy can (or so he says).",
    "1. apples\n2. pears\n3. plums",
    "1.\tApples\n2.\tPears",
    "- milk\n- eggs\n- bread",
    "Dogs bark\nCats purr\nOwls hoot",
    "She can .\nHe can .\nWe can .",
    "Chapter I\nChapter II\nChapter III",
    "ANN CAN SWIM\nBUT I CAN'T\nSO BE IT",
    "WHAT TO DO\nWHERE TO GO",
    "Things TO DO",
    "Act II\nScene II",
    "Take the U-Bahn",
    "Row the boat ashore O\nHaul the nets and sing\n\nHome before the rain",
    "Ann has 3 cats.\nBo has 2 dogs.\nCy has 0 hens.",
    "In 1999 sales rose 3.5% to $1,200,000 (up from 1,100,000) on 12/03/1999.",
    "Rooms 12 and 14 hold 20 and 30 people.\nRooms 2 and 4 hold 5 and 6 people.\n" * 2,
    "https://example.org/books/11",
    "See https://example.org/a_b/c?d=e or write to ann_lee@example.org.",
    "www.example.org",
    "He/she can sign, and/or his/her agent can.",
    "Call read_file, then write_file, and check max_size.",
    "ann: can you swim\nbo: yes i can\nann: lol",
    "<ann> can you swim\n<bo> yes i can\n<ann> ok :)",
    "[12:01] <ann_92> can you swim\n[12:02] <bo_b> yes\n[12:02] * ann_92 waves",
    "12/03/2020, 10:15 - Ann: are you in?\n12/03/2020, 10:16 - Bo: I am",
    "[2020-03-12 10:15:01] ann: hi\n[2020-03-12 10:15:09] bo: hey",
    "10:15:01 ann: are you in\n10:15:09 bo: I am\n",
    "10:15\tann\tare you coming\n10:16\tbo\ti am\n10:17\tann\tgood for you",
    "A:\tCan you sail?\nB:\tYes.",
    "1\tShe can swim.\n2\tHe can too.",
    "Gen 1:1 In the beginning was the word.\nGen 1:2 And so it went on.",
    "@ann_lee i cant #so_tired http://t.co/x1\n#mondays again\nRT @bo: same 😂",
    "# Title\n\nSome *text* with a [link](http://a.b/c) and `code_name`.\n\n| a | b |\n|---|---|\n",
    "---\ntitle: A day\ndate: 2020-01-02\n---\n\nShe can swim, and he can too.",
    "[Enter HAMLET]\nHAMLET. To go, or not [aside] to go.\n[Exit]",
    '"Can you?" she asked.\n"I can," he said.',
    "She said it was <i>very</i> cold, and it was.",
    "From: ann@example.org\nTo: bo@example.org\nSubject: Re: lunch\n\nI can if you can.",
    "yes,i can\nno i cant",
    "Der Kater döst, und die Katze auch.",
    "Она умеет плавать, и он тоже.",
    "她会游泳，他也会。\n今天是2020/3/12，天气很好(晴)。",
    "彼女は泳げます。彼も泳げます。",
    "هي تستطيع السباحة، وهو أيضا.",
    "वह तैर सकती है।",
    "I saw the -LRB- big -RRB- dog .\nIt ran .",
    "(1)\ta.\tAnn can swim.\n\tb.\tBo can too.\n(2)\ta.\tHe did.",
    "@ann_b @bo_c lol\n@cy_d @di_e same",
    "lol bit.ly/a1 t.co/b2\nwow youtu.be/x3",
    f"<!-- draft -->\n# Title\n\n{LONG}",
    f'["Hello", she said.]\n{LONG}',
    "Hello,world\nI can swim, he can too.",
    "file count is high",
    "10:15: **Ann** can swim",
    "TCP/IP and I/O",
    "He left.  She did.  Then he came back.\nNobody had seen him go, or so they said.\nI had.",
    "Mrs van Dijk\tCan you sail?\nMr de Boer\tYes I can.\nMrs van Dijk\tSo can I.",
    "Mon 3 March at 10:16\tBo\tyes I am\n" * 3,
    "Mar 12 10:15:01 <ann> can you swim\n" * 3,
    "Ann Lee | 10:15 | can you swim\n" * 3,
    "| Who | What she said |\n|---|---|\n| Ann of Oslo | yes | and so on |\n"
    + LONG
    + f"\n{LONG}" * 9,
    "wait...what\nok...fine",
    "(See (a) and (b).)",
    LONG,
]

NAMED = [
    ("NEGRA", "%% word tag\n#BOS 1 0 0 0\nEr PPER -- SB 500\n#500 S -- -- 0\n#EOS 1\n"),
    ("CCGbank", "(<T NP 0 1> (<L N NNS NNS Owls N>) )\n"),
    ("Malt", "Ada\tNNP\t2\tSUB\nrows\tVBZ\t0\tROOT\n"),
    ("Malt", "Ada NNP 2\nrows VBZ 0\n. . 2\n"),
    ("Malt", "1\tAda\tAda\tNNP\tPERSON\t2\tnsubj\n2\trows\trow\tVBZ\tO\t0\tROOT\n"),
    ("CoNLL-2009", "1\tAda\tada\tada\tNNP\tNNP\t_\t_\t2\t2\tSBJ\tSBJ\t_\t_\tA0\n"
     "2\trows\trow\trow\tVBZ\tVBZ\t_\t_\t0\t0\tROOT\tROOT\tY\trow.01\t_\n"),
    ("SDP", "#20001001\n1\tAda\tAda\tNNP\t-\t-\t_\tARG1\n2\trows\trow\tVBZ\t+\t+\tv\t_\n"),
    ("Stanford", "nsubj(rows-2, Ada-1)\nroot(ROOT-0, rows-2)\n"),
    ("CoreNLP", "Sentence #1 (2 tokens):\nAda rows\n[Text=Ada PartOfSpeech=NNP]\n"),
    ("grammatical", "Ada rows\n(ncsubj rows Ada _)\n"),
    ("AMR", "# ::snt Ada rows.\n(r / row-01\n   :ARG0 (p / person))\n"),
    ("RST", "( Root (span 1 2)\n ( Nucleus (leaf 1) (text _!Go._!) ))"),
    ("Normal Form", "-" * 40 + "\n\nPlain sentence:\n---------------\n    Ada rows.\n"),
    ("OntoNotes", "#begin document (a); part 000\na 0 0 [WORD] NN (TOP(NP*)) - - - - * -\n"),
    ("coreference", "#begin document (a); part 0\na\t0\t0\tAda\t_\t(1)\na\t0\t1\trows\t_\t_\n"),
    ("JSON", f'{{"id": 1, "body": "{LONG}"}}\n'),
    ("JSON", '[["She", "PRP"], ["can", "MD"]]'),
    ("JSON", "[('She', 'PRP'), ('can', 'MD')]"),
    ("comma", f"id,body\n17,{LONG}\n18,{LONG}\n19,{LONG}\n"),
    ("comma", "word;tag\nShe;PRP\ncan;MD\n"),
    ("comma", "She,PRP\ncan,MD\nswim,VB\n"),
    ("tab-separated", f"id\ttweet\n17\t{LONG}\n"),
    ("tab-separated", f"{LONG}\tpositive\n{LONG}\tnegative\n"),
    ("tab-separated", "the\tDT\t5000\nof\tIN\t3000\n"),
    ("subtitles", f"[Script Info]\nTitle: {LONG}\n"),
    ("HTML", f"<!DOCTYPE html>\n<p>\n{LONG}\n{LONG}\n"),
    ("XML", f"<p>{LONG}</p>"),
    ("XML", f"<text>\n{LONG}\n{LONG}\n{LONG}\n{LONG}\n{LONG}\n</text>"),
    ("XML", '<s n="1"><w pos="PRP">She</w> <w pos="MD">can</w></s>'),
    ("XML", "<w PNP>She <w VM0>can<c PUN>."),
    ("XML", "<s>\nShe\ncan\n</s>\n"),
    ("XML", 'Then <ENAMEX TYPE="PERSON">Ada</ENAMEX> rowed to <ENAMEX TYPE="GPE">Oslo</ENAMEX>.'),
    ("square", "[S [NP Ada] [VP rows]]"),
    ("square", "[NP The dog ] [VP ran ] [PP to ] [NP me ] ."),
    ("Sinica", "#1:1.[1] S(theme:NP(Head:Nh:我)|Head:VA:走)#。(PERIODCATEGORY)"),
    ("VISL", "STA:fcl\n=SUBJ:n('rio' M P)\tRios\n=P:v-fin('correr')\tcorrem\n"),
    ("Constraint", '"<Ada>"\n\t"Ada" N Prop\n"<rows>"\n\t"row" V Pres\n'),
    ("MeCab", "猫\t名詞,一般,*\nだ\t助動詞,*,*\nEOS\n"),
    ("more than a tag", "She/PRP/she can/MD/can ././."),
    ("more than a tag", "She_PRP_she can_MD_can swim_VB_swim"),
    ("more than a tag", "She|she|PRP can|can|MD"),
    ("not set off", "She|PRP can|MD .|."),
    ("not set off", "她#PN 会#VV 。#PU"),
    ("CHAT", "@UTF8\n@Begin\n*CHI:\tmore juice .\n%mor:\tqn|more n|juice .\n"),
    ("TextGrid", 'File type = "ooTextFile"\nObject class = "TextGrid"\n'),
    ("Toolbox", "\\ref 1\n\\tx Rios correm\n\\ge rivers run\n"),
    ("disfluency", "A.1: {F Uh, } can you sail? /\nB.2: [ I, + I ] can. /\n"),
    ("stand-off", "T1\tPerson 0 3\tAda\nT2\tPlace 12 16\tOslo\n"),
    ("stand-off", "S He go home .\nA 1 2|||SVA|||goes|||REQUIRED|||-NONE-|||0\n"),
    ("WebAnno", "#FORMAT=WebAnno TSV 3.2\n\n#Text=Go\n1-1\t0-2\tGo\tVB\n"),
    ("times", "0.00 0.31 she\n0.31 0.60 can\n0.60 0.99 swim\n"),
    ("times", "0 2200 she\n2200 6320 can\n6320 9817 swim\n"),
    ("labels", "__label__a she can\n__label__b he can\n__label__a we can\n"),
    ("LaTeX", f"\\documentclass{{article}}\n{LONG}\n{LONG}\n{LONG}\n"),
    ("list of files", "wsj_0001.mrg\nwsj_0002.mrg\n"),
    ("matches", "a.mrg:3: The cook **could** .\n"),
    ("results", "file\tsentence\ttoken\na\t1\t2\n"),
    ("frequencies", "".join(f"w{n} {900 - n}\n" for n in range(30))),
    ("columns of", "Ada _ _ x\nrows _ _ y\nhome _ _ z\n"),
    ("numbered words", "1 The\n2 cats\n3 swam\n4 .\n\n1 We\n2 did\n"),
    ("lemmas", "The the\ncats cat\nwere be\nswimming swim\n. .\n"),
    ("lemmas", "1 Cats cat\n2 swam swim\n3 home home\n"),
    *[("KWIC", "".join(row.format(n=n) + "\n" for n in range(1, 4))) for row in [
        "and then the dog\tcan\tswim to the shore",
        "{n}\ta.txt\tand then the dog\tgave up\tthe chase at last .",
        "    and then the dog   can   swim to the shore",
        "  {n}07: and then the dog <can> swim to the shore",
        "doc#{n} and then the dog <kwic> can </kwic> swim to the shore",
        " [text1, {n}] and then the dog | can | swim to the shore",
    ]],
    ("KWIC", f"Displaying 1 of 1 matches:\n{LONG}\n"),
    ("program", "#!/bin/sh\necho hello\n"),
    ("drawn", "S\n├─ NP\n└─ VP\n"),
    ("JSON", "('She', 'PRP')\n('can', 'MD')\n"),
    ("JSON", "Tree('S', [Tree('NP', ['I']), Tree('VP', ['can'])])"),
    ("translations", f"{LONG} ||| {LONG}\n"),
    ("square", "[PER Ada] rowed to [LOC Oslo] in the morning with her dog ."),
    ("tab-separated", f"{LONG}\n" * 30 + "She\tPRP\ncan\tMD\n\n" * 200),
    ("XML", "<Sentence id='1'>\n1\t((\tNP\n1.1\tdog\tNN\n\t))\n</Sentence>\n"),
    ("unknown kind", "PRP/She MD/can VB/swim RB/well"),
    ("unknown kind", "The/the cats/cat swam/swim past/past the/the dogs/dog"),
    ("unknown kind", "She (PRP)\ncan (MD)\nswim (VB)\n. (.)\n"),
    ("unknown kind", "She: PRP\ncan: MD\nswim: VB\n"),
    *[("unknown kind", "A/DT big/JJ cat/NN saw/VBD us/PRP go/VB by/RP it/PRP".replace("/", mark))
      for mark in ".+@~"],
    ("unknown kind", "The dt old jj ferry nn left vbd the dt harbour nn quickly rb"),
    ("unknown kind", "12 7 33\n4 90 2\n"),
    ("unknown kind", "She{PRP} can{MD} swim{VB}"),
    ("unknown kind", "She [PRP] can [MD] swim [VB]"),
    ("unknown kind", "The DT ferry NN left VBD the DT harbour NN at IN dawn NN"),
    ("unknown kind", "Otters-NNS can-MD dive-VB"),
    ("unknown kind", "She(PRP) can(MD) swim(VB)"),
]  # fmt: skip


@pytest.mark.parametrize("text", PROSE)
def test_prose_is_taken_for_prose(text):
    assert {kind_by_content(saved).format for saved in [text, *resaved(text + "\n")]} == {"text"}


@pytest.mark.parametrize(("name", "text"), NAMED)
def test_other_annotation_is_named(name, text):
    for saved in [text, *resaved(text)]:
        with pytest.raises(InputError, match=f"^in: this seems to be .*{name}.*--from text"):
            read_text(saved, name="in")


@pytest.mark.parametrize("between", ["\n", " ", ", "])
@pytest.mark.parametrize("case", [str, str.upper, str.title])
def test_a_list_of_alternatives_is_not_tagged_text(between, case):
    items = case("he/she his/her him/her and/or on/off yes/no").split()
    for times in (1, 5):
        assert kind_by_content(between.join(items * times)).format != "tagged"


@pytest.mark.parametrize(
    ("file", "arguments", "output"),
    [
        ("pos.tsv", ["MD", "--count"], "2"),
        ("tt.vrt", ["MD", "--count"], "1"),
        ("two.gold_conll", ["NP", "--count"], "2"),
        ("plus.cupt", ["VP < PRT", "--count"], "1"),
        ("indexed.iob", ["LOC", "--count-by", "text"], "Oslo\t1"),
        ("five-columns.txt", ["_ROOT_", "--count-by", "text"], "Wellen brechen\t1"),
        ("numbered.bracket", ["VP", "--count"], "3"),
        ("word-a-line.txt", ["N . V", "--count"], "2"),
        ("turns.txt", ["MD", "--count"], "2"),
        ("lemmas.tbf", ["S", "--count-by", "width"], "4\t1"),
        ("lemmas.tbf", ["%lemma(dormir)", "--count-by", "text"], "duermen\t1"),
        ("inside-word.mrg", ["S", "--count-by", "text"], "The owner(s) left\t1"),
        ("bracketed-words.mrg", ["S", "--count-by", "text"], "rumah sakit tutup\t1"),
    ],
)
def test_annotation_is_read_as_what_it_is(run, file, arguments, output):
    assert run(FAULTS / file, "-e", *arguments).stdout == output + "\n"


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("one.export", "NEGRA"),
        ("ccg.auto", "CCGbank"),
        ("malt.dp", "Malt"),
        ("tiger.xml", "TIGER-XML"),
        ("crossing.dbr", "crossing branches"),
        ("p.html", "HTML"),
    ],
)
def test_the_command_names_what_it_cannot_read(run, file, name):
    done = run(FAULTS / file, "-e", "NP")
    assert (done.returncode, done.stdout) == (2, "")
    assert file in done.stderr and name in done.stderr and "--from" in done.stderr


def test_trees_behind_a_prefix_are_trees():
    assert words(read_text("Parse:(S (NP (PRP She)) (VP (MD can)))")) == ["She", "can"]


def test_an_extension_refuses_what_would_pass_for_prose(tmp_path):
    for name, message in {"a.csv": "no column", "a.srt": "times", "a.html": "seems to"}.items():
        (tmp_path / name).write_text(LONG)
        with pytest.raises(InputError, match=message):
            Corpus(tmp_path / name).size()
        listing = list_inputs([str(tmp_path / name)], ReadOptions("text"), {})
        assert listing.sources[0].format == "text"


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("text", ["(S (NN café))", "Un café."])
def test_text_that_does_not_decode_is_refused_as_such(tmp_path, encoding, text):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    with pytest.raises(InputError, match=r"a\.txt:1: this is not UTF-8"):
        Corpus(tmp_path / "a.txt", parser="no-such-parser")


@pytest.mark.parametrize("name", ["craft/tokens", "wsj/raw", "masc-test/tokens"])
def test_real_prose_is_taken_for_prose(data, name):
    texts = {file.name: file.read_text("latin-1") for file in (data / name).iterdir()}
    others = {file: kind_by_content(text[:16_000]) for file, text in texts.items()}
    assert all(kind.format == "text" or texts[file][0] == "<" for file, kind in others.items())


def test_any_jumble_is_read_or_refused_with_our_own_error():
    rng = random.Random(0)
    pieces = [
        "She",
        "NN",
        "O",
        "B-NP",
        "(TOP(NP*",
        "*))",
        "*",
        "1",
        "2",
        "0",
        ".",
        "#",
        "<s>",
        "</s>",
    ]
    pieces += ["a/DT", "word", "tag", "_", '""', "(S", "x)", *"\t\t\t\t   \n\n\n"]
    for _ in range(2500):
        text = "".join(rng.choices(pieces, k=rng.randrange(1, 25)))
        try:
            found = format_by_content(text)
            forced = rng.choice(["columns", "iob", "ontonotes", "tagged"])
            shard = read_text(text, ReadOptions(forced if found == "text" else found))
        except VpematchError:
            continue
        assert all(word.strip() and word.strip('"') in text for word in words(shard)), repr(text)
