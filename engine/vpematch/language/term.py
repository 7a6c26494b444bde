"""The base of syntax trees. Equal terms are equal values, so their results can be shared."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from operator import is_
from typing import Any, Self, dataclass_transform

from vpematch.language.source import Located, Span
from vpematch.once import once


@dataclass_transform(frozen_default=True)
class Term:
    """An immutable value. Not a dataclass, as making forty of those slows every start-up."""

    _fields: tuple[str, ...] = ()
    span: Span | None = None
    """Where it was written, if it comes from the parser. This plays no part in equality."""

    def __init_subclass__(cls) -> None:
        cls._fields = tuple(cls.__annotations__)

    def __init__(self, *values: Any, **named: Any) -> None:
        self.__dict__.update(zip(self._fields, values, strict=False), **named)

    @once
    def _values(self) -> tuple[Any, ...]:
        return tuple([getattr(self, name) for name in self._fields])

    @once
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

    def at(self, span: Span) -> Self:
        self.__dict__["span"] = span
        return self

    def last(self, text: str) -> str:
        """The text, placed where it last occurs in this term's own, for an error to point at."""
        if self.span is None:
            return text
        return Located.at(
            text, self.span.source, self.span.start + max(self.span.text.rfind(text), 0)
        )

    def but(self, **changes: Any) -> Self:
        return type(self)(*self._values, **changes)

    @once
    def parts(self) -> tuple[Term, ...]:
        parts: list[Term] = []
        for value in self._values:
            if isinstance(value, Term):
                parts.append(value)
            elif isinstance(value, tuple):
                parts += [part for part in value if isinstance(part, Term)]
        return tuple(parts)

    @once
    def depth(self) -> int:
        return 1 + max([0, *[part.depth for part in self.parts]])

    @once
    def size(self) -> int:
        return 1 + sum(part.size for part in self.parts)

    @once
    def declares(self) -> frozenset[str]:
        """The names that it binds. Variables are among them, with `%` in front."""
        return frozenset().union(*(part.declares for part in self.parts))

    @once
    def uses(self) -> frozenset[str]:
        """The names and variables that it refers back to."""
        return frozenset().union(*(part.uses for part in self.parts))

    @once
    def reach(self) -> int:
        """At most how many sentences back it looks, given that its steps back may add up."""
        return sum(part.reach for part in self.parts)

    def walk(self) -> Iterator[Term]:
        """Each distinct term within this one, in the order written."""
        seen: set[int] = set()
        waiting: list[Term] = [self]
        while waiting:
            term = waiting.pop()
            if id(term) not in seen:
                seen.add(id(term))
                waiting.extend(reversed(term.parts))
                yield term

    def with_parts(self, parts: Iterable[Term]) -> Self:
        """The same term, with these in the places of its direct parts."""
        parts = tuple(parts)
        if all(map(is_, parts, self.parts)):
            return self
        return type(self)(*_with_terms(self._values, iter(parts)))

    def map(self, change: Callable[[Any], Any]) -> Self:
        return self.with_parts(map(change, self.parts))


def _with_terms(value: Any, terms: Iterator[Term]) -> Any:
    if isinstance(value, tuple):
        return tuple([_with_terms(each, terms) for each in value])
    return next(terms) if isinstance(value, Term) else value
