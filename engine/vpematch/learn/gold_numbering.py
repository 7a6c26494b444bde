"""Converting gold that numbers every leaf of a treebank, as version 0.1.0 did.

Traces, ids, comments and the lemma of `(VBD saw see)` had numbers then, and the word of `saw-see`
was the whole leaf. A row may say which numbering it has. Where rows do not, all those of one gold
file are taken to be alike.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from vpematch.arrays import NONE
from vpematch.corpus.build import unescape_word
from vpematch.corpus.lemmas import lemmas
from vpematch.corpus.select import by_default_conventions
from vpematch.corpus.shard import Shard
from vpematch.errors import InputError
from vpematch.language.expressions import Call, Expression
from vpematch.language.program import Program
from vpematch.learn.agreement import comparable
from vpematch.learn.gold import Entry
from vpematch.learn.stages import candidate_rule
from vpematch.match.matcher import Matcher
from vpematch.stream.shards import ShardStream

NUMBERING, WORDS, LEAVES = "numbering", "words", "leaves"
"""A gold column, and its two values."""
CONVERTED = (
    "rows converted from word numbers that count traces, ids or lemmas too "
    f"(unless a column `{NUMBERING}` says `{WORDS}`), in"
)


class Numbered(NamedTuple):
    """One sentence in both numberings."""

    words: list[str]
    lemmas: list[str]
    tokens: list[int]
    leaf_numbers: list[int]
    """These four have an item for each word."""
    leaves: list[str]
    nodes: list[int]
    """These two have one for each leaf, unless the tree is no longer the one that was read then."""
    candidates: list[int]
    """The leaf at which each starts."""

    @property
    def by_leaf(self) -> dict[int, str]:
        return dict(zip(self.leaf_numbers, self.words, strict=True))

    def words_of(self, leaves: Sequence[str]) -> list[str]:
        """The most words that these can have been, as a run of its leaves."""
        by_leaf, best = self.by_leaf, list[str]()
        for start in range(1, max(by_leaf, default=0) + 1):
            run = [(by_leaf[at], leaf) for at, leaf in enumerate(leaves, start) if at in by_leaf]
            if len(run) > len(best) and all(_was(*pair) for pair in run):
                best = [word for word, _ in run]
        return best

    def token(self, leaf: int) -> int:
        """The first word from that leaf on."""
        return [*self.tokens, self.end(leaf) + 1][bisect_left(self.leaf_numbers, leaf)]

    def end(self, leaf: int) -> int:
        """The last word up to that leaf."""
        return [0, *self.tokens][bisect_right(self.leaf_numbers, leaf)]

    def starting_at(self, leaf: int) -> range | None:
        """The numbers of the nodes whose first leaf it is."""
        if not 0 < leaf <= len(self.nodes):
            return None
        return range([0, *self.nodes][leaf - 1] + 1, self.nodes[leaf - 1] + 1)


Sentences = Mapping[int, Numbered]


def renumbered(
    rows: Mapping[str, list[Entry]],
    program: Program,
    stream: ShardStream,
    has_view: bool,
    notes: Counter[str],
) -> dict[str, list[Entry]]:
    """Each corpus file's rows, for the files in which the two numberings differ."""
    wanted = {
        file: {number for entry in doubtful for number in _sentences_named(entry, program)}
        for file, own in rows.items()
        if (doubtful := [entry for entry in own if _stated(entry) != WORDS])
    }
    if not wanted or not stream.has_brackets:
        return {}
    found: dict[str, dict[int, Numbered]] = defaultdict(dict)
    for part in stream.map(partial(_numbered, wanted, program), program.lead):
        for file, number, sentence in part:
            found[file][number] = sentence
    unstated = defaultdict(list)
    for file, sentences in found.items():
        for entry in rows[file]:
            if not _stated(entry) and entry.word[0] in sentences:
                unstated[entry.source].append((entry, sentences[entry.word[0]]))
    numbering = {source: _numbering(source, own) for source, own in unstated.items()}

    def converted(file: str) -> Iterator[Entry]:
        for entry in rows[file]:
            is_old = (_stated(entry) or numbering.get(entry.source)) == LEAVES
            if not is_old or entry.word[0] not in found[file]:
                yield entry
                continue
            new = _converted(entry, found[file], program, file)
            if new.word != entry.word:
                notes[f"{CONVERTED} {entry.source}"] += 1
            if new.nodes and not has_view:
                yield new
            # In another tree, what started at a trace cannot be told from what starts after it.
            elif new.label == "yes" or entry.word[1] in found[file][entry.word[0]].leaf_numbers:
                yield replace(new, nodes=None)

    return {file: list(converted(file)) for file in found}


