"""The groups of rows for annotated input. Each is a function that yields its rows."""

import json
import re
import shutil
import statistics
import sys
from operator import attrgetter
from pathlib import Path

from bench.speed import tools
from bench.speed.report import Row

QUERY = "VP < MD"
MANY_MATCHES = "/^[A-Z]/ <: (__ !< __)"
INSIDE = Path(__file__).with_name("inside.py")
OUTPUTS = ("text", "jsonl", "csv", "brackets", "trees", "conllu", "iob", "html")
ARC = ("VERB", "obj", "NOUN")


def small(bench):
    """Start-up."""
    clean = Path(__file__).parents[2] / "tests/inputs/clean.mrg"
    bench.ours(clean, "-e", QUERY, repeat=1)
    ours = bench.ours(clean, "-e", QUERY, repeat=11)
    imports = bench.time([bench.options.python, "-c", "import numpy, lark"], 11)
    yield Row("three trees", ours.seconds, "`import numpy, lark`", imports.seconds)
    hundred = shutil.copy(bench.data / "wsj/trees/wsj_0115.mrg", bench.work)
    yield _count(bench, "100 words", hundred, hundred)


def cold(bench):
    """One query on 1.37M words, with and without the cache."""
    corpus, peers = bench.corpus(1), bench.corpus(1, True)
    command = [bench.command, corpus, "-e", QUERY, "--count", "--no-cache"]
    note = f"{bench.time(command, 1, memory_every=0.01).megabytes:.0f} MB"
    yield _count(bench, "1.37M words, no cache", corpus, peers, "--no-cache", note=note)
    whole = tools.joined(corpus, bench.work / "whole.mrg")
    yield _count(bench, "the same as one file", whole, peers, "--no-cache")
    filling = ["sh", "-c", 'VPEMATCH_CACHE=$(mktemp -d "$0/XXXXXX") exec "$@"', bench.work]
    ours = bench.time([*filling, bench.command, corpus, "-e", QUERY, "--count"])
    yield bench.against_tregex("1.37M words, filling the cache", ours, _one_query(bench))
    yield _count(bench, "1.37M words, cached", corpus, peers)


def peers(bench):
    """The same beside other tools. Parts: nltk, pytregex, tgrep2."""
    ours = bench.ours(bench.corpus(1), "-e", QUERY, "--count", "--no-cache")
    # We bring NLTK with us, but its tgrep also needs pyparsing.
    for module, name, needed in [("nltk", "nltk.tgrep", "pyparsing"), ("pytregex",) * 3]:
        if bench.wants(module) and (python := bench.python_with(needed)):
            command = [python, INSIDE, module, bench.corpus(1, True), QUERY]
            yield from _beside(bench, "1.37M words, no cache", ours, name, command)
    if bench.options.tgrep2 and bench.wants("tgrep2"):
        yield _tgrep2(bench)


def _beside(bench, work, ours, peer, command):
    with bench.attempt(peer):
        theirs = bench.time(command)
        bench.agree(peer, ours.output, theirs.output)
        yield Row(work, ours.seconds, peer, theirs.seconds)


def _tgrep2(bench):
    trees, index = bench.work / "tgrep2.mrg", bench.work / "tgrep2.t2c"
    text = tools.joined(bench.corpus(8, True), trees).read_bytes()
    trees.write_bytes(re.sub(rb"\(\s*\(", b"(TOP (", text))  # It refuses unlabelled nodes.
    bench.time([bench.options.tgrep2, "-K", "-p", trees, index], 1)
    theirs = bench.time([bench.options.tgrep2, "-a", "-c", index, QUERY])
    ours = bench.ours(bench.corpus(8), "-e", QUERY, "--count")
    bench.agree("TGrep2", ours.output, theirs.lines)
    return Row("11M words, cached", ours.seconds, "TGrep2", theirs.seconds)


