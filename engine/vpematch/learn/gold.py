"""Gold labels: which column of a file holds them, and which candidate each row speaks of."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from vpematch.errors import InputError
from vpematch.learn.expression_file import (
    ExpressionFile,
    holds_expressions,
    read_expression_file,
    unpacked_lines,
)
from vpematch.learn.gold_file import PLACE_COLUMNS, GoldFile, read_gold_file
from vpematch.learn.settings import category_names
from vpematch.learn.spreadsheets import read_lines

LABELS = {
    **dict.fromkeys(("yes", "y", "1", "1.0", "true"), "yes"),
    **dict.fromkeys(("no", "n", "0", "0.0", "false"), "no"),
    **dict.fromkeys(("unsure", "?"), "unsure"),
}
JUDGEMENTS = {
    **LABELS,
    **dict.fromkeys(("t", "ok", "good", "right", "correct", "keep", "accept", "accepted"), "yes"),
    **dict.fromkeys(("f", "bad", "wrong", "incorrect", "drop", "reject", "rejected"), "no"),
    **dict.fromkeys(("pos", "positive", "tp", "x", "+", "✓", "ja", "oui", "wahr"), "yes"),
    **dict.fromkeys(("neg", "negative", "fp", "✗", "nein", "nee", "non", "falsch"), "no"),
    "maybe": "unsure",
}
"""Only LABELS are read, but the others too give away a column that was meant to hold labels."""
WHOLE_NUMBER = re.compile(r"([0-9]{1,9})(?:[.,]0{1,2})?")
_NO_LABELS = {*PLACE_COLUMNS, "word", "end", "node", "node_label", "text", "before", "after"}


class Which(NamedTuple):
    """What tells apart the candidates that start at one word. Each field is a gold column."""

    end: int | None = None
    node_label: str | None = None
    node: int | None = None


@dataclass(frozen=True, eq=False)
class Entry:
    """One row of a gold file."""

    origin: str
    """File and line, for messages."""
    cells: Mapping[str, str]
    """By column name in lower case, without the empty ones."""
    partial: bool = False
    which: Which = Which()
    expressions: frozenset[frozenset[int]] | None = None
    """If it is a multiword expression: the sets of a shard's words that make a candidate right."""
    nodes: range | None = None
    """If it was converted from a leaf's number: the nodes that start at that leaf."""

    @property
    def source(self) -> str:
        """The gold file."""
        return self.origin.rpartition(":")[0]

    @property
    def file(self) -> str:
        if "file" not in self.cells:
            raise InputError(f"{self.origin}: the `file` column is empty")
        return self.cells["file"]

    @property
    def is_output(self) -> bool:
        """Whether it is a row of our own CSV, whose other cells then mean what they do there."""
        return self.cells.keys() >= {"node_label", "rule"}

    @property
    def word(self) -> tuple[int, int]:
        return self.number("sentence"), self.number("token")

    @property
    def label(self) -> str:
        text = self.cells.get("label", "yes")
        if text.lower() not in LABELS:
            hint = "; add a column of those" if "node" in self.cells else ""
            raise InputError(f"{self.origin}: the label {text!r} is not yes, no or unsure{hint}")
        return LABELS[text.lower()]

    def number(self, column: str, lowest: int = 1) -> int:
        text = self.cells.get(column, "")
        if (number := _whole(text)) is None or number < lowest:
            raise InputError(
                f"{self.origin}: `{column}` must be a number from {lowest}, not {text!r}"
            )
        return number

    def expected_word(self, word: str) -> str:
        """What the row says of the corpus's `word` at its place."""
        # Our own output has the match's words, where a spreadsheet may rewrite numbers and dates.
        if self.is_output and word.isalpha() and "text" in self.cells:
            return self.cells["text"].split()[0]
        return self.cells.get("word", word)


