"""Where the data that ships with the package lies, and where the cache does."""

import os
from importlib import import_module
from pathlib import Path

GRAMMARS = Path(import_module("vpematch.grammars").__path__[0])
PATTERNS = Path(import_module("vpematch.patterns").__path__[0])
STYLE = Path(__file__).parent / "report" / "static" / "report.css"


def is_bundled(path: Path) -> bool:
    return path.resolve().is_relative_to(PATTERNS.resolve())


def cache_folder() -> Path:
    if chosen := os.environ.get("VPEMATCH_CACHE"):
        return Path(chosen)
    if shared := os.environ.get("XDG_CACHE_HOME"):  # On every system, not just Linux.
        return Path(shared, "vpematch")
    from platformdirs import user_cache_path

    return user_cache_path("vpematch", appauthor=False, opinion=False)
