"""The options that several verbs share, and opening a corpus from them."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING

from vpematch.errors import VpematchError
from vpematch.readers import FORMATS

if TYPE_CHECKING:
    from vpematch import Corpus


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def probability(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise ArgumentTypeError(f"{text} is not between 0 and 1")
    return float(text)


def output_file(name: str) -> str | None:
    """None is standard output."""
    return None if name == "-" else name


def saved_path(name: str) -> str:
    if output_file(name) is None:
        raise ArgumentTypeError("this cannot go to standard output; give a name")
    return name


def add_corpus_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("input").add_argument
    add("corpus", nargs="*", metavar="CORPUS", help="files or folders; - is standard input")
    add("--sample", action="store_true", help="use the small corpus that ships with vpematch")
    add(
        "--from",
        dest="format",
        choices=FORMATS,
        metavar="FORMAT",
        help=f"{', '.join(FORMATS)}, where extension and content do not settle it",
    )
    add("--text-column", metavar="NAME", help="in CSV and JSON lines: the text to read (text)")
    add("--id-column", metavar="NAME", help="and each record's id (id, or else the row's number)")
    about = "metadata by file or document, which its first column names; repeatable"
    add("--meta", action="append", default=[], metavar="TABLE", help=about)
    add("--encoding", default="utf-8-sig", metavar="E", help="the files' encoding (UTF-8)")
    add(
        "--skip-bad",
        action="store_true",
        help="skip trees and rows that cannot be read, and say so",
    )
    add("--conventions", metavar="TABLE", help="how trees mark words and heads: a name or a file")
    add("--parser", metavar="NAME", help="for raw text and --reparse: a spaCy model, or charniak")
    add("--reparse", action="store_true", help="set annotation aside, and parse the words anew")
    add("--no-cache", action="store_true", help="neither read nor write the cache")
    add("--jobs", type=positive, metavar="N", help="how many cores to use (all)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def add_model_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reranker").add_argument
    add("--model", metavar="FILE", help="use this model in place of the pack's")
    add("--threshold", type=probability, metavar="P", help="accept scores from P up")
    add("--neural", action="store_true", help="add the pretrained encoder's score as a feature")


def open_corpus(arguments: Namespace, keep: bool = False) -> Corpus:
    """The corpus that the options name."""
    import sys

    from vpematch import Corpus
    from vpematch.cli.terminal import Progress, note

    paths = [*arguments.corpus, *([Corpus.sample()] if arguments.sample else [])]
    if not paths and (sys.stdin is None or sys.stdin.isatty()):
        raise VpematchError("no corpus: name a file or folder, or try --sample")
    return Corpus(
        paths or "-",
        format=arguments.format,
        encoding=arguments.encoding,
        skip_bad=arguments.skip_bad,
        parser=arguments.parser,
        reparse=arguments.reparse,
        conventions=arguments.conventions,
        text_column=arguments.text_column,
        id_column=arguments.id_column,
        meta=arguments.meta,
        cache=not arguments.no_cache,
        jobs=arguments.jobs,
        scheduler=arguments.scheduler,
        progress=Progress.on_terminal(),
        keep=keep,
        tell=note,
    )
