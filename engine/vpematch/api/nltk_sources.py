"""NLTK's trees, dependency graphs and corpus readers as shards."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from vpematch.arrays import offsets
from vpematch.corpus.build import from_depths, unescape_label, unescape_word
from vpematch.corpus.conventions import DEFAULT
from vpematch.corpus.shard import Shard
from vpematch.corpus.spans import FLAT_ROOT, NO_TAG
from vpematch.corpus.strings import Strings
from vpematch.errors import InputError
from vpematch.readers.base import OPENING_CHARS, ReadOptions
from vpematch.readers.brackets.families import families_of, files_with_signs, with_conventions

TREES_A_SHARD = 5_000
READER_METHODS = ("parsed_sents", "chunked_sents", "tagged_sents")
"""The richest annotation first."""
GRAPH_COLUMNS = ("address", "word", "lemma", "ctag", "tag", "feats", "head", "rel", "", "")


def from_reader(reader: Any, table: str | None) -> Iterator[Shard]:
    """NLTK's readers have methods for annotation that their corpora lack, and those raise at once.

    A fault further on is the file's, and is no reason to make do with poorer annotation.
    """
    kind, faults = type(reader).__name__, []
    names = reader.fileids()
    for method in (name for name in READER_METHODS if hasattr(reader, name)):
        has_begun = False
        try:
            for name in names:
                trees = iter(getattr(reader, method)(name))
                first = list(islice(trees, 1))
                has_begun |= bool(first)
                yield from from_trees(chain(first, trees), name, table)
        except Exception as error:
            fault = f"{method}: {type(error).__name__}: {error}"
            if has_begun or isinstance(error, OSError):
                raise InputError(f"{name}: NLTK cannot read this file; {fault}") from None
            faults.append(f"\n  {fault}")
        else:
            return
    raise InputError(
        f"this {kind} gives neither trees, chunks nor tags; for plain text, "
        f"give its files' paths, as from its abspaths(){''.join(faults)}"
    )


def from_trees(trees: Iterable[Any], name: str, table: str | None) -> Iterator[Shard]:
    """Each is a tree, a dependency graph, or a list of tagged words."""
    remaining, first = iter(trees), 1
    while some := list(islice(remaining, TREES_A_SHARD)):
        if hasattr(some[0], "to_conll"):
            shard = _of_graphs(some, name)
        else:
            shard = _of_trees(some)
            table = table or _family(shard)
            shard = with_conventions(shard, [table])
        yield replace(shard, files=(name,), first_sentence=first)
        first += len(some)


def _family(shard: Shard) -> str:
    if not files_with_signs(shard):
        return DEFAULT
    from vpematch.report.trees import subtrees

    roots = np.flatnonzero(shard.parent[:OPENING_CHARS] < 0)
    return families_of(["\n".join(subtrees(shard, roots))])[0]


def _of_graphs(graphs: Sequence[Any], name: str) -> Shard:
    from vpematch.readers.formats import read_text

    def row(node: dict[str, Any]) -> str:
        cells = (node.get(column) for column in GRAPH_COLUMNS)
        return "\t".join("_" if cell in (None, "") else str(cell) for cell in cells) + "\n"

    sentences = ("".join(row(g.nodes[n]) for n in sorted(g.nodes) if n) for g in graphs)
    return read_text("\n".join(sentences), ReadOptions("conllu"), name)


def _of_trees(trees: Sequence[Any]) -> Shard:
    """An empty tree keeps its place."""
    nodes = [list(_preorder(tree)) if len(tree) else [] for tree in trees]
    labels = Strings.of(label for tree in nodes for label, _ in tree)
    depth = np.array([depth for tree in nodes for _, depth in tree], int)
    tree_start = offsets(np.array(list(map(len, nodes)), int))
    return from_depths(labels, depth, tree_start, np.array([0, len(trees)]))


def _preorder(tree: Any) -> Iterator[tuple[str, int]]:
    pending = [(tree, 0)]
    while pending:
        node, depth = pending.pop()
        if isinstance(node, list):
            label = node.label() if hasattr(node, "label") else FLAT_ROOT
            yield unescape_label(str(label)), depth
            pending.extend((child, depth + 1) for child in reversed(node))
        elif isinstance(node, tuple) and len(node) > 1:
            yield str(node[1] or NO_TAG), depth
            pending.append((node[0], depth + 1))
        elif isinstance(node, str):
            yield unescape_word(node), depth
        else:
            raise InputError(f"a {type(node).__name__} cannot be part of a tree")
