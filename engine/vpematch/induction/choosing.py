"""The whole search: from labelled candidates to leading rules, single clues and features."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

from vpematch.arrays import Mask
from vpematch.corpus.labels import passing
from vpematch.induction.evidence import Evidence
from vpematch.induction.exploring import Exploration, feature_gains, thinned
from vpematch.induction.labels import Targets
from vpematch.induction.mending import mending_rules
from vpematch.induction.places import EXISTS, LEXICAL, Aspect, Conjunction
from vpematch.induction.verdict import verdict_rules
from vpematch.learn.network import vocabulary_key
from vpematch.learn.network_fitting import english_vectors

MOST_TICKS = 110
"""About how often one search calls its `tick`."""
MOST_MENDING = 8
PROBES = ((3, 30), (1, 50))
"""So many clues in each of so many rules, which are grown only to find clues and features."""
LEAST_GAIN = 0.001
"""The share of the loss that a rule must remove."""
LEAST_LOSS = 1.5
"""The same as an amount, which matters where labels are few."""
LEAST_KEPT = 0.8
LONG_LIST = 9
"""A rule with so many words is rote if it keeps less than that share of its finds on new text."""
STAPLES_FROM = 30
"""With fewer right candidates, features that have not been chosen would only distract."""
NETWORK_FROM, KNOWN_WORDS = 200, 0.7
SETTINGS: dict[str, float] = {
    "trees": 350,
    "leaves": 24,
    "shrinkage": 6,
    "random_splits": 1,
    "column_share": 0.15,
    "smallest_leaf": 4,
    "smallest_string_group": 5,
    "threshold": 0.25,
}
"""For a pack that has none. Much of the evidence says the same, so the trees should vary. The
rules flatter a fit's own cross-validation, which would set the threshold too high."""

Tick = Callable[[], None]


class Chosen(NamedTuple):
    clues: Conjunction
    speaks_for: bool
    gain: float
    """The share of the loss that it removes on its own, by cross-validation."""
    is_rote: bool = False
    """Whether its lists of words would mislead a model, by doing far worse on new text."""


class Selection(NamedTuple):
    verdict: list[Chosen]
    rules: list[Chosen]
    features: dict[Aspect, float]
    """Each with its gain."""
    settings: dict[str, float]


class _Chooser:
    def __init__(self, evidence: Evidence, labels: Targets, tick: Tick) -> None:
        rows, labels = thinned(evidence, labels)
        self.labels, self.tick = labels.centred(), tick
        self.evidence = Evidence(evidence.matcher, evidence.nodes.take(rows))
        self.explored = Exploration(self.evidence, self.labels, tick)
        self.table, self._seen = self.explored.table, set[bytes]()
        self.least = max(LEAST_GAIN, LEAST_LOSS / self.labels.loss)

    def chosen(self, clues: Conjunction, unseen: Mask) -> Chosen:
        labels = self.labels
        self._seen.add(self.evidence.fires(*clues).tobytes())
        gain = 1 - labels.moved(unseen).centred().loss / labels.loss
        return Chosen(clues, bool((2 * labels.right - 1) * labels.errors @ unseen > 0), gain)

    def worthwhile(self, rules: Iterable[tuple[Conjunction, Mask]]) -> list[Chosen]:
        """The best first, without any that fires just where an earlier one does, or does not."""
        kept = []
        for clues, unseen in rules:
            fires = self.evidence.fires(*clues)
            if self._seen.isdisjoint([fires.tobytes(), (~fires).tobytes()]):
                kept.append(self.chosen(clues, unseen))
        return sorted((own for own in kept if own.gain >= self.least), key=lambda own: -own.gain)

    def mending(self, most: int) -> list[Chosen]:
        rules = islice(mending_rules(self.table, self.labels, self.tick), most)
        return self.worthwhile((rule.clues, rule.unseen) for rule in rules)


def _suits_network(evidence: Evidence, labels: Targets) -> bool:
    """Whether there are labels enough for the word network, and it knows the language."""
    if min(labels.right.sum(), (~labels.right).sum()) < NETWORK_FROM:
        return False
    known = english_vectors()
    is_known = passing(evidence.matcher.shard.forms, lambda word: vocabulary_key(word) in known)
    return bool(is_known.mean() >= KNOWN_WORDS)


def _has_list(clues: Conjunction) -> bool:
    return any(own.aspect.attribute in LEXICAL and len(own.values) >= LONG_LIST for own in clues)


def suggested(evidence: Evidence, labels: Targets, most: int, tick: Tick) -> Selection:
    return Selection([], _Chooser(evidence, labels, tick).mending(2 * most)[:most], {}, {})


def selected(evidence: Evidence, labels: Targets, needs_verdict: bool, tick: Tick) -> Selection:
    """A reranker does better with the parts of many rules than with the rules, whose lists of
    words it would trust too much. So all but the leading rules are taken apart.
    """
    own = _Chooser(evidence, labels, tick)
    table, verdict = own.table, list[Chosen]()
    for rule, speaks_for in verdict_rules(table, own.labels.weight, tick) if needs_verdict else ():
        found, kept = ((mask & table.right).sum() for mask in (rule.fires, rule.unseen))
        is_rote = speaks_for and kept < LEAST_KEPT * found and _has_list(rule.clues)
        chosen = own.chosen(rule.clues, rule.unseen)
        verdict.append(chosen._replace(speaks_for=speaks_for, is_rote=is_rote))
    leading = [] if verdict else own.mending(MOST_MENDING)
    parts = [clue for rule in (*verdict, *leading) for clue in rule.clues]
    for size, count in PROBES:
        rules = islice(mending_rules(table, own.labels, tick, size, lists=False), count)
        parts += [clue for rule in rules for clue in rule.clues]
    features = own.explored.features(own.least / 2 * own.labels.loss)
    singles: list[Conjunction] = []
    for clue in parts:
        if table.is_wide[table.aspects.index(clue.aspect)]:
            singles += [(clue._replace(values=(value,), negated=False),) for value in clue.values]
        elif clue.aspect.attribute != EXISTS:
            features.append(clue.aspect)
    if needs_verdict and own.labels.right.sum() >= STAPLES_FROM:
        suitable = {
            aspect for aspect, wide in zip(table.aspects, table.is_wide, strict=True) if not wide
        }
        features += [aspect for aspect in own.explored.staples if aspect in suitable]
    further = own.worthwhile((clues, own.evidence.fires(*clues)) for clues in singles)
    settings = SETTINGS | ({"network": 1} if _suits_network(evidence, labels) else {})
    gains = feature_gains(table, own.labels, features)
    return Selection(verdict, leading + further, gains, settings)
