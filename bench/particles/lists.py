"""Rebuild the word lists in patterns/vpc from the lexicon tables (verb, particle, valence).

python -m bench.particles.lists DATA
"""

import csv
import sys
from pathlib import Path

from bench.particles.fit import FOLDER

SOURCES = {
    "erg": ("the 2007 English Resource Grammar (MIT licence)", "erg2007"),
    "erg-2025": ("the 2025 English Resource Grammar (MIT licence)", "erg2025_semi"),
    "propbank": ("PropBank (CC BY-SA 4.0)", "propbank"),
    "wordnet": ("WordNet 3.0 (Princeton University, WordNet licence)", "wordnet"),
}
VALENCES = {"": "", "-transitive": "trans", "-intransitive": "intrans"}


def main(data):
    for name, (credit, table) in SOURCES.items():
        with (data / "lexicons" / f"{table}.tsv").open(encoding="utf-8") as stream:
            rows = list(csv.DictReader(stream, delimiter="\t"))
        for suffix, valence in VALENCES.items():
            pairs = {
                f"{row['verb']} {row['particle']}".lower()
                for row in rows
                if not valence or valence in row["valence"].split("+")
            }
            if pairs:
                lines = [f"# Pairs from {credit}.", *sorted(pairs), ""]
                (FOLDER / f"{name}{suffix}.txt").write_text("\n".join(lines), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
