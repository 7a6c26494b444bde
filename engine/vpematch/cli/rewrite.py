"""Correct or convert a treebank, with Tsurgeon's scripts or with rules that have `edit` lines."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from functools import partial

import vpematch
from vpematch.cli import terminal
from vpematch.cli.options import add_corpus_options, open_corpus, saved_path
from vpematch.escapes import counted, encoded, printable_lines

EXAMPLES = """examples:
  vpematch rewrite trees/ --script fix.ts --diff        look first
  vpematch rewrite trees/ --script fix.ts -o fixed/
  vpematch rewrite dev.conllu --patterns lemmas.vpm > new.conllu

Whatever no edit touches comes out as it was. Inputs are never overwritten.
exit status: 0 some rule matched, 1 none did, 2 error"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    add = parser.add_argument_group("rules, which run in the order given").add_argument
    rules = partial(add, dest="rules", action="append", default=[], metavar="FILE")
    rules("--script", type=lambda file: (file, True), help="a Tsurgeon script; repeatable")
    rules("--patterns", type=lambda file: (file, False), help="rules with `edit` lines; repeatable")
    add("--macros", metavar="FILE", help="Tregex's macros, for the scripts' patterns")
    add = parser.add_argument_group("output").add_mutually_exclusive_group().add_argument
    add(
        "-o",
        "--output",
        type=saved_path,
        metavar="FOLDER",
        help="write the changed corpus there",
    )
    add("--diff", action="store_true", help="show the changes instead")
    add_corpus_options(parser)


def main(arguments: Namespace) -> int:
    if not arguments.rules:
        raise vpematch.VpematchError("name the rules, with --script FILE or --patterns FILE.vpm")
    if arguments.reparse:
        raise vpematch.VpematchError("save the new parses with `vpematch parse`, and rewrite those")
    rules: list[vpematch.Pack] = []
    for file, is_script in arguments.rules:
        if is_script:
            macros, encoding = arguments.macros, arguments.encoding
            rules.append(vpematch.load_script(file, macros=macros, encoding=encoding))
        else:
            rules += [vpematch.load(own, rules_only=True) for own in vpematch.find_packs(file)]
    rewritten = open_corpus(arguments).rewrite(*rules)
    if arguments.output:
        rewritten.save(arguments.output)
    else:
        is_shown = sys.stdout.isatty()
        parts = rewritten.output(arguments.diff)
        with terminal.writer(rewritten.inputs) as write, closing(parts):
            for part in parts:
                write(encoded(printable_lines(part.decode(errors="replace"))) if is_shown else part)
    counts = rewritten.counts()
    for rule, count in counts.items():
        terminal.note(f"{rule}: {counted(count, 'match', 'matches')}")
    return int(not any(counts.values()))
