"""Have the shipped pack's neural pass label public-domain text, for LightGBM to learn from.

python bench/vpe_teach.py NLTK_DATA/corpora

It rewrites bench/taught/ from NLTK's `gutenberg` and `state_union` corpora. Only sentences that
might hold an ellipsis are kept, each after the one before it if that is short.
"""

import re
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

from vpe_written import SENTENCE_BREAK, TAUGHT, TOKEN

import vpematch

AUTHORS = ("austen", "bryant", "burgess", "carroll", "chesterton", "edgeworth", "melville")
SOURCES = {name: f"gutenberg/{name}-*.txt" for name in AUTHORS} | {"union": "state_union/*.txt"}
LONGEST, LONGEST_BEFORE = 40, 20
DOUBTFUL, SURE = 0.25, 0.75
AUXILIARY = "(do|does|did|is|are|was|were|am|be|been|have|has|had|can?|could|will|wo|would|should|might|may|must|to)"  # noqa: E501
PRONOUN = "(I|you|he|she|it|we|they)"
PROMISING = re.compile(
    rf" {AUXILIARY} ((n't|not|{PRONOUN}|too|either|now|then) )*([.,;?!]|if|when|because|but|and) "
    rf"| (as|than|so|nor|neither) ({PRONOUN} )?{AUXILIARY} ",
    re.IGNORECASE,
)


def read_sentences(path):
    text = re.sub(r"[_\[\]^*]|(?<=\b[MD]r)\.|(?<=\bMrs)\.", "", path.read_text("latin-1"))
    return map(TOKEN.findall, SENTENCE_BREAK.split(" ".join(text.split())))


def promising_sentences(path):
    last = None
    for before, words in pairwise(read_sentences(path)):
        if len(words) <= LONGEST and PROMISING.search(f" {' '.join(words)} "):
            if before is not last and len(before) <= LONGEST_BEFORE:
                yield before
            yield words
            last = words


def as_lines(sentences):
    return "".join(" ".join(words) + "\n" for words in sentences if words)


def teach(corpora, work):
    chosen = {
        name: [s for path in sorted(corpora.glob(files)) for s in promising_sentences(path) if s]
        for name, files in SOURCES.items()
    }
    if not all(chosen.values()):
        sys.exit(f"{corpora} lacks NLTK's gutenberg or state_union corpus")
    for name, sentences in chosen.items():
        (work / f"{name}.txt").write_text(as_lines(sentences), "utf-8")
    for match in vpematch.Corpus(work, format="tokens").run("vpe", neural=True, threshold=DOUBTFUL):
        words = chosen[Path(match.file).stem][match.sentence - 1]
        words[match.token - 1] += "^" if match.score >= SURE else "^u"
    TAUGHT.mkdir(exist_ok=True)
    for name, sentences in chosen.items():
        (TAUGHT / f"{name}.txt").write_text(as_lines(sentences), "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        teach(Path(sys.argv[1]), Path(folder))