class Gold:
    """The labels in some gold files: tables that say which candidates are right.

    A .cupt or .conllulex file lists multiword expressions. Those of the `categories` count, or
    else those of the pack's.

    >>> _ = Path("few.csv").write_text("# partial\\nfile,sentence,token,label\\nmystery,1,9,Y\\n")
    >>> gold = Gold("few.csv")
    >>> gold.partial, gold.rows()
    (True, [{'file': 'mystery', 'sentence': 1, 'token': 9, 'label': 'yes'}])
    """

    def __init__(
        self, *sources: "str | PathLike[str] | Gold", categories: str | Iterable[str] = ()
    ) -> None:
        names = [categories] if isinstance(categories, str) else categories
        self.categories = category_names(" ".join(names))
        self.expression_files: list[ExpressionFile] = []
        self.files: list[Path] = []
        self._tables: list[GoldFile] = []
        for source in sources:
            if isinstance(source, Gold):
                self.files += source.files
                self._tables += source._tables
                self.expression_files += source.expression_files
                self.categories += source.categories
            elif isinstance(source, str | PathLike):
                path = Path(source)
                self.files.append(path)
                if holds_expressions(path, lines := unpacked_lines(path) or read_lines(path)):
                    self.expression_files.append(read_expression_file(path, lines))
                else:
                    self._tables.append(read_gold_file(path, lines))
            else:
                raise InputError(f"gold is given as a file's path, not as {type(source).__name__}")
        if self.categories and not self.expression_files:
            raise InputError("categories are chosen from .cupt or .conllulex gold; this is neither")
        self.partial = any(table.partial for table in self._tables)
        """Whether any file is marked `# partial`."""

    def rows(self) -> list[dict[str, Any]]:
        """Each row's filled cells by column, without rows that a later one corrects.

        A multiword expression, of whatever category, is a row with its `category` and `tokens`.

        >>> Gold("gold.tsv").rows()[-1]["file"]
        'mystery'
        """
        by_file: dict[str, list[Entry]] = {}
        for entry in self.entries():
            by_file.setdefault(entry.file, []).append(entry)
        rows = [
            {**entry.cells, **_place(entry), "label": entry.label}
            for entries in by_file.values()
            for own in by_word(entries, lambda entry: tuple(_place(entry).items())).values()
            for entry in own
        ]
        return rows + [
            {"file": gold.path.stem, "sentence": sentence.number, "token": own.tokens[0]}
            | {"tokens": own.tokens, "category": own.category, "label": "yes"}
            for gold in self.expression_files
            for sentence in gold.sentences
            for own in sentence.expressions
        ]

    def entries(
        self, answers: Collection[str] | None = None, notes: Counter[str] | None = None
    ) -> list[Entry]:
        """`answers` are the columns that the pack's `gold` lines read, if the pack is known."""
        notes = Counter() if notes is None else notes
        return [entry for table in self._tables for entry in _entries(table, answers, notes)]


def _place(entry: Entry) -> dict[str, Any]:
    """As the row gives it, without a corpus to turn offsets into numbers."""
    if "token" in entry.cells or "start_char" not in entry.cells:
        return dict(zip(("sentence", "token"), entry.word, strict=True))
    place = {
        name: entry.number(name, 0) for name in ("start_char", "end_char") if name in entry.cells
    }
    return {**place, **{name: cell for name, cell in entry.cells.items() if name == "document"}}


def by_word(
    entries: Iterable[Entry], place: Callable[[Entry], Any] = lambda entry: entry.word
) -> dict[Any, list[Entry]]:
    """One document's rows by sentence and token, with one row for each candidate."""
    words: dict[Any, dict[tuple[Which, range | None], Entry]] = {}
    for entry in entries:
        own = words.setdefault(place(entry), {})
        earlier = own.get((entry.which, entry.nodes), entry)
        # Partial files grow label by label, so there a later row is a correction.
        if earlier.label != entry.label and not entry.partial:
            raise InputError(
                f"{entry.origin}: the label contradicts that at {earlier.origin}. If they are "
                "of two candidates at one word, tell them apart by a column `end` or `node_label`"
            )
        if entry.partial and entry.which == Which():
            for corrected in [key for key in own if entry.nodes in (None, key[1])]:
                del own[corrected]
        own[entry.which, entry.nodes] = entry
    return {word: list(own.values()) for word, own in words.items()}


def _entries(
    table: GoldFile, answers: Collection[str] | None, notes: Counter[str]
) -> Iterator[Entry]:
    header = _header(table, answers, notes)
    # A user's own column may have such a name too, and hold something else.
    telling = [
        name
        for name in Which._fields
        if name in header and name not in (answers or ())
        if name == "node_label" or _mostly(table.column(header.index(name)), WHOLE_NUMBER.fullmatch)
    ]
    for origin, row in table.rows:
        cells = {name: _unguarded(cell) for name, cell in zip(header, row, strict=True) if cell}
        if "label" in header and "label" not in cells:
            raise InputError(f"{origin}: the label is empty; write yes, no or unsure")
        which: dict[str, Any] = {name: cells[name] for name in telling if name in cells}
        for name in which.keys() - {"node_label"}:
            if (number := _whole(which[name])) is None:
                raise InputError(f"{origin}: `{name}` must be a number, not {which[name]!r}")
            which[name] = number
        yield Entry(origin, cells, table.partial, Which(**which))


