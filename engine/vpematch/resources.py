"""Where the data that ships with the package lies."""

from importlib import import_module
from pathlib import Path

GRAMMARS = Path(import_module("vpematch.grammars").__path__[0])
PATTERNS = Path(import_module("vpematch.patterns").__path__[0])
