"""Input that a parser must annotate: raw text and tokens."""
