"""Gold as plain sets, so that the benchmark checks `vpematch score` and does not rest on it."""

from typing import NamedTuple

from bench.particles.labels import LABELS, read_rows
from bench.tables import figures

FITTED = ("masc-train", "craft", "ewt-train", "ewt-dev")


class Types(NamedTuple):
    right: set
    unsure: set
    seen: set
    """Annotated in a fitting set."""


def _types(name, gold, label):
    rows = (row for row in read_rows(LABELS / name / gold).values() if row["label"] == label)
    return {((row.get("lemma") or "").lower(), row["word"].lower()) for row in rows}


def read_types(name, gold):
    right = _types(name, gold, "yes")
    seen = set().union(*(_types(fitted, gold, "yes") for fitted in FITTED))
    return Types(right, _types(name, gold, "unsure") - right, seen)


def type_figures(found, gold):
    """Precision, recall and F1; then F1 among seen types, and among unseen ones."""
    found = found - gold.unsure
    seen = figures(found & gold.seen, gold.right & gold.seen)[2]
    unseen = figures(found - gold.seen, gold.right - gold.seen)[2]
    return [*figures(found, gold.right), seen, unseen]
