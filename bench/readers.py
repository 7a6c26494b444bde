"""Accuracy and speed of the readers, the views and the lemmas.

Usage: python bench/readers.py DATA [text|speed|chunks|brackets|lemmas ...]
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from vpematch.corpus.labels import passing, phrase_labels
from vpematch.corpus.lemmas import lemma
from vpematch.corpus.views import view
from vpematch.readers.base import Block, ReadOptions
from vpematch.readers.formats import reader_for

PUNCTUATION = {",", ":", "``", "''", "."}
"""What EVALB leaves out under Collins's settings."""


def read(texts, format_name, **options):
    blocks = [Block("", text) for text in texts]
    return reader_for(format_name).read(blocks, ReadOptions(format_name, **options))


def texts_in(folder):
    return [file.read_bytes().decode("utf-8-sig") for file in sorted(folder.iterdir())]


def phrases(shard, is_counted):
    """Label, start and stop of each phrase below a root, over the counted words."""
    labels = phrase_labels(shard)
    nodes = np.flatnonzero((labels.codes >= 0) & (shard.parent >= 0))
    place = np.append(0, np.cumsum(is_counted))
    start, stop = (place[bound].tolist() for bound in shard.word_span(nodes))
    found = zip(labels.take(nodes).tolist(), start, stop, strict=True)
    return Counter(phrase for phrase in found if phrase[1] < phrase[2])


def agreement(gold, found):
    right = (gold & found).total()
    precision, recall = right / found.total(), right / gold.total()
    return f"P {precision:.3f}  R {recall:.3f}  F1 {2 * right / (gold + found).total():.3f}"


def as_tokens(shard):
    words, bounds = shard.label.take(shard.words).tolist(), shard.tree_word_start.tolist()
    return "".join(" ".join(words[a:b]) + "\n" for a, b in zip(bounds, bounds[1:], strict=False))


def chunks(data):
    gold = read([(data / "conll2000/test.txt").read_text("utf-8")], "iob")
    every_word = np.ones(len(gold.words), bool)
    for parser in ("en_core_web_sm", "charniak"):
        found = view(read([as_tokens(gold)], "tokens", parser=parser), "chunks")
        print(
            f"chunks, {parser}:", agreement(phrases(gold, every_word), phrases(found, every_word))
        )


def brackets(data):
    gold = view(read(texts_in(data / "masc-test/trees"), "brackets"), "bare")
    is_counted = ~passing(gold.tags, PUNCTUATION.__contains__)
    for name, found in {
        "en_core_web_sm": read([as_tokens(gold)], "tokens"),
        "charniak": read(texts_in(data / "masc-test/charniak"), "brackets"),
    }.items():
        assert len(found.words) == len(gold.words)
        scores = agreement(phrases(gold, is_counted), phrases(view(found, "bare"), is_counted))
        print(f"brackets, {name}:", scores)


def lemmas(data):
    shard = read(texts_in(data / "ewt-test/trees"), "conllu")
    columns = shard.label.take(shard.words), shard.tags, shard.word_table.lemma
    rows = list(zip(*(column.tolist() for column in columns), strict=True))
    for name, prefix in {"verbs": "VB", "all words": ""}.items():
        right = [
            lemma(w, tag).lower() == gold.lower() for w, tag, gold in rows if tag.startswith(prefix)
        ]
        print(f"lemmas, {name}: {np.mean(right):.3f} of {len(right):,}")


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
        lambda: read(texts_in(ewt), "conllu"),
        lambda: list(map(conllu.parse, texts_in(ewt))),
    )
    file = data / "conll2000/train.txt"
    nltk.data.path.append(str(file.parent))
    peer = ConllChunkCorpusReader(str(file.parent), [file.name], None)
    race(
        "IOB",
        lambda: read([file.read_text("utf-8")], "iob"),
        lambda: list(iter(peer.chunked_sents())),
    )


SPACY_ALONE = """
import spacy, sys
pipeline = spacy.load("en_core_web_sm", exclude=["ner", "senter"])
paragraphs = open(sys.argv[1], encoding="utf-8").read().split("\\n\\n")
for doc in pipeline.pipe(paragraphs, batch_size=32): pass
"""


def cost(*arguments):
    """A Python command's processor seconds, and its peak memory in megabytes."""
    child = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss // 1024} MB"


def text(data):
    lines = "".join(texts_in(data / "masc-train/tokens")).splitlines()
    paragraphs = [" ".join(lines[start : start + 5]) for start in range(0, len(lines), 5)]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "book.txt")
        for share in (4, 1):
            file.write_text("\n\n".join(paragraphs[: len(paragraphs) // share]), "utf-8")
            search = ["-m", "vpematch", file, "-e", "VP < MD", "--no-cache", "--jobs", "1"]
            words = len(file.read_text("utf-8").split())
            print(f"{words:,} words: {cost(*search)}; spaCy alone {cost('-c', SPACY_ALONE, file)}")


if __name__ == "__main__":
    # `text` comes first, as a child's peak memory starts from its parent's.
    parts = {part.__name__: part for part in (text, speed, chunks, brackets, lemmas)}
    for part in sys.argv[2:] or parts:
        parts[part](Path(sys.argv[1]).resolve())
