"""What `--explain` prints: each rule's steps, with their sizes and times over all shards."""

from collections.abc import Iterable
from itertools import groupby

from vpematch.escapes import printable
from vpematch.match.plan import PlanStep


class PlanTable(list[PlanStep]):
    def __str__(self) -> str:
        lines = [f"{'nodes in':>11} {'nodes out':>11} {'ms':>8}"]
        for rule, group in groupby(self, lambda step: step.rule):
            own = list(group)
            seconds = sum(step.seconds for step in own if step.depth == 0)
            lines.append(f"{'':23} {1000 * seconds:8.1f}  rule {rule}")
            for _, depth, step, before, after, seconds in own:
                figures = f"{before:11,} {after:11,} {1000 * seconds:8.1f}"
                lines.append(f"{figures}  {'  ' * (depth + 1)}{step}")
        return "".join(printable(line) + "\n" for line in lines)


def merged(steps: Iterable[PlanStep]) -> PlanTable:
    """Each shard is planned for its own labels, so the same step is added up wherever it came."""
    totals: dict[str, dict[tuple[int, str], PlanStep]] = {}
    for step in steps:
        own, key = totals.setdefault(step.rule, {}), (step.depth, step.step)
        if so_far := own.get(key):
            step = PlanStep(*step[:3], *(a + b for a, b in zip(so_far[3:], step[3:], strict=True)))  # type: ignore[arg-type]
        own[key] = step
    return PlanTable(step for own in totals.values() for step in own.values())
