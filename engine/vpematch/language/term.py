"""The base of syntax trees. Equal terms are equal values, so their results can be shared."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Self, dataclass_transform


@dataclass_transform(frozen_default=True)
class Term:
    """An immutable value. Not a dataclass, as making forty of those slows every start-up."""

    _fields: tuple[str, ...] = ()

    def __init_subclass__(cls) -> None:
        cls._fields = tuple(cls.__annotations__)

    def __init__(self, *values: Any, **named: Any) -> None:
        self.__dict__.update(zip(self._fields, values, strict=False), **named)

    @cached_property
    def _values(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in self._fields)

    @cached_property
    def _hash(self) -> int:
        return hash((type(self).__name__, self._values))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._values == other._values

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self._values))})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._values

    def but(self, **changes: Any) -> Self:
        return type(self)(*self._values, **changes)

    def parts(self) -> Iterator[Term]:
        for value in self._values:
            for member in value if isinstance(value, tuple) else (value,):
                if isinstance(member, Term):
                    yield member

    def walk(self) -> Iterator[Term]:
        yield self
        for part in self.parts():
            yield from part.walk()

    def map(self, change: Callable[[Any], Any]) -> Self:
        """The same term, with each direct part changed."""

        def changed(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(changed, value))
            return change(value) if isinstance(value, Term) else value

        return type(self)(*map(changed, self._values))
