"""Time vpematch against its peers, and check that their counts agree. See docs/speed.md.

python -m bench.speed DATA
"""

import argparse
import json
import os
import re
import shutil
import statistics
import sys
import tempfile
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path

from bench.speed import tools
from bench.speed.report import Row, write_plot, write_table

QUERY = "VP < MD"
MANY_MATCHES = "/^[A-Z]/ <: (__ !< __)"
INSIDE = Path(__file__).with_name("inside.py")
OUTPUTS = ("text", "jsonl", "csv", "brackets", "trees", "conllu", "iob", "html")
ARC = ("VERB", "obj", "NOUN")
SECTIONS = (
    *("small", "cold", "peers", "dependencies", "rules", "packs"),
    *("readers", "outputs", "queries", "scale"),
)


class Bench:
    """Each section is a method that yields rows of the table."""

    def __init__(self, options, work):
        self.options, self.data, self.work = options, options.data, work
        self.command = Path(options.python).with_name("vpematch")
        self.failures, self.series = [], {}
        self.corpus, self.tregex = cache(self._corpus), cache(self._tregex)

    def _corpus(self, copies, for_peers=False):
        folder = self.work / f"{'peers' if for_peers else 'ours'}-{copies}"
        tools.copy_treebanks(self.data, folder, copies, for_peers)
        os.sync()
        return folder

    def time(self, command, repeat=None, **more):
        return tools.timed(command, repeat or self.options.repeat, self.options.clock, **more)

    def ours(self, *arguments, repeat=None):
        return self.time([self.command, *arguments], repeat)

    def _tregex(self, pattern, corpus, repeat=None, counting=True):
        if not self.options.tregex:
            return None
        main = "edu.stanford.nlp.trees.tregex.TregexPattern"
        flags = ["-o", "-C" if counting else "-s", "-encoding", "UTF-8"]
        return self.time(
            ["java", "-cp", self.options.tregex, main, *flags, pattern, corpus], repeat
        )

    def agree(self, what, ours, theirs):
        if int(ours) != int(theirs):
            self.failures.append(f"counts disagree: {what}: {int(ours)} here, {int(theirs)} there")

    def against_tregex(self, work, ours, theirs, note=""):
        return Row(work, ours.seconds, "Tregex", theirs and theirs.seconds, note)

    def count(self, work, corpus, peers_corpus, *flags, note=""):
        arguments = [corpus, "-e", QUERY, "--count", *flags]
        self.ours(*arguments, repeat=1)
        ours, theirs = self.ours(*arguments), self.tregex(QUERY, peers_corpus)
        if theirs:
            self.agree(work, ours.output, theirs.output)
        return self.against_tregex(work, ours, theirs, note)

    @cached_property
    def one_query(self):
        return self.tregex(QUERY, self.corpus(1, True))

    def small(self):
        clean = Path(__file__).parents[2] / "tests/inputs/clean.mrg"
        self.ours(clean, "-e", QUERY, repeat=1)
        ours = self.ours(clean, "-e", QUERY, repeat=11)
        imports = self.time([self.options.python, "-c", "import numpy, lark"], 11)
        yield Row("three trees", ours.seconds, "`import numpy, lark`", imports.seconds)
        hundred = shutil.copy(self.data / "wsj/trees/wsj_0115.mrg", self.work)
        yield self.count("100 words", hundred, hundred)

    def cold(self):
        corpus, peers = self.corpus(1), self.corpus(1, True)
        peak = tools.peak_megabytes([self.command, corpus, "-e", QUERY, "--count", "--no-cache"])
        note = f"{peak:.0f} MB"
        yield self.count("1.37M words, no cache", corpus, peers, "--no-cache", note=note)
        whole = tools.joined(corpus, self.work / "whole.mrg")
        yield self.count("the same as one file", whole, peers, "--no-cache")
        filling = ["sh", "-c", 'VPEMATCH_CACHE=$(mktemp -d "$0/XXXXXX") exec "$@"', self.work]
        ours = self.time([*filling, self.command, corpus, "-e", QUERY, "--count"])
        yield self.against_tregex("1.37M words, filling the cache", ours, self.one_query)
        yield self.count("1.37M words, cached", corpus, peers)

    def peers(self):
        ours = self.ours(self.corpus(1), "-e", QUERY, "--count", "--no-cache")
        for module, name in [("nltk", "nltk.tgrep"), ("pytregex", "pytregex")]:
            if find_spec(module):
                theirs = self.time([sys.executable, INSIDE, module, self.corpus(1, True), QUERY], 1)
                self.agree(name, ours.output, theirs.output)
                yield Row("1.37M words, no cache", ours.seconds, name, theirs.seconds)
        if self.options.tgrep2:
            yield self._tgrep2()

    def _tgrep2(self):
        trees, index = self.work / "tgrep2.mrg", self.work / "tgrep2.t2c"
        text = tools.joined(self.corpus(8, True), trees).read_bytes()
        trees.write_bytes(re.sub(rb"\(\s*\(", b"(TOP (", text))  # It refuses unlabelled nodes.
        self.time([self.options.tgrep2, "-K", "-p", trees, index], 1)
        theirs = self.time([self.options.tgrep2, "-a", "-c", index, QUERY])
        ours = self.ours(self.corpus(8), "-e", QUERY, "--count")
        self.agree("TGrep2", ours.output, theirs.lines)
        return Row("11M words, cached", ours.seconds, "TGrep2", theirs.seconds)

    def dependencies(self):
        file, text = self.work / "ewt.conllu", tools.files_in(self.data / "ewt-train/trees")
        file.write_bytes(b"".join(path.read_bytes() for path in text) * 5)
        search = [file, "-e", "%upos({}) -[{}]-> %upos({})".format(*ARC), "--count"]
        ours = self.ours(*search, "--no-cache")
        work = "a dependency query, 1.02M words of CoNLL-U, no cache"
        commands = {
            name: [sys.executable, INSIDE, module, file, *ARC]
            for module, name in [("udapi", "udapi"), ("spacy", "spaCy's DependencyMatcher")]
            if find_spec(module)
        }
        if jar := self.options.tregex:
            self.time(["javac", "-cp", jar, "-d", self.work, INSIDE.with_name("Semgrex.java")], 1)
            java = ["java", "-cp", f"{jar}{os.pathsep}{self.work}", "Semgrex"]
            commands["Semgrex"] = [*java, file, "{{tag:{}}} >{} {{tag:{}}}".format(*ARC)]
        for name, command in commands.items():
            theirs = self.time(command, 1)
            self.agree(name, ours.output, theirs.output)
            yield Row(work, ours.seconds, name, theirs.seconds)
        self.ours(*search, repeat=1)
        yield Row("the same, cached", self.ours(*search).seconds)

    def rules(self):
        patterns, file = tools.rules(), self.work / "rules.vpm"
        file.write_text("".join(f"rule r{n}\n  match {p}\n" for n, p in enumerate(patterns)))
        ours = self.ours(self.corpus(1), "--patterns", file, "--count", "--no-cache")
        for pattern, line in list(zip(patterns, ours.output.splitlines(), strict=True))[::33]:
            if theirs := self.tregex(pattern, self.corpus(1, True), 1):
                self.agree(pattern, line.split()[1], theirs.output)
        work = f"{len(patterns)} rules, 1.37M words, no cache"
        yield self.against_tregex(work, ours, self.one_query, "Tregex on one query")

    def packs(self):
        for pack in ("vpe", "vpc"):
            ours = self.ours(self.corpus(1), "--patterns", pack, "--to", "jsonl", "--no-cache")
            work = f"the {pack} pack, 1.37M words, no cache"
            yield self.against_tregex(work, ours, self.one_query, "Tregex on one query")
        masc = self.data / "masc-train"
        gold = ["--gold", masc / "vpe.tsv", "-o", self.work / "fitted.model"]
        ours = self.ours("fit", masc / "trees", "--patterns", "vpe", *gold, repeat=1)
        yield Row("`fit` of vpe, 352k words", ours.seconds)

    def readers(self):
        iob, tagged = self.data / "conll2000/train.txt", self.work / "tagged.txt"
        tagged.write_text(re.sub(r"(\S+) (\S+) \S+\n", r"\1/\2 ", iob.read_text()))
        inputs = {
            "conllu": [self.data / "ewt-train/trees"],
            "iob": [iob],
            "tagged": [tagged],
            "tokens": sorted((self.data / "wsj/tokens").iterdir())[:100],
            "text": sorted((self.data / "wsj/raw").iterdir())[:100],
        }
        for name, paths in inputs.items():
            search = [*paths, "--from", name, "-e", "__ !< __", "--count"]
            try:
                words = int(self.ours(*search, repeat=1).output)
            except RuntimeError as error:
                print(f"left out: {error}", file=sys.stderr)  # The parser is an extra.
                continue
            cold = self.ours(*search, "--no-cache", repeat=1 if len(paths) > 1 else None)
            note = f"{self.ours(*search).seconds:.2f} s cached"
            yield Row(f"reading `{name}`, {words / 1000:.0f}k words", cold.seconds, note=note)

    def outputs(self):
        search = [self.corpus(1), "-e", MANY_MATCHES]
        matches = int(self.ours(*search, "--count", repeat=1).output)
        theirs = self.tregex(MANY_MATCHES, self.corpus(1, True), 1, counting=False)
        if theirs:
            self.agree(MANY_MATCHES, matches, theirs.lines)
        for name in OUTPUTS:
            ours = self.ours(*search, "--to", name, repeat=1)
            work = f"{matches / 1e6:.1f}M matches `--to {name}`, cached"
            yield self.against_tregex(work, ours, theirs if name == "brackets" else None)

    def queries(self):
        corpus, (names, patterns, translations) = self.corpus(8), zip(*tools.queries(), strict=True)
        self.ours(corpus, "-e", QUERY, "--count", repeat=1)
        commands = [self.ours(corpus, "-e", pattern, "--count") for pattern in patterns]
        inside = self.time([self.options.python, INSIDE, "vpematch", corpus, *patterns], 1)
        counts, api, again = zip(*json.loads(inside.output), strict=True)
        theirs = [self.tregex(pattern, self.corpus(8, True), 1) for pattern in translations]
        for name, command, count, seconds, peer in zip(
            names, commands, counts, api, theirs, strict=True
        ):
            self.agree(f"{name}, in Python", command.output, count)
            if peer:
                self.agree(name, count, peer.output)
            times = f"{command.seconds:.3f} {seconds:.3f} {peer.seconds if peer else 0:.1f}"
            print(f"{name:20} {count:9} {times}", file=sys.stderr)
        self.series = {"Python API": api, "command, cached": [one.seconds for one in commands]}
        peer_times = [peer.seconds for peer in theirs if peer]
        if peer_times:
            self.series["Tregex"] = peer_times
        yield from _summary("11M words, cached", names, self.series["command, cached"], peer_times)
        yield from _summary("11M words, in a running Python", names, api, peer_times)
        yield _summary("the same, asked again", names, again, peer_times)[0]

    def scale(self):
        search = ["-e", QUERY, "--count", "--no-cache"]
        whole = tools.joined(self.corpus(8), self.work / "whole-8.mrg")
        peer = self.tregex(QUERY, self.corpus(8, True), 1)
        for shape, path in [("small files", self.corpus(8)), ("files of 11M words", whole)]:
            once, tenfold = self.ours(path, *search), self.ours(*[path] * 10, *search, repeat=1)
            self.agree(f"110M words in {shape}", tenfold.output, 10 * int(once.output))
            peak = tools.peak_megabytes([self.command, *[path] * 10, *search])
            yield self.against_tregex(f"11M words in {shape}, no cache", once, peer)
            work = f"110M words in {shape}, no cache"
            yield Row(
                work, tenfold.seconds, "11 × the row above", 11 * once.seconds, f"{peak:.0f} MB"
            )


