"""The gold file that labelling adds to. Each change is on disk before it is confirmed."""

import csv
import io
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from threading import Lock

from vpematch.errors import InputError, VpematchError
from vpematch.files import check_output, writing
from vpematch.learn.gold import Gold, Which
from vpematch.learn.gold_file import PLACE_COLUMNS, find_header, read_lines
from vpematch.report.escapes import FORMULA, csv_cell

Place = tuple[str, int, int]
"""What gold calls a file, a sentence and a token."""

LABELS = ("yes", "no", "unsure")


class LabelFile:
    """New labels go to the first file that is partial or not yet written.

    A complete file says `no` of all that it leaves out, so it is read and never added to.
    """

    def __init__(self, paths: Sequence[str]) -> None:
        self.paths = [Path(path) for path in paths]
        open_ones = [p for p in self.paths if _is_blank(p) or Gold(p).partial]
        self.path = open_ones[0] if open_ones else None
        if self.path:
            check_output(self.path)
        self._lock = Lock()

    @property
    def files(self) -> list[Path]:
        return [path for path in self.paths if not _is_blank(path)]

    def tally(self) -> Counter[str]:
        return Counter(row["label"] for row in Gold(*self.files).rows())

    def add(
        self, place: Place, which: Which, word: str, label: str, answers: Mapping[str, str]
    ) -> None:
        """`answers` fill the pack's own columns of a `yes`."""
        if label not in LABELS or min(place[1:]) < 1:
            raise VpematchError("a label is yes, no or unsure, at a sentence and token from 1")
        row = dict(zip(PLACE_COLUMNS, (_guarded(place[0]), *place[1:]), strict=True))
        row |= {"word": _inert(word), "label": label}
        row |= {name.lower(): _inert(text) * (label == "yes") for name, text in answers.items()}
        told = {name: value for name, value in which._asdict().items() if value is not None}
        told = {name: _guarded(str(value)) for name, value in told.items() if name not in row}
        with self._lock:
            lines = self._lines() or ["# partial", "\t".join(row)]
            top, separator = find_header(lines, self._target())
            header = [name.strip().lower() for name in _cells(lines[top], separator)]
            if header.count("label") != 1 or {"node", "before"} <= set(header):
                raise InputError(
                    f"{self.path}:{top + 1}: labelling needs a `label` column of its own"
                )
            if added := [name for name in told if name not in header]:
                lines[top] = separator.join([lines[top], *added])
            cells = [{**row, **told}.get(name, "") for name in (*header, *added)]
            self._write([*lines, _line(cells, separator)])

    def undo(self) -> None:
        """Take back the last label, even one from before a restart."""
        with self._lock:
            lines = self._lines()
            top = find_header(lines, self._target())[0] if lines else 0
            rows = [
                n for n in range(top + 1, len(lines)) if lines[n].strip(" \t,;|")[:1] not in "#"
            ]
            if not rows:
                raise VpematchError("there is no label to undo")
            self._write(lines[: rows[-1]] + lines[rows[-1] + 1 :])

    def _target(self) -> Path:
        if self.path is None:
            raise VpematchError("to label, start with --gold and a new file for the labels")
        return self.path

    def _lines(self) -> list[str]:
        if _is_blank(self._target()):
            return []
        return "\n".join(read_lines(self._target())).rstrip("\n").split("\n")

    def _write(self, lines: Sequence[str]) -> None:
        with writing(self._target()) as stream:
            stream.write("".join(line + "\n" for line in lines).encode())


def _is_blank(path: Path) -> bool:
    return not path.exists() or (path.is_file() and path.stat().st_size == 0)


def _inert(text: str) -> str:
    """An empty cell agrees with anything, so text that a spreadsheet might run is left out."""
    return text if csv_cell(text) == text else ""


def _guarded(text: str) -> str:
    return "'" + text if FORMULA.match(text) else text


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _line(cells: Sequence[object], separator: str) -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=separator).writerow(cells)
    return line.getvalue().removesuffix("\r\n")
