"""Patterns and expressions, run on one shard a column at a time."""
