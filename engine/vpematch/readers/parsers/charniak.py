"""Parsing with Charniak's parser: its first stage alone, as in Nielsen 2004."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from vpematch.arrays import offsets
from vpematch.corpus.shard import Shard
from vpematch.errors import VpematchError
from vpematch.readers.base import Block, ReadOptions
from vpematch.readers.brackets import reader as brackets
from vpematch.readers.parsers.spelling import respelt

FAILED = "sentences that could not be parsed, kept as flat trees"
MODEL = "bllip_wsj_no_aux"
OVERPARSING = 5
LONGEST_SENTENCE = 120
LONGEST_WORD = 100
"""The parser copies words into buffers of a fixed size."""
PENN_SPELLINGS = {
    "(": "-LRB-",
    ")": "-RRB-",
    "{": "-LCB-",
    "}": "-RCB-",
    "[": "-LRB-",
    "]": "-RRB-",
    "—": "--",
    "–": "--",
    "…": "...",
}
ABBREVIATIONS = (
    "mr mrs ms dr prof st jr sr mt gen gov sen rep rev inc corp co ltd vs e.g i.e u.s fig"
)


def version(name: str) -> str:
    try:
        return f"{metadata.version('bllipparser')} {MODEL}"
    except metadata.PackageNotFoundError:
        raise VpematchError(
            "Charniak's parser is not installed: pip install 'vpematch[charniak]' "
            "(building it needs swig, flex and a C++ compiler)"
        ) from None


def parse_tokens(name: str, sentences: Sequence[list[str]]) -> Shard:
    parser = _load(name)
    trees = [_parse(parser, words) for words in sentences]
    flat = (f"(S1 (X{' (X _)' * len(words)}))" for words in sentences)
    text = "\n".join(tree or instead for tree, instead in zip(trees, flat, strict=True))
    shard = brackets.read([Block(name, text)], ReadOptions())
    shard.notes = {FAILED: trees.count(None)} if None in trees else {}
    return respelt(shard, (word for words in sentences for word in words))


def parse_text(name: str, passages: Sequence[str]) -> Shard:
    split = [list(_sentences(passage)) for passage in passages]
    shard = parse_tokens(name, [words for sentences in split for words in sentences])
    shard.file_start = offsets(np.array(list(map(len, split)), int))
    return shard


def _parse(parser: Any, words: list[str]) -> str | None:
    if len(words) > LONGEST_SENTENCE:
        return None
    parses = parser.parse(list(_penn_words(words)), rerank=False)
    if not len(parses) or len(parses[0].ptb_parse.tokens()) != len(words):
        return None
    return str(parses[0].ptb_parse)


def _penn_words(words: list[str]) -> Iterator[str]:
    is_quoting = False
    for word in words:
        if word == '"':
            is_quoting = not is_quoting
            yield "``" if is_quoting else "''"
        else:
            yield PENN_SPELLINGS.get(word) or re.sub(r"[^!-'*-~]", "x", word[:LONGEST_WORD])


def _sentences(passage: str) -> Iterator[list[str]]:
    splitter, tokenizer = _tokenizers()
    for sentence in splitter.tokenize(passage):
        # The tokenizer respells double quotes, so the words are cut from the sentence itself.
        sentence = re.sub("([—–…]|''|``)", r" \1 ", sentence)
        rest, words = "".join(sentence.split()), []
        for token in tokenizer.tokenize(sentence):
            size = 1 if token in ("``", "''") and rest[0] == '"' else len(token)
            words.append(rest[:size])
            rest = rest[size:]
        yield words


@cache
def _tokenizers() -> tuple[Any, Any]:
    from nltk.tokenize import NLTKWordTokenizer, punkt

    parameters = punkt.PunktParameters()
    parameters.abbrev_types = set(ABBREVIATIONS.split())
    return punkt.PunktSentenceTokenizer(parameters), NLTKWordTokenizer()


def _load(name: str) -> Any:
    version(name)
    return _parser()


@cache
def _parser() -> Any:
    """The library can load a model only once in a process."""
    import bllipparser
    import nltk

    try:
        model = Path(nltk.data.find(f"models/{MODEL}/parser/terms.txt")).parent
    except LookupError:
        command = f"python -m nltk.downloader {MODEL}"
        raise VpematchError(
            f"the model for Charniak's parser is not installed: {command}"
        ) from None
    parser = bllipparser.RerankingParser()
    parser.load_parser_model(f"{model}/", nbest=1, overparsing=OVERPARSING)
    return parser
