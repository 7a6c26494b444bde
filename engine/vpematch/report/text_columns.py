"""Lines of output built a column at a time, and joined once."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

from vpematch.arrays import Floats, Ints, Mask, distinct
from vpematch.corpus.strings import Strings

Texts: TypeAlias = "np.ndarray[Any, np.dtype[np.object_]]"
Piece: TypeAlias = "str | Texts"
"""One string for every line, or one for each."""
Escape: TypeAlias = Callable[[str], str]


def texts(strings: Iterable[Any]) -> Texts:
    return np.fromiter(strings, object)


def when(chosen: Mask, piece: Piece, otherwise: Piece = "") -> Piece:
    if chosen.all():
        return piece
    return np.where(chosen, np.asarray(piece, object), np.asarray(otherwise, object))


def of_strings(strings: Strings, escape: Escape, missing: str = "") -> Texts:
    used = strings.compact()
    return texts([*map(escape, used.vocabulary), missing]).take(used.codes)


def of_integers(values: Ints, missing: str = "") -> Texts:
    """Negative values are missing."""
    top = int(values.max(initial=0))
    if top < len(values):
        return texts([*map(str, range(top + 1)), missing]).take(values.clip(-1))
    used = distinct(values)
    names = texts(str(value) if value >= 0 else missing for value in used.tolist())
    return names.take(used.searchsorted(values))


def plain_number(value: float) -> int | float:
    return int(value) if value.is_integer() else round(value, 6)


def of_floats(
    values: Floats, missing: str = "", show: Callable[[float], Any] = plain_number
) -> Texts:
    used, codes = np.unique(values, return_inverse=True)
    pairs = zip(used.tolist(), np.isfinite(used).tolist(), strict=True)
    return texts(str(show(value)) if finite else missing for value, finite in pairs).take(codes)


def join_lines(parts: Sequence[tuple[int, Sequence[Piece]]], order: "Ints | None" = None) -> str:
    """Each part is a number of lines and their pieces; `order` shuffles the lines of all parts."""
    packed = [(count, _join_constants(pieces)) for count, pieces in parts if count]
    width = max((len(pieces) for _, pieces in packed), default=0)
    grid = np.full((sum(count for count, _ in packed), width), "", object)
    top = 0
    for count, pieces in packed:
        for place, piece in enumerate(pieces):
            grid[top : top + count, place] = piece
        top += count
    if order is not None:
        grid = grid.take(order, axis=0)
    return "".join(grid.ravel().tolist())


def _join_constants(pieces: Sequence[Piece]) -> list[Piece]:
    joined: list[Piece] = []
    for piece in pieces:
        if joined and isinstance(piece, str) and isinstance(joined[-1], str):
            joined[-1] += piece
        else:
            joined.append(piece)
    return joined


def of_array(values: Ints, missing: str = "") -> Texts:
    if values.dtype == bool:
        return texts(["false", "true"]).take(values)
    return of_floats(values, missing) if values.dtype.kind == "f" else of_integers(values, missing)
