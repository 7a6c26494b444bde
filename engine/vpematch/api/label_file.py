"""The gold file that labelling adds to. Each change is on disk before it is confirmed."""

from __future__ import annotations

import csv
import io
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from vpematch.api.choosing import Label, Queue, WordIndex
from vpematch.api.results import Results
from vpematch.api.searched import Searched
from vpematch.api.why import threshold_of
from vpematch.errors import InputError, VpematchError
from vpematch.escapes import FORMULA, csv_cell
from vpematch.files import Replaceable, check_output, revising, writing
from vpematch.learn.corpus_words import words_by_file
from vpematch.learn.documents import find_documents
from vpematch.learn.gold import Gold, Which
from vpematch.learn.gold_file import PLACE_COLUMNS, gold_header
from vpematch.learn.gold_numbering import NUMBERING, WORDS
from vpematch.learn.gold_offsets import Offsets
from vpematch.learn.placing import check_words, labels_by_file
from vpematch.learn.spreadsheets import read_lines, read_rows

LABELS = ("yes", "no", "unsure")
_INDEXES: WeakKeyDictionary[Results, WordIndex] = WeakKeyDictionary()


class Question(NamedTuple):
    place: int
    """The candidate's place among the results."""
    left: int
    """How many are still unlabelled, this one included."""
    which: dict[str, Any]
    """What tells it from other candidates that start at its word, for `add`."""


