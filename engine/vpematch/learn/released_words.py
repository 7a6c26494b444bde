"""A model of version 0.1.0 learnt from traces and ids as words, so its columns keep seeing them."""

from dataclasses import replace
from typing import Any

from vpematch.arrays import pick
from vpematch.corpus.select import by_default_conventions
from vpematch.corpus.shard import Shard
from vpematch.errors import InputError
from vpematch.match.focus import AnyMatcher, Focus
from vpematch.match.rows import Reported, Rows, Spans, Values
from vpematch.match.translate import translate


def as_released(matcher: AnyMatcher, rows: Rows, given: Values) -> tuple[AnyMatcher, Rows, Values]:
    """The same candidates, in a shard whose every leaf is a word."""
    shard = matcher.shard
    if shard.sentence_table.conventions is None:
        return matcher, rows, given
    if shard.source is not None:
        raise InputError(
            "a model of version 0.1.0 took traces for words, and this view has none; "
            "fit it again, or add --conventions penn"
        )
    old = by_default_conventions(shard)
    captures = {name: translate(own, rows.shard, shard) for name, own in rows.captures.items()}
    rows = replace(
        rows, shard=old, nodes=translate(rows.nodes, rows.shard, shard), captures=captures
    )
    given = {name: _among_leaves(column, shard, old) for name, column in given.items()}
    whole = matcher.whole if isinstance(matcher, Focus) else matcher
    return whole.elsewhere(old), rows, given


def _among_leaves(column: Any, shard: Shard, old: Shard) -> Any:
    if isinstance(column, Reported):
        return Reported(*(_among_leaves(own, shard, old) for own in column))
    if not isinstance(column, Spans):
        return column
    places = old.words_before.take(shard.words)
    return Spans(column.tree, pick(places, column.start), pick(places, column.stop - 1) + 1)
