"""Texts that are in memory, as records."""

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from numbers import Number
from typing import Any

from vpematch.errors import InputError
from vpematch.readers.records.record import ID, TEXT, readable

NO_MORE = object()


def json_lines(texts: Any, ids: Any) -> Iterator[bytes]:
    """So they are cut, parsed and cached just as a file is."""
    names = () if ids is None else one_by_one(ids, "ids")
    pairs = zip_longest(one_by_one(texts, "texts"), names, fillvalue=NO_MORE)
    for number, (text, name) in enumerate(pairs, 1):
        if ids is not None and (text is NO_MORE or name is NO_MORE):
            fewer = "texts" if text is NO_MORE else "ids"
            raise InputError(f"each text needs one id, but there are only {number - 1} {fewer}")
        row = {} if ids is None else {ID: "" if is_missing(name) else readable(str(name))}
        row[TEXT] = readable(text_of(text, f"text {number} must be a string"))
        yield json.dumps(row, ensure_ascii=False).encode() + b"\n"


def one_by_one(values: Any, called: str) -> Iterator[Any]:
    """Refuses what would give its letters or its keys."""
    is_table = isinstance(values, Mapping) or hasattr(values, "columns")
    if is_table or isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InputError(
            f"{called} come in a list or the like, such as a table's column or a dict's values, "
            f"and not in a {type(values).__name__}"
        )
    return iter(values)


def text_of(cell: object, need: str) -> str:
    """A table's cell may be empty, or hold a number."""
    if is_missing(cell):
        return ""
    if isinstance(cell, str | Number):
        return str(cell)
    raise InputError(f"{need}, not {type(cell).__name__}")


def is_missing(cell: object) -> bool:
    """As Python, NumPy and pandas spell that."""
    return not isinstance(cell, str) and (
        cell is None
        or type(cell).__name__ in ("NAType", "NaTType")
        or (isinstance(cell, Number) and cell != cell)
    )
