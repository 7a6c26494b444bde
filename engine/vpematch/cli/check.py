"""Load pattern files, look them over, and run their rules' `yes` and `no` examples."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import vpematch
from vpematch.cli import terminal
from vpematch.escapes import counted, printable


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = """examples:
  vpematch check                  the bundled packs
  vpematch check mine.vpm

exit status: 0 all is well, 1 an example failed or a model is out of date, 2 error"""
    parser.add_argument("packs", nargs="*", metavar="PACK", help="vpe, vpc, a file or a folder")


def main(arguments: Namespace) -> int:
    return max(map(_check, vpematch.find_packs(*arguments.packs)))


def _check(file: Path) -> int:
    try:
        [(name, rules, examples, failures, warnings)] = vpematch.check(file)
    except vpematch.VpematchError as error:  # The other files are still worth looking over.
        terminal.note(str(error), "error")
        return 2
    for warning in warnings:
        terminal.note(warning, "warning")
    outcome = f"{len(failures)} failed" if failures else "ok"
    summary = f"{name}: {counted(rules, 'rule')}, {counted(examples, 'example')}"
    lines = "\n".join([*failures, f"{summary}, {outcome}"]).split("\n")
    terminal.write("".join(printable(line) + "\n" for line in lines))
    return int(bool(failures))
