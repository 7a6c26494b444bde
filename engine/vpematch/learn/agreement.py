"""How far each candidate agrees with its gold row."""

from collections.abc import Mapping, Sequence

import numpy as np

from vpematch.arrays import NONE, Floats, Mask
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.errors import InputError
from vpematch.learn.gold import LABELS, Entry
from vpematch.match.columns import as_text
from vpematch.match.rows import Column, Spans

SPAN_PARTS = ("sentence", "token", "end")
NO_SPAN = "none"
"""In each of a span's cells, it says that there is none. Empty cells say nothing."""
# Spreadsheets curl apostrophes, and take a leading one for their own mark.
_APOSTROPHES = str.maketrans("", "", "'’")


def comparable(text: str) -> str:
    return text.casefold().translate(_APOSTROPHES)


def gold_columns(values: Mapping[str, Column]) -> list[str]:
    """The columns of a gold file that these values are compared with."""
    return [
        column.lower()
        for name, value in values.items()
        for column in ([f"{name}_{p}" for p in SPAN_PARTS] if isinstance(value, Spans) else [name])
    ]


def agreement(values: Mapping[str, Column], entries: Sequence[Entry], shard: Shard) -> Floats:
    """Each row's credit, from 0 to 1, against its entry. An empty cell agrees with anything."""
    credit = np.ones(len(entries))
    for name, value in values.items():
        if isinstance(value, Spans):
            credit *= _overlaps(name.lower(), value, entries, shard)
        else:
            spelt = zip(as_text(value, shard).tolist(), entries, strict=True)
            credit *= [_agrees(name.lower(), value, text, entry) for text, entry in spelt]
    return credit


def denials(values: Mapping[str, Column], entries: Sequence[Entry]) -> Mask:
    """Which entries say that one of the spans does not exist, so that no candidate is right."""
    names = [name.lower() for name, value in values.items() if isinstance(value, Spans)]
    return np.array([any(_denies(name, entry) for name in names) for entry in entries], bool)


def _denies(name: str, entry: Entry) -> bool:
    return all(entry.cells.get(f"{name}_{part}", "").lower() == NO_SPAN for part in SPAN_PARTS)


def _agrees(name: str, value: Column, text: str, entry: Entry) -> bool:
    cell = entry.cells.get(name)
    if cell is None or comparable(cell) == comparable(text):
        return True
    if isinstance(value, Strings | Spans):
        return False
    if value.dtype == bool:
        return LABELS.get(cell.lower()) == LABELS[text]
    try:
        return float(cell.replace(",", ".")) == float(text or "nan")
    except ValueError:
        raise InputError(f"{entry.origin}: `{name}` must be a number, not {cell!r}") from None


def _overlaps(name: str, spans: Spans, entries: Sequence[Entry], shard: Shard) -> Floats:
    """The F1 of the words that each span shares with its entry's."""
    sentence, first, last = np.array([_span(name, entry) for entry in entries]).reshape(-1, 3).T
    token, stop = shard.word_numbers(spans.tree, spans.start, spans.stop)
    start = token - 1
    shared = (np.minimum(stop, last) - np.maximum(start, first - 1)).clip(0)
    shared *= (spans.tree >= 0) & (shard.sentence_of.take(spans.tree) == sentence)
    return np.where(sentence == 0, 1, 2 * shared / (stop - start + last - first + 1).clip(1))


def _span(name: str, entry: Entry) -> tuple[int, ...]:
    columns = [f"{name}_{part}" for part in SPAN_PARTS]
    if not any(column in entry.cells for column in columns):
        return 0, 0, 0
    if _denies(name, entry):
        return NONE, 0, 0
    sentence, first, last = map(entry.number, columns)
    if last < first:
        raise InputError(f"{entry.origin}: `{name}_end` comes before `{name}_token`")
    return sentence, first, last
