"""Gold files, as typed by hand or saved from a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path, PurePath
from unicodedata import normalize

from vpematch.errors import InputError

PLACE_COLUMNS = ("file", "sentence", "token")
SEPARATORS = "\t,;|"
LABELS = {
    **dict.fromkeys(("yes", "y", "1", "1.0", "true"), "yes"),
    **dict.fromkeys(("no", "n", "0", "0.0", "false"), "no"),
    **dict.fromkeys(("unsure", "?"), "unsure"),
}
PARTIAL_MARK = re.compile(r"\W*#\s*partial\W*", re.IGNORECASE)
WHOLE_NUMBER = re.compile(r"([0-9]{1,9})(?:[.,]0{1,2})?")


@dataclass(frozen=True)
class Entry:
    """One row of a gold file."""

    origin: str
    """File and line, for messages."""
    cells: Mapping[str, str]
    """By column name in lower case, without the empty ones."""

    @property
    def label(self) -> str:
        text = self.cells.get("label", "yes")
        if text.lower() not in LABELS:
            raise InputError(f"{self.origin}: the label {text!r} is not yes, no or unsure")
        return LABELS[text.lower()]

    def number(self, column: str) -> int:
        text = self.cells.get(column, "")
        digits = WHOLE_NUMBER.fullmatch(text)
        if not digits or not int(digits[1]):
            raise InputError(f"{self.origin}: `{column}` must be a number from 1, not {text!r}")
        return int(digits[1])


@dataclass
class Gold:
    documents: dict[str, dict[tuple[int, int], Entry]] = field(default_factory=dict)
    """Each document's entries, by sentence and token."""
    complete: set[str] = field(default_factory=set)
    """The documents that a file without `# partial` names."""
    partial: bool = False
    """Whether any file is marked `# partial`."""

    def covers(self, document: str) -> bool:
        """Whether an unlisted candidate there is a `no`."""
        return not self.partial or document in self.complete

    def add(self, entry: Entry, partial: bool) -> None:
        if "file" not in entry.cells:
            raise InputError(f"{entry.origin}: the `file` column is empty")
        document = normalize("NFC", entry.cells["file"])
        entries = self.documents.setdefault(document, {})
        place = entry.number("sentence"), entry.number("token")
        earlier = entries.get(place, entry)
        # Partial files grow label by label, so there a later row is a correction.
        if earlier.label != entry.label and not partial:
            raise InputError(f"{entry.origin}: the label contradicts that at {earlier.origin}")
        entries[place] = entry
        if not partial:
            self.complete.add(document)


def document_name(path: str) -> str:
    """What gold calls a corpus file: its name without folder or extension."""
    name = PurePath(normalize("NFC", path))  # macOS stores accents apart from their letters.
    return (name.with_suffix("") if name.suffix.lower() == ".gz" else name).stem


def read_gold(paths: Iterable[str | Path]) -> Gold:
    gold = Gold()
    for path in paths:
        lines = read_lines(Path(path))
        top, separator = find_header(lines, path)
        partial = any(PARTIAL_MARK.fullmatch(line) for line in lines[:top])
        gold.partial |= partial
        for entry in _entries(lines, top, separator, path):
            gold.add(entry, partial)
    return gold


def read_lines(path: Path) -> list[str]:
    try:
        return path.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InputError(f"{path}:{line}: not UTF-8 text; save it as UTF-8 TSV or CSV") from None


def find_header(lines: Sequence[str], path: str | Path) -> tuple[int, str]:
    """The header's place, below any titles and comments, and the separator that it uses."""
    for place, line in enumerate(lines):
        for separator in SEPARATORS:
            names = {name.strip().strip('"').strip().lower() for name in line.split(separator)}
            if names.issuperset(PLACE_COLUMNS):
                return place, separator
    raise InputError(
        f"{path}:1: no header row with the columns file, sentence and token, "
        "separated by tabs, commas or semicolons"
    )


def _entries(lines: Sequence[str], top: int, separator: str, path: str | Path) -> Iterator[Entry]:
    rows = _rows(lines, top, separator, path)
    origin, titles = next(rows)
    header = _checked_header(titles, origin)
    for origin, row in rows:
        is_comment = row and row[0].startswith("#") and not any(row[1:])
        if not any(row) or is_comment or row == titles:
            continue
        if any(row[len(header) :]):
            raise InputError(f"{origin}: this row has more columns than the header")
        cells = {name: cell for name, cell in zip(header, row, strict=False) if cell}
        if "label" in header and "label" not in cells:
            raise InputError(f"{origin}: the label is empty; write yes, no or unsure")
        yield Entry(origin, cells)


def _checked_header(titles: Sequence[str], origin: str) -> list[str]:
    header = [title.lower() for title in titles]
    for name in header:
        if name and header.count(name) > 1:
            raise InputError(f"{origin}: two columns are called `{name}`")
    if "label" not in header and (near := get_close_matches("label", header, 1, 0.8)):
        raise InputError(f"{origin}: rename `{near[0]}` to `label`, or every row would be a yes")
    return header


def _rows(
    lines: Sequence[str], top: int, separator: str, path: str | Path
) -> Iterator[tuple[str, list[str]]]:
    body: Iterable[str] = lines[top:]
    if separator == "\t":  # Plain TSV quotes nothing, and a quotation mark can be the word.
        body = (re.sub(r'(?<=\t)"(?=\t|$)', '""""', line) for line in body)
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    start = top + 1
    try:
        for row in reader:
            yield f"{path}:{start}", [cell.strip() for cell in row]
            start = top + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}:{start}: a badly quoted cell ({error})") from None
