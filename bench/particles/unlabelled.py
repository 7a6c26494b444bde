"""The sentences that fit.py has the neural pass label, for LightGBM to learn from.

They come from NLTK's `gutenberg`, `state_union`, `wordnet` and `framenet_v17` corpora.
"""

import re

from bench.data.passages import TOKEN
from bench.ellipsis.teach import BOOKS, read_exemplars, read_texts, split_sentences, write_lines

LONGEST = 50
PROMISING = re.compile(
    r" (up|out|off|down|over|away|back|around|along) "
    r"| (in|on|by|through) ([.,;?!]|and|to|with|on|at|for) "
)
LONGEST_EXEMPLAR = 25
# FrameNet has so many sentences that it can supply the rarer shapes too.
ALSO_PROMISING = re.compile(
    r" (together|forward|ahead|apart|aside|round|behind|through|across) | about [.,;?!]"
    r"|\b(put|t[ao]k|took|bring|brought|turn|fill|thr[oe]w|pull|let|call|sen[dt]|hand|c[ao]m|go|went"
    r"|get|got|carr|pass|mov|switch|tr[yi])\w* (\w+ )?(in|on) "
)


def read_examples(text):
    """WordNet's glosses quote them, with no capital or full stop."""
    for example in re.findall(r'"([^"\n]+)"', text):
        stop = "" if example[-1] in "!?" else "."
        yield TOKEN.findall(example[0].upper() + example[1:].rstrip(".") + stop)


def write_unlabelled(folder):
    chosen = {}
    for name, files in (BOOKS | {"wordnet": "wordnet/data.*"}).items():
        read = read_examples if name == "wordnet" else split_sentences
        chosen[name] = [
            words
            for text in read_texts(files)
            for words in read(text)
            if len(words) <= LONGEST and PROMISING.search(f" {' '.join(words)} ")
        ]
    chosen["framenet"] = [
        text.split()
        for text in dict.fromkeys(read_exemplars())
        if text.count(" ") < LONGEST_EXEMPLAR
        and (PROMISING.search(text) or ALSO_PROMISING.search(text))
    ]
    return write_lines(chosen, folder)
