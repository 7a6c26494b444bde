"""spaCy's Docs to a shard."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, distinct, end_to_end, offsets, pick, run_starts
from vpematch.corpus.ancestors import climb
from vpematch.corpus.labels import without
from vpematch.corpus.schema import WordTable
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.readers.dependencies.conversion import Parsed, best_tags

if TYPE_CHECKING:
    from spacy.strings import StringStore
    from spacy.tokens import Doc, Span

ATTRIBUTES = (
    "ORTH",
    "TAG",
    "POS",
    "LEMMA",
    "DEP",
    "MORPH",
    "HEAD",
    "IDX",
    "LENGTH",
    "SENT_START",
    "IS_SPACE",
)


def annotation_of(part: "Doc | Span") -> str | None:
    """`DEP` if it is parsed, `TAG` if it is only tagged, and None if it is just words."""
    if part.doc.has_annotation("DEP"):
        return "DEP"
    return "TAG" if part.doc.has_annotation("TAG") or part.doc.has_annotation("POS") else None


def in_sentences(parts: Iterable["Doc | Span"]) -> Iterator["Doc | Span"]:
    """What has no sentence boundaries gets them from its punctuation, in a copy."""
    from spacy.pipeline import Sentencizer

    for part in parts:
        whole = part[:]
        is_split = part.doc.has_annotation("SENT_START")
        yield part if is_split else Sentencizer()(part.doc.copy())[whole.start : whole.end]


def shard_from_docs(docs: Iterable[Any]) -> Shard:
    """Each Doc or Span is a file, and offsets are into the Doc's text. White space is no word."""
    from spacy.attrs import IDS  # type: ignore[import-not-found]

    attributes = [IDS[name] for name in ATTRIBUTES]
    tables: list[Ints] = [np.zeros((0, len(ATTRIBUTES)), np.uint64)]
    stores = {}
    for doc in docs:
        tables.append(doc.to_array(attributes))
        stores[id(doc.vocab)] = doc.vocab.strings
    doc_start = offsets(np.array([len(table) for table in tables[1:]], int))
    tokens = dict(zip(ATTRIBUTES, np.concatenate(tables).view(np.int64).T, strict=True))
    is_word = tokens["IS_SPACE"] == 0
    words = np.flatnonzero(is_word)
    tokens["SENT_START"][doc_start[doc_start < len(is_word)]] = 1
    sentence = np.cumsum(tokens["SENT_START"] == 1)
    tree_word_start = np.flatnonzero(end_to_end(run_starts(sentence.take(words)), True))
    file_start = words.take(tree_word_start[:-1]).searchsorted(doc_start)
    word, tag, upos, lemma, dep, feats = (
        _strings(tokens[name].take(words), list(stores.values())) for name in ATTRIBUTES[:6]
    )
    governor = _governors(tokens["HEAD"], is_word, sentence, tree_word_start).astype(np.int32)
    governor[dep.codes == NONE] = NONE
    table = WordTable(lemma=lemma, dep=dep, upos=upos, governor=governor, feats=without(feats, "_"))
    table.start_char = tokens["IDX"].take(words)
    table.end_char = table.start_char + tokens["LENGTH"].take(words)
    parsed = Parsed(word, best_tags(tag, upos), table, tree_word_start, file_start)
    return parsed.shard(parsed.phrases())


def _strings(keys: Ints, stores: Sequence["StringStore"]) -> Strings:
    used = distinct(keys.view(np.uint64))
    spell = stores[0].__getitem__ if len(stores) == 1 else partial(_spelt, stores)
    texts = without(Strings.of(map(spell, used.tolist())), "")
    return texts.take(used.searchsorted(keys.view(np.uint64)))


def _spelt(stores: Sequence["StringStore"], key: Any) -> str:
    return str(next(store[key] for store in stores if key in store))


def _governors(distance: Ints, is_word: Mask, sentence: Ints, tree_word_start: Ints) -> Ints:
    head = np.arange(len(distance)) + distance
    is_outside = (head < 0) | (head >= len(head)) | (sentence.take(head, mode="clip") != sentence)
    head[(distance == 0) | is_outside] = NONE
    head = pick(climb(head, ~is_word), head[is_word])
    number = np.cumsum(is_word).take(head) - np.repeat(
        tree_word_start[:-1], np.diff(tree_word_start)
    )
    return np.where((head >= 0) & is_word.take(head), number, 0)
