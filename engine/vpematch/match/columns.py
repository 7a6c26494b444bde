"""Operations that apply to a column of any type."""

from collections.abc import Mapping, Sequence
from typing import Any, overload

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, number_rows, only, pick, ranges
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.language.signatures import NUMBER, SPAN, TRUTH
from vpematch.match.rows import Column, Given, Reported, Spans, Truths, Values


@overload
def take(column: Reported, rows: Ints) -> Reported: ...
@overload
def take(column: Column, rows: Ints) -> Column: ...
def take(column: Given, rows: Ints) -> Given:
    """Missing (or false) where the row is NONE."""
    if isinstance(column, Strings):
        return column.take(rows)
    if isinstance(column, Spans | Reported):
        return type(column)(*(take(part, rows) for part in column))  # type: ignore[arg-type]
    if column.dtype.kind == "i":
        return pick(column, rows)
    blank = False if column.dtype.kind == "b" else np.nan
    if not len(column):
        return np.full(len(rows), blank)
    return np.where(rows >= 0, column.take(rows), blank)


def taken(values: Values, rows: Ints) -> Values:
    return {name: take(value, rows) for name, value in values.items()}


def join(parts: Sequence[Any]) -> Any:
    """The rows of all parts, which are columns of one type, or tables of such columns."""
    first = parts[0]
    if isinstance(first, Mapping):
        return {name: join([part[name] for part in parts]) for name in first}
    if isinstance(first, Spans | Reported):
        return type(first)(*map(join, zip(*parts, strict=True)))
    if isinstance(first, Truths):
        return Truths(np.concatenate([part.codes for part in parts]), first.vocabulary)
    if isinstance(first, Strings):
        return Strings.join([part.compact() for part in parts])
    return np.concatenate(parts)


def missing(kind: str, size: int, shown: bool) -> Column:
    """A column of this type with no values. For a decision, a missing truth is false."""
    if kind == NUMBER:
        return np.full(size, np.nan)
    if kind == TRUTH and not shown:
        return np.zeros(size, bool)
    if kind not in (TRUTH, SPAN):
        return Strings.missing(size)
    none = np.full(size, NONE)
    return Truths.known(none) if kind == TRUTH else Spans(none, none, none)


def is_missing(column: Column) -> Mask:
    if isinstance(column, Strings | Spans):
        column = column.codes if isinstance(column, Strings) else column.tree
    return np.isnan(column) if column.dtype.kind == "f" else np.less(column, 0)


def blanked(column: Column, gaps: "Mask | None" = None) -> Column:
    """In a type that can be missing, and missing on these rows too."""
    if isinstance(column, np.ndarray) and column.dtype == bool:
        column = Truths.known(column)
    if gaps is None or not gaps.any():
        return column
    return take(column, only(np.arange(len(gaps)), ~gaps))


def decided(value: Given) -> Column:
    """As a decision takes it, for which a missing truth is false."""
    if isinstance(value, Reported):
        return value.decided
    return np.equal(value.codes, 1) if isinstance(value, Truths) else value


def span_text(shard: Shard, start: Ints, stop: Ints) -> Strings:
    """The words of each span, with spaces between; missing where it starts at NONE."""
    if np.all((stop - start == 1) | (start == NONE)):
        return shard.forms.take(start)
    firsts, groups = number_rows([start, stop])
    groups, start, stop = only(groups, start != NONE), start.take(firsts), stop.take(firsts)
    words, sizes = shard.forms, (stop - start) * (start != NONE)
    if sizes.sum() < len(words):
        words, stop = words.take(ranges(start, start + sizes)), sizes.cumsum()
        start = stop - sizes
    spelt, bounds = words.tolist(), zip(start.tolist(), stop.tolist(), strict=True)
    return Strings.of(" ".join(spelt[first:last]) for first, last in bounds).take(groups)


def as_text(column: Column, shard: Shard) -> Strings:
    if isinstance(column, Strings):
        return column
    if isinstance(column, Spans):
        return span_text(shard, only(column.start, column.tree != NONE), column.stop)
    if column.dtype == bool:
        return Truths.known(column)
    values, codes = np.unique(column, return_inverse=True)
    texts = Strings.of(f"{value:.12g}" for value in values.tolist())
    return texts.take(only(codes, ~np.isnan(column)))
