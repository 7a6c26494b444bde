"""The groups of rows for raw text, which are timed on one core."""

import csv
import json
import re
import statistics
from itertools import accumulate, cycle, islice, takewhile
from pathlib import Path

from bench.speed import tools
from bench.speed.report import Row

INSIDE = Path(__file__).with_name("inside_texts.py")
PACKS = ("vpe", "vpc")
BOTH_PACKS = [*(f"--patterns={pack}" for pack in PACKS), "--to=jsonl", "--jobs=1", "--no-cache"]
WORDS = 125_000
LONGEST_RECORD = 10
SENTENCES_A_PARAGRAPH = 5
MOST_DIFFERING = 0.002
"""The share of paragraphs whose parses rounding may change."""
INFORMAL = (
    r"[^ -~]|[*_~^\]]|[:;=]['-]?[()/DdPp]|<3|[A-Z]{2}|\b[A-Z]\W+[A-Z]\b|\bI\.|(?i:(?<![\w'])(?:"
    r"(?:ai|are|ca|did|do|does|ha[dsv]e?|is|was|were|wo|\w+ld)nt|(?:i|you|they|\w+ld)(?:m|[rv]e|ll)"
    r"|(?:s?he|that|there|what|who)s|[ms]|nt|[rv]e|ll|lo+l\w*|lmf?ao|(?:h[ae]){2,}|btw|omg|imh?o)\b)"
)
"""Where vpematch may show spaCy a tidier text than was written, and so get another parse."""


def text(bench):
    """Both packs on 125,000 words of raw text, against spaCy's parse alone."""
    words, sentences = WORDS // bench.options.shrink, _sentences(bench, "ewt-train")
    sizes = accumulate(len(sentence.split()) for sentence in sentences)
    count = len(list(takewhile(lambda size: size < words, sizes))) + 1
    file = _paragraphs(sentences[:count], bench.work / "prose.txt")
    _start_up(bench)
    ours, theirs, note = [], [], ""
    for _ in range(min(bench.options.repeat, 3)):
        ours.append(bench.ours(file, *BOTH_PACKS, repeat=1).seconds)
        stock, writing = _inside(bench, "stock", file, bench.work / "stock.json")
        theirs.append(stock.seconds - writing)
    with bench.attempt("the comparison of parses"):
        note = _compared_with_stock(bench, file)
    work = f"both packs on {words:,} words of raw text, one core, no cache"
    yield Row(work, statistics.median(ours), "spaCy's parse alone", statistics.median(theirs), note)


def _compared_with_stock(bench, file):
    _inside(bench, "ours", file, bench.work / "ours.json")
    parses = (json.loads((bench.work / f"{own}.json").read_bytes()) for own in ("ours", "stock"))
    paragraphs = zip(file.read_text("utf-8").split("\n\n"), *parses, strict=True)
    are_same = [own == stock for one, own, stock in paragraphs if not re.search(INFORMAL, one)]
    note = f"same parse in {sum(are_same):,} of the {len(are_same):,} paragraphs compared"
    if are_same.count(False) > MOST_DIFFERING * len(are_same):
        bench.fail(f"raw text: {note}")
    return note


def records(bench):
    """Both packs on short rows of a CSV file, against the same words in paragraphs."""
    short = [own for own in _sentences(bench, "ewt-train") if len(own.split()) <= LONGEST_RECORD]
    texts = list(islice(cycle(short), bench.options.records // bench.options.shrink))
    start_up = _start_up(bench)
    files = (_table(own, bench.work) for own in (texts[: len(texts) // 5], texts))
    fifth, whole = (bench.ours(file, *BOTH_PACKS, repeat=1).seconds for file in files)
    prose = bench.ours(_paragraphs(texts, bench.work / "records.txt"), *BOTH_PACKS, repeat=1)
    words = sum(len(own.split()) for own in texts) / len(texts)
    work = f"both packs on {len(texts):,} records of {words:.1f} words, one core, no cache"
    yield Row(work, whole, "the same in paragraphs", prose.seconds)
    yield Row("the same, less start-up", whole - start_up, "5 × a fifth", 5 * (fifth - start_up))


def calls(bench):
    """Loaded packs on ewt-test's sentences, beside spaCy. Parts: single, pipe, component."""
    sentences = _sentences(bench, "ewt-test")[:: bench.options.shrink]
    file, ways = bench.work / "sentences.json", ("single", "pipe", "component")
    file.write_text(json.dumps(sentences))
    _, found = _inside(bench, "calls", file, bench.options.clock, *filter(bench.wants, ways))
    seconds, many = found["seconds"], f"{len(sentences):,}"
    for way in found["disagreeing"]:
        bench.fail(f"calls: {way} finds other matches")
    for pack in PACKS if bench.wants("single") else ():
        own, spacy = (seconds[name] / len(sentences) for name in (f"single {pack}", "single spacy"))
        yield Row(f"`{pack}(doc)`, mean over {many} sentences", own, "spaCy's parse of it", spacy)
    works = {
        **{f"pipe {pack}": f"spaCy and then `{pack}.pipe`" for pack in PACKS},
        "component": "spaCy with both packs as its component",
    }
    for name in filter(seconds.__contains__, works):
        work, whole = f"{works[name]}, {many} sentences", seconds["spacy"] + seconds[name]
        note = f"{seconds[name] / seconds['spacy']:.0%} on top"
        yield Row(work, whole, "spaCy alone", seconds["spacy"], note)


def _start_up(bench):
    """The time for one sentence. The very first run of a pack, which compiles it, is not timed."""
    file = _table(["Ann gave up, and Bo did too."], bench.work)
    return [bench.ours(file, *BOTH_PACKS, repeat=1).seconds for _ in range(2)][-1]


def _sentences(bench, name):
    files = tools.files_in(bench.data / name / "trees")
    found = (re.findall(r"(?m)^# text = (.*)", file.read_text("utf-8")) for file in files)
    return [" ".join(sentence.split()) for sentences in found for sentence in sentences]


def _paragraphs(sentences, file):
    starts = range(0, len(sentences), SENTENCES_A_PARAGRAPH)
    paragraphs = (" ".join(sentences[start : start + SENTENCES_A_PARAGRAPH]) for start in starts)
    file.write_text("\n\n".join(paragraphs), "utf-8")
    return file


def _table(texts, folder):
    file = folder / f"{len(texts)}.csv"
    with file.open("w", encoding="utf-8", newline="") as table:
        rows = ((f"r{number}", number % 7, text) for number, text in enumerate(texts))
        csv.writer(table).writerows([("id", "group", "text"), *rows])
    return file


def _inside(bench, *arguments):
    timing = bench.time([bench.options.python, INSIDE, *arguments], 1)
    return timing, json.loads(timing.output)
