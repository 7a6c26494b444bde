"""A shard as bytes that can be mapped into memory: a checksum, a JSON header, then the arrays."""

import json
import mmap
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np

from vpematch.arrays import Ints
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.once import once

WORD = 8
LOOK_UPS_BEFORE_UNPACKING = 400


class Packed(Sequence[str]):
    """Strings set between NULs, which no input holds. Many searches look at only a few of them."""

    def __init__(self, packed: Ints) -> None:
        self._packed = packed
        self._look_ups = 0

    @once
    def _nuls(self) -> Ints:
        return np.flatnonzero(self._packed == 0)

    @once
    def _strings(self) -> list[str]:
        self._look_ups = LOOK_UPS_BEFORE_UNPACKING
        return str(self._packed.data, "utf-8", "surrogatepass").split("\0")[1:-1]

    def __len__(self) -> int:
        return len(self._nuls) - 1

    def __iter__(self) -> Iterator[str]:
        return iter(self._strings)

    def __getitem__(self, place: Any) -> Any:
        self._look_ups += 1
        if self._look_ups > LOOK_UPS_BEFORE_UNPACKING or isinstance(place, slice) or place < 0:
            return self._strings[place]
        string = self._packed.data[self._nuls[place] + 1 : self._nuls[place + 1]]
        return str(string, "utf-8", "surrogatepass")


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
        packed = "\0".join(["", *column.vocabulary, ""]).encode(errors="surrogatepass")
        return [array(column.codes), array(np.frombuffer(packed, np.uint8))]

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

    def strings(codes: list[Any], vocabulary: list[Any]) -> Strings:
        return Strings(array(*codes), Packed(array(*vocabulary)))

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
