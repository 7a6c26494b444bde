"""A request's JSON fields as the arguments of a method, whose annotations say what is allowed."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints


def arguments_for(method: Callable[..., Any], fields: Any) -> dict[str, Any]:
    """A TypeError unless the fields suit it, by name and by type."""
    given = fields if isinstance(fields, list) else ()
    bound = inspect.signature(method).bind(*given, **({} if given else fields)).arguments
    kinds = get_type_hints(method)
    return {name: _as(kinds[name], value) for name, value in bound.items()}


def _as(kind: Any, value: Any) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is UnionType:
        for part in parts:
            with suppress(TypeError):
                return _as(part, value)
    elif origin is dict and isinstance(value, dict):
        return {name: _as(parts[1], own) for name, own in value.items()}
    elif origin is tuple and isinstance(value, list):
        return tuple(_as(parts[0], own) for own in value)
    elif hasattr(kind, "_fields"):
        return kind(**arguments_for(kind, value))
    elif type(value) is kind or (kind is float and type(value) is int):
        return value
    raise TypeError
