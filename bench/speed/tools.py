"""Timing a process, and the corpora, queries and rules to time it on."""

import csv
import re
import resource
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from itertools import product
from pathlib import Path

TREEBANKS = ("masc-train", "masc-test", "craft", "wsj")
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


def _children_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed(command, repeat, clock="wall", **options):
    """The median time of whole processes, whose output is read through a pipe."""
    times = []
    for _ in range(repeat):
        with tempfile.TemporaryFile() as errors:
            began, cpu = time.perf_counter(), _children_seconds()
            pipes = {"stdout": subprocess.PIPE, "stderr": errors}
            with subprocess.Popen(list(map(str, command)), **pipes, **options) as process:
                start = process.stdout.read(1 << 16)
                rest = iter(lambda: process.stdout.read1(1 << 20), b"")
                lines = start.count(b"\n") + sum(chunk.count(b"\n") for chunk in rest)
            wall = time.perf_counter() - began
            times.append(wall if clock == "wall" else _children_seconds() - cpu)
            if process.returncode:
                errors.seek(0)
                raise RuntimeError(f"{command} failed: {errors.read().decode()[-2000:]}")
    return Timing(statistics.median(times), start.decode(errors="replace"), lines)


def peak_megabytes(command):
    """The most memory that the process and its workers hold together, mapped files included."""
    import psutil

    peak = 0
    with psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            try:
                family = [process, *process.children(recursive=True)]
                sizes = [member.memory_full_info() for member in family]
                peak = max(peak, sum(getattr(size, "pss", size.rss) for size in sizes))
            except psutil.Error:
                pass  # One of them has just ended.
            time.sleep(0.01)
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
