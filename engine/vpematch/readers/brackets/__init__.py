"""Bracketed trees, read by array operations on their bytes."""
