"""Lining gold up with a corpus: the file, the word and the candidate that each row speaks of."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from vpematch.arrays import NONE, Ints, Mask
from vpematch.corpus.build import unescape_word
from vpematch.corpus.shard import Shard
from vpematch.errors import InputError
from vpematch.language.program import Program
from vpematch.learn.agreement import SPAN_PARTS, comparable
from vpematch.learn.corpus_words import words_by_file
from vpematch.learn.documents import Documents, document_name
from vpematch.learn.expression_file import Multiword
from vpematch.learn.gold import Entry, Gold, Which, by_word
from vpematch.learn.gold_expressions import chosen_categories, line_up
from vpematch.learn.gold_numbering import renumbered
from vpematch.learn.gold_offsets import Offsets, has_offsets
from vpematch.match.covered import covered_words
from vpematch.match.rows import Rows
from vpematch.stream.shards import ShardStream

LONGER = "expressions of which a candidate has only some words, which count as misses, in"


class FileLabels(NamedTuple):
    entries: Mapping[tuple[int, int], Sequence[Entry]]
    """By sentence and token."""
    complete: bool
    """Whether an unlisted candidate is a `no`."""
    expressions: Mapping[int, Sequence[Multiword]] = {}
    """By sentence."""
    unlabelled: Collection[int] = ()
    """The sentences of which `complete` does not hold."""


class Placed(NamedTuple):
    tree: int
    token: int
    entry: Entry


def labels_by_file(
    gold: Gold,
    program: Program,
    stream: ShardStream,
    documents: Documents,
    subset: bool,
    notes: Counter[str],
    view: str | None = None,
) -> dict[str, FileLabels]:
    """With `subset`, the gold may name files that the corpus lacks.

    A file is complete here if a gold file without `# partial` names it.
    """
    answers = {name.lower() for stage in program.all_stages() for name in stage.gold}
    answers |= {f"{name}_{part}" for name in answers for part in SPAN_PARTS}
    entries = gold.entries(answers, notes)
    if any(_pack(entry) == program.name for entry in entries):  # The output of several packs.
        entries = [entry for entry in entries if _pack(entry) in (None, program.name)]
    firsts = {entry.file: entry for entry in reversed(entries)}
    files = _files_by_name(list(firsts.values())[::-1], documents, subset)
    own: dict[str, list[Entry]] = {file: [] for file in documents.of_file}
    for entry in entries:
        for file in files[entry.file]:
            own[file].append(entry)
    with_offsets = {file for file, rows in own.items() if any(map(has_offsets, rows))}
    words = words_by_file(stream, set(own) if gold.expression_files else with_offsets)
    for file in with_offsets & words.keys():
        own[file] = list(Offsets(file, words[file], answers).numbered(own[file], notes))
    own |= renumbered(own, program, stream, bool(view), notes)
    labels = {
        file: FileLabels(by_word(rows), not all(row.partial for row in rows))
        for file, rows in own.items()
    }
    if gold.expression_files:
        categories = chosen_categories(gold.expression_files, gold.categories, program)
        for file, found in line_up(gold.expression_files, categories, words, subset, notes).items():
            entries_here, complete, *_ = labels[file]
            unlabelled = () if complete else found.unlabelled
            labels[file] = FileLabels(entries_here, True, found.by_sentence, unlabelled)
    return labels


def _pack(entry: Entry) -> str | None:
    return entry.cells.get("pack") if entry.is_output else None


def _files_by_name(
    entries: Sequence[Entry], documents: Documents, subset: bool
) -> dict[str, list[str]]:
    """A name of one view stands for the others too, unless they have rows of their own."""
    found = {entry.file: documents.find(entry.file) for entry in entries}
    views = defaultdict(list)
    for file, document in documents.of_file.items():
        views[document].append(file)
    every_view = {}
    for entry in entries:
        named = {documents.of_file[file]: file for file in found[entry.file]}
        if len(named) > 1:
            one, other, *_ = named.values()
            raise InputError(
                f"{entry.origin}: {entry.file!r} could be {one} or {other}, whose texts differ; "
                f"write {documents.short_name(one)!r} or {documents.short_name(other)!r}"
            )
        if not named and not subset:
            raise InputError(_no_such_file(entry, documents, any(found.values())))
        every_view[entry.file] = [file for document in named for file in views[document]]
    singled = {f for name, own in found.items() if len(own) < len(every_view[name]) for f in own}
    return {
        name: [file for file in every_view[name] if file in own or file not in singled]
        for name, own in found.items()
    }


def _no_such_file(entry: Entry, documents: Documents, others_are_there: bool) -> str:
    near = documents.find(document_name(entry.file)) or sorted(documents.of_file) or ["essay.mrg"]
    hint = "; --subset leaves such rows out" if others_are_there else ""
    return (
        f"{entry.origin}: the corpus has no file called {entry.file!r} "
        f"({near[0]} is called {documents.short_name(near[0])!r}){hint}"
    )


def own_files(shard: Shard) -> Iterator[tuple[str, range, int]]:
    """Each file, the numbers of its sentences here, and what makes a tree of such a number."""
    for number, file in enumerate(shard.files):
        first, stop = shard.file_start[number : number + 2].tolist()
        shift = first - (shard.first_sentence if number == 0 else 1)
        yield file, range(max(first, shard.lead) - shift, stop - shift), shift


def place_entries(labels: Mapping[str, FileLabels], shard: Shard) -> list[Placed]:
    """The gold rows that fall in the shard's own trees, checked against its words."""
    placed = []
    for file, sentences, shift in own_files(shard):
        for (sentence, token), entries in labels[file].entries.items():
            for entry in entries if sentence in sentences else ():
                placed.append(Placed(sentence + shift, token, entry))
                _check_word(placed[-1], shard, f"sentence {sentence} of {file}")
    return placed


