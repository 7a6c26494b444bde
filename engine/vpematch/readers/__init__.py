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
}
"""Each with the module that reads it. They stand here so that `--help` need not load NumPy."""
FORMAT_IDS = {"conllu": ("document", "sentence_id")}
"""The ids that a format can give. A table's header must be known before all files are read."""
