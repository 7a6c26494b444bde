"""Working out from a file's opening which column holds what, and what ends a sentence."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from vpematch.corpus.tables import load_table
from vpematch.readers.lines import is_markup, split_lines
from vpematch.readers.tags import (
    could_be_lemma,
    has_letter,
    is_closed_class,
    known_share,
    shaped_share,
    share,
)

ROWS_TESTED = 100
GLANCE_CHARS, GLANCE_ROWS, MOST_SPACED_COLUMNS = 4_000, 20, 12
TAB, TABS, SPACES = r"\t", r"\t+", ""
"""With the first, a cell may be empty. With the last, no word holds a space."""
is_chunk_tag = re.compile(r"O|[BIESLU]-\S+").fullmatch
is_parse_bit = re.compile(r"(?:\([^\s()*]++)*+\*\)*+").fullmatch
_is_quoted = re.compile(r'"(?:[^"]|"")+"').fullmatch

Column = Sequence[str]


class Layout(NamedTuple):
    """Columns are numbered from 0."""

    separator: str = SPACES
    width: int = 2
    word: int = 0
    tag: int | None = None
    lemma: int | None = None
    chunk: int | None = None
    parse: int | None = None
    sentence: int | None = None
    """A column that changes with each sentence."""
    number: int | None = None
    """A column that counts the words of each sentence."""
    header: str | None = None
    has_lempos: bool = False
    """Whether lemmas end in a letter for their part of speech, as in Sketch Engine: `dog-n`."""
    has_markup: bool = False
    ends_at_stops: bool = False
    is_sure: bool = False
    """Whether the evidence is good enough to read the file so unasked."""


def cells(line: str, separator: str) -> list[str]:
    if not separator or "\t" not in line or line.isspace():
        return line.split()
    found: Iterable[str] = map(str.strip, re.split(separator, line.rstrip()))
    # Spreadsheets and R put cells in quotes.
    found = (cell[1:-1].replace('""', '"') if _is_quoted(cell) else cell for cell in found)
    return [cell for cell in found if cell or separator == TAB]


@lru_cache(maxsize=1)
def sure_layout(opening: str) -> Layout | None:
    """The layout, if the file is plainly one of columns."""
    first_rows = list(islice(filter(_is_row, opening[:GLANCE_CHARS].splitlines()), GLANCE_ROWS))
    widths = [len(row.split()) for row in first_rows if "\t" not in row.strip() and "*" not in row]
    usual = [width for width in widths if 1 < width <= MOST_SPACED_COLUMNS]
    # Prose is ragged, and this saves it the cost of working out a layout.
    if 2 * (len(widths) - max(map(usual.count, usual), default=0)) > len(first_rows):
        return None
    layout = layout_of(opening)
    return layout if layout.is_sure else None


@lru_cache(maxsize=4)
def layout_of(opening: str) -> Layout:
    lines = split_lines(opening)
    places = list(islice((n for n, line in enumerate(lines) if _is_row(line)), ROWS_TESTED))
    rows = [lines[place] for place in places]
    separator = _separator(rows)
    table = [cells(row, separator) for row in rows]
    named = _named_columns(table[0], table[1:]) if len(table) > 1 else {}
    header = rows[0] if named else None
    places, table = places[bool(named) :], table[bool(named) :]
    layout = _with_parse(table) or _with_tags(table, named, separator)
    if layout.parse is None and layout.chunk is None:
        layout = _with_sentence_ends(layout, lines[places[0] :] if places else [], table)
    has_markup = any(map(is_markup, lines[: places[-1] + 2])) if places else False
    layout = layout._replace(separator=separator, header=header, has_markup=has_markup)
    if named or has_markup or layout.chunk is not None or layout.parse is not None:
        return layout
    is_mere_table = _has_other_numbers(layout, table) or _is_word_list(layout, table)
    return layout._replace(is_sure=False) if is_mere_table else layout


def _is_row(line: str) -> bool:
    return (
        bool(line.strip())
        and not line.startswith(("#", "%%", "-DOCSTART-"))
        and not is_markup(line)
    )


def _separator(rows: Sequence[str]) -> str:
    """The one that gives the most rows the same number of cells."""
    if share("\t" in row.strip() for row in rows) <= 0.5:
        return SPACES

    def merit(separator: str) -> tuple[int, int]:
        table = [cells(row, separator) for row in rows]
        width, count = Counter(map(len, table)).most_common(1)[0]
        return count, width if separator != SPACES or count > 1 else 0

    return max((TAB, TABS, SPACES), key=merit)


def _named_columns(first_row: Sequence[str], table: Sequence[Sequence[str]]) -> dict[str, int]:
    """The columns that a header row names, or none if this is no header."""
    names = [cell.strip('"').lower() for cell in first_row]
    width, count = Counter(map(len, table)).most_common(1)[0]
    columns = _columns(table, width)
    # R writes a number before each row, and no name for that column.
    unnamed = int(width == len(names) + 1 and all(cell.isdecimal() for cell in columns[0]))
    found = {
        role: names.index(name) + unnamed
        for role, choices in load_table("columns")["header"].items()
        for name in reversed(choices)
        if name in names
    }
    if "word" not in found or known_share(first_row) * len(first_row) >= 2:
        return {}
    if "tag" in found or "chunk" in found:
        return found if width <= len(names) + unnamed or count > 1 else {}
    # A name that we do not know gives itself away by standing over tags and being none.
    heads_tags = any(
        known_share(column) > 0.65 and name[1:].islower() and not known_share([name])
        for name, column in zip(first_row, columns[unnamed:], strict=False)
        if len(name) > 4 and name not in column
    )
    return found if heads_tags else {}


def _with_parse(table: Sequence[Sequence[str]]) -> Layout | None:
    """In OntoNotes, the word and its tag come before the parse, and rows differ in width."""
    if share("*" in "".join(row) for row in table) <= 0.5:
        return None
    columns = _columns(table, sorted(map(len, table))[len(table) // 10])
    bits = _where(columns, lambda column: share(map(is_parse_bit, column)) > 0.8)
    whole = [n for n in bits if columns[n][0].startswith("(")]
    parse = max(whole, key=lambda n: "".join(columns[n]).count("("), default=0)
    before = [n for n in range(parse) if n not in bits and not _holds_chunks(columns[n])]
    if len(before) < 2 or not re.search(r"\((?:TOP|S1|ROOT|NP)\b", "".join(columns[parse])):
        return None
    has_words = set(columns[before[-2]]) != {"[WORD]"}
    return Layout(width=parse + 1, word=before[-2], tag=before[-1], parse=parse, is_sure=has_words)


def _with_tags(table: Sequence[Sequence[str]], named: dict[str, int], separator: str) -> Layout:
    width, count = Counter(map(len, table)).most_common(1)[0] if table else (0, 0)
    if width < 2:
        return Layout()
    columns = _columns(table, width)
    chunks = _where(columns, _holds_chunks)
    names = _where(columns, _holds_names)
    others = [n for n in range(width) if n not in chunks and n not in names]
    word = named.get("word", next((n for n in others if known_share(columns[n]) < 0.7), 0))
    word = min(word, width - 1)
    chunk = next((n for n in chunks if n != word), None)
    # Punctuation is often its own tag and its own lemma, so it is evidence of neither.
    spelt = _columns([row for row in table if len(row) >= width and has_letter(row[word])], width)
    candidates = [n for n in range(width) if n != word and n not in chunks and n not in names]
    lemmas = [n for n in candidates if _holds_lemmas(spelt[n], spelt[word])]
    tag = max(
        (n for n in candidates if n not in lemmas),
        key=lambda n: (2 * known_share(spelt[n]) + shaped_share(spelt[n]), -len(set(spelt[n]))),
        default=None,
    )
    if chunk is not None and tag is not None and tag > chunk and known_share(spelt[tag]) < 0.5:
        tag = None
    lemma = min(lemmas, key=lambda n: share(map(str.__eq__, spelt[word], spelt[n])), default=None)
    if lemma is not None and "word" not in named and _is_lemma_first(spelt[word], spelt[lemma]):
        word, lemma = lemma, word
    layout = Layout(width=width, word=word, tag=tag, lemma=lemma, chunk=chunk)
    if lemma is not None and share(cell[-2:-1] == "-" for cell in spelt[lemma]) > 0.8:
        layout = layout._replace(has_lempos=True)
    if named:
        given = {role: n for role, n in named.items() if n < width and n not in chunks}
        given.pop("chunk", None)
        return layout._replace(**given, is_sure=True)  # type: ignore[arg-type]
    if share(" " in cell or cell[1:].endswith(":") for cell in columns[word]) > 0.5:
        return layout
    if chunk is not None:
        is_plain = bool(separator) or count > 1 or columns[chunk][0][2:].isupper()  # No "U-Bahn".
        is_sure = 2 * count > len(table) and is_plain
        return layout._replace(is_sure=is_sure)
    has_text = any(share(cell.count(" ") > 1 for cell in column) > 0.5 for column in columns)
    is_headline = count < 5 and " ".join(map(" ".join, table)).isupper()
    is_even = count >= 0.8 * len(table) and not has_text
    is_even &= bool(separator) or (len(set(map(tuple, table))) > 1 and not is_headline)
    is_sure = is_even and tag is not None and _holds_tags(spelt[tag], columns[word], separator)
    return layout._replace(is_sure=is_sure)


def _holds_tags(tags: Column, words: Column, separator: str) -> bool:
    """Short lines of prose can line up by chance, so spaces need better evidence than tabs."""
    if known_share(tags) >= (0.4 if separator else 0.65):
        return True
    if share(tag.startswith(("(", "[", "<")) for tag in tags) > 0.5:
        return False
    if separator and shaped_share(tags) >= 0.8:
        return True
    is_stop = re.compile(load_table("columns")["sentences"]["stops"] + "|[,，、]").fullmatch
    is_single = not any(" " in tag for tag in tags)
    has_stops = any(map(is_stop, words))
    is_regular = is_closed_class(tags) or shaped_share(tags) >= 0.8 or bool(is_stop(words[-1]))
    return is_single and has_stops and is_regular and share(map(has_letter, tags)) > 0.5


def _holds_lemmas(column: Column, words: Column) -> bool:
    alike = share(map(could_be_lemma, words, column))
    return alike >= 0.5 or (alike >= 0.3 and known_share(column) + shaped_share(column) < 0.3)


def _is_lemma_first(first: Column, second: Column) -> bool:
    """Words vary more than their lemmas do, and have capitals that those lack."""
    pairs = [(a, b) for a, b in zip(first, second, strict=True) if a != b]
    capitals = sum((a.title() == b) - (b.title() == a) for a, b in pairs if a[1:])
    variety = len(set(second)) - len(set(first))
    return capitals > 0 and variety + (first[0].islower() and second[0].istitle()) > 0


def _holds_chunks(column: Column) -> bool:
    """Names of entities with no B- or I- are no chunk tags, however many O's they stand among."""
    inside = [cell for cell in column if cell != "O"]
    is_chunk = [is_chunk_tag(cell) and cell[2].isalpha() for cell in inside]
    return share(map(is_chunk_tag, column)) > 0.5 and (not inside or share(is_chunk) > 0.5)


