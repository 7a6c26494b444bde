"""Remake patterns/english.npz, the word vectors behind `set network = 1`.

python -m bench.induction.vectors DATA
"""

from pathlib import Path

import numpy as np

from bench.data.corpora import argument_parser
from bench.ellipsis.primer import word_vectors

SETS = ("masc-train", "ewt-train")
VECTORS = Path(__file__).parents[2] / "patterns/english.npz"


def main():
    data = argument_parser(__doc__).parse_args().data
    files = [file for name in SETS for file in sorted((data / name / "tokens").iterdir())]
    vectors = word_vectors(file.read_text("utf-8").split() for file in files)
    table = np.array(list(vectors.values()))
    rounded = np.rint(table / np.abs(table).max() * 127).astype(np.int8)
    np.savez_compressed(VECTORS, words=np.array(list(vectors)), vectors=rounded)


if __name__ == "__main__":
    main()
