"""Parse raw text or tokens once, and save the trees for later searches."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from importlib import import_module
from itertools import groupby, pairwise
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING

from vpematch.cli.options import add_corpus_options, open_corpus
from vpematch.cli.terminal import note
from vpematch.errors import VpematchError
from vpematch.files import replacing

if TYPE_CHECKING:
    from vpematch.corpus.shard import Shard

EXAMPLES = """examples:
  vpematch parse novels/ -o parsed/                  then search parsed/
  vpematch parse story.txt -o parsed/ --parser charniak
  vpematch parse lines.txt --from tokens --to iob -o chunked/

After an interruption, run the same command again: what was parsed is in the cache."""

Written = tuple[list[tuple[str, str]], dict[str, int]]
"""One shard's files, each with its text, and the shard's notes."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    parser.add_argument(
        "-o", "--output", required=True, type=Path, metavar="DIR", help="the folder to write to"
    )
    parser.add_argument(
        "--to", choices=("conllu", "iob"), default="conllu", help="the format to write (conllu)"
    )
    add_corpus_options(parser)


def main(arguments: Namespace) -> int:
    for path in map(Path, arguments.corpus):
        if path.is_dir() and arguments.output.resolve().is_relative_to(path.resolve()):
            raise VpematchError(f"{arguments.output} would become part of {path}; write elsewhere")
    corpus = open_corpus(arguments)
    targets = _targets(corpus.stream.files, arguments.output, arguments.to)
    inputs = {os.path.realpath(name) for name in corpus.stream.files}
    for target in targets.values():
        if os.path.realpath(target) in inputs:
            raise VpematchError(f"{target} is an input, so it is not overwritten")
    notes: Counter[str] = Counter()
    pieces = _noting(corpus.stream.map(partial(_write, arguments.to)), notes)
    for name, own in groupby(pieces, itemgetter(0)):
        targets[name].parent.mkdir(parents=True, exist_ok=True)
        with replacing(targets[name]) as stream:
            stream.writelines(text.encode(errors="backslashreplace") for _, text in own)
    for message, count in notes.items():
        note(f"{message}: {count:,}")
    return 0


def _targets(names: Sequence[str], folder: Path, suffix: str) -> dict[str, Path]:
    """Each input's output, laid out as the inputs are under the folder that they share."""
    from vpematch.readers.formats import COMPRESSIONS

    paths = [Path(os.path.abspath("stdin" if name == "-" else name)) for name in names]  # noqa: PTH100
    top = os.path.commonpath([path.parent for path in paths])
    owners: dict[Path, str] = {}
    for name, path in zip(names, paths, strict=True):
        plain = path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path
        target = folder / plain.relative_to(top).with_suffix(f".{suffix}")
        if target in owners:
            raise VpematchError(f"{owners[target]} and {name} would both be saved as {target}")
        owners[target] = name
    return {name: target for target, name in owners.items()}


def _write(format_name: str, shard: Shard) -> Written:
    sentences = import_module(f"vpematch.report.{format_name}").sentences(shard)
    texts = ("".join(sentences[a:b]) for a, b in pairwise(shard.file_start.tolist()))
    return list(zip(shard.files, texts, strict=True)), shard.notes


def _noting(shards: Iterable[Written], notes: Counter[str]) -> Iterator[tuple[str, str]]:
    for files, own_notes in shards:
        notes.update(own_notes)
        yield from files
