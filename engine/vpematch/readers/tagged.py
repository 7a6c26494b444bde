"""Tagged text: word/TAG or word_TAG, perhaps with chunks in square brackets."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import chain

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, distinct, end_to_end, pick, run_starts
from vpematch.corpus.labels import filled, passing
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.readers.base import Block, Reader, ReadOptions
from vpematch.readers.chunks import chunked_shard
from vpematch.readers.lines import Lines, after_stops, before_last_sentence, refuse, split_lines
from vpematch.readers.tags import (
    could_be_lemma,
    has_letter,
    is_closed_class,
    known_share,
    shaped_share,
    share,
)

DEFAULT_CHUNK = "NP"
"""What unlabelled brackets hold, as in NLTK."""
TESTED_CHARS = 2_000
TESTED_TOKENS = 60
ASIDES = r"""(?x)\n[ \t]*+(?:
    (?:\#\ |\*x\*).*                            # a comment
  | (?:</?[A-Za-z][^<>\n]*+>[ \t]*+)++(?!\S)    # markup
  | (?:[^\s/_]++\ ){0,2}[^\s/]*[^\s/_]:(?=[ \t]++\S+[/_])  # a speaker
  | [^\s/_]+:(?=[ \t]*+(?:\n|\Z))               # a speaker who says nothing
  | \d++[.)]?(?=[ \t]++\S+[/_])                 # the line's number
)"""
"""What may begin a line, and is no part of a sentence."""
_opening = re.compile(r"\[[A-Z-]*").fullmatch
_rule = re.compile(r"={3,}|</?s>").fullmatch
# The word takes all it can, so "and/or_CC" and "e_mail/NN" are both read rightly.
_tagged = re.compile(r"(.+)(?<!\\)[/_](.+)|(\\)[/_](.+)").fullmatch
_is_address = re.compile(r".*://|[@#]\w*_[a-z\d]+$").match
_chunk_on_own_line = re.compile(r"(?<![^\r\n])\[ [^\]\r\n]*\] *[\r\n]").search
_chunk_within_line = re.compile(r"\S +\[ | \] +\S").search


class _End(IntEnum):
    """What ends a sentence, besides the end of the file."""

    LINE = 0
    FULL_STOP_TAG = 1
    """Or a rule: the Penn Treebank's .pos files, which have a chunk on each line."""
    BLANK_LINE = 2
    STOP = 3


def read(blocks: Sequence[Block], options: ReadOptions) -> Shard:
    tokens = _Tokens(Lines(blocks))
    sentence_of_line = np.full(len(tokens.lines.text), NONE)
    sentence_of_line[tokens.line] = tokens.sentence
    return tokens.lines.read_sound(tokens.read, sentence_of_line, options)


def sentence_starts(block: Block) -> list[tuple[int, int]]:
    """Each one's first line, and how many tokens remain there; 0 if it begins the line."""
    tokens = _Tokens(Lines([block]))
    firsts = tokens.sentence.searchsorted(distinct(tokens.sentence[tokens.is_word]))
    lines = tokens.line.take(firsts)
    rest = (tokens.sizes.cumsum().take(lines) - firsts) * ~run_starts(tokens.line).take(firsts)
    return list(zip(lines.tolist(), rest.tolist(), strict=True))


