"""Saving a corpus as CoNLL-U or IOB, a file for each input, without losing a user's corrections."""

import hashlib
import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from importlib import import_module
from itertools import groupby, pairwise
from operator import itemgetter
from pathlib import Path

from vpematch.corpus.shard import Shard
from vpematch.errors import OutputError, VpematchError
from vpematch.files import Replaceable, refuse_inputs, refuse_inside, writing
from vpematch.readers.formats import COMPRESSIONS
from vpematch.report.formats import writer_for
from vpematch.stream.cache import Cache
from vpematch.stream.shards import ShardStream

FORMATS = ("conllu", "iob")
Rendered = tuple[list[tuple[str, bytes]], dict[str, int]]
"""One shard's files, each with its text, and the shard's notes."""


def save_parses(
    stream: ShardStream, folder: Path, to: str, tell: Callable[[str], None]
) -> list[Path]:
    if to not in FORMATS:
        raise VpematchError(f"parses cannot be saved as {to}; use {' or '.join(FORMATS)}")
    refuse_inside(folder, stream.folders)
    targets = targets_in(folder, stream.files, to)
    refuse_inputs(targets.values(), stream.inputs)
    notes: Counter[str] = Counter()
    mend = writer_for(to).mending()
    with closing(stream.map(partial(_render, to), last=True)) as shards:
        kept = [
            targets[name]
            for name, parts in groupby(_noting(shards, notes), itemgetter(0))
            if not _save(targets[name], (mend(part) for _, part in parts), stream.cache)
        ]
    for message, count in notes.items():
        tell(f"{message}: {count:,}")
    if kept:
        raise OutputError(
            "not overwritten, since they differ from the parse and may hold your corrections; "
            "delete any that you want parsed anew:" + "".join(f"\n  {path}" for path in kept)
        )
    return list(targets.values())


def _save(target: Path, parts: Iterable[bytes], cache: Cache | None) -> bool:
    """Whether the file now holds the parts. It is replaced only if it is as an earlier run left it.

    The cache remembers what was written. If it has forgotten, the file stays.
    """
    digest = hashlib.sha256()

    def digested() -> Iterator[bytes]:
        for part in parts:
            digest.update(part)
            yield part

    def is_untouched(path: Path) -> bool:
        return cache is not None and cache.has_receipt(path, _digest(path))

    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with writing(target, over=Replaceable("an untouched parse", is_untouched)) as file:
            file.writelines(digested())
    except OutputError:
        if not target.is_file():
            raise
        deque(digested(), maxlen=0)
        if _digest(target) != digest.digest():
            return False
    if cache:
        cache.store_receipt(target, digest.digest())
    return True


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def targets_in(folder: Path, names: Sequence[str], suffix: str = "") -> dict[str, Path]:
    """Each input's output, laid out as the inputs are under the folder that they share."""
    plain_names = ("stdin" if name == "-" else name.strip("<>") for name in names)
    paths = [Path(os.path.abspath(name)) for name in plain_names]  # noqa: PTH100
    top = os.path.commonpath([path.parent for path in paths] or [Path()])
    owners: dict[Path, str] = {}
    for name, path in zip(names, paths, strict=True):
        plain = path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path
        target = folder / (plain.with_suffix(f".{suffix}") if suffix else path).relative_to(top)
        if target in owners:
            raise VpematchError(f"{owners[target]} and {name} would both be saved as {target}")
        owners[target] = name
    return {name: target for target, name in owners.items()}


def _render(format_name: str, shard: Shard) -> Rendered:
    sentences = import_module(f"vpematch.report.{format_name}").sentences(shard)
    texts = ("".join(sentences[a:b]) for a, b in pairwise(shard.file_start.tolist()))
    encoded = (text.encode(errors="backslashreplace") for text in texts)
    return list(zip(shard.files, encoded, strict=True)), shard.notes


def _noting(shards: Iterable[Rendered], notes: Counter[str]) -> Iterator[tuple[str, bytes]]:
    for files, own_notes in shards:
        notes.update(own_notes)
        yield from files
