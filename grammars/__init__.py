"""Data: the pattern grammar and the tables for heads, chunks and dependencies."""