class _Tokens:
    def __init__(self, lines: Lines) -> None:
        split = _split(lines.text)
        self.lines, self.tokens = lines, Strings.of(chain.from_iterable(split))
        self.sizes = np.array([len(row) for row in split], int)
        self.line = np.repeat(np.arange(len(split)), self.sizes)
        self.opens = passing(self.tokens, _opening)
        self.closes = self.tokens.codes == self.tokens.code("]")
        self.is_rule = passing(self.tokens, _rule)
        self.is_word = ~(self.opens | self.closes | self.is_rule)
        self.words = self.tokens.map(lambda token: _halves(token)[0])
        self.tags = self.tokens.map(lambda token: _halves(token)[1])
        self.sentence = self._sentences()

    def read(self, sound: Mask) -> Shard:
        line, used = self.line, sound.take(self.line)
        refuse(
            line[used & self.is_word & (self.tags.codes == self.tags.code(""))],
            "each word needs a tag, as in dog/NN or dog_NN",
        )
        brackets = np.flatnonzero(used & (self.opens | self.closes))
        unpaired = _unpaired(self.opens.take(brackets), self.sentence.take(brackets))
        refuse(
            line.take(brackets[unpaired]), "each [ needs its ] before the next chunk or sentence"
        )
        rows, all_words = np.flatnonzero(used & self.is_word), np.flatnonzero(self.is_word)
        first_words = all_words[run_starts(self.sentence.take(all_words))]
        return chunked_shard(
            self.words.take(rows),
            self.tags.take(rows).compact(),
            _chunk_tags(self.tokens, rows, brackets, self.opens),
            end_to_end(rows.searchsorted(first_words), len(rows)),
            line.take(first_words).searchsorted(self.lines.block_start),
        )

    def first_lines(self) -> Ints:
        """The lines that begin with a sentence."""
        return self.line.compress(run_starts(self.sentence) & run_starts(self.line))

    def _sentences(self) -> Ints:
        block = self.lines.block_of.take(self.line)
        ends = np.array([_sentence_end(block.opening) for block in self.lines.blocks], int)
        starts = run_starts(block)
        for end in set(ends.tolist()):
            starts |= (ends.take(block) == end) & self._starts(_End(end))
        return np.cumsum(starts)

    def _starts(self, end: _End) -> Mask:
        if end == _End.LINE:
            return run_starts(self.line)
        if end == _End.FULL_STOP_TAG:
            is_stop = (self.tags.codes == self.tags.code(".")) & self.is_word
            in_chunk = np.cumsum(self.opens) > np.cumsum(self.closes)
            starts: Mask = np.roll(is_stop & ~in_chunk, 1) | self.is_rule
            return starts
        starts = run_starts(self.lines.paragraphs(self.sizes == 0).take(self.line)) | self.is_rule
        return starts | after_stops(self.words) if end == _End.STOP else starts


def _split(lines: Sequence[str]) -> list[list[str]]:
    """Each line's tokens."""
    text = re.sub(ASIDES, "\n", "\n".join(["", *lines]))
    return [line.split() for line in text.split("\n")[1:]]


def _halves(token: str) -> tuple[str, str]:
    found = _tagged(token)
    return (found[1] or found[3], found[2] or found[4]) if found else (token, "")


def _sentence_end(opening: str) -> _End:
    if _chunk_on_own_line(opening) and not _chunk_within_line(opening):
        return _End.FULL_STOP_TAG
    sizes = list(map(len, _split(split_lines(opening[:TESTED_CHARS]))))
    if share(size == 1 for size in sizes if size) < 0.95:
        return _End.LINE
    has_gaps = "0" in "".join("01"[size > 0] for size in sizes).strip("0")
    return _End.BLANK_LINE if has_gaps else _End.STOP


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


def _last_break(text: str, opening: str = "") -> int:
    return before_last_sentence(text, lambda lines: _Tokens(lines).first_lines(), opening)


def _recognises(opening: str) -> bool:
    """Addresses, paths and dates have slashes too, but nothing like tags after them."""
    if "/" not in opening and "_" not in opening:
        return False
    tokens = list(chain.from_iterable(_split(split_lines(opening[:TESTED_CHARS]))))
    tokens = tokens[:TESTED_TOKENS]
    tokens = [token for token in tokens if not (_opening(token) or _rule(token) or token == "]")]
    pairs = [_halves(token) for token in tokens if not _is_address(token)]
    tags = [tag for word, tag in pairs if tag and has_letter(word)]
    if 2 * sum(bool(tag) for _, tag in pairs) <= len(tokens):
        return False
    if known_share(tags) >= 0.4 or not tags and all(not tag.isdigit() for _, tag in pairs):
        return True
    # Tags that we do not know must be on nearly every word, and be neither lemmas nor the words.
    words = [word for word, tag in pairs if tag and has_letter(word)]
    if (
        share(tag for _, tag in pairs) < 0.8
        or share(re.search(r"\d", word) for word, _ in pairs) > 0.5
        or share(map(could_be_lemma, words, tags)) > 0.5
        or known_share(words) > 0.5
    ):
        return False
    # In a list such as "he/she his/her", the halves are written alike and no mark has a tag.
    has_marks = any(tag and not any(map(str.isalnum, word)) for word, tag in pairs)
    is_list = not has_marks and share(map(_are_alike, words, tags)) >= 0.5
    if is_list:
        tags = [tag for _, tag in set(zip(words, tags, strict=True))]
    elif len(tags) > 1 and shaped_share(tags) >= 0.8:
        return True
    is_short = not is_list and len(tags) > 3 and all(len(t) < 4 and t.isalpha() for t in tags)
    return share(map(has_letter, tags)) > 0.8 and (is_closed_class(tags) or is_short)


def _are_alike(word: str, tag: str) -> bool:
    """Whether both are plain words, in capitals or not, of a script that has capitals."""
    is_plain = tag.rstrip(",;.").isalpha() and word.lower() != word.upper()
    return is_plain and word.isupper() == tag.isupper()


READER = Reader(read, _last_break, recognises=_recognises)
