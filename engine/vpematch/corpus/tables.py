"""The linguistic tables in grammars/."""

from functools import cache
from typing import Any

from vpematch.resources import GRAMMARS


@cache
def load_table(name: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads((GRAMMARS / f"{name}.toml").read_text("utf-8"))


@cache
def head_rules() -> dict[str, list[list[str]]]:
    """Each parent's searches: a direction, and then the children to look for."""
    text = (GRAMMARS / "heads.txt").read_text("utf-8")
    lines = [line.split(": ", 1) for line in text.splitlines() if line and line[0] != "#"]
    return {parent: head_searches(own) for parents, own in lines for parent in parents.split()}


def head_searches(rule: str) -> list[list[str]]:
    return [search.split() for search in rule.split(" ; ")]
