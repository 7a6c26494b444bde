"""Each word's lemma: the input's own where it has one, else from an English dictionary."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from vpematch.arrays import NONE, Ints, distinct
from vpematch.corpus.labels import overlay
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.corpus.tables import load_table
from vpematch.errors import VpematchError


def lemmas(shard: Shard, wanted: "Ints | None" = None) -> Strings:
    """Of the words with these numbers, or of all."""
    wanted = np.arange(len(shard.words)) if wanted is None else wanted
    given = (shard.word_table.lemma or Strings.missing(0)).take(wanted).compact()
    lacking = (given.codes == NONE).nonzero()[0]
    if not len(lacking):
        return given
    # One number names each pair of a word and a tag.
    tags = shard.tags.take(wanted.take(lacking)).compact()
    forms, names = shard.forms.vocabulary, [*tags.vocabulary, ""]
    words = shard.forms.codes.take(wanted.take(lacking)).astype(np.int64)
    pairs = words * len(names) + tags.codes % len(names)
    kinds = distinct(pairs)
    found = Strings.of(
        lemma(forms[kind // len(names)], names[kind % len(names)]) for kind in kinds.tolist()
    )
    found = found.take(np.searchsorted(kinds, pairs))
    return overlay(given, lacking, found) if given.vocabulary else found


@lru_cache(maxsize=100_000)
def lemma(word: str, tag: str) -> str:
    table = load_table("lemmas")
    if tag in table["tags"]["cased"]:
        return word
    word = word.lower().replace("’", "'")
    if tag in table["forms"] and word in table["forms"][tag]:
        return str(table["forms"][tag][word])
    if tag not in table["classes"]:
        return word
    for word_class in table["classes"][tag]:
        if listed := look_up("lemma_lu", word, word_class):
            found = listed.split("/")
            return word if word in found and tag in table["tags"]["uninflected"] else found[0]
    return respelt_ending(word, table["endings"].get(table["classes"][tag][0], ()))


def respelt_ending(word: str, endings: Iterable[Sequence[str]]) -> str:
    """By the first regular expression that matches, and its replacement."""
    for ending, replacement in endings:
        stem, changes = re.subn(ending, replacement, word, count=1)
        if changes:
            return stem
    return word


def look_up(dictionary: str, word: str, word_class: str) -> str:
    """The rest of the word's row in one of LemmInflect's dictionaries, if it has one."""
    rows, key = _dictionary(dictionary), f"{word},{word_class},"
    row = rows[min(bisect_left(rows, key), len(rows) - 1)]
    return row.removeprefix(key) if row.startswith(key) else ""


@cache
def _dictionary(name: str) -> list[str]:
    """LemmInflect's rows of `word,class,form/form,...`.

    Importing the package would import spaCy and index every row: over a second, against 20 ms.
    """
    import gzip
    from importlib.util import find_spec

    package = find_spec("lemminflect")
    if package is None or package.origin is None:
        raise VpematchError("lemmas need LemmInflect: pip install lemminflect")
    packed = (Path(package.origin).parent / "resources" / f"{name}.csv.gz").read_bytes()
    return sorted(gzip.decompress(packed).decode().splitlines())
