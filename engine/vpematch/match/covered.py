"""A match as a multiword expression: its own words and those of its captures."""

from vpematch.match.rows import Rows


def covered_words(rows: Rows) -> list[frozenset[int]]:
    """Each row's words, numbered across the shard. Captures in other sentences are left out."""
    shard = rows.shard
    trees = shard.tree_of.take(rows.nodes)
    parts = []
    for nodes in (rows.nodes, *rows.captures.values()):
        start, stop = shard.word_span(nodes.clip(0))
        is_here = (nodes >= 0) & (shard.tree_of.take(nodes) == trees)
        parts.append(map(range, start.tolist(), (stop * is_here).tolist()))
    return [frozenset().union(*spans) for spans in zip(*parts, strict=True)]
