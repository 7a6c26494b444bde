"""Time each feature by the command, in Python and in the workbench, on three sizes of input.

python -m bench.speed.features DATA
"""

import argparse
import os
import shlex
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import psutil

import vpematch
from bench.speed import feature_inputs as inputs
from bench.speed.feature_inputs import PROSE, Input, many, one
from bench.speed.measuring import Bench
from bench.speed.report import rewrite_part
from bench.speed.workbench import Workbench


class Feature(NamedTuple):
    """Each way gives a number of matches, a text, or a table whose rows are counted."""

    title: str
    command: str
    call: Callable
    """Takes a `Corpus` that has not been read yet."""
    request: tuple | None = None
    """The workbench's action, and its fields."""
    reads: bool = False
    """Whether the workbench's start is part of the work."""


def search(title, pattern, reads=False):
    page = "page", {"ask": {"text": pattern}}
    command = f"corpus -e '{pattern}' --count"
    return Feature(title, command, lambda corpus: corpus.search(pattern).count(), page, reads)


def reading(title, pattern="MD"):
    return search(title, pattern, reads=True)


def study(title, options, call, action=None, ask=(), **fields):
    request = action and (action, {"ask": {"text": OBJECTS, **dict(ask)}, **fields})
    command = f"corpus -e '{OBJECTS}' {options}"
    return Feature(title, command, lambda corpus: call(corpus.search(OBJECTS)), request)


def pack(title, name, to):
    text = vpematch.load(name).path.read_text("utf-8")
    export = "export", {"ask": {"pack": name, "text": text}, "to": to}
    command = f"corpus --patterns {name} --to {to}"
    return Feature(title, command, lambda corpus: corpus.run(name).render(to), export)


def rewriting(title, option, file):
    command = f"rewrite corpus {option} {file}"
    return Feature(title, command, lambda corpus: corpus.rewrite(file).render())


def induce(corpus):
    return vpematch.induce(corpus.labelled("gold.tsv"), pack="passive.vpm").text


def texts():
    return Path("corpus/a.txt").read_text("utf-8").splitlines()


OBJECTS, ARC = "/^IP/ < (/^NP-OB/=object $ /^VB/=verb)", "%upos(VERB) -[obj]-> %upos(NOUN)"
PASSIVE = "VBN > (VP $-- (/^VB|AUX/ < was|were|is|are|been))"
FILES = {
    "objects.ts": "/^NP-OB1/=np\n\nrelabel np NP-ACC\n\n/^CODE/=code\n\nprune code\n",
    "objects.vpm": 'rule r\n  match __ -[obj]-> __=object\n  edit set object.deprel = "comp"\n',
    "passive.vpm": "rule participle\n  match VBN\ncandidates participle\n",
}
# fmt: off
GROUPS = {
    "psd": (Input(inputs.icelandic, one("a.psd")), [
        reading("reading `.psd`"),
        study("`--emit`, `--where`, `--columns`",
              "--emit 'size = object.width' --where 'size > 1' --columns verb.word,size --to csv",
              lambda found: found.emit("size = object.width").where("size > 1")
              .columns("verb.word", "size").render("csv")),
        study("`--to tsv`", "--to tsv", lambda found: found.render("tsv"), "export", to="tsv"),
        study("`--to source`", "--to source", lambda found: found.render("source")),
        study("`--random 5`", "--random 5", lambda found: found.random(5).render(),
              "page", {"sample": 5}),
        rewriting("`rewrite --script`", "--script", "objects.ts"),
    ]),
    "files": (Input(inputs.icelandic, many(".psd"), options={"meta": "years.csv"}), [
        reading("`.psd` in tiny files, with `--meta`"),
        study("the same `--per file`", "--per file", lambda found: found.per("file"),
              "rates", per="file"),
        study("the same `--per meta.year`", "--per meta.year",
              lambda found: found.per("meta.year"), "rates", per="meta.year"),
    ]),
    "conllu": (Input(inputs.french, one("a.conllu")), [
        reading("reading CoNLL-U, for one arc", ARC),
        search("a chain of arcs", "%upos(VERB) -[]->+ (%upos(NOUN) -[nmod]-> __)"),
        search("`%feat`", "%feat(Gender=Fem) -[det]-> %feat(Number=Plur)"),
        rewriting("`rewrite` of CoNLL-U", "--patterns", "objects.vpm"),
    ]),
    "conllu-files": (Input(inputs.french, many(".conllu")), [
        reading("CoNLL-U in tiny files", ARC)]),
    "utf-16": (Input(inputs.english, one("a.mrg.gz"), options={"encoding": "utf-16"}), [
        reading("brackets in UTF-16, compressed"),
        pack("the vpe pack's fields", "vpe", "jsonl"),
        pack("the vpc pack's fields", "vpc", "jsonl"),
    ]),
    "tagged": (Input(inputs.tagged, many(".pos")), [reading("tagged text in tiny files")]),
    "columns": (Input(inputs.columns, one("a.vrt")), [reading("words and tags in columns")]),
    "reparse": (Input(inputs.english, one("a.mrg"), PROSE, {"reparse": True}), [
        reading("`--reparse`")]),
    "tokens": (Input(inputs.tokens, many(".tok"), PROSE), [reading("tokens in tiny files")]),
    "text": (Input(inputs.prose, many(".txt"), PROSE), [reading("raw text in tiny files")]),
    "lines": (Input(inputs.prose, one("a.txt"), PROSE, {"format": "lines"}), [
        reading("`--from lines`"),
        Feature("`Corpus.from_texts`", "corpus -e MD --count",
                lambda _: vpematch.Corpus.from_texts(texts(), cache=False).search("MD").count()),
        Feature("`load` and `pipe`", "corpus --patterns vpc --count",
                lambda _: sum(map(len, vpematch.load("vpc").pipe(texts())))),
    ]),
    "csv": (Input(inputs.prose, one("a.csv", inputs.table), PROSE), [
        reading("CSV records"), pack("the same `--to resolved`", "vpe", "resolved")]),
    "jsonl": (Input(inputs.prose, one("a.jsonl", inputs.json_lines), PROSE), [
        reading("JSON records")]),
    "srt": (Input(inputs.prose, one("a.srt", inputs.subtitles), PROSE), [reading("subtitles")]),
    "induce": (Input(inputs.english, one("a.mrg"), (300, 1_000, 10_000)), [
        Feature("`induce`", "induce corpus --gold gold.tsv --patterns passive.vpm -o induced",
                induce, ("induce", {"text": FILES["passive.vpm"]}))]),
}
# fmt: on
ANSWERS = {"page": "total", "rates": "values", "export": "text", "induce": "text"}
"""Where each action of the workbench has its result."""


