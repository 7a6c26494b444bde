"""Flat trees from words, their tags and their chunk tags."""

from vpematch.arrays import Ints, Mask, run_starts
from vpematch.corpus.build import unescape_word
from vpematch.corpus.labels import passing, without
from vpematch.corpus.shard import Shard
from vpematch.corpus.spans import Phrases, flat_shard
from vpematch.corpus.strings import Strings


def chunked_shard(
    words: Strings, tags: Strings, chunk_tags: Strings, tree_word_start: Ints, file_start: Ints
) -> Shard:
    """Any of the usual schemes will do: IOB1, IOB2, IOBES or BILOU."""
    label = without(chunk_tags.map(lambda tag: tag[2:]), "")
    opens = run_starts(label.codes) | _opens(chunk_tags, "B", "S", "U")
    opens[1:] |= _opens(chunk_tags, "E", "L", "S", "U")[:-1]
    opens[tree_word_start[tree_word_start < len(opens)]] = True
    chunks = Phrases.chunks(label, opens & (label.codes >= 0))
    shard = flat_shard(words.map(unescape_word), tags, [chunks], tree_word_start, file_start)
    shard.word_table.chunk = chunk_tags
    return shard


def _opens(strings: Strings, *prefixes: str) -> Mask:
    return passing(strings, lambda string: string.startswith(prefixes))
