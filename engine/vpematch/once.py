"""Values that are computed on first use."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class once(Generic[Value]):
    """`functools.cached_property` without the lock that Python 3.11 shares among all instances."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute = compute

    def __get__(self, instance: object, owner: type) -> Value:
        value = instance.__dict__[self.compute.__name__] = self.compute(instance)
        return value


def once_each(compute: Callable[[Any], Value]) -> Callable[[Any], Value]:
    """Keeps a function's value with its argument: a term or a program, which cannot change."""
    name = f"{compute.__module__}.{compute.__name__}"

    @wraps(compute)
    def kept(argument: object) -> Any:
        known = argument.__dict__
        if name not in known:
            known[name] = compute(argument)
        return known[name]

    return kept
