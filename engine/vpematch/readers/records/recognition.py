"""Telling records from the other things that tables and JSON hold."""

import re
from itertools import islice

from vpematch.errors import InputError
from vpematch.readers.base import OPENING_CHARS, Block, ReadOptions
from vpematch.readers.kinds import Kind
from vpematch.readers.records import json_lines, tables
from vpematch.readers.records.record import TEXT

ROWS_TRIED = 50
GOLD_COLUMNS = {"sentence", "token"}


def as_records(opening: str, otherwise: Kind, options: ReadOptions) -> Kind:
    """They have the column of the text. `otherwise` is what the signatures take the file for."""
    name, module = ("jsonl", json_lines) if opening.lstrip()[0] == "{" else ("csv", tables)
    is_asked = bool(options.text_column)
    # A missing id is the reader's to report.
    entries = module.entries(Block("", opening), ReadOptions(text_column=options.text_column))
    try:
        tried = list(islice(entries, ROWS_TRIED))
    except InputError:
        return otherwise
    sound = [entry for entry in tried if not entry.fault]
    if name == "jsonl" and not sound:
        # The opening may end within the first record.
        is_long = "\n" not in opening.lstrip() and len(opening) > OPENING_CHARS // 4
        key = re.escape((options.text_column or TEXT).rpartition(".")[2])
        return Kind(name) if is_long and re.search(rf'(?i)"{key}"\s*:\s*"', opening) else otherwise
    names = {column.lower() for entry in sound for column in entry.cells}
    if not is_asked and (otherwise.is_result or names >= GOLD_COLUMNS):
        return otherwise._replace(format="", name=otherwise.name or "gold labels", is_result=True)
    # A table of words and their tags may call its first column `text` too.
    is_annotation = otherwise.format not in ("", "text") and not is_asked
    is_words = all(len(entry.text.split()) < 2 for entry in sound)
    return otherwise if is_annotation and is_words else Kind(name)
