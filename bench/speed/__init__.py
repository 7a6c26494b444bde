"""Timings of the command, the Python API and the workbench."""
