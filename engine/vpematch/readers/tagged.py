"""Tagged text: word/TAG or word_TAG, perhaps with chunks in square brackets."""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, pick, run_starts
from vpematch.corpus.labels import filled, passing
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.readers.base import Block, Reader, ReadOptions
from vpematch.readers.iob import chunked_shard
from vpematch.readers.lines import LINE_END, Lines, after_last, after_last_line, refuse

DEFAULT_CHUNK = "NP"
"""What unlabelled brackets hold, as in NLTK."""
_opening = re.compile(r"\[[A-Z-]*").fullmatch
_rule = re.compile(r"={3,}").fullmatch
# The word takes all it can, so "and/or_CC" and "e_mail/NN" are both read rightly.
_tagged = re.compile(r"(.+)(?<!\\)[/_](.+)|(\\)[/_](.+)").fullmatch
_chunk_on_own_line = re.compile(r"(?<![^\r\n])\[ [^\]\r\n]*\] *[\r\n]").search
_chunk_within_line = re.compile(r"\S +\[ | \] +\S").search


def read(blocks: Sequence[Block], options: ReadOptions) -> Shard:
    lines = Lines(blocks)
    split = [line.split() for line in lines.text]
    tokens = Strings.of(chain.from_iterable(split))
    line = np.repeat(np.arange(len(split)), [len(row) for row in split])
    opens, closes = passing(tokens, _opening), tokens.codes == tokens.code("]")
    is_word = ~(opens | closes | passing(tokens, _rule))
    words, tags = (
        tokens.map(lambda token: _halves(token)[0]),
        tokens.map(lambda token: _halves(token)[1]),
    )
    sentence = _sentences(lines, line, tokens, tags, is_word)
    all_words = np.flatnonzero(is_word)
    first_words = all_words[run_starts(sentence.take(all_words))]
    file_start = line.take(first_words).searchsorted(lines.block_start)

    def read_tokens(sound: Mask) -> Shard:
        used = sound.take(line)
        refuse(
            line[used & is_word & (tags.codes == tags.code(""))],
            "each word needs a tag, as in dog/NN or dog_NN",
        )
        brackets = np.flatnonzero(used & (opens | closes))
        unpaired = _unpaired(opens.take(brackets), sentence.take(brackets))
        refuse(
            line.take(brackets[unpaired]), "each [ needs its ] before the next chunk or sentence"
        )
        rows = np.flatnonzero(used & is_word)
        chunk_tags = _chunk_tags(tokens, rows, brackets, opens)
        tree_word_start = np.append(rows.searchsorted(first_words), len(rows))
        return chunked_shard(
            words.take(rows), tags.take(rows).compact(), chunk_tags, tree_word_start, file_start
        )

    sentence_of_line = np.full(len(split), NONE)
    sentence_of_line[line] = sentence
    return lines.read_sound(read_tokens, sentence_of_line, options)


def _halves(token: str) -> tuple[str, str]:
    found = _tagged(token)
    return (found[1] or found[3], found[2] or found[4]) if found else (token, "")


def _is_chunk_a_line(text: str) -> bool:
    """The layout of the Penn Treebank's .pos files, where a sentence runs over many lines."""
    return bool(_chunk_on_own_line(text)) and not _chunk_within_line(text)


def _sentences(lines: Lines, line: Ints, tokens: Strings, tags: Strings, is_word: Mask) -> Ints:
    """Each token's sentence: its line or, in Penn's layout, all up to a full stop or a rule."""
    block = lines.block_of.take(line)
    runs_on = np.array([_is_chunk_a_line(block.text) for block in lines.blocks], bool).take(block)
    is_stop = (tags.codes == tags.code(".")) & is_word
    in_chunk = np.cumsum(passing(tokens, _opening)) > np.cumsum(tokens.codes == tokens.code("]"))
    after_stop = np.roll(is_stop & ~in_chunk, 1)
    starts = np.where(runs_on, after_stop | passing(tokens, _rule), run_starts(line))
    return np.cumsum(starts | run_starts(block))


def _unpaired(is_opening: Mask, sentence: Ints) -> Mask:
    pairs = is_opening[:-1] & ~is_opening[1:] & (sentence[:-1] == sentence[1:])
    paired = np.zeros(len(sentence), bool)
    paired[:-1] |= pairs
    paired[1:] |= pairs
    return ~paired


def _chunk_tags(tokens: Strings, words: Ints, brackets: Ints, opens: Mask) -> Strings:
    bracket = pick(brackets, brackets.searchsorted(words) - 1)
    bracket[~opens.take(bracket)] = NONE
    labels = tokens.take(bracket).map(lambda token: token[1:] or DEFAULT_CHUNK)
    both = Strings.join([labels.map("I-".__add__), labels.map("B-".__add__)])
    return filled(both.take(np.arange(len(words)) + len(words) * run_starts(bracket)), "O")


def last_break(text: str) -> int:
    if _is_chunk_a_line(text):
        return after_last(rf"/\. *{LINE_END}", text)
    return after_last_line(text)


READER = Reader(read, last_break)
