"""Seeded, made-up treebanks, and a plain reader to check the real one against."""

import random
import re

PHRASES = ["S", "NP", "NP-SBJ-1", "VP", "PP", "SBAR", "ADVP-TMP=2", "WHADVP-LOC-CLR-12"]
TAGS = ["NN", "VB", "MD", "DT", ".", "-LRB-", "PRP$"]
WORDS = [
    *["a", "can", "sevench", "eightchr", "ninechars", "eightchreightchr", "eightchreightchr2"],
    *[
        "café",
        "seven77é",
        "中文中文中文",
        "😀",
        "10\u00a0000",
        "1\\/2",
        "\\",
        "-LRB-",
        "f-LRB-x-RRB-",
    ],
    *["\x1b[31m", "x" * 70, "x" * 71, "NP", "#"],
]


def tree(rng, depth=0):
    """A label and a list of children."""
    if depth and rng.random() < 0.3 + depth / 12:
        word = (
            rng.choice(WORDS) if rng.random() < 0.7 else f"w{rng.getrandbits(rng.choice([8, 60]))}"
        )
        return rng.choice(TAGS), [(word, [])]
    return rng.choice(PHRASES), [tree(rng, depth + 1) for _ in range(rng.randint(1, 3))]


def written(node, gap=" "):
    label, children = node
    return f"({label}{gap}{gap.join(written(c, gap) for c in children)})" if children else label


def treebank(seed, count):
    rng = random.Random(seed)
    return "".join(written(("ROOT", [tree(rng)])) + "\n" for _ in range(count))


def plainly_read(text):
    """Each node's label, parent and end."""
    rows, open_nodes = [], []
    for token in re.findall(r"\([^()\s]*|\)|[^()\s]+", text, re.ASCII):
        if token == ")":
            rows[open_nodes.pop()][2] = len(rows)
            continue
        label = token.removeprefix("(").replace("\\/", "/")
        rows.append([label, open_nodes[-1] if open_nodes else -1, len(rows) + 1])
        if token[0] == "(":
            open_nodes.append(len(rows) - 1)
    assert not open_nodes
    for number, row in enumerate(rows):
        if row[2] == number + 1:
            row[0] = row[0].replace("-LRB-", "(").replace("-RRB-", ")")
    return rows


def rows_of(shard):
    columns = shard.label.tolist(), shard.parent.tolist(), shard.end.tolist()
    return [list(row) for row in zip(*columns, strict=True)]


def sentences_of(shard):
    """The file, number and labels of each tree that is the shard's own."""
    labels, bounds = shard.label.tolist(), shard.tree_start.tolist()
    return [
        (shard.files[shard.file_of[n]], shard.sentence_of[n], labels[bounds[n] : bounds[n + 1]])
        for n in range(shard.lead, shard.tree_count)
    ]
