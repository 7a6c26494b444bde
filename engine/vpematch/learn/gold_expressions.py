"""Lining multiword expressions up with a corpus, whose sentences are known by their letters."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from vpematch.arrays import run_starts
from vpematch.errors import InputError
from vpematch.language.program import Program
from vpematch.learn.corpus_words import FileWords
from vpematch.learn.documents import document_name, letters
from vpematch.learn.expression_file import ExpressionFile, GoldSentence, Multiword
from vpematch.learn.settings import pack_categories

UNANNOTATED = "sentences that the gold lacks or marks with `_`, whose other candidates are left out"
JOINED = "expressions with part of a word of the corpus, which count as misses, in"


class FileExpressions(NamedTuple):
    by_sentence: dict[int, list[Multiword]]
    """With the corpus's numbers for the words; with none, if they are no whole words there."""
    unlabelled: set[int]


def chosen_categories(
    files: Sequence[ExpressionFile], asked: Sequence[str], program: Program
) -> set[str]:
    """The gold's own names for the categories that are asked for, or else for the pack's."""
    present = {own.category for f in files for s in f.sentences for own in s.expressions}
    usual = pack_categories(program)

    def meant(name: str) -> set[str]:
        """`VPC` is `VPC.full` too, and that is STREUSLE's `V.VPC.full`."""
        return {own for own in present if f".{name}.".casefold() in f".{own}.".casefold()}

    there = f"{files[0].path} has {', '.join(sorted(present)) or 'none'}"
    for name in asked:
        if not meant(name):
            raise InputError(f"the gold has no category {name!r}; {there}")
    chosen = {own for name in asked or usual or [program.name] for own in meant(name)}
    if not chosen and not usual:
        raise InputError(
            f"say which categories {program.name} looks for, with --categories or with a line "
            f'`set categories = "..."` in the pack; {there}'
        )
    return chosen


def line_up(
    files: Sequence[ExpressionFile],
    categories: Collection[str],
    corpus: Mapping[str, FileWords],
    subset: bool,
    notes: Counter[str],
) -> dict[str, FileExpressions]:
    known = defaultdict(list)
    for gold in files:
        name = document_name(str(gold.path))
        for sentence in gold.sentences:
            known[letters("".join(sentence.words))].append((name, sentence))
    seen, result = set(), {}
    for file, words in corpus.items():
        name, by_sentence, unlabelled = document_name(file), {}, set()
        for number, text, tokens in _sentences(words):
            key = letters("".join(text))
            if key not in known:
                unlabelled.add(number)
                continue
            # A sentence that recurs may be annotated otherwise each time.
            own = max(known[key], key=lambda k: (k[1].number == number, k[0] == name))[1]
            seen.add(key)
            unlabelled |= set() if own.is_annotated else {number}
            chosen = {e.tokens: e for e in own.expressions if e.category in categories}
            by_sentence[number] = [_moved(e, own, text, tokens, notes) for e in chosen.values()]
        result[file] = FileExpressions(by_sentence, unlabelled)
        notes.update({UNANNOTATED: len(unlabelled)} if unlabelled else {})
    for key, ((_, lost), *_) in known.items():
        if key and key not in seen and not (subset and seen):
            hint = "; --subset leaves such sentences out" if seen else ""
            opening = " ".join(lost.words[:8])
            raise InputError(f"{lost.origin}: the corpus lacks this sentence, {opening!r}{hint}")
    return result


def _sentences(words: FileWords) -> Iterator[tuple[int, list[str], list[int]]]:
    for start, stop in pairwise([*np.flatnonzero(run_starts(words.sentence)), len(words.text)]):
        own = slice(start, stop)
        yield int(words.sentence[start]), words.text[own].tolist(), words.token[own].tolist()


def _moved(
    expression: Multiword,
    gold: GoldSentence,
    words: Sequence[str],
    tokens: Sequence[int],
    notes: Counter[str],
) -> Multiword:
    """With the corpus's words that have the same letters, however it is tokenised."""
    theirs, ours = _letter_places(gold.words), _letter_places(words)
    places = [token - 1 for token in expression.tokens]
    if theirs != ours:
        wanted = {letter for place in places for letter in theirs[place]}
        places = [place for place, own in enumerate(ours) if not wanted.isdisjoint(own)]
        if sum(len(ours[place]) for place in places) != len(wanted):
            notes[f"{JOINED} {expression.origin.rpartition(':')[0]}"] += 1
            places = []
    return expression._replace(tokens=tuple(tokens[place] for place in places))


def _letter_places(words: Sequence[str]) -> list[range]:
    bounds = accumulate((len(letters(word)) for word in words), initial=0)
    return [range(*pair) for pair in pairwise(bounds)]
