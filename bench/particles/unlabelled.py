"""The sentences that fit.py has the neural pass label, for LightGBM to learn from.

They come from NLTK's `gutenberg`, `state_union` and `wordnet` corpora.
"""

import re

from bench.data.passages import TOKEN
from bench.ellipsis.teach import SOURCES, read_sentences, read_texts, write_lines

LONGEST = 50
PROMISING = re.compile(
    r" (up|out|off|down|over|away|back|around|along) "
    r"| (in|on|by|through) ([.,;?!]|and|to|with|on|at|for) "
)


def read_examples(text):
    """WordNet's glosses quote them, with no capital or full stop."""
    for example in re.findall(r'"([^"\n]+)"', text):
        stop = "" if example[-1] in "!?" else "."
        yield TOKEN.findall(example[0].upper() + example[1:].rstrip(".") + stop)


def write_unlabelled(folder):
    chosen = {}
    for name, files in (SOURCES | {"wordnet": "wordnet/data.*"}).items():
        read = read_examples if name == "wordnet" else read_sentences
        chosen[name] = [
            words
            for text in read_texts(files)
            for words in read(text)
            if len(words) <= LONGEST and PROMISING.search(f" {' '.join(words)} ")
        ]
    return write_lines(chosen, folder)
