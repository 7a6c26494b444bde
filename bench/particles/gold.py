"""Gold as plain sets, so that the benchmark checks `vpematch score` and does not rest on it."""

from typing import NamedTuple

from bench.particles.fit import MIX
from bench.tables import figures
from vpematch import Gold


class Types(NamedTuple):
    right: set
    unsure: set
    seen: set
    """Annotated in a fitting set."""


def read_entries(data, name):
    """By file, sentence and token."""
    rows = Gold(data / name / "vpc.tsv").rows()
    return {(row["file"], row["sentence"], row["token"]): row for row in rows}


def _types(data, name, label):
    rows = (row for row in read_entries(data, name).values() if row["label"] == label)
    return {((row.get("lemma") or "").lower(), row["word"].lower()) for row in rows}


def read_types(data, name):
    right = _types(data, name, "yes")
    seen = set().union(*(_types(data, fitted, "yes") for fitted in {part[0] for part in MIX}))
    return Types(right, _types(data, name, "unsure") - right, seen)


def type_figures(found, gold):
    """Precision, recall and F1; then F1 among seen types, and among unseen ones."""
    found = found - gold.unsure
    seen = figures(found & gold.seen, gold.right & gold.seen)[2]
    unseen = figures(found - gold.seen, gold.right - gold.seen)[2]
    return [*figures(found, gold.right), seen, unseen]
