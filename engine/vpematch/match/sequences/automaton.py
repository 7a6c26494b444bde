"""A sequence as an automaton whose every transition consumes a node.

A state is what remains to be matched. States are made only when some position reaches them.
"""

from __future__ import annotations

from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from vpematch import limits
from vpematch.errors import LimitError
from vpematch.language import patterns as p
from vpematch.match.relax import relaxed
from vpematch.match.sequences.word_classes import fits_only_words, is_word_class
from vpematch.once import once


class Budget(NamedTuple):
    """Marks the end of an `upto` group, and how many more words it may take."""

    words: int


Remainder = tuple[p.Item | Budget, ...]
Guards = frozenset[p.Look | p.Edge]


class Transition:
    def __init__(
        self, state: State, rank: int, guards: Guards, step: p.Step | None, rest: Remainder
    ) -> None:
        """`guards` must hold at the position. There is no step where the sequence is complete."""
        self.state, self.rank, self.guards, self.step, self._rest = state, rank, guards, step, rest
        self.pattern: p.Node = relaxed(step.node) if step else p.ANYTHING
        self.takes_unit = bool(step and step.unit) or fits_only_words(self.pattern)
        self.is_word_class = self.takes_unit and is_word_class(self.pattern)
        self.most_words = min(
            (item.words for item in rest if isinstance(item, Budget)), default=None
        )

    @once
    def next(self) -> State:
        """The state that follows, where there is no budget."""
        return self.after(0)

    @once
    def after_word(self) -> State:
        return self.after(1)

    def after(self, words: int) -> State:
        rest = [
            Budget(item.words - words) if isinstance(item, Budget) else item for item in self._rest
        ]
        return self.state.sister(tuple(rest))


class State:
    def __init__(self, remainder: Remainder, family: dict[Remainder, State]) -> None:
        self._remainder, self._family = remainder, family

    def sister(self, remainder: Remainder) -> State:
        """The state of the same automaton that has this remainder."""
        while remainder and isinstance(remainder[0], Budget | p.Run):
            remainder = (*_unfolded(remainder[0])[0], *remainder[1:])
        _check_size(len(self._family))
        return self._family.setdefault(remainder, State(remainder, self._family))

    @once
    def loop(self) -> Transition | None:
        """A transition that comes back here."""
        simple = (each for each in self.transitions if each.step and each.most_words is None)
        return next((each for each in simple if each.next is self), None)

    @once
    def transitions(self) -> list[Transition]:
        """In order of preference, which is that of Python's `re`."""
        found: list[Transition] = []
        seen: set[tuple[Remainder, Guards]] = set()
        waiting: list[tuple[Remainder, Guards]] = [(self._remainder, frozenset())]
        while waiting:
            rest, guards = waiting.pop()
            if (rest, guards) in seen:
                continue
            seen.add((rest, guards))
            _check_size(len(seen))
            if not rest:
                found.append(Transition(self, len(found), guards, None, ()))
            elif isinstance(rest[0], p.Step):
                found.append(Transition(self, len(found), guards, rest[0], rest[1:]))
            elif isinstance(rest[0], p.Look | p.Edge):
                waiting.append((rest[1:], guards | {rest[0]}))
            else:
                waiting.extend(
                    ((*start, *rest[1:]), guards) for start in reversed(_unfolded(rest[0]))
                )
        return found


@lru_cache(maxsize=4096)
def first_state(item: p.Item) -> State:
    return State((), {}).sister((_simplified(item),))


def _check_size(steps: int) -> None:
    if steps > limits.SEQUENCE_STEPS:
        limit = f"{limits.SEQUENCE_STEPS:,}"
        raise LimitError(f"a sequence unrolls past the limit of {limit} steps; lower its counts")


def _unfolded(item: p.Item | Budget) -> list[Remainder]:
    match item:
        case p.Run():
            return [item.items]
        case p.Choice():
            return [(each,) for each in item.items]
        case p.Bounded():
            return [(item.item, Budget(item.words))]
        case p.Repeat() if item.most != 0:
            rest = item.but(least=max(item.least - 1, 0), most=item.most and item.most - 1)
            again: Remainder = (item.item,) if rest.most == 0 else (item.item, rest)
            if item.least:
                return [again]
            return [(), again] if item.lazy else [again, ()]
    return [()]


def _is_one_word(item: p.Item) -> bool:
    plain = isinstance(item, p.Step) and not (item.declares or item.uses)
    return plain and isinstance(item, p.Step) and (item.unit or fits_only_words(item.node))


def _simplified(item: p.Item) -> p.Item:
    """Alternatives and exclusions among single words become one step, to save transitions."""
    if isinstance(item, p.Step):
        return item
    match item := item.map(_simplified):
        case p.Run(items=(p.Look(item=p.Step() as step, negated=True), p.UNIT)) if _is_one_word(
            step
        ):
            return p.Step(p.ANYTHING.but(constraint=p.Not(p.Relation("==", step.node))), True)
        case p.Choice():
            choices: list[p.Item] = []
            for one_word, group in groupby(item.items, _is_one_word):
                members = list(group)
                choices += [_any_of(members)] if one_word else members
            return choices[0] if len(choices) == 1 else p.Choice(tuple(choices))
    return item


def _any_of(steps: list[p.Item]) -> p.Item:
    same = tuple(p.Relation("==", step.node) for step in steps if isinstance(step, p.Step))
    return steps[0] if len(steps) == 1 else p.Step(p.ANYTHING.but(constraint=p.Either(same)), True)
