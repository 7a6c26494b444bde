"""A JSON object on each line. Nested values have names with dots, as in `user.name`."""

import json
import re
from collections.abc import Iterator

from vpematch.readers.base import Block, ReadOptions
from vpematch.readers.lines import LINE
from vpematch.readers.records.record import (
    TEXT,
    RawRecord,
    column_called,
    lacking_column,
    reader_of,
)
from vpematch.readers.source import JSON

NOTHING = ("null", "NaN")
_next_key = re.compile(r'\s*+[{,]\s*+("(?:[^"\\]++|\\.)*+")\s*+:\s*+').match
# Numbers stay as they are spelt, or a long id would be rounded.
_decoder = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)


def entries(block: Block, options: ReadOptions) -> Iterator[RawRecord]:
    for found in re.finditer(LINE, block.text):
        # Files that were joined end to end have a byte-order mark at each seam.
        line = re.sub("^\ufeff", " ", found[0])
        if line.strip():
            yield _entry(line, found.start(), options)


def _entry(line: str, start: int, options: ReadOptions) -> RawRecord:
    try:
        is_object = isinstance(_decoder.decode(line), dict)
        members = {own[0]: own[1:] for own in _members(line, 0, "")} if is_object else {}
    except (ValueError, RecursionError):
        is_object = False
    if not is_object:
        advice = "; in pandas, save with orient='records', lines=True"
        fault = "each line must hold one whole JSON object"
        return RawRecord(start, fault=fault + advice * line.lstrip().startswith("["))
    if fault := lacking_column(list(members), options):
        return RawRecord(start, fault=fault)
    name = column_called(options.text_column or TEXT, members) or ""
    text, first, stop = members.pop(name)
    if line[first] == "[":
        return RawRecord(start, fault=f"{name!r} holds a list, where a text is needed")
    cells = {name: own[0] for name, own in members.items()}
    return RawRecord(start, text, start + first, start + stop, JSON, cells)


def _members(line: str, place: int, prefix: str) -> Iterator[tuple[str, str, int, int]]:
    """Of the object that starts there: each name, its value as text, and where that is spelt."""
    while key := _next_key(line, place):
        value, place = _decoder.raw_decode(line, key.end())
        name, spelling = prefix + _decoder.decode(key[1]), line[key.end() : place]
        if isinstance(value, dict):
            yield from _members(line, key.end(), f"{name}.")
        elif isinstance(value, str):
            yield name, value, key.end(), place
        else:
            yield name, "" if spelling in NOTHING else spelling, key.end(), place


READER = reader_of(entries)
