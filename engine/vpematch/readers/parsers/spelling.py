"""A parser is given plainer words than the user wrote, and its trees get the user's back."""

import re
from collections.abc import Iterable
from dataclasses import replace

from vpematch.corpus.build import narrowed
from vpematch.corpus.labels import overlay
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.corpus.tables import load_table

CAPITALS = re.compile(r"(?<![\w'-])[A-Z][A-Z']*+(?![\w-])(?:[ ,.?!*]++[A-Z']++(?![\w-]))*")


def for_parser(text: str) -> str:
    """With straight quotes and no shouting, as in the text that the parsers learnt from.

    The length stays the same.
    """
    for curly, straight in ('“"', '”"', "‘'", "’'"):
        text = text.replace(curly, straight)
    return CAPITALS.sub(_quietened, text)


def _quietened(capitals: re.Match[str]) -> str:
    table, lower = load_table("informal"), capitals[0].lower()
    words = re.findall(r"[a-z']+", lower)
    is_phrase = len(words) > 1 and not set(words).isdisjoint(table["common"].split())
    if is_phrase or any(re.fullmatch(table["stressed"], word) for word in words):
        return re.sub(r"\bi\b", "I", lower)
    return capitals[0]


def respelt(shard: Shard, words: Iterable[str]) -> Shard:
    """With the words as the user wrote them, in place of what the parser was given."""
    label = overlay(shard.label, shard.words, Strings.of(words)).compact()
    return replace(shard, label=narrowed(label))
