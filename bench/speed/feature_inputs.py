"""The corpora on which features.py times the features, in any format and at any size."""

import csv
import gzip
import io
import json
import re
from collections.abc import Callable
from itertools import cycle, islice
from typing import NamedTuple

ANNOTATED, PROSE = (50, 4_000, 40_000), (50, 150, 1_500)
SENTENCES_A_FILE = 2
TAGGED_WORD = r"\(([^\s()]+) ([^\s()]+)\)"


class Input(NamedTuple):
    sentences: Callable
    """From the folder of corpora: the sentences as text, which are repeated as needed."""
    files: Callable
    """From some of those: the contents of each file, by its name."""
    sizes: tuple = ANNOTATED
    """In sentences."""
    options: dict = {}  # noqa: RUF012
    """Keywords of `Corpus`, and so options of the command."""

    def write(self, data, size, folder):
        """The corpus is the folder `corpus`, and beside it is a table of its files' years."""
        files = self.files(list(islice(cycle(self.sentences(data)), size)))
        (folder / "corpus").mkdir(parents=True)
        for name, text in files.items():
            content = text.encode(self.options.get("encoding", "utf-8"))
            content = gzip.compress(content, 1) if name.endswith(".gz") else content
            (folder / "corpus" / name).write_bytes(content)
        years = [(name, 1900 + number % 100) for number, name in enumerate(files)]
        (folder / "years.csv").write_text(_csv([("file", "year"), *years]))


def _cut(files, at):
    texts = (file.read_text("utf-8") for file in sorted(files))
    return [own.strip() + at for text in texts for own in text.split(at) if own.strip()]


def icelandic(data):
    return _cut(data.glob("icepahc/trees/*"), "\n\n")


def french(data):
    sentences = _cut(data.glob("ud-other/*.conllu"), "\n\n")
    return [re.sub(r"# global.*\n", "", sentence) for sentence in sentences]


def english(data):
    return _cut(data.glob("masc-train/charniak/*"), "\n")


def tagged(data):
    """Without backslashes, one of which would escape the slash before a tag."""
    pairs = (re.findall(TAGGED_WORD, tree.replace("\\", "")) for tree in english(data))
    return [" ".join(f"{word}/{tag}" for tag, word in own) + "\n" for own in pairs if own]


def columns(data):
    return [re.sub(r"(\S+)/(\S+)\s", "\\1\t\\2\n", line) + "\n" for line in tagged(data)]


def tokens(data):
    return [re.sub(r"/[^/\s]+(?=\s)", "", line) for line in tagged(data)]


def prose(data):
    sentences = _cut(data.glob("ewt-dev/trees/*"), "\n\n")
    return re.findall(r"(?m)^# text = (.*\n)", "".join(sentences))


def one(name, joined="".join):
    return lambda sentences: {name: joined(sentences)}


def many(extension):
    def files(sentences):
        starts = range(0, len(sentences), SENTENCES_A_FILE)
        return {f"{n:05}{extension}": "".join(sentences[n : n + SENTENCES_A_FILE]) for n in starts}

    return files


def _csv(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def _records(texts):
    return [{"id": f"r{n}", "group": n % 7, "text": text.strip()} for n, text in enumerate(texts)]


def table(texts):
    return _csv([("id", "group", "text"), *(row.values() for row in _records(texts))])


def json_lines(texts):
    return "".join(json.dumps(record) + "\n" for record in _records(texts))


def subtitles(texts):
    times = (f"{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}" for n in range(len(texts)))
    cues = enumerate(zip(times, texts, strict=True), 1)
    return "".join(f"{n}\n{time},000 --> {time},900\n{text}\n" for n, (time, text) in cues)
