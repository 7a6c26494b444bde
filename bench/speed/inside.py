"""Searches that are timed inside one Python process.

Usage: inside.py vpematch|nltk|pytregex FOLDER PATTERN...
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


if __name__ == "__main__":
    tool = {"vpematch": vpematch, "nltk": nltk, "pytregex": pytregex}[sys.argv[1]]
    print(json.dumps(tool(*sys.argv[2:])))
