"""Time vpematch against its peers, and check that their results agree. See docs/speed.md.

python -m bench.speed DATA
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

from bench.speed import rewriting, texts, trees
from bench.speed.measuring import Bench
from bench.speed.report import write_plot, write_table

GROUPS = {
    group.__name__: group
    for group in (
        *(texts.text, texts.records, texts.calls, trees.packs),
        *(trees.small, trees.cold, trees.peers, trees.dependencies, trees.rules),
        *(trees.readers, trees.outputs, trees.queries, trees.scale, rewriting.rewrite),
    )
}


def _arguments():
    listed = "\n".join(f"  {name:13} {group.__doc__}" for name, group in GROUPS.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"groups:\n{listed}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("data", type=Path, help="the folder of corpora")
    add("--tregex", metavar="JAR")
    add("--tgrep2", metavar="PROGRAM")
    add("--python", default=sys.executable, help="of an environment with vpematch as users have it")
    add("--only", nargs="+", metavar="GROUP[.PART]", type=_choice, help="as in: text packs.vpe")
    add("--shrink", type=int, default=1, metavar="N", help="an Nth of text, records and calls")
    add("--records", type=int, default=30_000, metavar="N", help="how many, for that group")
    add("--repeat", type=int, default=5, help="runs behind each median; fewer for long jobs")
    add("--clock", choices=("wall", "cpu"), default="wall", help="cpu suits a busy machine")
    add("--write", metavar="HARDWARE", help="put the table and plot in docs/, with this caption")
    return parser.parse_args()


def _choice(text):
    group, _, part = text.partition(".")
    if group not in GROUPS:
        raise argparse.ArgumentTypeError(f"choose from {', '.join(GROUPS)}")
    return group, part


def _rows(bench, chosen):
    for name in dict(chosen):
        parts, began = {part for group, part in chosen if group == name}, time.perf_counter()
        bench.parts = set() if "" in parts else parts
        with bench.attempt(name):
            yield from GROUPS[name](bench)
        print(f"{name} took {time.perf_counter() - began:.0f} s", file=sys.stderr)


def main():
    options, rows = _arguments(), []
    with tempfile.TemporaryDirectory() as work:
        os.environ["VPEMATCH_CACHE"] = str(Path(work, "cache"))
        bench = Bench(options, Path(work))
        for row in _rows(bench, options.only or [(name, "") for name in GROUPS]):
            print(row, flush=True)
            rows.append(row)
            if options.write:  # At once, so that a run that is stopped loses nothing.
                write_table(rows, options.write, has_plot=bool(bench.plotted))
    if options.write and bench.plotted:
        write_plot(*bench.plotted)
    if bench.failures:
        sys.exit("\n".join(["FAILED:", *bench.failures]))


if __name__ == "__main__":
    main()