def _holds_names(column: Column) -> bool:
    """Numbers and identifiers, or a column left blank."""
    if share(cell in ("", "_", "-", "--") for cell in column) > 0.9:
        return True
    has_digits = share(map(re.compile(r"\d").search, column)) > 0.9
    return has_digits and known_share(column) < 0.3 and not _is_positional_tag(column)


def _is_positional_tag(column: Column) -> bool:
    """EAGLES tags such as NCMS000 hold digits, but unlike identifiers they begin variously."""
    return (
        len({cell[:1] for cell in column if cell[:1].isalpha()}) > 1 and shaped_share(column) > 0.8
    )


def _has_other_numbers(layout: Layout, table: Sequence[Sequence[str]]) -> bool:
    """Heads or frequencies, which it would be wrong to pass over. Offsets rise, and do no harm.

    Nor does the 1 that a tagger gives as a probability.
    """
    return any(
        share(cell.isdecimal() for cell in column if cell != "1") > 0.8
        and _rising_share(column) < 0.7
        for column in _columns(table, layout.width)[layout.word + 1 :]
    )


def _is_word_list(layout: Layout, table: Sequence[Sequence[str]]) -> bool:
    """So many rows of running text would have some end of a sentence among them."""
    words = _columns(table, layout.width)[layout.word]
    return layout.ends_at_stops and len(words) > ROWS_TESTED / 2 and all(map(has_letter, words))


