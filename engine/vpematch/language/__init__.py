"""Pattern text to a checked syntax tree."""
