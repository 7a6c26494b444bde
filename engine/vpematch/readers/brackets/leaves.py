"""Treebanks that write their words in ways of their own, told from each file's opening.

Such words are first respelt so that the scan takes each for one leaf, and restored afterwards.
"""

import re
from dataclasses import replace

import numpy as np

from vpematch.arrays import Ints, marks, offsets, only
from vpematch.corpus.build import narrowed
from vpematch.corpus.categories import starting_with
from vpematch.corpus.labels import without
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.errors import InputError
from vpematch.readers.base import Block
from vpematch.readers.brackets.tidy import OVER_WORDS, without_comments

BEFORE_LEMMA, SPACE, ONE_MORE_PART = "\ufffe", "\uffff", "\ufdd0"
"""Unicode keeps these out of all text. The last stands in front of a word, for each later part."""
WITH_LEMMA = r"(\([^\s()]++\s++[^\s()]++)\s++([^\s()]++\s*+\))"
BRACKETED_WORD = r"(\([^\s()]++)\s++\(([^\s()][^()]*+)\)(?=\s*+\))"
WORD_WITH_BRACKETS = (
    r"(?<=\s)(?:[^\s()]++\([^\s()]++\)|\([^\s()]++\)(?=[^\s()]))(?:[^\s()]|\([^\s()]++\))*+"
)
PHRASE = r"(?:ROOT|TOP|S|SBARQ?|SINV|SQ|FRAG|(?:WH)?(?:[NPVQ]|ADJ|ADV)P|PRT|INTJ)(?![A-Za-z$])"
# The usual starts, which settle the matter quickly: a tag in capitals over one plain word, or a
# word beside a phrase, as in trees that have no tags.
_is_usual = re.compile(
    r"\s*+(?:\([^\s()]*+\s*+(?=\())++\((?:[-A-Z$]{2,}+|\W++) (?!\d++[=)]|\*0)[^\s()]++\)"
    r"|\s*+(?=\()(?s:.{0,600}?)\([A-Z]++ [^\s()]++\s++\("
).match


def joined_words(block: Block, is_insisted: bool) -> str:
    """The block's text, with each word and all that belongs to it as one string."""
    if _is_usual(block.file_opening or block.text):
        return block.text
    opening = without_comments(block.opening)
    innermost = [(label, words.split()) for label, words in re.findall(OVER_WORDS, opening)]
    if not is_insisted and _has_positions(opening, [words for _, words in innermost]):
        raise InputError(
            f"{block.file}: these seem to be trees with crossing branches, whose words are given "
            "by number; make them continuous, or add --from brackets to read them as they stand"
        )
    if _has_bracketed_words(opening):
        return re.sub(BRACKETED_WORD, _unbracketed, block.text)
    if _has_lemmas(innermost):
        return re.sub(WITH_LEMMA, rf"\1{BEFORE_LEMMA}\2", block.text)
    return block.text


def restored_words(shard: Shard) -> Shard:
    """Undo `joined_words`, and take off the marks of `escaped_words`."""
    label = shard.label.map(
        lambda own: own.partition(BEFORE_LEMMA)[0].replace(SPACE, " ").lstrip(ONE_MORE_PART)
    )
    words = shard.label.take(shard.words)
    lemmas = without(words.map(lambda word: word.partition(BEFORE_LEMMA)[2]), "").compact()
    restored = replace(shard, label=narrowed(label))
    if lemmas.vocabulary:
        restored.word_table.lemma = lemmas
    restored.word_table.default_number = _leaf_numbers(shard, words.compact())
    return restored


def _leaf_numbers(shard: Shard, words: Strings) -> Ints:
    """Version 0.1.0 numbered lemmas and parts too, but took the *a* of `(NN (a b))` for a tag."""

    def count(mark: str) -> Ints:
        return np.array([word.count(mark) for word in words.vocabulary], int).take(words.codes)

    further, spaces = count(BEFORE_LEMMA) + count(ONE_MORE_PART), count(SPACE)
    before, trees = offsets(further + spaces.clip(1)), shard.tree_of.take(shard.words)
    numbers = before[:-1] - before.take(shard.tree_word_start.take(trees)) + 1
    is_changed = marks(trees.compress(further + spaces > 0), shard.tree_count)
    return only(numbers, is_changed.take(trees)).astype(np.int32)


def escaped_words(tree: str) -> str:
    """With the brackets inside words such as `owner(s)` spelt out."""

    def escaped(word: re.Match[str]) -> str:
        later_parts = len(re.findall(r"[^()]+", word[0])) - 1
        return ONE_MORE_PART * later_parts + word[0].replace("(", "-LRB-").replace(")", "-RRB-")

    return re.sub(WORD_WITH_BRACKETS, escaped, tree)


def has_escaped_words(shard: Shard) -> bool:
    return bool(starting_with(shard.label.vocabulary, ONE_MORE_PART))


def _has_positions(opening: str, leaves: list[list[str]]) -> bool:
    """`(VB 0=Wake)`, or `(VB 0)` with the sentence after the tree."""
    if len(leaves) < 2:
        return False
    number = r"\d+" if re.search(r"\)\t[^\s(]", opening) else r"\d+=.+"
    return all(re.fullmatch(number, " ".join(words)) for words in leaves)


def _has_bracketed_words(opening: str) -> bool:
    """`(NN (rumah sakit))`: every innermost bracket is alone under a tag, and is no node itself."""
    found = re.findall(BRACKETED_WORD, opening)
    if not found or len(found) < 0.9 * len(re.findall(r"\([^()]*+\)", opening)):
        return False
    from vpematch.readers.tags import known_share, shaped_share

    tags = [tag[1:] for tag, _ in found if not re.match(PHRASE, tag[1:]) and tag.isupper()]
    first_words = [words.split()[0] for _, words in found]
    return known_share(tags) * len(tags) > 0.4 * len(found) and shaped_share(first_words) < 0.5


def _has_lemmas(innermost: list[tuple[str, list[str]]]) -> bool:
    """Nearly every word has a second string, often like it, and not under a phrase's label."""
    overt = [(label, words) for label, words in innermost if words[0][0] != "*" or words[1:]]
    pairs = [words for label, words in overt if len(words) == 2]
    if len(pairs) < max(2, 0.9 * len(overt)):
        return False
    from vpematch.readers.tags import could_be_lemma, known_share, share

    alike = [word for word, lemma in pairs if could_be_lemma(word, lemma)]
    is_tagged = share(re.match(PHRASE, label) for label, _ in overt) < 0.7
    has_known_tags = known_share([label for label, _ in overt if len(label) > 1]) > 0.5
    is_telling = has_known_tags or any(len(word) > 2 for word in alike)
    return is_tagged and is_telling and len(alike) >= len(pairs) / 3


def _unbracketed(found: re.Match[str]) -> str:
    """Lines keep their numbers."""
    line_ends = "".join(re.findall(r"[\r\n]", found[0]))
    return f"{found[1]} {SPACE.join(found[2].split())}{line_ends}"
