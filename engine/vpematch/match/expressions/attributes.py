"""What expressions can ask of nodes. A node that is NONE gives a missing value."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from vpematch.arrays import NONE, Floats, Ints, Mask, number_rows, only, pick, spread
from vpematch.corpus import moves
from vpematch.corpus.categories import basic_category
from vpematch.corpus.features import LISTS
from vpematch.corpus.labels import otherwise
from vpematch.corpus.metadata import file_names, ids, metadata
from vpematch.corpus.schema import WORD_ATTRIBUTES
from vpematch.corpus.strings import Strings
from vpematch.language.patterns import Description, Node, Query
from vpematch.language.signatures import WORD_STRINGS
from vpematch.match.batches import check_rows, in_batches
from vpematch.match.columns import span_text
from vpematch.match.rows import Spans
from vpematch.match.sieve import Sieve

MOVES = {
    "parent": moves.parent,
    "next": moves.next_sister,
    "previous": moves.previous_sister,
    "root": moves.root,
}


def _number(values: Ints, known: Mask) -> Floats:
    return np.where(known, values, np.nan)


class Attributes:
    def __init__(self, sieve: Sieve) -> None:
        self.sieve, self.shard = sieve, sieve.shard

    def function(self, name: str) -> Callable[..., Any]:
        if name in MOVES:
            return partial(moves.then, MOVES[name], self.shard)
        if name in WORD_STRINGS:
            return lambda nodes: self.sieve.words.values(name, self._head_word(nodes))
        if name in LISTS:
            return partial(self._feature, name)
        if name in WORD_ATTRIBUTES:
            return partial(self._numeric_attribute, name)
        method: Callable[..., Any] = getattr(self, name)
        return method

    def _span(self, nodes: "Ints | Spans") -> tuple[Ints, Ints]:
        if isinstance(nodes, Spans):
            return only(nodes.start, nodes.tree != NONE), only(nodes.stop, nodes.tree != NONE)
        first, stop = self.shard.word_span(nodes)
        return only(first, nodes != NONE), only(stop, nodes != NONE)

    def _head_word(self, nodes: Ints) -> Ints:
        """Where the head rules lead to an empty element, the last word stands in."""
        first, stop = self._span(nodes)
        words = only(stop - 1, first < stop)
        phrases = (stop - first > 1).nonzero()[0]
        if len(phrases):
            leaves = self.sieve.head_leaves(nodes.take(phrases))
            real = self.shard.is_word.take(leaves)
            words[phrases.compress(real)] = self.shard.words_before.take(leaves.compress(real))
        return words

    def _word_number(self, name: str, nodes: Ints) -> Ints:
        numbers = getattr(self.shard.word_table, name)
        return pick(nodes[:0] if numbers is None else numbers, self._head_word(nodes))

    def _tree(self, nodes: Ints) -> Ints:
        return pick(self.shard.tree_of, nodes)

    def _word_in_tree(self, words: Ints, trees: Ints) -> Ints:
        bounds = self.shard.tree_word_start
        inside = (trees != NONE) & (bounds.take(trees) <= words) & (words < bounds.take(trees + 1))
        return pick(self.shard.words, only(words, inside))

    def is_bound(self, nodes: Ints) -> Mask:
        bound: Mask = nodes != NONE
        return bound

    def label(self, nodes: Ints) -> Strings:
        return self.shard.label.take(nodes)

    def category(self, nodes: Ints) -> Strings:
        return self.label(nodes).map(basic_category)

    def text(self, nodes: Ints) -> Strings:
        return span_text(self.shard, *self._span(nodes))

    def file(self, nodes: Ints) -> Strings:
        return file_names(self.shard, self._tree(nodes))

    def document(self, nodes: Ints) -> Strings:
        """A file that marks no documents is one."""
        return otherwise(ids(self.shard, self._tree(nodes))["document"], self.file(nodes))

    def sentence_id(self, nodes: Ints) -> Strings:
        return ids(self.shard, self._tree(nodes))["sentence_id"]

    def meta(self, nodes: Ints, name: Strings) -> Strings:
        return metadata(self.shard, self._tree(nodes), name.vocabulary[0])

    def sentence(self, nodes: Ints) -> Floats:
        return _number(pick(self.shard.sentence_of, self._tree(nodes)), nodes != NONE)

    def width(self, nodes: Ints) -> Floats:
        first, stop = self._span(nodes)
        return _number(stop - first, nodes != NONE)

    def token(self, nodes: Ints) -> Floats:
        first, stop = self._span(nodes)
        return _number(self.shard.word_numbers(self._tree(nodes), first, stop)[0], first < stop)

    def end(self, nodes: Ints) -> Floats:
        first, stop = self._span(nodes)
        return _number(self.shard.word_numbers(self._tree(nodes), first, stop)[1], first < stop)

    def depth(self, nodes: Ints) -> Floats:
        return _number(moves.count_moves(moves.parent, self.shard, nodes), nodes != NONE)

    def children(self, nodes: Ints) -> Floats:
        eldest = moves.then(moves.first_child, self.shard, nodes)
        younger = moves.count_moves(moves.next_sister, self.shard, eldest)
        return _number(younger + (eldest != NONE), nodes != NONE)

    def count(self, nodes: Ints, rule: Query) -> Floats:
        """How many nodes below each match the rule."""
        found = self.sieve.nodes(Node(Description(rule)))
        below = found.searchsorted(self.shard.end.take(nodes)) - found.searchsorted(nodes, "right")
        return _number(below, nodes != NONE)

    def head(self, nodes: Ints) -> Ints:
        return pick(self.shard.words, self._head_word(nodes))

    def first(self, nodes: "Ints | Spans") -> Ints:
        first, stop = self._span(nodes)
        return pick(self.shard.words, only(first, first < stop))

    def last(self, nodes: "Ints | Spans") -> Ints:
        first, stop = self._span(nodes)
        return pick(self.shard.words, only(stop - 1, first < stop))

    def governor(self, nodes: Ints) -> Ints:
        trees, tokens = self._tree(nodes), self._word_number("governor", nodes)
        return self._word_in_tree(self.shard.tree_word_start.take(trees) + tokens - 1, trees)

    def _feature(self, kind: str, nodes: Ints, name: Strings) -> Strings:
        return self.sieve.words.feature(kind, name.vocabulary[0]).take(self._head_word(nodes))

    def _numeric_attribute(self, name: str, nodes: Ints) -> Floats:
        numbers = self._word_number(name, nodes)
        return _number(numbers, numbers != NONE)

    def neighbour(self, nodes: Ints, offset: Floats) -> Ints:
        """The word that many after the node or, for a negative number, before it."""
        words = _shifted(*self._span(nodes), offset)
        found = self._word_in_tree(words, self._tree(nodes))
        return np.where(offset == 0, self.head(nodes), found) if (offset == 0).any() else found

    def leaf(self, nodes: Ints, offset: Floats) -> Ints:
        """Like `neighbour`, with empty elements counted as words."""
        shard = self.shard
        first, stop = (
            shard.leaves_before.take(nodes),
            shard.leaves_before.take(shard.end.take(nodes)),
        )
        places = _shifted(first, stop, offset)
        leaves = pick(shard.leaves, only(places, (places >= 0) & (places < len(shard.leaves))))
        return only(leaves, (nodes != NONE) & (self._tree(leaves) == self._tree(nodes)))

    def distance(self, these: Ints, those: Ints) -> Floats:
        """How many words lie between the two."""
        (first, stop), (other_first, other_stop) = self._span(these), self._span(those)
        gap = np.maximum(np.maximum(other_first - stop, first - other_stop), 0)
        return _number(gap, (these != NONE) & (those != NONE))

    def span(self, starts: Ints, ends: Ints) -> Spans:
        trees, first, stop = self._tree(starts), self._span(starts)[0], self._span(ends)[1]
        return Spans(only(trees, (trees == self._tree(ends)) & (first < stop)), first, stop)

    def shared(self, these: Ints, those: Ints) -> Floats:
        """How many of the first node's words have a lemma that occurs in the second."""
        firsts, pair = number_rows([those, these])

        def counts_of(some: Ints) -> Ints:
            others, other = np.unique(those.take(firsts.take(some)), return_inverse=True)
            first, stop = self._span(np.concatenate([these.take(firsts.take(some)), others]))
            check_rows(int((stop - first).sum()), shrinks=True)
            rows, place = spread(stop - first)
            lemmas = self.sieve.words.values("lemma", first.take(rows) + place)
            compared = np.concatenate([other, np.arange(len(others))]).take(rows)
            keys, own = compared * len(lemmas.vocabulary) + lemmas.codes, rows < len(some)
            # `np.isin` would import `numpy.ma`, which takes longer than all of this.
            ours, theirs = keys[own], np.sort(keys[~own])
            occurs = theirs.searchsorted(ours, "right") > theirs.searchsorted(ours)
            return np.bincount(rows[own][occurs], minlength=len(some))

        counts = np.concatenate(list(in_batches(counts_of, np.arange(len(firsts)))))
        return _number(counts.take(pair), (these != NONE) & (those != NONE))


def _shifted(first: Ints, stop: Ints, offset: Floats) -> Ints:
    steps = np.fmax(np.fmin(offset, 1e9), -1e9).astype(np.intp)  # A missing offset is far away.
    return np.where(steps > 0, stop - 1, first) + steps