def _stated(entry: Entry) -> str | None:
    value = entry.cells.get(NUMBERING, "").lower()
    return value if value in (WORDS, LEAVES) else None


def _sentences_named(entry: Entry, program: Program) -> Iterator[int]:
    """The row's own, and those that its answers can be in."""
    yield from range(entry.word[0] - program.lead, entry.word[0] + 1)
    named = (cell for name, cell in entry.cells.items() if name.endswith("_sentence"))
    yield from (int(cell) for cell in named if cell.isdecimal() and len(cell) < 10)


def _numbered(
    wanted: Mapping[str, Collection[int]], program: Program, shard: Shard
) -> list[tuple[str, int, Numbered]]:
    numbers = shard.word_table.default_number
    if numbers is None or wanted.keys().isdisjoint(shard.files):
        return []
    old, tables = by_default_conventions(shard), shard.sentence_table.conventions
    # The pack may have been written for either reading, as `%word(saw-see)` or as `%word(saw)`.
    either = (Matcher(own).find(candidate_rule(program)) for own in {old, shard})
    nodes = np.concatenate([rows.shard.original(rows.nodes)[1] for rows in either])
    nodes = np.unique(nodes)
    found = []
    for tree in range(shard.lead, shard.tree_count):
        file, number = shard.files[shard.file_of[tree]], int(shard.sentence_of[tree])
        if number not in wanted.get(file, ()):
            continue
        words = np.arange(*shard.tree_word_start[tree : tree + 2])
        leaf_numbers, has_table = numbers.take(words), tables and tables.codes[tree] != NONE
        if (leaf_numbers == NONE).all() and not has_table:
            continue
        first, stop = old.tree_word_start[tree : tree + 2]
        own = nodes[slice(*nodes.searchsorted(shard.tree_start[tree : tree + 2]))]
        places = old.words_before.take(shard.words.take(words)) - first + 1
        if has_table and np.array_equal(places, leaf_numbers):
            leaves, starts = old.words[first:stop], old.words_before.take(own) - first + 1
        else:
            leaves, starts = old.words[:0], numbers.take(shard.words_before.take(own), mode="clip")
        sentence = Numbered(
            shard.forms.take(words).tolist(),
            lemmas(shard, words).tolist(),
            shard.word_numbers(np.array([tree]), words, words + 1)[0].tolist(),
            leaf_numbers.tolist(),
            old.label.take(leaves).tolist(),
            (leaves - old.tree_start[tree] + 1).tolist(),
            starts.tolist(),
        )
        found.append((file, number, sentence))
    return found


def _numbering(source: str, rows: Sequence[tuple[Entry, Numbered]]) -> str:
    """Words and nodes tell, or else the candidates do. What fits both is older gold."""
    as_leaves = sum(not _fits_leaves(entry, sentence) for entry, sentence in rows)
    as_words = sum(not _fits_words(entry, sentence) for entry, sentence in rows)
    if as_leaves == as_words:
        as_leaves = sum(entry.word[1] not in own.candidates for entry, own in rows)
        as_words = sum(entry.word[1] not in map(own.token, own.candidates) for entry, own in rows)
        if 0 < as_words < as_leaves <= 2 * as_words:
            raise InputError(
                f"{source}: do its tokens count words only, or traces, ids and lemmas too, as in "
                f"version 0.1.0? Add a column `{NUMBERING}` that says `{WORDS}` or `{LEAVES}`"
            )
    return WORDS if as_words < as_leaves else LEAVES


def _said(entry: Entry) -> str:
    """The row's word, if it gives one that a spreadsheet would not have rewritten."""
    first = entry.cells.get("text", "").partition(" ")[0] if entry.is_output else ""
    return comparable(unescape_word(entry.cells.get("word", first * any(map(str.isalpha, first)))))


