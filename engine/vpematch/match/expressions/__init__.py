"""Expressions, evaluated for all matches at once."""
