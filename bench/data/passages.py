"""Marked passages as one more fitting set: tokens/ and vpe.tsv.

A model wrote and labelled those in written/, and ellipsis/teach.py makes others. A line is a
passage. `^` follows a trigger, `^t` that of a tag question, `^p` that of a pseudogap and `^u` a
doubtful one; the antecedent is the last [bracketed] run before it. No other auxiliary is a trigger.
"""

import re
from collections.abc import Iterator
from pathlib import Path

WRITTEN = Path(__file__).parent / "written"
HEADER = "file sentence token word label kind antecedent_sentence antecedent_token antecedent_end"
MARKS = {
    "^": ("yes", "vpe"),
    "^t": ("yes", "tag"),
    "^p": ("yes", "pseudogap"),
    "^u": ("unsure", ""),
}
NEGATIONS = ("n't", "nt", "not")
SENTENCE_BREAK = re.compile(r'(?:(?<=[.?!])|(?<=[.?!]"))\s+(?=["\[]*[A-Z])')
TOKEN = re.compile(
    r"""\^[tpu]? | --+ | :\) | \w+(?=n't) | n't | '(?:s|re|m|ve|d|ll)\b | \bcan(?=not)
    | \b(?:did|do|ca|have|is|was)(?=nt\b) | \b(?:gon|wan)(?=na\b) | \w+(?:[-:]\w+)* | [!?]+ | \S""",
    re.VERBOSE | re.IGNORECASE,
)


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
    (folder / "vpe.tsv").write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")


def read_passage(passage: str, sentences: list[list[str]]) -> Iterator[tuple[object, ...]]:
    """Adds to `sentences`, and yields a gold row for each trigger."""
    antecedent: tuple[object, ...] = ("", "", "")
    for sentence in SENTENCE_BREAK.split(passage):
        words: list[str] = []
        sentences.append(words)
        for token in TOKEN.findall(sentence):
            if token == "[":
                start = len(words) + 1
            elif token == "]":
                antecedent = len(sentences), start, len(words)
            elif token in MARKS:
                place = len(words) - (words[-1].lower() in NEGATIONS)
                yield len(sentences), place, words[place - 1], *MARKS[token], *antecedent
            else:
                words.append(token)
