"""Marked passages as one more fitting set: tokens/ and vpe.tsv.

A model wrote and labelled those in written/ and antecedents/, and ellipsis/teach.py makes others.
A line is a passage. `^` follows a trigger, `^t` that of a tag question, `^p` that of a pseudogap
and `^u` a doubtful one. No other auxiliary is a trigger. The antecedent is the last [bracketed] run
before it, or else the first after it; `^>` takes the next run, and `^0` has no antecedent.
A bar ends a sentence that has no final punctuation.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from bench.tables import tsv

WRITTEN = Path(__file__).parent / "written"
HEADER = "file sentence token word label kind antecedent_sentence antecedent_token antecedent_end"
MARKS = {
    "^": ("yes", "vpe"),
    "^>": ("yes", "vpe"),
    "^0": ("yes", "vpe"),
    "^t": ("yes", "tag"),
    "^p": ("yes", "pseudogap"),
    "^u": ("unsure", ""),
}
NEGATIONS = ("n't", "nt", "not")
SENTENCE_BREAK = re.compile(r'(?:(?<=[.?!])|(?<=[.?!]"))\s+(?=["\[]*[A-Z])| \| ')
TOKEN = re.compile(
    r"""\^[tpu0>]? | --+ | :\) | \w+(?=n't) | n't | '(?:s|re|m|ve|d|ll)\b | \bcan(?=not)
    | \b(?:did|do|ca|have|is|was)(?=nt\b) | \bgon(?=na\b) | \w+(?:[-:]\w+)* | [!?]+ | \S""",
    re.VERBOSE | re.IGNORECASE,
)


def write_apart(passages: Path, folder: Path) -> Path:
    """A copy with a file for each passage, so that none has another before it."""
    folder.mkdir(parents=True, exist_ok=True)
    for source in passages.glob("*.txt"):
        for number, passage in enumerate(source.read_text("utf-8").splitlines(), 1):
            (folder / f"{source.stem}-{number}.txt").write_text(passage, "utf-8")
    return folder


def write_set(passages: Path, folder: Path) -> None:
    (folder / "tokens").mkdir(parents=True, exist_ok=True)
    rows = [HEADER.split()]
    for source in sorted(passages.glob("*.txt")):
        name = f"{passages.name}-{source.stem}"
        sentences: list[list[str]] = []
        for passage in source.read_text(encoding="utf-8").splitlines():
            rows += ([name, *map(str, row)] for row in read_passage(passage, sentences))
        text = "".join(" ".join(words) + "\n" for words in sentences)
        (folder / "tokens" / f"{name}.txt").write_text(text, encoding="utf-8")
    (folder / "vpe.tsv").write_text(tsv(rows), "utf-8")


def read_passage(passage: str, sentences: list[list[str]]) -> Iterator[tuple[object, ...]]:
    """Adds to `sentences`, and yields a gold row for each trigger."""
    runs: list[tuple[object, ...]] = []
    triggers = []
    for sentence in SENTENCE_BREAK.split(passage):
        words: list[str] = []
        sentences.append(words)
        for token in TOKEN.findall(sentence):
            if token == "[":
                start = len(words) + 1
            elif token == "]":
                runs.append((len(sentences), start, len(words)))
            elif token in MARKS:
                place = len(words) - (words[-1].lower() in NEGATIONS)
                run = len(runs) if token == "^>" else max(len(runs) - 1, 0)
                triggers.append((token, run, (len(sentences), place, words[place - 1])))
            else:
                words.append(token)
    for mark, run, trigger in triggers:
        antecedent = ("none",) * 3 if mark == "^0" else runs[run] if runs else ("",) * 3
        yield *trigger, *MARKS[mark], *antecedent
