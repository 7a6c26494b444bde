"""Copies of a set's tokens as people type them in chat, for fitting and for scoring.

Every word keeps its sentence and its number, so the set's own gold serves for the copy.
"""

import random
import re

from bench.tables import tsv

FINAL_MARKS = re.compile(r"(?<=\S)(?: [.?!]+)+(?= ''$| [\"”]$|$)")
CONTRACTION = re.compile(r"(?<= n)['’](?=t\b)|(?<= )['’](?=(?:m|re|ve)\b)", re.IGNORECASE)
TAILS = ("lol", "haha", "lmao", "tbh", "😂", "😭", "👍", "🙂 🙂", ":-RRB-", "!!", "...")


def bare(sentence, _chance=None):
    """In lower case, with no final punctuation."""
    return _lower(FINAL_MARKS.sub("", sentence))


def chatty(sentence, chance):
    """With each of the habits of chat, or without it, at random."""
    if chance.random() < 0.85 and (shorter := FINAL_MARKS.sub("", sentence)):
        sentence = shorter + (f" {chance.choice(TAILS)}" if chance.random() < 0.15 else "")
    if chance.random() < 0.4:
        sentence = CONTRACTION.sub("", sentence)
    case = chance.random()
    return _lower(sentence) if case < 0.75 else sentence.upper() if case < 0.8 else sentence


def _lower(sentence):
    """Penn's names for brackets stay in capitals."""
    return re.sub(r"-[lr][rcs]b-", lambda name: name[0].upper(), sentence.lower())


def write_copy(tokens, gold, folder, style=chatty):
    """Writes `folder`/tokens and a gold file of the same name, less its checks on the spelling."""
    (folder / "tokens").mkdir(parents=True, exist_ok=True)
    for source in sorted(tokens.glob("*.txt")):
        chance = random.Random(source.name)
        lines = source.read_text("utf-8").removesuffix("\n").split("\n")
        text = "".join(f"{style(line, chance)}\n" for line in lines)
        (folder / "tokens" / source.name).write_text(text, "utf-8")
    rows = [line.split("\t") for line in gold.read_text("utf-8").splitlines()]
    word = rows[0].index("word")
    table = tsv(row[:word] + row[word + 1 :] for row in rows)
    (folder / gold.name).write_text(table, "utf-8")
    return folder