def dependencies(bench):
    """A query on 1.02M words of CoNLL-U. Parts: udapi, spacy, semgrex, files, jsonl, cached."""
    file, folder = bench.work / "ewt.conllu", bench.work / "ewt"
    file.write_bytes(tools.joined(bench.data / "ewt-train/trees", file).read_bytes() * 5)
    query = ["-e", "%upos({}) -[{}]-> %upos({})".format(*ARC)]
    ours = bench.ours(file, *query, "--count", "--no-cache")
    work = "a dependency query, 1.02M words of CoNLL-U, no cache"
    commands = {
        name: [python, INSIDE, module, file, *ARC]
        for module, name in [("udapi", "udapi"), ("spacy", "spaCy's DependencyMatcher")]
        if bench.wants(module) and (python := bench.python_with(module))
    }
    if bench.options.tregex and bench.wants("semgrex"):
        pattern = "{{tag:{}}} >{} {{tag:{}}}".format(*ARC)
        with bench.attempt("Semgrex.java"):
            commands["Semgrex"] = [*bench.java("Semgrex"), file, pattern]
    for name, command in commands.items():
        yield from _beside(bench, work, ours, name, command)
    if bench.wants("files"):
        folder.mkdir()
        for number, text in enumerate(re.split(rb"(?m)^(?=# newdoc)", file.read_bytes())[1:]):
            (folder / f"{number:04}.conllu").write_bytes(text)
        apart = bench.ours(folder, *query, "--count", "--no-cache")
        bench.agree("CoNLL-U in small files", ours.output, apart.output)
        yield Row(work, ours.seconds, "ourselves, on a file for each document", apart.seconds)
    if bench.wants("jsonl"):
        listed = bench.ours(file, *query, "--to", "jsonl", "--no-cache")
        bench.agree("CoNLL-U to JSON", listed.lines, ours.output)
        yield Row("the same `--to jsonl`", listed.seconds)
    if bench.wants("cached"):
        bench.ours(file, *query, "--count", repeat=1)
        yield Row("the same, counted from the cache", bench.ours(file, *query, "--count").seconds)


def rules(bench):
    """A file of 200 rules."""
    patterns, file = tools.rules(), bench.work / "rules.vpm"
    file.write_text("".join(f"rule r{n}\n  match {p}\n" for n, p in enumerate(patterns)))
    ours = bench.ours(bench.corpus(1), "--patterns", file, "--count", "--no-cache")
    counts = [line.split()[1] for line in ours.output.splitlines()]
    _check_counts(bench, patterns[::11], counts[::11])
    work = f"{len(patterns)} rules, 1.37M words, no cache"
    yield bench.against_tregex(work, ours, _one_query(bench), "Tregex on one query")


def packs(bench):
    """The packs on 1.37M words of trees. Parts: vpe, vpc, fit."""
    for pack in filter(bench.wants, ("vpe", "vpc")):
        with bench.attempt(pack):
            # A pack's very first run compiles it.
            bench.ours(bench.data / "masc-test/trees", "--patterns", pack, "--count", repeat=1)
            command = bench.corpus(1), "--patterns", pack, "--to", "jsonl", "--no-cache"
            ours, theirs = _in_turns_with_tregex(bench, command)
            work = f"the {pack} pack, 1.37M words, no cache"
            yield bench.against_tregex(work, ours, theirs, "Tregex on one query")
    if bench.wants("fit"):
        masc = bench.data / "masc-train"
        gold = ["--gold", masc / "vpe.tsv", "-o", bench.work / "fitted.model"]
        ours = bench.ours("fit", masc / "trees", "--patterns", "vpe", *gold, repeat=1)
        yield Row("`fit` of vpe, 352k words", ours.seconds)


def readers(bench):
    """Reading each format. Parts: conllu, iob, tagged, tokens, text."""
    iob, tagged = bench.data / "conll2000/train.txt", bench.work / "tagged.txt"
    tagged.write_text(re.sub(r"(\S+) (\S+) \S+\n", r"\1/\2 ", iob.read_text()))
    inputs = {
        "conllu": [bench.data / "ewt-train/trees"],
        "iob": [iob],
        "tagged": [tagged],
        "tokens": sorted((bench.data / "wsj/tokens").iterdir())[:100],
        "text": sorted((bench.data / "wsj/raw").iterdir())[:100],
    }
    for name in filter(bench.wants, inputs):
        search = [*inputs[name], "--from", name, "-e", "__ !< __", "--count"]
        with bench.attempt(name):
            words = int(bench.ours(*search, repeat=1).output)
            cold = bench.ours(*search, "--no-cache")
            note = f"{bench.ours(*search).seconds:.2f} s cached"
            yield Row(f"reading `{name}`, {words / 1000:.0f}k words", cold.seconds, note=note)


def outputs(bench):
    """Writing 1.2M matches. Parts: text, jsonl, csv, brackets, trees, conllu, iob, html."""
    search = [bench.corpus(1), "-e", MANY_MATCHES]
    matches = int(bench.ours(*search, "--count", repeat=1).output)
    theirs = bench.tregex(MANY_MATCHES, bench.corpus(1, True), 1, counting=False)
    if theirs:
        bench.agree(MANY_MATCHES, matches, theirs.lines)
    for name in filter(bench.wants, OUTPUTS):
        with bench.attempt(name):
            ours = bench.ours(*search, "--to", name, repeat=1)
            work = f"{matches / 1e6:.1f}M matches `--to {name}`, cached"
            yield bench.against_tregex(work, ours, theirs if name == "brackets" else None)


