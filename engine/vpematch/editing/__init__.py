"""Rewriting: running rules that edit, and writing what they changed into the input's own text."""
