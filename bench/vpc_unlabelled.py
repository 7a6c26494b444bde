"""Choose the sentences that vpc_fit.py has the neural pass label, for LightGBM to learn from.

python bench/vpc_unlabelled.py NLTK_DATA/corpora

It rewrites bench/unlabelled/ from NLTK's `gutenberg`, `state_union` and `wordnet` corpora.
"""

import re
import sys
from pathlib import Path

from vpc_fit import UNLABELLED
from vpe_teach import SOURCES, as_lines, read_sentences
from vpe_written import TOKEN

LONGEST = 50
PROMISING = re.compile(
    r" (up|out|off|down|over|away|back|around|along) "
    r"| (in|on|by|through) ([.,;?!]|and|to|with|on|at|for) "
)


def read_examples(path):
    """WordNet's glosses quote them, with no capital or full stop."""
    for example in re.findall(r'"([^"\n]+)"', path.read_text("latin-1")):
        stop = "" if example[-1] in "!?" else "."
        yield TOKEN.findall(example[0].upper() + example[1:].rstrip(".") + stop)


def choose(corpora):
    for name, files in (SOURCES | {"wordnet": "wordnet/data.*"}).items():
        read = read_examples if name == "wordnet" else read_sentences
        chosen = [
            words
            for path in sorted(corpora.glob(files))
            for words in read(path)
            if len(words) <= LONGEST and PROMISING.search(f" {' '.join(words)} ")
        ]
        if not chosen:
            sys.exit(f"{corpora} lacks {files}")
        (UNLABELLED / f"{name}.txt").write_text(as_lines(chosen), "utf-8")


if __name__ == "__main__":
    choose(Path(sys.argv[1]))
