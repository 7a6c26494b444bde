"""Between the two ways to give a place in a file: character offsets, and numbers of words."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, groupby

import numpy as np

from vpematch.arrays import NONE
from vpematch.corpus.build import unescape_word
from vpematch.errors import InputError
from vpematch.learn.agreement import comparable
from vpematch.learn.corpus_words import FileWords
from vpematch.learn.gold import Entry

START, END = "start_char", "end_char"
NEAR = 500
"""How many words from a match its captures are sought."""
SPLIT = "rows whose word the corpus splits, which were taken for its first part, in"
CUT = "spans that run over the end of a sentence of the corpus, and were cut there, in"


def has_offsets(entry: Entry) -> bool:
    return any(name.endswith(START) for name in entry.cells)


class Offsets:
    """One file's words, found by their offsets."""

    def __init__(self, file: str, words: FileWords, answers: Collection[str] = ()) -> None:
        """`answers` are the columns that the pack's `gold` lines read."""
        self._file, self._words, self._answers = file, words, answers
        self._is_usable = words.has_offsets
        self._restarts = (np.diff(words.start_char[words.start_char != NONE]) < 0).any()
        self._order = np.argsort(words.start_char, kind="stable")
        self._starts = words.start_char.take(self._order)
        self._documents = {
            name: np.fromiter(places, int)
            for name, places in groupby(
                sorted(range(len(words.text)), key=lambda at: words.document[at] or ""),
                lambda at: words.document[at] or "",
            )
            if name
        }

    def numbered(self, entries: Sequence[Entry], notes: Counter[str]) -> Iterator[Entry]:
        """The rows, with the numbers of words in place of their offsets."""
        for _, run in groupby(entries, lambda entry: entry.source):
            own = list(run)
            # Beside numbers, a user's column may count from anywhere, so words must confirm it.
            if any(self._is_checked(entry) for entry in own):
                with suppress(InputError):
                    told: Counter[str] = Counter()
                    yield from [self._converted(entry, told, True) for entry in own]
                    notes.update(told)
                    continue
            yield from (self._converted(entry, notes, entry.is_output) for entry in own)

    def cells(self, row: Mapping[str, object]) -> dict[str, object]:
        """The offset columns that say what a row's numbers do."""
        words, found = self._words, dict[str, object]()
        for prefix in (name.removesuffix("token") for name in row if name.endswith("token")):
            in_sentence = words.sentence == _number(row.get(f"{prefix}sentence", row["sentence"]))
            for part, name in (("token", START), ("end", END)):
                is_it = in_sentence & (words.token == _number(row.get(prefix + part)))
                for at in np.flatnonzero(is_it & (words.start_char != NONE)):
                    found[prefix + name] = int(getattr(words, name)[at])
                    found |= {"document": words.document[at]} if words.document[at] else {}
        return found

    def _is_checked(self, entry: Entry) -> bool:
        return self._is_usable and entry.cells.keys() >= {START, "word"}

    def _converted(self, entry: Entry, notes: Counter[str], overrides: bool) -> Entry:
        """With `overrides`, offsets count even where the row has numbers too."""
        cells, which, words = dict(entry.cells), entry.which, self._words
        for prefix in sorted((n.removesuffix(START) for n in cells if n.endswith(START)), key=len):
            is_read = not prefix or f"{prefix}token" in self._answers
            if not is_read or (f"{prefix}token" in cells and not (overrides and self._is_usable)):
                continue
            first, last = self._span(entry, prefix, notes)
            sentence, token = str(words.sentence[first]), str(words.token[first])
            end = None if last is None else int(words.token[last])
            if not prefix:
                self._check_word(entry, first, notes)
                cells.pop("word", None)
                cells |= {"text": words.text[first]} if entry.is_output else {}
                cells |= {"word": words.text[first]} if "word" in entry.cells else {}
                which = which._replace(end=end)
                if entry.is_output and entry.word != (int(sentence), int(token)):
                    cells |= self._followed(entry, first)
            elif f"{prefix}sentence" not in self._answers and sentence != cells.get("sentence"):
                token = "0"  # A bare number is of the row's own sentence, so none can agree.
            cells |= {f"{prefix}sentence": sentence, f"{prefix}token": token}
            cells |= {f"{prefix}end": str(end or token)} if prefix else {}
        return replace(entry, cells=cells, which=which)

    def _followed(self, entry: Entry, first: int) -> dict[str, str]:
        """Our CSV has no offsets for captures and spans, so their words are sought nearby."""
        words, cells = self._words, {}
        for name in (n.removesuffix("_token") for n in entry.cells if n.endswith("_token")):
            if f"{name}_token" not in self._answers or f"{name}_{START}" in entry.cells:
                continue
            text = entry.cells.get(f"{name}_text", "").split()
            token, end = entry.number(f"{name}_token"), entry.number(f"{name}_end", 0)
            runs = list(self._runs("".join(text), first)) if len(text) == end - token + 1 else []
            if not runs:
                raise InputError(
                    f"{entry.origin}: the words are numbered otherwise in {self._file}, and "
                    f"`{name}` was not found by its text; add a column `{name}_{START}`"
                )
            is_here = entry.cells.get(f"{name}_sentence") in (None, entry.cells["sentence"])
            guess = first + (token - entry.number("token")) * is_here
            start, last = min(runs, key=lambda run: abs(run[0] - guess))
            is_bare = f"{name}_sentence" not in self._answers
            is_apart = is_bare and words.sentence[start] != words.sentence[first]
            cells[f"{name}_sentence"] = str(words.sentence[start])
            cells[f"{name}_token"] = "0" if is_apart else str(words.token[start])
            cells[f"{name}_end"] = str(words.token[start] + last - start)
        return cells

    def _runs(self, text: str, near: int) -> Iterator[tuple[int, int]]:
        """The first and last word of each run that spells the text."""
        top = max(near - NEAR, 0)
        spelt = list(map(_spelling, self._words.text[top : near + NEAR]))
        places = {at: top + n for n, at in enumerate(accumulate(map(len, spelt), initial=0))}
        whole, wanted = "".join(spelt), _spelling(text)
        for at, start in places.items():
            if wanted and whole.startswith(wanted, at) and at + len(wanted) in places:
                yield start, places[at + len(wanted)] - 1

    def _span(self, entry: Entry, prefix: str, notes: Counter[str]) -> tuple[int, int | None]:
        words, start = self._words, entry.number(prefix + START, 0)
        if not self._is_usable:
            raise InputError(
                f"{entry.origin}: {self._file} has no character offsets, as raw text has; "
                f"give `{prefix}token` in place of `{prefix}{START}`"
            )
        if self._documents and "document" in entry.cells:
            among = self._documents.get(entry.cells["document"])
            if among is None:
                name = entry.cells["document"]
                raise InputError(f"{entry.origin}: {self._file} has no document {name!r}")
            found = among[words.start_char.take(among) == start]
        elif self._restarts and self._documents:
            raise self._needs_document(entry)
        else:
            among = self._order
            found = among[slice(*self._starts.searchsorted([start, start + 1]))]
        if not len(found):
            around = among[(words.start_char[among] < start) & (start < words.end_char[among])]
            raise self._astray(entry, prefix + START, around)
        if words.sentence[found[0]] != words.sentence[found[-1]]:
            found = found[words.sentence.take(found) == _number(entry.cells.get("sentence"))]
        if not len(found):
            raise self._needs_document(entry)
        first = last = int(found[0])
        if prefix + END not in entry.cells:
            return first, None
        end = entry.number(prefix + END, start + 1)
        while (
            last + 1 < len(words.text)
            and words.start_char[last] <= words.start_char[last + 1] < end
            and words.document[last + 1] == words.document[first]
        ):
            last += 1
        if words.end_char[last] != end:
            raise self._astray(entry, prefix + END, [last] if words.end_char[last] > end else [])
        if words.sentence[last] != words.sentence[first]:
            notes[f"{CUT} {entry.source}"] += 1
            last = int(words.sentence.searchsorted(words.sentence[first], "right")) - 1
        return first, last

    def _needs_document(self, entry: Entry) -> InputError:
        if self._documents and "document" in entry.cells:
            return InputError(
                f"{entry.origin}: several documents of {self._file} are called "
                f"{entry.cells['document']!r}, so a column `sentence` must say which is meant"
            )
        return InputError(
            f"{entry.origin}: offsets start again within {self._file}, "
            "so a column `document` must say which document is meant"
        )

    def _astray(self, entry: Entry, column: str, around: Collection[int]) -> InputError:
        words, where = self._words, "is not at the edge of a word"
        for at in around:
            bounds = f"{words.start_char[at]} to {words.end_char[at]}"
            where = f"falls inside the word {words.text[at]!r} ({bounds})"
        return InputError(
            f"{entry.origin}: `{column}` {entry.cells[column]} {where} of {self._file}"
        )

    def _check_word(self, entry: Entry, first: int, notes: Counter[str]) -> None:
        word = self._words.text[first]
        expected = entry.expected_word(word)
        following = self._words.text[first : first + len(expected) + 1]
        joined = list(accumulate(map(_spelling, following)))
        wanted = _spelling("".join(expected.split()))
        if wanted not in joined:
            raise InputError(
                f"{entry.origin}: the word at {entry.cells[START]} in {self._file} "
                f"is {word!r}, not {expected!r}"
            )
        if wanted != joined[0] and " " not in expected:
            notes[f"{SPLIT} {entry.source}"] += 1


def _spelling(word: str) -> str:
    return comparable(unescape_word(word))


def _number(cell: object) -> int:
    return int(str(cell)) if str(cell).isdecimal() else NONE
