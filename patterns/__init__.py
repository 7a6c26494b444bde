"""Data: the bundled packs and the sample corpus."""
