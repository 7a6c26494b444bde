"""The particle pack: fitting it, and its figures."""
