"""Files with a word on each line, and its annotation in columns."""
