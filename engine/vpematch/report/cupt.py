"""CoNLL-U with PARSEME's column, in which each match is a numbered multiword expression."""

import re
from collections import defaultdict
from collections.abc import Iterator

from vpematch.corpus.strings import Strings
from vpematch.escapes import printable
from vpematch.match.covered import covered_words
from vpematch.readers.dependencies.plus import BLANK, COLUMNS, HEADER, PARSEME
from vpematch.report.batch import Batch
from vpematch.report.conllu import sentences


def header(batch: Batch) -> str:
    return f"# global.columns = {' '.join(COLUMNS)} {PARSEME}\n"


def render(batch: Batch) -> str:
    codes = _codes(batch)
    written = sentences(batch.shard, batch.look.among_files)
    trees = range(batch.shard.lead, len(written))
    return "".join("\n".join(_lines(written[tree], codes.get(tree, {}))) for tree in trees)


def _codes(batch: Batch) -> dict[int, dict[str, list[str]]]:
    """By tree, then by word ID. Expressions are numbered in the order of their words."""
    expressions = defaultdict(set)
    for found in batch.founds:
        own = found.fields.get("category")
        usual = found.category or found.pack or found.rule
        categories = own.tolist() if isinstance(own, Strings) else [usual] * len(found.rows)
        trees = found.rows.shard.tree_of.take(found.rows.nodes).tolist()
        for tree, words, category in zip(trees, covered_words(found.rows), categories, strict=True):
            if words and category:
                name = re.sub(r"[\s;:|]", "_", printable(category))
                expressions[tree].add((tuple(sorted(words)), name))
    codes: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for tree, listed in expressions.items():
        before = int(batch.shard.tree_word_start[tree]) - 1
        for number, (places, name) in enumerate(sorted(listed), 1):
            for place in places:
                code = f"{number}:{name}" if place == places[0] else str(number)
                codes[tree][str(place - before)].append(code)
    return codes


def _lines(sentence: str, codes: dict[str, list[str]]) -> Iterator[str]:
    for line in sentence.split("\n"):
        if line[:1].isdigit():
            # The reader has put the input's own column in MISC.
            row, _, misc = line.rpartition("\t")
            kept = "|".join(item for item in misc.split("|") if not item.startswith(f"{PARSEME}="))
            own = codes.get(row.partition("\t")[0], "*")
            yield f"{row}\t{kept or BLANK}\t{';'.join(own)}"
        elif not HEADER.match(line):
            yield line
