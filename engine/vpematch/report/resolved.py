"""The whole input's text, with each match's sentence as its `resolved` field has it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import numpy as np

from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.errors import VpematchError
from vpematch.match.running_text import running_words
from vpematch.readers.source import given_back
from vpematch.report.batch import RESOLVED, Batch, spans_of


def render(batch: Batch) -> str:
    shard, versions = batch.shard, _versions(batch)
    has_source = shard.sentence_table.source is not None
    trees = np.array(sorted(versions) if has_source else range(shard.lead, shard.tree_count), int)
    words = running_words(shard, trees)
    stops = np.cumsum(np.diff(shard.tree_word_start).take(trees)).tolist()
    sentences = map(words.__getitem__, map(slice, [0, *stops], stops))
    old = dict(zip(trees.tolist(), sentences, strict=True))
    new = {tree: _merged(old[tree], own) for tree, own in versions.items()}
    if not has_source:
        return "".join("".join(sentence) + "\n" for sentence in (old | new).values())
    edits = [edit for tree in new for edit in _edits(shard, tree, old[tree], new[tree])]
    texts = given_back(shard, edits)
    # A file's last line must not run into the next file's first. No file is cut within a word.
    return "".join(
        own + "\n" * (batch.look.among_files and bool(own[-1:].strip())) for own in texts
    )


def _versions(batch: Batch) -> dict[int, list[str]]:
    """For each tree that has any: what its matches make of it."""
    columns = [(found.rows, found.fields.get(RESOLVED)) for found in batch.founds]
    texts = [(rows, column) for rows, column in columns if isinstance(column, Strings)]
    if not texts:
        raise VpematchError(
            f"--to resolved needs a text field called `{RESOLVED}`, as the vpe pack has"
        )
    versions = defaultdict(list)
    for rows, column in texts:
        present = np.flatnonzero(column.codes >= 0)
        trees = spans_of(rows.shard, rows.nodes.take(present)).tree
        for tree, text in zip(trees.tolist(), column.take(present).tolist(), strict=True):
            versions[tree].append(text)
    return versions


def _merged(words: Sequence[str], versions: Sequence[str]) -> list[str]:
    """What each word becomes. Where two versions change one word, the first has its way."""
    new, added = list(words), [""] * len(words)
    for version in versions if words else ():
        for start, stop, text in _differences(words, version):
            if start == stop > 0:
                # A later match at one place lies inside the earlier one's clause.
                added[start - 1] = text + added[start - 1]
            elif start == stop:
                new[0] = text + new[0]
            elif new[start:stop] == words[start:stop]:
                new[start:stop] = [text] + [""] * (stop - start - 1)
    return list(map(str.__add__, new, added))


def _differences(words: Sequence[str], text: str) -> Iterator[tuple[int, int, str]]:
    """Runs of words, perhaps empty, with what the text has in their place."""
    start, stop = 0, len(words)
    while stop and text.endswith(words[stop - 1]):
        text, stop = text.removesuffix(words[stop - 1]), stop - 1
    while start < stop and text.startswith(words[start]):
        text, start = text.removeprefix(words[start]), start + 1
    pieces = re.findall(r" *[^ ]+| +", text)
    for kind, first, last, *places in SequenceMatcher(
        None, words[start:stop], pieces
    ).get_opcodes():
        if kind != "equal":
            yield start + first, start + last, "".join(pieces[slice(*places)])


def _edits(
    shard: Shard, tree: int, old: Sequence[str], new: Sequence[str]
) -> Iterator[tuple[int, int, int, str]]:
    """In the input's own offsets. The space before a word stays as it was, if one is wanted."""
    starts, ends = shard.word_table.start_char, shard.word_table.end_char
    assert starts is not None and ends is not None
    for word, (was, text) in enumerate(zip(old, new, strict=True), shard.tree_word_start[tree]):
        if text != was:
            has_space = was.startswith(" ")
            start = ends[word - 1] if has_space and not text.startswith(" ") else starts[word]
            yield tree, int(start), int(ends[word]), text.removeprefix(" " * has_space)
