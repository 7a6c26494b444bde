"""From the sites of a matrix back to their trees, which are gathered in one shard."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vpematch.arrays import NONE, Ints, marks, spread
from vpematch.corpus import views
from vpematch.corpus.select import concatenate, keep_nodes
from vpematch.corpus.shard import Shard
from vpematch.learn.examples import Labelled, Sites


def located(sites: Sites, corpora: Sequence[Labelled]) -> tuple[Shard, Ints]:
    """A shard in which only the sites' trees have nodes, and each site's node there or NONE."""
    keys = sites.file.codes.astype(np.int64) << 32 | sites.sentence
    parts, nodes, size = [], np.full(len(keys), NONE), 0
    for number, corpus in enumerate(corpora):
        sought = np.flatnonzero((sites.corpus == number) & (sites.node != NONE))
        sought = sought.take(np.argsort(keys.take(sought), kind="stable"))
        in_order = keys.take(sought)
        for shard in corpus.stream.shards():
            if corpus.view:
                shard = replace(views.view(shard, corpus.view), source=None, origin=None)
            files = np.array([sites.file.code(file) for file in shard.files], np.int64)
            own = files.take(shard.file_of) << 32 | shard.sentence_of
            first = in_order.searchsorted(own)
            trees, rank = spread(in_order.searchsorted(own, "right") - first)
            here = sought.take(first.take(trees) + rank)
            kept = np.flatnonzero(marks(trees, shard.tree_count).take(shard.tree_of))
            parts.append(part := keep_nodes(shard, kept))
            nodes[here] = size + part.tree_start.take(trees) + sites.node.take(here) - 1
            size += len(part)
    return concatenate(parts), nodes
