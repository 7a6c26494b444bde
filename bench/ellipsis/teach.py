"""Have the shipped pack's neural pass label public-domain text, for LightGBM to learn from.

python -m nltk.downloader gutenberg state_union && python -m bench.ellipsis.teach

It rewrites bench/data/labels/taught.tsv, which holds positions; the text stays in NLTK's data. Only
sentences that might hold an ellipsis are used, each after the one before it if that is short.
"""

import csv
import re
import sys
import tempfile
from fnmatch import fnmatch
from itertools import pairwise
from pathlib import Path

import vpematch
from bench.data.passages import SENTENCE_BREAK, TOKEN

LABELS = Path(__file__).parents[1] / "data" / "labels" / "taught.tsv"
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


def read_texts(files):
    """`files` is an NLTK corpus's name, a slash, and a pattern for its files."""
    import nltk.corpus

    name, pattern = files.split("/")
    try:
        corpus = getattr(nltk.corpus, name)
        paths = [corpus.abspath(f) for f in sorted(corpus.fileids()) if fnmatch(f, pattern)]
    except LookupError:
        sys.exit(f"NLTK's {name} corpus is missing: python -m nltk.downloader {name}")
    for path in paths:
        with path.open() as stream:
            yield stream.read().decode("latin-1")


def read_sentences(text):
    text = re.sub(r"[_\[\]^*]|(?<=\b[MD]r)\.|(?<=\bMrs)\.", "", text)
    return map(TOKEN.findall, SENTENCE_BREAK.split(" ".join(text.split())))


def promising_sentences(text):
    last = None
    for before, words in pairwise(read_sentences(text)):
        if len(words) <= LONGEST and PROMISING.search(f" {' '.join(words)} "):
            if before is not last and len(before) <= LONGEST_BEFORE:
                yield before
            yield words
            last = words


def chosen_sentences():
    return {
        name: [s for text in read_texts(files) for s in promising_sentences(text) if s]
        for name, files in SOURCES.items()
    }


def write_lines(chosen, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, sentences in chosen.items():
        text = "".join(" ".join(words) + "\n" for words in sentences if words)
        (folder / f"{name}.txt").write_text(text, "utf-8")
    return folder


def write_taught(folder):
    """The sentences with their labels, marked as in bench/data/written/."""
    chosen = chosen_sentences()
    with LABELS.open(encoding="utf-8") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            words, place = chosen[row["source"]][int(row["sentence"]) - 1], int(row["token"]) - 1
            if words[place : place + 1] != [row["word"]]:
                sys.exit(f"{LABELS} does not line up with NLTK's data; run bench.ellipsis.teach")
            words[place] += row["mark"]
    return write_lines(chosen, folder)


def teach(work):
    corpus = vpematch.Corpus(write_lines(chosen_sentences(), work), format="tokens")
    rows = [("source", "sentence", "token", "word", "mark")]
    for match in corpus.run("vpe", neural=True, threshold=DOUBTFUL):
        mark = "^" if match.score >= SURE else "^u"
        rows.append((Path(match.file).stem, match.sentence, match.token, match.text, mark))
    LABELS.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        teach(Path(folder))