def _with_sentence_ends(
    layout: Layout, lines: Sequence[str], table: Sequence[Sequence[str]]
) -> Layout:
    text = "\n".join(lines).strip()
    if layout.sentence is not None or re.search(r"(?i)</(?:s|sentence|seg)>", text):
        return layout
    columns = _columns(table, layout.width)
    is_treetagger = layout.tag is not None and "SENT" in columns[layout.tag]
    if re.search(r"\n\s*\n", text):
        return layout._replace(ends_at_stops=is_treetagger)
    for n in reversed(_where(columns[: layout.word], lambda c: all(map(str.isdecimal, c)))):
        if _rising_share(columns[n]) < 0.5 and len(set(columns[n])) > 1:
            return layout._replace(sentence=n)
        if 0.5 <= _rising_share(columns[n]) < 1:
            return layout._replace(number=n)
    return layout._replace(ends_at_stops=True)


def _rising_share(numbers: Column) -> float:
    return share((len(a), a) < (len(b), b) for a, b in pairwise(numbers))


def _columns(table: Iterable[Sequence[str]], width: int) -> list[Column]:
    wide = [row[:width] for row in table if len(row) >= width]
    return list(zip(*wide, strict=True)) or [()] * width


def _where(columns: Sequence[Column], test: Callable[[Column], object]) -> list[int]:
    return [n for n, column in enumerate(columns) if test(column)]