def _processor_seconds():
    own = psutil.Process()
    others = (sum(process.cpu_times()[:4]) for process in own.children(recursive=True))
    return time.process_time() + sum(own.cpu_times()[2:4]) + sum(others)


def _timed(bench, work):
    clock = _processor_seconds if bench.options.clock == "cpu" else time.perf_counter
    began, result = clock(), work()
    return clock() - began, result


def _number(result):
    if isinstance(result, str):
        return result.count("\n")
    return result if isinstance(result, int) else len(result)


def _by_command(bench, command, flags):
    """Its seconds, the number that it gives, and the start of its text."""
    timing = bench.time([bench.command, *shlex.split(command), *flags], 1)
    if command.startswith("induce"):
        text = Path("induced/pack.vpm").read_text("utf-8")
        return timing.seconds, _number(text), text
    number = int(timing.output.split()[-1]) if "--count" in command else timing.lines
    return timing.seconds, number, timing.output[:-1]  # The last character may be cut in two.


def _by_request(bench, server, action, fields):
    seconds, answer = _timed(bench, lambda: server.call(action, **fields))
    assert "error" not in answer, answer["error"]
    return seconds, answer[ANSWERS[action]]


def _measured(bench, name):
    """On the corpus in the current folder: each feature's seconds in each of its ways."""
    source, features = GROUPS[name]
    flags = [
        f"--{key.replace('format', 'from')}" + f"={value}" * (value is not True)
        for key, value in {**source.options, "no-cache": True}.items()
    ]
    if labels := ["--patterns=passive.vpm", "--gold=gold.tsv"] * (name == "induce"):
        passives = vpematch.Corpus("corpus").search(PASSIVE)
        passives.columns("file", "sentence", "token").save("gold.tsv", "tsv")

    def corpus():
        return vpematch.Corpus("corpus", cache=False, tell=lambda _: None, **source.options)

    start, server = _timed(
        bench, lambda: Workbench("corpus", *flags, *labels, python=bench.options.python)
    )
    with server:
        for feature in features:
            asked = []
            if feature.request:  # First, so that nothing else runs while the server gets ready.
                seconds, result = _by_request(bench, server, *feature.request)
                asked.append((seconds + start * feature.reads, result))
            called = _timed(bench, lambda own=feature: own.call(corpus()))
            took, number, opening = _by_command(bench, feature.command, flags)
            for _, result in (called, *asked):
                bench.agree(feature.title, number, _number(result))
                if isinstance(result, str) and not result.startswith(opening):
                    bench.fail(f"texts disagree: {feature.title}")
            yield [took, *(seconds for seconds, _ in (called, *asked))]


def _rows(bench, name):
    source, features = GROUPS[name]
    by_size = []
    # The smallest twice, as the first calls in Python import and load things.
    for size in (source.sizes[0], *source.sizes):
        for folder in ("corpus", "induced"):
            shutil.rmtree(folder, ignore_errors=True)
        source.write(bench.data, size, Path())
        for file, text in FILES.items():
            Path(file).write_text(text)
        by_size.append(list(_measured(bench, name)))
    for feature, *sizes in zip(features, *by_size[1:], strict=True):
        cells = [" / ".join(f"{own:.2f}" for own in way) for way in zip(*sizes, strict=True)]
        yield f"| {' | '.join([feature.title, f'{size:,}', *cells, ''][:5])} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    add = parser.add_argument
    add("data", type=lambda path: Path(path).resolve(), help="the folder of corpora")
    add("--python", default=sys.executable, help="for the command and the workbench")
    add("--only", nargs="+", choices=GROUPS, default=GROUPS, help="just these inputs")
    add("--clock", choices=("wall", "cpu"), default="wall", help="cpu suits a busy machine")
    add("--write", metavar="HARDWARE", help="put the table in docs/speed.md, with this caption")
    options = parser.parse_args()
    rows = ["| feature | sentences | command | Python | workbench |", "|---|--:|--:|--:|--:|"]
    with tempfile.TemporaryDirectory() as work, chdir(work):
        os.environ["VPEMATCH_CACHE"] = str(Path(work, "cache"))
        bench = Bench(options, Path(work))
        for name in options.only:
            with bench.attempt(name):
                for row in _rows(bench, name):
                    print(row, flush=True)
                    rows.append(row)
    if bench.failures:
        sys.exit("\n".join(["FAILED:", *bench.failures]))
    if options.write:
        rewrite_part("features", [options.write, "", *rows])


if __name__ == "__main__":
    main()
