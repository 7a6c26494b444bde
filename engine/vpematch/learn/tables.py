"""Named columns over candidates, and the choice among rivals."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from vpematch.arrays import Floats, Ints, Mask, run_starts
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.match.columns import as_text
from vpematch.match.rows import Column, Spans

Feature: TypeAlias = "Floats | Mask | Strings"
Table: TypeAlias = "Mapping[str, Feature]"


def take_rows(table: Table, rows: Ints) -> Table:
    return {name: column.take(rows) for name, column in table.items()}


def as_feature(column: Column, shard: Shard) -> Feature:
    """A span stands for its words."""
    return as_text(column, shard) if isinstance(column, Spans) else column


def as_numbers(column: Column) -> Floats:
    """A verdict's strength: above 0 accepts."""
    numbers: Floats = np.nan_to_num(np.asarray(column, float), nan=-np.inf)
    return numbers


def sentence_texts(shard: Shard, trees: Ints) -> Strings:
    """Each tree's words, between tabs, with `*` for each that `--reparse` left out."""
    used, places = np.unique(trees, return_inverse=True)
    starts = shard.tree_word_start
    words = shard.forms.tolist()
    if (left_out := shard.word_table.words_left_out) is not None:
        gaps = np.diff(left_out.clip(0), prepend=0)
        firsts = starts[starts < len(words)]
        gaps[firsts] = left_out.take(firsts)
        words = ["*\t" * gap + word for gap, word in zip(gaps.tolist(), words, strict=True)]
    bounds = zip(starts.take(used).tolist(), starts.take(used + 1).tolist(), strict=True)
    return Strings.of("\t".join(words[start:stop]) for start, stop in bounds).take(places)


def best_rivals(site: Ints, strength: Floats) -> Ints:
    """The strongest row in each run of equal `site`; the first, of equals."""
    if not len(site):
        return np.zeros(0, np.intp)
    opens = run_starts(site)
    run = np.cumsum(opens) - 1
    highest = np.maximum.reduceat(strength, np.flatnonzero(opens))
    tied = np.flatnonzero(strength == highest.take(run))
    return tied.compress(run_starts(run.take(tied)))
