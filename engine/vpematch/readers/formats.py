"""Telling a file's format, by its extension or else its content, and finding its reader."""

from dataclasses import replace
from importlib import import_module

from vpematch.corpus.shard import Shard
from vpematch.errors import InputError
from vpematch.readers import FORMATS
from vpematch.readers.base import OPENING_CHARS, Block, FileText, Reader, ReadOptions
from vpematch.readers.kinds import Kind

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
EXTENSIONS = {
    **dict.fromkeys((".mrg", ".psd", ".prd", ".ptb", ".penn", ".tree", ".trees"), "brackets"),
    **dict.fromkeys((".conllu", ".conllup", ".cupt", ".conllulex"), "conllu"),
    ".iob": "iob",
    ".tok": "tokens",
}
RECORD_EXTENSIONS = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}
MAY_BE_RECORDS = (*RECORD_EXTENSIONS, ".json", ".tab", ".tsv")
"""Gold, metadata and results have these extensions too, so the content decides."""


def reader_for(format_name: str) -> Reader:
    if format_name not in FORMATS:
        raise InputError(f"there is no format {format_name!r}; choose from {', '.join(FORMATS)}")
    reader: Reader = import_module(f"vpematch.readers.{FORMATS[format_name]}").READER
    return reader


def flat_reader_for(format_name: str) -> Reader | None:
    """For a format whose phrases have to be made: a reader that makes none."""
    return getattr(import_module(f"vpematch.readers.{FORMATS[format_name]}"), "FLAT_READER", None)


def read_text(text: str, options: ReadOptions = ReadOptions(), name: str = "<text>") -> Shard:  # noqa: B008
    text = text.removeprefix("\ufeff")
    own = FileText(Block(name, text), options.format or format_by_content(text, name), options)
    return replace(reader_for(own.format).read([own.block], options), files=(name,), texts=(own,))


def split_extensions(name: str) -> tuple[str, str | None]:
    """The extension in lower case, and the module that undoes any compression named after it."""
    last = name[name.rfind(".") :].lower()
    if compression := COMPRESSIONS.get(last):
        return split_extensions(name[: -len(last)])[0], compression
    return last, None


def kind_by_content(opening: str, extension: str = "", options: ReadOptions | None = None) -> Kind:
    from vpematch.readers.recognition import recognise

    if not opening.strip():
        return Kind("brackets")
    kind = recognise(opening, extension, lambda name, text: reader_for(name).recognises(text))
    options = options or ReadOptions()
    if extension in MAY_BE_RECORDS or kind.advice == "records" or options.text_column:
        from vpematch.readers.records.recognition import as_records

        return as_records(opening, kind, options)
    return kind


def format_by_content(text: str, name: str = "<text>") -> str:
    """Refuses text that no reader should have."""
    kind = kind_by_content(text[:OPENING_CHARS])
    if not kind.format:
        raise kind.refusal(name)
    return kind.format
