"""A shard as bytes that can be mapped into memory: a checksum, a JSON header, then the arrays."""

import json
import mmap
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np

from vpematch.arrays import Ints
from vpematch.corpus.schema import TABLES, Annotation
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.once import once

TREE_COLUMNS = ("label", "parent", "end", "tree_start", "file_start")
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

    def column(values: Annotation) -> list[Any]:
        if not isinstance(values, Strings):
            return [array(values)]
        packed = "\0".join(["", *values.vocabulary, ""]).encode(errors="surrogatepass")
        return [array(values.codes), array(np.frombuffer(packed, np.uint8))]

    header = {
        "trees": {name: column(getattr(shard, name)) for name in TREE_COLUMNS},
        "tables": {
            table: {name: column(own) for name, own in getattr(shard, table).columns().items()}
            for table in TABLES
        },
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

    def columns(places: dict[str, Any]) -> dict[str, Any]:
        return {
            name: Strings(array(*values), Packed(array(*packed[0]))) if packed else array(*values)
            for name, (values, *packed) in places.items()
        }

    tables: dict[str, Any] = {
        name: TABLES[name](**columns(places)) for name, places in header["tables"].items()
    }
    return Shard(**columns(header["trees"]), **tables, notes=header["notes"])


def _padded(raw: bytes) -> Ints:
    return np.frombuffer(raw + b" " * (-len(raw) % WORD), np.uint8)


def _checksum(section: Ints) -> np.uint64:
    """A plain sum runs at the speed of memory, which a CRC does not."""
    total: np.uint64 = section.view(np.uint64).sum()
    return total
