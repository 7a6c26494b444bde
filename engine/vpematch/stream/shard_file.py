"""A shard as bytes that can be mapped into memory: a checksum, a JSON header, then the arrays."""

import json
import mmap
from typing import Any, BinaryIO

import numpy as np

from vpematch.arrays import Ints
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings

WORD = 8


def write_shard(shard: Shard, stream: BinaryIO) -> None:
    """Only what the reader made is kept; where the shard stands in a corpus is not."""
    sections: list[Ints] = []

    def array(values: Ints) -> list[Any]:
        start = sum(len(section) for section in sections)
        raw = np.ascontiguousarray(values).view(np.uint8)
        whole = len(raw) - len(raw) % WORD
        sections.extend([raw[:whole], _padded(raw[whole:].tobytes())])
        return [values.dtype.str, len(values), start]

    def strings(column: Strings) -> list[Any]:
        return [array(column.codes), list(column.vocabulary)]

    header = {
        "label": strings(shard.label),
        "shape": [*map(array, (shard.parent, shard.end, shard.tree_start, shard.file_start))],
        "word_strings": {name: strings(column) for name, column in shard.word_strings.items()},
        "tree_strings": {name: strings(column) for name, column in shard.tree_strings.items()},
        "word_numbers": {name: array(column) for name, column in shard.word_numbers.items()},
        "notes": shard.notes,
    }
    text = _padded(json.dumps(header, separators=(",", ":")).encode())
    sections[:0] = [np.array([len(text)], np.uint64), text]
    total = _checksum(np.array([_checksum(section) for section in sections], np.uint64))
    for section in [np.array([~total], np.uint64), *sections]:
        stream.write(section.data)


def read_shard(content: bytes | mmap.mmap) -> Shard:
    """Raises ValueError if the content is damaged."""
    words = np.frombuffer(content, np.uint64)
    if len(words) < 2 or words[0] != ~_checksum(words[1:]):
        raise ValueError("wrong checksum")
    body = 2 * WORD + int(words[1])
    header = json.loads(content[2 * WORD : body])

    def array(dtype: str, length: int, start: int) -> Ints:
        return np.frombuffer(content, np.dtype(dtype), length, body + start)

    def strings(codes: list[Any], vocabulary: list[str]) -> Strings:
        return Strings(array(*codes), vocabulary)

    parent, end, tree_start, file_start = (array(*place) for place in header["shape"])
    shard = Shard(strings(*header["label"]), parent, end, tree_start, file_start)
    shard.word_strings = {name: strings(*at) for name, at in header["word_strings"].items()}
    shard.tree_strings = {name: strings(*at) for name, at in header["tree_strings"].items()}
    shard.word_numbers = {name: array(*at) for name, at in header["word_numbers"].items()}
    shard.notes = header["notes"]
    return shard


def _padded(raw: bytes) -> Ints:
    return np.frombuffer(raw + b" " * (-len(raw) % WORD), np.uint8)


def _checksum(section: Ints) -> np.uint64:
    """A plain sum runs at the speed of memory, which a CRC does not."""
    total: np.uint64 = section.view(np.uint64).sum()
    return total
