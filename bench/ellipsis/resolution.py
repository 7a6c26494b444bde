"""How many resolved sentences are exactly right, from raw text.

python -m bench.ellipsis.resolution [TABLE...] [--errors] [--neural]

A table has the columns `text`, `resolved` and `phenomenon`. The default is the development set.
"""

import argparse
import csv
import re
from collections import defaultdict
from pathlib import Path

import vpematch
from bench.tables import print_table

DEVELOPMENT = Path(__file__).parents[1] / "data" / "resolutions.tsv"
CONTRACTIONS = {
    r"\bcan'?t\b|\bcannot\b": "can not",
    r"\bwon't\b": "will not",
    r"\bshan't\b": "shall not",
    r"n't\b": " not",
    r"'m\b": " am",
    r"'re\b": " are",
    r"'ve\b": " have",
    r"'ll\b": " will",
}
SUPPORTED = {"do": "VB", "does": "VBZ", "did": "VBD"}


def items(path):
    lines = (line for line in path.read_text("utf-8").splitlines() if not line.startswith("#"))
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def plain_words(sentence):
    sentence = sentence.lower().replace("’", "'")
    for short, full in CONTRACTIONS.items():
        sentence = re.sub(short, full, sentence)
    return re.findall(r"\w+", sentence)


def readings(words):
    """With each "does grow" as it stands and as "grows"."""
    from lemminflect import getInflection

    if len(words) < 2:
        return {tuple(words)}
    found = {(words[0], *rest) for rest in readings(words[1:])}
    if words[0] in SUPPORTED and words[1] != "not":
        forms = getInflection(words[1], SUPPORTED[words[0]])
        found |= {(form, *rest) for form in forms for rest in readings(words[2:])}
    return found


def is_right(given, answers):
    """Without regard to case, punctuation, contractions and supporting "do"."""
    ours = readings(plain_words(given or ""))
    return any(ours & readings(plain_words(answer)) for answer in answers.split(" | "))


def marks_of(pack, table):
    """For each item: whether it is right, and the text's last match."""
    for item, matches in zip(table, pack.pipe(item["text"] for item in table), strict=True):
        last = matches[-1] if len(matches) else None
        yield is_right(last and last["resolved"], item["resolved"]), last


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", type=Path, default=[DEVELOPMENT])
    parser.add_argument("--errors", action="store_true", help="print each wrong item")
    parser.add_argument("--neural", action="store_true")
    options = parser.parse_args()
    pack = vpematch.load("vpe", neural=options.neural)
    for path in options.tables:
        table, marks = items(path), defaultdict(list)
        for item, (right, last) in zip(table, marks_of(pack, table), strict=True):
            marks[item["phenomenon"]].append(right)
            if options.errors and not right:
                found = last and (last.text, last["antecedent"] and last["antecedent"]["text"])
                print(f"{item['text']}\n  wanted {item['resolved']}")
                print(f"  got    {last and last['resolved']}  {found}")
        marks["all"] = [mark for own in marks.values() for mark in own]
        rows = [(name, len(own), sum(own)) for name, own in marks.items()]
        print_table(path.name, ["phenomenon", "items", "exact"], rows)


if __name__ == "__main__":
    main()
