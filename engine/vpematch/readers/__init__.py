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
