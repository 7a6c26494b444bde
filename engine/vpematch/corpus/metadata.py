"""What an input says about each sentence: its id, its document and its metadata."""

import re
from collections.abc import Mapping

import numpy as np

from vpematch.arrays import NONE, Floats, Ints, only, pick
from vpematch.corpus.labels import extracted, otherwise, without
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings

WHOLE_FILE = ""
"""The id of a document that the input describes but does not mark."""
NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?"


def ids(shard: Shard, trees: Ints) -> dict[str, Strings]:
    """As the output and expressions call them. Each is missing where the input has none."""
    missing = Strings.missing(len(trees))
    own = shard.sentence_table.id
    return {
        "document": _document_ids(shard, trees) if shard.has_documents else missing,
        "sentence_id": missing if own is None else own.take(trees),
    }


def _document_ids(shard: Shard, trees: Ints) -> Strings:
    """A document without an id goes by its number in its file."""
    own = document_numbers(shard, trees)
    distinct, codes = np.unique(own, return_inverse=True)
    numbered = Strings.of(map(str, distinct.tolist())).take(only(codes, own != NONE))
    return without(otherwise(shard.documents(trees).id, numbered), WHOLE_FILE)


def document_numbers(shard: Shard, trees: Ints) -> Ints:
    """In their files, from 1; NONE for a tree in no document that the input marks."""
    number = shard.documents(trees).number
    assert number is not None
    return number


def file_names(shard: Shard, trees: Ints) -> Strings:
    files = Strings.of(shard.files or [""] * (len(shard.file_start) - 1))
    return files.take(pick(shard.file_of, trees))


def metadata(shard: Shard, trees: Ints, name: str) -> Strings:
    """The value in a table of metadata, or else the sentence's own, or else its document's.

    Letter case is set aside, and `_` stands for spaces and punctuation: `first_name` finds the
    column `First name`.
    """
    spelt = r"(?:[^\w\n=]|_)++".join(map(re.escape, re.findall(r"[^\W_]+", name)))
    line = rf"(?im)^#(?:[^\w\n=]|_)*+(?:meta::|meta\.)?{spelt}(?:[^\w\n=]|_)*+=[ \t]*(.*)"
    values = Strings.missing(len(trees))
    for comments in _comments(shard, trees):
        values = otherwise(extracted(comments, line), values)
    return values


def numbers(values: Strings) -> Floats:
    """Missing for whatever is not written as a number."""
    values, is_number = values.compact(), re.compile(NUMBER).fullmatch
    read = [float(text) if is_number(text) else np.nan for text in values.vocabulary]
    return np.array([*read, np.nan]).take(values.codes)


def metadata_names(shard: Shard) -> set[str]:
    """As expressions spell them."""
    texts = (own.compact().vocabulary for own in _comments(shard, np.arange(shard.tree_count)))
    everything = "\n".join(text for own in texts for text in own)
    names = set(re.findall(r"(?m)^#(?:\s*meta(?:::|\.))?([^=\n]*)=", everything))
    return {"_".join(re.findall(r"[^\W_]+", name.lower())) for name in names} - {""}


def as_comments(values: Mapping[str, str]) -> str:
    """Metadata in the form in which shards keep it."""
    lines = (f"# {name.replace('=', ' ')} = {own}" for name, own in values.items() if own.strip())
    return "\n".join(" ".join(line.split()) for line in lines)


def _comments(shard: Shard, trees: Ints) -> list[Strings]:
    """Those of the documents, then the sentences', and then those from a table beside them."""
    table = shard.sentence_table
    own = (column.take(trees) for column in (table.comments, table.listed) if column is not None)
    return [column for column in (shard.documents(trees).comments, *own) if column is not None]
