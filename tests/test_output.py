"""Every output format against plain walks over NLTK's trees."""

import csv
import io
import json
import random
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from nltk import Tree
from small_pack import write_pack

from vpematch import Corpus
from vpematch.report import formats

WORDS = ["a", "b", "é", "猫", '"', ",", "x\\y", "<i>", "&amp;", "=1+1", "-5", "'s"]
PATTERN = "A|B|-NONE- ?< A=first ?<< B=second"
NASTY = "(S (A <script>) (B =SUM) (B \x1b[2J\x9b\u202e) (<b> @x) (B -5) (B 7))"


def random_tree(rng, depth=0):
    if depth > 4 or (depth and rng.random() < 0.35):
        return Tree("-NONE-", ["*"]) if rng.random() < 0.15 else Tree("T", [rng.choice(WORDS)])
    return Tree(rng.choice("AB"), [random_tree(rng, depth + 1) for _ in range(rng.randint(1, 3))])


def described(tree, node):
    """The fields of a node, by its preorder number."""
    places = tree.treepositions()
    place = places[node - 1]
    words = [p for p in tree.treepositions("leaves") if tree[p[:-1]].label() != "-NONE-"]
    own = [tree[p] for p in words if p[: len(place)] == place]
    before = sum(p < place for p in words)
    span = {"token": before + 1, "end": before + len(own), "text": " ".join(own)}
    return {"node": node, "label": tree[place].label(), **span}


@pytest.fixture(scope="module", params=range(3))
def searched(request):
    rng = random.Random(request.param)
    trees = [random_tree(rng) for _ in range(25)]
    results = Corpus(trees).search(PATTERN)
    return trees, results, list(map(json.loads, results.render("jsonl").splitlines()))


def test_json_lines_describe_their_nodes(searched):
    trees, _, records = searched
    assert len(records) == sum(s.label() != "T" for tree in trees for s in tree.subtrees())
    assert {len(record["captures"]) for record in records} == {0, 1, 2}
    for record in records:
        tree = trees[record["sentence"] - 1]
        captures = {name: described(tree, own["node"]) for name, own in record["captures"].items()}
        place = {"file": "<trees>", "sentence": record["sentence"], "rule": "pattern"}
        assert record == {**place, **described(tree, record["node"]), "captures": captures}


@pytest.mark.filterwarnings("ignore:.*safe for spreadsheets")
def test_csv_and_the_table_agree_with_json(searched):
    _, results, records = searched
    rows, table = list(csv.DictReader(io.StringIO(results.render("csv")))), results.table()
    for n, (row, record) in enumerate(zip(rows, records, strict=True)):
        risky = record["text"].startswith(("=", "-5 "))
        assert row["text"] == "'" * risky + record["text"] and table["text"][n] == record["text"]
        second = record["captures"].get("second", {}).get("token")
        assert (row["second.token"], table["second.token"][n]) == (str(second or ""), second)


def test_brackets_read_back_as_the_subtrees(searched):
    trees, results, records = searched
    for line, record in zip(results.render("brackets").splitlines(), records, strict=True):
        tree = trees[record["sentence"] - 1]
        assert Tree.fromstring(line) == tree[tree.treepositions()[record["node"] - 1]]


def test_the_concordance_marks_the_match_in_its_sentence(searched):
    trees, results, records = searched
    items = results.html(0, len(results)).splitlines()
    for line, item, record in zip(results.render().splitlines(), items, records, strict=True):
        words = described(trees[record["sentence"] - 1], 1)["text"].split()
        words[record["token"] - 1 : record["end"]] = [f"**{record['text'] or '∅'}**"]
        assert line == f"<trees>:{record['sentence']}: {' '.join(words)}"
        marked = ElementTree.fromstring(re.sub("</?mark>", "**", item))[1]
        assert "".join(marked.itertext()) == " ".join(words)


@pytest.mark.parametrize("to", ["text", "jsonl", "csv", "brackets"])
def test_output_is_the_same_when_made_in_slices(monkeypatch, to):
    results = Corpus.sample().run("rule a\n match NP < DT=d\nrule b\n match @NP|VP\n emit width")
    whole = results.render(to)
    monkeypatch.setattr(formats, "SLICE", 37)
    assert results.render(to) == whole


def test_an_outline_draws_each_sentence_once():
    corpus = Corpus("(S (NP (DT a) (NN cat)) (VP (VBD sat))) (S (X no)) (NP two words)")
    assert corpus.search("NP ?< NN=n").render("trees") == (
        "<text>:1:\nS\n├─ NP  ◀ pattern\n│  ├─ DT a\n│  └─ NN cat  ◀ =n\n└─ VP\n   └─ VBD sat\n\n"
        "<text>:3:\nNP  ◀ pattern\n├─ two\n└─ words\n\n"
    )


