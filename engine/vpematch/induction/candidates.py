"""A short rule for the words that might be the construction."""

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, distinct
from vpematch.induction.evidence import Evidence
from vpematch.induction.places import Aspect, Clue
from vpematch.induction.terms import is_writable

ATTRIBUTES = ("word", "lemma", "tag", "upos", "dep")
WORDS_A_LABEL = 1_000
"""One more label is worth so many more candidates: among more, a model would hardly find it."""
CLUE_COST = 0.003
"""Of all the labels, which a further value must bring in."""


def candidate_clues(
    evidence: Evidence, wanted: Mask, right: Mask, known: Mask, block: Ints, fewest: int
) -> list[Clue]:
    """Any one of these makes a candidate. Of the words of `evidence`, the `known` ones count.

    A rule that lets in less than the `fewest` wrong words leaves a model nothing to learn from.
    Its attributes are then kept for the verdict, and a wider rule is made of the others.
    """
    clues, attributes = list[Clue](), list(ATTRIBUTES)
    while wider := _covering(evidence, wanted, known, block, attributes):
        clues = wider
        if (covered(evidence, clues) & known & ~right).sum() >= fewest:
            break
        attributes = [own for own in attributes if Aspect((), own) not in [c.aspect for c in clues]]
    return clues


def covered(evidence: Evidence, clues: list[Clue]) -> Mask:
    found: Mask = np.any([np.zeros(len(evidence), bool), *map(evidence.fires, clues)], axis=0)
    return found


def _covering(
    evidence: Evidence, wanted: Mask, known: Mask, block: Ints, attributes: list[str]
) -> list[Clue]:
    """A value must be wanted in two blocks of text, or it would only learn a list by heart."""
    chosen: dict[Aspect, list[str]] = {}
    left, wanted = known.copy(), wanted & known
    price = min(1 / WORDS_A_LABEL, wanted.sum() / max(known.sum(), 1) / 4)
    while True:
        best: tuple[float, Aspect, str] | None = None
        for aspect in (Aspect((), name) for name in attributes):
            rows, values = evidence.findings(aspect)
            codes, rows = values.codes[left.take(rows)], rows[left.take(rows)]
            own, size = wanted.take(rows), len(values.vocabulary) + 1
            pairs = distinct(block.take(rows[own]).astype(np.int64) * size + codes[own])
            worth = np.bincount(codes, own - price, size) - 1
            worth *= np.bincount(pairs % size, None, size) > 1
            code = int(worth.argmax())
            is_best = worth[code] > (best[0] if best else CLUE_COST * wanted.sum())
            if is_best and is_writable(values.vocabulary[code]):
                best = worth[code], aspect, values.vocabulary[code]
        if best is None:
            return [Clue(aspect, tuple(values)) for aspect, values in chosen.items()]
        chosen.setdefault(best[1], []).append(best[2])
        left &= ~evidence.fires(Clue(best[1], (best[2],)))


def root_clue(evidence: Evidence) -> Clue | None:
    """The relation of the root, if every sentence has one. Its spelling tells parsers apart."""
    shard = evidence.matcher.shard
    governor, relations = shard.word_table.governor, shard.word_table.dep
    if governor is None or relations is None:
        return None
    roots = np.flatnonzero((governor == 0) & (relations.codes != NONE))
    names = relations.take(roots).compact().vocabulary
    rooted = distinct(shard.tree_of.take(shard.words.take(roots)))
    is_general = len(rooted) == np.count_nonzero(np.diff(shard.tree_word_start))
    is_plain = all(name.isidentifier() for name in names)
    return Clue(Aspect((), "dep"), tuple(names)) if is_general and is_plain else None
