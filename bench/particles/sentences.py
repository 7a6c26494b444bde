"""The marked sentences of written/ as one more fitting set.

A model wrote and labelled them, for kinds of sentence that the treebanks have too few of. A line is
a sentence. `*` follows a verb, and `^` its particle, with `t` or `i` for transitive or intransitive
and `+` or `-` for an idiom or none. No other word is a particle.
"""

import re
from pathlib import Path

from bench.particles.labels import write_rows

WRITTEN = Path(__file__).with_name("written")
MARKED_WORD = re.compile(r"(\w+|\S)(\*)?(?:\^([ti])([+-]))?")
VALENCES = {"t": "transitive", "i": "intransitive"}
COLUMNS = ["file", "sentence", "token", "word", "verb_token", "valence", "idiomatic", "label"]


def write_set(folder):
    """Writes `folder`/tokens, and returns the path of its gold."""
    (folder / "tokens").mkdir(parents=True, exist_ok=True)
    rows = []
    for source in sorted(WRITTEN.glob("*.txt")):
        sentences = list(map(MARKED_WORD.findall, source.read_text("utf-8").splitlines()))
        for sentence, words in enumerate(sentences, 1):
            for token, (word, is_verb, valence, sign) in enumerate(words, 1):
                if is_verb:
                    verb = token
                elif valence:
                    place = source.stem, sentence, token, word
                    cells = *place, verb, VALENCES[valence], str(sign == "+").lower(), "yes"
                    rows.append(dict(zip(COLUMNS, cells, strict=True)))
        text = "".join(" ".join(word for word, *_ in words) + "\n" for words in sentences)
        (folder / "tokens" / source.name).write_text(text, "utf-8")
    return write_rows(folder / "gold.tsv", rows, COLUMNS)
