"""Gold as plain sets, so that the benchmark checks `vpematch score` and does not rest on it."""

from typing import NamedTuple

from vpc_fit import MIX

from vpematch.learn.gold import Gold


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
    cells = (row for row in read_entries(data, name).values() if row["label"] == label)
    return {(row.get("lemma", "").lower(), row["word"].lower()) for row in cells}


def read_types(data, name):
    right = _types(data, name, "yes")
    seen = set().union(*(_types(data, fitted, "yes") for fitted in {part[0] for part in MIX}))
    return Types(right, _types(data, name, "unsure") - right, seen)


def figures(found, right):
    """Precision, recall and F1."""
    wholes = len(found), len(right), (len(found) + len(right)) / 2
    return [f"{100 * len(found & right) / max(whole, 1):.1f}" for whole in wholes]


def type_figures(found, gold):
    """Precision, recall and F1; then F1 among seen types, and among unseen ones."""
    found = found - gold.unsure
    seen = figures(found & gold.seen, gold.right & gold.seen)[2]
    unseen = figures(found - gold.seen, gold.right - gold.seen)[2]
    return [*figures(found, gold.right), seen, unseen]


def print_table(title, header, rows):
    print(f"\n{title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(map(str, row)), "|", flush=True)
