"""A parser is given plainer words than the user wrote, and its trees get the user's back."""

from collections.abc import Iterable
from dataclasses import replace

from vpematch.corpus.build import narrowed
from vpematch.corpus.labels import overlay
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings


def plain_quotes(text: str) -> str:
    """The parsers learnt from text with straight quotes. The length stays the same."""
    for curly, straight in ('“"', '”"', "‘'", "’'"):
        text = text.replace(curly, straight)
    return text


def respelt(shard: Shard, words: Iterable[str]) -> Shard:
    """With the words as the user wrote them, in place of what the parser was given."""
    label = overlay(shard.label, shard.words, Strings.of(words)).compact()
    return replace(shard, label=narrowed(label))
