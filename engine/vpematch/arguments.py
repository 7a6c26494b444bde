"""Checking the values of keywords, so that a wrong one is an error where it is given."""

import os
from collections.abc import Collection
from numbers import Integral, Real

from vpematch.corpus.view_names import VIEW_NAMES
from vpematch.errors import VpematchError


def whole_number(name: str, value: object, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise VpematchError(f"{name} takes a whole number of {least} or more, not {value!r}")
    return int(value)


def known_threshold(threshold: object) -> float:
    if not isinstance(threshold, Real) or not 0 <= float(threshold) <= 1:
        raise VpematchError(f"a threshold lies between 0 and 1, and {threshold!r} does not")
    return float(threshold)


def one_of(name: str, value: object, choices: Collection[str]) -> None:
    """None stands for the default."""
    if value is not None and not (isinstance(value, str) and value in choices):
        raise VpematchError(f"there is no {name} called {value!r}; there are {', '.join(choices)}")


def known_jobs(jobs: int | None) -> int | None:
    return None if jobs is None else whole_number("jobs", jobs)


def known_view(view: str | None) -> str | None:
    one_of("view", view, VIEW_NAMES)
    return view


def string(what: str, value: object) -> str:
    if not isinstance(value, str):
        raise VpematchError(f"{what} is given as a string, not as {type(value).__name__}")
    return value


def path_text(what: str, value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise VpematchError(f"{what} is given as a string or a path, not as {type(value).__name__}")
    return os.fsdecode(value)
