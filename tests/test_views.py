"""The bare, tags and chunks views, and lemmas."""

import random
import re

import pytest
from reading import read, trees, words

from vpematch.corpus.categories import basic_category
from vpematch.corpus.lemmas import lemmas
from vpematch.corpus.views import VIEWS, view

TREE = "(S (NP-SBJ-1 (PRP I)) (VP (MD can) (VP (-NONE- *?*))) (-LRB- -LRB-) (ADVP=2 (RB too)))"


def test_bare():
    assert trees(view(read(TREE + "(S (-NONE- *))"), "bare")) == [
        "(S (NP (PRP I)) (VP (MD can)) (-LRB- -LRB-) (ADVP (RB too)))",
        None,
    ]


def test_bare_leaves_hyphens_in_words():
    assert words(view(read("(NP-SBJ (NN x-ray) (SYM a=b))"), "bare")) == ["x-ray", "a=b"]


def test_tags():
    assert trees(view(read(TREE), "tags")) == ["(S (PRP I) (MD can) (-LRB- -LRB-) (RB too))"]


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (
            "(VP (MD may) (RB not) (VP (VB want) (S (NP-SBJ (-NONE- *))"
            " (VP (TO to) (VP (VB go))))))",
            "(VP may not want to go)",
        ),
        (
            "(VP (VBD left) (S-PRP (NP-SBJ (-NONE- *)) (VP (TO to) (VP (VB eat)))))",
            "(VP left) (VP to eat)",
        ),
        (
            "(VP (VBD let) (S (NP-SBJ (PRP us)) (VP (VB eat))))",
            "(VP let) (NP us) (VP eat)",
        ),
        (
            "(VP (VBZ has) (ADVP (RB often)) (VP (VBN given) (PRT (RP up)) (ADVP (RB soon))))",
            "(VP has often given) (PRT up) (ADVP soon)",
        ),
        (
            "(NP (NP (NNP Al) (POS 's)) (ADJP (RB very) (JJ old)) (NN car))",
            "(NP Al) (NP 's very old car)",
        ),
        ("(NP (NP (NNS cars)) (ADJP (JJ ready)))", "(NP cars) (ADJP ready)"),
        (
            "(PP (RB just) (IN in) (NP (QP (RB about) (CD two)) (NNS days)))",
            "(PP just in) (NP about two days)",
        ),
        (
            "(SBAR (WHNP (WP who)) (S (VP (VBZ is) (RB n't) (ADJP (JJ ill)))))",
            "(NP who) (VP is) n't (ADJP ill)",
        ),
        ("(SQ (VBZ Does) (NP (PRP it)) (VP (VB fit)) (. ?))", "Does (NP it) (VP fit) ?"),
    ],
)
def test_chunks(tree, expected):
    (chunked,) = trees(view(read(tree), "chunks"))
    assert re.sub(r"\([^\s()]+ ([^\s()]+)\)", r"\1", chunked) == f"(S {expected})"


def random_tree(rng, depth=0):
    if depth > 4 or rng.random() < 0.1 + depth / 6:
        return f"({rng.choice(['NN', 'VB', 'RB', 'POS', 'IN', '-NONE-', ','])} w{rng.randrange(9)})"
    children = (random_tree(rng, depth + 1) for _ in range(rng.randint(1, 3)))
    label = rng.choice(["NP", "NP-SBJ", "VP", "S", "ADJP", "ADVP", "PP", "X", "QP"])
    return f"({label} {' '.join(children)}{' untagged' * (rng.random() < 0.02)})"


@pytest.mark.parametrize("name", VIEWS)
def test_a_view_has_the_same_words_and_leads_back_to_its_source(name):
    rng = random.Random(3)
    shard = read("\n".join(random_tree(rng) for _ in range(2000)) + "\n(())", "brackets")
    seen = view(shard, name)
    assert words(seen) == words(shard)
    assert seen.tags.map(basic_category).tolist() == shard.tags.map(basic_category).tolist()
    assert (seen.tree_word_start == shard.tree_word_start).all()
    assert (seen.origin[seen.words] == shard.words).all()
    assert (seen.origin[seen.parent[seen.words]] == shard.parent[shard.words]).all()
    assert (shard.tree_of[seen.origin] == seen.tree_of).all()
    assert view(read("", "brackets"), name).tree_count == 0


def test_a_chunk_stands_for_the_phrase_of_its_head():
    shard = read("(S (NP-SBJ (NP (NN tea)) (PP (IN for) (NP (CD two)))))")
    seen = view(shard, "chunks")
    assert seen.origin[seen.parent == 0].tolist() == [2, 5, 8]


def test_lemmas_go_by_the_tag():
    text = (
        "Saw/VBD saw/VB saw/NN left/VBN left/JJ lay/VBD lay/VBP ca/MD n’t/RB ’s/VBZ 's/POS "
        "Mice/NNS Mice/NNP better/JJR zorbling/VBG glorped/VBD blickies/NNS"
    )
    assert " ".join(lemmas(read(text, "tagged")).tolist()) == (
        "see saw saw leave left lie lay can not be 's mouse Mice good zorble glorp blicky"
    )


def test_the_files_own_lemmas_stand_and_gaps_are_filled():
    text = "1\twent\twend\t_\tVBD\t_\t0\troot\t_\t_\n2\twent\t_\t_\tVBD\t_\t1\tconj\t_\t_\n"
    assert lemmas(read(text)).tolist() == ["wend", "go"]


def test_lemmas_of_verbs_agree_with_the_treebank(data):
    (file,) = (data / "ewt-dev/trees").iterdir()
    shard = read(file.read_text("utf-8"))
    gold, shard.word_table.lemma = shard.word_table.lemma.tolist(), None
    rows = zip(shard.tags.tolist(), gold, lemmas(shard).tolist(), strict=True)
    right = [given == found for tag, given, found in rows if tag.startswith("VB")]
    assert sum(right) / len(right) > 0.98
