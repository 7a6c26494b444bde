"""Python's own objects as shards: bracketed strings, NLTK's trees and corpora, spaCy's Docs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from vpematch.corpus.build import from_depths, unescape_label, unescape_word
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.errors import InputError

TREES_A_SHARD, DOCS_A_SHARD = 5_000, 1_000
_READER_METHODS = ("parsed_sents", "chunked_sents", "tagged_sents")


def is_tree(value: object) -> bool:
    return isinstance(value, list) and hasattr(value, "label")


def converter(value: object) -> Callable[[Iterable[Any]], Iterator[Shard]] | None:
    """What makes shards from a run of such values."""
    if is_tree(value):
        return from_trees
    return from_docs if hasattr(value, "vocab") and hasattr(value, "to_array") else None


def is_reader(value: object) -> bool:
    return hasattr(value, "fileids")


def from_reader(reader: Any) -> Iterator[Shard]:
    """The richest annotation that the reader has."""
    method = next(
        (getattr(reader, name) for name in _READER_METHODS if hasattr(reader, name)), None
    )
    if method is None:
        raise InputError(f"{type(reader).__name__} gives neither trees, chunks nor tags")
    for name in reader.fileids():
        yield from from_trees(method(name), name)


def from_trees(trees: Iterable[Any], name: str = "<trees>") -> Iterator[Shard]:
    remaining, first = iter(trees), 1
    while some := list(islice(remaining, TREES_A_SHARD)):
        yield replace(_shard(some), files=(name,), first_sentence=first)
        first += len(some)


def from_docs(docs: Iterable[Any]) -> Iterator[Shard]:
    """Each Doc is a file, named by its place."""
    from vpematch.readers.parsers.spacy_docs import shard_from_docs

    remaining, first = iter(docs), 1
    while some := list(islice(remaining, DOCS_A_SHARD)):
        names = tuple(f"<doc {number}>" for number in range(first, first + len(some)))
        yield replace(shard_from_docs(some), files=names)
        first += len(some)


def _shard(trees: Sequence[Any]) -> Shard:
    labels, depths = zip(*(node for tree in trees for node in _preorder(tree)), strict=True)
    depth = np.array(depths)
    tree_start = np.append(np.flatnonzero(depth == 0), len(depth))
    return from_depths(Strings.of(labels), depth, tree_start, np.array([0, len(trees)]))


def _preorder(tree: Any) -> Iterator[tuple[str, int]]:
    pending = [(tree, 0)]
    while pending:
        node, depth = pending.pop()
        if isinstance(node, list):
            yield unescape_label(str(node.label())) if hasattr(node, "label") else "S", depth
            pending.extend((child, depth + 1) for child in reversed(node))
        elif isinstance(node, tuple):
            yield str(node[1]), depth
            pending.append((node[0], depth + 1))
        elif isinstance(node, str):
            yield unescape_word(node), depth
        else:
            raise InputError(f"a {type(node).__name__} cannot be part of a tree")
