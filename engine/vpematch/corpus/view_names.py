"""Apart from `views.py`, so that the command can list them without importing NumPy."""

VIEW_NAMES = ("bare", "chunks", "tags")
