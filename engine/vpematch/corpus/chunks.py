"""CoNLL-2000 chunks from phrase structure, by the rules in grammars/chunks.toml."""

from collections.abc import Collection
from typing import Any

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, end_to_end, pick, run_starts
from vpematch.corpus.ancestors import climb
from vpematch.corpus.categories import basic_category
from vpematch.corpus.labels import masked, passing, phrase_labels
from vpematch.corpus.shard import Shard
from vpematch.corpus.spans import Phrases
from vpematch.corpus.tables import load_table


def find_chunks(shard: Shard) -> tuple[Phrases, Ints]:
    """The chunks of a shard without empty elements, and the phrase that each stands for."""
    return _Chunker(shard).chunks()


class _Chunker:
    def __init__(self, shard: Shard) -> None:
        self.shard = shard
        self.table = load_table("chunks")
        self.labels = phrase_labels(shard)
        self.categories = self.labels.map(basic_category)
        self.tags = shard.tags.compact()
        self.tag_nodes = np.maximum(shard.parent.take(shard.words), 0)
        self.nodes = np.arange(len(shard))
        self.parent = np.where(shard.parent < 0, self.nodes, shard.parent)
        """A node's parent once phrases have been dissolved; a root is its own."""
        self.dissolved = np.zeros(len(shard), bool)

    def chunks(self) -> tuple[Phrases, Ints]:
        self.dissolve(self.phrases(self.table["dissolve"]))
        for rule in self.table["modifiers"]:
            self.dissolve(self.modifiers(rule))
        self.dissolve(self.verb_chains(self.table["verb_chain"]))
        self.dissolve(self.adverbs_before_verbs(self.table["verb_chain"]))
        phrase = self.join_possessives(self.phrases_up_to_heads(), self.table["possessive"])
        renamed = self.categories.map(lambda name: self.table["rename"].get(name, name))
        opens = run_starts(phrase) & (phrase >= 0)
        return Phrases.chunks(renamed.take(phrase), opens), phrase[opens]

    def phrases(self, names: Collection[str]) -> Mask:
        return passing(self.categories, names.__contains__) & ~self.dissolved

    def tagged(self, prefixes: Collection[str]) -> Mask:
        """The tag nodes whose tag starts with one of the prefixes."""
        found = np.zeros(len(self.nodes), bool)
        found[self.tag_nodes] = passing(self.tags, lambda tag: tag.startswith(tuple(prefixes)))
        return found

    def dissolve(self, nodes: Mask) -> None:
        self.dissolved |= nodes & (self.shard.parent >= 0)
        self.parent = climb(self.shard.parent, self.dissolved).take(self.parent)

    def follows_sister(self, sisters: Mask) -> Mask:
        """Which nodes come after one of these in their parent."""
        chosen = (sisters & ~self.dissolved & (self.shard.parent >= 0)).nonzero()[0]
        first = np.full(len(self.nodes), len(self.nodes))
        np.minimum.at(first, self.parent.take(chosen), chosen)
        return first.take(self.parent) < self.nodes

    def spread_down(self, seeds: Mask, heirs: Mask) -> Mask:
        """The seeds, and the heirs that hang from one through heirs alone."""
        return seeds.take(climb(self.parent, heirs & ~seeds))

    def modifiers(self, rule: dict[str, Any]) -> Mask:
        is_possessive = self.tagged([self.table["possessive"]["tag"]]).take(self.shard.end - 2)
        early = ~self.follows_sister(self.phrases(rule["heads"]) & ~is_possessive)
        seeds = self.phrases(rule["within"]) & self.phrases(rule["parents"]).take(self.parent)
        return self.spread_down(seeds & early, self.phrases(rule["phrases"]) & early)

    def verb_chains(self, rule: dict[str, Any]) -> Mask:
        is_verbal = self.phrases([rule["phrase"]])
        harmless = self.tagged(self.table["heads"][rule["phrase"]] + rule["adverb_tags"])
        harmless |= self.phrases([rule["adverb"]])
        unblocked = ~self.follows_sister(~harmless)
        is_plain_clause = passing(
            self.labels, lambda label: label.rstrip("-=0123456789") == rule["clause"]
        )
        is_subjectless = np.zeros(len(self.nodes), bool)
        is_subjectless[self.parent[is_verbal & unblocked]] = True
        joins = (is_verbal | is_plain_clause & is_subjectless) & unblocked
        seeds = joins & is_verbal.take(self.parent) & self.follows_sister(harmless)
        return self.spread_down(seeds, joins)

    def adverbs_before_verbs(self, rule: dict[str, Any]) -> Mask:
        in_verbal = self.phrases([rule["phrase"]]).take(self.parent)
        before_head = self.nodes < self.head_tags([rule["phrase"]]).take(self.parent)
        return self.phrases([rule["adverb"]]) & in_verbal & before_head

    def head_tags(self, names: Collection[str]) -> Ints:
        """For each phrase of these categories: the tag node of its head."""
        can_head = np.zeros(
            (len(self.categories.vocabulary) + 1, len(self.tags.vocabulary) + 1), bool
        )
        for row, name in enumerate(self.categories.vocabulary):
            prefixes = tuple(self.table["heads"][name]) if name in names else ()
            can_head[row, :-1] = [tag.startswith(prefixes) for tag in self.tags.vocabulary]
        phrase = self.parent.take(self.tag_nodes)
        possible = can_head[self.categories.codes.take(phrase), self.tags.codes]
        head = np.full(len(self.nodes), NONE)
        np.maximum.at(head, phrase[possible], self.tag_nodes[possible].astype(head.dtype))
        return head

    def phrases_up_to_heads(self) -> Ints:
        """Each word's phrase, if the nearest head from there rightwards is that phrase's."""
        phrase = self.parent.take(self.tag_nodes)
        is_head = self.head_tags(self.table["heads"]).take(phrase) == self.tag_nodes
        next_head_phrase = end_to_end(phrase[is_head], NONE).take(np.cumsum(is_head) - is_head)
        return np.where(next_head_phrase == phrase, phrase, NONE)

    def join_possessives(self, phrase: Ints, rule: dict[str, str]) -> Ints:
        markers = (passing(self.tags, rule["tag"].__eq__) & (phrase < 0)).nonzero()[0]
        own = self.parent.take(self.tag_nodes.take(markers))
        following = end_to_end(phrase, NONE).take(markers + 1)
        nominal = masked(self.categories, self.phrases([rule["chunk"]])).codes
        same_tree = pick(self.shard.tree_of, following) == self.shard.tree_of.take(own)
        joins = (pick(nominal, following) >= 0) & same_tree
        # A marker left alone is a chunk of its own, and stands for the phrase above.
        above = self.parent.take(own)
        phrase[markers] = np.where(
            joins, following, np.where(nominal.take(above) >= 0, above, NONE)
        )
        return phrase