def queries(bench):
    """Those of queries.tsv, on 11M words. A part is a query's name, with `_` for a space."""
    chosen = [query for query in tools.queries() if bench.wants(query[0].replace(" ", "_"))]
    corpus, (names, patterns, translations) = bench.corpus(8), zip(*chosen, strict=True)
    bench.ours(corpus, "-e", QUERY, "--count", repeat=1)
    commands = [bench.ours(corpus, "-e", pattern, "--count", repeat=3) for pattern in patterns]
    # A query that takes new memory may wait as long again for the system to supply it.
    inside = [bench.options.python, INSIDE, "vpematch", corpus, *patterns]
    runs = [json.loads(bench.time(inside, 1).output) for _ in range(bench.options.repeat)]
    by_query = (
        map(statistics.median_low, zip(*own, strict=True)) for own in zip(*runs, strict=True)
    )
    counts, api, again = zip(*by_query, strict=True)
    for name, command, count, seconds in zip(names, commands, counts, api, strict=True):
        bench.agree(f"{name}, in Python", command.output, count)
        print(f"{name:20} {count:9} {command.seconds:.3f} {seconds:.3f}", file=sys.stderr)
    _check_counts(bench, translations, counts, copies=8)
    whole = [command.seconds for command in commands]
    bench.plotted = names, {"Python API": api, "command, cached": whole}

    def row(work, seconds, pattern, note):
        theirs = bench.tregex(pattern, bench.corpus(8, True), 1)
        return Row(work, seconds, "Tregex", theirs and theirs.seconds, note)

    def median(work, times):
        """Tregex spends its time on reading, and no query takes it much less than this one."""
        work = f"{work}: median of {len(names)} queries"
        return row(work, statistics.median(times), QUERY, f"Tregex on `{QUERY}`")

    for work, times in [("11M words, cached", whole), ("11M words, in a running Python", api)]:
        yield median(work, times)
        place = times.index(max(times))
        yield row(f"{work}: the slowest of them", times[place], translations[place], names[place])
    yield median("the same, asked again", again)


def scale(bench):
    """11M and 110M words, in small files and in large ones. Parts: 11M, 110M."""
    search = ["-e", QUERY, "--count", "--no-cache"]
    whole = tools.joined(bench.corpus(8), bench.work / "whole-8.mrg")
    theirs, times = bench.tregex(QUERY, bench.corpus(8, True), 1), []
    for shape, path in [("small files", bench.corpus(8)), ("files of 11M words", whole)]:
        once = bench.ours(path, *search)
        times.append(once.seconds)
        if theirs:
            bench.agree(f"11M words in {shape}", once.output, theirs.output)
        yield bench.against_tregex(f"11M words in {shape}, no cache", once, theirs)
        if bench.wants("110M"):
            with bench.attempt(work := f"110M words in {shape}, no cache"):
                tenfold = bench.time([bench.command, *[path] * 10, *search], 1, memory_every=0.25)
                bench.agree(work, tenfold.output, 10 * int(once.output))
                note = f"{tenfold.megabytes:.0f} MB"
                yield Row(work, tenfold.seconds, "11 × the row above", 11 * once.seconds, note)
    yield Row("11M words in one file, no cache", times[1], "in small files", times[0])


def _count(bench, work, corpus, peers_corpus, *flags, note=""):
    arguments = [corpus, "-e", QUERY, "--count", *flags]
    bench.ours(*arguments, repeat=1)
    ours, theirs = bench.ours(*arguments), bench.tregex(QUERY, peers_corpus)
    if theirs:
        bench.agree(work, ours.output, theirs.output)
    return bench.against_tregex(work, ours, theirs, note)


def _in_turns_with_tregex(bench, command):
    """Each one's median run. The two are close, and a machine's speed drifts by more than that."""
    peers = bench.corpus(1, True)
    turns = [
        (bench.ours(*command, repeat=1), bench.tregex_again(QUERY, peers, 1))
        for _ in range(2 * bench.options.repeat - 1)
    ]
    return (
        own[0] and sorted(own, key=attrgetter("seconds"))[len(own) // 2]
        for own in zip(*turns, strict=True)
    )


def _one_query(bench):
    return bench.tregex(QUERY, bench.corpus(1, True))


def _check_counts(bench, patterns, counts, copies=1):
    """Against Tregex's, for which one copy of the corpus is read once."""
    if bench.options.tregex:
        with bench.attempt("Tregex's counts"):
            theirs = bench.time([*bench.java("Counts"), bench.corpus(1, True), *patterns], 1)
            for pattern, ours, count in zip(patterns, counts, theirs.output.split(), strict=True):
                bench.agree(pattern, ours, copies * int(count))
