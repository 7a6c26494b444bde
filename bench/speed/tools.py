"""Timing a process, and the corpora, queries and rules to time it on."""

import csv
import re
import resource
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path

TREEBANKS = ("masc-train", "masc-test", "craft", "wsj")
ENOUGH_SECONDS = 4
RULE_SHAPES = [
    *("{} < DT", "{} < CC", "{} << MD", "{} >> SBAR", "{} $+ VP", "{} $-- /^VB/", "{} . IN"),
    *("{} .. VBN", "{} <, RB", "{} <- PP", "{} <: __", "{} !< /^NN/", "{} <<, PRP", "{} > @PP"),
    *("{} < (PP < (IN < of))", "{} [< JJ | < CD] !$ CC", "{} <+(VP) VB", "{} << (RB < not)"),
    *("{}=a < (CC $+ ~a)", "{} <<- NNS , /^VB/"),
]
RULE_LABELS = ["NP", "VP", "S", "PP", "SBAR", "ADJP", "ADVP", "NP-SBJ", "@NP", "/^S/"]


@dataclass
class Timing:
    seconds: float
    output: str
    """Its start only."""
    lines: int
    megabytes: float = 0


def _children_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed(command, repeat, clock="wall", memory_every=None):
    """The median time of whole processes, whose output is read through a pipe.

    A long job is run less often. `memory_every` says how many seconds apart its memory is read.
    """
    times = []
    while len(times) < repeat and sum(times) < ENOUGH_SECONDS:
        with tempfile.TemporaryFile() as errors, ThreadPoolExecutor(1) as watcher:
            began, cpu = time.perf_counter(), _children_seconds()
            pipes = {"stdout": subprocess.PIPE, "stderr": errors}
            with subprocess.Popen(list(map(str, command)), **pipes) as process:
                peak = memory_every and watcher.submit(_peak_megabytes, process, memory_every)
                start = process.stdout.read(1 << 16)
                rest = iter(lambda: process.stdout.read1(1 << 20), b"")
                lines = start.count(b"\n") + sum(chunk.count(b"\n") for chunk in rest)
            wall = time.perf_counter() - began
            times.append(wall if clock == "wall" else _children_seconds() - cpu)
            if process.returncode:
                errors.seek(0)
                raise RuntimeError(f"{command} failed: {errors.read().decode()[-2000:]}")
    output = start.decode(errors="replace")
    return Timing(statistics.median(times), output, lines, peak.result() if peak else 0)


def _peak_megabytes(process, interval):
    """The most memory that the process and its workers hold together, mapped files included."""
    import psutil

    peak = 0
    while process.returncode is None:
        with suppress(psutil.Error):  # One of them has just ended.
            parent = psutil.Process(process.pid)
            sizes = [own.memory_full_info() for own in [parent, *parent.children(recursive=True)]]
            peak = max(peak, sum(getattr(size, "pss", size.rss) for size in sizes))
        time.sleep(interval)
    return peak / 1e6


def queries():
    """Each one's name, pattern, and pattern for Tregex."""
    with Path(__file__).with_name("queries.tsv").open(encoding="utf-8") as table:
        rows = list(csv.reader(table, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]
    return [(row[0], row[1], row[-1]) for row in rows]


def rules():
    return [shape.format(label) for shape, label in product(RULE_SHAPES, RULE_LABELS)]


def copy_treebanks(data, folder, copies, for_peers=False):
    """Each copy ends in a different number of blank lines, or the cache would hold it only once.

    Peers take the no-break spaces that indent some of MASC for words, so they get plain ones.
    """
    for name in TREEBANKS:
        for file in sorted((data / name / "trees").iterdir()):
            content = file.read_bytes()
            if for_peers:
                content = re.sub(rb"(?<=\s)(?:\xc2\xa0)+(?=[\s(])", b" ", content)
            for copy in range(copies):
                target = folder / str(copy) / name / file.name
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content + b"\n" * (copy + 1))
    return folder


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def joined(folder, target):
    with target.open("wb") as whole:
        for file in files_in(folder):
            whole.write(file.read_bytes())
    return target
