"""Keeping users' text as text: in a terminal, a spreadsheet, JSON and a page."""

import re
from json.encoder import encode_basestring

# C0 and C1 controls, line separators, the overrides that reorder a line, and lone surrogates.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"\s*[=+@-](?![\d.]*$)|[\t\r]")


def _code_point(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"


def printable(text: str) -> str:
    """One line, with control characters spelt out."""
    return text if text.isprintable() else _UNPRINTABLE.sub(_code_point, text)


def in_json(text: str) -> str:
    """What goes between the quotes of a JSON string."""
    return printable(encode_basestring(text)[1:-1])


def in_html(text: str) -> str:
    text = printable(text).replace("&", "&amp;").replace("<", "&lt;")
    return text.replace(">", "&gt;").replace('"', "&quot;")


def csv_cell(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula, so it gets an apostrophe."""
    if _FORMULA.match(text):
        text = "'" + text
    text = printable(text)
    if "," in text or '"' in text or ";" in text:
        return '"' + text.replace('"', '""') + '"'
    return text


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
