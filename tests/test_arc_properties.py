"""Random patterns with arcs, on random dependency graphs: the engine agrees with the oracle."""

import random
from functools import partial

import oracle
import pytest
from test_matcher_properties import listed

from vpematch import Corpus
from vpematch.api.phrase_use import looks_at_phrases
from vpematch.errors import PatternError
from vpematch.language.expressions import Constant, Expression
from vpematch.language.load import load_pattern
from vpematch.language.parser import parse_pattern
from vpematch.language.printer import printed
from vpematch.language.signatures import FUNCTIONS, KEYED, NODE
from vpematch.language.source import Source
from vpematch.match.matcher import Matcher
from vpematch.readers.base import ReadOptions
from vpematch.readers.dependencies.conversion import Parsed
from vpematch.readers.formats import read_text

RELATIONS = ["nsubj", "nsubj:pass", "obj", "conj", "conj", "det", "punct"]
IN_BRACKETS = [
    "",
    "",
    "conj",
    "obj|det",
    "nsubj",
    "@nsubj",
    "!conj",
    "!@nsubj|det",
    "/j$/",
    "@/j$/",
]
WORDS = [
    "__",
    "__",
    "z",
    "!y",
    "NN",
    "VB|DT",
    "%feat(Case)",
    "%feat(Case=Dat|Gen)",
    "!%feat(Case=Acc)",
]
DESCRIPTIONS = [*WORDS, "@NP", "/^[SV]/"]
OTHERS = ["><", "><", ".", ",", "..", ",,", "==", "<", ">", "$"]


def random_sentence(rng):
    """Each word's basic and enhanced arcs and its cases. Arcs cross, and enhanced ones go round."""
    size = rng.randint(1, 7)
    order = rng.sample(range(1, size + 1), size)
    heads = {word: rng.choice(order[:n] or [0]) for n, word in enumerate(order)}
    return [
        (
            [(heads[word], rng.choice(RELATIONS))],
            [
                (head, rng.choice(RELATIONS))
                for head in sorted(rng.choices(range(size + 1), k=rng.randint(0, 3)))
                if head != word
            ],
            rng.sample(["Acc", "Dat", "Gen"], rng.randint(0, 2)),
        )
        for word in range(1, size + 1)
    ]


def as_conllu(rng, sentences):
    lines = []
    for sentence in sentences:
        for number, ([(head, relation)], enhanced, cases) in enumerate(sentence, 1):
            feats = "Case=" + ",".join(cases) if cases else "_"
            deps = "|".join(f"{head}:{relation}" for head, relation in enhanced) or "_"
            form, tag = rng.choice("yz"), rng.choice(["NN", "VB", "DT"])
            lines.append(f"{number}\t{form}\t_\t_\t{tag}\t{feats}\t{head}\t{relation}\t{deps}\t_")
        lines.append("")
    return "\n".join(lines) + "\n"


def oracle_nodes(shard, sentences):
    nodes = [oracle.Node(label) for label in shard.label.tolist()]
    for node, parent in zip(nodes, shard.parent.tolist(), strict=True):
        if parent >= 0:
            node.parent = nodes[parent]
            node.parent.children.append(node)
    for root, sentence in zip(shard.tree_start, sentences, strict=False):
        words = nodes[root].leaves()
        for word, (*graphs, cases) in zip(words, sentence, strict=True):
            word.features = {"Case": cases}
            for enhanced, arcs in enumerate(graphs):
                word.heads[enhanced] = [(words[head - 1], name) for head, name in arcs if head]
    return nodes


def random_node(rng, descriptions, names, depth, may_name=True):
    if names and rng.random() < 0.2:
        text = rng.choice(["=", "!="]) + rng.choice(names)
    else:
        text = rng.choice(descriptions)
        if may_name and rng.random() < 0.5:
            names.append(f"n{len(names)}")
            text += "=" + names[-1]
    for _ in range(rng.choice([[1, 1, 2], [0, 0, 1], [0]][depth])):
        prefix = rng.choice(["", "", "", "", "!", "?"])
        relations = [
            random_operator(rng)
            + " "
            + random_node(rng, descriptions, names, depth + 1, may_name and prefix != "!")
            for _ in range(rng.choice([1, 1, 1, 2]))
        ]
        text += f" {prefix}[{' | '.join(relations)}]"
    return f"({text})"


def random_operator(rng):
    if rng.random() < 0.3:
        return rng.choice(OTHERS)
    label = rng.choice(["", "", "E:"]) + rng.choice(IN_BRACKETS)
    return rng.choice([f"-[{label}]->", f"<-[{label}]-"]) + rng.choice(["", "", "+"])


def random_rules(rng, count, descriptions=DESCRIPTIONS):
    while count:
        text = random_node(rng, descriptions, [], 0)
        try:
            rule = load_pattern(text).rules["pattern"]
        except PatternError:
            continue
        count -= 1
        yield text, rule


