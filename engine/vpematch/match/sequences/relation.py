"""Sequences as relations: where they start, what they skip and what they capture."""

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, offsets, spread
from vpematch.language import patterns as p
from vpematch.match.batches import check_rows
from vpematch.match.binder import FIRST, Binder
from vpematch.match.sequences.runner import Lanes, Runner, Skips
from vpematch.match.sequences.tracks import SisterTrack, Track, WordTrack
from vpematch.match.sequences.word_classes import classes_of
from vpematch.match.ways import Bindings, Ways
from vpematch.once import once_each


class Sequences:
    def __init__(self, binder: Binder) -> None:
        self.binder = binder
        self._tracks: dict[str, Track] = {}
        self._runners: dict[tuple[str, p.Item | None], Runner] = {}

    def holds(self, sequence: p.Sequence, nodes: Ints) -> Mask:
        runner = self._runner(sequence.operator, sequence.skipping)
        return runner.matches(sequence.body, _starts(runner.track, sequence, nodes))

    def ways(self, sequence: p.Sequence, nodes: Ints, bindings: Bindings, first_only: bool) -> Ways:
        runner = self._runner(sequence.operator, sequence.skipping)
        slots = _starts(runner.track, sequence, nodes)
        if sequence.uses:
            runner, slots = self._in_lanes(runner, nodes, slots, bindings)
        named = _named_steps(sequence.body)
        if not named:
            return Ways.of(runner.matches(sequence.body, slots).nonzero()[0], bindings)
        trellis, starts = runner.run(sequence.body, slots)
        rows, consumed = trellis.routes(starts, [*named], first_only)
        ways = Ways.of(rows, bindings)
        for step, column in zip(named, consumed, strict=True):
            used, unused = (column != NONE).nonzero()[0], (column == NONE).nonzero()[0]
            bound = self.binder.bind(step.node, column.take(used), ways.take(used).bindings, FIRST)
            ways = ways.continued(Ways.merged([bound.traced(used), Ways.of(unused, ways.bindings)]))
        return ways

    def _in_lanes(
        self, runner: Runner, nodes: Ints, starts: Ints, bindings: Bindings
    ) -> tuple[Runner, Ints]:
        track, trees = runner.track, self.binder.shard.tree_of.take(nodes)
        first, sizes = track.tree_start.take(trees), np.diff(track.tree_start).take(trees)
        check_rows(int(sizes.sum()), shrinks=True)
        row, place = spread(sizes)
        lanes = Lanes(row, first.take(row) + place, bindings, offsets(sizes))
        return Runner(self.binder, track, runner.skips, lanes), lanes.start[:-1] + starts - first

    def _runner(self, operator: str, skipping: p.Item | None) -> Runner:
        operator = "$+" if operator == "<" else operator
        if operator not in self._tracks:
            along = self.binder.sieve, operator in (",", "$-")
            self._tracks[operator] = (
                SisterTrack(*along)
                if operator[0] == "$"
                else WordTrack(*along, classes_of(along[0].words))
            )
        if (operator, skipping) not in self._runners:
            skips = Skips(self._runner(operator, None), skipping) if skipping else None
            self._runners[operator, skipping] = Runner(self.binder, self._tracks[operator], skips)
        return self._runners[operator, skipping]


def _starts(track: Track, sequence: p.Sequence, nodes: Ints) -> Ints:
    if sequence.operator == "<" and isinstance(track, SisterTrack):
        return track.inside(nodes)
    return track.beyond(nodes)


@once_each
def _named_steps(item: p.Item) -> list[p.Step]:
    if isinstance(item, p.Step):
        return [item] if item.declares else []
    parts = () if isinstance(item, p.Look) else item.parts
    return list(dict.fromkeys(step for part in parts for step in _named_steps(part)))
