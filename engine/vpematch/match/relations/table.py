"""The table of relations."""

from collections.abc import Callable
from functools import partial

from vpematch.arrays import Ints, Mask
from vpematch.corpus import moves
from vpematch.corpus.heads import Heads
from vpematch.corpus.moves import Move
from vpematch.language import patterns as p
from vpematch.match.dependencies import Dependencies
from vpematch.match.relations.arcs import Crosses, Governs
from vpematch.match.relations.chains import Hops, Path
from vpematch.match.relations.distant import (
    Anywhere,
    DominatedBy,
    Dominates,
    DominatesLeaf,
    Follows,
    Precedes,
)
from vpematch.match.relations.links import TreeRelation
from vpematch.match.relations.local import Meeting, OneMove, SelfOrChild, Sisters

JUST_BEFORE = Meeting(moves.end_of, moves.start_of)
JUST_AFTER = Meeting(moves.start_of, moves.end_of)

FIXED: dict[str, TreeRelation] = {
    "==": OneMove(moves.stay, moves.stay),
    "<=": SelfOrChild(),
    "<<": Dominates(),
    ">>": DominatedBy(),
    "<<<": DominatesLeaf(),
    "$": Sisters(earlier=True, later=True),
    "$++": Sisters(earlier=False, later=True),
    "$--": Sisters(earlier=True, later=False),
    "$+": OneMove(moves.next_sister, moves.previous_sister),
    "$-": OneMove(moves.previous_sister, moves.next_sister),
    ".": JUST_BEFORE,
    ",": JUST_AFTER,
    "..": Precedes(),
}


def relation_for(
    written: p.Relation,
    heads: Callable[[], Heads],
    dependencies: Dependencies,
    nodes: Callable[[p.Node], Ints],
    fits: Callable[[p.Node, Ints], Mask],
) -> TreeRelation:
    """`nodes` and `fits` find and test what a chain passes through."""
    operator, number = written.operator, written.number
    if operator == "<<<" and number:
        return OneMove(partial(moves.nth_leaf, number), None)
    if operator in FIXED:
        return FIXED[operator]
    if operator == p.CROSSES:
        return Crosses(dependencies)
    if written.arc:
        return Governs(dependencies, written.arc, operator[0] == "-", operator[-1] == "+")
    if operator in (",,", ":"):
        return Follows(number) if operator == ",," else Anywhere(number)
    via = p.Node(written.via) if isinstance(written.via, p.Description) else written.via
    if via and operator in (".+", ",+"):
        return Hops(JUST_BEFORE if operator == ".+" else JUST_AFTER, partial(nodes, via))
    down, up = _vertical(operator.lstrip("<>"), number, heads)
    onward, back = (down, up) if operator[0] == "<" else (up, down)
    if via or operator[:2] in ("<<", ">>"):
        return Path(onward, back, partial(fits, via) if via else None)
    return OneMove(onward, back)


def _vertical(
    which_child: str, number: int, heads: Callable[[], Heads]
) -> tuple[Move | None, Move]:
    """The move down to one kind of child, and the move back up from it."""
    if which_child == "#":
        return heads().child, heads().parent
    if which_child == ":":
        return moves.only_child, moves.parent_of_only
    number = {",": 1, "-": -1}.get(which_child, number)
    if number:
        return partial(moves.nth_child, number), partial(moves.parent_of_nth, number)
    return None, moves.parent
