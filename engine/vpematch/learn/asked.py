"""What a pack's `gold` lines ask of whoever labels its candidates."""

from collections.abc import Iterator
from typing import NamedTuple

from vpematch.language.expressions import Call, Constant, Expression
from vpematch.language.program import Program


class GoldLine(NamedTuple):
    name: str
    is_later: bool
    """Whether it belongs to a later stage."""
    kind: str
    """`span`, `word` (the number of one), `constant`, or `value` for anything else."""
    constant: str | float | None = None
    """The cell that says yes, where the line asks yes or no."""


def gold_lines(program: Program) -> Iterator[GoldLine]:
    for stage in (stage for stage in program.all_stages() if not stage.group):
        for name, value in stage.gold.items():
            constant = value.value if isinstance(value, Constant) else None
            yield GoldLine(name, stage is not program, _kind(value), constant)


def _kind(value: Expression) -> str:
    match value:
        case Constant():
            return "constant"
        case Call(function="span"):
            return "span"
        case Call(function="token"):
            return "word"
        case Call(function="if", arguments=(_, then, *_)) if _kind(then) == "span":
            return "span"
    return "value"
