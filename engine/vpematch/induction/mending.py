"""Rules by boosting: each is grown to mend the errors that those before it leave."""

from collections.abc import Callable, Iterator

from vpematch.induction.growing import Grower, Grown
from vpematch.induction.labels import Targets
from vpematch.induction.tallying import ClueTable

RATE = 0.6
"""How much of its step a rule takes, which leaves room for others that say much the same."""


def mending_rules(
    table: ClueTable, labels: Targets, tick: Callable[[], None], size: int = 3, lists: bool = True
) -> Iterator[Grown]:
    """Of up to `size` clues, for as long as any gains. One may come again."""
    while True:
        tick()
        growers = [Grower(table, labels.errors, sought, lists) for sought in (True, False)]
        grown = [(own.worth(rule), rule) for own in growers for rule in own.rules(1, size)]
        if not grown or (best := max(grown, key=lambda own: own[0]))[0] <= 0:
            return
        yield best[1]
        labels = labels.moved(best[1].unseen, RATE).centred()