def _summary(work, names, ours, theirs):
    median = Row(f"{work}: median of {len(names)} queries", statistics.median(ours), "Tregex")
    if not theirs:
        return [median]
    ratios = [peer / own for peer, own in zip(theirs, ours, strict=True)]
    median.peer_seconds, median.ratio = statistics.median(theirs), statistics.median(ratios)
    worst = ratios.index(min(ratios))
    work = f"{work}: the worst of them"
    return [median, Row(work, ours[worst], "Tregex", theirs[worst], names[worst])]


def _arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the folder of corpora")
    add("--tregex", metavar="JAR")
    add("--tgrep2", metavar="PROGRAM")
    add("--python", default=sys.executable, help="of an environment with vpematch as users have it")
    add("--only", nargs="+", choices=SECTIONS, default=SECTIONS, help="queries and scale are large")
    add("--repeat", type=int, default=5, help="runs behind each median; long jobs run once")
    add("--clock", choices=("wall", "cpu"), default="wall", help="cpu suits a busy machine")
    add("--write", metavar="HARDWARE", help="put the table and plot in docs/, with this caption")
    return parser.parse_args()


def main():
    options, rows = _arguments(), []
    with tempfile.TemporaryDirectory() as work:
        os.environ["VPEMATCH_CACHE"] = str(Path(work, "cache"))
        bench = Bench(options, Path(work))
        for section in options.only:
            try:
                for row in getattr(bench, section)():
                    print(row, flush=True)
                    rows.append(row)
            except RuntimeError as error:
                bench.failures.append(f"{section}: {error}")
    if options.write:
        names = [name for name, _, _ in tools.queries()]
        write_table(rows, options.write, has_plot=bool(bench.series))
        if bench.series:
            write_plot(names, bench.series)
    if bench.failures:
        sys.exit("\n".join(bench.failures))


if __name__ == "__main__":
    main()
