"""Work on raw text that is done inside one Python process, on one core.

Usage: inside_texts.py stock|ours PROSE PARSES
       inside_texts.py calls SENTENCES wall|cpu WAY...
"""

import json
import os
import sys
import time
from bisect import bisect_right
from collections import defaultdict
from itertools import accumulate
from pathlib import Path

PACKS = ("vpe", "vpc")
PASSES = 2
WARMING = 50
TURN = 100


def _stock_pipeline():
    import spacy

    return spacy.load("en_core_web_sm", exclude=["ner"])


def _paragraphs(file):
    return Path(file).read_text("utf-8").split("\n\n")


def stock(file, output):
    """Writes each paragraph's words, tags, lemmas and arcs, and gives the time that that took."""
    parses, writing = [], 0
    for doc in _stock_pipeline().pipe(_paragraphs(file)):
        began = time.process_time()
        rows = doc.to_array(["ORTH", "TAG", "LEMMA", "DEP", "HEAD"])
        columns = [list(map(doc.vocab.strings.__getitem__, own)) for own in rows[:, :-1].T.tolist()]
        parses.append(json.dumps([*columns, rows[:, -1].view("int64").tolist()]))
        writing += time.process_time() - began
    Path(output).write_text(f"[{','.join(parses)}]")
    return writing


def ours(file, output):
    import vpematch

    values = ("label", "tag", "lemma", "dep", "governor.token - token")
    fields = {f"value_{number}": value for number, value in enumerate(values)}
    words = vpematch.Corpus(file, cache=False).search("__ !< __")
    table = words.emit(*map(" = ".join, fields.items())).table("start_char", *fields)
    ends = list(accumulate(len(paragraph) + 2 for paragraph in _paragraphs(file)))
    rows = [[] for _ in ends]
    for start, *row, distance in zip(*table.values(), strict=True):
        rows[bisect_right(ends, start)].append([*row, distance or 0])
    Path(output).write_text(json.dumps([list(zip(*own, strict=True)) for own in rows]))


def calls(file, clock, *ways):
    """Nothing is timed before it has run once, as the first call loads and compiles."""
    import vpematch

    texts, nlp = json.loads(Path(file).read_bytes()), _stock_pipeline()
    now = time.perf_counter if clock == "wall" else time.process_time
    seconds, found = {}, defaultdict(dict)

    def timed(name, work, items):
        list(work(items[:WARMING]))
        for _ in range(PASSES):
            began, results = now(), list(work(items))
            seconds[name] = min(now() - began, seconds.get(name, float("inf")))
        return results

    def places(matches):
        return [(match.start_char, match.end_char) for match in matches]

    docs, singly = timed("spacy", nlp.pipe, texts), {"spacy": (nlp, texts)}
    for pack in map(vpematch.load, PACKS):
        found[pack.name]["corpus"] = [places(own) for own in _by_file(pack, docs)]
        singly[pack.name] = (lambda doc, pack=pack: places(pack(doc)), docs)
        if "pipe" in ways:
            found[pack.name]["pipe"] = timed(
                f"pipe {pack.name}", lambda some, pack=pack: map(places, pack.pipe(some)), docs
            )
    if "single" in ways:
        spent, results = _in_turns(singly, len(texts), now)
        seconds |= {f"single {name}": own for name, own in spent.items()}
        for name in PACKS:
            found[name]["single"] = results[name]
    if "component" in ways:
        component = nlp.add_pipe("vpematch", config={"packs": list(PACKS)})
        timed("component", lambda some: component.pipe(some, batch_size=nlp.batch_size), docs)
        for name in PACKS:
            found[name]["component"] = [places(doc.spans[name]) for doc in docs]
    disagreeing = [
        f"{way} {name}" for name, own in found.items() for way in own if own[way] != own["corpus"]
    ]
    return {"seconds": seconds, "disagreeing": disagreeing}


def _in_turns(works, count, now):
    """The seconds and results of each function on its items.

    They take turns, as a machine's speed can change between one whole pass and the next.
    """
    seconds, results = defaultdict(float), defaultdict(list)
    for work, items in works.values():
        list(map(work, items[:WARMING]))
    for start in range(0, count, TURN):
        for name, (work, items) in works.items():
            began = now()
            results[name] += map(work, items[start : start + TURN])
            seconds[name] += now() - began
    return seconds, results


def _by_file(pack, docs):
    """The matches in each Doc, from one search of them all."""
    import vpematch

    corpus, matches = vpematch.Corpus(docs), defaultdict(list)
    for match in pack(corpus):
        matches[match.file].append(match)
    return [matches[file] for file in dict.fromkeys(file for file, _, _ in corpus.sentences())]


if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    work = {own.__name__: own for own in (stock, ours, calls)}[sys.argv[1]]
    print(json.dumps(work(*sys.argv[2:])))
