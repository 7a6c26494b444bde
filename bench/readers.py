"""Accuracy and speed of the readers, the views and the lemmas.

Usage: python -m bench.readers DATA [speed|chunks|brackets|lemmas ...]
"""

import sys
import time
from collections import Counter
from itertools import accumulate
from pathlib import Path

import numpy as np

from bench.data import corpora
from bench.data.corpora import WORD, values
from vpematch import Corpus

PHRASE = "__ > __ [< (__ < __) | <2 __]"
PUNCTUATION = {",", ":", "``", "''", "."}
"""What EVALB leaves out under Collins's settings."""


def texts_in(folder):
    return [file.read_bytes().decode("utf-8-sig") for file in sorted(folder.iterdir())]


def phrases(corpus, view, is_counted):
    """Label, start and stop of each phrase below a root, over the counted words."""
    before, size = {}, 0
    for file, sentence, words in corpus.sentences():
        before[file, sentence], size = size, size + len(words)
    assert size == len(is_counted)
    place, found = [0, *accumulate(map(int, is_counted))], Counter()
    rows = values(corpus, PHRASE, "label", "file", "sentence", "token", "width", view=view)
    for label, file, sentence, token, width in rows:
        start = before[file, sentence] + int(token) - 1
        if place[start] < place[start + int(width)]:
            found[label, place[start], place[start + int(width)]] += 1
    return found


def agreement(gold, found):
    right = (gold & found).total()
    precision, recall = right / found.total(), right / gold.total()
    return f"P {precision:.3f}  R {recall:.3f}  F1 {2 * right / (gold + found).total():.3f}"


def reparsed(corpus, parser=None):
    text = "".join(" ".join(words) + "\n" for _, _, words in corpus.sentences())
    return Corpus.from_text(text, "tokens", parser)


def chunks(data):
    gold = Corpus(data / "conll2000/test.txt", format="iob")
    every_word = [True] * gold.size()["words"]
    for parser in ("en_core_web_sm", "charniak"):
        found = phrases(reparsed(gold, parser), "chunks", every_word)
        print(f"chunks, {parser}:", agreement(phrases(gold, None, every_word), found))


def brackets(data):
    gold = Corpus(data / "masc-test/trees")
    is_counted = [tag not in PUNCTUATION for (tag,) in values(gold, WORD, "tag", view="bare")]
    right = phrases(gold, "bare", is_counted)
    parses = {"en_core_web_sm": reparsed(gold), "charniak": Corpus(data / "masc-test/charniak")}
    for name, found in parses.items():
        print(f"brackets, {name}:", agreement(right, phrases(found, "bare", is_counted)))


def lemmas(data):
    rows = values(Corpus(data / "ewt-test/trees"), WORD, "label", "tag", "lemma")
    ours = corpora.lemmas(row[:2] for row in rows)
    for name, prefix in {"verbs": "VB", "all words": ""}.items():
        right = [
            ours[w, tag].lower() == gold.lower() for w, tag, gold in rows if tag.startswith(prefix)
        ]
        print(f"lemmas, {name}: {np.mean(right):.3f} of {len(right):,}")


def read(path):
    return Corpus(path, cache=False, jobs=1).size()


def best_time(work):
    times = []
    for _ in range(5):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def speed(data):
    import conllu
    import nltk
    from nltk.corpus.reader import ConllChunkCorpusReader

    def race(name, ours, peer):
        ours, peer = best_time(ours), best_time(peer)
        print(f"{name}: {ours:.3f} s, peer {peer:.3f} s, {peer / ours:.1f} times as fast")

    ewt = data / "ewt-train/trees"
    race(
        "CoNLL-U",
        lambda: read(ewt),
        lambda: list(map(conllu.parse, texts_in(ewt))),
    )
    file = data / "conll2000/train.txt"
    nltk.data.path.append(str(file.parent))
    peer = ConllChunkCorpusReader(str(file.parent), [file.name], None)
    race(
        "IOB",
        lambda: read(file),
        lambda: list(iter(peer.chunked_sents())),
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, chunks, brackets, lemmas)}
    for part in sys.argv[2:] or parts:
        parts[part](Path(sys.argv[1]).resolve())