@pytest.mark.parametrize("to", ["text", "jsonl", "csv", "trees", "brackets", "html"])
@pytest.mark.filterwarnings("ignore:.*safe for spreadsheets")
def test_control_characters_are_spelt_out_and_no_match_is_no_fault(to):
    corpus = Corpus(NASTY)
    output = corpus.search("B").render(to)
    assert "\\u001b[2J\\u009b\\u202e" in output and output.replace("\n", "").isprintable()
    assert "SUM" not in corpus.search("B < A").render(to)


@pytest.mark.filterwarnings("ignore:.*safe for spreadsheets")
def test_formulas_stay_text_in_csv():
    rows = list(csv.DictReader(io.StringIO(Corpus(NASTY).search("__ > S").render("csv"))))
    assert [rows[n]["text"] for n in (1, 3, 4)] == ["'=SUM", "'@x", "-5"]
    assert [rows[n]["after"][:5] for n in (0, 3, 4)] == ["'=SUM", "'-5 7", "7"]


def test_a_page_stands_alone_and_keeps_markup_as_text():
    class Tags(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append(tag)
            assert not {"src", "href"} & dict(attributes).keys()

    tags, page = [], Corpus(NASTY).search("/<script>|<b>/").render("html")
    Tags().feed(page)
    assert tags.count("svg") == 2 and not {"script", "b", "link"} & set(tags)
    assert "<mark>&lt;script&gt;</mark>" in page and "2 matches" in page


def test_a_page_lists_matches_past_those_that_it_draws():
    page = Corpus("(A x) " * 230).search("A").render("html")
    assert (page.count("<svg"), page.count("<mark>")) == (200, 230)


def test_very_wide_and_very_deep_trees():
    wide = Corpus(f"(S {'(A x) ' * 5000})").search("A")
    assert max(map(len, wide.render().splitlines())) < 300
    assert "… x" in str(wide[2500]) and "too large to draw" in wide[0].svg()
    deep = Corpus(f"{'(A ' * 3000}x{')' * 3000}").search("A < x")
    assert deep.render("trees").count("\n") == 3002 and "too large to draw" in deep[0].svg()


def test_a_span_is_filled_in_given_as_an_object_and_pointed_at(tmp_path):
    results = Corpus.sample().run(write_pack(tmp_path))
    near = results[0]
    assert (
        "know **who** [Someone left] .\tsluices kind=sluice (no_clause final)" in results.render()
    )
    assert near.antecedent == {"sentence": 1, "token": 1, "end": 2, "text": "Someone left"}
    assert (near.pack, near.score, near.fired) == ("sluices", None, ["no_clause", "final"])
    assert ">antecedent</text>" in near.svg()
    lone = Corpus("(S (VP (VB Guess) (SBAR (WHNP (WP who)))) (. .))").run(tmp_path / "sluices.vpm")
    assert lone[0].antecedent is None and "[" not in lone.render() and "arrow" not in lone[0].svg()


def test_the_concordance_names_the_verdicts_rules_first_and_counts_the_rest():
    rules = "".join(f"rule r{n}\n match A|B{n}\n" for n in range(5))
    results = Corpus("(A x)").run(f"candidates c\nrule c\n match A\n{rules}verdict r3")
    assert results.render().endswith("(r3 r0 r1 +2)\n") and len(results[0].fired) == 5


def test_an_arrow_to_an_earlier_sentence_quotes_it(tmp_path):
    trees = "(S (NP (NN Someone)) (VP (VBD rang))) (S (VP (VB Guess) (SBAR (WHNP (WP who)))) (. .))"
    [match] = Corpus(trees).run(write_pack(tmp_path))
    assert "antecedent in sentence 1: Someone rang" in match.svg()


def test_a_drawing_keeps_words_in_order_and_apart():
    [match] = Corpus.sample().search("VBD=verb < did , actually")
    groups = ElementTree.fromstring(match.svg()).findall("{*}g")
    floor = max(float(group[0].get("y")) for group in groups)
    leaves = [group for group in groups if float(group[0].get("y")) == floor]
    assert [leaf.get("data-label") for leaf in leaves] == match.sentence_tree.leaves()
    boxes = [(float(leaf[0].get("x")), float(leaf[0].get("width"))) for leaf in leaves]
    assert len(boxes) > 60
    assert all(x + width <= after for (x, width), (after, _) in zip(boxes, boxes[1:], strict=False))


def test_positions_in_a_view_are_those_of_the_input():
    corpus = Corpus("(S (NP-SBJ (-NONE- *)) (VP (VB go) (NP-TMP (NN today))))")
    [match] = corpus.search("NP", view="bare")
    assert (match.node, match.label, match.token) == (8, "NP", 2)


def test_an_emit_cannot_replace_a_fixed_field():
    [match] = Corpus("(A x)").run('rule a\n match A\n emit text = "mine", big = width > 1')
    assert (match.text, match.emit_text, match.big) == ("x", "mine", False)
