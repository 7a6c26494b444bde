"""Raw text in records: the rows of a table, JSON lines, and plain lines."""
