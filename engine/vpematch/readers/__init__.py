"""Text to shards: one module for each input format."""

FORMATS = {
    "brackets": "brackets.reader",
    "conllu": "dependencies.conllu",
    "ontonotes": "columns.ontonotes",
    "iob": "columns.iob",
    "columns": "columns.plain",
    "tagged": "tagged",
    "tokens": "parsers.tokens",
    "text": "parsers.text",
    "srt": "parsers.subtitles",
    "lines": "records.plain",
    "csv": "records.tables",
    "jsonl": "records.json_lines",
}
"""Each with the module that reads it. They stand here so that `--help` need not load NumPy."""
RECORD_FORMATS = ("lines", "csv", "jsonl")
FORMAT_IDS = {
    "conllu": ("document", "sentence_id"),
    **dict.fromkeys(("ontonotes", "iob", "columns", *RECORD_FORMATS), ("document",)),
}
"""The ids that a format can give. A table's header must be known before all files are read."""
