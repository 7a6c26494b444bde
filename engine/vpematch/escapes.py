"""Keeping users' text as text: in a terminal, a spreadsheet, JSON and a page."""

import re
from json.encoder import encode_basestring

# C0 and C1 controls, line separators, the overrides that reorder a line, and lone surrogates.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
FORMULA = re.compile(r"(?![+-][\d.]+\Z)\s*[=+@-]")
"""The start of a cell that a spreadsheet would run; a signed number is none."""
NEEDS_QUOTES = re.compile('["\t\r\n]')
"""What R and pandas would misread in a cell of TSV that is not in quotes."""


def _code_point(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"


def printable(text: str) -> str:
    """One line, with control characters spelt out."""
    return text if text.isprintable() else _UNPRINTABLE.sub(_code_point, text)


def printable_lines(text: str) -> str:
    """The same for many lines, whose tabs and line ends stay."""
    return re.sub(r"(?:(?!\r\n)[^\t\n -~])+", lambda found: printable(found[0]), text)


def in_json(text: str) -> str:
    """What goes between the quotes of a JSON string."""
    return printable(encode_basestring(text)[1:-1])


def in_html(text: str) -> str:
    text = printable(text).replace("&", "&amp;").replace("<", "&lt;")
    return text.replace(">", "&gt;").replace('"', "&quot;")


def in_csv(text: str) -> str:
    """What goes between the quotes of a cell."""
    return printable(text).replace('"', '""')


def csv_cell(text: str) -> str:
    """An apostrophe makes a formula text."""
    if FORMULA.match(text):
        text = "'" + text
    return f'"{in_csv(text)}"' if "," in text or '"' in text or ";" in text else printable(text)


def is_changed_in_csv(text: str) -> bool:
    return bool(FORMULA.match(text)) or printable(text) != text


def tsv_cell(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text


def encoded(text: str) -> bytes:
    """UTF-8, whatever the locale."""
    return text.encode(errors="backslashreplace")


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
