"""Search a corpus with tree patterns, or with a pack of rules and its reranker."""

from __future__ import annotations

import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Generator
from contextlib import closing
from typing import TYPE_CHECKING, Any

from vpematch.cli import terminal
from vpematch.cli.options import (
    add_corpus_options,
    add_model_options,
    open_corpus,
    output_file,
    positive,
)
from vpematch.corpus.view_names import VIEW_NAMES
from vpematch.errors import VpematchError
from vpematch.escapes import encoded, printable, printable_lines
from vpematch.report.formats import WRITERS

if TYPE_CHECKING:
    from vpematch import Corpus, Results

USAGE = """vpematch CORPUS... (-e PATTERN | --patterns [PACK]) [options]
       vpematch check|induce|fit|score|parse|rewrite|serve|cache ...   (each has its own --help)"""
EXAMPLES = """examples:
  vpematch --sample --patterns                       ellipses and particles in the sample
  vpematch trees/ -e 'VP < MD'                       a concordance
  vpematch trees/ -e '@VP <# __=v' --count-by v.lemma
  vpematch trees/ --patterns mine.vpm --to csv --output mine.csv
  vpematch story.txt --patterns vpe --why 12         how sentence 12 was judged
  vpematch serve trees/                              the workbench, in a browser

exit status: 0 something found, 1 nothing found, 2 error"""
CLASHES = {"random": ("types", "why", "explain"), "columns": ("why", "explain")}


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage, parser.epilog = USAGE, EXAMPLES
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    add = parser.add_argument_group("what to find").add_argument
    add(
        "-e",
        "--expression",
        action="append",
        type=_typed,
        metavar="PATTERN",
        help="one Tregex-style pattern",
    )
    packs = "vpe, vpc, a .vpm file or a folder; repeatable; alone, all bundled packs"
    add("--patterns", action="append", nargs="?", metavar="PACK", help=packs)
    add("--rule", metavar="NAME", help="only this rule's own matches")
    add("--rules-only", action="store_true", help="the pack's verdict in place of the reranker's")
    add("--all-ways", action="store_true", help="every way of matching, not each node once")
    add("--view", choices=VIEW_NAMES, help="search this view of the trees")
    add("--where", **_EXPRESSIONS, help="only the matches that meet this; repeatable")
    add("--random", type=positive, metavar="N", help="N matches, drawn evenly")
    add("--seed", type=int, metavar="S", help="for --random: another number, another sample (0)")
    _add_output_options(parser)
    add_corpus_options(parser)
    add_model_options(parser)


def _add_output_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("output")
    add = group.add_argument
    add("--to", choices=WRITERS, default="text", metavar="FORMAT", help=", ".join(WRITERS))
    add("--output", type=output_file, metavar="FILE", help="write there, whole or not at all")
    add("--emit", **_EXPRESSIONS, help="a further field, as in 'verb = v.lemma'; repeatable")
    add("--columns", action="append", type=_typed, metavar="A,B", help="just these, in this order")
    add = group.add_mutually_exclusive_group().add_argument
    add("--count", action="store_true", help="only the number of matches of each rule")
    add("--count-by", **_EXPRESSIONS, help="a frequency table; repeatable")
    add("--per", **_EXPRESSIONS, help="sizes and counts for each file, document or meta.NAME")
    add("--types", action="store_true", help="a row for each type, for packs that group matches")
    add("--why", metavar="[FILE:]N", help="how each candidate in sentence N was judged")
    add("--explain", action="store_true", help="each rule's plan, with sizes and times")


def _typed(text: str) -> str:
    """In an ASCII locale, what a UTF-8 terminal sent arrives undecoded."""
    return text.encode(errors="surrogateescape").decode(errors="replace")


_EXPRESSIONS: dict[str, Any] = {"action": "append", "type": _typed, "metavar": "EXPR"}


def main(arguments: Namespace) -> int:
    if arguments.version:
        from importlib.metadata import version

        terminal.write(f"vpematch {version('vpematch')}\n")
        return 0
    if arguments.to == "conllu" and str(arguments.output).lower().endswith(".cupt"):
        arguments.to = "cupt"
    _check(arguments)
    corpus = open_corpus(arguments)
    results = _results(corpus, arguments).emit(*arguments.emit or ()).where(*arguments.where or ())
    path = arguments.output
    output = results.writer(path, arguments.to) if path else terminal.writer(results.inputs)
    found = 0
    with output as write, closing(_output(results, arguments)) as parts:
        for part, count in parts:
            write(part)
            found += count
    return 0 if found else 1


def _check(arguments: Namespace) -> None:
    if not arguments.expression and not arguments.patterns:
        raise VpematchError("nothing to look for: give -e PATTERN or --patterns [PACK]")
    if arguments.expression and (arguments.patterns or len(arguments.expression) > 1):
        raise VpematchError("-e takes one pattern, alone; put several in a file for --patterns")
    if arguments.seed is not None and not arguments.random:
        raise VpematchError("--seed goes with --random")
    for option, others in CLASHES.items():
        for other in others if getattr(arguments, option) else ():
            if getattr(arguments, other):
                raise VpematchError(f"--{option} does not go with --{other}")
    is_table = any(
        getattr(arguments, name) for name in ("count", "count_by", "per", "types", "columns")
    )
    formats = [name for name, writer in WRITERS.items() if writer.summary or not is_table]
    formats = ["text", "jsonl"] if arguments.why else formats
    if arguments.to not in formats:
        raise VpematchError(f"this cannot be written as {arguments.to}; use {', '.join(formats)}")
    for name in ("rule", "rules_only", "model", "threshold", "neural", "types", "why"):
        value = getattr(arguments, name)
        if arguments.expression and value is not None and value is not False:
            raise VpematchError(f"--{name.replace('_', '-')} goes with --patterns, not with -e")


