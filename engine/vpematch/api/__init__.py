"""The Python API: open a corpus, search it, run a pack."""
