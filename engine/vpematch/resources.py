"""Where the data that ships with the package lies, and where the cache does."""

import os
import sys
from contextlib import suppress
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


def pickle_file(key: str, suffix: str) -> Path | None:
    """A pickle can run code, so it lies with the bytecode or where only this user writes."""
    import numpy

    name = f"vpematch.{key}.{sys.implementation.cache_tag}.{suffix}"
    with suppress(OSError):
        # Not inside our package: pip would leave its folder behind, to shadow the next install.
        (beside := Path(numpy.__file__).parents[1] / "__pycache__").mkdir(exist_ok=True)
        if os.access(beside, os.W_OK):
            return beside / name
    with suppress(OSError, AttributeError):
        (folder := cache_folder()).mkdir(0o700, parents=True, exist_ok=True)
        if folder.stat().st_uid == os.getuid() and not folder.stat().st_mode & 0o022:
            return folder / name
    return None
