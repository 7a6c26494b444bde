"""Evidence that some strings are the tags, or the lemmas, of some words."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from vpematch.corpus.tables import load_table

UNIVERSAL = 0.9
"""What a universal tag counts for, beside one of a language's own."""
has_letter = re.compile(r"[^\W\d_]").search


def share(truths: Iterable[object]) -> float:
    found = list(map(bool, truths))
    return found.count(True) / (len(found) or 1)


def known_share(tags: Sequence[str]) -> float:
    """How many belong to a common tag set. Brown's `nn-tl` counts as `nn`."""
    known = _known()
    return sum(known.get(tag.partition("-")[0], 0) for tag in tags) / max(len(tags), 1)


def is_known(tag: str) -> bool:
    return tag in _known()


def shaped_share(tags: Sequence[str]) -> float:
    return share(map(re.compile(load_table("columns")["tags"]["shape"]).fullmatch, tags))


def is_closed_class(tags: Sequence[str]) -> bool:
    """Whether a few values make up a long list, as tags do and words do not."""
    return len(tags) >= 8 and 1 < len(set(tags)) <= 0.6 * len(tags)


def could_be_lemma(word: str, lemma: str) -> bool:
    word, lemma = word.casefold(), lemma.casefold()
    return word == lemma or (
        len(lemma) > 1 and word.startswith(lemma[: max(2, (len(lemma) + 1) // 2)])
    )


@cache
def _known() -> dict[str, float]:
    table = load_table("columns")["tags"]
    known = dict.fromkeys(table["capitals"].split(), 1.0)
    for kind, weight in (("particular", 1.0), ("universal", UNIVERSAL)):
        for tag in table[kind].split():
            known |= dict.fromkeys((tag, tag.lower(), tag.title()), weight)
    return known
