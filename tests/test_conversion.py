"""Dependencies to phrases."""

import random
import re

import numpy as np
import pytest
from reading import conllu, read, trees, words

from vpematch.corpus.governors import projective
from vpematch.corpus.tables import load_table

UD = {
    "Ann/NNP/4/nsubj might/MD/4/aux have/VB/4/aux left/VBN/0/root ././4/punct": (
        "(S (NP-SBJ Ann) (VP might (VP have (VP left))) .)"
    ),
    "I/PRP/2/nsubj can/MD/0/root not/RB/2/advmod": "(S (NP-SBJ I) (VP can not))",
    "We/PRP/2/nsubj hope/VBP/0/root to/TO/2/xcomp": "(S (NP-SBJ We) (VP hope (S (VP to))))",
    "She/PRP/5/nsubj is/VBZ/5/cop not/RB/5/advmod very/RB/5/advmod tall/JJ/0/root": (
        "(S (NP-SBJ She) (VP is not (ADJP-PRD very tall)))"
    ),
    "It/PRP/5/nsubj was/VBD/5/cop in/IN/5/case the/DT/5/det box/NN/0/root": (
        "(S (NP-SBJ It) (VP was (PP-PRD in (NP the box))))"
    ),
    "Will/MD/3/aux he/PRP/3/nsubj come/VB/0/root ?/./3/punct": "(SQ Will (NP-SBJ he) (VP come) ?)",
    "So/RB/2/advmod did/VBD/0/root Ann/NNP/2/nsubj": "(SINV (ADVP So) did (NP-SBJ Ann))",
    "Who/WP/0/root is/VBZ/1/cop she/PRP/1/nsubj ?/./1/punct": (
        "(SBARQ (WHNP Who) (SQ is (NP-SBJ she)) ?)"
    ),
    "Pick/VB/0/root it/PRP/1/obj up/RP/1/compound:prt": "(S (VP Pick (NP it) (PRT up)))",
    "Go/VB/0/root if/IN/4/mark you/PRP/4/nsubj must/MD/1/advcl": (
        "(S (VP Go (SBAR if (S (NP-SBJ you) (VP must)))))"
    ),
    "Al/NNP/3/nmod:poss 's/POS/1/case cat/NN/0/root that/WDT/5/nsubj purrs/VBZ/3/acl:relcl": (
        "(NP (NP (NP Al 's) cat) (SBAR (WHNP that) (S (VP purrs))))"
    ),
    "I/PRP/2/nsubj ran/VBD/0/root and/CC/5/cc he/PRP/5/nsubj did/VBD/2/conj": (
        "(S (S (NP-SBJ I) (VP ran)) and (S (NP-SBJ he) (VP did)))"
    ),
    "I/PRP/3/nsubj will/MD/3/aux sit/VB/0/root and/CC/5/cc wait/VB/3/conj": (
        "(S (NP-SBJ I) (VP will (VP (VP sit) and (VP wait))))"
    ),
    "It/PRP/3/expl is/VBZ/3/cop hard/JJ/0/root to/TO/5/mark row/VB/3/csubj": (
        "(S (NP-SBJ It) (VP is (ADJP-PRD hard) (S (VP to (VP row)))))"
    ),
    "There/EX/2/expl is/VBZ/0/root tea/NN/2/nsubj": "(S (NP-SBJ There) (VP is (NP-PRD tea)))",
    # The arc from "What" to "about" crosses others.
    "What/WP/4/obl did/VBD/4/aux you/PRP/4/nsubj ask/VB/0/root about/IN/1/case": (
        "(SBARQ (WHNP What) (SQ did (NP-SBJ you) (VP ask (PP about))))"
    ),
}
SPACY = {
    "He/PRP/2/nsubj is/VBZ/0/ROOT proud/JJ/2/acomp of/IN/3/prep us/PRP/4/pobj": (
        "(S (NP-SBJ He) (VP is (ADJP-PRD proud (PP of (NP us)))))"
    ),
    "Give/VB/0/ROOT up/RP/1/prt tea/NN/1/dobj ,/,/3/punct jam/NN/3/conj or/CC/5/cc ham/NN/5/conj": (
        "(S (VP Give (PRT up) (NP tea , jam or ham)))"
    ),
    "I/PRP/2/nsubj want/VBP/0/ROOT to/TO/2/aux": "(S (NP-SBJ I) (VP want (S (VP to))))",
    "It/PRP/3/nsubj would/MD/3/aux in/IN/0/ROOT town/NN/3/pobj": (
        "(S (NP-SBJ It) (VP would (PP in (NP town))))"
    ),
    "You/PRP/2/nsubj swim/VBP/4/ccomp ,/,/4/punct do/VBP/0/ROOT you/PRP/4/nsubj ?/./4/punct": (
        "(S (S (NP-SBJ You) (VP swim)) , (SQ do (NP-SBJ you)) ?)"
    ),
}