def _header(table: GoldFile, answers: Collection[str] | None, notes: Counter[str]) -> list[str]:
    """The columns' names, with `label` on the one that holds the labels, if any does."""
    header = list(table.header)
    is_output = _holds_node_labels(table)
    if is_output:  # It is our own CSV, where a capture's first word is `verb.token`.
        header[header.index("label")] = "node_label"
        header = [name.replace(".", "_") for name in header]
    if "label" not in header:
        skipped = {*_NO_LABELS, *(answers or ()), *(_own_columns(table) if is_output else ())}
        judged = [
            place
            for place, name in enumerate(header)
            if skipped.isdisjoint((name, table.header[place]))
            and not name.endswith("start_char")
            and name != "document"
            and _holds_judgements(table.column(place), is_output)
        ]
        if is_output and len(judged) == 1:
            notes[f"rows of {table.path} labelled by `{header[judged[0]]}`"] = len(table.rows)
            header[judged[0]] = "label"
        elif is_output and not judged:
            header = list(table.header)
        elif near := get_close_matches("label", set(header) - {"node_label"}, 1, 0.8):
            raise InputError(
                f"{table.origin}: rename `{near[0]}` to `label`, or every row would be a yes"
            )
        elif judged and (is_output or answers is not None):
            names = " or ".join(f"`{header[place]}`" for place in judged)
            raise InputError(
                f"{table.origin}: if {names} says which rows are right, rename it to `label`; "
                "if all of them are, add a column `label` that says yes"
            )
    for name in header:
        if name and header.count(name) > 1:
            raise InputError(f"{table.origin}: two columns are called `{name}`")
    return header


def _holds_node_labels(table: GoldFile) -> bool:
    """Whether the first column called `label` holds NP and the like, as in our own output."""
    if "label" not in table.header or "node_label" in table.header:
        return False
    place = table.header.index("label")
    # `N` is a tag as well as a label.
    cells = [cell for cell in table.column(place) if cell != "N" or "node" not in table.header]
    are_tags = "node" in table.header or _mostly(cells, str.isupper)
    return are_tags and not _mostly(cells, _is_judgement)


def _own_columns(table: GoldFile) -> Iterator[str]:
    """Our output has the fields of rules, true or false as they may be, from `rule` to `before`.

    Those of a later pack come at the end, and are empty in the rows of the others.
    """
    packs = table.column(table.header.index("pack")) if "pack" in table.header else []
    start, stop = (table.header.index(n) if n in table.header else 0 for n in ("rule", "before"))
    for place, name in enumerate(table.header):
        column = table.column(place)
        is_data = _mostly(column, re.compile(r"(?i)true|false|[\d.]+").fullmatch)
        is_of_some_packs = set(compress(packs, column)) < set(packs)
        if (
            (is_data and (start < place < stop or is_of_some_packs))
            or "." in name
            or name == "accepted"
        ):
            yield name


def _holds_judgements(column: Sequence[str], even_all_yes: bool) -> bool:
    """Whether it could be saying that some rows are wrong, by a word or by a gap."""
    cells = {cell.lower() for cell in column} - {""}
    if all(map(WHOLE_NUMBER.fullmatch, cells)):  # Token numbers are often 1, but never 0.
        numbers = set(map(_whole, cells))
        return bool(cells) and numbers <= {0, 1} and (0 in numbers or even_all_yes)
    said = {JUDGEMENTS.get(cell) for cell in cells - {"-"}}
    if None in said:  # Labels with a few remarks among them, but not the tags N and V.
        is_plain = any(cell != "N" and cell.lower() in LABELS for cell in column)
        return is_plain and _mostly(column, lambda cell: cell.lower() in LABELS)
    has_gaps = "" in column or "-" in cells or "unsure" in said
    return "no" in said or ("yes" in said and (has_gaps or even_all_yes))


def _is_judgement(cell: str) -> bool:
    return cell.lower() in JUDGEMENTS


def _mostly(column: Iterable[str], test: Callable[[str], object]) -> bool:
    passes = [bool(test(cell)) for cell in column if cell]
    return sum(passes) > 0 and 2 * sum(passes) >= len(passes)


def _whole(text: str) -> int | None:
    digits = WHOLE_NUMBER.fullmatch(text)
    return int(digits[1]) if digits else None


def _unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running `-NONE-` as a formula."""
    return cell[1:] if cell[:2] in ("'=", "'+", "'-", "'@") else cell
