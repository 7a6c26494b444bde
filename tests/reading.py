"""Helpers for the tests of readers and views."""

import json

import numpy as np

from vpematch.readers.base import ReadOptions
from vpematch.readers.formats import read_text
from vpematch.report.trees import subtrees


def read(text, format_name=None, **options):
    return read_text(text, ReadOptions(format_name, **options), "in")


def trees(shard):
    """Each tree in brackets, or None if it has no nodes."""
    present = np.diff(shard.tree_start) > 0
    written = iter(subtrees(shard, shard.tree_start[:-1][present]) if present.any() else ())
    return [next(written) if there else None for there in present]


def words(shard):
    return shard.label.take(shard.words).tolist()


def matches(result):
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def conllu(sentence):
    """From `word/TAG/head/relation` for each word."""
    rows = (token.rsplit("/", 3) for token in sentence.split())
    lines = (f"{n}\t{w}\t_\t_\t{t}\t_\t{h}\t{r}\t_\t_\n" for n, (w, t, h, r) in enumerate(rows, 1))
    return "".join(lines) + "\n"


def resaved(text):
    """The text as other programs and people might save it."""
    return [
        text.replace("\n", "\r\n"),
        text.replace("\n", "\r"),
        "\ufeff" + text,
        text.rstrip(),
        "\n\n" + text.replace("\n\n", "\n \n\t\n\n"),
        text.replace("\n", " \n"),
    ]