def without_tags(tree):
    return re.sub(r"\([^\s()]+ ([^\s()]+)\)", r"\1", tree)


@pytest.mark.parametrize(("sentence", "expected"), [*UD.items(), *SPACY.items()])
def test_phrases(sentence, expected):
    assert without_tags(trees(read(conllu(sentence), "conllu"))[0]) == f"(ROOT {expected})"


def test_another_language_goes_by_its_universal_tags():
    rows = ["Кошка NOUN 2 nsubj", "спит VERB 0 root", "на ADP 4 case", "окне NOUN 2 obl"]
    text = "".join(
        "{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_\n".format(n, *row.split())
        for n, row in enumerate(rows, 1)
    )
    assert trees(read(text)) == [
        "(ROOT (S (NP-SBJ (NOUN Кошка)) (VP (VERB спит) (PP (ADP на) (NP (NOUN окне))))))"
    ]


def random_heads(rng, size):
    order = rng.sample(range(size), size)
    heads = [-1] * size
    for place in range(1, size):
        heads[order[place]] = rng.choice(order[:place])
    return heads


def test_any_tree_keeps_its_words_and_converts_alike_alone_or_among_others():
    rng = random.Random(1)
    tables = map(load_table, ("phrases", "dependencies-ud", "dependencies-spacy"))
    relations = [dep for table in tables for deps in table["roles"].values() for dep in deps]
    tags = load_table("phrases")["tags"]["penn"].split()
    forms = ["is", "not", "that", "how", "as", "by", "?", "dog"]
    sentences = [
        [
            (rng.choice(forms), rng.choice(tags), str(head + 1), rng.choice(relations))
            for head in random_heads(rng, rng.randint(1, 12))
        ]
        for _ in range(4000)
    ]
    texts = [conllu(" ".join(map("/".join, sentence))) for sentence in sentences]
    shard = read("".join(texts), "conllu")
    assert words(shard) == [row[0] for sentence in sentences for row in sentence]
    assert shard.tags.tolist() == [row[1] for sentence in sentences for row in sentence]
    assert np.diff(shard.tree_word_start).tolist() == list(map(len, sentences))
    roots = shard.tree_start[:-1]
    assert (shard.end[roots] == shard.tree_start[1:]).all()
    assert (shard.end[roots + 1] == shard.end[roots]).all()
    assert not shard.is_leaf[roots + 2].any()
    reread = read("\n".join(trees(shard)), "brackets")
    assert (reread.parent == shard.parent).all()
    assert [trees(read(text, "conllu"))[0] for text in texts[:60]] == trees(shard)[:60]


def test_each_word_hangs_from_its_lowest_ancestor_that_covers_the_gap():
    rng = random.Random(2)
    for _ in range(150):
        heads = random_heads(rng, rng.randint(1, 14))

        def above(word, heads=heads):
            return [] if word < 0 else [word, *above(heads[word])]

        def covers(top, word):
            return all(top in above(w) for w in range(min(top, word), max(top, word) + 1))

        expected = [next((a for a in above(w)[1:] if covers(a, w)), -1) for w in range(len(heads))]
        assert projective(np.array(heads)).tolist() == expected