def _fits_leaves(entry: Entry, sentence: Numbered) -> bool:
    leaf, said = entry.word[1], _said(entry)
    if not sentence.leaves:
        word = sentence.by_leaf.get(leaf)
        return not said or (_was(word, said) if word else said.startswith(("*", "0", "<", "{")))
    nodes = sentence.starting_at(leaf)
    if nodes is None or (entry.which.node and not said and entry.which.node not in nodes):
        return False
    return said in ("", comparable(sentence.leaves[leaf - 1]))


def _was(word: str, leaf: str) -> bool:
    """Whether this may have been the word's leaf, which is known only by how it begins."""
    first, *others = word.split(" ")
    return comparable(leaf).startswith(
        re.split(r"[-(]", comparable(others[0] if others else first))[0]
    )


def _fits_words(entry: Entry, sentence: Numbered) -> bool:
    token, node = entry.word[1], entry.which.node
    if node and sentence.nodes and sentence.token(bisect_left(sentence.nodes, node) + 1) != token:
        return False
    word = dict(zip(sentence.tokens, sentence.words, strict=True)).get(token)
    if word is None:
        return entry.which.end == token - 1 and not _said(entry)
    return _said(entry) in ("", comparable(word), comparable(word.partition(" ")[0]))


def _converted(entry: Entry, sentences: Sentences, program: Program, file: str) -> Entry:
    number, leaf = entry.word
    sentence = sentences[number]
    if not _fits_leaves(entry, sentence):
        there = "".join(f"is {own!r}, and so " for own in sentence.leaves[leaf - 1 : leaf])
        raise InputError(
            f"{entry.origin}: token {leaf} in sentence {number} of {file} {there}does not fit "
            "this row, in a file that numbers traces, ids and lemmas too"
        )
    cells = {name: cell for name, cell in entry.cells.items() if name not in ("word", "text")}
    cells["token"] = str(sentence.token(leaf))
    for stage in program.all_stages():
        for name, value in stage.gold.items():
            cells |= _answer(entry, name.lower(), value, sentences, program.lead)
    end = entry.which.end and sentence.end(entry.which.end)
    return replace(
        entry,
        cells={name: cell for name, cell in cells.items() if cell},
        which=entry.which._replace(end=end),
        nodes=sentence.starting_at(leaf),
    )


def _answer(
    entry: Entry, name: str, value: Expression, sentences: Sentences, lead: int
) -> dict[str, str]:
    """The new cells for one `gold` line: of a span, a word's number, or words."""
    functions = {term.function for term in value.walk() if isinstance(term, Call)}
    outermost = value.function if isinstance(value, Call) else ""
    place = f"{name.removesuffix(f'_{outermost}')}_sentence"
    sentence = sentences.get(entry.number(place) if place in entry.cells else entry.word[0])
    span = f"{name}_token", f"{name}_end"
    if sentence and entry.cells.keys() >= {*span}:
        token, end = sentence.token(entry.number(span[0])), sentence.end(entry.number(span[1]))
        if token > end and entry.number(span[0]) <= entry.number(span[1]):  # It has no words.
            return dict.fromkeys((place, *span), "")
        return {span[0]: str(token), span[1]: str(end)}
    if name not in entry.cells:
        return {}
    if sentence and outermost in ("token", "end"):
        return {name: str(getattr(sentence, outermost)(entry.number(name)))}
    if "label" in functions or {"text", "word", "lemma"}.isdisjoint(functions):
        return {name: entry.cells[name]}
    meant: dict[str, str] = {}
    reach = [*filter(None, map(sentences.get, range(entry.word[0] - lead, entry.word[0] + 1)))]
    if not sentences[entry.word[0]].leaves and "lemma" not in functions:
        runs = (own.words_of(entry.cells[name].split()) for own in reversed(reach))
        longest = max(runs, key=len)
        return {name: " ".join(longest) or entry.cells[name]}
    for own in reach:
        new = dict(
            zip(own.leaf_numbers, own.lemmas if "lemma" in functions else own.words, strict=True)
        )
        meant |= {comparable(leaf): new.get(at, "") for at, leaf in enumerate(own.leaves, 1)}
    words = (meant.get(comparable(word), word) for word in entry.cells[name].split())
    return {name: " ".join(filter(None, words))}