def _results(corpus: Corpus, arguments: Namespace) -> Results:
    options = {"all_ways": arguments.all_ways, "view": arguments.view}
    if arguments.expression:
        return corpus.search(arguments.expression[0], **options)
    from vpematch import find_packs

    packs = [pack for spec in arguments.patterns for pack in ([spec] if spec else find_packs())]
    for name in ("rule", "model", "threshold", "rules_only", "neural"):
        options[name] = getattr(arguments, name)
    return corpus.run(*packs, **options)


def _output(results: Results, arguments: Namespace) -> Generator[tuple[bytes, int]]:
    """Parts of the output, each with how much it says was found."""
    summaries = {
        "count": _counts,
        "count_by": _frequencies,
        "per": _per,
        "types": _types,
        "why": _why,
        "explain": _plan,
    }
    if arguments.random:
        results = results.random(arguments.random, arguments.seed or 0)
    is_raw = WRITERS[arguments.to].is_raw and sys.stdout.isatty() and not arguments.output
    for option, summary in summaries.items():
        if getattr(arguments, option) not in (None, False):
            text, count = summary(results, arguments)
            yield encoded(printable_lines(text) if is_raw else text), count
            return
    if arguments.columns:
        results = results.columns(*_columns(arguments))
    with closing(results.output(arguments.to, _in_colour(arguments))) as parts:
        for part, count in parts:
            yield encoded(printable_lines(part.decode())) if is_raw else part, count


def _in_colour(arguments: Namespace) -> bool:
    return terminal.in_colour() and not arguments.output


def _columns(arguments: Namespace) -> list[str]:
    """A comma between brackets or quotes belongs to an expression."""
    names, depth = [""], 0
    for piece in re.findall(r'(?s)"(?:\\.|[^"])*"|.', ",".join(arguments.columns)):
        depth += (piece == "(") - (piece == ")")
        if piece == "," and depth <= 0:
            names.append("")
        else:
            names[-1] += piece
    if not (names := list(filter(None, map(str.strip, names)))):
        raise VpematchError("--columns takes the names of columns, as in file,sentence,text")
    return names


def _table(
    results: Results, arguments: Namespace, names: list[str], rows: list[dict[str, Any]]
) -> str:
    chosen = _columns(arguments) if arguments.columns else names
    if unknown := [name for name in chosen if name not in names]:
        raise VpematchError(f"there is no column {unknown[0]}; there are {', '.join(names)}")
    return results.render_table(rows, arguments.to, chosen)


def _per(results: Results, arguments: Namespace) -> tuple[str, int]:
    """Only a table that a person reads has a row of totals, which a program would take for data."""
    table = results.per(*arguments.per)
    rows, total = list(table), {**table.total, table.columns[0]: "total"}
    if arguments.to == "text" and sys.stdout.isatty() and not arguments.output:
        rows = [dict(zip(table.columns, table.columns, strict=True)), *rows, total]
    rows += [total] * (arguments.to == "html")
    return _table(results, arguments, table.columns, rows), table.matches


def _frequencies(results: Results, arguments: Namespace) -> tuple[str, int]:
    names = [*(f"emit_{name}" if name == "count" else name for name in arguments.count_by), "count"]
    rows = []
    for key, count in results.count_by(*arguments.count_by).items():
        cells = (*key, count) if isinstance(key, tuple) else (key, count)
        # The empty key stands for a missing value.
        rows.append({name: cell or None for name, cell in zip(names, cells, strict=True)})
    return _table(results, arguments, names, rows), len(rows)


def _types(results: Results, arguments: Namespace) -> tuple[str, int]:
    rows = results.types()
    return _table(results, arguments, results.type_columns, rows), len(rows)


def _plan(results: Results, arguments: Namespace) -> tuple[str, int]:
    return str(results.plan()), 1


def _counts(results: Results, arguments: Namespace) -> tuple[str, int]:
    counts = results.counts()
    total = sum(counts.values())
    if arguments.to != "text" or arguments.columns:
        rows = [{"rule": name, "count": count} for name, count in counts.items()]
        return _table(results, arguments, ["rule", "count"], rows), total
    if arguments.expression:
        return f"{total}\n", total
    return "".join(f"{printable(name)}\t{count}\n" for name, count in counts.items()), total


def _why(results: Results, arguments: Namespace) -> tuple[str, int]:
    file, _, number = arguments.why.rpartition(":")
    if not number.isdecimal():
        raise VpematchError(f"--why takes a sentence's number or FILE:NUMBER, not {arguments.why}")
    explained = results.why(int(number), file or None)
    if not explained:
        terminal.note("that sentence has no candidate")
    if arguments.to == "jsonl":
        rows = [one.to_dict() for one in explained]
        return results.render_table(rows, "jsonl"), len(rows)
    return "".join(one.grounds(_in_colour(arguments)) for one in explained), len(explained)
