"""What users call a corpus's files, and which files are views of one document."""

import os
import re
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from itertools import pairwise
from unicodedata import normalize

import numpy as np

from vpematch.arrays import Ints
from vpematch.corpus.shard import Shard
from vpematch.readers.formats import COMPRESSIONS
from vpematch.stream.shards import ShardStream

SAME_TEXT = 0.8
"""The share of sentences in which views agree. A parser or an editor may have changed a few."""
_NO_LETTERS = re.compile(r"-[lr][rsc]b-|[\W_]")


def document_name(path: str) -> str:
    """A file's name without folder or extension."""
    return _spellings(path)[0][-1]


def _parts(path: str) -> tuple[str, ...]:
    # macOS stores accents apart from their letters, and gold may come from Windows.
    parts = normalize("NFC", path).replace("\\", "/").split("/")
    *folders, last = [part for part in parts if part not in ("", ".", "..")] or [""]
    stem = _stem(last)
    return *folders, stem if last[len(stem) :].lower() in COMPRESSIONS else last


def _stem(name: str) -> str:
    """As pathlib has it, which is too slow for a corpus of many files."""
    return name[:dot] if 0 < (dot := name.rfind(".")) < len(name) - 1 else name


def _spellings(path: str) -> list[tuple[str, ...]]:
    """A file's whole path, without its extension and with it."""
    *folders, last = _parts(os.path.abspath(path))  # noqa: PTH100
    return [(*folders, _stem(last)), (*folders, last)]


class FileNames:
    """Finds a corpus's files by name: `001`, `news/001`, `001.mrg` or `corpus/news/001.mrg.gz`."""

    def __init__(self, files: Iterable[str]) -> None:
        self._files = dict.fromkeys(files)
        self._by_last: list[dict[str, list[tuple[tuple[str, ...], str]]]] = [{}, {}]
        for file in self._files:
            for index, parts in zip(self._by_last, _spellings(file), strict=True):
                index.setdefault(parts[-1], []).append((parts, file))

    def find(self, name: str) -> list[str]:
        if name in self._files and name != document_name(name):
            return [name]
        wanted = _parts(name)
        for index in self._by_last:
            known = index.get(wanted[-1], ())
            if found := [file for parts, file in known if parts[-len(wanted) :] == wanted]:
                return found
        return []


class Documents(FileNames):
    """One corpus's files, each with the document that it is a view of."""

    def __init__(self, of_file: dict[str, str]) -> None:
        super().__init__(of_file)
        self.of_file = of_file

    def short_name(self, file: str) -> str:
        """The shortest name that gold can give the file's document."""
        names = (
            "/".join(parts[-size:])
            for parts in _spellings(file)
            for size in range(1, len(parts) + 1)
        )
        own = {self.of_file.get(file)}
        return next((n for n in names if {*map(self.of_file.get, self.find(n))} <= own), file)


def find_documents(streams: Sequence[ShardStream]) -> list[Documents]:
    """Files are views of one document if they have one name and the same sentences in order."""
    distinct = list(dict.fromkeys(streams))
    namesakes = defaultdict(list)
    for number, stream in enumerate(distinct):
        for file in dict.fromkeys(stream.files):
            namesakes[document_name(file)].append((file, number))
    doubtful = [own for files in namesakes.values() if len(files) > 1 for own in files]
    texts: dict[tuple[str, int], Ints] = {}
    for number, stream in enumerate(distinct):
        if wanted := {file for file, own in doubtful if own == number}:
            texts |= {(file, number): text for file, text in _texts(stream, wanted).items()}
    of_file: list[dict[str, str]] = [{} for _ in distinct]
    for name, files in namesakes.items():
        seen: list[Ints] = []
        for file, number in sorted(files):
            text = texts.get((file, number), np.zeros(0, np.uint32))
            place = next((at for at, own in enumerate(seen) if _agree(own, text)), len(seen))
            seen += [text] * (place == len(seen))
            of_file[number][file] = f"{name}/{place}" if place else name
    return [Documents(of_file[distinct.index(stream)]) for stream in streams]


def letters(words: str) -> str:
    """The letters and digits, which no parser or tokeniser changes."""
    return _NO_LETTERS.sub("", normalize("NFKD", words).casefold())


def digest(words: str) -> int:
    """Of a sentence's letters; 0 without any."""
    return zlib.crc32(letters(words).encode(errors="replace"))


def _texts(stream: ShardStream, wanted: Collection[str]) -> dict[str, Ints]:
    parts: dict[str, list[int]] = defaultdict(list)
    for own in stream.map(partial(_digests, wanted)):
        for file, digests in own:
            parts[file] += digests
    return {file: np.array(digests, np.uint32) for file, digests in parts.items()}


def _digests(wanted: Collection[str], shard: Shard) -> list[tuple[str, list[int]]]:
    words, starts = shard.forms.tolist(), shard.tree_word_start.tolist()
    return [
        (file, [digest("".join(words[a:b])) for a, b in pairwise(starts[first : stop + 1])])
        for file, (first, stop) in zip(shard.files, pairwise(shard.file_start), strict=True)
        if file in wanted
    ]


def _agree(one: Ints, other: Ints) -> bool:
    """A sentence that one of them lacks the words of, such as a failed parse, says nothing."""
    size = min(len(one), len(other))
    worded = (one[:size] > 0) & (other[:size] > 0)
    same = np.count_nonzero(worded & (one[:size] == other[:size]))
    return bool(same >= SAME_TEXT * (worded.sum() + abs(len(one) - len(other))))
