"""Baldwin and Villavicencio's own tagger and chunker: NLTK's Brill tagger, and TiMBL.

Both learn from CoNLL-2000's training file. TiMBL is a program: `apt install timbl`.
"""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

from nltk.tag import AffixTagger, BrillTaggerTrainer, RegexpTagger, UnigramTagger, brill

from bench.data.corpora import lemmas

LEFT, RIGHT = 5, 3
PADDING = "_", "_"
# The paper's settings: k = 5, value differences for tags, inverse distance. TRIBL narrows the
# search to rows that share the two best columns; without that, a corpus takes hours.
NEIGHBOURS = ["-k5", "-dID"]
CHUNKER = [*NEIGHBOURS, "-mO:M10-18", "-a2", "-q2"]
GUESSES = [(r"[\d.,/-]*\d$", "CD"), (r"[A-Z]", "NNP")]


def timbl(training, questions, options):
    """The class of each question. A training row ends in its class."""
    with tempfile.TemporaryDirectory() as folder:
        for name, rows in {"train": training, "test": ([*row, "?"] for row in questions)}.items():
            text = "".join(" ".join(map(str, row)) + "\n" for row in rows)
            Path(folder, name).write_text(text, "utf-8")
        command = ["timbl", "-f", "train", "-t", "test", "-o", "out", "-FColumns", *options]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        answers = [
            line.split()[-1].decode() for line in Path(folder, "out").read_bytes().splitlines()
        ]
    assert len(answers) == len(questions)
    return answers


def read_conll(path):
    blocks = path.read_text("utf-8").strip().split("\n\n")
    return [[tuple(line.split()) for line in block.split("\n")] for block in blocks]


@cache
def tagger(data):
    sentences = [[row[:2] for row in rows] for rows in read_conll(data / "conll2000/train.txt")]
    by_suffix = AffixTagger(sentences, backoff=RegexpTagger([(".", "NN")]))
    first_guess = UnigramTagger(sentences, backoff=RegexpTagger(GUESSES, backoff=by_suffix))
    trainer = BrillTaggerTrainer(first_guess, brill.brill24(), deterministic=True)
    return trainer.train(sentences, max_rules=300, min_score=3)


def windows(sentence, lemma):
    padded = [PADDING] * LEFT + [row[:2] for row in sentence] + [PADDING] * RIGHT
    words, tags = [lemma[pair].lower() for pair in padded], [tag for _, tag in padded]
    size = LEFT + 1 + RIGHT
    return [words[at : at + size] + tags[at : at + size] for at in range(len(sentence))]


def write_chunked(data, tagged, folder):
    """`tagged` has each file's sentences. The folder appears only when it is complete."""
    known = read_conll(data / "conll2000/train.txt")
    asked = [sentence for sentences in tagged.values() for sentence in sentences]
    lemma = lemmas([PADDING, *(row[:2] for sentence in known + asked for row in sentence)])
    training = [
        [*window, row[2]]
        for sentence in known
        for window, row in zip(windows(sentence, lemma), sentence, strict=True)
    ]
    questions = [window for sentence in asked for window in windows(sentence, lemma)]
    chunks = iter(timbl(training, questions, CHUNKER))
    draft = folder.with_suffix(".part")
    draft.mkdir(parents=True, exist_ok=True)
    for name, sentences in tagged.items():
        rows = ("".join(f"{row[0]} {row[1]} {next(chunks)}\n" for row in s) for s in sentences)
        (draft / f"{name}.iob").write_text("\n".join(rows), "utf-8")
    draft.rename(folder)


def chunked(data, name, work):
    """A folder of IOB files for one set, made the first time that it is asked for."""
    if not (work / name).exists():
        if name == "conll2000":
            tagged = {"test": read_conll(data / "conll2000/test.txt")}
        else:
            tagged = {
                path.stem: tagger(data).tag_sents(
                    line.split() for line in path.read_text("utf-8").splitlines()
                )
                for path in sorted((data / name / "tokens").iterdir())
            }
        write_chunked(data, tagged, work / name)
    return work / name