class LabelFile:
    """Labelling a corpus one candidate at a time, as the workbench does.

    New labels go to the first of the gold files that is partial or not yet written. A complete
    file says `no` of all that it leaves out, so it is read and never added to.

    >>> sample = vpematch.Corpus.sample()
    >>> labels = vpematch.LabelFile(sample, "new.tsv")
    >>> candidates = sample.run("sluices.vpm").candidates()
    >>> place, left, which = labels.next(candidates)
    >>> match = candidates[place]
    >>> labels.add(match.file, match.sentence, match.token, "yes", which=which)
    >>> labels.tally(), left - labels.next(candidates).left
    (Counter({'yes': 1}), 1)
    """

    def __init__(self, corpus: Searched, *paths: str | PathLike[str]) -> None:
        self.paths = [Path(path) for path in paths]
        open_ones = [p for p in self.paths if _is_blank(p) or Gold(p).partial]
        self.path = open_ones[0] if open_ones else None
        if self.path:
            check_output(self.path, corpus.inputs)
        self._stream = corpus.stream
        [self._documents] = find_documents([corpus.stream])
        self._last: tuple[Results, Queue] | None = None

    @property
    def files(self) -> list[Path]:
        """Those of the gold files that have been written."""
        return [path for path in self.paths if not _is_blank(path)]

    def tally(self) -> Counter[str]:
        """How many rows have each label.

        >>> LabelFile(Corpus.sample(), "gold.tsv").tally()["yes"]
        14
        """
        return Counter(row["label"] for row in Gold(*self.files).rows())

    def of(self, results: Results) -> list[Label]:
        """The labels of this corpus, each with the `places` of the results that it speaks of.

        A row whose `word` is not at its place, as after an edit to the corpus, is an error.

        >>> sample = Corpus.sample()
        >>> candidates = sample.run("sluices.vpm").candidates()
        >>> labels = LabelFile(sample, "gold.tsv").of(candidates)
        >>> next(candidates[own.places[0]].text for own in labels if own.label == "yes")
        'who'
        """
        program, gold = results.query.searches[0].program, Gold(*self.files)
        labels = labels_by_file(gold, program, self._stream, self._documents, True, Counter())
        check_words(labels, self._stream)
        return list(_index(results).labels(labels))

    def which(self, candidates: Results, place: int) -> dict[str, Any]:
        """What tells a candidate from others that start at its word, for `add`.

        >>> nested = Corpus("(S (NP (NP (N Ann)) (CC and) (NP (N Bo))))")
        >>> LabelFile(nested, "new.tsv").which(nested.search("NP"), 0)
        {'end': 3, 'node_label': 'NP', 'node': 2}
        """
        return _index(candidates).which(place)._asdict()

    def next(self, candidates: Results, later: Collection[int] = ()) -> Question | None:
        """Which of a pack's `candidates()` would teach its model most, if any is unlabelled.

        Those at the places in `later` are put off until no other is left.

        >>> sample = Corpus.sample()
        >>> print(LabelFile(sample, "gold.tsv").next(sample.run("sluices.vpm").candidates()))
        None
        """
        search, *others = candidates.query.searches
        if search.pack is None or others or not candidates.query.rejected:
            raise VpematchError("labelling needs the candidates of a pack with a `candidates` line")
        if not self._last or self._last[0] is not candidates:
            self._last = candidates, Queue(candidates, threshold_of(search.pack))
        labelled = [place for label in self.of(candidates) for place in label.places]
        place, left = self._last[1].next(labelled, later)
        return None if place is None else Question(place, left, self.which(candidates, place))

    def add(
        self,
        file: str,
        sentence: int,
        token: int,
        label: str,
        *,
        word: str = "",
        answers: Mapping[str, str] | None = None,
        which: Mapping[str, Any] | None = None,
    ) -> None:
        """Save a label, with offsets if there are any. `answers` fill a `yes`'s own columns.

        It corrects any earlier label of that candidate. Nothing is written to a faulty file.

        >>> LabelFile(Corpus.sample(), "new.tsv").add("sample/mystery.mrg", 1, 9, "yes", word="who")
        >>> Gold("new.tsv").rows()
        [{'file': 'mystery', 'sentence': 1, 'token': 9, 'word': 'who', 'label': 'yes'}]
        """
        if label not in LABELS or min(sentence, token) < 1:
            raise VpematchError("a label is yes, no or unsure, at a sentence and token from 1")
        place = guarded(self._documents.short_name(file)), sentence, token
        row = dict(zip(PLACE_COLUMNS, place, strict=True))
        row |= {"word": _inert(word), "label": label}
        answered = {name.lower(): text * (label == "yes") for name, text in (answers or {}).items()}
        row |= {name: _inert(text) for name, text in answered.items() if name not in row}
        self._refuse_overruled(file, sentence, token, (which or {}).get("end"))
        told = {
            name: which[name] for name in Which._fields if which and which.get(name) is not None
        }
        told = {name: guarded(str(value)) for name, value in told.items() if name not in row}
        for name, words in words_by_file(self._stream, self._documents.find(file)[:1]).items():
            offsets = Offsets(name, words).cells({**row, **told}) if words.has_offsets else {}
            told |= {column: guarded(str(value)) for column, value in offsets.items()}
            told |= {NUMBERING: WORDS} if (words.default_number > 0).any() else {}
        needed = [*(name for name in answered if row[name]), *told]
        with revising(self._target()) as unchanged:
            self._write(self._with_row(row, told, needed), unchanged)

    def undo(self) -> dict[str, str]:
        """Take back the last label, even one from before a restart, and give its row.

        The row's `file` is as the corpus has it, if the corpus has it.

        >>> labels = LabelFile(Corpus.sample(), "gold.tsv")
        >>> before = labels.tally().total()
        >>> labels.undo()["file"], before - labels.tally().total()
        ('sample/mystery.mrg', 1)
        """
        with revising(path := self._target()) as unchanged:
            lines = self._lines()
            entries = Gold(path).entries() if lines else []
            if not entries:
                raise VpematchError("there is no label to undo")
            last = entries[-1]
            self._write(_without_row(lines, last.origin, path), unchanged)
        file, *_ = *self._documents.find(last.file), last.file
        return {**last.cells, "file": file, "label": last.label}

    def _with_row(self, row: dict[str, Any], told: dict[str, str], needed: list[str]) -> list[str]:
        """The file's lines and one more. Its header gains the `needed` columns that it lacks."""
        usual = "," if self._target().suffix.lower() == ".csv" else "\t"
        lines = self._lines() or ["# partial", _line(list(row), usual)]
        found = gold_header(lines, self._target())
        top, separator = found.line, found.separator
        header = [name.lower() for name in next(read_rows(lines, found, self._target()))[1]]
        if header.count("label") != 1 or {"node", "before"} <= set(header):
            raise InputError(f"{self.path}:{top + 1}: labelling needs a `label` column of its own")
        if added := [name for name in dict.fromkeys(needed) if name not in header]:
            lines[top + "".join(header).count("\n")] += separator + _line(added, separator)
        cells = [{**row, **told}.get(name, "") for name in (*header, *added)]
        return [*lines, _line(cells, separator)]

    def _refuse_overruled(self, file: str, sentence: int, token: int, end: int | None) -> None:
        """A row in a file that is named later would outrank the new one."""
        later = self.paths[self.paths.index(self._target()) + 1 :]
        for entry in Gold(*(path for path in later if not _is_blank(path))).entries():
            is_here = "token" in entry.cells and entry.word == (sentence, token)
            is_other = None not in (end, entry.which.end) and end != entry.which.end
            if is_here and not is_other and file in self._documents.find(entry.file):
                raise VpematchError(
                    f"{entry.origin} labels this candidate; to correct it in {self.path}, "
                    "name that file last"
                )

    def _target(self) -> Path:
        if self.path is None:
            raise VpematchError("to label, start with --gold and a new file for the labels")
        return self.path

    def _lines(self) -> list[str]:
        if _is_blank(self._target()):
            return []
        if not Gold(self._target()).partial:
            raise InputError(f"{self.path} is no longer marked `# partial`, so it is only read")
        self.tally()  # It refuses a row with a mistake in it.
        return "\n".join(read_lines(self._target())).rstrip("\n").split("\n")

    def _write(self, lines: Sequence[str], unchanged: Replaceable) -> None:
        with writing(self._target(), over=unchanged) as stream:
            stream.write("".join(line + "\n" for line in lines).encode())


def _without_row(lines: list[str], origin: str, path: Path) -> list[str]:
    """A quoted cell may run over several lines, so the row ends where the next one starts."""
    origins = [own for own, _ in read_rows(lines, gold_header(lines, path), path)]
    start, *later = (int(own.rpartition(":")[2]) - 1 for own in origins[origins.index(origin) :])
    return lines[:start] + (lines[later[0] :] if later else [])


def _index(results: Results) -> WordIndex:
    if results not in _INDEXES:
        _INDEXES[results] = WordIndex(results)
    return _INDEXES[results]


def _is_blank(path: Path) -> bool:
    return not path.exists() or (path.is_file() and path.stat().st_size == 0)


def _inert(text: str) -> str:
    """An empty cell agrees with anything, so text that a spreadsheet might run is left out."""
    return text if csv_cell(text) == text else ""


def guarded(text: str) -> str:
    return "'" + text if FORMULA.match(text) else text


def _line(cells: Sequence[object], separator: str) -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=separator).writerow(cells)
    return line.getvalue().removesuffix("\r\n")
