"""spaCy parses a tidier stand-in for informal text, as grammars/informal.toml describes it."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from vpematch.arrays import NONE, Ints, Mask
from vpematch.corpus.tables import load_table

if TYPE_CHECKING:
    from spacy.tokens import Doc

ANNOTATION: list[int | str] = ["TAG", "POS", "DEP", "LEMMA", "MORPH", "HEAD"]


class StandIn(NamedTuple):
    written: "Doc"
    shown: "Doc"
    """The same object, if nothing needs tidying."""
    hidden: Ints
    """For each written word, its entry in the table's `hidden`, or NONE."""

    @classmethod
    def of(cls, written: "Doc") -> "StandIn":
        words = [token.text for token in written]
        if written.lang_ != "en" or not any(map(_may_be_tidied, words)):
            return cls(written, written, np.full(len(words), NONE))
        hidden, spelt = _hidden(words), _with_apostrophes(words)
        if spelt == words and (hidden == NONE).all():
            return cls(written, written, hidden)
        from spacy.tokens import Doc

        kept = np.flatnonzero(hidden == NONE)
        spaces = np.logical_or.reduceat(written.to_array("SPACY"), kept)
        starts: Any = written.to_array("SENT_START").view(np.int64)[: len(kept)].tolist()
        shown = Doc(written.vocab, [spelt[n] for n in kept], spaces.tolist(), sent_starts=starts)
        for token, place in zip(shown, kept.tolist(), strict=True):
            if written[place].norm_ != written[place].lower_:  # The tokenizer knew it: "ca", "can".
                token.norm_ = written[place].norm_
        return cls(written, shown, hidden)

    @property
    def is_shown(self) -> Mask:
        return np.equal(self.hidden, NONE)

    def as_written(self, parsed: "Doc") -> "Doc":
        """The written words with the parse of `shown`. A hidden one depends on a root beside it."""
        if self.shown is self.written:
            return parsed
        doc, is_shown = self.written, self.is_shown
        kept, places = np.flatnonzero(is_shown), np.arange(len(doc))
        # An opening mark goes with the word that it touches, and all else with the word before.
        stops = np.flatnonzero(doc.to_array("SPACY").astype(bool) | (places == len(doc) - 1))
        beside = (np.cumsum(is_shown) - 1).clip(0).take(stops.take(stops.searchsorted(places)))
        roots, sizes = zip(*((own.root.i, len(own)) for own in parsed.sents), strict=True)
        heads = kept.take(np.repeat(roots, sizes).take(beside))
        heads[kept] = kept.take([token.head.i for token in parsed])
        values: Any = np.zeros((len(doc), len(ANNOTATION)), np.uint64)
        values[kept] = parsed.to_array(ANNOTATION)
        values[:, -1] = (heads - places).view(np.uint64)
        for place in np.flatnonzero(~is_shown).tolist():
            entry = load_table("informal")["hidden"][self.hidden[place]]
            texts = entry["tag"], entry["upos"], entry["dep"], doc[place].lower_
            values[place, : len(texts)] = list(map(doc.vocab.strings.add, texts))
        return doc.from_array(ANNOTATION, values)


def _hidden(words: list[str]) -> Ints:
    """Something is always left to parse."""
    hidden = np.array(list(map(_hidden_as, words)), int)
    table, marks = load_table("informal"), []
    for place in np.flatnonzero(hidden != NONE).tolist():
        if re.fullmatch(table["emphasis"], words[place]):
            marks.append(place)
        elif place and words[place - 1].lower() in table["articles"]:
            hidden[place] = NONE
    if len(marks) == 1 and marks[0] > 0:
        hidden[marks] = NONE
    return hidden if (hidden == NONE).any() else np.full(len(words), NONE)


@lru_cache(maxsize=50_000)
def _may_be_tidied(word: str) -> bool:
    is_bare = any(word == bare for _, bare, _ in load_table("informal")["contractions"])
    return is_bare or _hidden_as(word) != NONE


@lru_cache(maxsize=50_000)
def _hidden_as(word: str) -> int:
    entries = enumerate(load_table("informal")["hidden"])
    return next((n for n, own in entries if re.fullmatch(own["words"], word.lower())), NONE)


def _with_apostrophes(words: list[str]) -> list[str]:
    spelt = words.copy()
    for before, bare, full in load_table("informal")["contractions"]:
        if bare in words:
            for place in range(1, len(words)):
                if words[place] == bare and re.fullmatch(before, words[place - 1].lower()):
                    spelt[place] = full
    return spelt
