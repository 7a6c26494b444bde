"""What the pack's network starts from: vectors for words, and made-up gaps to practise on.

A gap is made by deleting an auxiliary's complement, or by putting do for a verb phrase. Few such
sentences are good English, but they show what it looks like when something is missing.
"""

import random
from collections import Counter

import numpy as np

from bench.data.corpora import values

ENCODER, REVISION = "FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b"
WORDS, WIDTH = 8000, 48
ADJUNCT = 'SBAR|PP|ADVP|CC|","=adjunct'
WITH_COMPLEMENT = (
    f"(MD | TO > VP | /^VB/ < %lemma(be|have|do)) $++ (VP|ADJP|NP|PP=phrase ?< {ADJUNCT})"
)
MAIN_VERB = f"VBD|VBZ|VBP !< %lemma(be|have|do) >, (VP=phrase ?< {ADJUNCT})"
CAN_BE_LEFT = """(phrase.label == "VP" or lemma == "be" and phrase.label != "PP")
  and phrase.token - token < 4 and not word ~ /^'|ing$/
  and (tag != "TO" or this[-1].tag ~ /^(VB|JJ|PRP)/)"""
DO = {"VBD": "did", "VBZ": "does", "VBP": "do"}
PLACES = "this.root.text", "token", "phrase.token", "phrase.end", "adjunct.token"


def practice(corpora):
    """Sentences, each with an auxiliary's number and whether a gap follows it."""
    chance = random.Random(0)

    def typed(words, token, has_gap):
        is_cut = chance.random() < 0.15 and words[-1] in ".?!" and token < len(words)
        return words[: len(words) - is_cut], token, has_gap

    def after_gap(words, end, adjunct):
        return words[int(adjunct - 1 if adjunct and chance.random() < 0.6 else end) :]

    for corpus in corpora:
        for text, token, start, *ends, can in values(corpus, WITH_COMPLEMENT, *PLACES, CAN_BE_LEFT):
            words = text.split(" ")
            yield typed(words, int(token), False)
            if can and chance.random() < 0.8:
                yield typed(words[: int(start) - 1] + after_gap(words, *ends), int(token), True)
        for text, token, _, *ends, tag in values(corpus, MAIN_VERB, *PLACES, "tag"):
            if chance.random() < 0.1:
                words, token = text.split(" "), int(token)
                yield typed([*words[: token - 1], DO[tag], *after_gap(words, *ends)], token, True)


def word_vectors(sentences):
    """The encoder's own for the commonest words, along their principal axes."""
    from transformers import AutoModel, AutoTokenizer, logging

    logging.set_verbosity_error()
    counts = Counter(word.lower() for words in sentences for word in words)
    words, counts = zip(*counts.most_common(WORDS), strict=True)
    tokenizer = AutoTokenizer.from_pretrained(ENCODER, revision=REVISION)
    table = AutoModel.from_pretrained(ENCODER, revision=REVISION).get_input_embeddings().weight
    pieces = tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
    vectors = np.array([table.detach()[own].mean(axis=0).numpy() for own in pieces])
    vectors -= vectors.mean(axis=0)
    axes = np.linalg.svd(vectors * np.array(counts)[:, None] ** 0.25, full_matrices=False).Vh
    return dict(zip(words, vectors @ axes[:WIDTH].T, strict=True))
