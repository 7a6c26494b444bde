"""The ellipsis pack: fitting it, and its figures."""
