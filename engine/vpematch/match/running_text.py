"""Words as running text: with the input's own spacing where it tells, and else the usual one."""

import re
from itertools import islice

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, only, pick, run_starts, spread
from vpematch.corpus.labels import passing
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.corpus.tables import load_table
from vpematch.match.rows import Spans

NO_SPACE = r"(?s).*(?:^|[\t|])SpaceAfter=No\b.*"
NO_SPACE_AFTER_TOKEN = r"(?s).*(?:^|\n)\d+-\d+\t[^\n]*[\t|]SpaceAfter=No\b.*"


class RunningText:
    """Each sentence of a shard is spelt out once, when it is first asked for."""

    def __init__(self, shard: Shard) -> None:
        self._shard = shard
        self._sentences: dict[int, list[str]] = {}

    def of(self, spans: Spans) -> list[list[str]]:
        """The words of each span, none of which is missing, as `running_words` has them."""
        starts, trees = self._shard.tree_word_start, spans.tree.tolist()
        if new := sorted(set(trees) - self._sentences.keys()):
            words = iter(running_words(self._shard, np.array(new)))
            for tree, size in zip(new, np.diff(starts).take(new).tolist(), strict=True):
                self._sentences[tree] = list(islice(words, size))
        first, stop = ((edge - starts.take(spans.tree)).tolist() for edge in spans[1:])
        return [self._sentences[t][a:b] for t, a, b in zip(trees, first, stop, strict=True)]


def running_words(shard: Shard, trees: Ints) -> list[str]:
    """The words of these distinct trees in a row, each after its space if it has one."""
    sentence, place = spread(np.diff(shard.tree_word_start).take(trees))
    words = shard.tree_word_start.take(trees).take(sentence) + place
    forms = shard.forms.take(words)
    is_tight, is_known = _as_given(shard, words, sentence)
    if not is_known.all():
        is_tight = np.where(is_known, is_tight, _as_usual(forms, shard.tags.take(words), sentence))
        usual = load_table("spacing")["other"]["forms"]
        both = Strings.join([forms.compact(), forms.map(lambda form: usual.get(form, form))])
        forms = both.take(np.arange(len(words)) + len(words) * ~is_known)
    spelt = np.array(forms.tolist(), object)
    if shard.word_table.multiword is not None:
        is_tight |= _fuse(shard, words, spelt)
    spaces = np.array([" ", ""], object).take(is_tight | run_starts(sentence))
    running: list[str] = (spaces + spelt).tolist()
    return running


def _fitting(column: Strings, regex: str) -> Mask:
    return passing(column.compact(), re.compile(regex).fullmatch)


def _as_given(shard: Shard, words: Ints, sentence: Ints) -> tuple[Mask, Mask]:
    """Which words touch the one before, and of which the input tells that."""
    table, is_tight = shard.word_table, np.zeros(len(words), bool)
    if table.misc is not None:
        is_tight[1:] = _fitting(table.misc.take(words[:-1]), NO_SPACE)
    if table.rows_before is not None and table.multiword_end is not None:
        tokens = _fitting(table.rows_before.take(words), NO_SPACE_AFTER_TOKEN).nonzero()[0]
        after = sentence.searchsorted(sentence[tokens]) + table.multiword_end[words[tokens]]
        is_tight[after[after < len(words)]] = True
    # CoNLL-U that marks no place in a sentence has most likely not recorded its spacing.
    is_known = np.bincount(sentence, is_tight & ~run_starts(sentence)).take(sentence) > 0
    if table.start_char is not None and table.end_char is not None:
        start, end_before = table.start_char.take(words), pick(table.end_char, words - 1)
        is_tight = np.where(start == NONE, is_tight, start <= end_before)
        is_known |= start != NONE
    return is_tight, is_known


def _as_usual(forms: Strings, tags: Strings, sentence: Ints) -> Mask:
    table = load_table("spacing")
    closes, opens = (
        _fitting(forms, table[side]["word"]) | _fitting(tags, table[side]["tag"])
        for side in ("closing", "opening")
    )
    # Quotes that their tags do not tell apart open and close in turn, but none opens at the end.
    quotes = (_fitting(forms, table["other"]["quote"]) & ~(closes | opens)).nonzero()[0]
    rank = np.arange(len(quotes)) - sentence[quotes].searchsorted(sentence[quotes])
    is_last = quotes + 1 == sentence.searchsorted(sentence[quotes], "right")
    closes[quotes] = (rank % 2 == 1) | is_last
    opens[quotes] = ~closes[quotes]
    lower = forms.map(str.lower)
    for first, second in (map(lower.code, pair.split()) for pair in table["other"]["pairs"]):
        closes[1:] |= (lower.codes[:-1] == first) & (lower.codes[1:] == second)
    closes[1:] |= opens[:-1]
    return closes


def _fuse(shard: Shard, words: Ints, spelt: Ints) -> Mask:
    """The words that continue a multiword token. One unlike its parts is spelt by the first."""
    from vpematch.readers.dependencies.conllu import multiword_starts

    assert shard.word_table.multiword is not None
    starts = multiword_starts(shard).take(words)
    token = only(np.arange(len(words)) + starts - words, starts != NONE)
    parts = (token != NONE).nonzero()[0]
    if len(parts):
        opens = run_starts(token.take(parts))
        firsts = parts[opens]
        wholes = np.array(shard.word_table.multiword.take(words[firsts]).tolist(), object)
        differs = np.add.reduceat(spelt[parts], opens.nonzero()[0]) != wholes
        spelt[parts[differs[np.cumsum(opens) - 1]]] = ""
        spelt[firsts[differs]] = wholes[differs]
    continues: Mask = (starts != NONE) & (starts != words)
    return continues
