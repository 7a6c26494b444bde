"""Have the shipped pack's neural pass label freely licensed text, for LightGBM to learn from.

python -m nltk.downloader gutenberg state_union movie_reviews product_reviews_1 product_reviews_2
python -m nltk.downloader framenet_v17
python -m bench.ellipsis.teach [SOURCE...]

It rewrites the sources' rows in bench/data/labels/taught.tsv; the text stays in NLTK's data.
corrected.tsv overrules it where a language model judged a doubtful candidate by itself. Reviews are
used whole. Of the rest, only sentences that might hold an ellipsis are; in a book, each after the
one before it if that is short.
"""

import argparse
import csv
import html
import re
import sys
import tempfile
from fnmatch import fnmatch
from itertools import chain, pairwise
from pathlib import Path

import vpematch
from bench.data.passages import SENTENCE_BREAK, TOKEN
from bench.tables import tsv

LABELS = Path(__file__).parents[1] / "data" / "labels" / "taught.tsv"
CORRECTIONS = LABELS.with_name("corrected.tsv")
AUTHORS = ("austen", "bryant", "burgess", "carroll", "chesterton", "edgeworth", "melville")
BOOKS = {name: f"gutenberg/{name}-*.txt" for name in AUTHORS} | {"union": "state_union/*.txt"}
REVIEWS = {
    "films": "movie_reviews/*.txt",
    "gadgets": "product_reviews_1/*.txt",
    "goods": "product_reviews_2/*.txt",
}
"""These have a sentence on each line, after any notes that end in ##."""
EXEMPLARS = ("framenet",)
SOURCES = [*BOOKS, *REVIEWS, *EXEMPLARS]
# A sentence with a document is from FrameNet's full texts, some of which are MASC's.
EXEMPLAR = re.compile(r"<sentence sentNo[^>]*>\s*<text>([^<]*)")
NOISE = re.compile(r"(?m)^.*##|[_\[\]^*|]|(?<=\b[MD]r)\.|(?<=\bMrs)\.")
"""Those notes, the marks of passages.py, and full stops that end no sentence."""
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


def read_exemplars():
    """NLTK's own reader would parse all their annotation, which takes many minutes."""
    from nltk.corpus import framenet

    for path in sorted(Path(framenet.abspath("lu")).glob("*.xml")):
        for text in EXEMPLAR.findall(path.read_text("utf-8")):
            yield " ".join(html.unescape(text).replace("`", '"').split())


def split_sentences(text):
    return map(TOKEN.findall, SENTENCE_BREAK.split(" ".join(NOISE.sub("", text).split())))


def split_lines(text):
    return map(TOKEN.findall, NOISE.sub("", text).replace(" n't", "n't").splitlines())


def read_sentences(name):
    if name in EXEMPLARS:
        return filter(is_promising, split_lines("\n".join(dict.fromkeys(read_exemplars()))))
    texts = read_texts((BOOKS | REVIEWS)[name])
    if name in REVIEWS:
        return chain.from_iterable(map(split_lines, texts))
    return chain.from_iterable(promising_sentences(split_sentences(text)) for text in texts)


def is_promising(words):
    return len(words) <= LONGEST and PROMISING.search(f" {' '.join(words)} ")


def promising_sentences(sentences):
    last = None
    for before, words in pairwise(sentences):
        if is_promising(words):
            if before is not last and len(before) <= LONGEST_BEFORE:
                yield before
            yield words
            last = words


def chosen_sentences(sources):
    return {name: list(filter(None, read_sentences(name))) for name in sources}


def write_lines(chosen, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, sentences in chosen.items():
        text = "".join(" ".join(words) + "\n" for words in sentences if words)
        (folder / f"{name}.txt").write_text(text, "utf-8")
    return folder


def read_marks(path):
    with path.open(encoding="utf-8") as table:
        rows = list(csv.reader(table, delimiter="\t"))[1:]
    return {tuple(place): mark.removeprefix("none") for *place, mark in rows}


def write_taught(sources, folder):
    """The sentences with their labels, marked as in bench/data/written/."""
    chosen = chosen_sentences(sources)
    marks = read_marks(LABELS) | read_marks(CORRECTIONS)
    for (source, sentence, token, word), mark in marks.items():
        if source in chosen:
            words, place = chosen[source][int(sentence) - 1], int(token) - 1
            if words[place : place + 1] != [word]:
                sys.exit(f"{LABELS} does not line up with NLTK's data; run bench.ellipsis.teach")
            words[place] += mark
    return write_lines(chosen, folder)


def teach(sources, work):
    corpus = vpematch.Corpus(write_lines(chosen_sentences(sources), work), format="tokens")
    rows = [("source", "sentence", "token", "word", "mark")]
    rows += [(*at, mark) for at, mark in read_marks(LABELS).items() if at[0] not in sources]
    for match in corpus.run("vpe", neural=True, threshold=DOUBTFUL):
        mark = "^" if match.score >= SURE else "^u"
        rows.append((Path(match.file).stem, match.sentence, match.token, match.text, mark))
    LABELS.write_text(tsv(rows), "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", default=SOURCES, help=", ".join(SOURCES))
    with tempfile.TemporaryDirectory() as folder:
        teach(parser.parse_args().sources, Path(folder))
