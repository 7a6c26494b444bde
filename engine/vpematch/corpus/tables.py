"""The linguistic tables in grammars/."""

from functools import cache
from typing import Any

from vpematch.resources import GRAMMARS


@cache
def load_table(name: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads((GRAMMARS / f"{name}.toml").read_text("utf-8"))