def check_words(labels: Mapping[str, FileLabels], stream: ShardStream) -> None:
    """Refuse any row that names another word than the one at its place."""
    worded = {
        file: FileLabels(
            {at: [row for row in rows if "word" in row.cells] for at, rows in own.entries.items()},
            complete=False,
        )
        for file, own in labels.items()
    }
    list(stream.map(partial(place_entries, worded), flat=True))


def place_expressions(
    labels: Mapping[str, FileLabels], rows: Rows, notes: Counter[str]
) -> Iterator[Placed]:
    """Each expression as a `yes` for the candidate that has just its words, or for no candidate."""
    shard = rows.shard
    listed = {
        sentence + shift: own
        for file, sentences, shift in own_files(shard)
        for sentence, own in labels[file].expressions.items()
        if own and sentence in sentences
    }
    if not listed:
        return
    rows = rows.take(np.flatnonzero(np.isin(shard.tree_of.take(rows.nodes), list(listed))))
    _, tokens, ends, numbers = (column.tolist() for column in positions(rows))
    whiches = map(Which, ends, shard.label.take(rows.nodes).tolist(), numbers)
    candidates = dict(zip(covered_words(rows), zip(tokens, whiches, strict=True), strict=True))
    for tree, expressions in listed.items():
        words = shard.numbered_words(tree).tolist()
        sets = [frozenset(words[token - 1] for token in own.tokens) for own in expressions]
        for own, covered in zip(expressions, sets, strict=True):
            nowhere = min(own.tokens, default=1), Which(NONE, None, NONE)
            token, which = candidates.get(covered, nowhere) if covered else nowhere
            # Rivals may be right for two expressions that share a word, so either will do.
            entry = Entry(own.origin, {}, which=which, expressions=frozenset(sets))
            if covered not in candidates and any(other < covered for other in candidates):
                notes[f"{LONGER} {entry.source}"] += 1
            yield Placed(tree, token, entry)


def labelled_trees(labels: Mapping[str, FileLabels], shard: Shard) -> Mask:
    """Those in which an unlisted candidate is a `no`."""
    known = np.array([labels[file].complete for file in shard.files], bool).take(shard.file_of)
    for file, sentences, shift in own_files(shard):
        known[[number + shift for number in labels[file].unlabelled if number in sentences]] = False
    return known


def positions(rows: Rows) -> tuple[Ints, Ints, Ints, Ints]:
    """Each row's tree, and the numbers there of its first word, its last word and its node."""
    shard = rows.shard
    trees = shard.tree_of.take(rows.nodes)
    token, end = shard.word_numbers(trees, *shard.word_span(rows.nodes))
    source, nodes = shard.original(rows.nodes)
    return trees, token, end, nodes - source.tree_start.take(trees) + 1


def _check_word(place: Placed, shard: Shard, where: str) -> None:
    tree, token, entry = place
    words = shard.numbered_words(tree)
    # It may be an empty element after the last word.
    if token - 1 == len(words) and (entry.nodes or entry.which.end == len(words)):
        return
    if token > len(words):
        raise InputError(f"{entry.origin}: no token {token}: {where} has {len(words)} words")
    if words[token - 1] == NONE:
        raise InputError(f"{entry.origin}: token {token} in {where} is no word of the text")
    word = shard.forms.vocabulary[shard.forms.codes[words[token - 1]]]
    expected = entry.expected_word(word)
    if comparable(word) not in (comparable(expected), comparable(unescape_word(expected))):
        raise InputError(f"{entry.origin}: token {token} in {where} is {word!r}, not {expected!r}")


def share_out(entries: Sequence[Entry], candidates: Sequence[Which]) -> list[list[int]]:
    """The candidates that each row of one word speaks of; the row that fits best chooses first.

    Labels and node numbers differ between the views of a document, so they only settle ties.
    """

    def fit(entry: Entry, place: int) -> list[bool]:
        return [a == b for a, b in zip(entry.which, candidates[place], strict=True)]

    free = list(range(len(candidates)))
    best = [max((fit(entry, place) for place in free), default=[]) for entry in entries]
    shares: list[list[int]] = [[] for _ in entries]
    for number in sorted(range(len(entries)), key=best.__getitem__, reverse=True):
        entry = entries[number]
        # A lone `end` that fits no candidate may be the end of some larger construction.
        is_loose = len(entries) == 1 and not (entry.which.node or entry.which.node_label)
        fitting = [at for at in free if is_loose or entry.which.end in (None, candidates[at].end)]
        fitting = [at for at in fitting if not entry.nodes or candidates[at].node in entry.nodes]
        top = max((fit(entry, place) for place in fitting), default=[])
        shares[number] = [place for place in fitting if fit(entry, place) == top]
        free = [place for place in free if place not in shares[number]]
    return shares
