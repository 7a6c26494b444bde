"""Turning a rewritten text into bytes as its file had them."""

import codecs
import re
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from typing import BinaryIO, cast

from vpematch.errors import OutputError
from vpematch.readers.base import FileText
from vpematch.readers.excerpts import line_end
from vpematch.readers.lines import LINE_END

BYTE_ORDERS = {
    "utf-8-sig": ("utf-8",),
    "utf-16": ("utf-16-le", "utf-16-be"),
    "utf-32": ("utf-32-le", "utf-32-be"),
}
"""For the encodings that would write a mark of their own accord: those that write none."""


def as_read(own: FileText, text: str) -> bytes:
    """In the file's encoding, and after its byte-order mark if this is its start."""
    block, name = own.block, codecs.lookup(own.options.encoding).name
    marks = {codec: "\ufeff".encode(codec, "ignore") for codec in BYTE_ORDERS.get(name, [name])}
    marked = [codec for codec, mark in marks.items() if block.first_bytes.startswith(mark)]
    codec = (marked or list(marks))[0]
    try:
        return marks[codec] * bool(marked and not block.first_char) + text.encode(codec)
    except UnicodeEncodeError as error:
        problem = f"its encoding, {own.options.encoding}, has no {text[error.start]!r}"
        raise OutputError(f"{block.file}: {problem}; convert the file to UTF-8 first") from None


def seam(last: FileText) -> str:
    """What must follow a file's end, if another file is to come after it."""
    ending, end = last.block.text[-200:], line_end(last.block.opening)
    count = len(re.findall(LINE_END, ending[len(ending.rstrip()) :]))
    return end * ((2 if last.format == "conllu" else 1) - count)


def compressing(file: BinaryIO, module: str | None) -> AbstractContextManager[BinaryIO]:
    if module == "gzip":
        from gzip import GzipFile

        # Without the draft's name or the time, the same text gives the same bytes.
        return cast(BinaryIO, GzipFile("", "wb", 6, file, mtime=0))
    return import_module(module).open(file, "wb") if module else nullcontext(file)
