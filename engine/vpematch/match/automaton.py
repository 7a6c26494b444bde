"""A sequence as an automaton whose every transition consumes a node.

A state is what remains to be matched. States are made only when some position reaches them.
"""

from functools import lru_cache
from typing import NamedTuple

from vpematch import limits
from vpematch.errors import LimitError
from vpematch.language import patterns as p


class Budget(NamedTuple):
    """Marks the end of an `upto` group, and how many more words it may take."""

    words: int


State = tuple[p.Item | Budget, ...]
Guards = frozenset[p.Look | p.Edge]


class Transition(NamedTuple):
    guards: Guards
    """What must hold at the position."""
    step: p.Step | None
    """None where the sequence is complete."""
    rest: State

    @property
    def most_words(self) -> int | None:
        return min((item.words for item in self.rest if isinstance(item, Budget)), default=None)

    def after(self, words: int) -> State:
        state = [
            Budget(item.words - words) if isinstance(item, Budget) else item for item in self.rest
        ]
        while state and isinstance(state[0], Budget):
            del state[0]
        return tuple(state)


def check_size(steps: int) -> None:
    if steps > limits.SEQUENCE_STEPS:
        limit = f"{limits.SEQUENCE_STEPS:,}"
        raise LimitError(f"a sequence unrolls past the limit of {limit} steps; lower its counts")


@lru_cache(maxsize=16_384)
def transitions(state: State) -> tuple[Transition, ...]:
    """In order of preference, which is that of Python's `re`."""
    found: dict[Transition, None] = {}
    seen: set[tuple[State, Guards]] = set()
    waiting: list[tuple[State, Guards]] = [(state, frozenset())]
    while waiting:
        state, guards = waiting.pop()
        if (state, guards) in seen:
            continue
        seen.add((state, guards))
        check_size(len(seen))
        if not state:
            found[Transition(guards, None, ())] = None
        elif isinstance(state[0], p.Step):
            found[Transition(guards, state[0], state[1:])] = None
        elif isinstance(state[0], p.Look | p.Edge):
            waiting.append((state[1:], guards | {state[0]}))
        else:
            waiting.extend(
                ((*start, *state[1:]), guards) for start in reversed(_unfolded(state[0]))
            )
    return tuple(found)


def _unfolded(item: p.Item | Budget) -> list[State]:
    match item:
        case p.Run():
            return [item.items]
        case p.Choice():
            return [(each,) for each in item.items]
        case p.Bounded():
            return [(item.item, Budget(item.words))]
        case p.Repeat() if item.most != 0:
            rest = item.but(least=max(item.least - 1, 0), most=item.most and item.most - 1)
            again: State = (item.item,) if rest.most == 0 else (item.item, rest)
            if item.least:
                return [again]
            return [(), again] if item.lazy else [again, ()]
    return [()]
