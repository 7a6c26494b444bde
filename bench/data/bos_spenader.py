"""Turn Bos and Spenader's (2011) .ann files into gold for `vpematch score`.

python -m bench.data.bos_spenader ANN RAW TREES > vpe.tsv

Their offsets count characters of the Penn Treebank's raw files, which differ from the trees in
punctuation and spelling here and there, so the two are aligned on their letters and digits.
"""

import argparse
import re
from collections import defaultdict
from difflib import SequenceMatcher
from pathlib import Path

from bench.data.passages import HEADER
from bench.tables import tsv
from vpematch import Corpus, VpematchError

PIECE = re.compile(r"[a-z]+(?=n't)|n't|can(?=not)|[a-z]+|[0-9]+", re.IGNORECASE)
DO_SO_TRIGGERS = ("so", "same", "likewise", "opposite")


def read_sentences(trees):
    """Each file's sentences, as lists of words."""
    sentences = defaultdict(list)
    for file, _, words in Corpus(trees, cache=False).sentences():
        sentences[file].append(words)
    return sentences


def align(raw, sentences):
    """For each piece of the raw text that the trees have too: its offsets, sentence and token."""
    theirs = list(PIECE.finditer(raw))
    ours = [
        (piece, sentence, token)
        for sentence, words in enumerate(sentences, 1)
        for token, word in enumerate(words, 1)
        for piece in PIECE.findall(word)
    ]
    spellings = [match[0] for match in theirs], [piece for piece, *_ in ours]
    blocks = SequenceMatcher(None, *spellings, autojunk=False).get_matching_blocks()
    return [(*theirs[a + k].span(), *ours[b + k][1:]) for a, b, size in blocks for k in range(size)]


def gold_row(fields, aligned, sentences):
    def places(start, stop):
        return [(s, t) for first, last, s, t in aligned if first < int(stop) and last > int(start)]

    sentence, token = places(*fields[1:3])[0]
    is_do_so = fields[5] in DO_SO_TRIGGERS
    label = ("no", "do-so") if is_do_so else ("yes", "vpe")
    words = places(*fields[3:5])
    own = [place for number, place in words if number == words[0][0]]
    antecedent = (words[0][0], own[0], own[-1]) if own else ("", "", "")
    return fields[0], sentence, token, sentences[sentence - 1][token - 1], *label, *antecedent


def convert(annotations, raw, trees):
    """Lines about files that `trees` lacks are left out. Folders may nest, as sections do."""
    documents = {Path(path).stem: words for path, words in read_sentences(trees).items()}
    raw_files = {path.name: path for path in raw.rglob("*")}
    paths = sorted(annotations.glob("*.ann"))
    if not paths:
        raise VpematchError(f"{annotations}: no .ann files")
    rows = [HEADER.split()]
    for path in paths:
        for number, line in enumerate(path.read_text("latin-1").splitlines(), 1):
            fields = line.split()
            if not fields or fields[0] not in documents:
                continue
            if fields[0] not in raw_files:
                raise VpematchError(f"{path}:{number}: {raw} has no file {fields[0]}")
            text, sentences = raw_files[fields[0]].read_text("latin-1"), documents[fields[0]]
            try:
                rows.append(gold_row(fields, align(text, sentences), sentences))
            except (IndexError, ValueError):
                raise VpematchError(
                    f"{path}:{number}: the offsets fit no word of the trees"
                ) from None
    return tsv(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for folder in ("annotations", "raw", "trees"):
        parser.add_argument(folder, type=Path)
    try:
        print(convert(**vars(parser.parse_args())), end="")
    except VpematchError as error:
        parser.exit(2, f"{error}\n")
