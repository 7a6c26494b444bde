"""The linguistic tables in grammars/."""

from functools import cache
from pathlib import Path
from typing import Any

from vpematch import grammars


@cache
def load_table(name: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(Path(grammars.__file__).with_name(f"{name}.toml").read_text("utf-8"))
