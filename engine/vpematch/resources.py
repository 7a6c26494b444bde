"""Where the data that ships with the package lies, and where the cache does."""

import os
import sys
from importlib import import_module
from pathlib import Path

GRAMMARS = Path(import_module("vpematch.grammars").__path__[0])
PATTERNS = Path(import_module("vpematch.patterns").__path__[0])


def cache_folder() -> Path:
    if chosen := os.environ.get("VPEMATCH_CACHE"):
        return Path(chosen)
    usual = {"darwin": "~/Library/Caches", "win32": "~/AppData/Local"}.get(sys.platform, "~/.cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser(usual), "vpematch")  # noqa: PTH111