@pytest.mark.parametrize("seed", range(4))
def test_arcs_agree_with_a_recursive_matcher(seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr("vpematch.match.sieve.WORTH_LISTING", 0)
        monkeypatch.setattr("vpematch.match.sieve.FEW_NODES", 0)
        monkeypatch.setattr("vpematch.match.sieve.WORTH_KEEPING", 0)
    rng = random.Random(seed)
    sentences = [random_sentence(rng) for _ in range(7)]
    shard = read_text(as_conllu(rng, sentences), ReadOptions("conllu"))
    number = {node: n for n, node in enumerate(oracle_nodes(shard, sentences))}
    matcher, matching = Matcher(shard), 0
    for text, rule in random_rules(rng, 100):
        expected = [
            (number[node], {name: number[n] for name, n in way.items()})
            for node in number
            for way in oracle.ways(rule.query.pattern, node, {})
        ]
        firsts = list(dict(reversed(expected)).items())[::-1]
        assert listed(matcher.find(rule, "all")) == expected, text
        assert listed(matcher.find(rule)) == firsts, text
        assert (matcher.count(rule), matcher.count(rule, "all")) == (len(firsts), len(expected))
        written = parse_pattern(Source("pattern", text))
        assert parse_pattern(Source("pattern", printed(written))) == written
        matching += bool(expected)
    assert matching > 40


@pytest.fixture
def conversions(monkeypatch):
    """Has an entry for each time that phrases are made."""
    made, phrases = [], Parsed.phrases
    monkeypatch.setattr(Parsed, "phrases", lambda parsed: made.append(1) or phrases(parsed))
    return made


@pytest.fixture
def treebank(tmp_path, monkeypatch):
    monkeypatch.setenv("VPEMATCH_CACHE", str(tmp_path / "cache"))
    rng = random.Random(1)
    (tmp_path / "a.conllu").write_text(as_conllu(rng, [random_sentence(rng) for _ in range(12)]))
    return partial(Corpus, tmp_path / "a.conllu", jobs=1, tell=[].append)


def test_a_search_that_makes_no_phrases_gives_the_same(treebank, conversions):
    whole, streamed, spared = treebank(cache=False), treebank(cache=False, keep=False), 0
    whole.size()
    patterns = [text for text, _ in random_rules(random.Random(2), 60, [*WORDS, *WORDS, "NP"])]
    for pattern in [
        *patterns,
        "__ -[]-> (z .{ _=a NN? [y <-[]- __=b] })",
        "NN=a ,, (__=b -[]-> z)",
    ]:
        before = len(conversions)
        found, expected = (own.search(pattern, all_ways=True) for own in (streamed, whole))
        values = ["label", *(f"{name}.token" for name in found.captures)]
        assert found.count_by(*values) == expected.count_by(*values), pattern
        if len(conversions) == before:
            spared += 1
            assert found.render() == expected.render(), pattern
    assert 15 < spared < len(patterns)


def test_no_relation_changes_where_phrases_are_spared(treebank, conversions):
    whole, streamed = treebank(cache=False), treebank(cache=False, keep=False)
    whole.size()
    vertical = [arrow + end for arrow in ("<", "<<", ">", ">>") for end in ("", *",-:#")]
    others = "<2 >-2 <<< <= == $ $+ $- $++ $-- . , .. ,, ,,1 : :1 .+(y) ,+(NN) <+(NN) >+(NN)"
    forms = [f"{operator} {{}}" for operator in (*vertical, *others.split())]
    forms += [f"{opening}{{{{ _=c? [{{}}] !y* $ }}}}" for opening in (".", ",", "<", "$+", "$-")]
    rng, before = random.Random(3), len(conversions)
    for form in forms:
        end = rng.choice(["y|NN|VB=b", "y|NN|DT=b", "(__=b !< __)", "y|DT"])
        pattern = f"y|NN|VB {form.format(end)} ?<-[]- __"
        found, expected = (own.search(pattern) for own in (streamed, whole))
        names = ["this", *found.captures]
        values = [f"{name}.{what}" for name in names for what in ("label", "sentence", "token")]
        assert found.count_by(*values) == expected.count_by(*values), pattern
    assert len(forms) / 2 < len(conversions) - before < len(forms) - 8


def test_no_function_changes_where_phrases_are_spared(treebank):
    whole, streamed = treebank(cache=False), treebank(cache=False, keep=False)
    whole.size()
    found, expected = (own.search("VB -[]-> __=x") for own in (streamed, whole))
    for name, (*kinds, result) in FUNCTIONS.items():
        if NODE in kinds and name not in KEYED:
            nodes = iter(["this", "x"])
            arguments = ", ".join(next(nodes) if kind == NODE else "1" for kind in kinds)
            value = f"{name}({arguments})" + ".label" * (result == NODE)
            assert found.count_by(value) == expected.count_by(value), value


def test_a_new_kind_of_term_is_taken_to_look_at_phrases():
    class Unheard(Expression):
        pass

    assert looks_at_phrases([Unheard()]) and not looks_at_phrases([Constant(1.0)])


@pytest.mark.parametrize("keep", [False, True])
def test_what_shows_phrases_has_them_after_a_search_without(treebank, conversions, keep):
    corpus, whole = treebank(keep=keep), treebank(cache=False)
    found, expected = (own.search("VB -[]-> __=x") for own in (corpus, whole))
    assert found.count() > 0 and len(conversions) == keep
    assert found.count_by("x.depth") == expected.count_by("x.depth")
    assert found.render("jsonl") == expected.render("jsonl")
    assert corpus.search("NP").count() == whole.search("NP").count() > 0


def test_a_long_chain_of_arcs_reaches_a_named_word_without_listing_all_pairs():
    rows = (
        f"{n}\tw\t_\tX\tX\t_\t{n - 1}\t{'dep' if n != 3001 else 'cut'}\t_\t_"
        for n in range(1, 6001)
    )
    matcher = Matcher(read_text("\n".join(rows) + "\n\n", ReadOptions("conllu")))
    for pattern, count in {"w=a , (w -[dep]->+ =a)": 5998, "w=a , (w <-[]-+ =a)": 0}.items():
        assert matcher.count(load_pattern(pattern).rules["pattern"]) == count
