"""Searches that are timed inside one Python process.

Usage: inside.py vpematch|nltk|pytregex FOLDER PATTERN...
       inside.py udapi|spacy FILE HEAD_UPOS RELATION DEPENDENT_UPOS
"""

import json
import statistics
import sys
import time
from pathlib import Path


def vpematch(folder, *patterns):
    import vpematch

    corpus, results = vpematch.Corpus(folder), []
    corpus.search("_ROOT_").count()
    for pattern in patterns:
        times = []
        for _ in range(6):
            began = time.perf_counter()
            count = corpus.search(pattern).count()
            times.append(time.perf_counter() - began)
        results.append([count, times[0], statistics.median(times[1:])])
    return results


def texts(folder):
    return (p.read_text("utf-8") for p in sorted(Path(folder).rglob("*")) if p.is_file())


def nltk(folder, pattern):
    from nltk import ParentedTree, tgrep

    compiled = tgrep.tgrep_compile(pattern)
    files = (
        ParentedTree.fromstring(f"(FILE {text})".replace("\\)", "\\ )")) for text in texts(folder)
    )
    return sum(len(nodes) for file in files for nodes in tgrep.tgrep_nodes(compiled, file))


def pytregex(folder, pattern):
    from pytregex.tregex import TregexPattern

    compiled = TregexPattern(pattern)
    return sum(len(set(map(id, compiled.findall(text)))) for text in texts(folder))


def udapi(file, head, relation, dependent):
    from udapi.core.document import Document

    return sum(
        any(child.deprel == relation and child.upos == dependent for child in node.children)
        for node in Document(file).nodes
        if node.upos == head
    )


def spacy(file, head, relation, dependent):
    """Each sentence is a Doc, made from just the columns that the pattern needs."""
    from spacy.matcher import DependencyMatcher
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

    vocab, count = Vocab(), 0
    below = {"LEFT_ID": "head", "REL_OP": ">", "RIGHT_ID": "dependent"}
    pattern = [
        {"RIGHT_ID": "head", "RIGHT_ATTRS": {"POS": head}},
        {**below, "RIGHT_ATTRS": {"DEP": relation, "POS": dependent}},
    ]
    matcher = DependencyMatcher(vocab)
    matcher.add("pattern", [pattern])
    for sentence in Path(file).read_text("utf-8").strip().split("\n\n"):
        rows = (line.split("\t") for line in sentence.split("\n"))
        _, words, _, tags, _, _, heads, deps, *_ = zip(
            *(row for row in rows if row[0].isdigit()), strict=True
        )
        places = [int(own) - 1 if own != "0" else place for place, own in enumerate(heads)]
        doc = Doc(vocab, list(words), pos=list(tags), heads=places, deps=list(deps))
        count += len({tokens[0] for _, tokens in matcher(doc)})
    return count


if __name__ == "__main__":
    tool = {own.__name__: own for own in (vpematch, nltk, pytregex, udapi, spacy)}[sys.argv[1]]
    print(json.dumps(tool(*sys.argv[2:])))
